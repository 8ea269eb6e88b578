package nsx

import (
	"encoding/json"
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/backend/nsx/nsxtest"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// Records in this format exist wherever Zonesmith has run: add to the file, but
// never change it.
func TestStoredFormat(t *testing.T) {
	apex, node, unheld := ours("x", record.A, "192.0.2.1"), ours("worker", record.AAAA, "2001:db8::1"), ours("text", record.TXT, `"say \"hi\""`)
	apex.Name, node.Owner.Holder, unheld.Owner.Holder = "example.com", record.Object{Kind: "Node", Name: "worker-1"}, record.Object{}
	sets := record.Sort([]record.Set{apex, node, unheld, ours("*.apps", record.CNAME, "lb.example.net.")})
	var golden []nsxtest.Record
	if err := json.Unmarshal(must(os.ReadFile("testdata/stored.json")), &golden); err != nil {
		t.Fatal(err)
	}

	written, found := newFixture(t, nsxtest.Options{AnyName: true}), newFixture(t, nsxtest.Options{})
	for _, s := range sets {
		written.apply(written.open(), create(s))
	}
	written.expectRecords(golden...)
	for _, r := range golden {
		found.Plant(r)
	}
	if diff := cmp.Diff(sets, found.read(found.open())); diff != "" {
		t.Errorf("read (-want +got):\n%s", diff)
	}
}

func TestLongestNamesFit(t *testing.T) {
	f := newFixture(t, nsxtest.Options{})
	s := ours(strings.Repeat(strings.Repeat("a", 59)+".", 4)+"b", record.A, "192.0.2.1")
	s.Owner = record.Owner{
		ID:     strings.Repeat("o", 128),
		Holder: record.Object{Kind: "HTTPRoute", Namespace: strings.Repeat("n", 63), Name: strings.Repeat("h", 253)},
	}
	f.apply(f.open(), create(s))
	if got := f.read(f.open()); len(s.Name) != record.MaxNameLength || !record.Equal(got, []record.Set{s}) {
		t.Errorf("read %+v for a name of %d bytes", got, len(s.Name))
	}
}

func TestIDsDoNotCollide(t *testing.T) {
	f := newFixture(t, nsxtest.Options{Lax: true})
	long := strings.Repeat(strings.Repeat("a", 50)+".", 3)
	ids := map[string]bool{}
	for _, service := range []string{"default", "other"} {
		f.config.Zone.Service = service
		for _, label := range []string{"a.b", "a_b", "*", "wildcard", long + "x", long + "y"} {
			ids[f.config.recordID(ours(label, record.A, "192.0.2.1"), "")] = true
		}
	}
	if len(ids) != 12 {
		t.Errorf("12 sets have %d IDs", len(ids))
	}
}

func TestAdoption(t *testing.T) {
	f := newFixture(t, nsxtest.Options{Exclusive: true})
	f.config.AdoptCluster = "c1"
	address := tagged(asOperators(planted("bücher_zone-1_a", "bücher", "A", "192.0.2.1"), "c1"), "billing", "4711")
	address.Description, address.Protection = "Ask the shop team", "REQUIRE_OVERRIDE"
	alias := asOperators(planted("shop_zone-1_cname", "shop", "CNAME", "LB.example.net"), "c1")
	elsewhere := asOperators(planted("www_zone-1_a", "www", "A", "192.0.2.9"), "c2")
	for _, r := range []nsxtest.Record{address, alias, elsewhere} {
		f.Plant(r)
	}

	b := f.open()
	held, theirs := ours("xn--bcher-kva", record.A, "192.0.2.1"), ours("www", record.A, "192.0.2.9")
	theirs.Owner.ID = "nsx-operator/c2"
	if diff := cmp.Diff([]record.Set{ours("shop", record.CNAME, "lb.example.net."), theirs, held}, f.read(b)); diff != "" || f.Writes() > 0 {
		t.Fatalf("after %d writes, read (-want +got):\n%s", f.Writes(), diff)
	}

	// Someone tags it after we have read it.
	address = tagged(address, "backup", "daily")
	f.Plant(address)
	moved := ours("xn--bcher-kva", record.A, "192.0.2.2")
	f.apply(b, replace(held, moved))
	address.Values = []string{"192.0.2.2"}
	f.expectRecords(asOurs(address), alias, elsewhere)

	// A running operator still counts the record as its own, by its tags.
	f.config.BesideOperator = true
	if got := f.read(f.open())[2].Owner.Holder; got != moved.Owner.Holder.AsAdopter() {
		t.Errorf("beside the operator, a record with its tags and ours is held by %v", got)
	}

	f.config.AdoptCluster, f.config.BesideOperator = "", false
	if got := f.read(f.open())[2]; !got.Equal(moved) {
		t.Errorf("with adoption off, a record that we changed reads as %+v", got)
	}
}

func TestWhatIsNeverTouched(t *testing.T) {
	mine := asOurs(planted("mine", "web", "A", "192.0.2.1"))
	for name, records := range map[string][]nsxtest.Record{
		"no tags":             {planted("a", "web", "A", "192.0.2.1")},
		"a twin made by hand": {planted("a", "WEB", "A", "192.0.2.2"), mine},
		"two of ours":         {asOurs(planted("a", "web", "A", "192.0.2.1")), mine},
		"a type that we lack": {asOurs(planted("a", "web", "PTR", "host.example.net."))},
		"a future type":       {asOurs(planted("a", "web", "URI", "10 1 \"x\""))},
		"a bad value":         {asOurs(planted("a", "web", "A", "192.0.2.1", "2001:db8::1"))},
		"no value":            {asOurs(planted("a", "web", "A"))},
		"two owners":          {tagged(mine, "zonesmith/owner", "them")},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, nsxtest.Options{})
			for _, r := range records {
				f.Plant(r)
			}
			b := f.open()
			sets := f.read(b)
			if len(sets) != 1 || !sets[0].Live() || sets[0].Owner != (record.Owner{}) {
				t.Fatalf("read %+v, want one foreign set", sets)
			}
			if err := b.Apply(t.Context(), []record.Change{remove(sets[0])}); !errors.Is(err, backend.ErrRefused) || f.Writes() > 0 {
				t.Errorf("removing it made %d writes and gave %v", f.Writes(), err)
			}
		})
	}
}

func TestAddresses(t *testing.T) {
	for text, want := range map[string]string{
		"https://NSX.example.com/": "nsx.example.com:443", "nsx.example.com:8443": "nsx.example.com:8443", "[2001:db8::1]": "[2001:db8::1]:443",
		"http://nsx.example.com": "", "https://admin:hunter2@nsx.example.com": "", "https://nsx.example.com/policy": "", "": "", "nsx:port": "",
	} {
		if got, err := ParseManager(text); got != want || err != nil && strings.Contains(err.Error(), "hunter2") {
			t.Errorf("ParseManager(%q) = %q, %v; want %q", text, got, err, want)
		}
	}
	for _, text := range []string{"", "zone-1", testZone + "/", testZone + "/x", "/orgs/../projects/p/dns-services/s/zones/z"} {
		if _, err := ParseZonePath(text); err == nil {
			t.Errorf("ParseZonePath(%q) succeeded", text)
		}
	}
}
