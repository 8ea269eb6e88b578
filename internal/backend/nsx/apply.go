package nsx

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"

	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// Apply looks at the records that it is about to change, and then writes them all
// in one transaction, at the revisions that it saw.
//
// Revisions alone would not do: a write does not return the new ones, and NSX is
// not known to check them for a deletion, nor to refuse to create what exists.
func (b *Backend) Apply(ctx context.Context, changes []record.Change) error {
	b.client.alreadyWaited = true
	edits := record.Edits(changes)
	occupied, err := b.refresh(ctx, edits)
	if err != nil {
		return err
	}
	for _, change := range changes {
		if !record.Equal(change.Old, b.config.setsOf(change.Name, b.known[change.Name])) {
			return fmt.Errorf("change %s: %w", change.Name, backend.ErrStale)
		}
	}

	err = b.write(ctx, edits, func(id string) bool { return occupied[id] })
	if replied(err, (*apiError).beingDeleted) {
		// A deleted record blocks its ID until NSX purges it. Write under new IDs rather than wait.
		err = b.write(ctx, edits, func(string) bool { return true })
	}
	switch {
	case replied(err, (*apiError).stale):
		return fmt.Errorf("%w: %w", backend.ErrStale, err)
	case replied(err, (*apiError).refused):
		return fmt.Errorf("%w: %w", backend.ErrRefused, err)
	}
	return err
}

// refresh brings known up to date with the records that the edits are about, and
// with any that have the IDs meant for new ones. It returns the IDs found in use.
func (b *Backend) refresh(ctx context.Context, edits []record.Edit) (map[string]bool, error) {
	occupied := map[string]bool{}
	// A listing is the cheaper way to see a good part of the zone.
	if len(edits) > 10+len(b.known)/100 {
		err := b.list(ctx)
		for _, records := range b.known {
			for _, r := range records {
				occupied[r.ID] = true
			}
		}
		return occupied, err
	}
	for _, edit := range edits {
		s := editedSet(edit)
		r, found := b.find(s)
		if !found {
			r = b.config.newRecord(s, "")
		}
		current, err := b.client.record(ctx, b.config.Zone, r.ID)
		if err != nil {
			return nil, fmt.Errorf("look at the records of %s: %w", s.Name, err)
		}
		b.forget(r)
		if current != nil {
			occupied[r.ID] = true
			b.forget(*current)
			b.remember(*current)
		}
	}
	return occupied, nil
}

// write makes the edits. A new record whose usual ID is to be avoided gets another.
func (b *Backend) write(ctx context.Context, edits []record.Edit, avoid func(id string) bool) error {
	var records []dnsRecord
	for _, edit := range edits {
		r, err := b.edited(edit, avoid)
		if err != nil {
			return fmt.Errorf("%w: %w", backend.ErrRefused, err)
		}
		if !r.Deleted && b.config.operatorWrites(r.Tags) {
			old, _ := b.find(*edit.New)
			old.Deleted = true
			records, r = append(records, old), replacementOf(r, b.config.newRecord(*edit.New, rand.Text()))
		}
		records = append(records, r)
	}
	if len(records) > maxLeaves {
		return fmt.Errorf("%w: NSX takes %d records in one write", backend.ErrRefused, maxLeaves)
	}
	if err := b.client.write(ctx, b.config.Zone, records); err != nil {
		return err
	}
	for _, r := range records {
		b.forget(r)
		b.remember(r)
	}
	return nil
}

func (b *Backend) edited(edit record.Edit, avoid func(id string) bool) (dnsRecord, error) {
	s := editedSet(edit)
	r, _ := b.find(s)
	switch {
	case edit.Old == nil:
		if r = b.config.newRecord(s, ""); avoid(r.ID) {
			r = b.config.newRecord(s, rand.Text())
		}
	case edit.Old.Owner.ID == "" && (edit.New == nil || edit.New.Owner.ID == "" || !b.ownable(s)):
		return r, fmt.Errorf("its %s record is someone else's", s.Type)
	case r.Protection == "PROTECTED":
		return r, errors.New("NSX protects the record for the principal identity that made it; an admin must give Zonesmith that identity, or remove the record")
	case edit.New == nil:
		r.Deleted = true
		return r, nil
	}
	return r.withSet(s)
}

// ownable reports whether a set would be read with an owner if its record were tagged with one.
func (b *Backend) ownable(s record.Set) bool {
	records := slices.Clone(b.known[s.Name])
	for i, r := range records {
		records[i].Tags = retag(r.Tags, s.Owner)
	}
	return slices.ContainsFunc(b.config.setsOf(s.Name, records), func(read record.Set) bool { return read.Type == s.Type && read.Owner.ID != "" })
}

// editedSet returns the set that an edit leaves, or else the one that it removes.
func editedSet(edit record.Edit) record.Set { return *cmp.Or(edit.New, edit.Old) }

// find returns the known record of a set's name and type.
func (b *Backend) find(s record.Set) (dnsRecord, bool) {
	for _, r := range b.config.withoutOperatorsTwins(b.known[s.Name]) {
		if typeOf(r) == s.Type {
			return r, true
		}
	}
	return dnsRecord{}, false
}

func (b *Backend) forget(r dnsRecord) {
	name := b.config.nameOf(r)
	b.known[name] = slices.DeleteFunc(b.known[name], func(other dnsRecord) bool { return other.ID == r.ID })
	if len(b.known[name]) == 0 {
		delete(b.known, name)
	}
}
