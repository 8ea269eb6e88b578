package marker_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/backend/marker"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// confusable draws sets whose names are each other's markers' in some naming.
var confusable = rapid.Custom(func(t *rapid.T) record.Set {
	name := rapid.SampledFrom(lines{"b", "a-b", "a-a-b", "cname-b", "aaaa-b", "txt.b", "txt.a-b", "a-b-o", "*", "any", "a-any"})
	data := rapid.SampledFrom(lines{"A 192.0.2.1", "A 192.0.2.2", "AAAA 2001:db8::1", "CNAME example.net.", `TXT "hello"`})
	holder := rapid.SampledFrom(lines{"one", "two"})
	return parse(fmt.Sprintf("%s %s (us %s)", name.Draw(t, "name"), data.Draw(t, "data"), holder.Draw(t, "holder")))[0]
})

// Whatever we write among foreign records, a restart reads what we meant, and
// removing it all leaves the zone as it was.
func TestOwnershipSurvivesConfusableNames(t *testing.T) {
	for name, naming := range namings {
		t.Run(name, func(t *testing.T) {
			written := 0
			for seed := range 100 {
				sets := rapid.SliceOfN(confusable, 24, 24).Example(seed)
				var foreign []record.Set
				for _, set := range sets[:3] {
					set.Owner = record.Owner{}
					foreign, _ = toggle(foreign, set)
				}
				f := newFixture(t, marker.Config{Naming: naming}, foreign)
				for _, set := range sets[3:] {
					desired, ok := toggle(f.shown, set)
					if !ok {
						continue
					}
					grows := len(desired) > len(f.shown)
					if err := f.publish(desired); err != nil && (!grows || !errors.Is(err, backend.ErrRefused)) {
						t.Fatalf("seed %d, %v: %v", seed, set, err)
					}
					_, shown := f.open()
					f.expect(fmt.Sprintf("seed %d, after %v", seed, set), f.shown, shown)
				}
				f.mustPublish(foreign)
				f.expect(fmt.Sprintf("seed %d, stored at the end", seed), foreign, f.zone.Sets())
				written += f.zone.Writes()
			}
			if written < 1000 {
				t.Errorf("only %d writes were accepted", written)
			}
		})
	}
}

// toggle adds or replaces a set, or removes it if it is there already. Like the
// publisher it will not touch a foreign set, or put a CNAME beside anything.
func toggle(sets []record.Set, set record.Set) ([]record.Set, bool) {
	i, found := slices.BinarySearchFunc(sets, set, record.Compare)
	switch {
	case found && sets[i].Owner.ID == "":
		return sets, false
	case found && sets[i].Equal(set):
		return slices.Concat(sets[:i], sets[i+1:]), true
	case found:
		return slices.Concat(sets[:i], []record.Set{set}, sets[i+1:]), true
	case slices.ContainsFunc(sets, func(s record.Set) bool {
		return s.Name == set.Name && (s.Type == record.CNAME || set.Type == record.CNAME)
	}):
		return sets, false
	}
	return slices.Concat(sets[:i], []record.Set{set}, sets[i:]), true
}
