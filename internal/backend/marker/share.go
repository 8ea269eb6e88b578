package marker

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

const (
	shareHeritage = "heritage=zonesmith-share"

	// A name's shares stand below it, whatever the naming of its markers, and a
	// wildcard's beside it.
	shareLabel         = "_zs-share"
	wildcardShareLabel = "_zs-share-wildcard"

	// maxPoolBytes bounds the text of all the shares at a name, so that the old and the
	// new fit in one write with their records, and a cluster can always leave.
	maxPoolBytes = 12_000
)

// share is one value of the TXT set at a name's share place.
type share struct {
	record.Share
	typ record.Type
	// value is exactly as it is stored.
	value string
}

// sharePlace returns where a name's shares stand. It may be too long.
func sharePlace(name record.Name) record.Name {
	if name.IsWildcard() {
		return wildcardShareLabel + "." + name.Parent()
	}
	return shareLabel + "." + name
}

// SharedName returns the name whose shares would stand at this one, if any would.
func SharedName(at record.Name) (record.Name, bool) {
	switch label, parent := at.Cut(); {
	case label == shareLabel && !parent.IsWildcard():
		return parent, true
	case label == wildcardShareLabel:
		return "*." + parent, true
	}
	return "", false
}

// checkShare refuses a name whose shares have nowhere to stand.
func checkShare(name record.Name) error {
	if over := len(sharePlace(name)) - record.MaxNameLength; over > 0 {
		return fmt.Errorf("its share record's name would be longer than %d bytes; shorten the name by %d", record.MaxNameLength, over)
	}
	return nil
}

// String is the share's text.
func (s share) String() string {
	values := make([]string, len(s.Targets))
	for i, t := range s.Targets {
		values[i] = url.PathEscape(t.Value)
	}
	return fmt.Sprintf("%s,owner=%s,resource=%s,type=%s,ttl=%d,targets=%s",
		shareHeritage, s.Owner.ID, formatResource(s.Owner.Holder), s.typ, s.TTL, strings.Join(values, ";"))
}

// parseShare reports false for text that is not wholly a share's. It passes over
// items that it does not know.
func parseShare(text string) (s share, ok bool) {
	items, ok := strings.CutPrefix(text, shareHeritage+",")
	if !ok {
		return share{}, false
	}
	var says labels
	for item := range strings.SplitSeq(items, ",") {
		key, value, _ := strings.Cut(item, "=")
		says = says.set(key, value)
	}
	ttl, err := strconv.ParseUint(says.get("ttl"), 10, 31)
	s.Owner, s.typ, s.TTL = says.owner(), record.Type(says.get("type")), uint32(ttl)
	if err != nil || s.Owner.Holder == (record.Object{}) || !slices.Contains(record.Types(), s.typ) || !(record.Set{Type: s.typ}).Shareable() {
		return share{}, false
	}
	for escaped := range strings.SplitSeq(says.get("targets"), ";") {
		value, _ := url.PathUnescape(escaped) // A faulty one is empty, which no target is.
		target, err := record.ParseTarget(s.typ, value)
		if err != nil {
			return share{}, false
		}
		s.Targets = append(s.Targets, target)
	}
	s.Targets = record.SortTargets(s.Targets)
	return s, true
}

// sharesIn returns the shares among a stored set's values, by owner ID.
func (r *rules) sharesIn(set record.Set) (shares []share) {
	if name, ok := SharedName(set.Name); !ok || set.Type != record.TXT || set.ID != "" || !name.Within(r.domain) {
		return nil
	}
	for _, target := range set.Targets {
		if s, ok := parseShare(r.plainText(target.Value)); ok {
			s.value = target.Value
			shares = append(shares, s)
		}
	}
	slices.SortStableFunc(shares, func(a, b share) int { return record.CompareShares(a.Share, b.Share) })
	return shares
}

// sharesFor returns the shares that are listed for a set, one for each owner ID.
func (z *zone) sharesFor(set record.Set) (shares []record.Share) {
	if !z.shared || !set.Shareable() {
		return nil
	}
	for _, s := range z.node(sharePlace(set.Name)).shares {
		if s.typ == set.Type {
			shares = append(shares, s.Share)
		}
	}
	return slices.CompactFunc(shares, func(a, b record.Share) bool { return a.Owner.ID == b.Owner.ID })
}

