// Package dnstest runs BIND, Knot, PowerDNS and Unbound for tests.
//
// A server listens on a free loopback port, keeps its files in a directory of
// its own and needs no privileges. It starts no conversation: recursion,
// notifies, trust anchor refresh and security polling are off. Only a secondary and
// the resolver ask anything, of the loopback addresses that the test gives them.
package dnstest

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"testing"

	"github.com/zonesmith/zonesmith/internal/core/record"
)

// Program is a DNS server that is installed on this machine.
type Program struct {
	// Name is "BIND", "Knot", "PowerDNS" or "Unbound".
	Name string
	// keyless says that it admits no key of the test's own.
	keyless bool

	// configure writes the server's configuration and returns its command line.
	// It runs before every start.
	configure func(context.Context, *Server) ([]string, error)
}

// Each runs test once with each program, skipping those that are not installed.
func Each(t *testing.T, test func(*testing.T, Program)) {
	t.Run("BIND", func(t *testing.T) { test(t, BIND(t)) })
	t.Run("Knot", func(t *testing.T) { test(t, Knot(t)) })
	t.Run("PowerDNS", func(t *testing.T) { test(t, PowerDNS(t)) })
}

// Options says what a server starts with. The zero value gives an empty
// example.com that a new key may read and write.
type Options struct {
	// Zones holds each zone's records in zone file syntax, with the zone as
	// origin and a default TTL of 300. The SOA and the apex's NS are added.
	Zones map[record.Name]string
	// Signed has the server sign its zones with DNSSEC.
	Signed bool
	// TrustAnchors are DS records. With any, Unbound validates.
	TrustAnchors []string
	// TLS adds a port for DNS over TLS. Only BIND has it.
	TLS bool
	// API adds PowerDNS's HTTP API, whose key is the secret of Key. The server then
	// expands ALIAS records, by asking itself.
	API bool
	// Keytab is the path of the keys with which BIND takes GSS-TSIG from the realm EXAMPLE.COM.
	// Its user zonesmith may then update, and anyone may transfer.
	Keytab string
	// HideVersion has PowerDNS keep its version to itself.
	HideVersion bool

	Access
}

// Access says what the code under test may do. It does not limit Edit and Dump.
type Access struct {
	// Key is the key that the server accepts; if zero, Start makes one.
	Key             Key
	RefuseTransfers bool
	RefuseUpdates   bool
}

// Key is a TSIG key.
type Key struct {
	Name      string
	Algorithm string
	// Secret is in base64.
	Secret string
}

// NewKey returns an hmac-sha256 key named zonesmith, with a secret of its own.
func NewKey() Key { return newKey("zonesmith") }

func newKey(name string) Key {
	secret := make([]byte, 32)
	_, _ = rand.Read(secret) // It never fails.
	return Key{Name: name, Algorithm: "hmac-sha256", Secret: base64.StdEncoding.EncodeToString(secret)}
}

// Run starts a server that lasts as long as the test, and shows its log if the
// test fails.
func (p Program) Run(t testing.TB, options Options) *Server {
	t.Helper()
	server, err := p.Start(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("the log of %s ends:\n%s", p.Name, server.Log())
		}
		if err := server.Close(); err != nil {
			t.Error(err)
		}
	})
	return server
}
