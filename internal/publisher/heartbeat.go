package publisher

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/core/ledger"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

const (
	// missedBeats is how many of its own intervals a cluster's heartbeat stands still before the cluster counts as dead.
	missedBeats = 3
	// beatAttempts bounds the races that one beat may lose to those of other clusters.
	beatAttempts = 5
)

// Failover is what the heartbeats of a zone with spec.failover say.
type Failover struct {
	// Beating says that our last heartbeat was written. If not, Fault says why, once one has been tried.
	Beating bool
	Fault   string
	// Others has the owner IDs of the other clusters, and Dead those whose heartbeat has stopped.
	Others, Dead record.List
}

// heartbeat writes this cluster's heartbeat, and watches the others'. It looks at them twice in each
// interval, and measures their silence in those looks. So it compares no clocks, and the time in
// which it could not write or read does not count against anyone.
type heartbeat struct {
	// every is the zone's interval as of the last fetch, and written that of the heartbeat in the zone.
	every, written time.Duration
	due            time.Time
	// early says that the next look is made before its time, and so shows no further silence.
	early bool
	// justBeat says that the last look came with a beat, so that the next needs none.
	justBeat bool
	others   map[string]*watchedCluster
	liveness ledger.Liveness
}

type watchedCluster struct {
	backend.Heartbeat
	// moved says that we have seen it change, and silence for how long we have seen it stand still since.
	moved   bool
	silence time.Duration
}

// HasHeartbeats reports whether the publisher would write one, if the zone asked for it.
func (p *Publisher) HasHeartbeats() bool { return p.traits.Heartbeats != nil && !p.DryRun }

// beat takes the next look at the heartbeats, if that is due. Its failure holds up no other write.
func (p *Publisher) beat(ctx context.Context) {
	h, now := &p.heartbeat, time.Now()
	if due := p.nextBeat(); due.IsZero() || now.Before(due) {
		return
	}
	h.due = now.Add(cmp.Or(h.every, h.written) / 2)
	others, err := p.exchangeHeartbeats(ctx)
	if ctx.Err() != nil {
		return
	}
	status := Failover{Beating: err == nil && h.every > 0}
	if err != nil {
		p.delayAfter(err, 0)
		h.justBeat, status.Fault = false, Reason(err)
		if p.Status().Failover.Fault != status.Fault {
			p.Log.Error("Cannot write the heartbeat, so no other cluster is judged", "error", err)
		}
	}
	if !status.Beating {
		h.others, others = nil, nil
	}
	liveness := h.judge(others)
	var dead []string
	for ownerID, alive := range liveness {
		if !alive {
			dead = append(dead, ownerID)
		}
	}
	status.Others, status.Dead = record.NewList(slices.Collect(maps.Keys(h.others))...), record.NewList(dead...)
	if status.Dead != p.Status().Failover.Dead && status.Beating {
		// Our copy may lack what a dead cluster wrote last: its shares, and perhaps the suspension of ours.
		p.doubt.Store(true)
		p.Log.Warn("The clusters with no heartbeat have changed", "ownerIDs", dead)
	}
	if !maps.Equal(liveness, h.liveness) {
		h.liveness = liveness
		p.Outbox(func(outbox ledger.Outbox) { outbox.SetLiveness(liveness) })
	}
	p.setStatus(func(s *Status) { s.Failover = status })
}

// exchangeHeartbeats reads the others', and writes ours every second time.
func (p *Publisher) exchangeHeartbeats(ctx context.Context) (others []backend.Heartbeat, err error) {
	h, store := &p.heartbeat, p.traits.Heartbeats
	call := func(request func() error) error {
		if err := p.account.wait(ctx); err != nil {
			return err
		}
		began := time.Now()
		err := request()
		p.Meter.called(ctx, operationHeartbeat, began, err)
		return err
	}
	for range beatAttempts {
		if err = call(func() (err error) { others, err = store.Others(ctx); return err }); err != nil {
			return nil, err
		}
		switch {
		case h.every == 0:
			err = call(func() error { return store.Remove(ctx, "") })
		case h.justBeat && h.every == h.written:
			h.justBeat = false
			return others, nil
		default:
			err = call(func() error { return store.Beat(ctx, h.every) })
		}
		if !errors.Is(err, backend.ErrStale) {
			break
		}
	}
	if err == nil {
		h.written, h.justBeat = h.every, true
	}
	return others, err
}

// judge takes in one look. Between alive and dead lies a span of doubt, so that two clusters that
// judge a third at slightly different times do not undo each other's writes.
func (h *heartbeat) judge(others []backend.Heartbeat) ledger.Liveness {
	for _, c := range h.others {
		if !h.early {
			c.silence += h.every / 2
		}
	}
	h.early = false
	for _, beat := range others {
		if last, known := h.others[beat.OwnerID]; !known || last.Heartbeat != beat {
			if h.others == nil {
				h.others = map[string]*watchedCluster{}
			}
			h.others[beat.OwnerID] = &watchedCluster{Heartbeat: beat, moved: known}
		}
	}
	liveness := ledger.Liveness{}
	for ownerID, c := range h.others {
		switch limit := missedBeats * c.Every; {
		case c.silence < limit/2 && c.moved:
			liveness[ownerID] = true
		case c.silence < limit:
		case slices.ContainsFunc(others, func(beat backend.Heartbeat) bool { return beat.OwnerID == ownerID }):
			liveness[ownerID] = false
		default:
			delete(h.others, ownerID) // It has turned failover off, or an admin has cleaned up after it.
		}
	}
	return liveness
}

// setInterval has a new interval take effect at once.
func (h *heartbeat) setInterval(every time.Duration) {
	if every != h.every {
		h.every, h.due, h.early = every, time.Now(), true
	}
}

// nextBeat returns when the next look is due, or zero.
func (p *Publisher) nextBeat() time.Time {
	if h := &p.heartbeat; p.HasHeartbeats() && h.every+h.written > 0 {
		return h.due
	}
	return time.Time{}
}
