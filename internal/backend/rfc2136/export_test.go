package rfc2136

import (
	"context"
	"time"

	"github.com/zonesmith/zonesmith/internal/core/record"
)

// Age makes the negotiated keys older.
func (b *Backend) Age(by time.Duration) {
	for _, s := range b.servers {
		s.renewAt = s.renewAt.Add(-by)
	}
}

// Plant adds a set as a person would, whatever else is at its name.
func (b *Backend) Plant(ctx context.Context, set record.Set) error {
	return b.sendEdit(ctx, func(u *update) { u.message.Insert(u.records(set)) })
}

// Remove is the opposite of Plant.
func (b *Backend) Remove(ctx context.Context, set record.Set) error {
	return b.sendEdit(ctx, func(u *update) { u.message.RemoveRRset(rrset(set.Name, set.Type)) })
}

func (b *Backend) sendEdit(ctx context.Context, edit func(*update)) error {
	u := b.origin.newUpdate()
	edit(u)
	req, err := u.request()
	if err != nil {
		return err
	}
	return b.send(ctx, req)
}
