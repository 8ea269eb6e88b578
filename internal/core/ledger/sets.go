package ledger

import (
	"slices"

	"github.com/zonesmith/zonesmith/internal/core/record"
)

// This file has the relations between record sets that several rules need.

func filter(all []record.Set, keep func(record.Set) bool) []record.Set {
	var some []record.Set
	for _, set := range all {
		if keep(set) {
			some = append(some, set)
		}
	}
	return some
}

func indexOf(sets []record.Set, key record.Key) int {
	return slices.IndexFunc(sets, func(set record.Set) bool { return set.Key() == key })
}

// has reports whether any of the sets has records of a type.
func has(all []record.Set, t record.Type) bool {
	return slices.ContainsFunc(all, func(set record.Set) bool { return set.Type == t && set.Live() && !set.Alias })
}

func isPlainAddress(t record.Type) bool { return t == record.A || t == record.AAAA }

// answersAs returns the type whose place a set takes. An alias answers with addresses.
func answersAs(set record.Set) record.Type {
	if set.Alias && set.Type == record.CNAME {
		return record.A
	}
	return set.Type
}

// requestedKey returns the key under which a set is asked for. An alias is asked for as a
// CNAME, however the backend stores it.
func requestedKey(set record.Set) record.Key {
	if set.Alias {
		set.Type = record.CNAME
	}
	return set.Key()
}

// exclusive reports whether a fitted set rules out other types: a true CNAME, or a delegation.
func (e *entry) exclusive(set record.Set) bool {
	return answersAs(set) == record.CNAME || set.Type == record.NS && !e.isApex()
}

// collides reports whether two fitted or stored sets cannot both stand at the entry.
func (e *entry) collides(a, b record.Set) bool {
	if answersAs(a) == answersAs(b) || answersAs(a) == record.CNAME || answersAs(b) == record.CNAME {
		return !sideBySide(a, b)
	}
	// A server stores other records beside a delegation. Those that stand there together already, as
	// after a take-over or someone else's edit, take each other nothing.
	return (e.exclusive(a) && !standsAtCut(b, a) || e.exclusive(b) && !standsAtCut(a, b)) && (!e.storesType(a) || !e.storesType(b))
}

// storesType reports whether the backend has records of a fitted set's type at the entry.
func (e *entry) storesType(set record.Set) bool {
	return slices.ContainsFunc(e.observedParts, func(other record.Set) bool { return other.Live() && answersAs(other) == answersAs(set) })
}

// replaces reports whether writing a desired set takes a stored one away.
func (e *entry) replaces(desired, stored record.Set) bool {
	// An alias stands for the addresses of both families.
	return e.collides(desired, stored) ||
		(desired.Alias || stored.Alias) && isPlainAddress(answersAs(desired)) && isPlainAddress(answersAs(stored)) && !sideBySide(desired, stored)
}

// sideBySide reports whether one routing policy can choose between two fitted sets.
func sideBySide(a, b record.Set) bool {
	x, y := a.Settings.Get().Routing, b.Settings.Get().Routing
	return a.ID != "" && b.ID != "" && a.ID != b.ID && x.Policy == y.Policy && !x.SameClients(y) &&
		(answersAs(a) == record.CNAME) == (answersAs(b) == record.CNAME)
}

func sameTargets(a, b []record.Set) bool {
	return slices.EqualFunc(a, b, func(s, t record.Set) bool {
		return s.Key() == t.Key() && slices.EqualFunc(s.Targets, t.Targets, func(x, y record.Target) bool { return x.Value == y.Value })
	})
}

// covers reports whether part has targets, and whole has them all. Types are not
// compared, since a backend may store a CNAME as an alias.
func covers(whole, part []record.Set) bool {
	for _, p := range part {
		for _, target := range p.Targets {
			if !hasTarget(whole, p.ID, target) {
				return false
			}
		}
	}
	return slices.ContainsFunc(part, record.Set.Live)
}

func countTargets(sets []record.Set) (n int) {
	for _, set := range sets {
		n += len(set.Targets)
	}
	return n
}

func hasTarget(sets []record.Set, id string, target record.Target) bool {
	return slices.ContainsFunc(sets, func(set record.Set) bool { return set.ID == id && set.Has(target.Value) })
}

// without returns the sets less the targets that others have.
func without(all, others []record.Set) []record.Set {
	type target struct{ id, value string }
	theirs := map[target]bool{}
	for _, set := range others {
		for _, t := range set.Targets {
			theirs[target{set.ID, t.Value}] = true
		}
	}
	rest := slices.Clone(all)
	for i, set := range rest {
		rest[i].Targets = slices.DeleteFunc(slices.Clone(set.Targets), func(t record.Target) bool { return theirs[target{set.ID, t.Value}] })
	}
	return filter(rest, record.Set.Live)
}
