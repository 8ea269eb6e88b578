package publisher

import (
	"time"

	"github.com/zonesmith/zonesmith/internal/core/ledger"
)

// readRatio is the least pause before an early read, as a multiple of what the last one
// took. Nothing is written during a read, and any namespace can ask for an
// early one again and again, by dropping a name and asking for it anew.
const readRatio = 10

// peerPoll brings the next resync forward while names wait for another cluster to share or
// leave them, since no backend tells us when it does. The pauses grow, so a name that
// waits for ever ends up costing nothing.
type peerPoll struct {
	pauses backoff
	// seen is the last counts.PeerWaits: a new waiting name starts the pauses afresh.
	// planned says that the time of the next read has been chosen.
	seen    int
	planned bool
	// earliest is how far forward it can be brought.
	earliest time.Time
}

// read says that the zone has just been read.
func (h *peerPoll) read(began, now time.Time) {
	h.planned, h.earliest = false, now.Add(readRatio*now.Sub(began))
}

// next returns when to read the zone next.
func (h *peerPoll) next(counts ledger.ZoneCounts, now, resync time.Time) time.Time {
	if counts.PeerWaits != h.seen {
		h.seen, h.planned = counts.PeerWaits, false
		h.pauses.reset()
	}
	if counts.WaitingOnPeers == 0 || h.planned {
		return resync
	}
	h.planned = true
	if due := now.Add(max(h.pauses.next(), h.earliest.Sub(now))); due.Before(resync) {
		return due
	}
	return resync
}
