package ledger

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// This file has what follows from a dangling reference: a warning, the withdrawal of its target, and
// the reservation of a name that a CNAME still points at.

// Reference is one target of the records at a name, and what is known of it.
type Reference struct {
	Name   record.Name
	Type   record.Type
	Target string
	// Namespace is the record's, unless it is Foreign.
	Namespace string
	Foreign   bool
	// Object asks for the record. It is zero if none does.
	Object record.Object
	// Owner had the target when the record was last sound. It is zero for a name that is Missing.
	Owner   v1alpha1.TargetOwner
	Problem v1alpha1.TargetProblem
	// Since is when the owner lost the target, in whole seconds, or zero.
	Since time.Time
	// Dangling says that the target is Reassigned, or has been Released for longer than the address hold.
	Dangling bool
	// Withdrawn says that the target is left out of the records, once the brake allows it.
	Withdrawn bool
}

// IsIn reports whether a set at the reference's name has its record.
func (r Reference) IsIn(set record.Set) bool {
	return (&reference{referenceKey: referenceKey{typ: r.Type, target: r.Target}}).isIn(set)
}

// References returns, sorted, those of a zone that have an owner or a problem. A zone without
// spec.dangling has none.
func (l *Ledger) References(zone string) (all []Reference) {
	z := l.zones[zone]
	if z == nil {
		return nil
	}
	for r := range z.references.tracked {
		shown := Reference{Name: r.name, Type: r.typ, Target: r.target, Namespace: r.namespace, Foreign: r.foreign, Owner: r.owner, Problem: r.problem, Dangling: r.dangling}
		if !r.since.IsZero() {
			shown.Since = r.since.Truncate(time.Second)
		}
		if r.problem != "" {
			if r.expected && r.withdrawnFor != nil {
				shown.Object, shown.Withdrawn = *r.withdrawnFor, true
			} else if holders := r.holders(); len(holders) > 0 {
				oldest := slices.MinFunc(holders, byAgeOfClaimant)
				shown.Object, shown.Withdrawn = oldest.object(), oldest.withdraws(r)
			}
		}
		all = append(all, shown)
	}
	slices.SortFunc(all, func(a, b Reference) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Type, b.Type), cmp.Compare(a.Target, b.Target), cmp.Compare(b.Namespace, a.Namespace))
	})
	return all
}

// ExpectReference gives a zone one of the References of an earlier ledger. It does nothing once the
// zone has been read.
func (l *Ledger) ExpectReference(zone string, stored Reference) {
	z, key := l.zones[zone], referenceKey{stored.Type, stored.Target, stored.Namespace, stored.Foreign}
	if z == nil || z.read || z.Dangling == "" || !stored.Name.Within(z.Domain) ||
		slices.ContainsFunc(z.references.byName[stored.Name], func(r *reference) bool { return r.referenceKey == key }) {
		return
	}
	r := &reference{referenceKey: key, zone: z, name: stored.Name, owner: stored.Owner, problem: stored.Problem, since: stored.Since, inBackend: true, expected: true}
	if stored.Withdrawn {
		r.withdrawnFor = &stored.Object
	}
	l.addReference(r)
	l.setDangling(r, stored.Dangling)
}

// DanglingRecords counts a zone's dangling records that its backend still has.
func (l *Ledger) DanglingRecords(zone string) (records int) {
	if z := l.zones[zone]; z != nil {
		for _, references := range z.references.dangling {
			for _, r := range references {
				if r.inBackend {
					records++
				}
			}
		}
	}
	return records
}

func (l *Ledger) setDangling(r *reference, dangling bool) {
	if r.dangling == dangling {
		return
	}
	r.dangling = dangling
	byName := r.zone.references.dangling
	if dangling {
		l.targetOf(r).dangling++
		byName[r.name] = append(byName[r.name], r)
	} else {
		l.targetOf(r).dangling--
		if byName[r.name] = slices.DeleteFunc(byName[r.name], func(other *reference) bool { return other == r }); len(byName[r.name]) == 0 {
			delete(byName, r.name)
		}
	}
	if !r.foreign {
		link(&l.references.dangling, r.namespace, r, dangling)
		l.effects.Namespaces.Insert(r.namespace)
	}
	l.markReferrerDirty(r)
}

