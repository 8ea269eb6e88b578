package publisher

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// refreshInterval is well within the seven days that Active Directory gives a record to be refreshed in.
const refreshInterval = 24 * time.Hour

// refresher renews our records, for a server that removes those which nobody writes.
type refresher struct {
	// due is zero at first: a leader cannot know when the last one refreshed.
	due time.Time
	// left are the sets of the round under way.
	left []record.Set
}

// planRefresh begins a round with the sets that have just been read, if one is due.
func (p *Publisher) planRefresh(sets []record.Set) {
	if p.traits.Refresh == nil || p.DryRun || time.Now().Before(p.refresher.due) {
		return
	}
	owned := slices.DeleteFunc(slices.Clone(sets), func(set record.Set) bool { return set.Owner.ID == "" })
	p.refresher = refresher{due: time.Now().Add(refreshInterval), left: owned}
}

// refresh renews one batch, and reports whether there may be more.
func (p *Publisher) refresh(ctx context.Context) (more bool, _ error) {
	batch := p.refresher.left[:min(len(p.refresher.left), p.traits.MaxChanges)]
	if len(batch) == 0 || p.paused {
		return false, nil
	}
	if err := p.renew(ctx, batch); err != nil {
		return false, fmt.Errorf("refresh the records: %w", err)
	}
	if p.refresher.left = p.refresher.left[len(batch):]; len(p.refresher.left) == 0 {
		p.refresher.left = nil
	}
	return true, nil
}

// renew halves a batch that is turned down, so that one set does not let the others age.
func (p *Publisher) renew(ctx context.Context, batch []record.Set) error {
	if err := p.account.wait(ctx); err != nil {
		return err
	}
	switch err := p.traits.Refresh(ctx, batch); {
	case !errors.Is(err, backend.ErrStale) && !errors.Is(err, backend.ErrRefused):
		return err
	case len(batch) == 1:
		p.Log.Warn("Cannot refresh a record", "name", batch[0].Name, "type", batch[0].Type, "error", err)
		return nil
	}
	if err := p.renew(ctx, batch[:len(batch)/2]); err != nil {
		return err
	}
	return p.renew(ctx, batch[len(batch)/2:])
}
