package ledger

import (
	"maps"
	"time"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// Class is what the census tells claimed names apart by.
type Class struct {
	// Zone is empty for a name that lies in none, and for a claim that is judged as a whole.
	Zone  string
	Cause v1alpha1.Cause
}

// classCount is a run of one claimant's names that are of one class.
type classCount struct {
	Class
	names int
}

// NameCounts counts the claimed names, each once for every claimant and view. It is
// kept up as verdicts change, so asking costs the same with any number of names.
func (l *Ledger) NameCounts() map[Class]int { return maps.Clone(l.nameCounts) }

// ZoneCounts counts one zone's names.
type ZoneCounts struct {
	// Owned names have records of ours. Queued names have a write that is due, and Refused
	// names have one that the backend turned down.
	Owned, Queued, Refused int
	// SweepVersion changes whenever the answer of Sweep does.
	SweepVersion int
	// WaitingOnPeers names wait for another cluster to share or leave them, which only a
	// read of the zone can show. PeerWaits grows with each new one.
	WaitingOnPeers, PeerWaits int
}

// ZoneCounts returns zero for a zone that the ledger does not have.
func (l *Ledger) ZoneCounts(zone string) ZoneCounts {
	z := l.zones[zone]
	if z == nil {
		return ZoneCounts{}
	}
	return ZoneCounts{z.owned, z.writes.Len(), len(z.refused), z.sweepVersion, len(z.waitingOnPeers), z.peerWaits}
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

// recount replaces a claimant's part of the census. It leaves out the names that
// verdicts does, and spells no message.
func (l *Ledger) recount(c *claimant) {
	l.uncount(c)
	switch {
	case !c.Refusal.None():
		c.count("", c.Refusal.Cause)
	case !c.ns.known:
		c.count("", v1alpha1.CauseSyncing)
	default:
		for _, s := range c.unbound {
			if !forgone(s.request, s.problem) {
				c.count(l.anyZoneFor(s.request.Name), s.problem.Cause)
			}
		}
		for _, a := range c.bindings {
			if cause := a.cause(); (a.parent == nil || a.parent.holding) && !forgone(a.request, claim.Problem{Cause: cause}) {
				c.count(a.at.zone.Name, cause)
			}
		}
	}
	c.ns.withUnpublished.Delete(c)
	for _, h := range c.counted {
		l.nameCounts[h.Class] += h.names
		if h.Cause != v1alpha1.CausePublished && h.Cause != v1alpha1.CauseWriting {
			c.ns.withUnpublished.Insert(c)
		}
	}
}

func (l *Ledger) uncount(c *claimant) {
	for _, h := range c.counted {
		if l.nameCounts[h.Class] -= h.names; l.nameCounts[h.Class] == 0 {
			delete(l.nameCounts, h.Class)
		}
	}
	c.counted = c.counted[:0]
}

func (c *claimant) count(zone string, cause v1alpha1.Cause) {
	class := Class{zone, cause}
	if last := len(c.counted) - 1; last >= 0 && c.counted[last].Class == class {
		c.counted[last].names++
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

// waitingSince returns the Since of the entry's next want.
func (e *entry) waitingSince(now time.Time) time.Time {
	switch {
	case e.pendingWrite != nil && !record.Equal(e.pendingWrite.Stored, e.observed):
		// The backend has taken an earlier want, and only the later change still waits.
		return e.pendingWrite.made
	case e.zone.writes.Has(e):
		return e.pendingWrite.Since
	}
	return now
}