func (l *Ledger) markReferrerDirty(r *reference) {
	if e := r.zone.entries[r.name]; e != nil && !r.foreign {
		l.markDirty(e)
	}
}

// holders returns the bindings that publish the reference, or would but for its withdrawal.
func (r *reference) holders() (holders []*binding) {
	if e := r.zone.entries[r.name]; e != nil {
		if s := e.findSlot(groupOf(r.typ)); s != nil {
			holders = slices.DeleteFunc(slices.Clone(s.holders), func(b *binding) bool { return !b.makes(r) })
		}
	}
	return holders
}

func (b *binding) makes(r *reference) bool {
	return b.holding && !b.followsAll() && !r.foreign && r.namespace == b.namespace() && slices.ContainsFunc(b.sets, func(set record.Set) bool {
		return slices.ContainsFunc(set.Targets, func(t record.Target) bool { return r.is(set, t) && !b.follows(set, t) })
	})
}

func (r *reference) isIn(set record.Set) bool {
	return slices.ContainsFunc(set.Targets, func(t record.Target) bool { return r.is(set, t) })
}

func (r *reference) is(set record.Set, t record.Target) bool {
	// The test of the text spares most values the parsing.
	return requestedKey(set).Type == r.typ && strings.Contains(t.Value, r.target) && targetOf(set, t) == r.target
}

// withdrawable reports whether the zone withdraws the reference. An address counts only if it was a
// Node's or the namespace's own, and a name only if it was given up by an owner whom the record's author
// chose. Otherwise a tenant could get what another's record points at, and so have that record removed.
func (r *reference) withdrawable() bool {
	return r.dangling && !r.foreign && r.zone.Dangling == v1alpha1.DanglingWithdraw && !r.zone.UpsertOnly &&
		(r.owner == r.ownService() || r.owner.Kind == v1alpha1.OwnerNode || ownsName(r.owner) && !r.owner.Late && !r.owner.Displaced)
}

// ownService is the owner of an address that a Service of the record's namespace has.
func (r *reference) ownService() v1alpha1.TargetOwner {
	return v1alpha1.TargetOwner{Kind: v1alpha1.OwnerService, Namespace: r.namespace}
}

// withdraws is false for a record that a pause keeps. A pause brings back none that has gone.
func (b *binding) withdraws(r *reference) bool {
	return r.withdrawable() && (!b.claimant.Paused || !r.inBackend) && b.makes(r)
}

// withdrawn returns the first of the binding's references that is withdrawn, or nil.
func (b *binding) withdrawn() (first *reference) {
	for _, r := range b.zone().references.dangling[b.entry().name] {
		if b.withdraws(r) && (first == nil || r.target < first.target) {
			first = r
		}
	}
	return first
}

// setsLessWithdrawn returns what a holder brings to its slot's pool. It keeps the slot even with
// nothing to bring. A stored set that is then left with no target is asked for by nobody, and joins the sweep.
func (b *binding) setsLessWithdrawn() []record.Set {
	sets := b.sets
	for _, r := range b.zone().references.dangling[b.entry().name] {
		if b.withdraws(r) {
			sets = slices.Clone(sets)
			for i, set := range sets {
				sets[i].Targets = slices.DeleteFunc(slices.Clone(set.Targets), func(t record.Target) bool { return r.is(set, t) })
			}
			sets = filter(sets, record.Set.Live)
		}
	}
	return sets
}

// describe is read in the record's namespace, so it does not say who had the target or has it now.
func (r *reference) describe() string {
	fate := "its owner has given up"
	if r.problem == v1alpha1.TargetReassigned {
		fate = "has passed to another namespace"
	}
	return fmt.Sprintf("hostname %q points at %s, which %s", r.name, r.target, fate)
}

