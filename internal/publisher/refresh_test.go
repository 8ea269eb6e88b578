package publisher_test

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

func TestRecordsAreRefreshedDailyPastOneThatCannotBe(t *testing.T) {
	test(t, func(f *fixture) {
		renewed := map[record.Name]int{}
		f.traits.Refresh = func(_ context.Context, sets []record.Set) error {
			if slices.ContainsFunc(sets, ownedSet("bad").Equal) {
				return backend.ErrRefused
			}
			for _, set := range sets {
				renewed[set.Name]++
			}
			return nil
		}
		f.Plant(ownedSet("bad"), ownedSet("web"), addressSet("theirs", "198.51.100.1"))
		f.claim("192.0.2.1", "bad", "web")
		f.start()
		expect(f, "refreshes at the start", fmt.Sprint(renewed), "map[web.example.com:1]")
		f.pass(23 * time.Hour)
		expect(f, "refreshes within a day", renewed["web.example.com"], 1)
		f.Plant(addressSet("theirs", "198.51.100.2")) // Unlike Active Directory, this zone has versions.
		f.pass(2 * time.Hour)
		f.publisher.ResyncNow()
		f.pass(time.Second)
		expect(f, "refreshes after a day", renewed["web.example.com"], 2)
	})
}
