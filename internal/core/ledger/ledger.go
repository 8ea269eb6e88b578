// Package ledger decides who holds which name, and so which records each zone
// should have.
//
// It is pure: it has no client, clock or logger, and is not safe for concurrent
// use. Tell it what changed (claims, zones, namespaces, what a backend holds),
// then call Settle with the time. It looks only at the names that the changes
// touch, so one change costs the same in a zone of any size.
//
// Three structures carry the state:
//
//	claimant   one object's claim
//	entry      one name in one zone: what is stored there, and who has it
//	ask        the link between the two, for a name that the zone's rules admit
//
// An ask is either seated at its entry or has a problem. The first one seated
// is the name's holder, and the rest share it.
//
// Other clusters are known by their shares in the backend. The ledger adds, changes
// and removes only its own: a want keeps theirs, and with them their targets.
package ledger

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/zonesmith/zonesmith/internal/core/record"
)

// Ledger is the state of all zones and claims.
type Ledger struct {
	addressHold time.Duration
	now         time.Time

	zones map[string]*zone
	// views finds a zone by its view and domain.
	views      map[string]map[record.Name]*zone
	namespaces map[string]*namespace
	claimants  map[record.Object]*claimant
	// synced has a key for each watched kind, and says whether all its claims are in.
	synced map[record.Kind]bool

	// unplaced claimants have a name that no zone admits, which any change to the
	// zones may put right.
	unplaced sets.Set[*claimant]
	// frozen entries have a holder that has not been listed yet.
	frozen sets.Set[*entry]
	// nameCounts has no class with no names.
	nameCounts map[Class]int

	// The work left for Settle.
	toReview  []*entry
	toAdmit   queue[*claimant]
	deadlines queue[alarm]
	toCompose sets.Set[*entry]
	effects   Effects

	steps int
}

// alarm is when an entry's address hold or reservation ends.
type alarm struct {
	at    time.Time
	entry *entry
}

// Effects lists what may read differently since the last Settle.
type Effects struct {
	Objects    sets.Set[record.Object]
	Namespaces sets.Set[string]
	Zones      sets.Set[string]
	// Next is when Settle must be called again though nothing changed; zero if never.
	Next time.Time
}

func newEffects() Effects {
	return Effects{Objects: sets.New[record.Object](), Namespaces: sets.New[string](), Zones: sets.New[string]()}
}

// New returns an empty ledger. An object whose address vanishes keeps its last
// one for addressHold.
func New(addressHold time.Duration) *Ledger {
	return &Ledger{
		addressHold: addressHold,
		zones:       map[string]*zone{},
		views:       map[string]map[record.Name]*zone{},
		namespaces:  map[string]*namespace{"": newNamespace("", true)},
		claimants:   map[record.Object]*claimant{},
		synced:      map[record.Kind]bool{},
		unplaced:    sets.New[*claimant](),
		frozen:      sets.New[*entry](),
		nameCounts:  map[Class]int{},
		toAdmit:     queue[*claimant]{compare: byAge},
		deadlines:   queue[alarm]{compare: func(a, b alarm) int { return a.at.Compare(b.at) }},
		toCompose:   sets.New[*entry](),
		effects:     newEffects(),
	}
}

// Watch says that claims of a kind are on their way. Until Synced, names that
// its objects hold are left as they are, and their claimants wait.
func (l *Ledger) Watch(kind record.Kind) { l.setSynced(kind, false) }

// Synced says that every claim of a kind has been set: from now on an object
// without a claim asks for nothing.
func (l *Ledger) Synced(kind record.Kind) { l.setSynced(kind, true) }

func (l *Ledger) setSynced(kind record.Kind, synced bool) {
	_, watched := l.synced[kind]
	l.synced[kind] = synced
	l.retryFrozen()
	if watched {
		return
	}
	// The records that the kind holds have just become ours to change.
	for _, z := range l.zones {
		for _, e := range z.entries {
			if slices.ContainsFunc(e.observedParts, func(s record.Set) bool { return s.Owner.Holder.Kind == kind }) {
				l.observe(e, e.observed)
			}
		}
	}
}

func (l *Ledger) retryFrozen() {
	for e := range l.frozen {
		l.markDirtyWithDependents(e)
	}
}

// Settle works out what follows from the changes since the last call. Until it
// has, the ledger's answers are undefined.
func (l *Ledger) Settle(now time.Time) Effects {
	l.now = now
	// Names are given up before any is taken, and taken oldest claimant first.
	// Reservations end last, so that even one of no length favours its namespace.
	for ; ; l.steps++ {
		switch {
		case len(l.toReview) > 0:
			e := l.toReview[0]
			l.toReview = l.toReview[1:]
			l.review(e)
		case l.toAdmit.Len() > 0:
			l.admit(l.toAdmit.pop())
		case l.deadlines.Len() > 0 && !l.deadlines.peek().at.After(now):
			l.expire(l.deadlines.pop())
		default:
			return l.conclude()
		}
	}
}

// conclude turns the new holders into wanted records. Doing that once, at the
// end, is what makes a handover one replacement.
func (l *Ledger) conclude() Effects {
	// Where a backend takes one name at a time, a new name should not wait for an old one to go.
	entries := byName(l.toCompose)
	for _, held := range []bool{true, false} {
		for _, e := range entries {
			if (e.holder() != nil) == held {
				l.compose(e)
				e.prune()
			}
		}
	}
	// A new set, since walking a cleared one costs as much as it did at its largest.
	l.toCompose = sets.New[*entry]()

	for object := range l.effects.Objects {
		if c := l.claimants[object]; c != nil {
			l.recount(c)
		}
	}

	effects := l.effects
	l.effects = newEffects()
	if l.deadlines.Len() > 0 {
		effects.Next = l.deadlines.peek().at
	}
	return effects
}

// Steps counts the entries reviewed and the claims judged so far. It measures
// work without a clock.
func (l *Ledger) Steps() int { return l.steps }
