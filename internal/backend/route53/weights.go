package route53

import (
	"slices"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/route53/types"

	"github.com/zonesmith/zonesmith/internal/core/record"
)

// A set with weights is stored as one weighted set of Route 53's for each group. Above this
// package it is one set with no identifier, and so has one marker and can be pooled.

// weightIDPrefix starts the identifiers of those sets. They are numbered in the order of the groups.
const weightIDPrefix = "zonesmith-weight-"

// encodeAll returns the record sets that store a normalized set: one, or one for each weighted group.
func encodeAll(s record.Set) (stored []types.ResourceRecordSet) {
	for i, g := range s.Settings.Get().Weights.Groups() {
		part := s
		part.ID, part.Settings = weightIDPrefix+strconv.Itoa(i+1), record.Settings{Routing: record.Routing{Policy: record.Weighted, Weight: int64(g.Weight)}}.Ref()
		part.Targets = slices.DeleteFunc(slices.Clone(s.Targets), func(t record.Target) bool { return !slices.Contains(g.Values, t.Value) })
		stored = append(stored, encode(part))
	}
	if stored == nil {
		return []types.ResourceRecordSet{encode(s)}
	}
	return stored
}

// keyOf returns the key of the set that a stored one is, or is a group of.
func keyOf(r types.ResourceRecordSet) record.Key {
	key := record.Key{Name: decodeName(r.Name), Type: record.Type(r.Type), ID: aws.ToString(r.SetIdentifier)}
	if strings.HasPrefix(key.ID, weightIDPrefix) && r.Weight != nil && r.AliasTarget == nil {
		key.ID = ""
	}
	return key
}

// decodeAll undoes encodeAll.
func decodeAll(stored []types.ResourceRecordSet) record.Set {
	set := decode(stored[0])
	if set.ID == keyOf(stored[0]).ID {
		return set
	}
	var settings record.Settings
	var groups []record.WeightedGroup
	for _, r := range stored {
		// A set that was replaced between two pages of a listing can have a part with no weight.
		part := decode(r)
		set.Targets, groups = append(set.Targets, part.Targets...), append(groups, record.WeightedGroup{Weight: uint8(aws.ToInt64(r.Weight)), Values: part.Values()})
		settings.Unmodelled = settings.Unmodelled || r.HealthCheckId != nil
	}
	settings.Weights = record.NewWeights(groups...)
	set.ID, set.Targets, set.Settings = "", record.SortTargets(set.Targets), settings.Ref()
	return set
}
