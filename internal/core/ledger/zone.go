package ledger

import (
	"cmp"
	"maps"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/zonesmith/zonesmith/internal/core/policy"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/core/roundrobin"
)

type zone struct {
	policy.Zone
	entries map[record.Name]*entry
	quotas  map[string]*quota
	// kinds is the ledger's own map of the watched kinds.
	kinds map[record.Kind]bool

	// read says that the entries hold all that the backend does.
	read      bool
	abilities record.Abilities
	// fault is why the backend fails, if it does.
	fault string
	// usage counts the live records of ours, and usageByNamespace does so by their markers.
	usage            Usage
	usageByNamespace map[string]Usage
	health           HealthCounts
	liveness         Liveness
	// restoration is nil unless the zone is new to the cluster.
	restoration *restoration

	// childHolders are those of an earlier ledger or of the zone that had the names before, until the search has used them.
	childHolders map[record.Name][]ChildHolder

	handovers map[*entry]Handover
	// transfers has, by base name, the offered names that have yet to pass.
	transfers  map[*entry]waitingTransfers
	references zoneReferences

	// writes has the entries with a pending write, and refused those with a refused type.
	writes  roundrobin.Queue[*entry]
	refused sets.Set[*entry]
	// held has the entries whose pending write, or an earlier one, a pause has taken out of writes.
	held map[*entry]heldWrite
	// sweep has the sets that wait for the brake, and sweepVersion changes when it does.
	sweep        map[*entry][]record.Set
	sweepVersion int

	// These find entries without a walk of the zone. index keeps them current.
	reserved, contested, movedIn, blocked sets.Set[*entry]
	// blockings counts how often an entry was added to blocked.
	blockings int
}

// index puts a settled entry in those of its zone's indexes that it belongs in.
func (l *Ledger) index(e *entry) {
	z := e.zone
	update := func(index *sets.Set[*entry], belongs bool) (changed bool) {
		if changed = belongs != index.Has(e); belongs {
			insert(index, e)
		} else {
			index.Delete(e)
		}
		return changed
	}
	if reserved := e.storesReservation(); update(&z.reserved, reserved) && reserved {
		l.noteUnstored(z, len(z.reserved))
	}
	l.indexHandover(e)
	e.movedIn = e.movedIn && e.pendingWrite != nil
	// A new ledger would give the name to its only claimant anyway, unless a marker says otherwise.
	if update(&z.movedIn, e.movedIn && (e.contested() || e.live())) {
		l.noteUnstored(z, len(z.reserved)+len(z.movedIn))
	}
	if update(&z.blocked, e.blockedByForeign()) {
		if z.blocked.Has(e) {
			z.blockings++
		}
		l.effects.Zones.Insert(z.Name)
	}
	if parent := l.parentZone(z); parent != nil {
		contested := e.firstHolder != nil && e.contested()
		if update(&z.contested, contested) || contested || parent.hasStaleMarker(e) {
			l.noteUnstored(parent, len(parent.reserved)+len(z.contested))
		}
	}
}

func (l *Ledger) noteUnstored(z *zone, items int) {
	if l.effects.Unstored == nil {
		l.effects.Unstored = map[string]int{}
	}
	l.effects.Unstored[z.Name] = items
}

// manages reports whether a stored set is ours to change. Records of our owner ID
// are not if we do not watch their holder: we cannot know what it wants.
func (z *zone) manages(s record.Set) bool {
	_, watched := z.kinds[s.Owner.Holder.Kind]
	return z.Owns(s) && (watched || !s.Live())
}

// SetZone adds a zone or changes its rules. It replaces any other zone of the
// same name, or of the same domain and view.
func (l *Ledger) SetZone(config policy.Zone) {
	z := l.zones[config.Name]
	if z != nil && reflect.DeepEqual(z.Zone, config) {
		return
	}
	rival := l.views[config.View][config.Domain]
	added := rival != z || z == nil
	if added {
		l.RemoveZone(config.Name)
		if rival != nil {
			l.RemoveZone(rival.Name)
		}
		z = l.addZone(config)
	}

	ownersChanged := z.OwnerID != config.OwnerID || !slices.Equal(z.PreviousOwnerIDs, config.PreviousOwnerIDs)
	if !reflect.DeepEqual(z.Rules, config.Rules) || !reflect.DeepEqual(z.Select, config.Select) || !reflect.DeepEqual(z.Targets, config.Targets) || added {
		l.touchGrantees(&z.Zone)
		l.touchGrantees(&config)
	}
	// A backend may present its records differently to another owner.
	z.read = z.read && z.OwnerID == config.OwnerID
	z.Zone = config
	if !z.Paused {
		l.resume(z)
	}
	if ownersChanged {
		for _, e := range z.entries {
			l.observe(e, e.observed)
		}
	}
	l.rejudge(z)
}

