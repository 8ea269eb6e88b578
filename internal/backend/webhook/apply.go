package webhook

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

var errIgnored = errors.New("the webhook reported success, but does not list the change; see its log")

// Apply implements backend.Backend, usually with one call.
//
// Some providers create before they delete, so they refuse or ignore a change to or from a CNAME. The
// old sets then go in a call of their own: once the name's write has failed, and always with ReadBack.
func (b *Backend) Apply(ctx context.Context, changes []record.Change) error {
	conflicting, others := b.splitConflicting(record.Edits(changes))
	if len(conflicting) == 0 {
		return b.write(ctx, others)
	}
	if err := b.write(ctx, conflicting); err != nil {
		return err
	}
	if err := b.write(ctx, others); err != nil {
		return backend.HalfWay(err)
	}
	return nil
}

// splitConflicting separates the removals that need a call of their own.
func (b *Backend) splitConflicting(edits []record.Edit) (conflicting, others []record.Edit) {
	for _, edit := range edits {
		if edit.New == nil && (b.config.ReadBack || b.failedBefore[edit.Old.Name]) && slices.ContainsFunc(edits, func(e record.Edit) bool {
			return e.Old == nil && e.New.Name == edit.Old.Name && (e.New.Type == record.CNAME) != (edit.Old.Type == record.CNAME)
		}) {
			conflicting = append(conflicting, edit)
		} else {
			others = append(others, edit)
		}
	}
	return conflicting, others
}

// write makes one call, whose lists keep the edits' order.
func (b *Backend) write(ctx context.Context, edits []record.Edit) error {
	reply, err := b.client.Call(ctx, http.MethodPost, "/records", b.plan(edits))
	if e, ok := errors.AsType[*rest.Error](err); ok && mayBeRefusal(e.Status) {
		return b.classifyFailure(ctx, edits, fmt.Errorf("%w; see its log", err))
	} else if err != nil {
		// A 429 may come from the provider, after a part of the plan.
		return backend.HalfWay(err)
	}
	if reply.Status != http.StatusNoContent {
		return fmt.Errorf("the webhook answered a write with %d, and only 204 means success", reply.Status)
	}
	var listed map[record.Key]endpoint
	if b.config.ReadBack {
		if listed, err = b.list(ctx); err != nil {
			return backend.HalfWay(err)
		}
		if !shows(listed, edits, func(e record.Edit) *record.Set { return e.New }) {
			return b.classifyFailure(ctx, edits, errIgnored)
		}
	}
	for _, edit := range edits {
		key := edit.Key()
		delete(b.failedBefore, key.Name)
		switch e, seen := listed[key]; {
		case edit.New == nil:
			delete(b.stored, key)
		case seen:
			b.stored[key] = entry{set: *edit.New, endpoint: e}
		default:
			b.stored[key] = entry{set: *edit.New, endpoint: b.config.endpointOf(*edit.New), unlisted: true}
		}
	}
	return nil
}

func mayBeRefusal(status int) bool {
	return status == http.StatusInternalServerError || slices.Contains(rest.BadRequest.Statuses, status)
}

func (b *Backend) plan(edits []record.Edit) (p plan) {
	for _, edit := range edits {
		switch old := b.stored[edit.Key()].endpoint; {
		case edit.Old == nil:
			p.Create = append(p.Create, b.config.endpointOf(*edit.New))
		case edit.New == nil:
			p.Delete = append(p.Delete, old)
		default:
			p.UpdateOld, p.UpdateNew = append(p.UpdateOld, old), append(p.UpdateNew, b.config.endpointOf(*edit.New))
		}
	}
	return p
}

// classifyFailure tells a bad record from a temporary fault. A write counts as refused if one
// of its names has failed before, and a listing succeeds and shows that nothing has changed.
func (b *Backend) classifyFailure(ctx context.Context, edits []record.Edit, failure error) error {
	again := slices.ContainsFunc(edits, func(e record.Edit) bool { return b.failedBefore[e.Key().Name] })
	for _, edit := range edits {
		b.failedBefore[edit.Key().Name] = true
	}
	if !again {
		return failure
	}
	if listed, err := b.list(ctx); err != nil || !shows(listed, edits, func(e record.Edit) *record.Set { return e.Old }) {
		return failure
	}
	return fmt.Errorf("%w: %w", backend.ErrRefused, failure)
}

// shows reports whether a listing has the targets of one side of each edit.
func shows(listed map[record.Key]endpoint, edits []record.Edit, side func(record.Edit) *record.Set) bool {
	for _, edit := range edits {
		var want []record.Target
		if set := side(edit); set != nil {
			want = set.Targets
		}
		if !slices.Equal(listed[edit.Key()].set().Targets, want) {
			return false
		}
	}
	return true
}
