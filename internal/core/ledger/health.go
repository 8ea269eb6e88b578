package ledger

import (
	"cmp"
	"iter"
	"time"

	"k8s.io/utils/ptr"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// Health is an input like the claims and the backend's records, but no rule for holding a name reads
// it. This file follows the health of each holder's targets, and steer.go chooses among them.

const (
	// A target that fails twice within flapWindow is doubtful until it has been healthy for recovery.
	flapWindow, recovery = 5 * time.Minute, 30 * time.Second
)

// member is the state of a holding binding whose slot is steered.
type member struct {
	// steering is the claim's, or what that was when the object was paused.
	steering claim.Steering
	targets  map[string]*targetHealth
	// statuses and warnings are as of the last compose.
	statuses []v1alpha1.TargetStatus
	warnings []claim.Problem
}

// judged is false for a member that only shares a slot with steered ones. The receiver may be nil.
func (m *member) judged() bool { return m != nil && m.targets != nil }

// targetHealth is the health of one target of a member.
type targetHealth struct {
	// fault says why the target is unhealthy, if it is.
	fault string
	// unchecked says that nothing is known of it, and that it was not published as healthy.
	unchecked bool
	// failedAt is when the last fault began, and flapping says that there was another shortly before.
	failedAt, recoversAt time.Time
	flapping             bool
	// probe is nil unless the target has one, which may wait for room. If it should be probed and is not, notProbed says why.
	probe     *probeState
	notProbed string
}

func (h *targetHealth) level(now time.Time) record.Health {
	switch {
	case h == nil:
		return record.Healthy
	case h.fault != "":
		return record.Unhealthy
	case h.unchecked || now.Before(h.recoversAt):
		return record.Doubtful
	}
	return record.Healthy
}

// found takes in the result of a check. First says that there was none before.
func (h *targetHealth) found(fault string, first bool, now time.Time) {
	switch {
	case first:
	case fault != "" && h.fault == "":
		h.flapping, h.failedAt = now.Before(h.failedAt.Add(flapWindow)), now
	case fault == "" && h.fault != "" && h.flapping:
		h.recoversAt = now.Add(recovery)
	}
	h.fault, h.unchecked = fault, false
}

// steered reports whether the binding asks that its slot's targets be chosen among.
func (b *binding) steered() bool {
	return b.steeredByObject() || b.slot.group == address && b.claimant.Shared && b.zone().Heartbeat > 0
}

func (b *binding) steeredByObject() bool {
	return b.claimant.Steering != nil && b.slot.group == address && b.request.Origin != claim.Derived
}

// steeredTTL bounds the default TTL of a name whose answer may have to change quickly.
const steeredTTL = 30

// ttl returns that of the binding's sets which have none of their own.
func (b *binding) ttl() uint32 {
	if b.steered() {
		return b.ttlInSteeredSlot()
	}
	return ptr.Deref(b.request.TTL, b.zone().DefaultTTL)
}

// ttlInSteeredSlot holds for members that are not steered themselves too, since any member may decide the answer's TTL.
func (b *binding) ttlInSteeredSlot() uint32 {
	return ptr.Deref(b.request.TTL, min(steeredTTL, b.zone().DefaultTTL))
}

// checkHealth brings the health of a holding binding's targets up to date.
func (l *Ledger) checkHealth(b *binding) {
	paused := b.claimant.Paused
	if !b.steered() && (!paused || !b.member.judged()) {
		l.forgetHealth(b)
		return
	}
	steering := claim.DefaultSteering
	if b.steeredByObject() {
		steering = *b.claimant.Steering
	}
	m := b.needMember(steering)
	if !paused {
		m.steering = steering
	}
	before, published := m.targets, filter(b.slot.ours(), func(set record.Set) bool { return !set.Shared() || !set.Shares[0].Rank.Unhealthy })
	m.targets = map[string]*targetHealth{}
	for set, target := range checkedTargets(b.sets) {
		m.targets[target.Value] = cmp.Or(before[target.Value], &targetHealth{unchecked: !hasTarget(published, set.ID, target)})
	}
	for value, h := range before {
		if m.targets[value] == nil {
			l.setProbe(b, h, nil)
		}
	}
	for _, target := range checkedTargets(b.sets) {
		h, first := m.targets[target.Value], before[target.Value] == nil
		l.followProbe(b, target.Value, h)
		if fault, known := b.faultOf(target.Value, h); known {
			h.found(fault, first || h.unchecked, l.now)
		}
	}
}

func (b *binding) needMember(steering claim.Steering) *member {
	b.member = cmp.Or(b.member, &member{steering: steering})
	return b.member
}

// checkedTargets yields the addresses and host names among some sets.
func checkedTargets(sets []record.Set) iter.Seq2[record.Set, record.Target] {
	return func(yield func(record.Set, record.Target) bool) {
		for _, set := range sets {
			for _, target := range set.Targets {
				if (isPlainAddress(set.Type) || set.Type == record.CNAME) && !yield(set, target) {
					return
				}
			}
		}
	}
}

// faultOf returns why a target is unhealthy. While that is not known, the target stays as it is: for a
// new leader, that is as it was published.
func (b *binding) faultOf(target string, h *targetHealth) (fault string, known bool) {
	switch {
	case b.claimant.Paused:
		return "", false
	case !b.holdUntil.IsZero():
		return "the object has lost this address", true
	case !h.probe.running():
		return b.request.Unready.Why(target), true
	}
	return h.probe.result.fault(), h.probe.result != ProbePending
}

// forgetHealth ends a binding's probes, and its place in its namespace's Access.
func (l *Ledger) forgetHealth(b *binding) {
	if b.member == nil {
		return
	}
	for _, h := range b.member.targets {
		l.setProbe(b, h, nil)
	}
	b.member = nil
	b.claimant.ns.members.Delete(b)
	l.effects.Namespaces.Insert(b.namespace())
}

// recoveries yields the times at which the binding's doubtful targets become healthy. Some may be past.
func (b *binding) recoveries(yield func(time.Time) bool) {
	if b.member != nil {
		for _, h := range b.member.targets {
			if !yield(h.recoversAt) {
				return
			}
		}
	}
}
