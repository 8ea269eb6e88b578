package nsx

import (
	"context"
	"crypto/sha1"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/backend/nsx/nsxtest"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

func TestConnecting(t *testing.T) {
	withCertificate := func(f *fixture) {
		f.config.Username, f.config.TLS.Certificates = "", f.managers[0].TLS.Certificates
	}
	for name, test := range map[string]struct {
		set  func(*fixture)
		want error
		says string
	}{
		"password":    {func(*fixture) {}, nil, ""},
		"token":       {func(f *fixture) { f.config.Username, f.config.Token = "", nsxtest.Token }, nil, ""},
		"certificate": {func(f *fixture) { withCertificate(f); f.Trust(f.managers[0].Certificate().Raw) }, nil, ""},
		"SHA-256 thumbprint": {func(f *fixture) {
			f.config.TLS.RootCAs, f.config.Thumbprints = nil, []Thumbprint{must(parseThumbprint(f.managers[0].Thumbprint()))}
		}, nil, ""},
		"SHA-1 thumbprint": {func(f *fixture) {
			text := strings.ReplaceAll(fmt.Sprintf("% X", sha1.Sum(f.managers[0].Certificate().Raw)), " ", ":")
			f.config.TLS.RootCAs, f.config.Thumbprints = nil, []Thumbprint{must(parseThumbprint(text))}
		}, nil, ""},

		"wrong password":    {func(f *fixture) { f.config.Password = "guess" }, backend.ErrCredentials, "username and password"},
		"wrong token":       {func(f *fixture) { f.config.Username, f.config.Token = "", "old" }, backend.ErrCredentials, "403"},
		"wrong certificate": {withCertificate, backend.ErrCredentials, "not trusted"},
		"unknown CA":        {func(f *fixture) { f.config.TLS.RootCAs = nil }, backend.ErrUnreachable, "ca.crt"},
		"wrong thumbprint":  {func(f *fixture) { f.config.Thumbprints = []Thumbprint{make([]byte, 32)} }, backend.ErrUnreachable, "not listed"},
		"no such zone":      {func(f *fixture) { f.config.Zone.Zone = "zone-2?x#y" }, backend.ErrNoZone, "zones/zone-2?x#y"},
		"another domain":    {func(f *fixture) { f.config.Domain = "example.org" }, backend.ErrNoZone, "of example.com, not of example.org"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, nsxtest.Options{})
			test.set(f)
			if _, err := f.open().Read(t.Context(), ""); !errors.Is(err, test.want) || !strings.Contains(fmt.Sprint(err), test.says) {
				t.Errorf("got %v, want %v that says %q", err, test.want, test.says)
			}
			if errors.Is(test.want, backend.ErrUnreachable) && f.Logins() > 0 {
				t.Error("the password went to a manager that is not trusted")
			}
		})
	}
}

func TestSessionExpires(t *testing.T) {
	f := newFixture(t, nsxtest.Options{})
	b := f.open()
	f.read(b)
	f.ExpireSessions()
	f.read(b)
	var expired atomic.Bool
	f.Intercept(func(r *http.Request) *nsxtest.Error {
		if r.Method == http.MethodPatch && !expired.Swap(true) {
			f.ExpireSessions()
		}
		return nil
	})
	f.apply(b, createMany(1)...)
	if f.Logins() != 3 {
		t.Errorf("logged in %d times, want 3", f.Logins())
	}
	if err := b.Close(); err != nil || f.Sessions() > 0 {
		t.Errorf("closing gave %v and left %d sessions", err, f.Sessions())
	}
}

func TestWrongPasswordIsNotRepeated(t *testing.T) {
	f := newFixture(t, nsxtest.Options{})
	f.config.Password = "guess"
	for range 3 {
		_, ofZone := f.open().Read(t.Context(), "")
		_, ofLookup := Domain(t.Context(), f.config.Connection, f.config.Zone)
		if !errors.Is(ofZone, backend.ErrCredentials) || !errors.Is(ofLookup, backend.ErrCredentials) || f.Logins() != 1 {
			t.Fatalf("after %d logins: %v, and %v", f.Logins(), ofZone, ofLookup)
		}
	}
	f.config.Password = nsxtest.Password
	f.read(f.open())
}

func TestBareTokenIsNotQuoted(t *testing.T) {
	f := newFixture(t, nsxtest.Options{})
	f.config.Username, f.config.Token = "", "Bearer "+nsxtest.Token
	f.read(f.open())
	f.Intercept(func(*http.Request) *nsxtest.Error {
		return &nsxtest.Error{Status: 403, Code: 403, Message: nsxtest.Token + " has expired"}
	})
	if _, err := f.open().Read(t.Context(), ""); !strings.Contains(fmt.Sprint(err), "*** has expired") {
		t.Errorf("got %v", err)
	}
}

