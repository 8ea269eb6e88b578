package ledger

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/minheap"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// In a zone with spec.dangling, each record whose target does not follow an object is a reference.
// This file indexes the references by their targets, so that a change of an address or a name
// finds just the records that point there. targetname.go looks up the names, targetowner.go judges the
// references, and dangling.go acts on that.

// reference is one target of one namespace's records, or of foreign ones, at a name.
type reference struct {
	referenceKey
	zone *zone
	name record.Name
	// owner had the target when the reference was last sound. It is zero if nobody ever had.
	owner   v1alpha1.TargetOwner
	problem v1alpha1.TargetProblem
	// sharers are those of the target's nameState at that time. The name may pass to any of them.
	sharers string
	// source is that state's too. It is empty until this ledger has found the reference sound.
	source record.Name
	// since is when the owner lost the target, and zero while it has not.
	since time.Time
	// dangling says that the problem is one to report, and has lasted long enough.
	dangling bool
	// inBackend says that the backend has the record.
	inBackend bool
	// expected says that an earlier ledger knew the reference, and this one has yet to see its record.
	expected bool
	// withdrawnFor is the holder for whom that ledger had withdrawn the record, or nil.
	withdrawnFor *record.Object
}

type referenceKey struct {
	typ       record.Type
	target    string
	namespace string
	foreign   bool
}

// zoneReferences are the references of one zone.
type zoneReferences struct {
	byName map[record.Name][]*reference
	// tracked are those with an owner or a problem.
	tracked sets.Set[*reference]
	// dangling are by name. Each list is short.
	dangling map[record.Name][]*reference
}

type targetKey struct{ view, target string }

// referenceIndex has the references of all zones. The zero value has none.
type referenceIndex struct {
	targets map[targetKey]*target
	// undecidedBelow has, under each of their ancestors, the names in our zones that have no records
	// of their own. A wildcard or a delegation above such a name decides what becomes of it.
	undecidedBelow map[targetKey]sets.Set[*target]
	// wildcards has the state of those that answer for such names, by the name that each stands on.
	wildcards map[targetKey]nameState
	// dangling are ours, by namespace.
	dangling map[string]sets.Set[*reference]

	// The work left for judgeReferences.
	toLookUp sets.Set[*target]
	toJudge  sets.Set[*reference]
	toTidy   []*zone
	holds    minheap.Heap[heldReference]
	// released has the addresses that objects have lost in this step, and whose they were.
	released map[string][]v1alpha1.TargetOwner
	// asOf is what all references were last judged under.
	asOf referenceTerms
}

// target is an address or a name that references point at, in one view.
type target struct {
	targetKey
	references sets.Set[*reference]
	// dangling counts those of the references.
	dangling int
	// state is what lookUp last found.
	state nameState
}

// add inserts an item in a set, and makes the set on first use.
func add[T comparable](set *sets.Set[T], item T) {
	if *set == nil {
		*set = sets.New[T]()
	}
	set.Insert(item)
}

// link adds an item to an index, or with false takes it out.
func link[K, T comparable](index *map[K]sets.Set[T], key K, item T, belongs bool) {
	set := (*index)[key]
	if !belongs {
		if set.Delete(item); len(set) == 0 {
			delete(*index, key)
		}
		return
	}
	if *index == nil {
		*index = map[K]sets.Set[T]{}
	}
	add(&set, item)
	(*index)[key] = set
}

// targetOf returns the address or the host name of one of a set's records, or "" if the record is not
// of a type that is followed.
func targetOf(set record.Set, t record.Target) string {
	switch typ := requestedKey(set).Type; {
	case isPlainAddress(typ):
		return t.Value
	case typ == record.CNAME || typ == record.MX || typ == record.SRV:
		if _, hosts := (record.Set{Type: typ, Targets: []record.Target{t}}).Destinations(); len(hosts) == 1 {
			return string(hosts[0])
		}
	}
	return ""
}

