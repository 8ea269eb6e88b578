package source

import (
	"errors"
	"fmt"
	"net/netip"
	"reflect"
	"slices"
	"strings"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/policy"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// targetRules is a zone's targets. The zero value changes nothing.
type targetRules struct {
	v1alpha1.ZoneTargets
	include, exclude []netip.Prefix
	defaults         targets
}

// targetsExcluded follows the name in the verdict on one that is left with no target.
const targetsExcluded = "was skipped: the zone's spec.targets leaves out all of its targets"

func parseTargetRules(spec v1alpha1.ZoneTargets) (rules targetRules, err error) {
	rules = targetRules{ZoneTargets: spec, defaults: parseTargets(spec.Default)}
	if rules.include, err = policy.ParseCIDRs(spec.IncludeCIDRs); err != nil {
		return rules, fmt.Errorf("spec.targets.includeCIDRs: %w", err)
	}
	if rules.exclude, err = policy.ParseCIDRs(spec.ExcludeCIDRs); err != nil {
		return rules, fmt.Errorf("spec.targets.excludeCIDRs: %w", err)
	}
	switch {
	case rules.defaults.fault != nil:
		return rules, fmt.Errorf("spec.targets.default: %w", rules.defaults.fault)
	case spec.Replace && rules.defaults.empty():
		return rules, errors.New("spec.targets.replace: it needs default")
	}
	return rules, nil
}

// inZone returns what the builder's zone makes of an object's targets.
func (b *builder) inZone(own targets) targets {
	rules := &b.reading.targets
	if !rules.defaults.empty() && !own.undecided && (rules.Replace || own.empty() && own.fault == nil && own.problem.None()) {
		own, b.usesDefault = rules.defaults, true
	}
	if len(rules.include)+len(rules.exclude) == 0 || own.empty() {
		return own
	}
	left := targets{v4: rules.filter(own.v4), v6: rules.filter(own.v6)}
	if len(rules.include) == 0 {
		left.hosts = own.hosts
	}
	left.excluded = left.empty()
	return left
}

func (r *targetRules) filter(addresses []record.Target) []record.Target {
	return slices.DeleteFunc(slices.Clone(addresses), func(t record.Target) bool {
		addr := netip.MustParseAddr(t.Value)
		contains := func(p netip.Prefix) bool { return p.Contains(addr) }
		return len(r.include) > 0 && !slices.ContainsFunc(r.include, contains) || slices.ContainsFunc(r.exclude, contains)
	})
}

// valuesInZone is inZone for records that an object spells out. Other types, and values that
// cannot be read, come back as they are. Excluded says that the zone leaves out every value.
func (b *builder) valuesInZone(own v1alpha1.Records) (_ []v1alpha1.Records, excluded bool) {
	t := record.Type(strings.ToUpper(string(own.Type)))
	isAddress := t == record.A || t == record.AAAA || t == record.CNAME || t == "" && len(own.Values) == 0
	if b.reading.spec.targets == nil || !isAddress {
		return []v1alpha1.Records{own}, false
	}
	before := parseTargets(own.Values)
	after := b.inZone(before)
	if before.fault != nil || reflect.DeepEqual(before, after) {
		return []v1alpha1.Records{own}, false
	}
	var records []v1alpha1.Records
	for _, set := range after.sets() {
		records = append(records, v1alpha1.Records{Type: v1alpha1.RecordType(set.Type), Values: set.Values()})
	}
	return records, after.excluded
}
