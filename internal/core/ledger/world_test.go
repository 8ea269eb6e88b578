package ledger

import (
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/policy"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

const (
	ownerID     = "us"
	addressHold = 2 * time.Minute
	// open is a zone that admits anything from anyone.
	open = `domain: example.com
allow: [{namespaceSelector: {}, wildcards: true, apex: true, recordTypes: [A, AAAA, CNAME, TXT, NS, SRV, MX]}]
`
)

type testingT interface {
	Helper()
	Fatalf(format string, args ...any)
}

// world is a cluster and its backends, with a ledger between them and a publisher
// that never fails.
type world struct {
	t   testingT
	l   *Ledger
	now time.Time

	zones      map[string]policy.Zone
	namespaces map[string]policy.Namespace
	claims     map[record.Object]claim.Claim
	stored     map[string]map[record.Name][]record.Set
	abilities  record.Abilities
	normalize  func([]record.Set) []record.Set
	born       map[record.Object]time.Time

	// writes are the changes made so far; braked holds sweeps back.
	writes []record.Change
	braked bool
	// adopting lets writes change records that are not ours.
	adopting bool
	// refuses, if set, picks the changes that the backends turn down.
	refuses func(record.Change) bool
	// onSettle sees the effects of every Settle.
	onSettle func(Effects)
}

// newWorld starts with the namespaces a, b and c, and the zone "z".
func newWorld(t testingT, spec string) *world {
	w := &world{
		t:          t,
		now:        time.Unix(1e9, 0),
		zones:      map[string]policy.Zone{},
		namespaces: map[string]policy.Namespace{"a": {Name: "a"}, "b": {Name: "b"}, "c": {Name: "c"}},
		claims:     map[record.Object]claim.Claim{},
		stored:     map[string]map[record.Name][]record.Set{},
		abilities:  record.Abilities{Types: record.Types(), SetIDs: true},
		normalize:  slices.Clone[[]record.Set],
		born:       map[record.Object]time.Time{},
	}
	w.restart()
	w.zone("z", spec)
	return w
}

// boot makes a new ledger from the cluster alone, with nothing synced or read.
func (w *world) boot() {
	w.l = New(addressHold)
	w.l.Watch("Service")
	for _, name := range slices.Sorted(maps.Keys(w.zones)) {
		w.l.SetZone(w.zones[name])
	}
	for _, ns := range w.namespaces {
		w.l.SetNamespace(ns)
	}
	for _, object := range slices.SortedFunc(maps.Keys(w.claims), record.Object.Compare) {
		w.l.SetClaim(w.claims[object])
	}
	w.settle()
}

func (w *world) restart() {
	w.boot()
	w.l.Synced("Service")
	for name := range w.zones {
		w.read(name)
	}
	w.publish()
}

func (w *world) outbox(zone string) Outbox {
	w.t.Helper()
	outbox, ok := w.l.Outbox(zone)
	if !ok {
		w.t.Fatalf("the ledger has no zone %s", zone)
	}
	return outbox
}

func (w *world) read(zone string) { w.outbox(zone).Observe(w.abilities, maps.Clone(w.stored[zone])) }

func (w *world) settle() {
	if effects := w.l.Settle(w.now); w.onSettle != nil {
		w.onSettle(effects)
	}
}

// publish settles the ledger, and fulfils its wants until it has none.
func (w *world) publish() {
	w.t.Helper()
	w.settle()
	for round := 0; ; round++ {
		busy := false
		for _, zone := range slices.Sorted(maps.Keys(w.zones)) {
			if w.zones[zone].Paused {
				continue
			}
			if !w.braked {
				w.outbox(zone).AllowSweep()
			}
			wants := w.outbox(zone).Writes(1 << 30)
			busy = busy || len(wants) > 0
			w.fulfil(zone, wants)
		}
		if !busy {
			return
		}
		if round == 10 {
			w.t.Fatalf("the ledger does not come to rest")
		}
	}
}

func (w *world) fulfil(zone string, wants []*Write) {
	w.t.Helper()
	for _, want := range wants {
		change := want.Change(w.normalize(want.Sets))
		if !record.Equal(change.Old, w.stored[zone][want.Name]) {
			w.t.Fatalf("the want for %s starts from %v, but the backend has %v", want.Name, change.Old, w.stored[zone][want.Name])
		}
		for _, s := range record.Split(change.Old) {
			if s.Live() && !new(w.zones[zone]).Owns(s) && !w.adopting && !slices.ContainsFunc(record.Split(change.New), s.Equal) {
				w.t.Fatalf("a foreign record is touched: %v", s)
			}
		}
		for _, s := range change.Old {
			if w.zones[zone].UpsertOnly && s.Live() && !slices.ContainsFunc(change.New, func(next record.Set) bool {
				return next.Key() == s.Key() || w.l.zones[zone].entry(want.Name).replaces(next, s)
			}) {
				w.t.Fatalf("an UpsertOnly zone loses %v", s)
			}
		}
		if !change.Empty() && w.refuses != nil && w.refuses(change) {
			w.outbox(zone).Refuse(want, "no")
			continue
		}
		if !change.Empty() {
			w.writes = append(w.writes, change)
		}
		w.store(zone, want.Name, change.New)
		w.outbox(zone).Accept(want, change.New)
	}
	w.settle()
}

func (w *world) store(zone string, name record.Name, sets []record.Set) {
	if w.stored[zone] == nil {
		w.stored[zone] = map[record.Name][]record.Set{}
	}
	if w.stored[zone][name] = sets; len(sets) == 0 {
		delete(w.stored[zone], name)
	}
}

func (w *world) setZone(name, spec string) {
	w.t.Helper()
	obj := v1alpha1.DNSZone{ObjectMeta: metav1.ObjectMeta{Name: name}}
	if err := yaml.UnmarshalStrict([]byte(spec), &obj.Spec); err != nil {
		w.t.Fatalf("zone %s: %v", name, err)
	}
	zone, err := policy.Parse(&obj, ownerID)
	if err != nil {
		w.t.Fatalf("zone %s: %v", name, err)
	}
	w.zones[name] = zone
	w.l.SetZone(zone)
}

func (w *world) zone(name, spec string) {
	w.t.Helper()
	w.setZone(name, spec)
	w.read(name)
	w.publish()
}

func (w *world) removeZone(name string) {
	delete(w.zones, name)
	w.l.RemoveZone(name)
	w.publish()
}

func (w *world) label(namespace, tier string) {
	w.namespaces[namespace] = policy.Namespace{Name: namespace, Labels: map[string]string{"tier": tier}}
	w.l.SetNamespace(w.namespaces[namespace])
	w.publish()
}

func (w *world) wait(d time.Duration) {
	w.now = w.now.Add(d)
	w.publish()
}

// objectOf reads "a/web", or "Ingress:a/web".
func objectOf(text string) record.Object {
	kind, rest := "Service", text
	if i := strings.LastIndex(text, ":"); i >= 0 {
		kind, rest = text[:i], text[i+1:]
	}
	namespace, name, _ := strings.Cut(rest, "/")
	return record.Object{Kind: record.Kind(kind), Namespace: namespace, Name: name}
}

// nameOf completes "web" and "@", and takes "web.example.net." as it is.
func nameOf(text string) record.Name {
	if absolute, ok := strings.CutSuffix(text, "."); ok {
		return record.Name(absolute)
	}
	return record.Name(strings.TrimPrefix(text+".example.com", "@."))
}

// setsOf reads targets such as ".1" for 192.0.2.1, "::1", "lb.example.net." and "TXT=hi".
func setsOf(name record.Name, targets string) []record.Set {
	byType := map[record.Type][]record.Target{}
	for _, text := range strings.Fields(targets) {
		if text[0] == '.' {
			text = "192.0.2" + text
		}
		typ, target := record.CNAME, record.Target{Value: text}
		if addr, err := netip.ParseAddr(text); err == nil {
			typ, target = record.AddressTarget(addr)
		} else if t, value, found := strings.Cut(text, "="); found {
			typ, target.Value = record.Type(t), value
		}
		byType[typ] = append(byType[typ], target)
	}
	var sets []record.Set
	for typ, targets := range byType {
		sets = append(sets, record.Set{Name: name, Type: typ, Targets: record.SortTargets(targets)})
	}
	return record.Sort(sets)
}

type option func(*claim.Claim)

func shared(c *claim.Claim)   { c.Shared = true }
func oneByOne(c *claim.Claim) { c.AllOrNothing = false }

func sharedWith(namespace string) option {
	return func(c *claim.Claim) { c.SharedWith = []string{namespace} }
}

func inView(view string) option { return func(c *claim.Claim) { c.Views = []string{view} } }

func setID(id string) option {
	return func(c *claim.Claim) {
		for _, r := range c.Requests {
			for i := range r.Sets {
				r.Sets[i].ID = id
			}
		}
	}
}

// derive adds a name that is made from the first.
func derive(name, targets string) option {
	return func(c *claim.Claim) {
		c.Requests = append(c.Requests, claim.Request{
			Name: nameOf(name), Origin: claim.Derived, Parent: c.Requests[0].Name, Sets: setsOf(nameOf(name), targets),
		})
	}
}

// edit changes a claim in the cluster only. Objects are as old as their first claim.
func (w *world) edit(object, names, targets string, options ...option) claim.Claim {
	c := claim.Claim{Object: objectOf(object), AllOrNothing: true}
	if _, known := w.born[c.Object]; !known {
		w.born[c.Object] = time.Unix(int64(len(w.born)), 0)
	}
	c.Created = w.born[c.Object]
	for _, text := range strings.Fields(names) {
		c.Requests = append(c.Requests, claim.Request{Name: nameOf(text), Sets: setsOf(nameOf(text), targets)})
	}
	for _, option := range options {
		option(&c)
	}
	if w.claims[c.Object] = c; len(c.Requests) == 0 && !c.Paused {
		delete(w.claims, c.Object)
	}
	return c
}

func (w *world) claim(object, names, targets string, options ...option) {
	w.t.Helper()
	w.l.SetClaim(w.edit(object, names, targets, options...))
	w.publish()
}

func (w *world) remove(object string) { w.claim(object, "", "") }

// put stores records in zone z behind the ledger's back. The owner is "" for none,
// or an owner ID and perhaps a holder.
func (w *world) put(name, targets, owner string) {
	sets := setsOf(nameOf(name), targets)
	id, holder, stated := strings.Cut(owner, " ")
	for i := range sets {
		sets[i].TTL, sets[i].Owner.ID = 300, id
		if stated {
			sets[i].Owner.Holder = objectOf(holder)
		}
	}
	others := filter(w.stored["z"][nameOf(name)], func(s record.Set) bool {
		return !slices.ContainsFunc(sets, func(t record.Set) bool { return s.Type == t.Type })
	})
	w.store("z", nameOf(name), record.Sort(append(others, sets...)))
}

// plant puts records, and resyncs.
func (w *world) plant(name, targets, owner string) {
	w.put(name, targets, owner)
	w.read("z")
	w.publish()
}

// dump returns a zone as lines such as "web .1 a/web".
func (w *world) dump(zone string) []string {
	var lines []string
	for _, name := range slices.Sorted(maps.Keys(w.stored[zone])) {
		for _, s := range w.stored[zone][name] {
			line := fmt.Sprint(strings.TrimSuffix(string(name), ".example.com"), " ", strings.ReplaceAll(strings.Join(s.Values(), ","), "192.0.2", ""))
			if s.ID != "" {
				line += "#" + s.ID
			}
			if s.Owner.ID == ownerID {
				line += " " + s.Owner.Holder.Namespace + "/" + s.Owner.Holder.Name
			}
			lines = append(lines, line)
		}
	}
	return lines
}

func (w *world) has(lines ...string) {
	w.t.Helper()
	w.zoneHas("z", lines...)
}

func (w *world) zoneHas(zone string, lines ...string) {
	w.t.Helper()
	if diff := cmp.Diff(lines, w.dump(zone)); diff != "" {
		w.t.Fatalf("zone %s (-want +got):\n%s", zone, diff)
	}
}

func (w *world) causes(object record.Object) string {
	var causes []string
	for _, v := range w.l.Report(object).Verdicts {
		if v.None() {
			v.Cause = v1alpha1.CausePublished
		}
		causes = append(causes, string(v.Cause))
	}
	return strings.Join(causes, " ")
}

// hears checks the causes of an object's names, and phrases in its message.
func (w *world) hears(object, causes string, phrases ...string) {
	w.t.Helper()
	message := w.l.Report(objectOf(object)).Summary().Message
	if got := w.causes(objectOf(object)); got != causes {
		w.t.Fatalf("%s has the causes %q, want %q; it is told: %s", object, got, causes, message)
	}
	for _, phrase := range phrases {
		if unwanted, negated := strings.CutPrefix(phrase, "!"); strings.Contains(message, unwanted) == negated {
			w.t.Fatalf("%s is told %q, want %q", object, message, phrase)
		}
	}
}

// costs checks how many changes the backends get while do runs.
func (w *world) costs(writes int, do func()) {
	w.t.Helper()
	before := len(w.writes)
	do()
	if got := w.writes[before:]; len(got) != writes {
		w.t.Fatalf("want %d writes, got %v", writes, got)
	}
}
