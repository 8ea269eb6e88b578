package cloudflare

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/backend/rest"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// batch is run in the order of its fields.
type batch struct {
	Deletes []reference   `json:"deletes,omitempty"`
	Puts    []recordInput `json:"puts,omitempty"`
	Posts   []recordInput `json:"posts,omitempty"`
}

type reference struct {
	ID string `json:"id"`
}

// stale are the codes for a record that is gone, one that is there already, and a
// CNAME or a delegation that is in the way.
var stale = rest.Rule{Codes: []string{"81044", "81053", "81054", "81055", "81056", "81057", "81058"}, Means: backend.ErrStale}

// step is one call of a write.
type step func(context.Context) error

// Apply implements backend.Backend with one batch call, unless host names change too.
func (b *Backend) Apply(ctx context.Context, changes []record.Change) error {
	var request batch
	after := map[record.Key][]dnsRecord{}
	for _, edit := range record.Edits(changes) {
		kept, err := request.add(b.stored[edit.Key()], edit.New)
		if err != nil {
			return fmt.Errorf("%w: %w", backend.ErrRefused, err)
		}
		after[edit.Key()] = kept
	}
	// A DS record belongs to a delegation, so it is created after the NS records.
	isDS := func(r recordInput) bool { return r.Type == record.DS }
	digests := slices.DeleteFunc(slices.Clone(request.Posts), func(r recordInput) bool { return !isDS(r) })
	request.Posts = append(slices.DeleteFunc(request.Posts, isDS), digests...)
	var first, last []step
	for _, change := range changes {
		early, late := b.hostnameSteps(change)
		first, last = append(first, early...), append(last, late...)
	}
	switch size := len(request.Deletes) + len(request.Puts) + len(request.Posts); {
	case size > maxBatch:
		return fmt.Errorf("%w: it changes %d records at once, and Cloudflare takes %d; change fewer at a time", backend.ErrTooLarge, size, maxBatch)
	case size > 0:
		first = append(first, func(ctx context.Context) error { return b.send(ctx, request, after) })
	}
	return b.run(ctx, slices.Concat(first, last))
}

func (b *Backend) run(ctx context.Context, steps []step) error {
	for i, take := range steps {
		var err error
		if i > 0 {
			err = b.Traits().Pace.Wait(ctx)
		}
		if err == nil {
			err = take(ctx)
		}
		switch {
		case err != nil && i > 0:
			return backend.HalfWay(err)
		case err != nil:
			return err
		}
	}
	return nil
}

// send runs a batch, and adds what it wrote to the records that it leaves of each set.
func (b *Backend) send(ctx context.Context, request batch, after map[record.Key][]dnsRecord) error {
	reply, err := call[struct{ Puts, Posts []dnsRecord }](ctx, b, http.MethodPost, "/dns_records/batch", request, stale, rest.BadRequest)
	if err != nil {
		return err
	}
	if len(reply.Result.Puts) != len(request.Puts) || len(reply.Result.Posts) != len(request.Posts) {
		return errors.New("the reply of Cloudflare does not list every record that was written")
	}
	for _, r := range slices.Concat(reply.Result.Puts, reply.Result.Posts) {
		after[r.key()] = append(after[r.key()], r)
	}
	for key, records := range after {
		if b.stored[key] = records; len(records) == 0 {
			delete(b.stored, key)
		}
	}
	return nil
}

// add turns the records into the set, or into none if that is nil, and returns those
// that need no write. A record is overwritten rather than replaced, because a batch
// reaches Cloudflare's name servers record by record.
func (b *batch) add(records []dnsRecord, set *record.Set) (kept []dnsRecord, _ error) {
	spare := slices.Clone(records)
	var fresh []recordInput
	if set != nil {
		inputs, err := inputsOf(*set)
		if err != nil {
			return nil, err
		}
		values := make([]record.Target, len(spare))
		for i, r := range spare {
			values[i] = r.target()
		}
		for i, d := range inputs {
			at := slices.Index(values, set.Targets[i])
			if at < 0 {
				fresh = append(fresh, d)
				continue
			}
			// The records of an unmodelled set differ from each other, and are to stay so.
			if r := spare[at]; set.Settings.Get().Unmodelled || r.TTL == set.TTL && r.settings() == d.settings() {
				kept = append(kept, r)
			} else {
				b.Puts = append(b.Puts, d.over(r))
			}
			spare, values = slices.Delete(spare, at, at+1), slices.Delete(values, at, at+1)
		}
	}
	for ; len(fresh) > 0 && len(spare) > 0; fresh, spare = fresh[1:], spare[1:] {
		b.Puts = append(b.Puts, fresh[0].over(spare[0]))
	}
	b.Posts = append(b.Posts, fresh...)
	for _, r := range spare {
		b.Deletes = append(b.Deletes, reference{r.ID})
	}
	return kept, nil
}
