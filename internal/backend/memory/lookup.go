package memory

import (
	"context"
	"slices"

	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// Lookup implements backend.SetReader. A Hook takes it for a Read, but Reads does not count it.
func (b *Backend) Lookup(ctx context.Context, name record.Name, typ record.Type) (record.Set, error) {
	defer b.enter("Lookup")()
	set := record.Set{Name: name, Type: typ}
	err := b.zone.call(ctx, nil, func() error {
		set = find(b.visible(b.zone.names[name]), set)
		return nil
	})
	if err != nil {
		return record.Set{}, err
	}
	if b.known != nil {
		b.known.put(name, b.visible(edited(b.known[name], record.Edit{New: &set})))
	}
	return set, nil
}

// asRead reports whether the zone is as a change says, as far as the traits promise to look.
func (b *Backend) asRead(change record.Change) bool {
	holds := func(s record.Set) bool { return find(b.visible(b.zone.names[s.Name]), s).Equal(s) }
	switch b.traits.Guarantee {
	case backend.AtomicNames:
		return record.Equal(b.visible(b.zone.names[change.Name]), change.Old) &&
			!slices.ContainsFunc(change.Given, func(s record.Set) bool { return !holds(s) })
	case backend.ConditionalSets, backend.AtomicSets:
		return !slices.ContainsFunc(change.Edits(), func(e record.Edit) bool {
			return e.Old != nil && !holds(*e.Old) || e.Old == nil && find(b.zone.names[change.Name], *e.New).Live()
		})
	default:
		return true
	}
}

// find returns the set with like's key, without targets if there is none.
func find(sets []record.Set, like record.Set) record.Set {
	if i, found := slices.BinarySearchFunc(sets, like, record.Compare); found {
		return sets[i]
	}
	return record.Set{Name: like.Name, Type: like.Type, ID: like.ID}
}
