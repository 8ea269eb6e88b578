package memory

import (
	"errors"
	"fmt"
	"slices"

	"github.com/zonesmith/zonesmith/internal/core/record"
)

// enter panics unless the backend is open and idle, and returns the way out.
func (b *Backend) enter(method string) (leave func()) {
	if !b.busy.TryLock() {
		panic("memory: " + method + ": another call is in progress")
	}
	if b.closed {
		b.busy.Unlock()
		panic("memory: " + method + ": the backend is closed")
	}
	return b.busy.Unlock
}

// checkContract returns what the caller of Apply did wrong.
func (b *Backend) checkContract(changes []record.Change) error {
	if b.known == nil {
		return errors.New("the zone's contents are unknown; Read it first")
	}
	if len(changes) == 0 || len(changes) > b.traits.MaxChanges {
		return fmt.Errorf("%d changes, want 1 to %d", len(changes), b.traits.MaxChanges)
	}
	seen := map[record.Name]bool{}
	for _, change := range changes {
		if seen[change.Name] {
			return fmt.Errorf("two changes to %s", change.Name)
		}
		seen[change.Name] = true
		if err := b.checkChange(change); err != nil {
			return fmt.Errorf("change to %s: %w", change.Name, err)
		}
	}
	return nil
}

func (b *Backend) checkChange(change record.Change) error {
	switch {
	case !change.Name.Within(b.zone.domain):
		return fmt.Errorf("it is outside %s", b.zone.domain)
	case change.Empty():
		return errors.New("it is empty")
	case !record.Equal(b.visible(change.Old), b.known[change.Name]):
		return fmt.Errorf("its Old is %v, but Read and Apply have left %v, or other owners", change.Old, b.known[change.Name])
	case !ascending(change.New, func(a, b record.Set) bool { return record.Compare(a, b) < 0 }):
		return errors.New("its New is not sorted and distinct")
	}
	b.zone.mu.Lock()
	minTTL := b.zone.minTTL
	b.zone.mu.Unlock()
	for _, set := range written(change) {
		switch {
		case set.Name != change.Name:
			return fmt.Errorf("%v is at another name", set)
		case !set.Live():
			return fmt.Errorf("%v has no targets", set)
		case !ascending(set.Targets, func(a, b record.Target) bool { return a.Value < b.Value }):
			return fmt.Errorf("the targets of %v are not sorted and distinct", set)
		case set.TTL < minTTL:
			return fmt.Errorf("%v is not normalized", set)
		}
	}
	return nil
}

// checkRecords returns why a server would refuse a change that leaves result.
func (b *Backend) checkRecords(change record.Change, result []record.Set) error {
	for _, set := range written(change) {
		if err := b.checkSet(set); err != nil {
			return err
		}
		for _, other := range result {
			if other.Live() && (excludes(set, other) || excludes(other, set)) {
				return errors.New("a CNAME cannot stand beside other records")
			}
		}
	}
	return nil
}

// excludes reports whether a set is a CNAME that leaves no room for the other. An alias
// excludes only addresses.
func excludes(set, other record.Set) bool {
	return set.Type == record.CNAME && other.Type != record.CNAME && (!set.Alias || other.Type == record.A || other.Type == record.AAAA)
}

func (b *Backend) checkSet(set record.Set) error {
	can := b.traits.Abilities
	switch {
	case !slices.Contains(can.Types, set.Type):
		return fmt.Errorf("%s records are not supported", set.Type)
	case set.Alias && !can.Aliases:
		return errors.New("aliases are not supported")
	case set.ID != "" && !can.SetIDs:
		return errors.New("set identifiers are not supported")
	case can.MaxTargets > 0 && len(set.Targets) > can.MaxTargets:
		return fmt.Errorf("a set has at most %d targets", can.MaxTargets)
	case set.Type == record.CNAME && len(set.Targets) > 1:
		return errors.New("a CNAME has one target")
	case set.Type == record.CNAME && !set.Alias && set.Name == b.zone.domain:
		return errors.New("a CNAME cannot stand at the apex")
	}
	if can.Check != nil {
		if err := can.Check(set); err != nil {
			return err
		}
	}
	if set.Alias {
		return nil
	}
	_, err := set.RRs()
	return err
}

// written returns the sets that a change creates or replaces.
func written(change record.Change) (sets []record.Set) {
	for _, edit := range change.Edits() {
		if edit.New != nil {
			sets = append(sets, *edit.New)
		}
	}
	return sets
}

func ascending[T record.Set | record.Target](items []T, less func(a, b T) bool) bool {
	for i := 1; i < len(items); i++ {
		if !less(items[i-1], items[i]) {
			return false
		}
	}
	return true
}
