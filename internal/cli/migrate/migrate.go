// Package migrate translates ExternalDNS's flags into the DNSZones and the arguments
// of `zonesmith run` that behave the same. It is pure: its caller does the reading.
//
// No flag is dropped in silence: one that no step reads is reported as unsupported.
// No secret is printed: a value shows only where a step has put it in a zone or an
// argument, and the steps that read secrets put them in neither.
package migrate

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
)

// Fate says whether a flag was translated.
type Fate string

// The fates.
const (
	// Translated flags have the same effect in Zonesmith.
	Translated Fate = "Translated"
	// Differs is for one with another effect, by which no record is lost.
	Differs     Fate = "Differs"
	Unneeded    Fate = "Unneeded"
	Unsupported Fate = "Unsupported"
)

func (f Fate) rank() int { return slices.Index([]Fate{Unsupported, Differs, Unneeded, Translated}, f) }

// Finding is the result for one flag.
type Finding struct {
	// Deployment is set if there are several.
	Deployment string `json:"deployment,omitempty"`
	Flag       string `json:"flag"`
	Fate       Fate   `json:"fate"`
	Detail     string `json:"detail"`
}

// Result is a translation.
type Result struct {
	Zones []v1alpha1.DNSZone `json:"zones"`
	// Args are for `zonesmith run`.
	Args    []string `json:"args"`
	Pod     Pod      `json:"pod,omitzero"`
	Secrets []Secret `json:"secrets,omitempty"`
	// Commands copy Secrets and ConfigMaps from ExternalDNS's namespace.
	Commands []string  `json:"commands,omitempty"`
	Findings []Finding `json:"flags"`
	// Steps are left to the admin.
	Steps []string `json:"steps"`
	// Syncs says that an installation deletes records, so that its zones are meant to end up with policy: Sync.
	Syncs bool `json:"-"`

	copies               []copied
	placeholders, unread int
}

// Complete reports whether nothing in the zones is left to fill in.
func (r *Result) Complete() bool { return r.placeholders == 0 }

// Gaps counts the flags that are unsupported, and the settings that are left to fill in or to read.
func (r *Result) Gaps() (flags, settings int) {
	for _, f := range r.Findings {
		if f.Fate == Unsupported {
			flags++
		}
	}
	return flags, r.placeholders + r.unread
}

// translation builds the Result of one installation.
type translation struct {
	Result
	in     Installation
	config Config
	// view is empty for the default one. Several says that there are other installations.
	view    string
	several bool
	flags   *Flags
	read    map[string]bool
	errs    []error

	// kinds are words of --sources.
	kinds []string
	// ambient says that the zones use the Pod's identity.
	ambient bool
	// localWebhook is the address of a provider that runs in the Pod.
	localWebhook string
	// ownProvider is the one that the installation has, if that is overridden.
	ownProvider string
}

func translate(in Installation, config Config, view string, several bool) (*translation, error) {
	flags, err := Parse(in.resolved(config.Lookup))
	if err != nil {
		return nil, err
	}
	t := &translation{in: in, config: config, view: view, several: several, flags: flags, read: map[string]bool{}}
	if config.Overrides != nil {
		t.override(config.Overrides)
	}
	t.sources()
	t.options()
	t.zones()
	t.reportUnread()
	for _, where := range flags.unseen {
		t.step("ExternalDNS also takes variables from the %s, which was not read. Give it with -f, or any %s* among them as flags, after --", where, variablePrefix)
	}
	for _, where := range in.unread {
		t.missing("The chart also takes values from the %s, which was not read. Give it with -f, or read the Deployment from the cluster", where)
	}
	return t, cmp.Or(t.errs...)
}

