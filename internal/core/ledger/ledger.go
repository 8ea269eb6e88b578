// Package ledger decides who holds which name, and so which records each zone should
// have. docs/concepts/ledger.md explains it, with a state diagram and worked scenarios.
//
// It is pure: it has no client, clock or logger, and is not safe for concurrent use. Tell
// it what changed (claims, zones, namespaces, what a backend holds), then call Settle with
// the time. It looks only at the names that the changes touch, so one change costs the
// same in a zone of any size.
//
// Four structures carry the state:
//
//	claimant   one object's claim
//	entry      one name in one zone: what the backend has there, and which namespace has it
//	slot       one record type at that name, with its holder. The address types share a slot
//	binding    the link from a claimant to a slot, for sets that the zone's rules admit
//
// A binding either holds its slot or has a problem. The first to hold a slot is its
// holder, and the others share it.
//
// Other clusters are known by their shares in the backend. The ledger adds, changes and
// removes only its own: a write keeps theirs, and with them their targets.
package ledger

import (
	"hash/maphash"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/minheap"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// Ledger is the state of all zones and claims.
type Ledger struct {
	addressHold time.Duration
	now         time.Time

	zones map[string]*zone
	// views finds a zone by its view and domain.
	views map[string]map[record.Name]*zone
	// zonesUnder has the zones at and below each name, in all views. zonesVersion changes with any zone.
	zonesUnder   map[record.Name]sets.Set[*zone]
	zonesVersion int
	namespaces   map[string]*namespace
	claimants    map[record.Object]*claimant
	// synced has a key for each watched kind, and says whether all its claims are in.
	synced map[record.Kind]bool

	// partlyBound claimants ask for something that no zone admits, which any change to the
	// zones may put right.
	partlyBound sets.Set[*claimant]
	// incomplete slots are reviewed again when a kind is synced or a zone is first read.
	incomplete sets.Set[*slot]
	// awaiting lists incomplete slots under their stored holder, if the ledger does not know what that object asks for.
	awaiting map[*claimant]sets.Set[*slot]
	paused   sets.Set[*claimant]
	probes   map[Probe]*probeState
	// nameCounts has no class with a count of zero.
	nameCounts map[Class]int
	// addresses and references are empty unless a zone follows its targets or derives PTR records.
	addresses  addressTable
	references referenceIndex
	postponed  postponements

	// The work left for Settle.
	toReview      []*entry
	toOffer       []*probeQuota
	toAdmit       minheap.Heap[*claimant]
	changedQuotas []*quota
	toTransfer    transferQueue
	toRecheck     []*entry
	deadlines     minheap.Heap[deadline]
	toCompose     sets.Set[*entry]
	toDerive      []record.Object
	effects       Effects
	// trigger is what has led to this step.
	trigger claim.Trigger

	// ranks counts the acquisitions of slots so far.
	ranks int
	seed  maphash.Seed
	steps int
}

// Effects lists what may read differently since the last Settle.
type Effects struct {
	Objects    sets.Set[record.Object]
	Namespaces sets.Set[string]
	Zones      sets.Set[string]
	// Unstored has the zones with new Reservations, Handovers or ChildHolders, which a restart would lose
	// until they are stored, and how many of those each zone has.
	Unstored map[string]int
	// Probes are newly wanted.
	Probes []Probe
	// Postponed says that BindPostponed has work to do.
	Postponed bool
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
		zonesUnder:  map[record.Name]sets.Set[*zone]{},
		seed:        maphash.MakeSeed(),
		namespaces:  map[string]*namespace{"": newNamespace("", true)},
		claimants:   map[record.Object]*claimant{},
		synced:      map[record.Kind]bool{},
		partlyBound: sets.New[*claimant](),
		incomplete:  sets.New[*slot](),
		paused:      sets.New[*claimant](),
		probes:      map[Probe]*probeState{},
		nameCounts:  map[Class]int{},
		toAdmit:     minheap.Heap[*claimant]{Compare: byAge},
		deadlines:   minheap.Heap[deadline]{Compare: func(a, b deadline) int { return a.at.Compare(b.at) }},
		toCompose:   sets.New[*entry](),
		effects:     newEffects(),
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
		case len(l.postponed.contested) > 0:
			l.bindContested()
		case len(l.toReview) > 0:
			for _, e := range l.takeReviews() {
				l.review(e)
			}
		case len(l.toOffer) > 0:
			l.offerProbes(l.toOffer[0])
			l.toOffer = l.toOffer[1:]
		case l.toAdmit.Len() > 0:
			l.admit(l.toAdmit.Pop())
		case len(l.changedQuotas) > 0:
			l.retryChangedQuotas()
		case len(l.toTransfer.bases) > 0:
			l.tryTransfers(l.toTransfer.pop())
		case len(l.toRecheck) > 0:
			l.recheckVacancies()
		case l.deadlines.Len() > 0 && !l.deadlines.Peek().at.After(now):
			l.expire(l.deadlines.Pop())
		default:
			return l.conclude()
		}
	}
}

// conclude turns the new holders into writes. Doing that once, at the end, is what makes
// a handover one replacement.
func (l *Ledger) conclude() Effects {
	// Where a backend takes one name at a time, a new name should not wait for an old one to go.
	entries := byName(l.toCompose)
	for _, held := range []bool{true, false} {
		for _, e := range entries {
			if (e.firstHolder != nil) == held {
				l.compose(e)
				l.index(e)
				l.indexReferences(e)
				l.prune(e)
			}
		}
	}
	// A new set, since walking a cleared one costs as much as it did at its largest.
	l.toCompose = sets.New[*entry]()

	// Withdrawals and PTR records depend on what was composed, and can call for another round.
	l.judgeReferences()
	if l.followForwardNames(); len(l.toReview)+l.toAdmit.Len() > 0 {
		return l.Settle(l.now)
	}

	for object := range l.effects.Objects {
		if c := l.claimants[object]; c != nil {
			l.recount(c)
		}
	}
	effects := l.effects
	l.effects, l.trigger = newEffects(), claim.Trigger{}
	if l.deadlines.Len() > 0 {
		effects.Next = l.deadlines.Peek().at
	}
	effects.Next, effects.Postponed = l.references.nextHoldEnd(effects.Next), l.postponed.waiting.Len() > 0
	return effects
}

// Steps counts the entries reviewed, and the bindings made, checked and judged so far. It measures
// work without a clock.
func (l *Ledger) Steps() int { return l.steps }
