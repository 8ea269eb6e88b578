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

// headcount is a run of one claimant's names that are of one class.
type headcount struct {
	Class
	names int
}

// Census counts the claimed names, each once for every claimant and view. It is
// kept up as verdicts change, so asking costs the same with any number of names.
func (l *Ledger) Census() map[Class]int { return maps.Clone(l.census) }

// Backlog returns how many wants a zone has queued, and the earliest Since of those
// that are first in their namespace.
func (l *Ledger) Backlog(zone string) (wants int, since time.Time) {
	if z := l.zones[zone]; z != nil {
		for _, lane := range z.writes.lanes {
			if first := lane.entries.Front().Value.(*entry).want; wants == 0 || first.Since.Before(since) {
				since = first.Since
			}
			wants += lane.entries.Len()
		}
	}
	return wants, since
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
		for _, s := range c.strays {
			if !forgone(s.request, s.problem) {
				c.count(l.anyZoneFor(s.request.Name), s.problem.Cause)
			}
		}
		for _, a := range c.asks {
			if cause := a.cause(); (a.parent == nil || a.parent.seated) && !forgone(a.request, claim.Problem{Cause: cause}) {
				c.count(a.at.zone.Name, cause)
			}
		}
	}
	for _, h := range c.counted {
		l.census[h.Class] += h.names
	}
}

func (l *Ledger) uncount(c *claimant) {
	for _, h := range c.counted {
		if l.census[h.Class] -= h.names; l.census[h.Class] == 0 {
			delete(l.census, h.Class)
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
	c.counted = append(c.counted, headcount{class, 1})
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
	case e.want != nil && !record.Equal(e.want.Stored, e.whole):
		// The backend has taken an earlier want, and only the later change still waits.
		return e.want.made
	case e.ticket != (ticket{}):
		return e.want.Since
	}
	return now
}
