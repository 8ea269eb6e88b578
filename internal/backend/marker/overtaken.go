package marker

import (
	"context"
	"slices"

	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// maxLookedUp is the most names to read again one by one. For more, the zone is read.
const maxLookedUp = 16

// rereadSharedNames turns a stale error into an OvertakenError, if another cluster's write to
// a shared name explains it. Such writes are frequent, and should not each cost a read of the
// whole zone.
func (m *marked) rereadSharedNames(ctx context.Context, changes []record.Change, stale error) error {
	reader, ok := m.Backend.(backend.SetReader)
	changes = slices.DeleteFunc(slices.Clone(changes), func(c record.Change) bool { return !slices.ContainsFunc(c.Edits(), shared) })
	if !ok || len(changes) > maxLookedUp {
		return stale
	}
	current := map[record.Name][]record.Set{}
	for _, change := range changes {
		switch changed, consistent := newTransaction(m.zone).reread(ctx, reader, change.Name); {
		case !consistent:
			return stale
		case changed:
			current[change.Name] = m.zone.recordsAt(change.Name)
		}
	}
	if len(current) == 0 {
		return stale
	}
	return &backend.OvertakenError{Sets: current}
}

// reread looks up a name's share record, and if that has changed, the name's sets and markers
// too. The answers may straddle a write, or come from a wildcard or a server that lags. So
// they count as consistent only if each set equals the sum of its shares, and our own shares
// are as we left them.
func (tx *transaction) reread(ctx context.Context, reader backend.SetReader, name record.Name) (changed, consistent bool) {
	fetch := func(at record.Name, typ record.Type) bool {
		set, err := reader.Lookup(ctx, at, typ)
		if err == nil {
			tx.put(set)
		}
		return err == nil
	}
	at := shareRecordName(name)
	before := tx.node(at)
	if !fetch(at, record.TXT) {
		return false, false
	}
	after := tx.node(at)
	if record.Equal(before.stored, after.stored) {
		return false, true
	}
	if len(after.shares) == 0 || tx.checkShareSet(at) != nil || !slices.Equal(tx.ownShares(before), tx.ownShares(after)) {
		return true, false
	}

	var types []record.Type
	for _, s := range slices.Concat(before.shares, after.shares) {
		types = append(types, s.typ)
	}
	for _, typ := range slices.Compact(slices.Sorted(slices.Values(types))) {
		markerAt := tx.markerName(recordKey{name, typ})
		if !fetch(name, typ) || !fetch(markerAt, record.TXT) || tx.has(recordKey{markerAt, record.TXT}, "") {
			return true, false
		}
	}
	shown := node{stored: tx.recordsAt(name)}
	return true, !slices.ContainsFunc(types, func(typ record.Type) bool {
		set := shown.find(record.Set{Name: name, Type: typ})
		if shares := tx.sharesFor(set); len(shares) > 0 {
			return !set.Equal(set.Pooled(shares...))
		}
		return set.Live()
	})
}

func (tx *transaction) ownShares(n node) (values []string) {
	for _, s := range n.shares {
		if s.Owner.ID == tx.ownerID {
			values = append(values, s.value)
		}
	}
	return values
}
