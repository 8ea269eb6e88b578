package rfc2136_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/testkit/dnstest"
)

func TestWhatEachStepCosts(t *testing.T) {
	dnstest.Each(t, func(t *testing.T, program dnstest.Program) {
		server := program.Run(t, dnstest.Options{})
		proxy := newProxy(t, server)
		c := connect(t, server.Key, proxy)
		proxy.wantTraffic(t, "dial", "SOA", "AXFR")

		wantError(t, c.read(), backend.ErrUnchanged, "")
		proxy.wantTraffic(t, "dial", "SOA")

		for _, line := range []string{"www A 192.0.2.1", "www A 192.0.2.2", "www", "www CNAME a.example.net.", "www CNAME b.example.net.", "www A 192.0.2.1"} {
			check(t, c.publish(line))
			proxy.wantTraffic(t, "update")
		}

		check(t, c.publish("www CNAME lb.example.net."))
		proxy.wantTraffic(t, "update", "update") // The second is the read-back.
		wantZone(t, server, "www CNAME lb.example.net.", "_zs-cname.www TXT "+ourMarker)
	})
}

func TestARefusedNameTakesNothingWithIt(t *testing.T) {
	server := dnstest.BIND(t).Run(t, zoneOf("_check CNAME check.example.net."))
	c := connect(t, server.Key, server.Addr)

	err := c.publish("my_app A 192.0.2.1", "ok A 192.0.2.1")
	wantError(t, err, backend.ErrRefused, "underscore")
	if text := err.Error(); strings.Contains(text, "127.0.0.1") || strings.Contains(text, domain) {
		t.Errorf("the refusal tells a tenant too much: %s", text)
	}
	wantZone(t, server, "_check CNAME check.example.net.")

	check(t, c.publish("ok A 192.0.2.1"))
	wantZone(t, server, "_check CNAME check.example.net.", "ok A 192.0.2.1", "_zs-a.ok TXT "+ourMarker)
}

func TestASetOverTheServersLimitIsRefused(t *testing.T) {
	server := dnstest.BIND(t).Run(t, dnstest.Options{})
	set := record.Set{Name: "www." + domain, Type: record.A, TTL: 300, Owner: us}
	for i := range 101 {
		set.Targets = append(set.Targets, record.Target{Value: fmt.Sprintf("192.0.2.%d", i)})
	}
	set.Targets = record.SortTargets(set.Targets)
	err := connect(t, server.Key, server.Addr).Apply(t.Context(), []record.Change{{Name: set.Name, New: []record.Set{set}}})
	if err == nil {
		t.Skip("this BIND is older than max-records-per-type")
	}
	wantError(t, err, backend.ErrRefused, "too many records")
	wantZone(t, server)
}

func TestAWildcardAndItsMarker(t *testing.T) {
	dnstest.Each(t, func(t *testing.T, program dnstest.Program) {
		server := program.Run(t, dnstest.Options{})
		check(t, connect(t, server.Key, server.Addr).publish("*.apps A 192.0.2.1"))
		wantZone(t, server, "*.apps A 192.0.2.1", "_zs-a._wildcard.apps TXT "+ourMarker)
		check(t, connect(t, server.Key, server.Addr).publish("*.apps"))
		wantZone(t, server)
	})
}

func TestARecordRemovedByHandIsRestored(t *testing.T) {
	dnstest.Each(t, func(t *testing.T, program dnstest.Program) {
		server := program.Run(t, dnstest.Options{})
		c := connect(t, server.Key, server.Addr)
		check(t, c.publish("www A 192.0.2.1"))
		check(t, server.Edit(t.Context(), domain, "delete www A"))

		check(t, c.read())
		if want := []record.Set{{Name: "www." + domain, Type: record.A, Owner: us}}; !record.Equal(c.known[want[0].Name], want) {
			t.Fatalf("read %v, want only the holder of www", c.known)
		}
		check(t, c.publish("www A 192.0.2.1"))
		wantZone(t, server, "www A 192.0.2.1", "_zs-a.www TXT "+ourMarker)
	})
}

