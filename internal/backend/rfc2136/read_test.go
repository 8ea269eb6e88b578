package rfc2136_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/nameserver/tsig"
	"github.com/zonesmith/zonesmith/internal/testkit/dnstest"
)

// largeZone takes several messages to transfer.
func largeZone() dnstest.Options {
	var records strings.Builder
	for i := range 1000 {
		fmt.Fprintf(&records, "host-%d TXT %s\n", i, strings.Repeat("x", 200))
	}
	return zoneOf(records.String())
}

func TestOddZones(t *testing.T) {
	dnstest.Each(t, func(t *testing.T, program dnstest.Program) {
		options := zoneOf(`
a\.b\032c\200   TXT       "odd"
Upper           CNAME     Target.Example.NET.
private         TYPE65280 \# 3 010203
child           NS        ns.child
child           DS        1 13 2 ` + strings.Repeat("AB", 32) + `
ns.child        A         192.0.2.53
mapped          HTTPS     1 . ipv6hint=::ffff:192.0.2.1
moved           DNAME     example.net.`)
		options.Signed = true
		server := program.Run(t, options)

		var got []string
		for _, set := range record.Sort(slices.Concat(slices.Collect(maps.Values(connect(t, server.Key, server.Addr).known))...)) {
			got = append(got, strings.Replace(set.String(), "."+domain+" 300", "", 1))
		}
		want := []string{
			`a\.b\ c\200 TXT "odd"`,
			"child DS 1 13 2 " + strings.Repeat("AB", 32),
			"child NS ns.child.example.com.",
			"example.com 300 NS ns.example.net.",
			`mapped HTTPS \# 23 0001000006001000000000000000000000ffffc0000201`,
			"moved DNAME example.net.",
			"ns.child A 192.0.2.53",
			`private TYPE65280 \# 3 010203`,
			"upper CNAME target.example.net.",
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("read (-want +got):\n%s", diff)
		}
	})
}

func TestEveryAlgorithm(t *testing.T) {
	dnstest.Each(t, func(t *testing.T, program dnstest.Program) {
		server := program.Run(t, largeZone())
		for _, algorithm := range []string{"hmac-sha1", "hmac-sha224", "hmac-sha256", "hmac-sha384", "hmac-sha512"} {
			server.Key.Algorithm = algorithm
			check(t, server.Restart(t.Context()))
			check(t, connect(t, server.Key, server.Addr).publish(algorithm+" A 192.0.2.1"))
		}
	})
}

func TestErrorsNameTheirCause(t *testing.T) {
	dnstest.Each(t, func(t *testing.T, program dnstest.Program) {
		server := program.Run(t, dnstest.Options{})
		key := server.Key
		restart := func(access dnstest.Access) {
			server.Access = access
			check(t, server.Restart(t.Context()))
		}
		c := connect(t, key, server.Addr)

		elsewhere := configFor(t, key, server.Addr)
		for _, elsewhere.Domain = range []record.Name{"example.org", "sub." + domain} {
			wantError(t, newClient(t, elsewhere).read(), backend.ErrNoZone, "has loaded the zone")
		}
		unsigned := configFor(t, key, server.Addr)
		unsigned.Key = tsig.Key{}
		wantError(t, newClient(t, unsigned).read(), backend.ErrReadRefused, "allow zone transfers")

		restart(dnstest.Access{Key: dnstest.NewKey()})
		wantError(t, c.read(), backend.ErrCredentials, "another secret")
		wantError(t, c.publish("www A 192.0.2.1"), backend.ErrCredentials, "TSIG key")

		restart(dnstest.Access{Key: dnstest.Key{Name: "other", Algorithm: key.Algorithm, Secret: key.Secret}})
		wantError(t, c.read(), backend.ErrCredentials, "check keyName")

		restart(dnstest.Access{Key: key, RefuseUpdates: true})
		wantError(t, c.publish("www A 192.0.2.1"), backend.ErrCredentials, "allow")

		restart(dnstest.Access{Key: key, RefuseTransfers: true})
		wantError(t, c.read(), backend.ErrReadRefused, "allow zone transfers")

		server.Stop()
		wantError(t, c.read(), backend.ErrUnreachable, server.Addr.String())
		wantError(t, c.publish("www A 192.0.2.1"), backend.ErrUnreachable, "connection refused")

		restart(dnstest.Access{Key: key})
		check(t, c.read())
		check(t, c.publish("www A 192.0.2.1"))
	})
}

