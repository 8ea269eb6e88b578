package route53

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/zonesmith/zonesmith/internal/core/record"
)

// Normalize makes an A and an AAAA set of each alias, and gives the sets of a
// routing group the lowest of their TTLs, since Route 53 wants them to have one.
func (b *Backend) Normalize(_ context.Context, sets []record.Set) ([]record.Set, error) {
	normal := make([]record.Set, 0, len(sets))
	lowest := map[record.Key]uint32{}
	for _, s := range sets {
		if s.Alias {
			normal = append(normal, b.aliases(s)...)
			continue
		}
		bare := s.Bare()
		bare.ID, bare.Settings = s.ID, record.Settings{Routing: s.Settings.Get().Routing, Weights: s.Settings.Get().Weights}.Ref()
		if ttl, found := lowest[group(s.Key())]; !found || bare.TTL < ttl {
			lowest[group(s.Key())] = bare.TTL
		}
		normal = append(normal, bare)
	}
	for i, s := range normal {
		if s.ID != "" && !s.Alias {
			normal[i].TTL = lowest[group(s.Key())]
		}
	}
	return record.Sort(normal), nil
}

// aliases returns the sets that stand for an alias. They have no TTL of their own.
func (b *Backend) aliases(s record.Set) (sets []record.Set) {
	target, zone := b.config.aliasTarget(s)
	health := cmp.Or(s.Settings.Get().EvaluateTargetHealth, record.On)
	if zone == cloudFrontZone {
		health = record.Off
	}
	if mode := s.Settings.Get().AliasMode; mode == record.AliasA || mode == record.AliasAAAA {
		s.Type = record.Type(mode)
	}
	s.TTL, s.Targets = 0, []record.Target{record.HostTarget(target)}
	s.Settings = record.Settings{Routing: s.Settings.Get().Routing, AliasZone: zone, EvaluateTargetHealth: health}.Ref()
	if s.Type != record.CNAME {
		return []record.Set{s}
	}
	for _, s.Type = range b.aliasTypes(target, zone) {
		sets = append(sets, s)
	}
	return sets
}

// aliasTypes returns both address families, unless the target is in this zone. Route 53
// then requires that the target has records of the alias's type.
func (b *Backend) aliasTypes(target record.Name, zone string) []record.Type {
	both := []record.Type{record.A, record.AAAA}
	if zone != b.config.HostedZoneID {
		return both
	}
	if present := slices.DeleteFunc(both, func(t record.Type) bool { return b.present[record.Key{Name: target, Type: t}] == 0 }); len(present) > 0 {
		return present
	}
	return []record.Type{record.A}
}

// aliasTarget returns where an alias points. The zone is empty if it is not known.
func (c Config) aliasTarget(s record.Set) (target record.Name, zone string) {
	target = record.StoredName(s.Targets[0].Value)
	zone = cmp.Or(s.Settings.Get().AliasZone, awsZone(target))
	if zone == "" && target.Within(c.Domain) {
		zone = c.HostedZoneID
	}
	return target, zone
}

// check refuses what Route 53 would.
func (c Config) check(s record.Set) error {
	switch policy := s.Settings.Get().Routing.Policy; {
	case s.ID != "" && policy == "":
		return errors.New("a set-identifier needs a routing policy in Route 53; add aws-weight, aws-region, aws-failover or another, or remove it")
	case strings.HasPrefix(s.ID, weightIDPrefix):
		return fmt.Errorf("set identifiers that start with %s are kept for weights; choose another", weightIDPrefix)
	case policy != "" && s.Type == record.NS:
		return errors.New("a delegation cannot have a routing policy in Route 53; remove set-identifier")
	case policy == record.MultiValue && s.Type == record.CNAME:
		return errors.New("multivalue answers in Route 53 cannot be CNAMEs or aliases; give addresses, or use aws-weight")
	case s.Type == record.NS && s.Name.IsWildcard():
		return errors.New("a wildcard cannot be delegated in Route 53; choose another name")
	case slices.ContainsFunc(s.Targets, func(t record.Target) bool { return len(toOctal(t.Value)) > maxValueText }):
		return fmt.Errorf("a value is longer than the %d characters that Route 53 takes; shorten it", maxValueText)
	case !s.Alias || !s.Live():
		return nil
	}
	target, zone := c.aliasTarget(s)
	if zone != "" {
		return nil
	}
	remedy := "remove the alias annotation"
	if s.Name == c.Domain {
		remedy = "give addresses, since the apex cannot be a CNAME"
	}
	return fmt.Errorf("an alias in Route 53 points only at AWS's services or into its own zone, and %s is not known to be either; name its zone in aws-target-hosted-zone, or %s",
		target, remedy)
}
