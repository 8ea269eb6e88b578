package simulation

import (
	"errors"
	"flag"
	"fmt"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
)

var (
	histories = flag.Uint64("histories", 1000, "how many histories to run")
	only      = flag.Uint64("seed", 0, "run only this history, and print its steps")
)

// play runs one history. Its story is the steps, numbered.
func play(t *testing.T, seed uint64, without safeguard) (story func() string, breach error) {
	h, err := newHistory(seed, without)
	if err != nil {
		t.Fatal(err)
	}
	synctest.Test(t, func(*testing.T) { breach = h.run() })
	return func() string {
		var text strings.Builder
		for i, step := range h.steps {
			fmt.Fprintf(&text, "%4d %s\n", i+1, step())
		}
		return text.String()
	}, breach
}

func TestHistories(t *testing.T) {
	if *only != 0 {
		story, breach := play(t, *only, nothing)
		fmt.Print(story())
		if breach != nil {
			t.Fatal(breach)
		}
		return
	}
	shards := uint64(runtime.GOMAXPROCS(0))
	for shard := range shards {
		t.Run(fmt.Sprint(shard), func(t *testing.T) {
			t.Parallel()
			const most = 10
			failures := 0
			for seed := shard + 1; seed <= *histories && failures < most; seed += shards {
				if _, breach := play(t, seed, nothing); breach != nil {
					t.Errorf("%v\nreplay: go test ./test/simulation -run Histories -seed %d", breach, seed)
					failures++
				}
			}
		})
	}
}

func TestASeedIsAWholeHistory(t *testing.T) {
	for seed := range uint64(50) {
		first, _ := play(t, seed+1, nothing)
		second, _ := play(t, seed+1, nothing)
		if first() != second() {
			t.Fatalf("the seed %d gave two histories:\n%s\n%s", seed+1, first(), second())
		}
	}
}

func TestEachSafeguardIsMissed(t *testing.T) {
	for without, way := range map[safeguard]error{
		prerequisites:  errTrespass,
		syncGate:       errLost,
		holderRecovery: errTwoHolders,
	} {
		t.Run(string(without), func(t *testing.T) {
			for seed := range uint64(200) {
				_, breach := play(t, seed+1, without)
				if errors.Is(breach, way) {
					t.Logf("seed %d: %v", seed+1, breach)
					return
				}
			}
			t.Errorf("without %s, no history ended in %q", without, way)
		})
	}
}
