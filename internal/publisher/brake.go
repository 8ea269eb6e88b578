package publisher

import (
	"crypto/sha256"
	"encoding/hex"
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
	// smallestGuarded is the size from which a zone is never swept empty.
	smallestGuarded = 3
)

// Brake stops mass deletions in one zone. It outlives the zone's publishers, so
// that a new key or server does not make it forget.
type Brake struct {
	mu       sync.Mutex
	settings brakeSettings
	// on stays set until the sweep is empty, its token is given or the limits change.
	// Were what is left judged afresh, undoing half of a mistake could delete the rest.
	on bool
	// spent is the token that was used last. It stays in the zone's annotation, and
	// must not release the same names again on a later day.
	spent string
	// recent are the sweeps that were let by.
	recent []sweep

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
}

type sweep struct {
	at           time.Time
	names, owned int
}

// Braked is a set of deletions that waits for its token. It is never modified.
type Braked struct {
	Token string
	Names []record.Name
	// Twin is set if another zone may lead to the same records, and wants some of them.
	Twin string
}

// NewBrake returns a brake, which needs Configure. It starts on if an earlier leader left it so.
func NewBrake(on bool) *Brake { return &Brake{on: on} }

// Configure sets the limits, and the token that the admin has given, if any.
func (b *Brake) Configure(limits policy.Brake, token string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if token != b.spent {
		b.spent = ""
	}
	if b.braked != nil && limits != b.settings.limits {
		b.on = false
	}
	b.settings = brakeSettings{limits, token}
}

// judge looks at the zone's sweep: the deletions that no edit of their holders explains.
// It lets them go ahead as a whole, or returns them.
func (b *Brake) judge(l *ledger.Ledger, zone string, now time.Time) (_ *Braked, allowed bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	tally := l.Tally(zone)
	question := brakeQuestion{b.settings, tally.SweepVersion}
	if question == b.asked {
		return b.braked, false
	}
	b.asked, b.braked = question, nil

	wants := l.Sweep(zone)
	if len(wants) == 0 {
		b.on = false
		return nil, false
	}
	b.recent = slices.DeleteFunc(b.recent, func(s sweep) bool { return now.Sub(s.at) >= brakeWindow })
	next, braked := sweep{now, len(wants), tally.Owned}, newBraked(zone, wants)
	var twinned bool
	braked.Twin, twinned = l.Twin(zone)
	switch {
	case braked.Token == b.settings.token && braked.Token != b.spent:
		b.on, b.spent, b.recent = false, braked.Token, nil
	case b.on || twinned || b.exceeds(next):
		b.on, b.braked = true, braked
		return braked, false
	case l.SweepAwaits(zone):
		return nil, false
	default:
		b.recent = append(b.recent, next)
	}
	l.AllowSweep(zone)
	return nil, true
}

// exceeds measures the sweeps of the last hour against the zone at its largest.
func (b *Brake) exceeds(next sweep) bool {
	names, owned := next.names, next.owned
	for _, s := range b.recent {
		names, owned = names+s.names, max(owned, s.owned)
	}
	limits := b.settings.limits
	tooMany := names > limits.Names && 100*names > limits.Percent*owned
	empties := next.names >= next.owned && owned >= smallestGuarded
	return tooMany || empties
}

func newBraked(zone string, wants []*ledger.Want) *Braked {
	names := make([]record.Name, len(wants))
	for i, want := range wants {
		names[i] = want.Name
	}
	sum := sha256.Sum256(fmt.Appendln(nil, zone, names))
	// The prefix keeps YAML from reading the token as a number.
	return &Braked{Token: fmt.Sprintf("delete-%d-%s", len(names), hex.EncodeToString(sum[:6])), Names: names}
}
