package publisher_test

import (
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/engine"
	"github.com/zonesmith/zonesmith/internal/publisher"
)

// abandon plants names of ours whose holders are gone.
func (f *fixture) abandon(labels ...string) {
	for _, label := range labels {
		f.Plant(ownedSet(label))
	}
}

// allow gives the brake a token, as the zone's annotation does.
func (f *fixture) allow(token string) {
	f.config.Brake.Configure(f.policy.Brake, token)
	f.publisher.Wake()
	f.pass(0)
}

func TestWhichSweepsAreBraked(t *testing.T) {
	for _, c := range []struct {
		wanted, abandoned int
		braked            bool
	}{
		{0, 2, false},
		{0, 3, true},
		{1, 10, false},
		{1, 11, true},
		{28, 12, false},
		{27, 12, true},
	} {
		test(t, func(f *fixture) {
			f.abandon(labels("wanted", c.wanted)...)
			f.abandon(labels("gone", c.abandoned)...)
			f.claim("192.0.2.1", labels("wanted", c.wanted)...)
			f.start()
			left := c.wanted
			if c.braked {
				left += c.abandoned
			}
			expect(f, fmt.Sprintf("%+v: braked", c), f.publisher.Status().Braked != nil, c.braked)
			expect(f, fmt.Sprintf("%+v: names", c), len(f.Sets()), left)
		})
	}
}

func TestWatchedDeletionsAreNeverBraked(t *testing.T) {
	test(t, func(f *fixture) {
		f.start()
		f.claim("192.0.2.1", labels("n", 50)...)
		f.update(func(tx engine.Tx) {
			for _, label := range labels("n", 50) {
				tx.SetClaims(edit(claim.Claim{Object: service(label)}))
			}
		})
		expect(f, "names", len(f.Sets()), 0)
	})
}

func TestOnlyItsTokenReleasesABrakedSet(t *testing.T) {
	test(t, func(f *fixture) {
		f.abandon(labels("gone", 20)...)
		f.start()
		first := f.publisher.Status().Braked.Token

		f.claim("192.0.2.2", labels("new", 100)...)
		f.pass(3 * time.Hour)
		f.allow("delete-everything")
		f.allow("")
		expect(f, "names", len(f.Sets()), 120)

		f.abandon(labels("more", 50)...)
		f.pass(resync)
		f.allow(first)
		expect(f, "names after the token of a smaller set", len(f.Sets()), 170)

		second := f.publisher.Status().Braked.Token
		f.allow(second)
		expect(f, "names", len(f.Sets()), 100)
		expect(f, "braked", f.publisher.Status().Braked, nil)

		f.abandon(labels("gone", 20)...)
		f.abandon(labels("more", 50)...)
		f.pass(resync)
		expect(f, "names after the same set again", len(f.Sets()), 170)
	})
}

func TestSmallSweepsAddUpOverAnHour(t *testing.T) {
	for gap, braked := range map[time.Duration]bool{resync: true, time.Hour: false} {
		test(t, func(f *fixture) {
			f.claim("192.0.2.1", labels("wanted", 5)...)
			f.start()
			for _, prefix := range []string{"a", "b"} {
				f.abandon(labels(prefix, 6)...)
				f.pass(gap)
			}
			expect(f, fmt.Sprint("braked after ", gap), f.publisher.Status().Braked != nil, braked)
		})
	}
}

func TestUndoingHalfOfAMistakeDoesNotDeleteTheRest(t *testing.T) {
	test(t, func(f *fixture) {
		f.abandon(labels("n", 8)...)
		f.start()
		for _, label := range labels("n", 8) {
			expect(f, "braked", f.publisher.Status().Braked != nil, true)
			f.claim("192.0.2.1", label)
		}
		expect(f, "writes", f.Writes(), 0)
		expect(f, "braked", f.publisher.Status().Braked, nil)

		f.abandon("stray")
		f.pass(resync)
		expect(f, "names after a small sweep", len(f.Sets()), 8)
	})
}

func TestHigherLimitsReleaseTheBrake(t *testing.T) {
	test(t, func(f *fixture) {
		f.abandon(labels("n", 12)...)
		f.claim("192.0.2.1", "n0")
		f.start()
		expect(f, "names", len(f.Sets()), 12)
		f.policy.Brake.Names = 11
		f.allow("")
		expect(f, "names", len(f.Sets()), 1)
	})
}

func TestHoldersThatComeBackDoNotFloodTheLog(t *testing.T) {
	test(t, func(f *fixture) {
		var log strings.Builder
		f.config.Log = slog.New(slog.NewTextHandler(&log, nil))
		f.abandon(labels("n", 200)...)
		f.start()
		for _, label := range labels("n", 150) {
			f.claim("192.0.2.1", label)
			f.pass(100 * time.Millisecond)
		}
		expect(f, "warnings in 15 s", strings.Count(log.String(), "Deletions are braked"), 2)
	})
}

func TestABrakeThatWasOnStaysOnWhileKindsAreListed(t *testing.T) {
	test(t, func(f *fixture) {
		f.abandon("gone")
		f.config.Brake = publisher.NewBrake(f.policy.Brake, "", "delete-20-0123456789ab")
		f.update(func(tx engine.Tx) { tx.SetSynced("Service", false) })
		f.start()
		expect(f, "undecided", f.publisher.Status().BrakeUndecided, true)
		f.update(func(tx engine.Tx) { tx.SetSynced("Service", true) })
		expect(f, "names", len(f.Sets()), 1)
		expect(f, "braked", f.publisher.Status().Braked != nil, true)
	})
}
