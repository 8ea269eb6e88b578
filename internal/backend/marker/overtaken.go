package marker

import (
	"context"
	"slices"

	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// maxLookedUp is the most names to read again one by one. For more, a Read will do.
const maxLookedUp = 16

// explainStale returns the error for changes that were found stale. Other clusters
// write to shared names all the time, and that should not cost a read of the zone.
func (m *marked) explainStale(ctx context.Context, changes []record.Change, stale error) error {
	looker, ok := m.Backend.(backend.Looker)
	changes = slices.DeleteFunc(slices.Clone(changes), func(c record.Change) bool { return !slices.ContainsFunc(c.Edits(), shared) })
	if !ok || len(changes) > maxLookedUp {
		return stale
	}
	news := map[record.Name][]record.Set{}
	for _, change := range changes {
		switch moved, understood := newDraft(m.zone).catchUp(ctx, looker, change.Name); {
		case !understood:
			return stale
		case moved:
			news[change.Name] = m.zone.recordsAt(change.Name)
		}
	}
	if len(news) == 0 {
		return stale
	}
	return &backend.OvertakenError{Sets: news}
}

// catchUp reads a name's shares again, and if they have moved its sets and markers.
//
// Single answers may straddle a write, or come from a wildcard or a server that lags.
// So they are understood only if they show a sound pool, in which our shares are as
// we left them.
func (d *draft) catchUp(ctx context.Context, looker backend.Looker, name record.Name) (moved, understood bool) {
	fetch := func(at record.Name, typ record.Type) bool {
		set, err := looker.Lookup(ctx, at, typ)
		if err == nil {
			d.put(set)
		}
		return err == nil
	}
	at := sharePlace(name)
	before := d.node(at)
	if !fetch(at, record.TXT) {
		return false, false
	}
	after := d.node(at)
	if record.Equal(before.stored, after.stored) {
		return false, true
	}
	if len(after.shares) == 0 || d.checkPool(at) != nil || !slices.Equal(d.ownShares(before), d.ownShares(after)) {
		return true, false
	}

	var types []record.Type
	for _, s := range slices.Concat(before.shares, after.shares) {
		types = append(types, s.typ)
	}
	for _, typ := range slices.Compact(slices.Sorted(slices.Values(types))) {
		place := d.place(subject{name, typ})
		if !fetch(name, typ) || !fetch(place, record.TXT) || d.has(subject{place, record.TXT}, "") {
			return true, false
		}
	}
	shown := node{stored: d.recordsAt(name)}
	return true, !slices.ContainsFunc(types, func(typ record.Type) bool {
		set := shown.find(record.Set{Name: name, Type: typ})
		if shares := d.sharesFor(set); len(shares) > 0 {
			return !set.Equal(set.Pooled(shares...))
		}
		return set.Live()
	})
}

func (d *draft) ownShares(n node) (values []string) {
	for _, s := range n.shares {
		if s.Owner.ID == d.ownerID {
			values = append(values, s.value)
		}
	}
	return values
}
