package publisher_test

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/backend/memory"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/ledger"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/engine"
)

func TestAChangeCostsOneWriteAtOnceAndRestCostsNone(t *testing.T) {
	test(t, func(f *fixture) {
		f.SetMinTTL(600)
		f.start()
		f.claim("192.0.2.1", "web")
		expect(f, "the address", f.address("web"), "192.0.2.1")
		expect(f, "the TTL", f.Sets()[0].TTL, 600)
		expect(f, "the cause", f.cause("web"), v1alpha1.CausePublished)
		expect(f, "reads", f.Reads(), 1)

		f.pass(3 * resync)
		expect(f, "writes", f.Writes(), 1)
		expect(f, "reads", f.Reads(), 4)
	})
}

func TestWhatQueuesUpDuringAWriteIsBatched(t *testing.T) {
	test(t, func(f *fixture) {
		f.start()
		proceed := make(chan struct{})
		f.onWrite(func(call memory.Call) error {
			<-proceed
			return call.Proceed()
		})
		f.claim("192.0.2.1", "first")
		expect(f, "the cause", f.cause("first"), v1alpha1.CauseWriting)
		for _, label := range labels("n", 150) {
			f.claim("192.0.2.1", label)
		}
		f.claim("192.0.2.2", "first")
		close(proceed)
		f.pass(0)
		expect(f, "names", len(f.Sets()), 151)
		expect(f, "the address", f.address("first"), "192.0.2.2")
		expect(f, "writes", f.Writes(), 3)
	})
}

func TestNothingIsWrittenToAZoneThatCannotBeRead(t *testing.T) {
	for err, reason := range map[error]string{
		backend.ErrReadRefused:    v1alpha1.ReasonTransferRefused,
		backend.ErrCredentials:    v1alpha1.ReasonBadCredentials,
		backend.ErrUnreachable:    v1alpha1.ReasonServerUnreachable,
		backend.ErrNoZone:         v1alpha1.ReasonZoneNotFound,
		&backend.ThrottledError{}: v1alpha1.ReasonThrottled,
		errors.New("cut short"):   v1alpha1.ReasonBackendError,
	} {
		test(t, func(f *fixture) {
			f.Plant(ownedSet("deleted"))
			f.failReads(err)
			f.start()
			f.claim("192.0.2.1", "web")
			f.pass(time.Hour)
			expect(f, "writes", f.Writes(), 0)
			expect(f, "the reason", f.reason(), reason)
			expect(f, "the cause", f.cause("web"), v1alpha1.CauseBackendError)

			f.Intercept(nil)
			f.pass(time.Minute)
			expect(f, "the reason", f.reason(), "")
			expect(f, "the cause", f.cause("web"), v1alpha1.CausePublished)
			expect(f, "the deleted Service's address", f.address("deleted"), "")
		})
	}
}

func TestRetriesBackOffWithJitter(t *testing.T) {
	test(t, func(f *fixture) {
		var gaps []time.Duration
		last := time.Now()
		f.Intercept(func(context.Context, memory.Call) error {
			gaps, last = append(gaps, time.Since(last)), time.Now()
			return backend.ErrUnreachable
		})
		f.start()
		f.pass(10 * time.Minute)
		for i, gap := range gaps[1:] {
			most := min(100*time.Millisecond<<min(i, 20), 30*time.Second)
			expect(f, fmt.Sprintf("gap %d of %s is within half of %s", i, gap, most), most/2 <= gap && gap <= most, true)
		}
		expect(f, "the last gaps differ", gaps[len(gaps)-1] != gaps[len(gaps)-2], true)
	})
}

func TestAFailingResyncStopsNoWrite(t *testing.T) {
	test(t, func(f *fixture) {
		f.start()
		f.failReads(backend.ErrReadRefused)
		f.pass(resync)
		f.claim("192.0.2.1", "web")
		expect(f, "the cause", f.cause("web"), v1alpha1.CausePublished)
		expect(f, "the reason", f.reason(), v1alpha1.ReasonTransferRefused)
		f.Intercept(nil)
		f.pass(time.Minute)
		expect(f, "the reason", f.reason(), "")
	})
}

func TestAWriteWhoseReplyIsLostIsNotMadeTwice(t *testing.T) {
	test(t, func(f *fixture) {
		f.start()
		f.onWrite(func(call memory.Call) error { return errors.Join(call.Proceed(), context.DeadlineExceeded) })
		f.claim("192.0.2.1", "web")
		expect(f, "the cause", f.cause("web"), v1alpha1.CauseWriting)
		f.pass(time.Second)
		expect(f, "the cause", f.cause("web"), v1alpha1.CausePublished)
		expect(f, "writes", f.Writes(), 1)
	})
}

func TestOneBadNameHurtsOnlyItself(t *testing.T) {
	for _, err := range []error{backend.ErrRefused, backend.ErrStale} {
		test(t, func(f *fixture) {
			f.start()
			var calls atomic.Int32
			f.onWrite(func(call memory.Call) error {
				if calls.Add(1); touches(call, "n17") {
					return err
				}
				return call.Proceed()
			})
			f.claim("192.0.2.1", labels("n", 64)...)
			expect(f, "names", len(f.Sets()), 63)
			expect(f, "the cause", f.cause("n17"), v1alpha1.CauseBackendRefused)
			expect(f, "the reason", f.reason(), "")
			expect(f, fmt.Sprint(calls.Load(), " calls are at most 15"), calls.Load() <= 15, true)

			f.pass(time.Hour)
			expect(f, fmt.Sprint(calls.Load(), " calls in an hour are at most 75"), calls.Load() <= 75, true)
			f.Intercept(nil)
			f.pass(resync)
			expect(f, "the cause", f.cause("n17"), v1alpha1.CausePublished)
		})
	}
}

