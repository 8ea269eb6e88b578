package record

import (
	"cmp"
	"net/url"
	"slices"
)

// MaxShareBytes bounds the [Target.ShareBytes] of one share, so that its record stays
// within the 4,000 characters that Route 53 takes.
const MaxShareBytes = 2400

// Share is what one cluster brings to a set that several may pool. Such a set has
// the targets of the shares that rank best, and the lowest of all their TTLs, so whoever
// writes it writes the same.
type Share struct {
	Owner Owner
	TTL   uint32
	// Targets are sorted and distinct, and have only their values.
	Targets []Target
	Rank    Rank
}

// Equal reports whether two shares are the same in every respect.
func (s Share) Equal(o Share) bool {
	return s.Owner == o.Owner && s.TTL == o.TTL && s.Rank == o.Rank && slices.Equal(s.Targets, o.Targets)
}

// CompareShares orders shares by owner ID.
func CompareShares(a, b Share) int { return cmp.Compare(a.Owner.ID, b.Owner.ID) }

// ShareBytes is the room that a target takes in a share.
func (t Target) ShareBytes() int { return len(url.PathEscape(t.Value)) + 1 }

// Shared reports whether the set has shares, if only one.
func (s Set) Shared() bool { return len(s.Shares) > 0 }

// ShareOf returns the share of an owner ID.
func (s Set) ShareOf(ownerID string) (Share, bool) {
	if i := slices.IndexFunc(s.Shares, func(share Share) bool { return share.Owner.ID == ownerID }); i >= 0 {
		return s.Shares[i], true
	}
	return Share{}, false
}

// AsShare returns the set with all its targets as its owner's share, whose rank stays as it is.
func (s Set) AsShare() Set {
	own, _ := s.ShareOf(s.Owner.ID)
	return s.AsRankedShare(own.Rank)
}

// AsRankedShare is AsShare with another rank.
func (s Set) AsRankedShare(rank Rank) Set {
	return s.Pooled(Share{s.Owner, s.TTL, s.Bare().Targets, rank})
}

// Pooled returns the set that these shares make, of which there is at least one. Its
// marker stays with its owner ID while that has a share, and then passes to the first.
func (s Set) Pooled(shares ...Share) Set {
	pool := Set{Name: s.Name, Type: s.Type, TTL: shares[0].TTL, Shares: slices.SortedFunc(slices.Values(shares), CompareShares)}
	for _, share := range pool.Shares {
		pool.TTL = min(pool.TTL, share.TTL)
	}
	targets, weights := answer(pool.Shares)
	pool.Targets, pool.Settings = targets, pool.Settings.WithWeights(weights)
	marked, _ := pool.ShareOf(s.Owner.ID)
	pool.Owner = cmp.Or(marked.Owner, pool.Shares[0].Owner)
	return pool
}

// Split returns sets with one owner each: a set with shares gives a part for each.
// If the owner in its marker has no share, it gets a part with the targets that no
// share lists.
//
//	web A 192.0.2.1, 192.0.2.2   shares: east 192.0.2.1; west 192.0.2.2
//
// becomes
//
//	web A 192.0.2.1              owner and only share: east
//	web A 192.0.2.2              owner and only share: west
func Split(sets []Set) []Set {
	if !slices.ContainsFunc(sets, Set.Shared) {
		return sets
	}
	var parts []Set
	for _, s := range sets {
		if !s.Shared() {
			parts = append(parts, s)
			continue
		}
		for _, share := range s.Shares {
			parts = append(parts, s.Pooled(share))
		}
		if _, has := s.ShareOf(s.Owner.ID); !has && s.Owner.ID != "" {
			listed := Set{Targets: union(s.Shares)}
			s.Shares, s.Targets = nil, slices.DeleteFunc(slices.Clone(s.Targets), func(t Target) bool { return listed.Has(t.Value) })
			parts = append(parts, s)
		}
	}
	return parts
}

// Join undoes Split. It returns what is at a name, sorted, once only the kept parts
// of stored are left and the written sets are added. A set that is kept whole stays
// just as it is, even if it is not what its shares make.
func Join(stored, kept, written []Set) []Set {
	parts := Sort(slices.Concat(kept, written))
	if !slices.ContainsFunc(parts, Set.Shared) {
		return parts
	}
	var sets []Set
	for _, first := range slices.CompactFunc(slices.Clone(parts), func(a, b Set) bool { return a.Key() == b.Key() }) {
		key := first.Key()
		group, before := withKey(parts, key), withKey(stored, key)
		switch {
		case !slices.ContainsFunc(group, Set.Shared):
			sets = append(sets, group...)
		case len(withKey(written, key)) == 0 && len(group) == len(Split(before)):
			sets = append(sets, before...)
		default:
			var shares []Share
			for _, part := range group {
				if part.Live() {
					shares = append(shares, part.AsShare().Shares...)
				}
			}
			sets = append(sets, append(before, first)[0].Pooled(shares...))
		}
	}
	return sets
}

func withKey(sets []Set, key Key) []Set {
	return slices.DeleteFunc(slices.Clone(sets), func(s Set) bool { return s.Key() != key })
}
