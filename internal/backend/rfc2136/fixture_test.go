package rfc2136_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/backend/marker"
	"github.com/zonesmith/zonesmith/internal/backend/rfc2136"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/nameserver/tsig"
	"github.com/zonesmith/zonesmith/internal/testkit/dnstest"
)

const domain = "example.com"

var us = record.Owner{ID: "us", Holder: record.Object{Kind: "Service", Namespace: "shop", Name: "web"}}

const ourMarker = `"heritage=external-dns,external-dns/owner=us,external-dns/resource=service/shop/web"`

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// wantError checks an error's kind, and that its text has the given words.
func wantError(t *testing.T, err, kind error, words string) {
	t.Helper()
	if !errors.Is(err, kind) || !strings.Contains(err.Error(), words) {
		t.Fatalf("got %v, want %q with %q", err, kind, words)
	}
}

func zoneOf(records string) dnstest.Options {
	return dnstest.Options{Zones: map[record.Name]string{domain: records}}
}

func configFor(t *testing.T, key dnstest.Key, servers ...fmt.Stringer) rfc2136.Config {
	t.Helper()
	parsed, err := tsig.ParseKey(key.Name, key.Algorithm, []byte(key.Secret))
	check(t, err)
	config := rfc2136.Config{Domain: domain, Key: parsed}
	for _, server := range servers {
		config.Servers = append(config.Servers, server.String())
	}
	return config
}

// client is a backend in markers, with what it has been told the zone holds.
type client struct {
	backend.Backend
	t       *testing.T
	known   map[record.Name][]record.Set
	version backend.Version
}

func newClient(t *testing.T, config rfc2136.Config) *client {
	t.Helper()
	inner, err := rfc2136.New(config)
	check(t, err)
	t.Cleanup(func() { check(t, inner.Close()) })
	return &client{Backend: marker.Wrap(inner, marker.Config{Domain: config.Domain, OwnerID: us.ID}), t: t}
}

// connect returns a client that has read the zone.
func connect(t *testing.T, key dnstest.Key, servers ...fmt.Stringer) *client {
	t.Helper()
	c := newClient(t, configFor(t, key, servers...))
	check(t, c.read())
	return c
}

func (c *client) read() error {
	contents, err := c.Read(c.t.Context(), c.version)
	if err == nil {
		c.known, c.version = record.ByName(contents.Sets), contents.Version
	}
	return err
}

// publish replaces our sets at some names, in one Apply. A line is
// "www A 192.0.2.1", or a bare name that is to have none of ours.
func (c *client) publish(lines ...string) error {
	var changes []record.Change
	for _, line := range lines {
		fields := strings.SplitN(line, " ", 3)
		name := record.Name(fields[0] + "." + domain)
		change := record.Change{Name: name, Old: c.known[name]}
		change.New = slices.DeleteFunc(slices.Clone(change.Old), func(s record.Set) bool { return s.Owner.ID == us.ID })
		if len(fields) == 3 {
			target, err := record.ParseTarget(record.Type(fields[1]), fields[2])
			check(c.t, err)
			set := record.Set{Name: name, Type: record.Type(fields[1]), TTL: 300, Targets: []record.Target{target}, Owner: us}
			change.New = record.Sort(append(change.New, set))
		}
		changes = append(changes, change)
	}
	err := c.Apply(c.t.Context(), changes)
	if err == nil {
		for _, change := range changes {
			c.known[change.Name] = change.New
		}
	}
	return err
}

// wantZone compares what a server holds with lines such as "www A 192.0.2.1".
func wantZone(t *testing.T, server *dnstest.Server, want ...string) {
	t.Helper()
	got, err := server.Dump(t.Context(), domain)
	check(t, err)
	for i := range got {
		got[i] = strings.Replace(got[i], "."+domain+" 300", "", 1)
	}
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty(), cmpopts.SortSlices(strings.Compare)); diff != "" {
		t.Fatalf("zone (-want +got):\n%s", diff)
	}
}
