package resttest

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/backend/backendtest"
	"github.com/zonesmith/zonesmith/internal/backend/marker"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// Provider is a stand-in that holds backendtest.Domain.
type Provider interface {
	Calls() Calls
	Fail(...Fault)
	// Plant stores a set as a person would, in place of any of its name and type.
	Plant(record.Set)
	// Lines returns the zone as "name ttl type value", in the provider's own spelling.
	Lines() []string
}

// Marked wraps a backend in markers, as the exam needs.
func Marked(b backend.Backend, domain record.Name) backend.Backend {
	return marker.Wrap(b, marker.Config{Domain: domain, OwnerID: backendtest.OwnerID})
}

// Holds fails the test unless the provider has each of the lines.
func Holds(t *testing.T, p Provider, lines ...string) {
	t.Helper()
	for _, line := range lines {
		if !slices.Contains(p.Lines(), line) {
			t.Fatalf("the zone lacks %q; it has %q", line, p.Lines())
		}
	}
}

// Run gives a backend the exam, and the tests of what calls cost and how they fail.
// Each test has a provider of its own, on which open opens backends.
func Run[P Provider](t *testing.T, start func(testing.TB) P, open func(P) backend.Backend) {
	backendtest.Run(t, func(t *testing.T) backendtest.Zone {
		p := start(t)
		return backendtest.Zone{
			Domain: backendtest.Domain,
			Open:   func() backend.Backend { return Marked(open(p), backendtest.Domain) },
			Plant:  p.Plant,
		}
	})
	for name, check := range map[string]func(*checker){
		"one change is one write and no listing": (*checker).cost,
		"every TTL is written once":              (*checker).ttls,
		"a throttle says how long":               (*checker).throttle,
		"a failed write is no success":           (*checker).failedWrite,
		"a lost reply leaves doubt":              (*checker).lostReply,
		"a failed listing is no empty zone":      (*checker).failedListing,
	} {
		t.Run(name, func(t *testing.T) {
			p := start(t)
			b := Marked(open(p), backendtest.Domain)
			check(&checker{t, p, backendtest.Drive(t, b), b.Traits()})
		})
	}
}

type checker struct {
	t *testing.T
	Provider
	*backendtest.Driver
	traits backend.Traits
}

var web = backendtest.Set("web 300 A 192.0.2.1")

func (x *checker) cost() {
	x.Calls()
	for _, step := range []struct {
		sets []record.Set
		// touched counts markers too.
		touched int
	}{
		{[]record.Set{web}, 2},
		{[]record.Set{backendtest.Set("web 300 A 192.0.2.2 | 192.0.2.3")}, 1},
		{[]record.Set{backendtest.Set("web 300 CNAME lb.example.net.")}, 4},
		{nil, 2},
	} {
		backendtest.Expect(x.t, x.Publish(step.sets...), nil)
		want := Calls{Writes: 1}
		if x.traits.Unbatched {
			want.Writes = step.touched
		}
		if got := x.Calls(); got != want {
			x.t.Errorf("publishing %v cost %+v, want %+v", step.sets, got, want)
		}
	}
}

func (x *checker) ttls() {
	for _, ttl := range []uint32{300, 0, 1, 30, 60, 86401, 1<<32 - 1} {
		x.Settle(backendtest.Set(fmt.Sprintf("web %d A 192.0.2.1", ttl)))
	}
}

func (x *checker) throttle() {
	for kind, call := range map[Kind]func() error{Listing: x.Read, Write: func() error { return x.Publish(web) }} {
		x.Fail(Fault{Kind: kind, Status: http.StatusTooManyRequests, RetryAfter: "7"})
		err := call()
		if throttled, ok := errors.AsType[*backend.ThrottledError](err); !ok || throttled.RetryAfter != 7*time.Second {
			x.t.Errorf("got %v, want a throttle of 7s", err)
		}
	}
	x.Settle(web)
}

func (x *checker) failedWrite() {
	before := x.Lines()
	for _, status := range []int{400, 401, 403, 404, 409, 500, 502, 503} {
		x.Fail(Fault{Kind: Write, Status: status})
		if x.Publish(web) == nil {
			x.t.Fatalf("%d counted as success", status)
		}
	}
	if diff := cmp.Diff(before, x.Lines()); diff != "" {
		x.t.Errorf("the zone changed:\n%s", diff)
	}
	x.Settle(web)
}

func (x *checker) lostReply() {
	for i, status := range []int{0, http.StatusInternalServerError, http.StatusGatewayTimeout} {
		set := backendtest.Set(fmt.Sprintf("web 300 A 192.0.2.%d", i))
		x.Fail(Fault{Kind: Write, Status: status, Late: true})
		if err := x.Publish(set); err == nil || errors.Is(err, backend.ErrRefused) || errors.Is(err, backend.ErrStale) {
			x.t.Fatalf("after %d: got %v, want an error that leaves doubt", status, err)
		}
		backendtest.Expect(x.t, x.Read(), nil)
		x.Settle(set)
	}
}

// failedListing spoils each page in turn.
func (x *checker) failedListing() {
	for i := range 250 {
		x.Plant(backendtest.Set(fmt.Sprintf("host-%d 300 A 192.0.2.1", i)))
	}
	x.Calls()
	backendtest.Expect(x.t, x.Read(), nil)
	for page := range x.Calls().Listings {
		x.Fail(Fault{Kind: Listing, Skip: page})
		backendtest.Expect(x.t, x.Read(), backend.ErrUnreachable)
	}
}

// RunReal gives the exam in a real account, and skips it if no domain is given.
func RunReal(t *testing.T, domain record.Name, open func() backend.Backend) {
	if domain == "" {
		t.Skip("the environment names no domain to test in")
	}
	backendtest.Run(t, func(*testing.T) backendtest.Zone {
		return backendtest.Zone{Domain: domain, Open: func() backend.Backend { return Marked(open(), domain) }}
	})
}
