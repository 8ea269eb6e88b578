package publisher

import (
	"context"
	"slices"
	"time"

	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/core/ledger"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// apply hands a batch to the backend. It returns the batch with the jobs that have joined it meanwhile.
func (p *Publisher) apply(ctx context.Context, batch []job) ([]job, error) {
	if p.traits.ApplyOpen == nil {
		return batch, p.Backend.Apply(ctx, changesOf(batch))
	}
	batch, began := slices.Clip(batch), time.Now()
	err := p.traits.ApplyOpen(ctx, changesOf(batch), backend.Latecomers{Signal: p.wake, Take: func(room int) []record.Change {
		late := p.latecomers(ctx, batch, room)
		batch = append(batch, late...)
		return changesOf(late)
	}})
	p.Meter.applied(ctx, began, err)
	return batch, err
}

// latecomers returns the jobs that may join a batch. Whatever needs more than a plain write is left to
// the next step, and so are the writes of a namespace with a backlog, which gets only its part of a batch.
func (p *Publisher) latecomers(ctx context.Context, batch []job, room int) (late []job) {
	if room == 0 || p.doubt.Load() {
		return nil
	}
	var writes []*ledger.Write
	p.Outbox(func(outbox ledger.Outbox) {
		if !outbox.Paused() {
			writes = outbox.Writes(len(batch) + room)
			p.backlogs.count(outbox, writes)
		}
	})
	for _, w := range writes {
		if len(late) == room || p.hasBacklog(w.Namespace) || slices.ContainsFunc(batch, func(j job) bool { return j.write.Name == w.Name }) {
			continue
		}
		if j, err := newJob(ctx, w, p.Backend.Normalize); err == nil && !j.change.Empty() {
			late = append(late, j)
		}
	}
	p.noteWriters(late, time.Now())
	return late
}
