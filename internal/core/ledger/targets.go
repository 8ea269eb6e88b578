package ledger

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// This file tells the members of a steered slot why each target is in the answer, or is not.

// HealthCounts counts the targets of this cluster that are unhealthy, and the names that are answered
// with unhealthy targets for lack of any other.
type HealthCounts struct{ UnhealthyTargets, AllUnhealthyNames int }

// answer is what a steered slot answers once its pending write is made.
type answer struct {
	sets []record.Set
	// unranked is the owner ID of a share that has all shares answered, if there is one.
	unranked string
}

func (s *slot) answer() answer {
	a := answer{sets: s.entry.observed}
	if w := s.entry.pendingWrite; w != nil {
		a.sets = w.Change(w.Sets).New
	}
	a.sets = filter(a.sets, s.group.contains)
	for _, set := range a.sets {
		for _, share := range set.Shares {
			if !share.Rank.Stated && share.Owner.ID != s.entry.zone.OwnerID {
				a.unranked = share.Owner.ID
			}
		}
	}
	return a
}

// reportTargets follows a compose, and touches the members whose targets read differently.
func (l *Ledger) reportTargets(s *slot) {
	if s.steering == nil {
		return
	}
	a, e := s.answer(), s.entry
	var counts HealthCounts
	statuses := make([][]v1alpha1.TargetStatus, len(s.holders))
	for i, b := range s.holders {
		for set, target := range checkedTargets(b.setsLessWithdrawn()) {
			status := a.status(e, b.object(), set.ID, target)
			status.Reason, status.Message = b.health(target.Value).explain(b.steering(), status.Answered, l.now)
			if statuses[i] = append(statuses[i], status); status.Reason == v1alpha1.TargetUnhealthy {
				counts.UnhealthyTargets++
			}
		}
	}
	statuses[0] = append(statuses[0], a.theirStatuses(e)...)

	var some, someHealthy bool
	for _, list := range statuses {
		for _, status := range list {
			some, someHealthy = true, someHealthy || !Failing(status)
		}
	}
	allUnhealthy := some && !someHealthy
	if allUnhealthy {
		counts.AllUnhealthyNames = 1
	}
	s.count(counts)
	for i, b := range s.holders {
		m, warnings := b.needMember(claim.DefaultSteering), b.steeringWarnings(a, allUnhealthy)
		if !slices.Equal(warnings, m.warnings) {
			l.effects.Objects.Insert(b.object())
		}
		if !slices.Equal(statuses[i], m.statuses) {
			l.effects.Namespaces.Insert(b.namespace())
		}
		m.statuses, m.warnings = statuses[i], warnings
		b.claimant.ns.members.Insert(b)
	}
}

// Failing reports whether a target is unhealthy, or its cluster dead.
func Failing(t v1alpha1.TargetStatus) bool {
	return t.Reason == v1alpha1.TargetUnhealthy || t.Reason == v1alpha1.TargetSuspended
}

func (a answer) status(e *entry, object record.Object, id string, target record.Target) v1alpha1.TargetStatus {
	return v1alpha1.TargetStatus{
		Name: string(e.name), Zone: e.zone.Name, Target: record.Undotted(target.Value), Answered: hasTarget(a.sets, id, target),
		Object: v1alpha1.ObjectRef{Kind: string(object.Kind), Name: object.Name},
	}
}

// explain gives the reason of one of this cluster's targets. The receiver may be nil.
func (h *targetHealth) explain(steering claim.Steering, answered bool, now time.Time) (v1alpha1.TargetReason, string) {
	switch level := h.level(now); {
	case level == record.Unhealthy:
		return v1alpha1.TargetUnhealthy, h.fault
	case level == record.Doubtful && h.unchecked:
		return v1alpha1.TargetUnchecked, "it waits for its first probes, or for the end of the object's pause"
	case level == record.Doubtful:
		return v1alpha1.TargetRecovering, fmt.Sprintf("it has failed twice within %s, and must stay healthy for %s", flapWindow, recovery)
	case steering.Check == "" || h == nil || h.notProbed != "":
		return explainStanding("it has no health check", standing(steering, level), answered)
	default:
		return explainStanding("it is healthy", standing(steering, level), answered)
	}
}

