package source

import (
	"maps"
	"slices"

	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// refresh computes the stale claims, and lets each pass its namespace's limits. It is for a start, a list or a change
// to the zones. The objects may then have records that the ledger knows nothing of, and a refusal could lose those.
func (v *Inventory) refresh(stale staleClaims) []Update { return v.refreshBy(v.limiter.pass, stale) }

// refreshWithinLimits is for a watched edit or a lookup.
func (v *Inventory) refreshWithinLimits(stale staleClaims) []Update {
	return v.refreshBy(v.limiter.judge, stale)
}

// refreshBy computes the stale claims, and then those of the refused objects that there is room for.
func (v *Inventory) refreshBy(admit admission, stale staleClaims) []Update {
	updates := make([]Update, 0, len(stale))
	for _, it := range slices.SortedFunc(maps.Keys(stale), func(a, b *item) int { return a.id.Compare(b.id) }) {
		updates = append(updates, v.recompute(it, stale[it], admit))
	}
	retried := map[record.Object]Update{}
	for w := v.limiter.nextWithRoom(); w != nil; w = v.limiter.nextWithRoom() {
		retried[w.item.id] = v.recompute(w.item, false, v.limiter.judge)
	}
	if len(retried) > 0 {
		updates = slices.DeleteFunc(updates, func(u Update) bool { _, again := retried[u.Object]; return again })
		updates = slices.AppendSeq(updates, maps.Values(retried))
		slices.SortFunc(updates, func(a, b Update) int { return a.Object.Compare(b.Object) })
	}
	return updates
}

// recompute returns an object's update, and notes what its claim has read and what it waits for.
func (v *Inventory) recompute(it *item, explained bool, admit admission) Update {
	v.steps++
	s := v.stores[it.id.Kind]
	for _, input := range it.inputs {
		unlink(v.readers, input, it)
	}
	if it.awaits != "" {
		v.stores[it.awaits].awaitedBy.Delete(it)
		s.waiting--
	}
	waited := v.limiter.stopWaiting(it)

	u := Update{Explained: explained}
	if it.awaits = ""; !it.none() {
		obj := it.unpack(&s.Kind)
		if u.Claim, it.awaits = v.compute(&s.Kind, it, obj); v.needsAddresses(u.PTR) {
			u.Assigned = assignedAddresses(obj)
		}
		if waited != nil {
			u.Explained = waited.explains(&u)
		}
	}
	if it.awaits == "" {
		admit(it, &u)
	}
	if it.inputs = u.Inputs; it.awaits != "" {
		v.stores[it.awaits].awaitedBy.Insert(it)
		s.waiting++
		u.Claim, u.Unknown = claim.Claim{}, true
	}
	for _, input := range it.inputs {
		link(v.readers, input, it)
	}
	u.Object = it.id // Reuse the strings, so that the ledger holds no second copy.
	return u
}
