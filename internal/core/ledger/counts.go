package ledger

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// Class is what NameCounts tells claimed names apart by.
type Class struct {
	// Zone is empty for a name that lies in none, and for a claim that is judged as a whole.
	Zone  string
	Cause v1alpha1.Cause
}

// classCount is how many of one claimant's names are of one class.
type classCount struct {
	Class
	names int
}

// NameCounts counts the claimed names, each once for every claimant and view. It is
// kept up as verdicts change, so asking costs the same with any number of names.
func (l *Ledger) NameCounts() map[Class]int { return maps.Clone(l.nameCounts) }

// Usage counts live record sets of ours, and their names.
type Usage struct{ Names, Sets int }

// countedSets is how many live sets of ours a name has, and the namespace in their markers.
type countedSets struct {
	namespace string
	sets      int
}

// countUsage replaces the entry's part of its zone's usage.
func (e *entry) countUsage() {
	var now countedSets
	for _, set := range e.observedParts {
		if set.Live() && e.zone.manages(set) {
			now = countedSets{cmp.Or(now.namespace, set.Owner.Holder.Namespace), now.sets + 1}
		}
	}
	if now != e.counted {
		e.zone.addUsage(e.counted, -1)
		e.zone.addUsage(now, +1)
		e.counted = now
	}
}

func (z *zone) addUsage(c countedSets, sign int) {
	if c.sets == 0 {
		return
	}
	add := func(u Usage) Usage { return Usage{u.Names + sign, u.Sets + sign*c.sets} }
	z.usage, z.usageByNamespace[c.namespace] = add(z.usage), add(z.usageByNamespace[c.namespace])
	if z.usageByNamespace[c.namespace] == (Usage{}) {
		delete(z.usageByNamespace, c.namespace)
	}
}

// ZoneCounts counts one zone's names.
type ZoneCounts struct {
	// Owned is what has records of ours.
	Owned Usage
	// Queued names have a write that is due, and Refused names one that the backend turned down.
	Queued, Refused int
	// SweepVersion changes whenever the answer of Sweep does.
	SweepVersion int
	// Blocked names have a claimant that waits for someone else's records to go or to change, which
	// only a read of the zone can show. Blockings grows with each new one.
	Blocked, Blockings int
	// Held names have a change that the zone's pause holds back.
	Held int
	HealthCounts
}

// ZoneCounts returns zero for a zone that the ledger does not have.
func (l *Ledger) ZoneCounts(zone string) ZoneCounts {
	z := l.zones[zone]
	if z == nil {
		return ZoneCounts{}
	}
	return ZoneCounts{z.usage, z.writes.Len(), len(z.refused), z.sweepVersion, len(z.blocked), z.blockings, len(z.held), z.health}
}

// QueuedSince returns when the oldest of a zone's queued writes began to wait, or zero.
func (l *Ledger) QueuedSince(zone string) (since time.Time) {
	if z := l.zones[zone]; z != nil {
		for _, first := range (Outbox{l, z}).Writes(z.writes.Groups()) {
			if since.IsZero() || first.Since.Before(since) {
				since = first.Since
			}
		}
	}
	return since
}

// recount replaces a claimant's part of nameCounts. It leaves out the same names as verdicts
// does, and formats no message.
func (l *Ledger) recount(c *claimant) {
	l.uncount(c)
	c.counted = c.counted[:0]
	switch {
	case !c.Refusal.None():
		c.count("", c.Refusal.Cause)
	case !c.ns.known:
		c.count("", v1alpha1.CauseSyncing)
	default:
		l.countRequests(c)
		for _, e := range c.keptEntries() {
			c.count(e.zone.Name, v1alpha1.CausePaused)
		}
	}
	l.addCounts(c)
}

func (l *Ledger) addCounts(c *claimant) {
	c.ns.withUnpublished.Delete(c)
	for _, h := range c.counted {
		l.nameCounts[h.Class] += h.names
		if h.Cause != v1alpha1.CausePublished && h.Cause != v1alpha1.CauseWriting {
			c.ns.withUnpublished.Insert(c)
			l.effects.Namespaces.Insert(c.Object.Namespace)
		}
	}
}

// countRequests counts each name once in each zone, under the cause of its worst part.
func (l *Ledger) countRequests(c *claimant) {
	var counted sets.Set[int]
	for _, u := range c.unbound {
		if r := &c.Requests[u.index]; !counted.Has(u.index) && !forgone(r, u.problem.Cause) {
			if counted == nil {
				counted = sets.New[int]()
			}
			counted.Insert(u.index)
			c.count(l.anyZoneFor(r.Name), u.problem.Cause)
		}
	}
	var worst claim.Problem
	for i, b := range c.bindings {
		part := claim.Problem{Cause: b.cause()}
		if i == 0 || c.bindings[i-1].entry() != b.entry() || part.Severity() > worst.Severity() {
			worst = part
		}
		last := i+1 == len(c.bindings) || c.bindings[i+1].entry() != b.entry()
		if last && b.reported() && !counted.Has(b.index) && !forgone(b.request, worst.Cause) {
			c.count(b.zone().Name, worst.Cause)
		}
	}
}

func (l *Ledger) uncount(c *claimant) {
	for _, h := range c.counted {
		if l.nameCounts[h.Class] -= h.names; l.nameCounts[h.Class] == 0 {
			delete(l.nameCounts, h.Class)
		}
	}
}

func (c *claimant) count(zone string, cause v1alpha1.Cause) {
	class := Class{zone, cause}
	if i := slices.IndexFunc(c.counted, func(n classCount) bool { return n.Class == class }); i >= 0 {
		c.counted[i].names++
		return
	}
	c.counted = append(c.counted, classCount{class, 1})
}

// anyZoneFor returns the first, by name, of the zones that a name lies in.
func (l *Ledger) anyZoneFor(name record.Name) (zone string) {
	for view := range l.views {
		if z := l.zoneFor(view, name); z != nil && (zone == "" || z.Name < zone) {
			zone = z.Name
		}
	}
	return zone
}
