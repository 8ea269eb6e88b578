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

// NewBrake returns a brake. It starts on if an earlier leader left it so.
func NewBrake(limits policy.Brake, on bool) *Brake {
	return &Brake{settings: brakeSettings{limits: limits}, on: on}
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

// judge looks at the zone's sweep: the deletions that no edit of their holders explains.
// It lets them go ahead as a whole, or returns them.
func (b *Brake) judge(outbox ledger.Outbox, zone string, now time.Time) (_ *Braked, allowed bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	counts := outbox.Counts()
	question := brakeQuestion{b.settings, counts.SweepVersion}
	if question == b.asked {
		return b.braked, false
	}
	b.asked, b.braked = question, nil

	writes := outbox.Sweep()
	if len(writes) == 0 {
		b.on = false
		return nil, false
	}
	b.recent = slices.DeleteFunc(b.recent, func(s sweep) bool { return now.Sub(s.at) >= brakeWindow })
	next, braked := sweep{now, len(writes), counts.Owned}, newBraked(zone, writes)
	var twinned bool
	braked.Twin, twinned = outbox.Twin()
	switch {
	case braked.Token == b.settings.token && braked.Token != b.spent:
		b.on, b.spent, b.recent = false, braked.Token, nil
	case b.on || twinned || b.exceeds(next):
		b.on, b.braked = true, braked
		return braked, false
	case outbox.SweepAwaits():
		return nil, false
	default:
		b.recent = append(b.recent, next)
	}
	outbox.AllowSweep()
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

func newBraked(zone string, writes []*ledger.Write) *Braked {
	names := make([]record.Name, len(writes))
	for i, write := range writes {
		names[i] = write.Name
	}
	return &Braked{Token: Token(zone, names), Names: names}
}

// Token returns the token that allows the deletion of exactly these sorted names.
func Token(zone string, names []record.Name) string {
	sum := sha256.Sum256(fmt.Appendln(nil, zone, names))
	// The prefix keeps YAML from reading the token as a number.
	return fmt.Sprintf("delete-%d-%s", len(names), hex.EncodeToString(sum[:6]))
}