func explainStanding(health string, s record.Standing, answered bool) (v1alpha1.TargetReason, string) {
	switch {
	case answered:
		return v1alpha1.TargetActive, health + ", and has the priority " + strconv.Itoa(int(s.Priority))
	case s.Drained:
		return v1alpha1.TargetDrained, health + ", and has the weight 0"
	}
	return v1alpha1.TargetStandby, fmt.Sprintf("%s, and with the priority %d stands by for another", health, s.Priority)
}

// theirStatuses returns those of the targets in other clusters' shares.
func (a answer) theirStatuses(e *entry) (statuses []v1alpha1.TargetStatus) {
	for _, set := range a.sets {
		for _, share := range set.Shares {
			if share.Owner.ID == e.zone.OwnerID {
				continue
			}
			for _, target := range share.Targets {
				status := a.status(e, share.Owner.Holder, "", target)
				switch status.Cluster = share.Owner.ID; {
				case share.Rank.Suspended:
					status.Reason, status.Message = v1alpha1.TargetSuspended, "its cluster's heartbeat has stopped"
				case share.Rank.Unhealthy:
					status.Reason, status.Message = v1alpha1.TargetUnhealthy, "its cluster has no healthy target"
				default:
					status.Reason, status.Message = explainStanding("its cluster offers it", share.Rank.Standing(), status.Answered)
				}
				statuses = append(statuses, status)
			}
		}
	}
	return statuses
}

func (b *binding) steeringWarnings(a answer, allUnhealthy bool) (warnings []claim.Problem) {
	name := b.entry().name
	if allUnhealthy {
		warnings = append(warnings, claim.Problemf(v1alpha1.CauseAllTargetsUnhealthy,
			"hostname %q has no healthy target, so it is answered as if all were healthy; DNSAccess default says what fails", name))
	}
	if a.unranked != "" && b.steeredByObject() {
		warnings = append(warnings, claim.Problemf(v1alpha1.CauseSteeringIgnored,
			"hostname %q is answered with the targets of all clusters, since the owner ID %s does not rank its share; upgrade that cluster, and give its object %s or its DNSZone spec.failover",
			name, claim.Quote(a.unranked), v1alpha1.AnnotationPriority))
	}
	if s := b.steering(); (s.Check != "" || s.Priority != 0) && len(b.slot.firstOfEachID()) > 1 {
		warnings = append(warnings, claim.Problemf(v1alpha1.CauseSteeringIgnored,
			"hostname %q is answered for each set identifier by itself, so health and priority never pass one over for another; "+
				"remove %s, or use the backend's own health checks", name, v1alpha1.AnnotationSetIdentifier))
	}
	if why := b.slot.steering.weightsIgnored; why != "" && b.steering().Weighted {
		warnings = append(warnings, claim.Problemf(v1alpha1.CauseSteeringIgnored, "hostname %q is answered without regard to %s: %s", name, v1alpha1.AnnotationWeight, why))
	}
	for _, target := range checkedTargets(b.sets) {
		if h := b.health(target.Value); h != nil && h.notProbed != "" {
			return append(warnings, claim.Problemf(v1alpha1.CauseProbeNotAllowed,
				"hostname %q counts %s as healthy, since %s", name, record.Undotted(target.Value), h.notProbed))
		}
	}
	return warnings
}

// count replaces a steered slot's part of its zone's counts.
func (s *slot) count(next HealthCounts) {
	total, last := &s.entry.zone.health, s.steering.counted
	total.UnhealthyTargets += next.UnhealthyTargets - last.UnhealthyTargets
	total.AllUnhealthyNames += next.AllUnhealthyNames - last.AllUnhealthyNames
	s.steering.counted = next
}

func (l *Ledger) endSteering(s *slot) {
	if s.steering == nil {
		return
	}
	s.count(HealthCounts{})
	s.steering, s.entry.outdated = nil, true
	for _, b := range s.holders {
		l.forgetHealth(b)
		l.effects.Objects.Insert(b.object())
	}
}