func (l *Ledger) addZone(config policy.Zone) *zone {
	z := &zone{
		Zone:             config,
		entries:          map[record.Name]*entry{},
		quotas:           map[string]*quota{},
		kinds:            l.synced,
		sweep:            map[*entry][]record.Set{},
		usageByNamespace: map[string]Usage{},
		childHolders:     map[record.Name][]ChildHolder{},
		refused:          sets.New[*entry](),
		held:             map[*entry]heldWrite{},
		handovers:        map[*entry]Handover{},
		transfers:        map[*entry]waitingTransfers{},
	}
	z.entry(z.Domain)
	l.zones[z.Name] = z
	if l.views[z.View] == nil {
		l.views[z.View] = map[record.Name]*zone{}
	}
	l.views[z.View][z.Domain] = z
	for name := z.Domain; name != ""; name = name.Parent() {
		if l.zonesUnder[name] == nil {
			l.zonesUnder[name] = sets.New[*zone]()
		}
		l.zonesUnder[name].Insert(z)
	}
	l.takeHoldersFromParent(z)
	return z
}

// zonesWithin returns the zones of all views whose domains are at or below a name, by their names.
func (l *Ledger) zonesWithin(name record.Name) []*zone {
	return slices.SortedFunc(maps.Keys(l.zonesUnder[name]), func(a, b *zone) int { return cmp.Compare(a.Name, b.Name) })
}

// RemoveZone forgets a zone. Nothing is wanted of its backend any more, not even
// a deletion.
func (l *Ledger) RemoveZone(name string) {
	z := l.zones[name]
	if z == nil {
		return
	}
	l.passHoldersToParent(z)
	delete(l.zones, name)
	delete(l.views[z.View], z.Domain)
	if len(l.views[z.View]) == 0 {
		delete(l.views, z.View)
	}
	for name := z.Domain; name != ""; name = name.Parent() {
		if l.zonesUnder[name].Delete(z); len(l.zonesUnder[name]) == 0 {
			delete(l.zonesUnder, name)
		}
	}
	z.read = false
	l.touchGrantees(&z.Zone)
	for _, e := range z.entries {
		for _, s := range e.slots {
			l.incomplete.Delete(s)
		}
	}
	l.rejudge(z)
}

// rejudge binds again every claim that a change to z can affect: those with a
// name under its domain, in whichever zone, and those with a name in none.
func (l *Ledger) rejudge(z *zone) {
	l.zonesVersion++
	affected := l.partlyBound.Clone()
	collect := func(top *entry) {
		for e := range top.subtree() {
			l.steps++
			l.markDirty(e)
			for b := range e.bindings() {
				affected.Insert(b.claimant)
			}
		}
	}
	collect(z.entries[z.Domain])
	for _, other := range l.zonesWithin(z.Domain) {
		collect(other.entries[other.Domain])
	}
	for view := range l.views {
		for other := l.zoneFor(view, z.Domain.Parent()); other != nil; other = l.parentZone(other) {
			if e := other.entries[z.Domain]; e != nil {
				collect(e)
			}
		}
	}
	l.rebind(affected)
	l.reverseZoneChanged(z)
	l.markDelegationsDirty(z.entries[z.Domain])
	l.retryIncomplete()
	l.effects.Zones.Insert(z.Name)
}

func (l *Ledger) touchGrantees(z *policy.Zone) {
	for name, ns := range l.namespaces {
		if len(z.Grants(ns.Namespace)) > 0 {
			l.effects.Namespaces.Insert(name)
		}
	}
}

// zoneFor returns the longest zone of a view that a name lies in, or nil.
func (l *Ledger) zoneFor(view string, name record.Name) *zone {
	z, _ := record.Longest(l.views[view], name)
	return z
}

// governs reports whether the entry's zone has the say over it: the zone has been
// read, and no child zone has the name.
func (l *Ledger) governs(e *entry) bool {
	return e.zone.read && e.zone.entries[e.name] == e && l.zoneFor(e.zone.View, e.name) == e.zone
}
