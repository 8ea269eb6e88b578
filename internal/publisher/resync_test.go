package publisher_test

import (
	"testing"

	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/backend/memory"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

func TestResyncNowRepairsDriftAndOffersRefusedChangesAgain(t *testing.T) {
	test(t, func(f *fixture) {
		f.start()
		f.claim("192.0.2.1", "web")
		f.onWrite(func(memory.Call) error { return backend.ErrRefused })
		f.claim("192.0.2.2", "api")
		f.Intercept(nil)
		f.Remove("web.example.com", record.A)

		f.publisher.ResyncNow()
		f.pass(0)
		expect(f, "the removed name", f.address("web"), "192.0.2.1")
		expect(f, "the refused name", f.address("api"), "192.0.2.2")
	})
}

func TestAFailingResyncNowStopsNoWrite(t *testing.T) {
	test(t, func(f *fixture) {
		f.start()
		f.failReads(backend.ErrReadRefused)
		f.publisher.ResyncNow()
		f.claim("192.0.2.1", "web")
		expect(f, "address", f.address("web"), "192.0.2.1")
	})
}
