package rfc2136_test

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"testing"
	"testing/synctest"
	"time"

	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/backend/backendtest"
	"github.com/zonesmith/zonesmith/internal/backend/marker"
	"github.com/zonesmith/zonesmith/internal/backend/rfc2136"
	"github.com/zonesmith/zonesmith/internal/backend/rfc2136/directory"
	"github.com/zonesmith/zonesmith/internal/backend/rfc2136/kerberos"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/testkit/dnstest"
	"github.com/zonesmith/zonesmith/internal/testkit/kerberostest"
	"github.com/zonesmith/zonesmith/internal/testkit/loopback"
)

func gssConfig(kdc *kerberostest.Server, server string) rfc2136.Config {
	account := kerberos.Account{Realm: kerberostest.Realm, Username: kerberostest.Username, Password: kerberostest.Password, KDCs: []string{kdc.KDC}}
	return rfc2136.Config{Domain: domain, Servers: []string{server}, GSS: &rfc2136.GSS{Account: account, Service: kerberostest.Service}}
}

// issued matches what the KDC logs for each ticket to the DNS server.
var issued = regexp.MustCompile(`TGS_REQ .* ISSUE: .* for ` + kerberostest.Service)

func TestBINDWithKerberos(t *testing.T) {
	t.Parallel()
	kdc := kerberostest.MIT(t)
	server := dnstest.BIND(t).Run(t, dnstest.Options{Keytab: kdc.Path("dns.keytab")})
	with := func(edit func(*rfc2136.GSS)) *client {
		config := gssConfig(kdc, server.Addr.String())
		edit(config.GSS)
		return newClient(t, config)
	}

	t.Run("exam", func(t *testing.T) {
		config := gssConfig(kdc, server.Addr.String())
		config.GSS.Password, config.GSS.Keytab = "", kdc.Keytab
		examine(t, server, config, marker.Naming{})
	})

	t.Run("a key is kept, renewed early, and replaced when the server has forgotten it", func(t *testing.T) {
		tickets := func() int { return len(issued.FindAll(kdc.Read("log"), -1)) }
		config := gssConfig(kdc, server.Addr.String())
		inner, err := rfc2136.New(config)
		check(t, err)
		d, before := backendtest.Drive(t, marker.Wrap(inner, marker.Config{Domain: domain, OwnerID: backendtest.OwnerID})), tickets()
		for i, step := range []struct {
			do      func()
			tickets int
		}{
			{func() {}, 0},
			{func() { inner.Age(29 * time.Minute) }, 0},
			{func() { inner.Age(2 * time.Minute) }, 1},
			{func() { check(t, server.Restart(t.Context())) }, 2},
		} {
			step.do()
			d.Settle(backendtest.Set(fmt.Sprintf("web 300 A 192.0.2.%d", i)))
			if got := tickets() - before; got != step.tickets {
				t.Fatalf("%d new tickets after step %d, want %d", got, i, step.tickets)
			}
		}
	})

	t.Run("each fault has its remedy", func(t *testing.T) {
		wantError(t, with(func(g *rfc2136.GSS) { g.Realm = "EXAMPLE.ORG" }).read(), backend.ErrCredentials, "check gssTSIG.realm")
		wantError(t, with(func(g *rfc2136.GSS) { g.Service = "" }).read(), backend.ErrCredentials, "set gssTSIG.servicePrincipal")
		wantError(t, with(func(g *rfc2136.GSS) { g.Service = kerberostest.Username }).read(), backend.ErrCredentials, "does not take our Kerberos ticket")
		wantError(t, with(func(g *rfc2136.GSS) { g.KDCs = []string{loopback.Reserve(t).String()} }).read(), backend.ErrUnreachable, "check gssTSIG.kdcs")
		// The clock of a bubble is in the year 2000.
		synctest.Test(t, func(t *testing.T) {
			account := gssConfig(kdc, "").GSS.Account
			// The keytab is what signs in. The password makes it a login that nothing outside the bubble has tried.
			account.Keytab, account.Password = kdc.Keytab, kdc.KDC
			_, err := account.SignIn(t.Context(), kerberostest.Service)
			wantError(t, err, backend.ErrCredentials, "clock")
		})
	})

	t.Run("a wrong password does not lock the account", func(t *testing.T) {
		check(t, with(func(*rfc2136.GSS) {}).read())
		for range 10 {
			wantError(t, with(func(g *rfc2136.GSS) { g.Password = "guess at " + kdc.KDC }).read(), backend.ErrCredentials, "another password")
		}
		check(t, with(func(*rfc2136.GSS) {}).read())
	})
}

