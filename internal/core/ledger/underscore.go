package ledger

import (
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// A name and the underscore names that speak for it are a family, and a family
// belongs to one namespace: whichever got a member first.

// keeper returns the namespace that has the name, though it may have no holder
// that we know of.
func (e *entry) keeper() (namespace string, kept bool) {
	switch {
	case e.holder() != nil:
		return e.holder().by.Object.Namespace, true
	case e.reservation != nil:
		return e.reservation.namespace, true
	case e.recovery == found && e.live():
		return e.ours()[0].Owner.Holder.Namespace, true
	}
	return "", false
}

// subjectAgrees leaves an underscore name to whoever has the name it speaks for.
func subjectAgrees(_ *Ledger, a *binding) claim.Problem {
	subject := a.at.subject
	if subject == nil {
		return claim.Problem{}
	}
	// A set without an identifier stands beside no peer's.
	_, foreign := subject.foreignOwner(record.Set{})
	if theirs := subject.theirShares(); len(theirs) > 0 && subject.holder() == nil {
		foreign = foreign || !a.by.Shared || !allOf(a.by.Object.Namespace, theirs)
	}
	if foreign {
		return taken(a, "it speaks for %s, which someone else made", subject.name)
	}
	if holder := subject.holder(); holder != nil && !holder.trusts(a.by.Object.Namespace) {
		return taken(a, "it speaks for %s, which is held by another namespace", subject.name)
	}
	return claim.Problem{}
}

// familyAgrees keeps a newcomer out of a family whose subject has no holder, but
// of which another namespace has a member.
func familyAgrees(_ *Ledger, a *binding) claim.Problem {
	subject := a.at
	if a.at.subject != nil {
		subject = a.at.subject
	}
	if subject.holder() != nil || a.at.zone.MergeAlways {
		return claim.Problem{}
	}
	stranger := func(e *entry) bool {
		namespace, kept := e.keeper()
		return e != a.at && kept && namespace != a.by.Object.Namespace && (a.at != subject || !a.trusts(namespace))
	}
	if stranger(subject) {
		return taken(a, "it speaks for %s, which is kept for another namespace", subject.name)
	}
	for speaker := range subject.underscoreNames {
		if stranger(speaker) {
			return taken(a, "another namespace has an underscore name that speaks for %s; choose another name", subject.name)
		}
	}
	return claim.Problem{}
}
