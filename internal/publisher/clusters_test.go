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
	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/backend/marker"
	"github.com/zonesmith/zonesmith/internal/backend/memory"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/core/source"
	"github.com/zonesmith/zonesmith/internal/engine"
	"github.com/zonesmith/zonesmith/internal/publisher"
)

// twoClusters starts the owner IDs east and west on one zone, with markers.
func twoClusters(t *testing.T, body func(east, west *fixture)) {
	synctest.Test(t, func(t *testing.T) {
		zone := memory.NewZone("example.com")
		start := func(ownerID string) *fixture {
			f := newFixture(t)
			f.Zone, f.policy.OwnerID, f.traits.Owners = zone, ownerID, false
			f.setZone()
			f.config.Backend = marker.Wrap(zone.Open(f.traits), marker.Config{Domain: f.policy.Domain, OwnerID: ownerID})
			f.publisher = publisher.New(f.config)
			go f.publisher.Run(t.Context())
			t.Cleanup(f.engine.Stop)
			synctest.Wait()
			return f
		}
		body(start("east"), start("west"))
	})
}

// share has a Service of each label ask for the name of that label, and opt in.
func (f *fixture) share(address string, labels ...string) {
	f.update(func(tx engine.Tx) {
		for _, label := range labels {
			s := addressSet(label, address)
			tx.SetClaims(edit(claim.Claim{Object: service(label), Shared: true, Requests: []claim.Request{{Name: s.Name, Sets: []record.Set{s}}}}))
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
		east.update(func(tx engine.Tx) { tx.SetClaims(edit(claim.Claim{Object: service("web")})) })
		expect(east, "addresses", east.address("web"), "198.51.100.5")
		west.update(func(tx engine.Tx) { tx.SetClaims(edit(claim.Claim{Object: service("web")})) })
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

func TestBrakeHoldsBackSharesLikeNames(t *testing.T) {
	twoClusters(t, func(east, west *fixture) {
		names := labels("web", 20)
		east.share("192.0.2.1", names...)
		west.share("192.0.2.2", names...)
		west.update(func(tx engine.Tx) {
			for _, label := range names {
				tx.SetClaims(source.Update{Claim: claim.Claim{Object: service(label)}})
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

func TestNameThatLosesEveryRaceHoldsUpNoOther(t *testing.T) {
	twoClusters(t, func(east, west *fixture) {
		east.share("192.0.2.1", "web")
		west.share("198.51.100.1", "web")

		// West changes its address just before each of east's writes to the name.
		races := 0
		rival := marker.Wrap(east.Open(east.traits), marker.Config{Domain: east.policy.Domain, OwnerID: "west"})
		racing := false
		east.onWrite(func(call memory.Call) error {
			if !racing && touches(call, "web") {
				time.Sleep(time.Second)
				races, racing = races+1, true
				moveShare(t, rival, "web", "west", fmt.Sprint("198.51.100.", 1+races%200))
				racing = false
			}
			return call.Proceed()
		})
		east.update(func(tx engine.Tx) {
			for label, shared := range map[string]bool{"web": true, "calm": false} {
				s := addressSet(label, "192.0.2.2")
				tx.SetClaims(edit(claim.Claim{Object: service(label), Shared: shared, Requests: []claim.Request{{Name: s.Name, Sets: []record.Set{s}}}}))
			}
		})
		east.pass(10 * time.Second)
		expect(east, "the contested name's cause", east.cause("web"), v1alpha1.CauseWriting)
		expect(east, "the other name's address", east.address("calm"), "192.0.2.2")

		east.Intercept(nil)
		east.pass(time.Second)
		expect(east, "the contested name's addresses", east.address("web"), fmt.Sprint("192.0.2.2 198.51.100.", 1+races))
	})
}

// moveShare gives an owner ID's share in a pool another address.
func moveShare(t *testing.T, b backend.Backend, label, ownerID, address string) {
	ctx, moved := context.WithoutCancel(t.Context()), addressSet(label, address)
	contents, err := b.Read(ctx, "")
	if err == nil {
		stored := record.ByName(contents.Sets)[moved.Name]
		kept := slices.DeleteFunc(record.Split(stored), func(s record.Set) bool { return s.Owner.ID == ownerID })
		moved.TTL, moved.Owner = 300, record.Owner{ID: ownerID, Holder: service(label)}
		err = b.Apply(ctx, []record.Change{{Name: moved.Name, Old: stored, New: record.Join(stored, kept, []record.Set{moved.AsShare()})}})
	}
	if err != nil {
		t.Error(err)
	}
}

func TestFlappingWaiterCannotKeepAZoneReading(t *testing.T) {
	twoClusters(t, func(east, west *fixture) {
		east.claim("192.0.2.1", "web")
		west.Intercept(func(_ context.Context, call memory.Call) error {
			if call.IsRead() {
				time.Sleep(20 * time.Second)
			}
			return call.Proceed()
		})
		before := west.Reads()
		for range resync / time.Second {
			west.update(func(tx engine.Tx) { tx.SetClaims(edit(claim.Claim{Object: service("web")})) })
			west.share("192.0.2.2", "web")
			west.pass(time.Second)
		}
		if reads := west.Reads() - before; reads > 5 {
			t.Errorf("%d reads of 20 s in %s, during which nothing is written", reads, resync)
		}
		west.Intercept(nil)
		west.pass(time.Minute)
	})
}
