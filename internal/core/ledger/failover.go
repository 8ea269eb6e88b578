package ledger

import (
	"slices"
	"time"

	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// Liveness is what other clusters' heartbeats say, by owner ID. A cluster that is in doubt has no
// item, and its shares stay as they are. It is never modified once made.
type Liveness map[string]bool

// Heartbeat returns the interval at which this cluster is to write its heartbeat, or 0.
func (o Outbox) Heartbeat() time.Duration { return o.z.Heartbeat }

// SetLiveness has the shares of dead clusters suspended, and those of live ones restored, in the
// sets that this cluster has a share in.
func (o Outbox) SetLiveness(liveness Liveness) {
	o.l.Because(claim.Trigger{Kind: claim.HeartbeatChanged})
	before := o.z.liveness
	o.z.liveness = liveness
	for _, e := range o.z.entries {
		if slices.ContainsFunc(e.observedParts, func(part record.Set) bool {
			return o.z.theirShare(part) && before.suspends(part.Shares[0]) != liveness.suspends(part.Shares[0])
		}) {
			e.outdated = true
			o.l.queueReview(e)
		}
	}
}

// suspends reports whether another cluster's share is to be suspended.
func (l Liveness) suspends(share record.Share) bool {
	if alive, known := l[share.Owner.ID]; known && share.Rank.Heartbeat {
		return !alive
	}
	return share.Rank.Suspended
}

// judged returns the kept parts of a name, with the shares beside our own suspended or restored.
func (l Liveness) judged(kept, ours []record.Set) []record.Set {
	if len(l) == 0 {
		return kept
	}
	kept = slices.Clone(kept)
	for i, part := range kept {
		if part.Shared() && indexOf(ours, part.Key()) >= 0 {
			rank := part.Shares[0].Rank
			rank.Suspended = l.suspends(part.Shares[0])
			kept[i] = part.AsRankedShare(rank)
		}
	}
	return kept
}
