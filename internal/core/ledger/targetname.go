package ledger

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// This file looks up the names in our zones that references point at, and finds those whose
// answer a change to an entry can alter.

// nameState is what the zones of a view answer for a name, once their pending writes are made.
type nameState struct {
	// inZone is false for an address, and for a name outside our zones.
	inZone bool
	// known is false while the zone is unread or a holder is looked for, and under a delegation.
	known bool
	// direct says that the name has records of its own.
	direct     bool
	hasAddress bool
	// source is the name or the wildcard that has the records.
	source record.Name
	// managed says that some of the records are ours. stored says that the backend has such records
	// already, or ones that a holder is taking over.
	managed, stored bool
	// owner is zero if there are no records.
	owner v1alpha1.TargetOwner
	// sharers are the namespaces that pool the name, sorted and joined by spaces, if there are several.
	sharers string
}

func (l *Ledger) lookUp(t *target) nameState {
	name := record.Name(t.target)
	z := l.zoneFor(t.view, name)
	if z == nil || !z.read {
		return nameState{inZone: z != nil}
	}
	closest, _ := record.Longest(z.entries, name)
	for e := closest; e != nil; e = e.parent {
		if e.shown.delegates {
			return nameState{inZone: true}
		}
	}
	if e := z.entries[name]; e != nil {
		if state := e.nameState(v1alpha1.OwnerName); !state.known || state.owner.Kind != "" {
			state.direct = true
			return state
		}
	}
	// Only the wildcard at the nearest name that exists can answer, and not for that name itself (RFC 4592).
	for !closest.isApex() && !closest.exists() {
		closest = closest.parent
	}
	if wildcard := z.entries["*."+closest.name]; wildcard != nil && closest.name != name {
		if state := wildcard.nameState(v1alpha1.OwnerWildcard); !state.known || state.owner.Kind != "" {
			x := &l.references
			if x.wildcards == nil {
				x.wildcards = map[targetKey]nameState{}
			}
			x.wildcards[targetKey{t.view, string(closest.name)}] = state
			return state
		}
	}
	return nameState{inZone: true, known: true}
}

func (e *entry) nameState(kind v1alpha1.TargetOwnerKind) nameState {
	state := nameState{inZone: true, known: !slices.ContainsFunc(e.slots, (*slot).searching), source: e.name}
	state.stored = e.live() || slices.ContainsFunc(e.observedParts, func(set record.Set) bool { return e.findSlot(groupOf(set.Type)).takesOver(set) })
	for _, set := range filter(slices.Concat(e.desired, e.untouched), record.Set.Live) {
		state.hasAddress = state.hasAddress || set.Type.DirectsTraffic()
		state.managed = state.managed || e.zone.manages(set)
		switch {
		case state.owner.Kind == kind:
		case !e.zone.manages(set) || e.zone.MergeAlways:
			state.owner = v1alpha1.TargetOwner{Kind: v1alpha1.OwnerForeign}
		case e.firstHolder != nil:
			state.owner = v1alpha1.TargetOwner{Kind: kind, Namespace: e.firstHolder.namespace()}
		default:
			state.owner = v1alpha1.TargetOwner{Kind: kind, Namespace: set.Owner.Holder.Namespace}
		}
	}
	namespaces := sets.New[string]()
	for _, s := range e.slots {
		for _, b := range s.holders {
			namespaces.Insert(b.namespace())
		}
	}
	if len(namespaces) > 1 {
		state.sharers = strings.Join(sets.List(namespaces), " ")
	}
	return state
}

// presence is kept for every entry, so that a zone's first reference needs no walk of the zone.
type presence struct {
	// children counts those that exist.
	children int32
	// records says that the name has records, once its pending write is made.
	records bool
	// opaque says that the answers below the name are unknown: it is delegated, or its zone is unread.
	opaque bool
}

// exists is also true of a name that has no records, but has names with records below it.
func (e *entry) exists() bool { return e.presence.records || e.presence.children > 0 }

// updatePresence follows a compose. It returns the highest name that has begun or ceased to exist, or nil.
func (e *entry) updatePresence() (top *entry) {
	existed := e.exists()
	e.presence.records = slices.ContainsFunc(e.desired, record.Set.Live) || slices.ContainsFunc(e.untouched, record.Set.Live)
	e.presence.opaque = e.shown.delegates || !e.zone.read
	for ; !e.isApex() && e.exists() != existed; e = e.parent {
		top, existed = e, e.parent.exists()
		if e.exists() {
			e.parent.presence.children++
		} else {
			e.parent.presence.children--
		}
	}
	return top
}

// nameChanged has the names looked up again that a change to a settled entry bears on.
func (l *Ledger) nameChanged(e *entry) {
	x, last := &l.references, e.presence
	top := e.updatePresence()
	if len(x.targets) == 0 {
		return
	}
	key := func(e *entry) targetKey { return targetKey{e.zone.View, string(e.name)} }
	lookUpAt := func(e *entry) {
		if t := x.targets[key(e)]; t != nil {
			add(&x.toLookUp, t)
		}
	}
	lookUpBelow := func(e *entry) {
		for t := range x.undecidedBelow[key(e)] {
			add(&x.toLookUp, t)
		}
	}

	lookUpAt(e)
	if e.presence.opaque != last.opaque {
		lookUpBelow(e)
	}
	// A name that exists hides the wildcard beside it, from itself and from all the names below it.
	if top != nil && e.zone.entries["*."+top.parent.name] != nil {
		for between := e; between != top.parent; between = between.parent {
			lookUpAt(between)
		}
		lookUpBelow(top)
	}
	if e.name.IsWildcard() && !e.isApex() {
		state, answers := x.wildcards[key(e.parent)]
		if e.presence.records != last.records || answers && state != e.nameState(v1alpha1.OwnerWildcard) {
			delete(x.wildcards, key(e.parent))
			lookUpBelow(e.parent)
		}
	}
}

func (l *Ledger) indexUndecided(t *target, undecided bool) {
	x := &l.references
	for name := record.Name(t.target).Parent(); name != ""; name = name.Parent() {
		key := targetKey{t.view, string(name)}
		if link(&x.undecidedBelow, key, t, undecided); x.undecidedBelow[key] == nil {
			delete(x.wildcards, key)
		}
	}
}
