package values

import (
	"context"
	"log/slog"
	"maps"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/miekg/dns"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/zonesmith/zonesmith/internal/builtin/store"
	"github.com/zonesmith/zonesmith/internal/cli/zonefile"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/nameserver"
	"github.com/zonesmith/zonesmith/internal/nameserver/authz"
	"github.com/zonesmith/zonesmith/internal/nameserver/transfer"
	"github.com/zonesmith/zonesmith/internal/nameserver/tsig"
	"github.com/zonesmith/zonesmith/internal/testkit/dnstest"
)

var (
	builtinZone = nameserver.Zone{Domain: domain}
	zoneKey     = record.ZoneKey{Domain: domain}
)

// admitted returns what a built-in zone with secondaries makes of the generated sets, and of some large ones.
func admitted(t *testing.T) (sets []record.Set) {
	can := store.New(store.Config{Apex: store.Apex{Zone: builtinZone}, MaxTargets: 100}).Traits().Abilities
	for _, set := range append(generated(t),
		numbered(t, "many", record.A, "10.0.%d.%d", 101),
		numbered(t, "many", record.AAAA, "2001:db8::%d:%d", 2000),
		numbered(t, "many", record.SRV, "0 0 80 pod-%d-%d.example.com", 101),
		numbered(t, "many", record.TXT, strings.Repeat("x", 1000)+"%d-%d", 101),
		newSet(t, "long", record.TXT, strings.Repeat("x", 59_000)),
		newSet(t, "longer", record.TXT, strings.Repeat("x", 65_000)),
	) {
		if needed, err := admit(can, set); err == nil {
			sets = append(sets, needed...)
		}
	}
	return sets
}

// journaled gives the name server a zone and its changes.
type journaled struct {
	authz.Store
	mu      sync.Mutex
	serial  uint32
	sets    []record.Set
	journal transfer.Journal
}

func (z *journaled) replace(sets []record.Set) {
	z.mu.Lock()
	defer z.mu.Unlock()
	var edits []transfer.Edit
	for _, old := range record.ByName(z.sets) {
		edits = append(edits, transfer.Edit{Old: old})
	}
	for _, next := range record.ByName(sets) {
		edits = append(edits, transfer.Edit{New: next})
	}
	z.serial, z.sets = z.serial+1, sets
	z.journal.Advance(builtinZone.SOA(z.serial), edits)
}

func (z *journaled) SOA(record.ZoneKey) *dns.SOA {
	z.mu.Lock()
	defer z.mu.Unlock()
	return z.journal.SOA()
}

func (z *journaled) Changes(_ record.ZoneKey, since uint32) (transfer.Transfer, bool) {
	z.mu.Lock()
	defer z.mu.Unlock()
	return z.journal.Since(since)
}

func (z *journaled) Whole(record.ZoneKey) (transfer.Transfer, bool) {
	z.mu.Lock()
	defer z.mu.Unlock()
	names := record.ByName(slices.Concat(z.sets, record.FromRRs(builtinZone.NS())))
	return transfer.Whole(z.journal.SOA(), slices.Collect(maps.Values(names))), true
}

// serve runs the built-in name server, which transfers the zone to whoever has the key.
func serve(t *testing.T, zone authz.Store, key tsig.Key) netip.AddrPort {
	catalog := nameserver.NewCatalog()
	catalog.SetZones([]nameserver.Zone{builtinZone})
	catalog.SetLoaded()
	handler := authz.New(catalog, zone, slog.New(slog.DiscardHandler))
	handler.SetViews(domain, []authz.Zone{{ZoneKey: zoneKey, Secondaries: []authz.Secondary{{Key: key}}}})
	handler.SetLoaded()
	server, err := nameserver.Listen("127.0.0.1:0")
	must(t, err)
	server.Handler = handler
	done := make(chan error, 1)
	go func() { done <- server.Run(t.Context(), catalog) }()
	t.Cleanup(func() { must(t, <-done) })
	return server.Addr()
}

