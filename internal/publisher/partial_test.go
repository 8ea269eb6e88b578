package publisher_test

import (
	"errors"
	"testing"
	"time"

	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/backend/memory"
)

func TestAWriteThrottledHalfWayIsFollowedByARead(t *testing.T) {
	test(t, func(f *fixture) {
		f.start()
		f.onWrite(func(call memory.Call) error {
			return errors.Join(call.Proceed(), &backend.ThrottledError{RetryAfter: time.Minute}, backend.ErrPartial)
		})
		f.claim("192.0.2.1", "web")
		f.Intercept(nil)
		f.pass(time.Minute - time.Second)
		expect(f, "reads", f.Reads(), 1)
		f.pass(time.Second)
		expect(f, "reads", f.Reads(), 2)
		expect(f, "writes", f.Writes(), 1)
	})
}

func TestAThrottledResyncIsWaitedOutByTheWholeAccount(t *testing.T) {
	test(t, func(f *fixture) {
		sibling := newFixture(f.t)
		sibling.config.Accounts = f.config.Accounts
		f.traits.Account, sibling.traits.Account = "one", "one"
		f.start()
		f.pass(resync / 2)
		sibling.start()
		f.failReads(&backend.ThrottledError{RetryAfter: time.Minute})
		f.pass(resync / 2)
		f.Intercept(nil)
		sibling.claim("192.0.2.1", "web")
		f.pass(time.Minute - time.Second)
		expect(f, "reads", f.Reads(), 1)
		expect(f, "writes", sibling.Writes(), 0)
		f.pass(time.Second)
		expect(f, "reads", f.Reads(), 2)
		expect(f, "writes", sibling.Writes(), 1)
	})
}
