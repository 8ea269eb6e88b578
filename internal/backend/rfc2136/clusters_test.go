package rfc2136_test

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"

	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/backend/marker"
	"github.com/zonesmith/zonesmith/internal/backend/rfc2136"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/testkit/dnstest"
)

// Each cluster finds its last share wherever it looks, or an update was lost.
func TestClustersWriteToOneNameAtOnce(t *testing.T) {
	t.Parallel()
	const clusters, updates = 3, 15
	dnstest.Each(t, func(t *testing.T, program dnstest.Program) {
		t.Parallel()
		// The wildcard answers for the name while that does not exist.
		server := program.Run(t, zoneOf("* A 203.0.113.1"))
		var all sync.WaitGroup
		for cluster := range clusters {
			inner, err := rfc2136.New(configFor(t, server.Key, server.Addr))
			check(t, err)
			t.Cleanup(func() { check(t, inner.Close()) })
			owner := record.Owner{ID: fmt.Sprint("cluster-", cluster), Holder: us.Holder}
			c := &client{Backend: marker.Wrap(inner, marker.Config{Domain: domain, OwnerID: owner.ID}), t: t}
			check(t, c.read())
			all.Go(func() {
				var last record.Share
				for update := range updates {
					next := record.Share{Owner: owner, TTL: 300, Targets: addresses(cluster, update)}
					if err := c.replaceShare(last, next, clusters*updates); err != nil {
						t.Errorf("%s, update %d: %v", owner.ID, update, err)
						return
					}
					last = next
				}
			})
		}
		all.Wait()

		web := connect(t, server.Key, server.Addr).known["web."+domain]
		want := slices.Concat(addresses(0, updates-1), addresses(1, updates-1), addresses(2, updates-1))
		if len(web) != 1 || len(web[0].Shares) != clusters || !slices.Equal(web[0].Targets, want) {
			t.Errorf("the name has %v", web)
		}
	})
}

// addresses are so many that their share record takes several strings.
func addresses(cluster, update int) (targets []record.Target) {
	for i := range 30 {
		targets = append(targets, record.Target{Value: fmt.Sprintf("10.%d.%d.%d", cluster, update, i)})
	}
	return record.SortTargets(targets)
}

// replaceShare tries again for as long as others can still have been first.
func (c *client) replaceShare(last, next record.Share, tries int) error {
	const name = "web." + domain
	for range tries {
		old := c.known[name]
		var found record.Share
		if len(old) > 0 {
			found, _ = old[0].ShareOf(next.Owner.ID)
		}
		if !found.Equal(last) {
			return fmt.Errorf("our share is %v, and was %v", found, last)
		}
		theirs := slices.DeleteFunc(slices.Clone(record.Split(old)), func(s record.Set) bool { return s.Owner.ID == next.Owner.ID })
		change := record.Change{Name: name, Old: old, New: record.Join(old, theirs, []record.Set{record.Set{Name: name, Type: record.A}.Pooled(next)})}

		err := c.Apply(c.t.Context(), []record.Change{change})
		switch overtaken, cheap := errors.AsType[*backend.OvertakenError](err); {
		case err == nil:
			c.known[name] = change.New
			return nil
		case cheap:
			c.known[name] = overtaken.Sets[name]
		case !errors.Is(err, backend.ErrStale):
			return err
		default:
			if err := c.read(); err != nil {
				return err
			}
		}
	}
	return errors.New("it is always stale")
}

func TestNameThatHasBecomeSharedIsNotRemovedAsOursAlone(t *testing.T) {
	t.Parallel()
	dnstest.Each(t, func(t *testing.T, program dnstest.Program) {
		t.Parallel()
		server := program.Run(t, dnstest.Options{})
		former := connect(t, server.Key, server.Addr)
		check(t, former.publish("web A 192.0.2.1"))

		// Our next leader opts in, and another cluster joins with the same address.
		next := connect(t, server.Key, server.Addr)
		old := next.known["web."+domain]
		theirs := record.Share{Owner: record.Owner{ID: "them", Holder: us.Holder}, TTL: 300, Targets: old[0].Targets}
		pool := old[0].Pooled(old[0].AsShare().Shares[0], theirs)
		check(t, next.Apply(t.Context(), []record.Change{{Name: pool.Name, Old: old, New: []record.Set{pool}}}))

		wantError(t, former.publish("web"), backend.ErrStale, "")
	})
}

func TestLostRaceForASharedNameNeedsNoTransfer(t *testing.T) {
	t.Parallel()
	dnstest.Each(t, func(t *testing.T, program dnstest.Program) {
		t.Parallel()
		server := program.Run(t, dnstest.Options{})
		first, second := connect(t, server.Key, server.Addr), connect(t, server.Key, server.Addr)
		share := func(ownerID, address string) record.Change {
			set := record.Set{Name: "*.apps." + domain, Type: record.A, TTL: 300, Targets: []record.Target{{Value: address}}}
			set.Owner = record.Owner{ID: ownerID, Holder: us.Holder}
			return record.Change{Name: set.Name, New: []record.Set{set.AsShare()}}
		}
		theirs := share("them", "192.0.2.1")
		check(t, first.Apply(t.Context(), []record.Change{theirs}))

		err := second.Apply(t.Context(), []record.Change{share(us.ID, "192.0.2.2")})
		if overtaken, ok := errors.AsType[*backend.OvertakenError](err); !ok || !record.Equal(overtaken.Sets[theirs.Name], theirs.New) {
			t.Errorf("got %#v, want to be shown %v", err, theirs.New)
		}
	})
}
