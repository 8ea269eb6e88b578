package ledger

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// A reference remembers who had its target. It dangles when that owner has lost the target: at once
// if another namespace has it, and else after the address hold, in which a Service can be made anew.

// referenceTerms are the facts that every reference's judgement depends on.
type referenceTerms struct {
	zonesVersion              int
	addressesKnown, allSynced bool
}

// heldReference is one whose target was released, and the end of its address hold.
type heldReference struct {
	until     time.Time
	reference *reference
}

// judgeReferences follows this step's changes to addresses and names. It marks dirty the entries
// whose records or verdicts change with that.
func (l *Ledger) judgeReferences() {
	x := &l.references
	if x.released = nil; len(x.targets) == 0 {
		x.toTidy = nil
		x.holds.Clear()
		return
	}
	_, unsynced := l.unsyncedKind()
	if terms := (referenceTerms{l.zonesVersion, l.addressesKnown(), !unsynced}); terms != x.asOf {
		x.asOf = terms
		l.queueAllReferences()
	}
	for _, z := range x.toTidy {
		l.tidyReferences(z)
	}
	for t := range x.toLookUp {
		l.steps++
		if state := l.lookUp(t); state != t.state {
			t.state = state
			l.indexUndecided(t, state.inZone && !state.direct)
			for r := range t.references {
				add(&x.toJudge, r)
			}
		}
	}
	for x.holds.Len() > 0 && !x.holds.Peek().until.After(l.now) {
		r := x.holds.Pop().reference
		if t := l.targetOf(r); t != nil && t.references.Has(r) {
			add(&x.toJudge, r)
		}
	}
	for r := range x.toJudge {
		l.steps++
		l.judgeReference(r)
	}
	x.toTidy, x.toLookUp, x.toJudge = nil, nil, nil
}

func (l *Ledger) queueAllReferences() {
	x, seen := &l.references, map[*zone]bool{}
	for _, t := range x.targets {
		add(&x.toLookUp, t)
		for r := range t.references {
			if add(&x.toJudge, r); !seen[r.zone] {
				seen[r.zone], x.toTidy = true, append(x.toTidy, r.zone)
			}
		}
	}
}

// nextHoldEnd returns the earlier of a time, which may be zero, and the end of the next address hold.
func (x *referenceIndex) nextHoldEnd(next time.Time) time.Time {
	if x.holds.Len() > 0 && (next.IsZero() || x.holds.Peek().until.Before(next)) {
		return x.holds.Peek().until
	}
	return next
}

func (l *Ledger) judgeReference(r *reference) {
	var owner v1alpha1.TargetOwner
	var problem v1alpha1.TargetProblem
	_, nodesWatched := l.synced[kindNode]
	switch state := l.targetOf(r).state; {
	case state.inZone && state.known:
		if owner, problem = r.judgeName(state); problem == "" {
			r.sharers, r.source = state.sharers, state.source
		} else if problem != v1alpha1.TargetMissing && r.since.IsZero() {
			owner.Displaced = l.displaced(r, problem)
		}
	case !state.inZone && l.references.asOf.addressesKnown && (nodesWatched || r.owner.Kind != v1alpha1.OwnerNode):
		owner, problem = r.judgeAddress(l.addresses.owners(r.target))
	default:
		return // Unknown is not empty, so the last judgement stands.
	}

	last := *r
	r.owner, r.problem = owner, problem
	lost := problem == v1alpha1.TargetReleased || problem == v1alpha1.TargetReassigned
	if !lost {
		r.since = time.Time{}
	} else if r.since.IsZero() {
		r.since = l.now
	}
	until := r.since.Add(l.addressHold)
	dangling := lost && (r.dangling || problem == v1alpha1.TargetReassigned || !until.After(l.now))
	if lost && !dangling && last.problem != problem {
		l.references.holds.Push(heldReference{until, r})
	}
	l.setDangling(r, dangling)
	if *r == last {
		return
	}
	if r.zone.references.tracked.Delete(r); owner.Kind != "" || problem != "" {
		add(&r.zone.references.tracked, r)
	}
	if r.dangling {
		l.markReferrerDirty(r) // The problem is another, and so is the message.
	}
	l.referenceChanged(r)
	l.retryPointedAt(r)
}