func TestADamagedTransferIsNoZone(t *testing.T) {
	dnstest.Each(t, func(t *testing.T, program dnstest.Program) {
		server := program.Run(t, largeZone())
		proxy := newProxy(t, server)
		c := newClient(t, configFor(t, server.Key, proxy))

		proxy.cut(3, "AXFR", true)
		wantError(t, c.read(), backend.ErrUnreachable, "cut short")

		proxy.inject(func(_ string, _ bool, message []byte) []byte {
			return []byte(strings.Replace(string(message), "host-999", "evil-999", 1))
		})
		wantError(t, c.read(), backend.ErrCredentials, "signature is wrong")

		proxy.cut(3, "AXFR", true)
		if c := connect(t, server.Key, proxy, server.Addr); len(c.known) != 1001 {
			t.Errorf("with a second server %d names were read, want 1001", len(c.known))
		}
	})
}

func TestFailover(t *testing.T) {
	program := dnstest.BIND(t)
	access := dnstest.Access{Key: dnstest.NewKey()}
	second := program.Run(t, dnstest.Options{Access: access})
	access.RefuseTransfers, access.RefuseUpdates = true, true
	first := program.Run(t, dnstest.Options{Access: access})

	c := connect(t, access.Key, first.Addr, second.Addr)
	check(t, c.publish("www A 192.0.2.1"))
	wantZone(t, second, "www A 192.0.2.1", "_zs-a.www TXT "+ourMarker)

	second.Stop()
	err := newClient(t, configFor(t, access.Key, second.Addr, first.Addr)).read()
	wantError(t, err, backend.ErrReadRefused, "connection refused")
	if errors.Is(err, backend.ErrUnreachable) {
		t.Errorf("%v has two causes", err)
	}
}

func TestALaggingServerIsNotBelieved(t *testing.T) {
	program := dnstest.BIND(t)
	access := dnstest.Access{Key: dnstest.NewKey()}
	primary := program.Run(t, dnstest.Options{Access: access})
	access.RefuseUpdates = true
	lagging := program.Run(t, dnstest.Options{Access: access})

	c := connect(t, access.Key, lagging.Addr, primary.Addr)
	check(t, c.publish("www A 192.0.2.1"))
	check(t, c.read())
	if c.known["www."+domain] == nil {
		t.Error("the older copy was read, though a newer one was to be had")
	}

	c = connect(t, access.Key, primary.Addr, lagging.Addr)
	primary.Stop()
	wantError(t, c.read(), backend.ErrUnreachable, "older than one already seen")
}

func TestAZoneThatWentBackIsReadFromThePrimary(t *testing.T) {
	program := dnstest.BIND(t)
	server := program.Run(t, dnstest.Options{})
	restored := program.Run(t, dnstest.Options{Access: server.Access})
	proxy := newProxy(t, server)
	c := connect(t, server.Key, proxy)
	check(t, c.publish("www A 192.0.2.1"))

	proxy.switchTo(restored)
	check(t, c.read())
	if sets := c.known["www."+domain]; sets != nil {
		t.Errorf("read %v from a zone that has lost it", sets)
	}
}

func TestACallEndsWithItsContext(t *testing.T) {
	server := dnstest.BIND(t).Run(t, dnstest.Options{})
	proxy := newProxy(t, server)
	ctx, cancel := context.WithCancel(t.Context())
	returned := make(chan struct{})
	defer close(returned)
	proxy.inject(func(string, bool, []byte) []byte {
		cancel()
		<-returned
		return nil
	})
	_, err := newClient(t, configFor(t, server.Key, proxy, server.Addr)).Read(ctx, "")
	wantError(t, err, context.Canceled, "")
}
