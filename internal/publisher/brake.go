package publisher

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/zonesmith/zonesmith/internal/core/ledger"
	"github.com/zonesmith/zonesmith/internal/core/policy"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

const (
	// brakeWindow is how long a sweep counts against the next.
	brakeWindow = time.Hour
	// brakeWarningInterval bounds how often the log tells of a zone's braked deletions, which change
	// with each holder that comes back.
	brakeWarningInterval = 10 * time.Second
	// smallestGuarded is the number of names from which a zone is never swept empty.
	smallestGuarded = 3
)

// Brake stops mass deletions in one zone. It outlives the zone's publishers, so
// that a new key or server does not make it forget.
type Brake struct {
	mu       sync.Mutex
	settings brakeSettings
	// on stays set until the sweep is known to be empty, its token is given or the limits change.
	// Were what is left judged afresh, undoing half of a mistake could delete the rest.
	on bool
	// spent is a token that stays in the zone's annotation after it was used. It must not
	// release the same sets again on a later day.
	spent string
	// recent are the sweeps that were let by.
	recent []pastSweep

	// braked is what judge last found, and stands for as long as its inputs are those in asked.
	asked  brakeQuestion
	braked *Braked
}

type brakeSettings struct {
	limits policy.Brake
	token  string
}

type brakeQuestion struct {
	brakeSettings
	sweepVersion int
	sweepKnown   bool
}

// scope is what the limits apply to: the whole zone, or one namespace's part of it.
type scope struct {
	wholeZone bool
	namespace string
}

// loss is what a sweep takes from a scope, and what the scope had.
type loss struct{ lost, had ledger.Usage }

type pastSweep struct {
	at     time.Time
	losses map[scope]loss
}

// Braked is a set of deletions that waits for its token. It is never modified.
type Braked struct {
	Token string
	// Names would each lose some or all of their record sets, and Sets counts those.
	Names []record.Name
	Sets  int
	// Twin is set if another zone may lead to the same records, and wants some of them.
	Twin string
}

// NewBrake returns a brake, given the token in the zone's annotation and the one that an earlier
// leader was waiting for, if any. With the latter the brake starts on. Any other token than that
// one was given to an earlier leader, and counts as used.
func NewBrake(limits policy.Brake, given, awaited string) *Brake {
	b := &Brake{settings: brakeSettings{limits, given}, on: awaited != ""}
	if given != awaited {
		b.spent = given
	}
	return b
}

// Configure sets the limits, and the token that the admin has given, if any.
func (b *Brake) Configure(limits policy.Brake, token string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if token != b.spent {
		b.spent = ""
	}
	if limits != b.settings.limits {
		b.on = false
	}
	b.settings = brakeSettings{limits, token}
}

// Braked returns the deletions that the brake held back when it last looked, or nil.
func (b *Brake) Braked() *Braked {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.braked
}

// Undecided reports whether the brake is on with nothing to hold yet, because a kind is still being
// listed. What the zone's status says of it must then stand, for the next leader.
func (b *Brake) Undecided() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.on && b.braked == nil
}

// judge looks at the zone's sweep: the deletions that no edit of their holders explains.
// It lets them go ahead as a whole, or holds them back.
func (b *Brake) judge(outbox ledger.Outbox, zone string, now time.Time) (allowed bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	question := brakeQuestion{b.settings, outbox.Counts().SweepVersion, outbox.SweepKnown()}
	if question == b.asked {
		return false
	}
	b.asked, b.braked = question, nil
	deletions := outbox.Sweep()
	if len(deletions) == 0 {
		b.on = b.on && !question.sweepKnown
		return false
	}

	b.recent = slices.DeleteFunc(b.recent, func(s pastSweep) bool { return now.Sub(s.at) >= brakeWindow })
	losses := lossesOf(outbox, deletions)
	first, again := tokens(zone, deletions)
	twin, twinned := outbox.Twin()
	switch given := b.settings.token; {
	case given != b.spent && (given == first || given == again):
		b.on, b.spent, b.recent = false, given, nil
	case b.on || twinned || b.exceeds(losses):
		b.on, b.braked = true, &Braked{Token: first, Sets: losses[scope{wholeZone: true}].lost.Sets, Twin: twin}
		if given == first {
			b.braked.Token = again
		}
		for _, d := range deletions {
			b.braked.Names = append(b.braked.Names, d.Name)
		}
		return false
	case outbox.SweepAwaits():
		return false
	default:
		b.recent = append(b.recent, pastSweep{now, losses})
	}
	outbox.AllowSweep()
	return true
}

func lossesOf(outbox ledger.Outbox, deletions []ledger.Deletion) map[scope]loss {
	losses := map[scope]loss{}
	add := func(to scope, had ledger.Usage, d ledger.Deletion) {
		lost := losses[to].lost
		losses[to] = loss{ledger.Usage{Names: lost.Names + 1, Sets: lost.Sets + len(d.Sets)}, had}
	}
	for _, d := range deletions {
		add(scope{wholeZone: true}, outbox.Counts().Owned, d)
		add(scope{namespace: d.Namespace}, outbox.Usage(d.Namespace), d)
	}
	return losses
}

// exceeds measures the sweeps of the last hour against each scope at its largest. It counts
// both the sets and the names that lose one, since either share can be small while the other is not.
func (b *Brake) exceeds(losses map[scope]loss) bool {
	limits := b.settings.limits
	tooMany := func(lost, had int) bool { return lost > limits.Names && 100*lost > limits.Percent*had }
	for of, next := range losses {
		if !of.wholeZone && !limits.PerNamespace {
			continue
		}
		lost, had := next.lost, next.had
		for _, past := range b.recent {
			earlier := past.losses[of]
			lost = ledger.Usage{Names: lost.Names + earlier.lost.Names, Sets: lost.Sets + earlier.lost.Sets}
			had = ledger.Usage{Names: max(had.Names, earlier.had.Names), Sets: max(had.Sets, earlier.had.Sets)}
		}
		empties := next.lost.Sets >= next.had.Sets && had.Names >= smallestGuarded
		if empties || tooMany(lost.Names, had.Names) || tooMany(lost.Sets, had.Sets) {
			return true
		}
	}
	return false
}

// tokens returns the two tokens that allow exactly these deletions. The second is for when the
// first is in the zone's annotation already, because the same deletions were allowed before.
func tokens(zone string, deletions []ledger.Deletion) (first, again string) {
	var items []string
	for _, d := range deletions {
		if d.Whole {
			items = append(items, string(d.Name))
			continue
		}
		for _, set := range d.Sets {
			items = append(items, fmt.Sprint(set.Key()))
		}
	}
	sum := sha256.Sum256(fmt.Appendln(nil, zone, items))
	// The prefix keeps YAML from reading the token as a number.
	return fmt.Sprintf("delete-%d-%x", len(deletions), sum[:6]), fmt.Sprintf("delete-%d-%x", len(deletions), sum[6:12])
}
