package publisher_test

import (
	"context"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/engine"
	"github.com/zonesmith/zonesmith/internal/publisher"
)

// plantByHand gives each label a record with no owner.
func (f *fixture) plantByHand(labels ...string) {
	for _, label := range labels {
		f.Plant(addressSet(label, "198.51.100.1"))
	}
}

// serial is a backend's cheap check for changes.
type serial struct {
	moved  atomic.Bool
	checks atomic.Int64
}

func (f *fixture) giveSerial() *serial {
	s := &serial{}
	f.traits.Changed = func(context.Context) (bool, error) {
		s.checks.Add(1)
		return s.moved.Swap(false), nil
	}
	return s
}

func TestABlockedNameCostsChecksAndIsPublishedSoonAfterItIsFree(t *testing.T) {
	test(t, func(f *fixture) {
		serial := f.giveSerial()
		f.plantByHand("web")
		f.start()
		f.pass(time.Minute)
		expect(f, "checks while nothing waits", serial.checks.Load(), 0)

		f.claim("192.0.2.1", "web")
		f.pass(5 * time.Minute)
		expect(f, "checks", serial.checks.Load(), 100)
		expect(f, "reads", f.Reads(), 1)

		f.Remove("web.example.com", record.A)
		serial.moved.Store(true)
		f.pass(3 * time.Second)
		expect(f, "address", f.address("web"), "192.0.2.1")
		f.pass(time.Minute)
		expect(f, "checks in the end", serial.checks.Load(), 101)
	})
}

func TestAFailedCheckIsFollowedByARead(t *testing.T) {
	test(t, func(f *fixture) {
		f.traits.Changed = func(context.Context) (bool, error) { return false, backend.ErrUnreachable }
		f.plantByHand("web")
		f.start()
		f.claim("192.0.2.1", "web")
		f.Remove("web.example.com", record.A)
		f.pass(3 * time.Second)
		expect(f, "address", f.address("web"), "192.0.2.1")
	})
}

func TestWithoutACheckTheZoneIsReadAtLeastOnceAMinute(t *testing.T) {
	test(t, func(f *fixture) {
		f.plantByHand("web")
		f.start()
		f.claim("192.0.2.1", "web")
		f.pass((8 + 16 + 32) * time.Second)
		expect(f, "reads while the pauses grow", f.Reads(), 1+3)
		f.pass(time.Hour)
		expect(f, "reads an hour later", f.Reads(), 1+3+60)

		f.Remove("web.example.com", record.A)
		f.pass(time.Minute)
		expect(f, "address", f.address("web"), "192.0.2.1")
		before := f.Reads()
		f.pass(resync - time.Second)
		expect(f, "reads once nothing waits", f.Reads(), before)
	})
}

func TestAWatchedZoneIsNotPolled(t *testing.T) {
	test(t, func(f *fixture) {
		f.traits.Watched = true
		f.plantByHand("web")
		f.start()
		f.claim("192.0.2.1", "web")
		f.pass(resync - time.Second)
		expect(f, "reads", f.Reads(), 1)
	})
}

func TestMoreBlockedNamesCostNoMoreChecks(t *testing.T) {
	test(t, func(f *fixture) {
		serial, names := f.giveSerial(), labels("web", 2000)
		f.plantByHand(names...)
		f.start()
		for i := range 20 {
			f.claim("192.0.2.1", names[100*i:100*(i+1)]...)
			f.pass(1500 * time.Millisecond)
		}
		expect(f, "the last name's cause", f.cause("web1999"), v1alpha1.CauseNameTaken)
		expect(f, "checks", serial.checks.Load(), 10)
	})
}

func TestAskingAgainAndAgainDoesNotKeepThePausesShort(t *testing.T) {
	test(t, func(f *fixture) {
		f.plantByHand("web", "api")
		f.start()
		f.claim("192.0.2.1", "web")
		for range time.Hour / (5 * time.Second) {
			f.update(func(tx engine.Tx) { tx.SetClaims(edit(claim.Claim{Object: service("api")})) })
			f.claim("192.0.2.1", "api")
			f.pass(5 * time.Second)
		}
		if reads := f.Reads(); reads > 80 {
			t.Errorf("%d reads in an hour, where one name that waits costs 63", reads)
		}
	})
}

func TestPollsLeaveMostOfAnAccountsBudgetToWrites(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		accounts := &publisher.Accounts{}
		var zones []*fixture
		for range 30 {
			f := newFixture(t)
			f.config.Accounts, f.traits.Account, f.traits.CallsPerSecond = accounts, "shared", 1
			f.plantByHand("web")
			f.start()
			f.claim("192.0.2.1", "web")
			zones = append(zones, f)
		}
		zones[0].pass(5 * time.Minute)
		polls := 0
		for _, f := range zones {
			if polls += f.Reads() - 1; f.Reads() == 1 {
				t.Error("a zone got no turn")
			}
		}
		if polls > 60 {
			t.Errorf("%d polls out of a budget of 300 requests", polls)
		}
	})
}
