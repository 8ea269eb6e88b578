package simulation

import (
	"slices"

	"github.com/zonesmith/zonesmith/internal/core/record"
)

// This file holds every write to this invariant: a holder that offers its name to another namespace
// loses a set only in the write that puts the recipient's in its place.

func otherNamespace(namespace string) string {
	return namespaces[1-slices.Index(namespaces, namespace)]
}

// transferStep has an object offer its names or take the offer back, or has a recipient ask for them.
func (h *history) transferStep(c *cluster) {
	object := pick(h, objects...)
	s := c.objects[object]
	switch {
	case s.names == nil:
		return
	case s.transfers && !h.oneIn(3):
		recipient := h.newSpec()
		recipient.names = s.names
		object.Namespace, s = otherNamespace(object.Namespace), recipient
	default:
		s.transfers = !s.transfers
	}
	h.setSpec(c, object, s)
}

// checkTransfer judges the removal of a set for which its holder's offer is the only reason.
func (j *judge) checkTransfer(w write, set heldSet, after nameContents) {
	if next, found := after.of(w.cluster.ownerID, slotOf(set.typ)); found {
		if next.holder.Namespace != set.holder.Namespace {
			j.note(transferred)
		}
		return
	}
	// The name may have passed in the ledger, and the recipient have lost it again before the write.
	for i := max(1, w.wantedAt[set]); i < len(w.views); i++ {
		v, before := &w.views[i], &w.views[i-1]
		edited := before.specOrNone(v.edited)
		if v.rules != before.rules || edited.asks(set.name) && v.edited.Namespace != set.holder.Namespace {
			return
		}
	}
	j.fail(errLost, "%s removed %v for a transfer, and nothing takes its place", w.cluster, set)
}

// offered reports whether an object offers a name, or one that passes together with it.
func (j *judge) offered(name record.Name) bool {
	return slices.ContainsFunc(j.history.names, func(other record.Name) bool {
		return other.Base(parentDomain) == name.Base(parentDomain) && j.asked(other, func(_ *cluster, _ record.Object, s spec) bool { return s.transfers })
	})
}

// request is a namespace's for one slot of a name.
type request struct {
	namespace string
	name      record.Name
	slot      record.Type
}

// keptAfterTransfer reports whether a holding may be one that the name's recipient had asked to replace,
// and dropped before the write. UpsertOnly keeps it, as it would have kept the replacement.
func (j *judge) keptAfterTransfer(name record.Name, h holding) bool {
	return j.history.transfers && j.history.upsertOnly && j.requests.Has(request{otherNamespace(h.holder.Namespace), name, slotOf(h.typ)})
}