func TestForeignEditsMakeAChangeStale(t *testing.T) {
	tests := []struct{ name, ours, edit, change string }{
		{"an HTTPS record at a free name", "other A 192.0.2.1", "add www HTTPS 1 . alpn=h2", "www A 192.0.2.2"},
		{"a delegation at a free name", "other A 192.0.2.1", "add www NS ns.example.net.", "www A 192.0.2.2"},
		{"text where the marker goes", "other A 192.0.2.1", "add _zs-a.www TXT theirs", "www A 192.0.2.2"},
		{"an AAAA beside our text", `www TXT "ours"`, "add www AAAA 2001:db8::1", "www A 192.0.2.2"},
		{"text where our A is to become a CNAME", "www A 192.0.2.1", "add www TXT theirs", "www CNAME lb.example.net."},
		{"a second owner in the marker", "www A 192.0.2.1", `add _zs-a.www TXT "heritage=external-dns,external-dns/owner=them"`, "www A 192.0.2.2"},
		{"the marker gone", "www A 192.0.2.1", "delete _zs-a.www TXT", "www A 192.0.2.2"},
	}
	dnstest.Each(t, func(t *testing.T, program dnstest.Program) {
		for _, test := range tests {
			t.Run(test.name, func(t *testing.T) {
				server := program.Run(t, dnstest.Options{})
				c := connect(t, server.Key, server.Addr)
				check(t, c.publish(test.ours))
				check(t, server.Edit(t.Context(), domain, test.edit))
				before, err := server.Dump(t.Context(), domain)
				check(t, err)

				wantError(t, c.publish(test.change), backend.ErrStale, "")
				after, err := server.Dump(t.Context(), domain)
				check(t, err)
				if !slices.Equal(before, after) {
					t.Errorf("the zone went from %q to %q", before, after)
				}
			})
		}
	})
}

func TestACNAMEThatIsIgnoredIsNoSuccess(t *testing.T) {
	dnstest.Each(t, func(t *testing.T, program dnstest.Program) {
		server := program.Run(t, zoneOf("mail MX 10 mx.example.net."))
		c := connect(t, server.Key, server.Addr)
		wantError(t, c.publish("mail CNAME lb.example.net."), backend.ErrRefused, "beside other records")

		check(t, c.publish("www A 192.0.2.1"))
		check(t, server.Edit(t.Context(), domain, `add www HINFO "no prerequisite" "covers this"`))
		err := c.publish("www CNAME lb.example.net.")
		if err == nil {
			t.Fatal("the CNAME is reported as written")
		}
		if errors.Is(err, backend.ErrStale) || errors.Is(err, backend.ErrRefused) { // They promise that nothing changed.
			wantZone(t, server, "mail MX 10 mx.example.net.", "www A 192.0.2.1", "_zs-a.www TXT "+ourMarker, `www HINFO "no prerequisite" "covers this"`)
		}
	})
}

func TestRecordsSpelledInCapitalsCanBeChanged(t *testing.T) {
	dnstest.Each(t, func(t *testing.T, program dnstest.Program) {
		server := program.Run(t, dnstest.Options{})
		for typ, value := range map[string]string{
			"CNAME": "LB.Example.NET.", "MX": "10 MX.Example.NET.", "SRV": "0 0 80 A.Example.NET.",
			"PTR": "A.Example.NET.", "NS": "NS.Example.NET.", "HTTPS": "1 CDN.Example.NET. alpn=h2",
		} {
			check(t, server.Edit(t.Context(), domain, "add WWW "+typ+" "+value, "add _ZS-"+typ+".WWW TXT "+ourMarker))
			if err := connect(t, server.Key, server.Addr).publish("www"); err != nil {
				t.Fatalf("remove the %s record: %v", typ, err)
			}
			wantZone(t, server)
		}
	})
}