// follows reports whether one of a holder's targets would change with the object that has it. One that a
// user has written down would not. Nor would one that stays in place of what the holder asks for now,
// as in a pause or an address hold.
func (b *binding) follows(set record.Set, t record.Target) bool {
	return !b.claimant.LiteralTargets && !b.claimant.KeepsRecords && hasTarget(b.request.Sets, set.ID, t)
}

// followsAll spares most holders the test of each target: with no problem, a holder publishes its request.
func (b *binding) followsAll() bool {
	return !b.claimant.LiteralTargets && !b.claimant.KeepsRecords && b.problem.None()
}

// maxReferences bounds those of one name, since one object can give a thousand names a thousand targets each.
const maxReferences = 256

// currentReferences returns those that a settled entry has, and whether the backend has each.
func (e *entry) currentReferences() (current map[referenceKey]bool) {
	// The holder is nil for a stored set that no object asks for.
	note := func(set record.Set, holder *binding, namespace string, foreign bool) {
		stored := filter(e.observedParts, func(other record.Set) bool { return requestedKey(other) == requestedKey(set) })
		for _, t := range set.Targets {
			if target := targetOf(set, t); target != "" && len(current) < maxReferences && (holder == nil || !holder.follows(set, t)) {
				if current == nil {
					current = map[referenceKey]bool{}
				}
				key := referenceKey{requestedKey(set).Type, target, namespace, foreign}
				current[key] = current[key] || hasTarget(stored, set.ID, t)
			}
		}
	}
	for _, s := range e.slots {
		for _, b := range s.holders {
			if !b.followsAll() {
				for _, set := range b.sets {
					note(set, b, b.namespace(), false)
				}
			}
		}
	}
	for _, set := range e.observedParts {
		if !e.zone.manages(set) {
			note(set, nil, "", true)
		} else if s := e.findSlot(groupOf(set.Type)); s.holder() == nil && !s.searching() && !s.mayDelete(set) {
			// No object asks for the set, and the brake or the zone's policy keeps it.
			note(set, nil, set.Owner.Holder.Namespace, false)
		}
	}
	return current
}

// indexReferences follows a change to a settled entry: as a name with references, and as a target.
func (l *Ledger) indexReferences(e *entry) {
	x, z := &l.references, e.zone
	l.nameChanged(e)
	known := z.references.byName[e.name]
	if z.Dangling == "" && len(known) == 0 {
		return
	}
	follows := z.Dangling != "" && l.zoneFor(z.View, e.name) == z
	if follows && !z.read {
		return
	}
	if e.isApex() {
		x.toTidy = append(x.toTidy, z) // The apex is reviewed at the zone's first read.
	}
	var current map[referenceKey]bool
	if follows {
		current = e.currentReferences()
	}
	searching := slices.ContainsFunc(e.slots, (*slot).searching)
	l.dropReferences(z, e.name, func(r *reference) bool {
		inBackend, found := current[r.referenceKey]
		if !found {
			return !follows || !r.expected && !searching
		}
		delete(current, r.referenceKey)
		if r.expected = false; r.inBackend != inBackend {
			r.inBackend = inBackend
			l.retryPointedAt(r)
		}
		if r.dangling {
			l.referenceChanged(r) // Another object may ask for it now.
		}
		return false
	})
	for key, inBackend := range current {
		r := &reference{referenceKey: key, zone: z, name: e.name, inBackend: inBackend}
		if owners := x.released[key.target]; len(owners) > 0 && inBackend && !key.foreign {
			// The record stays, though the object that it followed has lost the address.
			r.owner = owners[max(0, slices.Index(owners, r.ownService()))]
		}
		l.addReference(r)
	}
}

func (l *Ledger) targetOf(r *reference) *target {
	return l.references.targets[targetKey{r.zone.View, r.target}]
}

