package source

import (
	"maps"
	"slices"

	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// refresh computes the stale claims, and then those that their namespace's limits have room for.
func (v *Inventory) refresh(stale staleClaims) []Update {
	updates := make([]Update, 0, len(stale))
	// The oldest objects have first call on the limits, so a restart admits much the same ones as before.
	for _, it := range slices.SortedFunc(maps.Keys(stale), byAge) {
		updates = append(updates, v.recompute(it, stale[it]))
	}
	retried := map[record.Object]Update{}
	for it := v.limiter.nextWithRoom(); it != nil; it = v.limiter.nextWithRoom() {
		retried[it.id] = v.recompute(it, stale[it])
	}
	updates = slices.DeleteFunc(updates, func(u Update) bool { _, again := retried[u.Object]; return again })
	updates = slices.AppendSeq(updates, maps.Values(retried))
	slices.SortFunc(updates, func(a, b Update) int { return a.Object.Compare(b.Object) })
	return updates
}

// recompute returns an object's update, and notes what its claim has read and what it waits for.
func (v *Inventory) recompute(it *item, explained bool) Update {
	v.steps++
	s := v.stores[it.id.Kind]
	for _, input := range it.inputs {
		unlink(v.readers, input, it)
	}
	if it.awaits != "" {
		v.stores[it.awaits].awaitedBy.Delete(it)
		s.waiting--
	}
	v.limiter.stopWaiting(it)

	u := Update{Explained: explained}
	if it.awaits = ""; !it.none() {
		obj := it.unpack(&s.Kind)
		if u.Claim, it.awaits = v.compute(&s.Kind, it, obj); v.needsAddresses(u.PTR) {
			u.Assigned = assignedAddresses(obj)
		}
	}
	if it.awaits == "" {
		u.Claim = v.limiter.admit(it, u.Claim)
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