// judgeAddress returns the reference's owner from now on, and its problem, given who has its address.
func (r *reference) judgeAddress(o addressOwners) (v1alpha1.TargetOwner, v1alpha1.TargetProblem) {
	last := r.owner
	if ownsName(last) {
		last = v1alpha1.TargetOwner{} // The zone of the host name has gone.
	}
	shared := v1alpha1.TargetOwner{Kind: v1alpha1.OwnerShared}
	// An address that is nobody's in particular cannot be lost.
	unowned := last.Kind == "" || last == shared
	switch {
	case o.nodes > 0:
		return v1alpha1.TargetOwner{Kind: v1alpha1.OwnerNode}, ""
	case !r.foreign && o.services[r.namespace] > 0:
		return r.ownService(), ""
	case last.Kind == v1alpha1.OwnerService && o.services[last.Namespace] > 0:
		return last, ""
	case len(o.services) > 0 && (unowned || last.Kind == v1alpha1.OwnerIngress && o.ingresses[last.Namespace] > 0):
		return soleOwner(v1alpha1.OwnerService, o.services), ""
	case len(o.services) > 0:
		return last, v1alpha1.TargetReassigned
	case len(o.ingresses) == 0 && unowned:
		return last, ""
	case len(o.ingresses) == 0:
		return last, v1alpha1.TargetReleased
	case last.Kind == v1alpha1.OwnerService && o.ingresses[last.Namespace] == 0:
		// Ingresses keep the address of a proxy in their status after its Service has gone.
		return last, v1alpha1.TargetReleased
	case last.Kind == "":
		return soleOwner(v1alpha1.OwnerIngress, o.ingresses), ""
	case last == shared, last.Kind == v1alpha1.OwnerIngress && soleOwner(v1alpha1.OwnerIngress, o.ingresses) != last:
		return shared, ""
	case len(o.ingresses) > 1 && !r.dangling, o.ingresses[last.Namespace] > 0:
		return last, ""
	}
	return last, v1alpha1.TargetReassigned
}

func soleOwner(kind v1alpha1.TargetOwnerKind, byNamespace map[string]int) v1alpha1.TargetOwner {
	if len(byNamespace) == 1 {
		for namespace := range byNamespace {
			return v1alpha1.TargetOwner{Kind: kind, Namespace: namespace}
		}
	}
	return v1alpha1.TargetOwner{Kind: v1alpha1.OwnerShared}
}

func ownsName(o v1alpha1.TargetOwner) bool {
	return o.Kind == v1alpha1.OwnerName || o.Kind == v1alpha1.OwnerWildcard || o.Kind == v1alpha1.OwnerForeign
}

// judgeName returns the reference's owner from now on, and its problem, given the state of its host name.
func (r *reference) judgeName(s nameState) (v1alpha1.TargetOwner, v1alpha1.TargetProblem) {
	last := r.owner
	if !ownsName(last) {
		last = v1alpha1.TargetOwner{}
	}
	own := !r.foreign && r.namespace == s.owner.Namespace
	same, next := last, s.owner
	same.Displaced, next.Late = false, last.Late && !own
	// A CNAME is good for records of any type. A mail or service host needs an address.
	answers := s.owner.Kind != "" && (s.hasAddress || r.typ == record.CNAME)
	switch {
	case !answers && last.Kind == "":
		return last, v1alpha1.TargetMissing
	case !answers:
		return last, v1alpha1.TargetReleased
	case last.Kind == "":
		next.Late = s.managed && !own && (r.problem == v1alpha1.TargetMissing || r.inBackend && !s.stored)
		return next, ""
	case s.owner.Kind == v1alpha1.OwnerForeign:
		return same, "" // Only an admin makes such records.
	case last.Kind == v1alpha1.OwnerForeign && r.since.IsZero() && s.stored && cmp.Or(r.source, s.source) == s.source:
		// The same records have been adopted or taken over. Those of a newcomer would not be stored yet.
		return next, ""
	case last.Kind == v1alpha1.OwnerName && last.Namespace == s.owner.Namespace:
		return same, ""
	case own, slices.Contains(strings.Fields(r.sharers), s.owner.Namespace):
		return next, ""
	case last.Kind == v1alpha1.OwnerWildcard && last.Namespace == s.owner.Namespace:
		return next, ""
	}
	return last, v1alpha1.TargetReassigned
}

// displaced reports whether the records that have answered for a reference's name are still there, though
// the name is lost: a wildcard above it, or foreign records beside a newcomer's. Any tenant can bring that about.
func (l *Ledger) displaced(r *reference, problem v1alpha1.TargetProblem) bool {
	name := record.Name(r.target)
	z := l.zoneFor(r.zone.View, name)
	if e := z.entries[name]; e != nil && r.owner.Kind == v1alpha1.OwnerForeign && problem == v1alpha1.TargetReassigned &&
		slices.ContainsFunc(e.foreign(), record.Set.Live) {
		return true
	}
	for above := name.Parent(); r.source != name && above.Within(z.Domain); above = above.Parent() {
		if wildcard := z.entries["*."+above]; wildcard != nil {
			if _, problem := r.judgeName(wildcard.nameState(v1alpha1.OwnerWildcard)); problem == "" {
				return true
			}
		}
	}
	return false
}
