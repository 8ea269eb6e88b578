package nameserver_test

import (
	"fmt"
	"net/netip"
	"strings"
	"sync"
	"testing"

	"github.com/miekg/dns"

	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/nameserver"
)

func TestNothingIsDeniedBeforeLoading(t *testing.T) {
	catalog := nameserver.NewCatalog()
	expect(t, catalog.Reply(query("web.example.com. A"), anyone), "SERVFAIL")
	catalog.SetZones([]nameserver.Zone{{Domain: "example.com"}})
	put(t, catalog, "example.com", "", "other A 192.0.2.1")
	expect(t, catalog.Reply(query("web.example.com. A"), anyone), "SERVFAIL")
	catalog.SetLoaded()
	expect(t, catalog.Reply(query("web.example.com. A"), anyone), noName)
}

func TestZoneComesBackWhole(t *testing.T) {
	catalog := exampleCatalog(t)
	catalog.SetZones(nil)
	expect(t, catalog.Reply(query("web.example.com. A"), anyone), "REFUSED")
	catalog.SetZones([]nameserver.Zone{{Domain: "example.com"}})
	expect(t, catalog.Reply(query("web.example.com. A"), anyone), "NOERROR aa"+webA)
}

func TestRemovedNameTakesItsEmptyParentsAlong(t *testing.T) {
	catalog := exampleCatalog(t)
	catalog.Put(record.ZoneKey{Domain: "example.com"}, "a.b.deep.example.com", nil, 8)
	for _, question := range []string{"a.b.deep.example.com. A", "b.deep.example.com. A", "deep.example.com. A"} {
		expect(t, catalog.Reply(query(question), anyone), strings.Replace(noName, " 7 ", " 8 ", 1))
	}
}

func TestViews(t *testing.T) {
	view := func(domain record.Name, name string, ranges ...string) nameserver.Zone {
		zone := nameserver.Zone{Domain: domain, View: name}
		for _, text := range ranges {
			zone.Clients = append(zone.Clients, netip.MustParsePrefix(text))
		}
		return zone
	}
	zones := []nameserver.Zone{
		view("example.com", "public"),
		view("example.com", "younger-public"),
		view("example.com", "office", "10.0.0.0/8", "fe80::/10"),
		view("example.com", "lab", "10.1.0.0/16"),
		view("example.com", "younger-lab", "10.1.0.0/16", "10.1.2.0/24"),
		view("corp.example.com", "corp", "10.0.0.0/8"),
		view("example.net", "private", "10.0.0.0/8"),
	}
	catalog := serving(zones...)
	for _, zone := range zones {
		put(t, catalog, zone.Domain, zone.View, "* TXT "+zone.View)
	}
	for _, tc := range []struct{ client, name, want string }{
		{"203.0.113.1", "x.example.com.", "public"},
		{"10.9.9.9", "x.example.com.", "office"},
		{"::ffff:10.9.9.9", "x.example.com.", "office"},
		{"fe80::1%eth0", "x.example.com.", "office"},
		{"10.1.9.9", "x.example.com.", "lab"},
		{"10.1.2.9", "x.example.com.", "younger-lab"},
		{"10.9.9.9", "x.corp.example.com.", "corp"},
		{"203.0.113.1", "x.corp.example.com.", "public"},
	} {
		reply := catalog.Reply(query(tc.name+" TXT"), netip.MustParseAddr(tc.client))
		expect(t, reply, fmt.Sprintf("NOERROR aa \n %s 60 TXT %q", tc.name, tc.want))
	}
	expect(t, catalog.Reply(query("x.example.net. TXT"), anyone), "REFUSED")
}

func TestLongestDomainHasAnSOA(t *testing.T) {
	domain := record.Name(strings.Repeat("a.", 126) + "a")
	reply := serving(nameserver.Zone{Domain: domain}).Reply(query(domain.FQDN()+" SOA"), anyone)
	wire, err := reply.Pack()
	if err == nil {
		err = reply.Unpack(wire)
	}
	if err != nil || len(reply.Answer) != 1 {
		t.Errorf("got %s, %v; want a well-formed SOA", show(reply), err)
	}
}

func TestReplacementLeavesNoGap(t *testing.T) {
	catalog := serving(nameserver.Zone{Domain: "example.com"})
	states := [][]record.Set{parse(t, "example.com", "web A 192.0.2.1"), parse(t, "example.com", "web CNAME lb.example.net.")}
	catalog.Put(record.ZoneKey{Domain: "example.com"}, "web.example.com", states[0], 0)

	var readers sync.WaitGroup
	for range 2 {
		readers.Go(func() {
			for range 2000 {
				reply := catalog.Reply(query("web.example.com. A"), anyone)
				if _, err := reply.Pack(); err != nil || len(reply.Answer) != 1 {
					t.Errorf("got %s, %v; want one record", show(reply), err)
					return
				}
			}
		})
	}
	for serial := range uint32(2000) {
		catalog.Put(record.ZoneKey{Domain: "example.com"}, "web.example.com", states[serial%2], serial)
	}
	readers.Wait()
}

func TestChangeDoesNotCopyTheZone(t *testing.T) {
	allocations := func(names int) float64 {
		catalog := serving(nameserver.Zone{Domain: "example.com"})
		for i := range names {
			put(t, catalog, "example.com", "", fmt.Sprintf("host-%d A 192.0.2.1", i))
		}
		sets := parse(t, "example.com", "host-7 A 192.0.2.2")
		return testing.AllocsPerRun(10, func() { catalog.Put(record.ZoneKey{Domain: "example.com"}, "host-7.example.com", sets, 8) })
	}
	if small, large := allocations(10), allocations(10_000); large > 2*small {
		t.Errorf("a change allocates %v times among 10 names, and %v among 10,000", small, large)
	}
}

func TestCheck(t *testing.T) {
	escaped := `text TXT ` + strings.Repeat(`"`+strings.Repeat(`\200`, 250)+`" `, 200)
	for _, tc := range []struct{ name, text, want string }{
		{"the largest set", addresses("web", 3750), ""},
		{"one record more", addresses("web", 3751), "take 60016 bytes"},
		{"escapes count once", escaped, ""},
		{"NS at the apex", "@ NS ns.example.net.", "spec.backend.builtin.nameServers"},
		{"NS at a wildcard", "* NS ns.example.net.", "cannot be delegated"},
		{"CNAME at the apex", "@ CNAME lb.example.net.", "cannot stand at the apex"},
		{"two CNAMEs", "web CNAME a \n web CNAME b", "only one target"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			set := parse(t, "example.com", tc.text)[0]
			err := nameserver.Check("example.com", set)
			if (err == nil) != (tc.want == "") || !strings.Contains(fmt.Sprint(err), tc.want) {
				t.Errorf("Check = %v, want %q", err, tc.want)
			}
		})
	}
}

func TestBadSetHurtsOnlyItself(t *testing.T) {
	catalog := serving(nameserver.Zone{Domain: "example.com"})
	bad := record.Set{Name: "web.example.com", Type: record.A, Targets: []record.Target{{Value: "banana"}}}
	catalog.Put(record.ZoneKey{Domain: "example.com"}, bad.Name, append(parse(t, "example.com", "web TXT fine"), bad), 7)
	expect(t, catalog.Reply(query("web.example.com. A"), anyone), noData)
	if reply := catalog.Reply(query("web.example.com. TXT"), anyone); reply.Rcode != dns.RcodeSuccess || len(reply.Answer) != 1 {
		t.Errorf("got %s\nwant the TXT", show(reply))
	}
}
