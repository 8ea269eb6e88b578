package marker

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

const (
	shareHeritage = "heritage=zonesmith-share"

	// A name's share record is below it, whatever the naming of its markers. A wildcard's is
	// beside it.
	shareLabel         = "_zs-share"
	wildcardShareLabel = "_zs-share-wildcard"

	// maxShareSetBytes bounds the text of all the shares at a name, so that the old and the
	// new fit in one write with their records, and a cluster can always leave.
	maxShareSetBytes = 12_000
)

// share is one value of a name's share record, which is a TXT set.
type share struct {
	record.Share
	typ record.Type
	// value is exactly as it is stored.
	value string
}

// shareRecordName returns the name of a name's share record. It may be too long.
func shareRecordName(name record.Name) record.Name {
	if name.IsWildcard() {
		return wildcardShareLabel + "." + name.Parent()
	}
	return shareLabel + "." + name
}

// SharedName returns the name whose share record would have the name at, if there is one.
func SharedName(at record.Name) (record.Name, bool) {
	switch label, parent := at.Cut(); {
	case label == shareLabel && !parent.IsWildcard():
		return parent, true
	case label == wildcardShareLabel:
		return "*." + parent, true
	}
	return "", false
}

// checkShare refuses a name whose share record's name would be too long.
func checkShare(name record.Name) error {
	if over := len(shareRecordName(name)) - record.MaxNameLength; over > 0 {
		return fmt.Errorf("its share record's name would be longer than %d bytes; shorten the name by %d", record.MaxNameLength, over)
	}
	return nil
}

// sharesIn returns the shares among a stored set's values, by owner ID.
func (r *rules) sharesIn(set record.Set) (shares []share) {
	if name, ok := SharedName(set.Name); !ok || set.Type != record.TXT || set.ID != "" || !name.Within(r.domain) {
		return nil
	}
	for _, target := range set.Targets {
		if s, ok := parseShare(r.decodeText(target.Value)); ok {
			s.value = target.Value
			shares = append(shares, s)
		}
	}
	slices.SortStableFunc(shares, func(a, b share) int { return record.CompareShares(a.Share, b.Share) })
	return shares
}

// sharesFor returns the shares that are listed for a set, one for each owner ID.
func (z *zoneCopy) sharesFor(set record.Set) (shares []record.Share) {
	if !z.shared || !set.Shareable() {
		return nil
	}
	for _, s := range z.node(shareRecordName(set.Name)).shares {
		if s.typ == set.Type {
			shares = append(shares, s.Share)
		}
	}
	return slices.CompactFunc(shares, func(a, b record.Share) bool { return a.Owner.ID == b.Owner.ID })
}

// withShares adds the shares to a set whose Owner is filled in. Only the marker proves who
// owns the records, so shares that are left from deleted records give no right to records that
// someone else has made since.
func (z *zoneCopy) withShares(set record.Set) record.Set {
	set.Shares = z.sharesFor(set)
	if _, has := set.ShareOf(set.Owner.ID); !has && set.Owner.ID != z.ownerID {
		set.Shares = nil
	}
	return set
}

// orphanSharesAt returns a set without targets for each type of which only the shares are
// left, unless someone else, or another of our namespaces, has taken the name since.
func (z *zoneCopy) orphanSharesAt(name record.Name) (sets []record.Set) {
	shares := z.node(shareRecordName(name)).shares
	if slices.ContainsFunc(z.recordsAt(name), func(s record.Set) bool { return z.supersedes(s, shares) }) {
		return nil
	}
	for _, s := range shares {
		if set := (record.Set{Name: name, Type: s.typ}); !z.has(recordKey{name, s.typ}, "") {
			set.Owner = z.effectiveLabels(z.markersOf(set)).owner()
			if !z.withShares(set).Shared() {
				set.Owner = record.Owner{}
			}
			set.Shares = z.sharesFor(set)
			sets = append(sets, set)
		}
	}
	return slices.CompactFunc(record.Sort(sets), record.Set.Equal)
}

// supersedes reports whether a set shows that its name has passed from those who left the shares.
func (z *zoneCopy) supersedes(set record.Set, shares []share) bool {
	if set.Type == record.CNAME {
		return true
	}
	if !set.Type.DirectsTraffic() || set.Shared() {
		return false
	}
	if _, given := set.Owner.Holder.Adopter(); given || set.Owner.ID != z.ownerID {
		return true
	}
	// The set is ours. It supersedes the shares if they are all of our other namespaces.
	return !slices.ContainsFunc(shares, func(s share) bool {
		return s.Owner.ID != z.ownerID || s.Owner.Holder.Namespace == set.Owner.Holder.Namespace
	})
}