func TestLargeUpdates(t *testing.T) {
	dnstest.Each(t, func(t *testing.T, program dnstest.Program) {
		server := program.Run(t, dnstest.Options{})
		proxy := newProxy(t, server)
		c := connect(t, server.Key, proxy)
		for _, address := range []string{"192.0.2.1", "192.0.2.2"} {
			var lines []string
			for i := range 500 {
				lines = append(lines, fmt.Sprintf("ingress-%d.team-%[1]d.apps A %s", i, address))
			}
			for batch := range slices.Chunk(lines, c.Traits().MaxChanges) {
				check(t, c.publish(batch...))
			}
		}
		zone, err := server.Dump(t.Context(), domain)
		check(t, err)
		if text := strings.Join(zone, "\n"); len(zone) != 1000 || strings.Count(text, "192.0.2.2") != 500 {
			t.Fatalf("the zone has %d records, want 500 new addresses and their markers", len(zone))
		}
	})
}

func TestTheSizeLimitCountsTheSignature(t *testing.T) {
	server := dnstest.BIND(t).Run(t, dnstest.Options{})
	proxy := newProxy(t, server)
	c := connect(t, server.Key, proxy)
	proxy.traffic()
	var sent int
	proxy.inject(func(_ string, _ bool, message []byte) []byte {
		sent = max(sent, len(message))
		return message
	})

	text := func(size int) string { return ` TXT "` + strings.Repeat("x", size) + `"` }
	size := 32600
	for ; ; size-- {
		err := c.publish("a"+text(32300), "b"+text(size))
		if err == nil {
			break
		}
		wantError(t, err, backend.ErrRefused, "do not fit")
	}
	// Such long values make the backend ask, once, whether the server is PowerDNS.
	proxy.wantTraffic(t, "dial", "TXT", "dial", "update")
	if sent < 65534 {
		t.Errorf("the first message that fitted has %d bytes, want 65,535", sent)
	}
}

func TestBrokenConnections(t *testing.T) {
	faults := map[string]func(*proxy){
		"closed while idle": (*proxy).disconnect,
		"request lost":      func(p *proxy) { p.cut(1, "update", false) },
		"reply lost":        func(p *proxy) { p.cut(1, "update", true) },
	}
	dnstest.Each(t, func(t *testing.T, program dnstest.Program) {
		server := program.Run(t, dnstest.Options{})
		proxy := newProxy(t, server)
		for name, inject := range faults {
			t.Run(name, func(t *testing.T) {
				c := connect(t, server.Key, proxy)
				check(t, c.publish("www A 192.0.2.1"))
				inject(proxy)
				check(t, c.publish("www A 192.0.2.2"))
				wantZone(t, server, "www A 192.0.2.2", "_zs-a.www TXT "+ourMarker)
				inject(proxy)
				check(t, c.publish("www"))
				wantZone(t, server)
			})
		}
	})
}

func TestALostReplyNeverSaysThatNothingChanged(t *testing.T) {
	server := dnstest.BIND(t).Run(t, dnstest.Options{})
	proxy := newProxy(t, server)
	c := connect(t, server.Key, proxy)
	check(t, c.publish("www A 192.0.2.1"))
	var edited bool
	proxy.inject(func(_ string, isReply bool, message []byte) []byte {
		if !isReply || edited {
			return message
		}
		edited = server.Edit(t.Context(), domain, "add www A 192.0.2.9") == nil
		return nil
	})
	if err := c.publish("www A 192.0.2.2"); err == nil || errors.Is(err, backend.ErrStale) || errors.Is(err, backend.ErrRefused) {
		t.Fatalf("got %v, want an error that leaves doubt", err)
	}
	wantZone(t, server, "www A 192.0.2.2", "www A 192.0.2.9", "_zs-a.www TXT "+ourMarker)
}
func TestTheLargestSetCanBeReplacedByAnother(t *testing.T) {
	server := dnstest.Knot(t).Run(t, dnstest.Options{})
	c := connect(t, server.Key, server.Addr)
	var old []record.Set
	for n := range 2 {
		set := record.Set{Name: "www." + domain, Type: record.A, TTL: 300, Owner: us}
		for i := range 5000 {
			set.Targets = append(set.Targets, record.Target{Value: fmt.Sprintf("10.%d.%d.%d", n, i/256, i%256)})
		}
		set.Targets = record.SortTargets(set.Targets)
		next := []record.Set{set.WithinMessage()}
		check(t, c.Apply(t.Context(), []record.Change{{Name: set.Name, Old: old, New: next}}))
		old = next
	}
}
