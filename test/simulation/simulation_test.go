package simulation

import (
	"errors"
	"flag"
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"
	"testing"
	"testing/synctest"
)

var (
	histories = flag.Uint64("histories", 1000, "how many histories to run")
	first     = flag.Uint64("first", 1, "the seed of the first history")
	failures  = flag.Int("failures", 10, "how many failures each processor reports before it stops")
	only      = flag.Uint64("seed", 0, "run only this history, and print its steps, or the fewest of them that fail in the same way")
)

func TestMain(m *testing.M) {
	// A history needs little memory and makes much garbage, so by default the collector would run all the time.
	debug.SetGCPercent(800)
	m.Run()
}

func play(t *testing.T, seed uint64, without safeguard, script ...draw) *history {
	h, err := newHistory(seed, without)
	if err != nil {
		t.Fatal(err)
	}
	h.script = script
	synctest.Test(t, func(*testing.T) { h.run() })
	return h
}

func (h *history) story() string {
	var text strings.Builder
	fmt.Fprintf(&text, "%+v\n", h.world)
	for i, step := range h.steps {
		fmt.Fprintf(&text, "%4d %s\n", i+1, step())
	}
	return text.String() + strings.Join(h.lastVerdicts, "")
}

// noteLastVerdicts keeps what the objects were told when the history ended.
func (h *history) noteLastVerdicts(l *leader) {
	for _, object := range objects {
		for _, v := range l.told[object].Verdicts {
			h.lastVerdicts = append(h.lastVerdicts, fmt.Sprintf(" end %s's %s is told of %s: %s %s\n", l.cluster, object, v.Name, v.Cause, v.Message))
		}
	}
}

func TestHistories(t *testing.T) {
	if *only != 0 {
		h := shrink(t, *only)
		fmt.Print(h.story())
		if h.judge.breach != nil {
			t.Fatal(h.judge.breach)
		}
		return
	}
	shards := uint64(runtime.GOMAXPROCS(0))
	for shard := range shards {
		t.Run(fmt.Sprint(shard), func(t *testing.T) {
			t.Parallel()
			failed := 0
			for seed := *first + shard; seed < *first+*histories && failed < *failures; seed += shards {
				if breach := play(t, seed, nothing).judge.breach; breach != nil {
					t.Errorf("%v\nreplay: go test ./test/simulation -run Histories -seed %d", breach, seed)
					failed++
				}
			}
		})
	}
}

// In this history a name moves into a child zone while one of its holders is unlisted, and
// another has an invalid target. The ledger must stop trying to give that one its slot back.
func TestAMovedHolderThatCannotStayLetsTheLedgerSettle(t *testing.T) {
	if breach := play(t, 51578, nothing).judge.breach; breach != nil {
		t.Fatal(breach)
	}
}

// In these histories a leader stops before it has written all the names that move into a new child zone.
func TestAMoveThatIsCutShortLosesNoName(t *testing.T) {
	for _, seed := range []uint64{16764, 31225, 49591} {
		if breach := play(t, seed, nothing).judge.breach; breach != nil {
			t.Errorf("seed %d: %v", seed, breach)
		}
	}
}

func TestASeedIsAWholeHistory(t *testing.T) {
	for seed := range uint64(100) {
		if one, other := play(t, seed+1, nothing).story(), play(t, seed+1, nothing).story(); one != other {
			t.Fatalf("the seed %d gave two histories:\n%s\n%s", seed+1, one, other)
		}
	}
}

func TestEachSafeguardIsMissed(t *testing.T) {
	for without, way := range map[safeguard]error{
		prerequisites:    errTrespass,
		syncGate:         errLost,
		holderRecovery:   errTwoHolders,
		deletionBrake:    errUnbraked,
		malformedSets:    errNoReason,
		upsertOnlyPolicy: errNoReason,
		adoptionConsent:  errTrespass,
		zonePause:        errPaused,
		objectPause:      errLost,
		transferConsent:  errNoReason,
	} {
		t.Run(string(without), func(t *testing.T) {
			for seed := range uint64(1000) {
				if breach := play(t, seed+1, without).judge.breach; errors.Is(breach, way) {
					t.Logf("seed %d: %v", seed+1, breach)
					return
				}
			}
			t.Errorf("without %s, no history ended in %q", without, way)
		})
	}
}
