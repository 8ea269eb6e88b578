package nsx

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/zonesmith/zonesmith/internal/backend/nsx/nsxtest"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

const testZone = "/orgs/default/projects/p/dns-services/default/zones/zone-1"

var webService = record.Object{Kind: "Service", Namespace: "shop", Name: "web"}

// fixture is an NSX with the zone example.com and two managers.
type fixture struct {
	*nsxtest.NSX
	t        *testing.T
	managers []nsxtest.Manager
	config   Config
}

func newFixture(t *testing.T, options nsxtest.Options) *fixture {
	f := &fixture{NSX: nsxtest.New(options), t: t}
	f.AddZone(testZone, "example.com")
	f.config = Config{
		Connection: Connection{TLS: &tls.Config{RootCAs: x509.NewCertPool()}, Username: nsxtest.Username, Password: nsxtest.Password},
		Zone:       must(ParseZonePath(testZone)),
		Domain:     "example.com",
		OwnerID:    "us",
	}
	for range 2 {
		m := f.StartManager(t)
		f.managers = append(f.managers, m)
		f.config.Managers = append(f.config.Managers, must(ParseManager(m.URL)))
		f.config.TLS.RootCAs.AddCert(m.Certificate())
	}
	return f
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (f *fixture) open() *Backend {
	b := New(f.config)
	f.t.Cleanup(b.client.close)
	return b
}

func (f *fixture) read(b *Backend) []record.Set {
	f.t.Helper()
	contents, err := b.Read(f.t.Context(), "")
	if err != nil {
		f.t.Fatal(err)
	}
	return record.Sort(contents.Sets)
}

func (f *fixture) apply(b *Backend, changes ...record.Change) {
	f.t.Helper()
	if err := b.Apply(f.t.Context(), changes); err != nil {
		f.t.Fatal(err)
	}
}

func (f *fixture) expectRecords(want ...nsxtest.Record) {
	f.t.Helper()
	if diff := cmp.Diff(want, f.Records()); diff != "" {
		f.t.Errorf("records in NSX (-want +got):\n%s", diff)
	}
}

func ours(label string, t record.Type, value string) record.Set {
	return record.Set{
		Name: record.Name(label + ".example.com"), Type: t, TTL: 300,
		Targets: []record.Target{must(record.ParseTarget(t, value))},
		Owner:   record.Owner{ID: "us", Holder: webService},
	}
}

func create(s record.Set) record.Change { return record.Change{Name: s.Name, New: []record.Set{s}} }
func remove(s record.Set) record.Change { return record.Change{Name: s.Name, Old: []record.Set{s}} }

func replace(old, next record.Set) record.Change {
	return record.Change{Name: old.Name, Old: []record.Set{old}, New: []record.Set{next}}
}

func createMany(n int) []record.Change {
	changes := make([]record.Change, n)
	for i := range changes {
		changes[i] = create(ours(fmt.Sprint("host-", i), record.A, "192.0.2.1"))
	}
	return changes
}

func planted(id, name, recordType string, values ...string) nsxtest.Record {
	return nsxtest.Record{ID: id, DisplayName: name, ZonePath: testZone, Name: name, Type: recordType, Values: values, TTL: 300}
}

// tagged adds tags, given as scopes and values in turn.
func tagged(r nsxtest.Record, pairs ...string) nsxtest.Record {
	r.Tags = append([]nsxtest.Tag{}, r.Tags...)
	for i := 0; i < len(pairs); i += 2 {
		r.Tags = append(r.Tags, nsxtest.Tag{Scope: pairs[i], Tag: pairs[i+1]})
	}
	return r
}

func asOurs(r nsxtest.Record) nsxtest.Record {
	return tagged(r, "zonesmith/owner", "us", "zonesmith/holder_kind", "Service", "zonesmith/holder_namespace", "shop", "zonesmith/holder_name", "web")
}

func asOperators(r nsxtest.Record, cluster string) nsxtest.Record {
	return tagged(r, "nsx-op/cluster", cluster, "nsx-op/version", "1.0.0",
		"nsx-op/dns_for", "service", "nsx-op/dns_owner_namespace", "shop", "nsx-op/dns_owner_name", "web")
}
