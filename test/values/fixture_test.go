package values

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/backend/marker"
	"github.com/zonesmith/zonesmith/internal/backend/powerdns"
	"github.com/zonesmith/zonesmith/internal/backend/rfc2136"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/nameserver/tsig"
	"github.com/zonesmith/zonesmith/internal/testkit/dnstest"
	"github.com/zonesmith/zonesmith/internal/testkit/loopback"
)

const domain = "example.com"

var owner = record.Owner{ID: "us", Holder: record.Object{Kind: "DNSName", Namespace: "shop", Name: "web"}}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func parseSet(label string, typ record.Type, values ...string) (record.Set, error) {
	set := record.Set{Name: record.Name(label + "." + domain), Type: typ, TTL: 300, Owner: owner}
	for _, value := range values {
		target, err := record.ParseValue(typ, value)
		if err != nil {
			return set, err
		}
		set.Targets = append(set.Targets, target)
	}
	set.Targets = record.SortTargets(set.Targets)
	return set, nil
}

func newSet(t *testing.T, label string, typ record.Type, values ...string) record.Set {
	t.Helper()
	set, err := parseSet(label, typ, values...)
	must(t, err)
	return set
}

// numbered returns a set whose values are a format with each of count numbers, given as two bytes.
func numbered(t *testing.T, label string, typ record.Type, format string, count int) record.Set {
	t.Helper()
	values := make([]string, count)
	for i := range values {
		values[i] = fmt.Sprintf(format, i/256, i%256)
	}
	return newSet(t, label, typ, values...)
}

// admit does with a set what the ledger does: it cuts the set to the backend's limits, and asks the
// backend's checks. It returns all that the name then needs, which for a DS set includes a delegation.
func admit(can record.Abilities, set record.Set) ([]record.Set, error) {
	if can.MaxTargets > 0 && len(set.Targets) > can.MaxTargets {
		set.Targets = set.Targets[:can.MaxTargets]
	}
	sets := []record.Set{set.WithinMessage()}
	if set.Type == record.DS {
		sets = append(sets, record.Set{Name: set.Name, Type: record.NS, TTL: 300, Owner: owner, Targets: []record.Target{record.HostTarget("ns.example.net")}})
	}
	for _, set := range sets {
		for _, check := range []func(record.Set) error{can.Check, can.CheckNew} {
			if check == nil {
				continue
			}
			if err := check(set); err != nil {
				return nil, err
			}
		}
	}
	return sets, nil
}

// primary is a zone on a real server, and the backend that writes to it.
type primary struct {
	backend.Backend
	server *dnstest.Server
	// test is the name of the subtest, which ends in that of the server, or in API.
	test string
}

func (p primary) is(name string) bool { return strings.HasSuffix(p.test, "/"+name) }

// eachPrimary runs a test with each server and each backend that can write to it.
func eachPrimary(t *testing.T, test func(*testing.T, primary)) {
	t.Parallel()
	run := func(t *testing.T, server *dnstest.Server, inner backend.Backend) {
		p := primary{marker.Wrap(inner, marker.Config{Domain: domain, OwnerID: owner.ID}), server, t.Name()}
		t.Cleanup(func() { must(t, p.Close()) })
		must(t, p.holds(t, nil))
		test(t, p)
	}
	dnstest.Each(t, func(t *testing.T, program dnstest.Program) {
		t.Parallel()
		server := program.Run(t, dnstest.Options{})
		run(t, server, updater(t, server.Key, server.Addr))
	})
	t.Run("API", func(t *testing.T) {
		t.Parallel()
		server := dnstest.PowerDNS(t).Run(t, dnstest.Options{API: true})
		run(t, server, powerdns.New(powerdns.Config{
			Domain: domain, URL: "http://" + server.APIAddr.String(), ServerID: "localhost", APIKey: server.Key.Secret, HTTP: loopback.Client(),
		}))
	})
}

func updater(t *testing.T, key dnstest.Key, server netip.AddrPort) backend.Backend {
	parsed, err := tsig.ParseKey(key.Name, key.Algorithm, []byte(key.Secret))
	must(t, err)
	b, err := rfc2136.New(rfc2136.Config{Domain: domain, Key: parsed, Servers: []string{server.String()}})
	must(t, err)
	return b
}

// replace takes one name from some sets to others.
func (p primary) replace(t *testing.T, old, next []record.Set) error {
	return p.Apply(t.Context(), []record.Change{{Name: slices.Concat(old, next)[0].Name, Old: old, New: next}})
}

// holds reads the zone, and returns an error unless it has just these sets below its apex.
func (p primary) holds(t *testing.T, want []record.Set) error {
	contents, err := p.Read(t.Context(), "")
	if err != nil {
		return err
	}
	got := record.Sort(slices.DeleteFunc(contents.Sets, func(s record.Set) bool { return s.Name == domain }))
	if want = record.Sort(slices.Clone(want)); !record.Equal(got, want) {
		return fmt.Errorf("the zone has %d sets, want %d (-want +got):\n%.3000s", len(got), len(want), cmp.Diff(lines(want), lines(got)))
	}
	return nil
}

// lines spells sets as dnstest's Dump does.
func lines(sets []record.Set) (lines []string) {
	for _, set := range sets {
		for _, value := range set.Values() {
			lines = append(lines, fmt.Sprintf("%s %d %s %s", set.Name, set.TTL, set.Type, value))
		}
	}
	slices.Sort(lines)
	return lines
}
