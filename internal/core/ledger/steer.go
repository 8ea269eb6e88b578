package ledger

import (
	"cmp"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// In a steered slot each set has only the targets with the best standing. The choice is made for each
// record type by itself, so it never removes a set, and the brake has nothing to judge.

// steering is the state of a steered slot.
type steering struct {
	tiers map[record.Key]*tier
	// ranks are those of the slot's shares.
	ranks map[record.Type]record.Rank
	// weightsIgnored says why weights have no effect, if some are given and have none.
	weightsIgnored string
	// counted is the slot's part of its zone's counts.
	counted HealthCounts
}

// tier is the targets of one set that have the best standing.
type tier struct {
	record.Standing
	// parts has an item for each member that brings some of them.
	parts []tierPart
	// values are those of all the parts' targets.
	values sets.Set[string]
}

type tierPart struct {
	record.Set
	steering claim.Steering
}

// clear empties the tier and keeps its memory, since a large pool is worked out again at each change.
func (t *tier) clear() {
	clear(t.parts)
	clear(t.values)
	t.parts = t.parts[:0]
}

// offer takes a member's targets of one standing.
func (s *steering) offer(standing record.Standing, part tierPart) {
	key := requestedKey(part.Set)
	t := s.tiers[key]
	if t == nil {
		t = &tier{values: sets.New[string]()}
		s.tiers[key] = t
	}
	if len(t.parts) == 0 || standing.Compare(t.Standing) < 0 {
		t.clear()
		t.Standing = standing
	}
	if standing == t.Standing {
		t.parts = append(t.parts, part)
		t.values.Insert(part.Values()...)
	}
}

func (b *binding) steering() claim.Steering {
	if b.member == nil {
		return claim.DefaultSteering
	}
	return b.member.steering
}

func (b *binding) health(target string) *targetHealth {
	if b.member == nil {
		return nil
	}
	return b.member.targets[target]
}

func standing(s claim.Steering, health record.Health) record.Standing {
	return record.Standing{Health: health, Drained: s.Weight == 0, Priority: s.Priority}
}

// steer works out a slot's tiers, if any of its holders is steered.
func (l *Ledger) steer(s *slot) {
	if !slices.ContainsFunc(s.holders, func(b *binding) bool { return b.member.judged() }) {
		l.endSteering(s)
		return
	}
	if s.steering == nil {
		s.steering = &steering{tiers: map[record.Key]*tier{}}
	}
	for _, t := range s.steering.tiers {
		t.clear()
	}
	for _, b := range s.holders {
		for _, set := range b.setsLessWithdrawn() {
			set.TTL = cmp.Or(set.TTL, b.ttlInSteeredSlot())
			var byHealth [record.Unhealthy + 1][]record.Target
			for _, target := range set.Targets {
				health := b.health(target.Value).level(l.now)
				byHealth[health] = append(byHealth[health], target)
			}
			if best := slices.IndexFunc(byHealth[:], func(t []record.Target) bool { return t != nil }); best >= 0 {
				set.Targets = byHealth[best]
				s.steering.offer(standing(b.steering(), record.Health(best)), tierPart{set, b.steering()})
			}
		}
	}
	maps.DeleteFunc(s.steering.tiers, func(_ record.Key, t *tier) bool { return len(t.parts) == 0 })
	for _, set := range s.unaccounted {
		s.steering.offer(s.standingOfUnknown(set), tierPart{set, claim.DefaultSteering})
	}
}

// standingOfUnknown guesses that of stored targets whose object may be of an unsynced kind. They were
// the best, and so were any known targets that are stored beside them.
func (s *slot) standingOfUnknown(set record.Set) record.Standing {
	stored := s.ours()
	if i := indexOf(stored, set.Key()); i >= 0 && stored[i].Shared() {
		rank := stored[i].Shares[0].Rank
		rank.Suspended = false
		return rank.Standing()
	}
	if t := s.steering.tiers[requestedKey(set)]; t != nil && hasTarget(stored, set.ID, t.parts[0].Targets[0]) {
		return record.Standing{Drained: t.Drained, Priority: t.Priority}
	}
	return record.Standing{}
}

// eachChosen calls add for the parts of a steered slot's tiers, which pool merges.
func (s *slot) eachChosen(add func(record.Set)) {
	stored := s.ours()
	for _, t := range slices.SortedFunc(maps.Values(s.steering.tiers), func(a, b *tier) int { return record.Compare(a.parts[0].Set, b.parts[0].Set) }) {
		parts := t.parts
		if hasOneTarget(parts[0].Set) {
			// Of equals the one that is stored stays, so a new leader changes nothing.
			i := slices.IndexFunc(parts, func(p tierPart) bool { return hasTarget(stored, p.ID, p.Targets[0]) })
			parts = parts[max(0, i):][:1]
		}
		for _, part := range parts {
			add(part.Set)
		}
	}
}

// maxSharedWeights bounds the text of a share's weights, which with its targets must fit in one TXT record.
const maxSharedWeights = 1200

// rank gives a steered slot's desired sets their weights, and works out the ranks of its shares.
func (s *slot) rank(desired []record.Set) {
	z, ranks := s.entry.zone, map[record.Type]record.Rank{}
	s.steering.weightsIgnored = ""
	for i, set := range desired {
		rank := record.Rank{Stated: true, Heartbeat: z.Heartbeat > 0}
		if t := s.steering.tiers[requestedKey(set)]; t != nil {
			rank.Unhealthy, rank.Drained, rank.Priority = t.Health != record.Healthy, t.Drained, t.Priority
			rank.Weights = s.weigh(set, t)
		}
		whole := rank.Weights
		if len(whole.Groups()) < 2 {
			whole = ""
		}
		ranks[set.Type], desired[i].Settings = rank, set.Settings.WithWeights(whole)
	}
	s.entry.outdated = s.entry.outdated || s.shared && !maps.Equal(ranks, s.steering.ranks)
	s.steering.ranks = ranks
}

// weigh returns the weights of a tier's members, for the targets that its desired set has room for.
func (s *slot) weigh(set record.Set, t *tier) record.Weights {
	if t.Drained || set.Type == record.HTTPS || !slices.ContainsFunc(t.parts, func(p tierPart) bool { return p.steering.Weighted }) {
		return ""
	}
	var groups []record.WeightedGroup
	for _, part := range t.parts {
		if values := slices.DeleteFunc(part.Values(), func(v string) bool { return !set.Has(v) }); len(values) > 0 {
			groups = append(groups, record.WeightedGroup{Weight: part.steering.Weight, Values: values})
		}
	}
	switch weights := record.NewWeights(groups...); {
	case !s.entry.zone.abilities.Weights:
		s.steering.weightsIgnored = "only the built-in name server and Route 53 can split answers; use priority, or the weight 0"
	case !weights.Fit(set) || set.ID != "":
		s.steering.weightsIgnored = "it is for addresses with no set identifier; on Route 53, weigh host names with set-identifier and aws-weight"
	case len(groups) > record.MaxWeightedGroups || s.shared && len(weights) > maxSharedWeights:
		s.steering.weightsIgnored = "the pool has too many members or addresses to be split; give it fewer"
	default:
		return weights
	}
	return ""
}

// takesTurns reports whether two bindings with different host names can pool them, one answered at a time.
func takesTurns(a, b *binding) bool {
	isCNAME := func(b *binding) bool { return len(b.sets) == 1 && b.sets[0].Type == record.CNAME }
	return isCNAME(a) && isCNAME(b) && a.pools() && b.pools() && (a.steeredByObject() || b.steeredByObject())
}