func (l *Ledger) addReference(r *reference) {
	x, refs := &l.references, &r.zone.references
	if x.targets == nil {
		x.targets = map[targetKey]*target{}
		x.holds.Compare = func(a, b heldReference) int { return a.until.Compare(b.until) }
	}
	if refs.byName == nil {
		refs.byName, refs.dangling = map[record.Name][]*reference{}, map[record.Name][]*reference{}
	}
	t := l.targetOf(r)
	if t == nil {
		t = &target{targetKey: targetKey{r.zone.View, r.target}}
		x.targets[t.targetKey] = t
		add(&x.toLookUp, t)
	}
	add(&t.references, r)
	add(&x.toJudge, r)
	refs.byName[r.name] = append(refs.byName[r.name], r)
	if r.owner.Kind != "" {
		add(&refs.tracked, r)
	}
}

// dropReferences removes those of a name's references that pass a test.
func (l *Ledger) dropReferences(z *zone, name record.Name, test func(*reference) bool) {
	x, refs := &l.references, &z.references
	kept := slices.DeleteFunc(refs.byName[name], func(r *reference) bool {
		if !test(r) {
			return false
		}
		l.setDangling(r, false)
		if refs.tracked.Has(r) {
			l.referenceChanged(r)
			l.retryPointedAt(r)
		}
		refs.tracked.Delete(r)
		x.toJudge.Delete(r)
		t := l.targetOf(r)
		if t.references.Delete(r); len(t.references) == 0 {
			l.indexUndecided(t, false)
			x.toLookUp.Delete(t)
			delete(x.targets, t.targetKey)
		}
		return true
	})
	if len(kept) > 0 {
		refs.byName[name] = kept
	} else {
		delete(refs.byName, name)
	}
}

// tidyReferences drops the references that no entry will: those of an earlier ledger whose records
// have not turned up, and all of a zone that no longer follows its targets.
func (l *Ledger) tidyReferences(z *zone) {
	ended := z.Dangling == "" || l.zones[z.Name] != z
	if ended || z.read && len(z.kinds) > 0 && z.allSynced() {
		for name := range z.references.byName {
			l.dropReferences(z, name, func(r *reference) bool { return ended || r.expected })
		}
	}
}

// referenceChanged has the zone's status and the namespace's DNSAccess written.
func (l *Ledger) referenceChanged(r *reference) {
	l.noteUnstored(r.zone, len(r.zone.reserved)+len(r.zone.references.tracked))
	if r.dangling && !r.foreign {
		l.effects.Namespaces.Insert(r.namespace)
	}
}

// noteReleased is called before an object loses an address, so that a record which stops following
// the object in this step knows whose the address was.
func (l *Ledger) noteReleased(address string, by scopeKey) {
	x, owner := &l.references, v1alpha1.TargetOwner{Kind: v1alpha1.OwnerService, Namespace: by.namespace}
	if by.kind == kindNode {
		owner.Kind = v1alpha1.OwnerNode
	} else if by.kind != kindService {
		owners := l.addresses.owners(address)
		if len(owners.services)+owners.nodes+len(x.released[address]) > 0 {
			return // The Ingress has only borrowed the address, or its owner is noted already.
		}
		owner = cmp.Or(owners.behind, v1alpha1.TargetOwner{Kind: v1alpha1.OwnerIngress, Namespace: by.namespace})
	}
	if x.released == nil {
		x.released = map[string][]v1alpha1.TargetOwner{}
	}
	x.released[address] = append(x.released[address], owner)
}

// addressChanged has the references to an address judged again, after one object has got or lost it.
func (l *Ledger) addressChanged(address string, by scopeKey, lost bool) {
	x := &l.references
	for view := range l.views {
		t := x.targets[targetKey{view, address}]
		if t == nil {
			continue
		}
		// A judgement reads which namespaces have the address, not how many objects of each.
		owners := l.addresses.owners(address)
		if peers := owners.count(by); peers > 1 || lost && peers > 0 {
			return
		}
		// Ingresses come and go by the thousand at a shared address, which changes nothing for its records.
		if by.kind != kindService && by.kind != kindNode && t.dangling == 0 && (len(owners.services) > 0 || len(owners.ingresses) > 2) {
			continue
		}
		for r := range t.references {
			add(&x.toJudge, r)
		}
	}
}
