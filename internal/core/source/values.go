package source

import (
	"errors"
	"fmt"
	"slices"

	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// parseSet reads the values of a DNSName or a DNSEndpoint. One bad value fails the set,
// since publishing a part could send all traffic to the wrong place.
func (b *builder) parseSet(t record.Type, values []string) (record.Set, error) {
	if !slices.Contains(record.Types(), t) {
		return record.Set{Type: t}, fmt.Errorf("the type %s is not one of %v", claim.Quote(string(t)), record.Types())
	}
	set := record.Set{Type: t}
	for _, value := range values {
		target, err := record.ParseValue(t, value)
		if err != nil {
			return record.Set{Type: t}, fmt.Errorf("%s value %s: %w", t, claim.Quote(value), err)
		}
		set.Targets = append(set.Targets, target)
	}
	set.Targets = record.SortTargets(set.Targets)
	if t == record.DNAME && len(set.Targets) > 1 {
		return record.Set{Type: t}, errors.New("a DNAME has only one target; choose one")
	}
	if t == record.CNAME && set.Live() {
		b.warn(targets{hosts: set.Targets}.warning())
		set.Targets = set.Targets[:1]
	}
	return set, nil
}