func TestSamba(t *testing.T) {
	t.Parallel()
	if !kerberostest.InNamespace(t) {
		return
	}
	samba := kerberostest.Samba(t)
	with := func(edit func(*kerberos.Account)) rfc2136.Config {
		config := gssConfig(samba, "127.0.0.1")
		edit(&config.GSS.Account)
		d := &directory.Directory{
			URL: &url.URL{Scheme: "ldaps", Host: "127.0.0.1"}, Account: config.GSS.Account,
			TLS: &tls.Config{RootCAs: x509.NewCertPool(), ServerName: "dc.example.com"},
		}
		d.TLS.RootCAs.AppendCertsFromPEM(samba.Read("private/tls/ca.pem"))
		config.ActiveDirectory = &rfc2136.ActiveDirectory{Directory: d}
		return config
	}
	config := with(func(*kerberos.Account) {})
	open := func(config rfc2136.Config) *rfc2136.Backend {
		b, err := rfc2136.New(config)
		check(t, err)
		return b
	}
	marked := func(config rfc2136.Config) backend.Backend {
		return marker.Wrap(open(config), marker.Config{Domain: domain, OwnerID: backendtest.OwnerID})
	}

	t.Run("exam", func(t *testing.T) {
		backendtest.Run(t, func(t *testing.T) backendtest.Zone {
			return backendtest.Zone{Domain: domain, Open: func() backend.Backend { return marked(config) }, Plant: func(set record.Set) {
				person := open(config)
				check(t, person.Plant(t.Context(), set))
				t.Cleanup(func() { check(t, errors.Join(person.Remove(context.WithoutCancel(t.Context()), set), person.Close())) })
			}}
		})
	})

	web := backendtest.Set("web 300 A 192.0.2.1")
	t.Run("a keytab, StartTLS and a refresh", func(t *testing.T) {
		config := with(func(a *kerberos.Account) { a.Password, a.Keytab = "", samba.Keytab })
		config.ActiveDirectory.Directory.URL.Scheme = "ldap"
		b := marked(config)
		d := backendtest.Drive(t, b)
		d.Settle(web)
		before := d.Sets()
		check(t, b.Traits().Refresh(t.Context(), before))
		if check(t, d.Read()); !record.Equal(before, d.Sets()) {
			t.Errorf("a refresh changed %v to %v", before, d.Sets())
		}
		// A refresh covers the marker too, and brings nothing back.
		check(t, open(config).Remove(t.Context(), record.Set{Name: "_zs-a." + web.Name, Type: record.TXT}))
		wantError(t, b.Traits().Refresh(t.Context(), before), backend.ErrStale, "")
	})

	t.Run("another account's name is refused, and hurts no other", func(t *testing.T) {
		theirs := backendtest.Set("files 300 A 192.0.2.9")
		check(t, open(with(func(a *kerberos.Account) { a.Username = "Administrator" })).Plant(t.Context(), theirs))
		wantError(t, open(config).Apply(t.Context(), []record.Change{{Name: theirs.Name, Old: []record.Set{theirs}}}), backend.ErrRefused, "")
		backendtest.Drive(t, marked(config)).Settle(backendtest.Set("api 300 A 192.0.2.1"))
	})

	t.Run("each fault has its remedy", func(t *testing.T) {
		wantError(t, newClient(t, with(func(a *kerberos.Account) { a.Password = "guess" })).read(), backend.ErrCredentials, "another password")
		wantError(t, newClient(t, with(func(a *kerberos.Account) { a.Realm = "EXAMPLE.ORG" })).read(), backend.ErrCredentials, "check gssTSIG.realm")
		closed, untrusted := config, with(func(*kerberos.Account) {})
		closed.ActiveDirectory, untrusted.ActiveDirectory.Directory.TLS.RootCAs = &rfc2136.ActiveDirectory{}, x509.NewCertPool()
		wantError(t, newClient(t, closed).read(), backend.ErrReadRefused, "set activeDirectory.ldapURL")
		wantError(t, newClient(t, untrusted).read(), backend.ErrUnreachable, "ca.crt")
		if config.Traits().Check(backendtest.Set("*.apps 300 A 192.0.2.1")) == nil {
			t.Error("a wildcard was accepted")
		}
	})
}
