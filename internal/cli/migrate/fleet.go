package migrate

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
)

// Config is what a translation has beside the installations.
type Config struct {
	// Overrides replace each installation's flags of the same names. It may be nil.
	Overrides *Flags
	// Zones, each [INSTALLATION:]DOMAIN[=ID], are for when the flags do not say which zones there are.
	Zones []string
	// SystemNamespace is the one that Zonesmith is to run in.
	SystemNamespace string
	// Lookup may be nil.
	Lookup Lookup
	// ListZones, if set, asks a backend for its zones. Its error may be [errors.ErrUnsupported].
	ListZones func(backend v1alpha1.Backend, secrets []Secret, tags bool) ([]ProviderZone, error)
	// SameRecords reports whether two zones' backends lead to the same records.
	SameRecords func(a, b v1alpha1.DNSZoneSpec) bool
}

// Translate turns all the installations of a cluster into one Result. A single one's filters
// become arguments. Several get a view each, and their filters go into their zones' select.
func Translate(installations []Installation, config Config) (*Result, error) {
	if config.Lookup == nil {
		config.Lookup = func(string, string, metav1.Object) bool { return false }
	}
	r, several := &Result{}, len(installations) > 1
	var translated []*translation
	var lacking error
	for i, view := range viewsOf(installations) {
		t, err := translate(installations[i], config, view, several)
		if err != nil && several {
			err = fmt.Errorf("%s: %w", installations[i].Title(), err)
		}
		if provider, lacks := errors.AsType[providerError](err); lacks && several {
			// The others can move without it.
			r.Findings = append(r.Findings, Finding{installations[i].Title(), "--provider", Unsupported, provider.Error()})
			lacking = cmp.Or(lacking, err)
		} else if err != nil {
			return nil, err
		} else {
			translated = append(translated, t)
		}
	}
	if len(translated) == 0 {
		return nil, lacking
	}
	r.Args = joinArgs(translated)
	for _, t := range translated {
		t.carryOver(&r.Pod)
		r.addZones(t)
	}
	r.dropNeedlessKinds(sourcesOf(translated))
	for _, t := range translated {
		r.add(t, translated)
	}
	r.Commands = r.commands(config.SystemNamespace)
	return r, nil
}

// Title reads "NAMESPACE/NAME".
func (in Installation) Title() string { return strings.TrimPrefix(in.Namespace+"/"+in.Name, "/") }

var notInLabel = regexp.MustCompile(`external-?dns|[^a-z0-9]+`)

// viewsOf names a view after each installation. The default view is "".
func viewsOf(installations []Installation) (views []string) {
	if len(installations) == 1 {
		return []string{""}
	}
	label := func(name string) string {
		words := strings.Fields(notInLabel.ReplaceAllString(strings.ToLower(name), " "))
		return strings.TrimRight(fmt.Sprintf("%.40s", strings.Join(slices.DeleteFunc(words, func(w string) bool { return w == v1alpha1.DefaultView }), "-")), "-")
	}
	for _, in := range installations {
		view := label(in.Name)
		if slices.Contains(views, view) {
			view = label(in.Name + "-" + in.Namespace)
		}
		for n, base := 2, view; slices.Contains(views, view); n++ {
			view = cmp.Or(base, "view") + "-" + strconv.Itoa(n)
		}
		views = append(views, view)
	}
	return views
}

func sourcesOf(translated []*translation) (words []string) {
	for _, t := range translated {
		words = union(words, t.kinds)
	}
	return words
}

func union[T comparable](a, b []T) []T {
	all := slices.Clip(a)
	for _, item := range b {
		if !slices.Contains(all, item) {
			all = append(all, item)
		}
	}
	return all
}

// joinArgs returns the arguments of all, and reports those that will reach another's objects too.
func joinArgs(translated []*translation) []string {
	args := []string{"--sources=" + strings.Join(append(sourcesOf(translated), ownKind), ",")}
	for _, t := range translated {
		for _, arg := range t.Args {
			flag, _, _ := strings.Cut(strings.TrimPrefix(arg, "--"), "=")
			given := slices.ContainsFunc(args, func(other string) bool { return strings.HasPrefix(other, "--"+flag+"=") })
			if slices.Contains(args, arg) || given && t.several && flag != istioNamespaceFlag {
				if !slices.Contains(args, arg) {
					t.revise(flag, Differs, "`zonesmith run` takes one value, and has another Deployment's")
				}
				continue
			}
			args = append(args, arg)
			if slices.Contains(objectFlags, flag) && slices.ContainsFunc(translated, func(other *translation) bool { return !slices.Contains(other.Args, arg) }) {
				t.revise(flag, Differs, "the same flag, which holds for the other Deployments' zones too")
			}
		}
	}
	return args
}

// dropNeedlessKinds leaves select.kinds only where it leaves out a kind.
func (r *Result) dropNeedlessKinds(all []string) {
	for i := range r.Zones {
		s := r.Zones[i].Spec.Select
		if len(s.Kinds) == len(all) {
			s.Kinds = nil
		} else {
			s.Kinds = append(slices.Clip(s.Kinds), ownKind)
		}
		r.Zones[i].Spec.Select = unlessZero(s)
	}
}

// add takes over all but the zones and the arguments. A step names its installation unless all have it.
func (r *Result) add(t *translation, all []*translation) {
	slices.SortStableFunc(t.Findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.Fate.rank(), b.Fate.rank()), cmp.Compare(a.Flag, b.Flag))
	})
	for _, f := range slices.Compact(t.Findings) {
		if t.several {
			f.Deployment = t.in.Title()
		}
		r.Findings = append(r.Findings, f)
	}
	for _, step := range t.Steps {
		if slices.ContainsFunc(all, func(other *translation) bool { return !slices.Contains(other.Steps, step) }) {
			step = t.in.Title() + ": " + step
		}
		r.Steps = union(r.Steps, []string{step})
	}
	r.Secrets, r.copies = append(r.Secrets, t.Secrets...), union(r.copies, t.copies)
	r.placeholders, r.unread, r.Syncs = r.placeholders+t.placeholders, r.unread+t.unread, r.Syncs || t.Syncs
}
