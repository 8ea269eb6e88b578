// Package migrate translates ExternalDNS's flags into the DNSZones and the arguments
// of `zonesmith run` that behave the same. It is pure.
//
// No flag is dropped in silence: one that no step reads is reported as unsupported.
// No secret is printed: a value shows only where a step has put it in a zone or an
// argument, and the steps that read secrets put them in neither.
package migrate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/source"
)

// Fate says whether a flag was translated.
type Fate string

// The fates.
const (
	Translated  Fate = "Translated"
	Unneeded    Fate = "Unneeded"
	Unsupported Fate = "Unsupported"
)

// Finding is the result for one flag.
type Finding struct {
	Flag   string `json:"flag"`
	Fate   Fate   `json:"fate"`
	Detail string `json:"detail"`
}

// Secret is a key that the zones refer to, and that the admin is to create.
type Secret struct {
	Name string `json:"name"`
	Key  string `json:"key"`
	// Origin says where ExternalDNS has the value.
	Origin string `json:"origin"`
	Value  Value  `json:"-"`
}

// Result is a translation.
type Result struct {
	Zones []v1alpha1.DNSZone `json:"zones"`
	// Args are for `zonesmith run`.
	Args     []string  `json:"args"`
	Secrets  []Secret  `json:"secrets,omitempty"`
	Findings []Finding `json:"flags"`
	// Steps are left to the admin.
	Steps []string `json:"steps"`

	placeholders int
}

// Complete reports whether nothing in the zones is left to fill in.
func (r *Result) Complete() bool { return r.placeholders == 0 }

// translation builds a Result.
type translation struct {
	Result
	flags *Flags
	read  map[string]bool
	errs  []error
}

// Translate turns ExternalDNS's flags into a Result. Zones, each DOMAIN or DOMAIN=ID, are for
// when the flags do not say which zones there are.
func Translate(flags *Flags, zones []string) (*Result, error) {
	t := &translation{flags: flags, read: map[string]bool{}}
	t.sources()
	t.options()
	t.zones(zones)
	t.reportUnread()
	for _, where := range flags.unseen {
		t.step("ExternalDNS also takes variables from the %s, which was not read. Give any %s* among them as flags, after --", where, variablePrefix)
	}
	if len(t.errs) > 0 {
		return nil, t.errs[0]
	}
	slices.SortStableFunc(t.Findings, func(a, b Finding) int { return cmp.Or(cmp.Compare(b.Fate, a.Fate), cmp.Compare(a.Flag, b.Flag)) })
	t.Findings = slices.Compact(t.Findings)
	return &t.Result, nil
}

func (t *translation) report(flag string, fate Fate, detail string) {
	t.Findings = append(t.Findings, Finding{"--" + flag, fate, detail})
}

func (t *translation) step(format string, args ...any) {
	t.Steps = append(t.Steps, fmt.Sprintf(format, args...))
}

// placeholder returns the value of a field that the admin must fill in. The schema refuses
// that value, so that the zone cannot be applied by mistake.
func (t *translation) placeholder(field, remedy string) string {
	t.placeholders++
	t.step("Fill in %s, or %s", field, remedy)
	return "<fill in>"
}

func (t *translation) fail(format string, args ...any) {
	t.errs = append(t.errs, fmt.Errorf(format, args...))
}

// take returns a flag's values and marks the flag as read. Unless into is empty, it reports
// the flag as translated into that setting.
func (t *translation) take(flag, into string) []Value {
	values := t.flags.values[flag]
	if values != nil && !t.read[flag] && into != "" {
		t.report(flag, Translated, into)
	}
	t.read[flag] = true
	return values
}

func (t *translation) list(flag, into string) (texts []string) {
	for _, v := range t.take(flag, into) {
		if v.From != nil || reference.MatchString(v.Text) {
			t.fail("--%s takes its value from elsewhere in the cluster; give it after --, as in -- --%[1]s=VALUE", flag)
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

// secret returns the reference to a Secret that is to hold a flag's value.
func (t *translation) secret(flag, name string) v1alpha1.SecretKeyRef {
	var value Value
	if values := t.take(flag, "the Secret "+name); values != nil {
		value = values[len(values)-1]
	}
	return t.needSecret(name, "secret", "the value of --"+flag, value)
}

func (t *translation) needSecret(name, key, origin string, value Value) v1alpha1.SecretKeyRef {
	if value.From != nil && value.From.SecretKeyRef != nil {
		origin = fmt.Sprintf("the key %q of ExternalDNS's Secret %s", value.From.SecretKeyRef.Key, value.From.SecretKeyRef.Name)
	}
	t.Secrets = append(t.Secrets, Secret{name, key, origin, value})
	return v1alpha1.SecretKeyRef{SecretRef: v1alpha1.SecretRef{Name: name}, Key: key}
}

// reportUnread reports the flags that no step has read.
func (t *translation) reportUnread() {
	for _, flag := range slices.Sorted(maps.Keys(t.flags.values)) {
		switch fate, detail := remark(flag); {
		case t.read[flag]:
		case fate == Unsupported && t.flags.off(flag) && !slices.Contains(onByDefault, flag):
			t.report(flag, Unneeded, "it is off")
		default:
			t.report(flag, fate, detail)
		}
	}
}

func (t *translation) sources() {
	var kinds []string
	known := source.Kinds()
	for _, word := range t.list("source", "--sources") {
		if i := slices.IndexFunc(known, func(k source.Kind) bool { return k.ExternalDNSFlag == word }); i >= 0 && word != "" {
			kinds = append(kinds, known[i].Flag)
		} else {
			t.report(fmt.Sprintf("source=%.64s", word), Unsupported, "its records stay as they are, and are never swept or updated")
		}
	}
	if t.flags.values["source"] == nil {
		t.step("ExternalDNS's --source is not among the flags or variables, so only DNSNames would be read; give it after --")
	}
	t.Args = append(t.Args, "--sources="+strings.Join(append(kinds, "dnsname"), ","))
	if slices.Contains(kinds, "service") {
		// ExternalDNS names a headless Service's endpoints after their Pods.
		t.Args = append(t.Args, "--read-pods")
	}
}

// options passes on the flags that `zonesmith run` has too.
func (t *translation) options() {
	for _, flag := range []string{
		"namespace", "label-filter", "annotation-filter", "ingress-class", "service-type-filter",
		"gateway-name", "gateway-namespace", "gateway-label-filter", "log-format", "metrics-address",
	} {
		for _, value := range t.list(flag, "the same flag") {
			t.Args = append(t.Args, "--"+flag+"="+value)
		}
	}
	for _, flag := range []string{"publish-internal-services", "publish-host-ip", "always-publish-not-ready-addresses", "expose-internal-ipv6", "dry-run"} {
		if t.on(flag, "the same flag") {
			t.Args = append(t.Args, "--"+flag)
		}
	}
	if level := t.text("log-level", "the same flag"); level != "" {
		nearest := map[string]string{"trace": "debug", "warning": "warn", "fatal": "error", "panic": "error"}
		t.Args = append(t.Args, "--log-level="+cmp.Or(nearest[level], level))
	}
}