// withShares adds its shares to a set with its owner. Only the marker proves whose the
// records are: shares that have outlived theirs give no right to someone else's.
func (z *zone) withShares(set record.Set) record.Set {
	set.Shares = z.sharesFor(set)
	if _, has := set.ShareOf(set.Owner.ID); !has && set.Owner.ID != z.ownerID {
		set.Shares = nil
	}
	return set
}

// orphanSharesAt returns a set without targets for each type of which only the shares are
// left, unless someone else has taken the name since.
func (z *zone) orphanSharesAt(name record.Name) (sets []record.Set) {
	if slices.ContainsFunc(z.recordsAt(name), func(s record.Set) bool {
		return s.Type == record.CNAME || s.Type.DirectsTraffic() && !s.Shared() && s.Owner.ID != z.ownerID
	}) {
		return nil
	}
	for _, s := range z.node(sharePlace(name)).shares {
		if set := (record.Set{Name: name, Type: s.typ}); !z.has(subject{name, s.typ}, "") {
			set.Owner = z.inForce(z.markersOf(set)).owner()
			if !z.withShares(set).Shared() {
				set.Owner = record.Owner{}
			}
			set.Shares = z.sharesFor(set)
			sets = append(sets, set)
		}
	}
	return slices.CompactFunc(record.Sort(sets), record.Set.Equal)
}

// share brings the share records in line with an edit. Those that stay keep their bytes.
func (d *draft) share(edit record.Edit) error {
	if !shared(edit) {
		return nil
	}
	key := edit.Key()
	at := sharePlace(key.Name)
	if err := d.checkPool(at); err != nil {
		return err
	}
	before := d.node(at).shares
	after := slices.DeleteFunc(slices.Clone(before), func(s share) bool { return s.typ == key.Type })
	if edit.New != nil {
		for _, wanted := range edit.New.Shares {
			s := share{Share: wanted, typ: key.Type}
			if i := slices.IndexFunc(before, func(old share) bool { return old.typ == s.typ && old.Equal(wanted) }); i >= 0 {
				s = before[i]
			} else {
				s.value = d.seal(s.String())
			}
			after = append(after, s)
		}
	}
	if size := textSize(after); size > maxPoolBytes && size > textSize(before) {
		return fmt.Errorf("the share records of all its clusters would take more than %d bytes; publish fewer targets", maxPoolBytes)
	}

	txt := record.Set{Name: at, Type: record.TXT, TTL: markerTTL}
	for _, s := range after {
		txt.Targets = append(txt.Targets, record.Target{Value: s.value})
	}
	txt.Targets = record.SortTargets(txt.Targets)
	d.put(txt)
	// A write is safe because it replaces the share set, so even a repair, which
	// changes no share, must. Not every backend heeds a change's Given.
	if d.unchanged(txt) {
		txt.TTL++
		d.put(txt)
	}
	return nil
}

// stillUnshared returns, for each name that is changed as ours alone, the share set that
// must not exist. A write that timed out, or another leader's, may have opened the name,
// and a cluster that joins with the same targets changes nothing else. A name that looks
// free may be a pool whose records someone has removed.
func (d *draft) stillUnshared(changes []record.Change) (absent []record.Set) {
	for _, change := range changes {
		at := sharePlace(change.Name)
		_, touched := d.before[at]
		if !touched && len(d.node(at).stored) == 0 && checkShare(change.Name) == nil {
			absent = append(absent, record.Set{Name: at, Type: record.TXT})
		}
	}
	return absent
}

// checkPool refuses to write where another cluster's targets could be lost.
func (d *draft) checkPool(at record.Name) error {
	n := d.node(at)
	if d.inner.Guarantee < backend.AtomicSets && slices.ContainsFunc(n.shares, func(s share) bool { return s.Owner.ID != d.ownerID }) {
		return errors.New("other clusters share it, and the backend has no conditional writes to keep their targets safe")
	}
	if slices.ContainsFunc(n.stored, func(s record.Set) bool { return inTheWay(s.Type) && n.withoutShares(s).Live() }) {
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