func (r *reference) warning() claim.Problem {
	return claim.Problemf(v1alpha1.CauseDangling, "%s; change the target, or remove the %s record", r.describe(), r.typ)
}

func (r *reference) withdrawal() claim.Problem {
	return claim.Problemf(v1alpha1.CauseWithdrawn, "%s, so that target is withdrawn until its owner has it again; change the target, or remove the %s record", r.describe(), r.typ)
}

// danglingWarnings returns one for each of the binding's dangling references.
func (b *binding) danglingWarnings() (warnings []claim.Problem) {
	for _, r := range b.zone().references.dangling[b.entry().name] {
		if b.makes(r) {
			warnings = append(warnings, r.warning())
		}
	}
	slices.SortFunc(warnings, func(a, b claim.Problem) int { return cmp.Compare(a.Message, b.Message) })
	return warnings
}

// DanglingName is the warning about a dangling record of an object.
type DanglingName struct {
	Name    record.Name
	Object  record.Object
	Message string
}

// danglingNames returns those of a namespace, sorted.
func (l *Ledger) danglingNames(namespace string) (names []DanglingName) {
	for r := range l.references.dangling[namespace] {
		for _, b := range r.holders() {
			names = append(names, DanglingName{r.name, b.object(), r.warning().Message})
		}
	}
	slices.SortFunc(names, func(a, b DanglingName) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), a.Object.Compare(b.Object), cmp.Compare(a.Message, b.Message))
	})
	return slices.Compact(names)
}

// notWithdrawnForAnother keeps a slot for its holder after a restart, and the name for that holder's
// namespace. A withdrawn record has no marker, so only the reference tells who held it.
func notWithdrawnForAnother(_ *Ledger, b *binding) claim.Problem {
	e := b.entry()
	for _, r := range e.zone.references.dangling[e.name] {
		if !r.expected || r.withdrawnFor == nil || *r.withdrawnFor == b.object() {
			continue
		}
		if b.slot.holder() == nil && b.slot.group == groupOf(r.typ) || e.firstHolder == nil && !b.trusts(r.namespace) {
			return taken(b, "another object holds it; choose another name, or ask an admin to run `zonesmith explain` on this one")
		}
	}
	return claim.Problem{}
}

// notPointedAt keeps a freed name for its last namespace while someone else's CNAME leads there.
// A newcomer would inherit that CNAME's traffic, and could get certificates for it.
func notPointedAt(l *Ledger, b *binding) claim.Problem {
	e := b.entry()
	t := l.references.targets[targetKey{e.zone.View, string(e.name)}]
	if t == nil || e.firstHolder != nil || b.stored() || e.handedTo(b.namespace()) || b.takesOverMarked() {
		return claim.Problem{}
	}
	for r := range t.references {
		if r.reservesTarget() && r.owner.Namespace != b.namespace() && (r.foreign || r.namespace != b.namespace()) && (r.inBackend || !r.withdrawable()) {
			return conflict(v1alpha1.CauseNameReserved, b,
				"another namespace has freed it, and someone else's CNAME still points at it; choose another name, or have an admin find that record with `zonesmith audit`")
		}
	}
	return claim.Problem{}
}

func (r *reference) reservesTarget() bool {
	return r.typ == record.CNAME && r.owner.Kind == v1alpha1.OwnerName
}

// retryPointedAt has those who wait for a CNAME's target judged again, after a change to the CNAME.
func (l *Ledger) retryPointedAt(r *reference) {
	name := record.Name(r.target)
	if z := l.zoneFor(r.zone.View, name); z != nil && r.typ == record.CNAME {
		if e := z.entries[name]; e != nil && e.firstHolder == nil && len(e.slots) > 0 {
			l.markDirty(e)
		}
	}
}