// share updates the share record for an edit. Shares that do not change keep their bytes.
func (tx *transaction) share(edit record.Edit) error {
	key := edit.Key()
	// A read does not show the shares that are left beside a foreign address. A new set must not inherit
	// them, and our own must not outlast our marker, or the records would be brought back.
	createsSet := edit.New != nil && edit.New.Live()
	outdated := func(s record.Share) bool { return shared(edit) || createsSet || s.Owner.ID == tx.ownerID }
	if !shared(edit) && !slices.ContainsFunc(tx.sharesFor(*cmp.Or(edit.New, edit.Old)), outdated) {
		return nil
	}
	at := shareRecordName(key.Name)
	if err := tx.checkShareSet(at); err != nil {
		return err
	}
	before := tx.node(at).shares
	after := slices.DeleteFunc(slices.Clone(before), func(s share) bool { return s.typ == key.Type && outdated(s.Share) })
	if edit.New != nil {
		for _, wanted := range edit.New.Shares {
			s := share{Share: wanted, typ: key.Type}
			if i := slices.IndexFunc(before, func(old share) bool { return old.typ == s.typ && old.Equal(wanted) }); i >= 0 {
				s = before[i]
			} else {
				s.value = tx.encodeText(s.String())
			}
			after = append(after, s)
		}
	}
	if size := textSize(after); size > maxShareSetBytes && size > textSize(before) {
		return fmt.Errorf("the share records of all its clusters would take more than %d bytes; publish fewer targets", maxShareSetBytes)
	}

	txt := record.Set{Name: at, Type: record.TXT, TTL: markerTTL}
	for _, s := range after {
		txt.Targets = append(txt.Targets, record.Target{Value: s.value})
	}
	txt.Targets = record.SortTargets(txt.Targets)
	tx.put(txt)
	// Concurrent writes are safe only because each replaces the share record. So a repair,
	// which changes no share, changes the TTL instead: not every backend checks a change's
	// Given.
	if tx.unchanged(txt) {
		txt.TTL++
		tx.put(txt)
	}
	return nil
}

// absentShareSets returns, for each unshared name that changes, the share record that must not
// exist. The name may have become shared through a write that timed out, or another leader's
// write, and a cluster that then joins with the same targets changes no other record. A name
// that looks free may also be a pool whose records were deleted.
func (tx *transaction) absentShareSets(changes []record.Change) (absent []record.Set) {
	for _, change := range changes {
		at := shareRecordName(change.Name)
		_, touched := tx.before[at]
		if !touched && len(tx.node(at).stored) == 0 && checkShare(change.Name) == nil {
			absent = append(absent, record.Set{Name: at, Type: record.TXT})
		}
	}
	return absent
}

// checkShareSet refuses to write where another cluster's targets could be lost.
func (tx *transaction) checkShareSet(at record.Name) error {
	n := tx.node(at)
	if tx.inner.Guarantee < backend.AtomicSets && slices.ContainsFunc(n.shares, func(s share) bool { return s.Owner.ID != tx.ownerID }) {
		return errors.New("other clusters share it, and the backend has no conditional writes to keep their targets safe")
	}
	if slices.ContainsFunc(n.stored, func(s record.Set) bool { return blocksMarker(s.Type) && n.withoutShares(s).Live() }) {
		return fmt.Errorf("a record at %s is no share that can be read; give all clusters the same encryption key, or have it removed", at)
	}
	return nil
}

func (n node) withoutShares(set record.Set) record.Set {
	if set.Type == record.TXT && set.ID == "" && len(n.shares) > 0 {
		set.Targets = slices.DeleteFunc(slices.Clone(set.Targets), func(t record.Target) bool {
			return slices.ContainsFunc(n.shares, func(s share) bool { return s.value == t.Value })
		})
	}
	return set
}

func shared(edit record.Edit) bool {
	return edit.Old != nil && edit.Old.Shared() || edit.New != nil && edit.New.Shared()
}

func textSize(shares []share) (size int) {
	for _, s := range shares {
		size += len(s.String())
	}
	return size
}
