package cleanup

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/backend/memory"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

func address(label, ownerID string) record.Set {
	return record.Set{
		Name: record.Name(label + ".example.com"), Type: record.A, TTL: 300,
		Targets: []record.Target{{Value: "192.0.2.1"}}, Owner: record.Owner{ID: ownerID},
	}
}

// clean removes the sets of "us" from a zone with the child dev.example.com.
func clean(t *testing.T, zone *memory.Zone, hook memory.Hook) (int, error) {
	b := zone.Open(memory.Traits())
	contents, err := b.Read(t.Context(), "")
	if err != nil {
		t.Fatal(err)
	}
	zone.Intercept(hook)
	scope := Scope{Domain: "example.com", OwnerIDs: []string{"us"}, Children: []record.Name{"dev.example.com"}}
	return NewPlan(contents.Sets, scope).Apply(t.Context(), b)
}

func TestOnlyOursGo(t *testing.T) {
	text := address("web", "")
	text.Type, text.Targets = record.TXT, []record.Target{{Value: `"theirs"`}}
	kept := record.Sort([]record.Set{text, address("legacy", ""), address("other", "them"), address("dev", "us"), address("a.dev", "us")})
	zone := memory.NewZone("example.com")
	zone.Plant(append(kept, address("web", "us"), address("xdev", "us"))...)
	if removed, err := clean(t, zone, nil); removed != 2 || err != nil || !record.Equal(zone.Sets(), kept) {
		t.Errorf("removed %d with error %v, and left %v", removed, err, zone.Sets())
	}
}

func TestRefusalsAndThrottlesStopNothingElse(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		zone := memory.NewZone("example.com")
		for i := range 250 {
			zone.Plant(address(fmt.Sprint("n", i), "us"))
		}
		calls := 0
		removed, err := clean(t, zone, func(_ context.Context, call memory.Call) error {
			if calls++; calls%2 == 1 {
				return &backend.ThrottledError{}
			}
			if slices.ContainsFunc(call.Changes, func(c record.Change) bool { return c.Name == "n7.example.com" }) {
				return backend.ErrRefused
			}
			return call.Proceed()
		})
		if removed != 249 || len(zone.Sets()) != 1 || !errors.Is(err, backend.ErrRefused) || !strings.Contains(err.Error(), "n7.example.com") {
			t.Errorf("removed %d with error %v", removed, err)
		}
	})
}

func TestAWriteThrottledHalfWayIsNotRepeatedBlindly(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		zone := memory.NewZone("example.com")
		zone.Plant(address("a", "us"), address("b", "us"))
		theirs, throttled := address("a", ""), false
		removed, err := clean(t, zone, func(_ context.Context, call memory.Call) error {
			if throttled {
				return call.Proceed()
			}
			// One name goes, and someone takes it during the wait.
			throttled = true
			zone.Remove(theirs.Name, theirs.Type)
			zone.Plant(theirs)
			return backend.HalfWay(&backend.ThrottledError{})
		})
		if removed != 2 || err != nil || !record.Equal(zone.Sets(), []record.Set{theirs}) {
			t.Errorf("removed %d with error %v, and left %v", removed, err, zone.Sets())
		}
	})
}
