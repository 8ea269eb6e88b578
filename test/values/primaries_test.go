package values

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/testkit/dnstest"
)

// create publishes a set at an empty name, and returns what the name then holds: nothing, if the
// set is refused.
func (p primary) create(t *testing.T, set record.Set) []record.Set {
	sets, err := admit(p.Traits().Abilities, set)
	if err == nil {
		sets, err = p.Normalize(t.Context(), sets)
		must(t, err)
		if err = p.replace(t, nil, sets); err == nil {
			return sets
		} else if !errors.Is(err, backend.ErrRefused) {
			t.Fatalf("create %.300s: %v", set, err)
		}
	}
	if *batch == 1 {
		t.Logf("%.300s: %v", set, err)
	}
	return nil
}

// roundTrip publishes sets in an empty zone, reads them back, has the zone transferred, and deletes
// them. It returns those that were not refused.
func (p primary) roundTrip(t *testing.T, sets []record.Set) (stored []record.Set, err error) {
	var deletions []record.Change
	for _, set := range sets {
		if created := p.create(t, set); created != nil {
			stored, deletions = append(stored, created...), append(deletions, record.Change{Name: set.Name, Old: created})
		}
	}
	if err := p.holds(t, stored); err != nil {
		return nil, fmt.Errorf("read back: %w", err)
	}
	transferred, err := p.server.Dump(t.Context(), domain)
	if err != nil {
		return nil, err
	}
	transferred = slices.DeleteFunc(transferred, func(line string) bool { return strings.Contains(line, "heritage=") })
	if diff := cmp.Diff(lines(stored), transferred, cmpopts.EquateEmpty()); diff != "" {
		return nil, fmt.Errorf("transfer (-want +got):\n%s", diff)
	}
	if err := p.Apply(t.Context(), deletions); err != nil {
		return nil, fmt.Errorf("delete: %w", err)
	}
	return stored, p.holds(t, nil)
}

func TestGeneratedValuesAreStoredAndDeletedOrRefused(t *testing.T) {
	sets := generated(t)
	eachPrimary(t, func(t *testing.T, p primary) {
		count := map[record.Type]int{}
		for some := range slices.Chunk(sets, *batch) {
			stored, err := p.roundTrip(t, some)
			if err != nil {
				t.Fatalf("%.300s, or one of the %d sets after it (-batch 1 tells which): %v", some[0], len(some)-1, err)
			}
			for _, set := range stored {
				count[set.Type]++
			}
		}
		t.Logf("of %d sets, stored %v", len(sets), count)
		for _, typ := range record.Types() {
			if count[typ] == 0 {
				t.Errorf("no %s set was stored", typ)
			}
		}
	})
}

func TestLargeSetsOfOneNameChangeAtOnce(t *testing.T) {
	eachPrimary(t, func(t *testing.T, p primary) {
		var old []record.Set
		for _, network := range []string{"1", "2"} {
			next := []record.Set{
				numbered(t, "big", record.MX, network+" "+strings.Repeat("x", 60)+"."+strings.Repeat("y", 60)+".m%d-%d.example"+network, 100),
				numbered(t, "big", record.SRV, network+" 0 1 "+strings.Repeat("x", 60)+"."+strings.Repeat("y", 60)+".m%d-%d.example", 100),
				numbered(t, "big", record.TXT, network+strings.Repeat("x", 240)+"%d-%d", 100),
			}
			// BIND takes 100 records of a type, and PowerDNS is slow to make an update that has many more.
			if p.is("Knot") || p.is("API") {
				next = append(next,
					numbered(t, "big", record.A, "10."+network+".%d.%d", 800), numbered(t, "big", record.AAAA, "2001:db8:"+network+"::%d:%d", 800))
			}
			must(t, p.replace(t, old, record.Sort(next)))
			must(t, p.holds(t, next))
			old = next
		}
		must(t, p.replace(t, old, nil))
		must(t, p.holds(t, nil))
	})
}

func TestLongValuesLeaveTheZoneTransferable(t *testing.T) {
	eachPrimary(t, func(t *testing.T, p primary) {
		var stored []record.Set
		for i, size := range []int{65_200, 64_000, 800, 4000, 8000, 8000, 25_000, 25_000, 25_000, 59_000, 400} {
			sets, err := admit(p.Traits().Abilities, newSet(t, fmt.Sprint("long", i), record.TXT, strings.Repeat("x", size)))
			if err != nil {
				continue
			}
			if err := p.replace(t, nil, sets); err == nil {
				stored = append(stored, sets...)
			} else if !errors.Is(err, backend.ErrRefused) || size <= 4000 || p.is("BIND") || p.is("Knot") {
				t.Fatalf("%d bytes: %v", size, err)
			}
			if _, err := p.server.Dump(t.Context(), domain); err != nil {
				t.Fatalf("after value %d, of %d bytes: %v", i, size, err)
			}
		}
		must(t, p.holds(t, stored))
		for _, set := range stored {
			must(t, p.replace(t, []record.Set{set}, nil))
		}
		must(t, p.holds(t, nil))
	})
}

