package marker

import (
	"errors"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/zonesmith/zonesmith/internal/core/record"
)

var errBelowDNAME = errors.New("an ownership marker would lie below a DNAME, where no name may exist; give the DNAME a name with no other records at or below it")

// checkDNAMEs refuses a transaction that puts a marker or a share below a DNAME, or a DNAME above
// one (RFC 6672, section 2.4). BIND and PowerDNS would store that, but a Knot secondary of theirs
// would then refuse the whole zone. What the zone had before is left as it is.
func (tx *transaction) checkDNAMEs() error {
	for name, before := range tx.before {
		after := tx.node(name)
		if after.hasMarkers() && !before.hasMarkers() && tx.belowDNAME(name) ||
			after.hasDNAME() && !before.hasDNAME() && tx.hasMarkersBelow(name) {
			return errBelowDNAME
		}
	}
	return nil
}

func (n node) hasMarkers() bool { return len(n.markers)+len(n.shares) > 0 }

func (n node) hasDNAME() bool {
	return slices.ContainsFunc(n.stored, func(s record.Set) bool { return s.Type == record.DNAME })
}

func (z *zoneCopy) belowDNAME(name record.Name) bool {
	for above := name.Parent(); len(above) >= len(z.domain); above = above.Parent() {
		if z.node(above).hasDNAME() {
			return true
		}
	}
	return false
}

// hasMarkersBelow reports whether a name below this one has markers. Only the first call after a
// Read looks at the whole zone.
func (z *zoneCopy) hasMarkersBelow(name record.Name) bool {
	if z.markedBelow == nil {
		z.markedBelow = map[record.Name]int{}
		for at := range sets.KeySet(z.packed).Union(sets.KeySet(z.unpacked)) {
			z.countMarkers(at, z.node(at), 1)
		}
	}
	return z.markedBelow[name] > 0
}

// countMarkers adds a node to markedBelow, or with a delta of -1 takes it out.
func (z *zoneCopy) countMarkers(name record.Name, n node, delta int) {
	if z.markedBelow == nil || !n.hasMarkers() {
		return
	}
	for above := name.Parent(); len(above) >= len(z.domain); above = above.Parent() {
		if z.markedBelow[above] += delta; z.markedBelow[above] == 0 {
			delete(z.markedBelow, above)
		}
	}
}