func TestSecondariesFollowABuiltInZoneOfGeneratedValues(t *testing.T) {
	t.Parallel()
	sets := admitted(t)
	for name, program := range map[string]func(testing.TB, netip.AddrPort) dnstest.Program{"BIND": dnstest.BINDSecondary, "Knot": dnstest.KnotSecondary} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			key, zone := dnstest.NewKey(), &journaled{}
			parsed, err := tsig.ParseKey(key.Name, key.Algorithm, []byte(key.Secret))
			must(t, err)
			// A zone can have a malformed value from an earlier release. Secondaries get the rest.
			malformed := record.Set{Name: "earlier." + domain, Type: record.CAA, TTL: 300, Targets: []record.Target{{Value: `0 issue-wild "x.org"`}}}
			zone.replace(append(slices.Clone(sets), malformed))
			secondary := program(t, serve(t, zone, parsed)).Run(t, dnstest.Options{Access: dnstest.Access{Key: key}})
			awaitCopy(t, secondary, lines(sets))

			notifier := transfer.NewNotifier(slog.New(slog.DiscardHandler))
			t.Cleanup(notifier.Wait)
			notifier.SetRecipients(t.Context(), zoneKey, []transfer.Recipient{{Zone: zoneKey, Address: secondary.Addr, Key: parsed}})
			for _, next := range [][]record.Set{nil, sets} {
				zone.replace(next)
				notifier.Changed(zoneKey)
				awaitCopy(t, secondary, lines(next))
			}
		})
	}
}

func awaitCopy(t *testing.T, secondary *dnstest.Server, want []string) {
	t.Helper()
	var got []string
	var dumpErr error
	if wait.PollUntilContextTimeout(t.Context(), 50*time.Millisecond, time.Minute, true, func(ctx context.Context) (bool, error) {
		got, dumpErr = secondary.Dump(ctx, domain)
		return dumpErr == nil && slices.Equal(got, want), nil
	}) != nil {
		t.Fatalf("the secondary's copy (error: %v) (-want +got):\n%.3000s", dumpErr, cmp.Diff(want, got))
	}
}

func TestAnExportOfGeneratedValuesLoads(t *testing.T) {
	t.Parallel()
	sets := admitted(t)
	text, _ := zonefile.Format(zonefile.Export{Domain: domain, Sets: sets})
	// Only what BIND's check-names refuses may be left out, and the export says so.
	for line := range strings.Lines(text) {
		if strings.HasPrefix(line, "; Left out") && !strings.Contains(line, "in a host name") {
			t.Error(line)
		}
	}
	var records, hidden []string
	for line := range strings.Lines(text) {
		if rest, is := strings.CutPrefix(line, ";zonesmith: "); is {
			rr, err := dns.NewRR(rest)
			must(t, err)
			hidden = append(hidden, lines(record.FromRRs([]dns.RR{rr}))...)
		} else if !strings.HasPrefix(line, domain+".\t") { // dnstest adds the SOA and NS records.
			records = append(records, line)
		}
	}
	want := slices.DeleteFunc(lines(sets), func(line string) bool { return slices.Contains(hidden, line) })
	for name, program := range map[string]func(testing.TB) dnstest.Program{"BIND": dnstest.BIND, "Knot": dnstest.Knot} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			awaitCopy(t, program(t).Run(t, dnstest.Options{Zones: map[record.Name]string{domain: strings.Join(records, "")}}), want)
		})
	}
}

func TestATXTSetLeavesRoomForChallenges(t *testing.T) {
	for _, c := range []struct {
		limit, values int
		refused       bool
	}{{100, 68, false}, {100, 69, true}, {0, 200, false}} {
		can := store.New(store.Config{Apex: store.Apex{Zone: builtinZone}, MaxTargets: c.limit}).Traits().Abilities
		if _, err := admit(can, numbered(t, "_acme-challenge", record.TXT, "%d-%d", c.values)); (err != nil) != c.refused {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}
