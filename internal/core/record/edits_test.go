package record

import (
	"fmt"
	"slices"
	"testing"
)

// BenchmarkEdits is the diff of one name, whose last address has changed. No diff sees
// more than one name, so the size of the zone does not come into it.
func BenchmarkEdits(b *testing.B) {
	for _, addresses := range []int{1, 1000} {
		b.Run(fmt.Sprint(addresses), func(b *testing.B) {
			before := Set{Name: "web.example.com", Type: A, TTL: 300}
			for i := range addresses {
				before.Targets = append(before.Targets, Target{Value: fmt.Sprintf("10.0.%d.%d", i/256, i%256)})
			}
			after := before
			after.Targets = slices.Clone(SortTargets(before.Targets))
			after.Targets[addresses-1].Value = "192.0.2.1"
			kept := Set{Name: before.Name, Type: TXT, TTL: 300, Targets: []Target{TextTarget("kept")}}
			change := Change{Name: before.Name, Old: []Set{before, kept}, New: []Set{after, kept}}
			for b.Loop() {
				if edits := change.Edits(); len(edits) != 1 {
					b.Fatalf("got %d edits, want 1", len(edits))
				}
			}
		})
	}
}
