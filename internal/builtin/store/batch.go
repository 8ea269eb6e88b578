package store

import (
	"context"
	"fmt"
	"sync"

	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// batchSize is how many writes are in flight together. With fewer, a zone falls behind whenever the API
// server is slow. With more, a name that finds a batch full would wait long for all of it.
const batchSize = 32

// batch is the writes that carry one serial.
type batch struct {
	serial   int64
	writes   []*nameWrite
	inFlight sync.WaitGroup
}

// nameWrite is the write of one DNSRecord. It is not sent if its change cannot be stored.
type nameWrite struct {
	entry
	sent bool
	err  error
}

// Apply makes each change with one write, on condition that the name's DNSRecord is as it was
// last seen. The writes go side by side, and any of them can fail by itself.
func (b *Backend) Apply(ctx context.Context, changes []record.Change) error {
	return b.applyOpen(ctx, changes, backend.Latecomers{})
}

// applyOpen lets latecomers join while the first changes are in flight. If they could join for longer, a trickle
// would keep the batch from ending, and with it all that waits for the next.
func (b *Backend) applyOpen(ctx context.Context, changes []record.Change, late backend.Latecomers) error {
	if len(changes) > batchSize {
		return fmt.Errorf("%w: %d changes at once", backend.ErrRefused, len(changes))
	}
	open := &batch{serial: b.count + 1}
	for first := b.join(ctx, open, changes); first != nil; {
		select {
		case <-first:
			first = nil
		case <-late.Signal:
			b.join(ctx, open, late.Take(batchSize-len(open.writes)))
		}
	}
	open.inFlight.Wait()

	errs := make([]error, len(open.writes))
	for i, w := range open.writes {
		errs[i] = w.err
		b.noteOutcome(w)
	}
	if len(b.tombstones) > maxTombstones {
		b.pruneTombstones(ctx)
	}
	return backend.Separately(errs)
}

// join adds changes to a batch, and starts their writes. The channel is closed when those have ended, and is nil if
// there are none. Tombstones go after the others, so that a renamed object's new name answers sooner.
func (b *Backend) join(ctx context.Context, open *batch, changes []record.Change) <-chan struct{} {
	var live, tombstones []*nameWrite
	for _, change := range changes {
		e, err := b.entryAfter(change)
		e.serial, e.version = open.serial, b.versions[change.Name]
		w := &nameWrite{entry: e, sent: err == nil}
		switch open.writes = append(open.writes, w); {
		case err != nil:
			w.err = fmt.Errorf("%w: %w", backend.ErrRefused, err)
		case e.tombstone():
			tombstones = append(tombstones, w)
		default:
			live = append(live, w)
		}
	}
	if len(live)+len(tombstones) == 0 {
		return nil
	}
	// A write that seems to fail may have been made, so it counts too.
	b.count += int64(len(live) + len(tombstones))
	ended := make(chan struct{})
	open.inFlight.Go(func() {
		defer close(ended)
		b.send(ctx, live)
		b.send(ctx, tombstones)
	})
	return ended
}

func (b *Backend) send(ctx context.Context, writes []*nameWrite) {
	errs := b.config.WriteLimit.sideBySide(ctx, len(writes), func(i int) error { return b.write(ctx, &writes[i].entry) })
	for i, w := range writes {
		w.err = errs[i]
	}
}

func (b *Backend) noteOutcome(w *nameWrite) {
	switch {
	case !w.sent:
	case w.err != nil:
		b.knowledge = doubtful
	default:
		b.versions[w.name], b.lastSerial = w.version, w.serial
		if delete(b.tombstones, w.name); w.tombstone() {
			b.tombstones[w.name] = w.serial
		}
	}
}