func TestAwkwardValuesAreStoredChangedAndDeleted(t *testing.T) {
	steps := [][]record.Set{
		{newSet(t, "web", record.CAA, `0 issue "a\\\\b"`), newSet(t, "web", record.TXT, "A", "a")},
		{newSet(t, "web", record.CAA, `0 issue "a\\b"`, `0 issue "A\\b"`), newSet(t, "web", record.TXT, "A", "a", "b")},
		{newSet(t, "web", record.CAA, `0 issue "a\\065"`), newSet(t, "web", record.TXT, "A")},
		{newSet(t, "web", record.TXT, "a")},
		{newSet(t, "web", record.TXT, "A", "a")},
		nil,
	}
	eachPrimary(t, func(t *testing.T, p primary) {
		var old []record.Set
		for _, next := range steps {
			must(t, p.replace(t, old, next))
			must(t, p.holds(t, next))
			old = next
		}
	})
}

func TestValuesThatDifferInCaseDoNotHideSomeoneElsesEdit(t *testing.T) {
	twins := []record.Set{newSet(t, "web", record.TXT, "A", "a")}
	eachPrimary(t, func(t *testing.T, p primary) {
		if p.Traits().Guarantee == backend.Unconditional {
			return
		}
		must(t, p.replace(t, nil, twins))
		must(t, p.server.Edit(t.Context(), domain, "add web TXT theirs"))
		if err := p.replace(t, twins, nil); !errors.Is(err, backend.ErrStale) {
			t.Errorf("got %v, want %v", err, backend.ErrStale)
		}
	})
}

func TestNoMarkerIsPutBelowADNAME(t *testing.T) {
	address, dname := newSet(t, "old", record.A, "192.0.2.1"), newSet(t, "old", record.DNAME, "example.net")
	apex := dname
	apex.Name = domain
	eachPrimary(t, func(t *testing.T, p primary) {
		for _, set := range []record.Set{apex, newSet(t, "_zs-dname.a", record.DNAME, "example.net"), newSet(t, "_zs-dname.a", record.NS, "example.net")} {
			if _, err := admit(p.Traits().Abilities, set); err == nil {
				t.Errorf("%s was admitted", set)
			}
		}
		var old []record.Set
		for _, next := range [][]record.Set{{address}, {dname}, {address}} {
			must(t, p.replace(t, old, next))
			old = next
			if err := p.replace(t, old, []record.Set{address, dname}); !errors.Is(err, backend.ErrRefused) || !strings.Contains(err.Error(), "marker would lie below") {
				t.Errorf("beside %s: got %v, want a refusal", old, err)
			}
			must(t, p.holds(t, old))
		}
	})
}

func TestADNAMEWaitsForTheNamesBelowIt(t *testing.T) {
	below, dname := []record.Set{newSet(t, "www.old", record.A, "192.0.2.1")}, []record.Set{newSet(t, "old", record.DNAME, "example.net")}
	eachPrimary(t, func(t *testing.T, p primary) {
		for _, order := range [][2][]record.Set{{below, dname}, {dname, below}, {below, dname}} {
			must(t, p.replace(t, nil, order[0]))
			if err := p.replace(t, nil, order[1]); !errors.Is(err, backend.ErrRefused) {
				t.Errorf("%s after %s: got %v, want a refusal", order[1], order[0], err)
			}
			must(t, p.replace(t, order[0], nil))
		}
		must(t, p.holds(t, nil))
	})
}

func TestPowerDNSIsRecognizedWhenItHidesItsVersion(t *testing.T) {
	t.Parallel()
	server := dnstest.PowerDNS(t).Run(t, dnstest.Options{HideVersion: true})
	b, set := updater(t, server.Key, server.Addr), newSet(t, "web", record.CAA, `0 issue ""`)
	t.Cleanup(func() { must(t, b.Close()) })
	if err := b.Apply(t.Context(), []record.Change{{Name: set.Name, New: []record.Set{set}}}); !errors.Is(err, backend.ErrRefused) || !strings.Contains(err.Error(), "PowerDNS") {
		t.Errorf("got %v, want a refusal that names PowerDNS", err)
	}
}
