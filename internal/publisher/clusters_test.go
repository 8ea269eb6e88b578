package publisher_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/backend/memory"
	"github.com/zonesmith/zonesmith/internal/claim"
	"github.com/zonesmith/zonesmith/internal/ledger"
	"github.com/zonesmith/zonesmith/internal/marker"
	"github.com/zonesmith/zonesmith/internal/publisher"
	"github.com/zonesmith/zonesmith/internal/record"
)

// twoClusters starts the owner IDs east and west on one zone, with markers.
func twoClusters(t *testing.T, body func(east, west *fixture)) {
	synctest.Test(t, func(t *testing.T) {
		zone := memory.NewZone("example.com")
		start := func(ownerID string) *fixture {
			f := newFixture(t)
			f.Zone, f.policy.OwnerID, f.traits.Owners = zone, ownerID, false
			f.update(func(l *ledger.Ledger) { l.SetZone(f.policy) })
			f.config.Backend = marker.Wrap(zone.Open(f.traits), marker.Config{Domain: f.policy.Domain, OwnerID: ownerID})
			f.publisher = publisher.New(f.config)
			go f.publisher.Run(t.Context())
			t.Cleanup(f.config.Clerk.Stop)
			synctest.Wait()
			return f
		}
		body(start("east"), start("west"))
	})
}

// share has a Service of each label ask for the name of that label, and opt in.
func (f *fixture) share(address string, labels ...string) {
	f.update(func(l *ledger.Ledger) {
		for _, label := range labels {
			s := addressSet(label, address)
			l.SetClaim(claim.Claim{Object: service(label), Shared: true, Requests: []claim.Request{{Name: s.Name, Sets: []record.Set{s}}}})
		}
	})
}

func TestLostRaceForASharedNameCostsNoRead(t *testing.T) {
	twoClusters(t, func(east, west *fixture) {
		for i := 1; i <= 5; i++ {
			east.share(fmt.Sprint("192.0.2.", i), "web")
			west.share(fmt.Sprint("198.51.100.", i), "web")
			expect(east, "addresses", east.address("web"), fmt.Sprintf("192.0.2.%d 198.51.100.%[1]d", i))
		}
		east.update(func(l *ledger.Ledger) { l.RemoveClaim(service("web")) })
		expect(east, "addresses", east.address("web"), "198.51.100.5")
		west.update(func(l *ledger.Ledger) { l.RemoveClaim(service("web")) })
		expect(east, "sets left", len(east.Sets()), 0)
		expect(east, "reads", east.Reads(), 2)

		east.pass(3 * resync)
		expect(east, "writes", east.Writes(), 12)
	})
}

func TestLostRaceIsMendedByAReadIfLookupsFail(t *testing.T) {
	twoClusters(t, func(east, west *fixture) {
		east.share("192.0.2.1", "web")
		failures := 1
		west.Intercept(func(_ context.Context, call memory.Call) error {
			if call.IsRead() && failures > 0 {
				failures--
				return errors.New("no answer")
			}
			return call.Proceed()
		})
		west.share("192.0.2.2", "web")
		expect(west, "addresses", west.address("web"), "192.0.2.1 192.0.2.2")
		expect(west, "reads", west.Reads(), 3)
	})
}

func TestManyLostRacesCostOneRead(t *testing.T) {
	twoClusters(t, func(east, west *fixture) {
		east.share("192.0.2.1", labels("web", 100)...)
		west.share("192.0.2.2", labels("web", 100)...)
		pooled := slices.DeleteFunc(west.Sets(), func(s record.Set) bool { return strings.Join(s.Values(), " ") != "192.0.2.1 192.0.2.2" })
		expect(west, "pooled names", len(pooled), 100)
		expect(west, "reads", west.Reads(), 3)
	})
}

func TestWaitingClusterSoonSeesTheOtherOptIn(t *testing.T) {
	twoClusters(t, func(east, west *fixture) {
		east.claim("192.0.2.1", "web")
		west.share("192.0.2.2", "web")
		expect(west, "cause", west.cause("web"), v1alpha1.CauseNameTaken)

		east.share("192.0.2.1", "web")
		west.pass(10 * time.Second)
		expect(west, "addresses", west.address("web"), "192.0.2.1 192.0.2.2")
	})
}

func TestWaitingForEverEndsUpCostingLittle(t *testing.T) {
	twoClusters(t, func(east, west *fixture) {
		east.claim("192.0.2.1", "web")
		west.share("192.0.2.2", "web")
		west.pass(3 * resync)
		before := west.Reads()
		west.pass(10 * resync)
		// East has 10, and jitter may halve each of west's pauses.
		if reads := west.Reads() - before; reads > 31 {
			t.Errorf("%d reads in 10 resync intervals", reads)
		}
	})
}

func TestBrakeHoldsBackSharesLikeNames(t *testing.T) {
	twoClusters(t, func(east, west *fixture) {
		names := labels("web", 20)
		east.share("192.0.2.1", names...)
		west.share("192.0.2.2", names...)
		west.update(func(l *ledger.Ledger) {
			for _, label := range names {
				l.SetClaimUnexplained(claim.Claim{Object: service(label)})
			}
		})
		expect(west, "addresses", west.address("web7"), "192.0.2.1 192.0.2.2")

		// The token outlasts what the other cluster does meanwhile.
		token := west.publisher.Status().Braked.Token
		east.share("192.0.2.3", names...)
		west.pass(resync)
		west.config.Brake.Configure(west.policy.Brake, token)
		west.publisher.Wake()
		synctest.Wait()
		expect(west, "addresses", west.address("web7"), "192.0.2.3")
	})
}
