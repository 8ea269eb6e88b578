package publisher_test

import (
	"fmt"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/zonesmith/zonesmith/internal/backend/memory"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/engine"
)

func (f *fixture) claimAllNames(address string) { f.claimAllNamesIn("noisy", "noise", address) }

// claimAllNamesIn has a namespace ask for as many names as one object can.
func (f *fixture) claimAllNamesIn(namespace, prefix, address string) {
	greedy := claim.Claim{Object: record.Object{Kind: "Service", Namespace: namespace, Name: "greedy"}}
	for _, label := range labels(prefix, claim.MaxNames) {
		s := addressSet(label, address)
		greedy.Requests = append(greedy.Requests, claim.Request{Name: s.Name, Sets: []record.Set{s}})
	}
	f.update(func(tx engine.Tx) { tx.SetClaims(edit(greedy)) })
}

func TestANamespaceCannotStarveAnother(t *testing.T) {
	for _, batch := range []int{1, 100} {
		t.Run(fmt.Sprint("batches of ", batch), func(t *testing.T) {
			test(t, func(f *fixture) {
				f.traits.MaxChanges = batch
				f.addNamespace("noisy")
				f.onWrite(func(call memory.Call) error {
					time.Sleep(time.Second)
					return call.Proceed()
				})
				f.start()

				for round := range 5 {
					f.claimAllNames(fmt.Sprint("198.51.100.", round))

					address := fmt.Sprint("192.0.2.", round)
					f.claim(address, "web")
					f.pass(2 * time.Second)
					expect(f, "the address after the write under way and one more", f.address("web"), address)
				}

				f.pass(claim.MaxNames * time.Second)
				for _, label := range []string{"noise0", "noise999"} {
					expect(f, "the noisy namespace's last address", f.address(label), "198.51.100.4")
				}
			})
		})
	}
}

func TestABacklogYieldsWhileOthersWriteIfEachWriteIsACall(t *testing.T) {
	test(t, func(f *fixture) {
		f.traits.MaxChanges, f.traits.Unbatched = 32, true
		f.addNamespace("noisy")
		var sizes []int
		f.onWrite(func(call memory.Call) error {
			sizes = append(sizes, len(call.Changes))
			time.Sleep(10 * time.Millisecond)
			return call.Proceed()
		})
		f.start()
		f.claimAllNames("198.51.100.1")
		f.pass(105 * time.Millisecond)
		f.claim("192.0.2.1", "web")
		f.pass(400 * time.Millisecond)
		expect(f, "sizes of the batches: alone, beside another's write, just after it, and alone again", fmt.Sprint(slices.Compact(sizes)), "[8 2 1 8]")
	})
}

func TestABacklogThatYieldsLeavesTheBackendIdleAndDelaysNobody(t *testing.T) {
	test(t, func(f *fixture) {
		f.traits.MaxChanges, f.traits.Unbatched = 32, true
		f.addNamespace("noisy")
		var changes int
		f.onWrite(func(call memory.Call) error {
			changes += len(call.Changes)
			return call.Proceed()
		})
		f.start()
		f.claim("192.0.2.1", "web")
		f.pass(time.Millisecond)
		f.claimAllNames("198.51.100.1")
		f.pass(90 * time.Millisecond)
		expect(f, "changes: the other's, and one each 20 ms", changes, 1+5)

		f.claim("192.0.2.2", "web")
		f.pass(time.Millisecond)
		expect(f, "the address, between two turns of the backlog", f.address("web"), "192.0.2.2")
		f.pass(300 * time.Millisecond)
		expect(f, "changes, once nobody else writes", changes, 2+claim.MaxNames)
	})
}

func TestBacklogsYieldThoughEachHasFewWritesInABatch(t *testing.T) {
	test(t, func(f *fixture) {
		f.traits.MaxChanges, f.traits.Unbatched = 32, true
		namespaces := labels("noisy", 4)
		for _, namespace := range namespaces {
			f.addNamespace(namespace)
		}
		var changes atomic.Int64
		f.onWrite(func(call memory.Call) error {
			changes.Add(int64(len(call.Changes)))
			return call.Proceed()
		})
		f.start()
		f.claim("192.0.2.1", "web")
		f.pass(time.Millisecond)
		for _, namespace := range namespaces {
			f.claimAllNamesIn(namespace, namespace+"-", "198.51.100.1")
		}
		f.pass(30 * time.Millisecond)
		changes.Store(0)
		f.pass(100 * time.Millisecond)
		expect(f, "changes: one of each namespace each 20 ms", changes.Load(), 4*5)
	})
}

func TestABacklogDoesNotYieldToItsOwnNamespace(t *testing.T) {
	test(t, func(f *fixture) {
		f.traits.MaxChanges, f.traits.Unbatched = 32, true
		var sizes []int
		f.onWrite(func(call memory.Call) error {
			sizes = append(sizes, len(call.Changes))
			return call.Proceed()
		})
		f.start()
		f.claim("192.0.2.1", "web")
		f.pass(time.Millisecond)
		f.claim("192.0.2.1", labels("more", 20)...)
		f.pass(time.Millisecond)
		expect(f, "sizes of the batches", fmt.Sprint(sizes), "[1 8 8 4]")
	})
}
