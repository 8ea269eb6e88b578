package ledger

import (
	"hash/maphash"
	"slices"
)

// The handover of a freed base name waits until the holders of its underscore names agree. The handover of an
// underscore name waits until its old namespace holds none of the base name's underscore names. When either wait
// may be over, the ledger judges the recipients again.

// propagateConsent follows the review of an underscore name. last is what the name showed before.
func (l *Ledger) propagateConsent(e *entry, last shown) {
	base := e.base
	e.shown.held = e.firstHolder != nil || slices.ContainsFunc(e.slots, (*slot).searching)
	e.shown.consent = l.hashConsent(e)
	lastOneWent := base.needCrowd().recountHeld(last, e.shown)
	if base.firstHolder != nil || len(e.zone.handovers) == 0 {
		return
	}
	ofBase := e.zone.handovers[base].To
	if e.shown.consent != last.consent {
		l.markRecipientsDirty(base, ofBase)
	}
	if lastOneWent {
		for sibling := range base.underscoreNames {
			l.markRecipientsDirty(sibling, ofBase)
			l.markRecipientsDirty(sibling, e.zone.handovers[sibling].To)
		}
	}
}

// recountHeld updates heldUnderscore for one underscore name. It reports whether the namespace that held
// that name now holds none of the base name's underscore names.
func (c *crowd) recountHeld(last, next shown) bool {
	if next.held {
		if c.heldUnderscore == nil {
			c.heldUnderscore = map[string]int{}
		}
		c.heldUnderscore[next.occupant.namespace]++
	}
	namespace := last.occupant.namespace
	if !last.held {
		return false
	}
	if c.heldUnderscore[namespace]--; c.heldUnderscore[namespace] > 0 {
		return false
	}
	delete(c.heldUnderscore, namespace)
	return true
}

// hashConsent covers what isLeftBaseBy and takesOverFrom read of an underscore name.
func (l *Ledger) hashConsent(e *entry) uint64 {
	var h maphash.Hash
	h.SetSeed(l.seed)
	maphash.WriteComparable(&h, [2]bool{e.shown.held, e.reservation != nil})
	for _, s := range e.slots {
		for _, b := range s.holders {
			hashTrust(&h, b)
			maphash.WriteComparable(&h, b.claimant.Paused)
		}
	}
	return h.Sum64()
}

func (l *Ledger) markRecipientsDirty(e *entry, recipients []string) {
	if len(recipients) == 0 {
		return
	}
	for b := range e.bindings() {
		if _, found := slices.BinarySearch(recipients, b.namespace()); found {
			l.markBindingDirty(b)
		}
	}
}
