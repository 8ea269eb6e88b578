package rfc2136_test

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"testing"

	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/backend/backendtest"
	"github.com/zonesmith/zonesmith/internal/backend/marker"
	"github.com/zonesmith/zonesmith/internal/backend/rfc2136"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/testkit/dnstest"
)

func TestExam(t *testing.T) {
	t.Parallel()
	dnstest.Each(t, func(t *testing.T, program dnstest.Program) {
		t.Parallel()
		server := program.Run(t, dnstest.Options{})
		examine(t, server, configFor(t, server.Key, server.Addr), marker.Naming{})
	})
}

func TestExamInASignedZoneWithExternalDNSsNaming(t *testing.T) {
	t.Parallel()
	naming, err := marker.ParseNaming(new(""), nil, nil)
	check(t, err)
	dnstest.Each(t, func(t *testing.T, program dnstest.Program) {
		t.Parallel()
		server := program.Run(t, dnstest.Options{Signed: true})
		examine(t, server, configFor(t, server.Key, server.Addr), naming)
	})
}

func TestAClasslessReverseZone(t *testing.T) {
	t.Parallel()
	dnstest.Each(t, func(t *testing.T, program dnstest.Program) {
		server := program.Run(t, dnstest.Options{Zones: map[record.Name]string{backendtest.ClasslessDomain: ""}})
		config := configFor(t, server.Key, server.Addr)
		config.Domain = backendtest.ClasslessDomain
		inner, err := rfc2136.New(config)
		check(t, err)
		backendtest.PublishClassless(t, marker.Wrap(inner, marker.Config{Domain: config.Domain, OwnerID: backendtest.OwnerID}))
	})
}

func TestTLS(t *testing.T) {
	server := dnstest.BIND(t).Run(t, dnstest.Options{TLS: true})
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(server.Certificate)
	over := func(address fmt.Stringer, config *tls.Config) *client {
		c := configFor(t, server.Key, address)
		c.TLS = config
		return newClient(t, c)
	}

	c := over(server.TLSAddr, &tls.Config{RootCAs: roots})
	check(t, c.read())
	check(t, c.publish("www A 192.0.2.1"))
	check(t, server.Restart(t.Context()))
	check(t, c.publish("www A 192.0.2.2"))
	wantZone(t, server, "www A 192.0.2.2", "_zs-a.www TXT "+ourMarker)

	wantError(t, over(server.TLSAddr, &tls.Config{RootCAs: x509.NewCertPool()}).read(), backend.ErrUnreachable, "check ca.crt")
	wantError(t, over(server.TLSAddr, &tls.Config{RootCAs: roots, ServerName: "ns.example.net"}).read(), backend.ErrUnreachable, "serverName")
	wantError(t, over(server.TLSAddr, nil).read(), backend.ErrUnreachable, "expects TLS")
}

func examine(t *testing.T, server *dnstest.Server, config rfc2136.Config, naming marker.Naming) {
	backendtest.Run(t, func(t *testing.T) backendtest.Zone {
		var undo []string
		t.Cleanup(func() { check(t, server.Edit(context.WithoutCancel(t.Context()), domain, undo...)) })
		return backendtest.Zone{
			Domain: domain,
			Open: func() backend.Backend {
				inner, err := rfc2136.New(config)
				check(t, err)
				return marker.Wrap(inner, marker.Config{Domain: domain, OwnerID: backendtest.OwnerID, Naming: naming})
			},
			Plant: func(set record.Set) {
				for _, value := range set.Values() {
					check(t, server.Edit(t.Context(), domain, fmt.Sprintf("add %s. %d %s %s", set.Name, set.TTL, set.Type, value)))
				}
				undo = append(undo, fmt.Sprintf("delete %s. %s", set.Name, set.Type))
			},
		}
	})
}
