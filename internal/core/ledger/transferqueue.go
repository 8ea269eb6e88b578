package ledger

import (
	"cmp"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"
)

// A base name and its underscore names pass together, unless the base name stays with a holder who trusts the
// recipient. Then each underscore name passes alone. There can be thousands, so while a transfer waits, a change
// has only its own name looked at, and the few that decide the wait. The rest follow only if the wait changes.

// waitingTransfers are those of a base name and its underscore names. The zero value is none.
type waitingTransfers struct {
	together transferWait
	// offered is the first name that has a recipient, and wanted is one that the recipient asks for, or nil.
	// They are set with together.
	offered, wanted *entry
	alone           map[*entry]transferWait
}

func (w waitingTransfers) none() bool { return w.together.slot == nil && len(w.alone) == 0 }

func (w waitingTransfers) of(e *entry) transferWait { return cmp.Or(w.together, w.alone[e]) }

func (e *entry) transferWait() transferWait { return e.zone.transfers[cmp.Or(e.base, e)].of(e) }

// transferQueue has the names that have changed, by their base name, in the order in which those came.
type transferQueue struct {
	bases   []*entry
	changed map[*entry]sets.Set[*entry]
}

func (q *transferQueue) add(base, e *entry) {
	if q.changed == nil {
		q.changed = map[*entry]sets.Set[*entry]{}
	}
	if q.changed[base] == nil {
		q.bases, q.changed[base] = append(q.bases, base), sets.New[*entry]()
	}
	q.changed[base].Insert(e)
}

func (q *transferQueue) pop() (base *entry, changed sets.Set[*entry]) {
	base, changed = q.bases[0], q.changed[q.bases[0]]
	q.bases = q.bases[1:]
	delete(q.changed, base)
	return base, changed
}

// queueTransfer has Settle try the transfers that a change at the entry may bear on.
func (l *Ledger) queueTransfer(e *entry) {
	if base := cmp.Or(e.base, e); e.recipient() != "" || !e.zone.transfers[base].none() {
		l.toTransfer.add(base, e)
	}
}

// tryTransfers makes those transfers of a base name and its underscore names that nothing is in the way of.
func (l *Ledger) tryTransfers(base *entry, changed sets.Set[*entry]) {
	last := base.zone.transfers[base]
	var next waitingTransfers
	switch staysPut := base.firstHolder != nil && !l.isOffered(base); {
	case staysPut && last.together.slot == nil:
		next.alone = l.tryEachAlone(byName(changed), last.alone)
	case staysPut:
		l.retrySuccessors(base)
		next.alone = l.tryEachAlone(byName(base.underscoreNames), nil)
		l.tellOfWaits(base, last, next)
	default:
		var same bool
		if next, same = l.stillWaiting(base, changed, last); !same {
			next = l.tryTogether(withBase(base, base.underscoreNames))
			l.tellOfWaits(base, last, next)
		}
	}
	if base.zone.transfers[base] = next; next.none() {
		delete(base.zone.transfers, base)
	}
}

func (l *Ledger) isOffered(e *entry) bool { return e.recipient() != "" && l.governs(e) }

// withBase returns a base name and some of its underscore names, in the order in which transfers look at them.
func withBase(base *entry, names sets.Set[*entry]) []*entry {
	return slices.Concat([]*entry{base}, slices.DeleteFunc(byName(names), func(e *entry) bool { return e == base }))
}

// tryEachAlone brings the waits of some underscore names up to date, and returns them all.
func (l *Ledger) tryEachAlone(names []*entry, waits map[*entry]transferWait) map[*entry]transferWait {
	if waits == nil {
		waits = map[*entry]transferWait{}
	}
	for _, e := range names {
		l.steps++
		var wait transferWait
		if l.isOffered(e) {
			wait = l.tryTransfer([]*entry{e}, e.recipient())
		}
		if wait != waits[e] {
			l.tellOfWait(e)
		}
		if waits[e] = wait; wait.slot == nil {
			delete(waits, e)
		}
	}
	return waits
}

func (l *Ledger) tryTogether(names []*entry) waitingTransfers {
	l.steps += len(names)
	i := slices.IndexFunc(names, l.isOffered)
	if i < 0 {
		return waitingTransfers{}
	}
	return jointWait(names, names[i], l.tryTransfer(names, names[i].recipient()))
}

func jointWait(names []*entry, offered *entry, wait transferWait) waitingTransfers {
	w := waitingTransfers{together: wait, offered: offered}
	if wait.asked {
		w.wanted = names[slices.IndexFunc(names, func(e *entry) bool { return e.hasWaiting(wait.recipient) })]
	}
	return w
}

// stillWaiting reports whether some changes leave a joint transfer waiting for the same thing. The names that
// it leaves out have not changed: each was not in the way, or comes after the one that was.
func (l *Ledger) stillWaiting(base *entry, changed sets.Set[*entry], last waitingTransfers) (_ waitingTransfers, same bool) {
	if last.together.slot == nil || !l.isOffered(last.offered) {
		return waitingTransfers{}, false
	}
	changed.Insert(last.offered, last.together.slot.entry, cmp.Or(last.wanted, base))
	names := withBase(base, changed)
	l.steps += len(names)
	offered := names[slices.IndexFunc(names, l.isOffered)]
	to := offered.recipient()
	_, wait := l.chooseSuccessors(passing(names, to), to)
	if wait.slot == nil || wait.withRecipient(names, to) != last.together {
		return waitingTransfers{}, false
	}
	return jointWait(names, offered, last.together), true
}

// tellOfWaits touches the claimants of the names whose wait has changed.
func (l *Ledger) tellOfWaits(base *entry, last, next waitingTransfers) {
	for _, e := range slices.AppendSeq([]*entry{base}, maps.Keys(base.underscoreNames)) {
		if last.of(e) != next.of(e) {
			l.tellOfWait(e)
		}
	}
}

func (l *Ledger) tellOfWait(e *entry) {
	for b := range e.bindings() {
		if !b.waitsForCapacity() {
			l.touch(b.claimant)
		}
	}
}