// override replaces flags by those of more, as when one's value is in a Secret. A provider that
// Zonesmith has is kept, so that --provider=webhook concerns only the installations that need it.
func (t *translation) override(more *Flags) {
	own := t.flags.values["provider"]
	maps.Copy(t.flags.values, more.values)
	if len(own) == 0 || more.values["provider"] == nil {
		return
	}
	if name := own[len(own)-1].Text; providers[name] == nil {
		t.ownProvider = name
	} else if t.several {
		t.flags.values["provider"] = own
	}
}

// named tells the installation's zones, Secrets and volumes from the others'.
func (t *translation) named(name string) string { return strings.TrimSuffix(name+"-"+t.view, "-") }

func (t *translation) report(flag string, fate Fate, detail string) {
	t.Findings = append(t.Findings, Finding{Flag: "--" + flag, Fate: fate, Detail: detail})
}

// revise changes what has been reported of a flag, if anything has.
func (t *translation) revise(flag string, fate Fate, detail string) {
	for i := range t.Findings {
		if f := &t.Findings[i]; f.Flag == "--"+flag {
			f.Fate, f.Detail = fate, detail
		}
	}
}

// missing is a step without which the translation is not whole.
func (t *translation) missing(format string, args ...any) {
	t.unread++
	t.step(format, args...)
}

func (t *translation) step(format string, args ...any) {
	t.Steps = append(t.Steps, fmt.Sprintf(format, args...))
}

// placeholder returns the value of a field that the admin must fill in. The schema refuses
// that value, so that the zone cannot be applied by mistake.
func (t *translation) placeholder(field, remedy string) string {
	t.placeholders++
	t.step("Fill in %s, or %s", field, remedy)
	return placeholder
}

const placeholder = "<fill in>"

func (t *translation) fail(format string, args ...any) {
	t.errs = append(t.errs, fmt.Errorf(format, args...))
}

// take returns a flag's values and marks the flag as read. Unless into is empty, it reports
// the flag as translated into that setting.
func (t *translation) take(flag, into string) []Value {
	values := t.flags.values[flag]
	if values != nil && into != "" {
		t.report(flag, Translated, into)
	}
	t.read[flag] = true
	return values
}

var substitution = regexp.MustCompile(`\$\{\w|\{\{-? *\.(Values|Release)\.`)

func (t *translation) list(flag, into string) (texts []string) {
	for _, v := range t.take(flag, into) {
		if v.From != nil || reference.MatchString(v.Text) {
			t.fail("--%s takes its value from elsewhere in the cluster; give it after --, as in -- --%[1]s=VALUE", flag)
		} else if substitution.MatchString(v.Text) {
			t.fail("--%s has a variable that Flux or Helm fills in; render the file first, or give it after --, as in -- --%[1]s=VALUE", flag)
		} else if v.Text != "" {
			texts = append(texts, v.Text)
		}
	}
	return texts
}

func (t *translation) text(flag, into string) string {
	if texts := t.list(flag, into); len(texts) > 0 {
		return texts[len(texts)-1]
	}
	return ""
}

func (t *translation) on(flag, into string) bool {
	on, err := strconv.ParseBool(cmp.Or(t.text(flag, into), "false"))
	if err != nil {
		t.fail("--%s is neither true nor false", flag)
	}
	return on
}

func (t *translation) seconds(flag, into string) int32 {
	d, err := time.ParseDuration(cmp.Or(t.text(flag, into), "0s"))
	if err != nil || d < 0 || d.Seconds() >= 1<<31 {
		t.fail("--%s is not a duration such as 60s", flag)
	}
	return int32(d.Seconds())
}

// reportUnread reports the flags that no step has read, and those that one has passed over as empty.
func (t *translation) reportUnread() {
	for _, flag := range slices.Sorted(maps.Keys(t.flags.values)) {
		if !t.read[flag] {
			fate, detail := t.remark(flag)
			t.report(flag, fate, detail)
		} else if t.flags.off(flag) && !slices.ContainsFunc(t.Findings, func(f Finding) bool { return f.Flag == "--"+flag }) {
			t.report(flag, Unneeded, "it is off")
		}
	}
}
