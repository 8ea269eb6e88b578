package backend

import (
	"context"
	"slices"

	"github.com/zonesmith/zonesmith/internal/core/record"
)

// Bare is Normalize for a backend that stores any TTL, and no settings.
func Bare(sets []record.Set) []record.Set {
	normal := make([]record.Set, len(sets))
	for i, set := range sets {
		normal[i] = set.Bare()
	}
	return normal
}

// Live returns a copy of sets without those that stand for a marker with no record.
func Live(sets []record.Set) []record.Set {
	return slices.DeleteFunc(slices.Clone(sets), func(set record.Set) bool { return !set.Live() })
}

// NormalizeLive is Normalize for a wrapper that stores owners. The sets that stand for a marker with no
// record pass through unchanged, since the inner backend does not know them.
func NormalizeLive(ctx context.Context, inner Backend, sets []record.Set) ([]record.Set, error) {
	if !slices.ContainsFunc(sets, func(set record.Set) bool { return !set.Live() }) {
		return inner.Normalize(ctx, sets)
	}
	normal, err := inner.Normalize(ctx, Live(sets))
	if err != nil {
		return nil, err
	}
	return record.Sort(slices.Concat(normal, slices.DeleteFunc(slices.Clone(sets), record.Set.Live))), nil
}
