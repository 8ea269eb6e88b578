package cli

import (
	"slices"
	"testing"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/cli/plan"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

func TestWatchPrintsOnlyChanges(t *testing.T) {
	name := func(name record.Name, address string) plan.Name {
		return plan.Name{Name: name, Outcome: v1alpha1.Published, Records: []plan.Records{{Type: record.A, Values: []string{address}}}}
	}
	before := []plan.Name{name("same", "192.0.2.1"), name("moved", "192.0.2.2"), name("gone", "192.0.2.3")}
	after := []plan.Name{name("same", "192.0.2.1"), name("moved", "192.0.2.9"), name("new", "192.0.2.4")}
	var got []string
	for _, n := range changedNames(before, after) {
		got = append(got, string(n.Name)+" "+verdict(n))
	}
	if want := []string{"moved Published", "new Published", "gone Removed"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
