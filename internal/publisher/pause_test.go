package publisher_test

import (
	"testing"
	"time"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/backend/memory"
	"github.com/zonesmith/zonesmith/internal/core/ledger"
)

func (f *fixture) setPaused(paused bool) {
	f.policy.Paused = paused
	f.setZone()
}

func (f *fixture) held() (held int) {
	f.engine.View(func(l ledger.Reader) { held = l.ZoneCounts(f.policy.Name).Held })
	return held
}

func TestAPausedZoneCountsOnlyRealChanges(t *testing.T) {
	test(t, func(f *fixture) {
		f.Plant(ownedSet("same"), ownedSet("moved"))
		f.setPaused(true)
		f.claim("192.0.2.1", "same")
		f.claim("192.0.2.2", append(labels("new", 2000), "moved")...)
		f.start()
		f.pass(2 * resync)
		expect(f, "writes", f.Writes(), 0)
		expect(f, "held", f.held(), 2001)
		expect(f, "same", f.cause("same"), v1alpha1.CausePublished)
		expect(f, "moved", f.cause("moved"), v1alpha1.CausePaused)

		f.setPaused(false)
		expect(f, "held", f.held(), 0)
		expect(f, "moved", f.address("moved"), "192.0.2.2")
		expect(f, "moved", f.cause("moved"), v1alpha1.CausePublished)
	})
}

func TestAPauseStopsAWriteThatWaitsForItsAccount(t *testing.T) {
	test(t, func(f *fixture) {
		sibling := newFixture(f.t)
		sibling.config.Accounts = f.config.Accounts
		f.traits.Account, sibling.traits.Account = "one", "one"
		f.start()
		sibling.start()
		sibling.onWrite(func(memory.Call) error { return &backend.ThrottledError{RetryAfter: time.Minute} })
		sibling.claim("192.0.2.1", "web")
		sibling.Intercept(nil)

		f.claim("192.0.2.1", "web")
		f.setPaused(true)
		f.pass(2 * time.Minute)
		expect(f, "writes", f.Writes(), 0)
		expect(f, "held", f.held(), 1)
	})
}
