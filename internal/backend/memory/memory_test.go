package memory_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/backend/backendtest"
	"github.com/zonesmith/zonesmith/internal/backend/memory"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

const web = "web.example.com"

func set(name record.Name, typ record.Type, values ...string) record.Set {
	s := record.Set{Name: name, Type: typ, TTL: 60}
	for _, value := range values {
		s.Targets = append(s.Targets, record.Target{Value: value})
	}
	return s
}

func create(sets ...record.Set) record.Change { return record.Change{Name: sets[0].Name, New: sets} }

// open returns a backend that has read the zone.
func open(t *testing.T, zone *memory.Zone, traits backend.Traits) *memory.Backend {
	t.Helper()
	b := zone.Open(traits)
	if _, err := b.Read(t.Context(), ""); err != nil {
		t.Fatal(err)
	}
	return b
}

func expectPanic(t *testing.T, want string, call func() error) {
	t.Helper()
	defer func() {
		t.Helper()
		if got := fmt.Sprint(recover()); !strings.Contains(got, want) {
			t.Errorf("panic = %s, want one that says %q", got, want)
		}
	}()
	t.Errorf("the call returned %v", call())
}

func TestExam(t *testing.T) {
	modest := backend.Traits{
		Abilities:  record.Abilities{Types: []record.Type{record.A, record.CNAME}, MaxTargets: 2},
		Owners:     true,
		MaxChanges: 1,
	}
	for name, traits := range map[string]backend.Traits{"able": memory.Traits(), "modest": modest} {
		t.Run(name, func(t *testing.T) {
			backendtest.Run(t, func(*testing.T) backendtest.Zone {
				zone := memory.NewZone("example.com")
				zone.SetMinTTL(30)
				zone.Plant(set("example.com", record.NS, "ns.example.com."), set("ns.example.com", record.A, "192.0.2.53"))
				return backendtest.Zone{
					Domain: "example.com",
					Open:   func() backend.Backend { return zone.Open(traits) },
					Plant:  func(s record.Set) { zone.Plant(s) },
				}
			})
		})
	}
}

func TestBadChangesPanic(t *testing.T) {
	a := set(web, record.A, "192.0.2.1")
	short := a
	short.TTL = 1
	for want, changes := range map[string][]record.Change{
		"0 changes":           nil,
		"101 changes":         make([]record.Change, 101),
		"two changes":         {create(a), create(a)},
		"outside example.com": {create(set("example.net", record.A, "192.0.2.1"))},
		"it is empty":         {{Name: web}},
		"its Old is":          {{Name: web, Old: []record.Set{a}}},
		"New is not sorted":   {create(set(web, record.TXT, `"x"`), a)},
		"at another name":     {{Name: "www.example.com", New: []record.Set{a}}},
		"has no targets":      {create(set(web, record.A))},
		"the targets of":      {create(set(web, record.A, "192.0.2.2", "192.0.2.1"))},
		"is not normalized":   {create(short)},
	} {
		t.Run(want, func(t *testing.T) {
			zone := memory.NewZone("example.com")
			zone.SetMinTTL(30)
			b := open(t, zone, memory.Traits())
			expectPanic(t, want, func() error { return b.Apply(t.Context(), changes) })
		})
	}
}

func TestCallsOutOfOrderPanic(t *testing.T) {
	zone := memory.NewZone("example.com")
	b := zone.Open(memory.Traits())
	apply := func() error { return b.Apply(t.Context(), []record.Change{create(set(web, record.A, "192.0.2.1"))}) }
	expectPanic(t, "Read it first", apply)

	b = open(t, zone, memory.Traits())
	zone.Intercept(func(context.Context, memory.Call) error { return apply() })
	expectPanic(t, "another call is in progress", apply)

	if err := b.Close(); err != nil {
		t.Fatal(err)
	}
	expectPanic(t, "closed", apply)
}

func TestRefusedBatchChangesNothing(t *testing.T) {
	weighted := set(web, record.A, "192.0.2.1")
	weighted.ID = "blue"
	for name, bad := range map[string]record.Change{
		"CNAME beside an A": create(set(web, record.A, "192.0.2.1"), set(web, record.CNAME, "lb.example.net.")),
		"CNAME at the apex": create(set("example.com", record.CNAME, "lb.example.net.")),
		"two CNAMEs":        create(set(web, record.CNAME, "a.example.net.", "b.example.net.")),
		"unknown type":      create(set(web, "HINFO", `"cpu" "os"`)),
		"set identifier":    create(weighted),
		"bad value":         create(set(web, record.A, "lb.example.net.")),
	} {
		t.Run(name, func(t *testing.T) {
			zone := memory.NewZone("example.com")
			good := create(set("good.example.com", record.A, "192.0.2.1"))
			err := open(t, zone, memory.Traits()).Apply(t.Context(), []record.Change{good, bad})
			if !errors.Is(err, backend.ErrRefused) || len(zone.Sets()) > 0 || zone.Writes() > 0 {
				t.Errorf("Apply = %v and left %v, want ErrRefused and nothing", err, zone.Sets())
			}
		})
	}
}

func TestOwnersAreDroppedWithoutTheTrait(t *testing.T) {
	zone, traits := memory.NewZone("example.com"), memory.Traits()
	traits.Owners = false
	plain := set(web, record.A, "192.0.2.1")
	owned := plain
	owned.Owner.ID = "us"
	if err := open(t, zone, traits).Apply(t.Context(), []record.Change{create(owned)}); err != nil {
		t.Fatal(err)
	}
	if got := zone.Sets(); !record.Equal(got, []record.Set{plain}) {
		t.Errorf("the zone holds %#v, want no owner", got)
	}
}

func TestForeignEditsChangeTheVersion(t *testing.T) {
	zone := memory.NewZone("example.com")
	zone.Plant(set(web, record.A, "192.0.2.1"))
	b := zone.Open(memory.Traits())
	first, err := b.Read(t.Context(), "")
	if err != nil {
		t.Fatal(err)
	}
	if _, err := b.Read(t.Context(), first.Version); !errors.Is(err, backend.ErrUnchanged) {
		t.Errorf("Read at rest = %v, want ErrUnchanged", err)
	}
	zone.Remove(web, record.A)
	if got, err := b.Read(t.Context(), first.Version); err != nil || len(got.Sets) > 0 {
		t.Errorf("Read after Remove = %v, %v; want an empty zone", got, err)
	}
	if got := zone.Reads(); got != 3 {
		t.Errorf("Reads = %d, want 3", got)
	}
}

func TestHookLosesRequestsAndReplies(t *testing.T) {
	zone := memory.NewZone("example.com")
	b := open(t, zone, memory.Traits())
	apply := func() error { return b.Apply(t.Context(), []record.Change{create(set(web, record.A, "192.0.2.1"))}) }

	zone.Intercept(func(context.Context, memory.Call) error { return &backend.ThrottledError{} })
	if err := apply(); err == nil || zone.Writes() != 0 {
		t.Errorf("throttled: Apply = %v after %d writes, want an error and none", err, zone.Writes())
	}
	zone.Intercept(func(_ context.Context, call memory.Call) error {
		return errors.Join(call.Proceed(), backend.ErrUnreachable)
	})
	if err := apply(); !errors.Is(err, backend.ErrUnreachable) || zone.Writes() != 1 {
		t.Errorf("reply lost: Apply = %v after %d writes, want ErrUnreachable and one", err, zone.Writes())
	}
	expectPanic(t, "Read it first", apply)
}