func TestARecordMadeAMomentAgoIsNeitherOverwrittenNorJoined(t *testing.T) {
	test(t, func(f *fixture) {
		f.start()
		f.Plant(addressSet("web", "198.51.100.9"))
		f.claim("192.0.2.1", "web", "other")
		expect(f, "the address", f.address("web"), "198.51.100.9")
		expect(f, "the cause", f.cause("web"), v1alpha1.CauseNameTaken)
		expect(f, "the other's cause", f.cause("other"), v1alpha1.CausePublished)
	})
}

func TestDriftIsRepairedAtResyncOrWhenToldOf(t *testing.T) {
	test(t, func(f *fixture) {
		f.start()
		f.claim("192.0.2.1", "web")
		f.Remove("web.example.com", record.A)
		f.pass(resync)
		expect(f, "the address", f.address("web"), "192.0.2.1")
		f.Remove("web.example.com", record.A)
		f.publisher.Reread()
		f.pass(0)
		expect(f, "the address", f.address("web"), "192.0.2.1")
	})
}

func TestADryRunNeverReachesApply(t *testing.T) {
	test(t, func(f *fixture) {
		f.config.DryRun = true
		f.Plant(ownedSet("deleted"))
		calls := 0
		f.onWrite(func(memory.Call) error { calls++; return nil })
		f.start()
		f.claim("192.0.2.1", "web")
		f.update(func(tx engine.Tx) { tx.SetClaims(edit(claim.Claim{Object: service("web")})) })
		f.pass(3 * resync)
		expect(f, "calls of Apply", calls, 0)
	})
}

func TestZonesOfOneAccountShareItsBudget(t *testing.T) {
	test(t, func(f *fixture) {
		sibling, stranger := newFixture(f.t), newFixture(f.t)
		for g, account := range map[*fixture]string{f: "one", sibling: "one", stranger: "another"} {
			g.config.Accounts = f.config.Accounts
			g.traits.Account, g.traits.CallsPerSecond, g.traits.MaxChanges = account, 5, 1
			g.claim("192.0.2.1", labels("n", 100)...)
			g.start()
		}
		f.pass(10*time.Second + time.Millisecond)
		expect(f, "calls of the shared account", f.Reads()+f.Writes()+sibling.Reads()+sibling.Writes(), 51)
		expect(f, "calls of the other", stranger.Reads()+stranger.Writes(), 51)
	})
}

func TestPagesDrawOnTheAccountsBudget(t *testing.T) {
	test(t, func(f *fixture) {
		f.traits.CallsPerSecond, f.traits.Pace = 5, &backend.Pace{}
		f.start()
		began := time.Now()
		for range 10 {
			if err := f.traits.Pace.Wait(f.t.Context()); err != nil {
				f.t.Fatal(err)
			}
		}
		expect(f, "the time for ten more pages", time.Since(began), 2*time.Second)
	})
}

func TestAThrottleIsWaitedOutByTheWholeAccount(t *testing.T) {
	test(t, func(f *fixture) {
		sibling := newFixture(f.t)
		sibling.config.Accounts = f.config.Accounts
		f.traits.Account, sibling.traits.Account = "one", "one"
		f.start()
		sibling.start()
		f.onWrite(func(memory.Call) error { return &backend.ThrottledError{RetryAfter: time.Minute} })
		f.claim("192.0.2.1", "web")
		f.Intercept(nil)
		sibling.claim("192.0.2.1", "web")
		f.pass(time.Minute - time.Second)
		expect(f, "writes", f.Writes()+sibling.Writes(), 0)
		f.pass(time.Second)
		expect(f, "writes", f.Writes()+sibling.Writes(), 2)
		expect(f, "reads", f.Reads(), 1)
	})
}

func TestClaimantsAreNotToldOfABlip(t *testing.T) {
	test(t, func(f *fixture) {
		f.failReads(backend.ErrUnreachable)
		f.claim("192.0.2.1", "web")
		f.start()
		f.pass(2 * time.Second)
		expect(f, "the reason", f.reason(), v1alpha1.ReasonServerUnreachable)
		expect(f, "the cause", f.cause("web"), v1alpha1.CauseSyncing)
	})
}

func TestRacesLostFarApartDoNotAddUp(t *testing.T) {
	test(t, func(f *fixture) {
		f.start()
		for _, label := range labels("n", 5) {
			f.Plant(addressSet(label, "198.51.100.9"))
			f.claim("192.0.2.1", label)
			expect(f, "the cause", f.cause(label), v1alpha1.CauseNameTaken)
		}
	})
}

func TestARefusedDeletionIsKnown(t *testing.T) {
	test(t, func(f *fixture) {
		f.Plant(ownedSet("deleted"))
		f.onWrite(func(memory.Call) error { return backend.ErrRefused })
		f.start()
		f.engine.View(func(l ledger.Reader) {
			expect(f, "undeletable", fmt.Sprint(l.Undeletable(f.config.Zone)), "[deleted.example.com]")
		})
	})
}
