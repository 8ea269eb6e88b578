package publisher

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/core/ledger"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

const (
	// maxStales is how often a stale batch has the zone read again before it counts
	// as refused, so that one name that is always stale cannot hold up the rest.
	maxStales = 2
	// quietLookahead is how many wants to fetch while none needs a write, as after
	// a restart.
	quietLookahead = 1024
)

// job is a want and the change that fulfils it.
type job struct {
	write  *ledger.Write
	change record.Change
}

// newJob works out the change in the form that the backend stores, so that it is empty
// if the backend has the records already. The error is the normalizer's own.
func newJob(ctx context.Context, write *ledger.Write, normalize Normalizer) (job, error) {
	if len(write.Sets) == 0 {
		return job{write, write.Change(nil)}, nil
	}
	sets, err := normalize(ctx, write.Sets)
	if err != nil {
		return job{}, err
	}
	return job{write, write.Change(sets)}, nil
}

func changesOf(jobs []job) []record.Change {
	changes := make([]record.Change, len(jobs))
	for i, j := range jobs {
		changes[i] = j.change
	}
	return changes
}

// publish accepts the writes that the backend fulfils already, and writes one batch
// of the rest.
func (p *Publisher) publish(ctx context.Context, writes []*ledger.Write) error {
	var done, batch []job
	for _, write := range writes {
		switch j, err := newJob(ctx, write, p.Backend.Normalize); {
		case errors.Is(err, backend.ErrRefused):
			p.refuse(write, err)
		case err != nil:
			return fmt.Errorf("normalize %s: %w", write.Name, err)
		case j.change.Empty():
			done = append(done, j)
		default:
			batch = append(batch, j)
		}
		if len(batch) == p.traits.MaxChanges && !p.paused {
			break
		}
	}
	p.accept(done)
	if p.paused && len(batch) > 0 {
		p.hold(batch)
		batch = nil
	}

	p.lookahead = p.traits.MaxChanges
	if len(batch) == 0 {
		p.lookahead, p.stales = max(p.lookahead, quietLookahead), 0
		return nil
	}
	if batch = p.yieldBacklog(batch); len(batch) == 0 {
		p.idleUntil(ctx, p.backlogs.nextTurn)
		return nil
	}
	err := p.write(ctx, batch)
	if errors.Is(err, backend.ErrStale) {
		p.stales++
		return nil
	}
	p.stales = 0
	return err
}

// write applies a batch. One that is refused is halved until the culprits stand alone.
func (p *Publisher) write(ctx context.Context, batch []job) error {
	if err := p.account.wait(ctx); err != nil {
		return err
	}
	if p.hold(batch) {
		return nil // The wait for the account can be long, and the pause began during it.
	}
	batch, err := p.apply(ctx, batch)
	p.planTidying()

	if overtaken, ok := errors.AsType[*backend.OvertakenError](err); ok {
		return p.writeRest(ctx, batch, overtaken.Sets)
	}
	separate, ok := errors.AsType[*backend.SeparateError](err)
	if !ok {
		return p.conclude(ctx, batch, err)
	}
	var failure error
	for i, err := range separate.Errs {
		failure = cmp.Or(failure, p.conclude(ctx, batch[i:i+1], err))
	}
	return failure
}

// conclude acts on the backend's answer to a batch.
func (p *Publisher) conclude(ctx context.Context, batch []job, err error) error {
	_, throttled := errors.AsType[*backend.ThrottledError](err)
	refused := errors.Is(err, backend.ErrRefused) || errors.Is(err, backend.ErrStale) && p.stales >= maxStales
	switch {
	case err == nil:
		p.accept(batch)
		p.announce(batch...)
		return nil
	case refused && len(batch) == 1:
		p.refuse(batch[0].write, err)
		return nil
	case refused:
		half := len(batch) / 2
		if err := p.write(ctx, batch[:half]); err != nil {
			return err
		}
		return p.write(ctx, batch[half:])
	case !throttled || errors.Is(err, backend.ErrPartial):
		p.doubt.Store(true)
		if !errors.Is(err, backend.ErrStale) {
			p.unsure = append(p.unsure, batch...)
		}
	}
	return fmt.Errorf("write to the zone: %w", err)
}

// writeRest takes in the names that another cluster wrote to first, whose writes then come
// again. The rest go on without them, or a name that loses every race would hold up all.
func (p *Publisher) writeRest(ctx context.Context, batch []job, overtaken map[record.Name][]record.Set) error {
	p.Outbox(func(outbox ledger.Outbox) {
		for name, sets := range overtaken {
			outbox.ObserveName(name, sets)
		}
	})
	rest := slices.DeleteFunc(slices.Clone(batch), func(j job) bool {
		_, lost := overtaken[j.write.Name]
		return lost
	})
	if len(rest) == 0 {
		return nil
	}
	return p.write(ctx, rest)
}

func (p *Publisher) accept(jobs []job) {
	if len(jobs) == 0 {
		return
	}
	p.Outbox(func(outbox ledger.Outbox) {
		for _, j := range jobs {
			outbox.Accept(j.write, j.change.New)
		}
	})
}

func (p *Publisher) refuse(write *ledger.Write, err error) {
	reason := err.Error()
	if !errors.Is(err, backend.ErrRefused) {
		// Only a refusal's text is meant for the claimant.
		reason = backend.ErrStale.Error()
	}
	p.Outbox(func(outbox ledger.Outbox) { outbox.Refuse(write, reason) })
	p.Log.Warn("The backend refused a change", "name", write.Name, "error", err)
}
