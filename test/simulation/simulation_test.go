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

func play(t *testing.T, seed uint64, without safeguard) *history {
	h, err := newHistory(seed, without)
	if err != nil {
		t.Fatal(err)
	}
	synctest.Test(t, func(*testing.T) { h.run() })
	return h
}

func (h *history) story() string {
	var text strings.Builder
	for i, step := range h.steps {
		fmt.Fprintf(&text, "%4d %s\n", i+1, step())
	}
	return text.String()
}

func TestHistories(t *testing.T) {
	if *only != 0 {
		h := play(t, *only, nothing)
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
			const most = 10
			failures := 0
			for seed := shard + 1; seed <= *histories && failures < most; seed += shards {
				if breach := play(t, seed, nothing).judge.breach; breach != nil {
					t.Errorf("%v\nreplay: go test ./test/simulation -run Histories -seed %d", breach, seed)
					failures++
				}
			}
		})
	}
}

func TestASeedIsAWholeHistory(t *testing.T) {
	for seed := range uint64(50) {
		if first, second := play(t, seed+1, nothing).story(), play(t, seed+1, nothing).story(); first != second {
			t.Fatalf("the seed %d gave two histories:\n%s\n%s", seed+1, first, second)
		}
	}
}

func TestClustersComeToShareNames(t *testing.T) {
	pools := 0
	for seed := range uint64(100) {
		if play(t, seed+1, nothing).judge.pooled {
			pools++
		}
	}
	if pools < 10 {
		t.Errorf("only %d histories of 100 pool a name between clusters, which leaves shares hardly tested", pools)
	}
	t.Logf("%d histories of 100 pool a name between clusters", pools)
}

func TestEachSafeguardIsMissed(t *testing.T) {
	for without, way := range map[safeguard]error{
		prerequisites:  errTrespass,
		syncGate:       errLost,
		holderRecovery: errTwoHolders,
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