func TestErrorsQuoteNoSecretAndNoControlCharacter(t *testing.T) {
	f := newFixture(t, nsxtest.Options{})
	f.Intercept(func(*http.Request) *nsxtest.Error {
		return &nsxtest.Error{Status: 403, Code: 403, Message: "\x1b[2J" + nsxtest.Password + "\nis wrong" + strings.Repeat("!", 9000)}
	})
	_, err := f.open().Read(t.Context(), "")
	if text := fmt.Sprint(err); !strings.Contains(text, "*** is wrong") || strings.Contains(text, "\x1b") || len(text) > 1000 {
		t.Errorf("got %q", text)
	}
}

func TestFailover(t *testing.T) {
	ail := func(status, code int) func(*fixture) {
		return func(f *fixture) {
			f.Intercept(func(r *http.Request) *nsxtest.Error {
				if r.Host == f.config.Managers[0] {
					return &nsxtest.Error{Status: status, Code: code}
				}
				return nil
			})
		}
	}
	for name, fail := range map[string]func(*fixture){
		"down":             func(f *fixture) { f.managers[0].Close() },
		"cut off":          ail(500, 98),
		"overloaded":       ail(503, 0),
		"behind a gateway": ail(504, 0),
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, nsxtest.Options{})
			b := f.open()
			f.read(b)
			fail(f)
			f.apply(b, createMany(1)...)
			if got := f.read(b); len(got) != 1 || f.Logins() != 2 {
				t.Errorf("read %v after %d logins", got, f.Logins())
			}
		})
	}
}

func TestWriteInDoubtIsNotRepeated(t *testing.T) {
	f := newFixture(t, nsxtest.Options{})
	var patches atomic.Int32
	f.Intercept(func(r *http.Request) *nsxtest.Error {
		if r.Method == http.MethodPatch && patches.Add(1) == 1 {
			f.managers[0].CloseClientConnections()
		}
		return nil
	})
	if err := f.open().Apply(t.Context(), createMany(1)); !errors.Is(err, backend.ErrUnreachable) || patches.Load() != 1 {
		t.Errorf("got %v after %d writes", err, patches.Load())
	}
}

func TestThrottling(t *testing.T) {
	f := newFixture(t, nsxtest.Options{ShortPages: 2})
	b := f.open()
	f.apply(b, createMany(5)...)

	var requests atomic.Int32
	f.Intercept(func(*http.Request) *nsxtest.Error {
		if requests.Add(1)%2 == 0 {
			return nsxtest.Throttled()
		}
		return nil
	})
	if got := f.read(b); len(got) != 5 {
		t.Errorf("with every other request throttled, read %v", got)
	}

	for want, reply := range map[time.Duration]*nsxtest.Error{0: nsxtest.Throttled(), 7 * time.Second: {Status: 503, RetryAfter: "7"}} {
		f.Intercept(func(r *http.Request) *nsxtest.Error {
			if r.Method == http.MethodPatch {
				return reply
			}
			return nil
		})
		err := b.Apply(t.Context(), []record.Change{create(ours("web", record.A, "192.0.2.1"))})
		if throttled, ok := errors.AsType[*backend.ThrottledError](err); !ok || throttled.RetryAfter != want {
			t.Errorf("got %v, want to be throttled for %s", err, want)
		}
	}
}

func TestFurtherRequestsDrawOnTheBudget(t *testing.T) {
	f := newFixture(t, nsxtest.Options{ShortPages: 2})
	b, waits := f.open(), 0
	f.apply(b, createMany(5)...)
	b.Traits().Pace.Follow(func(context.Context) error {
		waits++
		return nil
	})
	if f.read(b); waits != 3 {
		t.Errorf("waited %d times for three pages", waits)
	}
}

func TestListingIsWholeOrFails(t *testing.T) {
	f := newFixture(t, nsxtest.Options{ShortPages: 10})
	b := f.open()
	f.apply(b, createMany(25)...)
	var deletions atomic.Int32
	f.Intercept(func(r *http.Request) *nsxtest.Error {
		if r.URL.Query().Has("cursor") && deletions.Add(-1) >= 0 {
			f.Remove(f.Records()[0])
		}
		return nil
	})

	deletions.Store(1)
	if got := f.read(b); len(got) != 24 || got[0].Name == "host-0.example.com" {
		t.Errorf("with a deletion between two pages, read %v", got)
	}
	deletions.Store(100)
	if _, err := b.Read(t.Context(), ""); !errors.Is(err, errIncomplete) {
		t.Errorf("with a deletion before every page, got %v", err)
	}
}

func TestListingOutlastsItsCount(t *testing.T) {
	for _, early := range []bool{false, true} {
		f := newFixture(t, nsxtest.Options{ShortPages: 10, Early: early})
		b := f.open()
		f.apply(b, createMany(20)...)
		f.Intercept(func(r *http.Request) *nsxtest.Error {
			if r.URL.Query().Has("cursor") {
				f.Plant(planted("zs-host-5", "late", "A", "198.51.100.1"))
			}
			return nil
		})
		if got := f.read(b); len(got) != 21 {
			t.Errorf("with a creation between two pages, read %d of 21 sets", len(got))
		}
	}
}
