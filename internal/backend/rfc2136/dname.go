package rfc2136

import (
	"context"
	"slices"

	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// Knot allows no name below a DNAME, and judges that by the zone as it was before an update.
// So it refuses to replace a DNAME by an address whose marker lies below it, and the reverse.
// Such changes are sent again as two updates.

// splitAtDNAMEs returns changes as two steps. Either the first removes a DNAME that is in
// the way of the rest, or the second adds a DNAME that the rest makes room for. It returns
// nil if there is no such DNAME.
func splitAtDNAMEs(changes []record.Change) (first, second []record.Change) {
	withoutDNAME := func(sets []record.Set) []record.Set {
		return slices.DeleteFunc(slices.Clone(sets), func(s record.Set) bool { return s.Type == record.DNAME })
	}
	for i, c := range changes {
		had, gets := has(c.Old, record.DNAME), has(c.New, record.DNAME)
		// Records come to a name below a DNAME that goes, or leave one below a DNAME that comes.
		inTheWay := func(o record.Change) bool {
			return o.Name.Parent().Within(c.Name) && !o.Empty() && (len(o.New) > 0) == had
		}
		if had == gets || !slices.ContainsFunc(changes, inTheWay) {
			continue
		}
		if gets {
			first = slices.Clone(changes)
			first[i].New = withoutDNAME(c.New)
			return first, []record.Change{{Name: c.Name, Old: first[i].New, New: c.New}}
		}
		// The first step has the conditions of the whole, so the DNAME goes only if its marker is ours.
		for _, o := range changes {
			first = append(first, record.Change{Name: o.Name, Old: o.Old, New: o.Old, Given: slices.Concat(o.Given, withoutDNAME(o.Old))})
		}
		second = slices.Clone(changes)
		first[i].New, second[i].Old = withoutDNAME(c.Old), withoutDNAME(c.Old)
		return first, second
	}
	return nil, nil
}

func (b *Backend) applyInTwo(ctx context.Context, first, second []record.Change) error {
	if err := b.apply(ctx, first); err != nil {
		return err
	}
	if err := b.apply(ctx, second); err != nil {
		return backend.HalfWay(err)
	}
	return nil
}
