package rfc2136

import (
	"cmp"
	"errors"
	"slices"

	"github.com/miekg/dns"

	"github.com/zonesmith/zonesmith/internal/core/record"
)

// trafficTypes are the types whose owner holds the whole name. If someone else has added one,
// we may no longer add to the name.
var trafficTypes = []record.Type{record.A, record.AAAA, record.CNAME, record.HTTPS, record.NS}

// update builds an update message. It keeps the first error, which request returns.
type update struct {
	message *dns.Msg
	// confirmed sets need only exist, since their values have been checked in another way.
	confirmed map[record.Key]bool
	err       error
}

func (o origin) newUpdate() *update {
	return &update{message: new(dns.Msg).SetUpdate(o.apex().FQDN())}
}

// update returns the message that makes the changes, if the zone is as they say.
func (o origin) update(changes []record.Change) (*request, error) {
	return o.updateConfirmed(changes, nil)
}

// updateConfirmed is like update, but does not state the values of the confirmed sets.
func (o origin) updateConfirmed(changes []record.Change, confirmed map[record.Key]bool) (*request, error) {
	u := o.newUpdate()
	u.confirmed = confirmed
	for _, change := range changes {
		edits := change.Edits()
		if err := o.checkEdits(change, edits); err != nil {
			return nil, err
		}
		for _, given := range change.Given {
			u.require(given)
		}
		u.requireNoConflict(change, edits)
		for _, edit := range edits {
			u.edit(edit)
		}
	}
	return u.request()
}

// readBack returns a message that writes nothing, and succeeds only if the
// changes have been made. Unlike a query it passes by caches and wildcards, and
// a secondary forwards it to the primary.
func (o origin) readBack(changes []record.Change) (*request, error) {
	u := o.newUpdate()
	for _, change := range changes {
		for _, edit := range change.Edits() {
			if edit.New != nil {
				u.require(*edit.New)
			} else {
				u.message.RRsetNotUsed(rrset(edit.Old.Name, edit.Old.Type))
			}
		}
	}
	return u.request()
}

// mayBeIgnored reports whether NOERROR fails to prove a change. That is so when
// a CNAME replaces other records: a server drops it silently if any are left,
// and no prerequisite says "these and nothing else".
func mayBeIgnored(change record.Change) bool {
	return len(change.Old) > 0 && has(change.New, record.CNAME) && !has(change.Old, record.CNAME)
}

func (o origin) checkEdits(change record.Change, edits []record.Edit) error {
	if len(change.New) > 1 && has(change.New, record.CNAME) {
		return errors.New("a CNAME cannot stand beside other records")
	}
	for _, edit := range edits {
		if err := o.check(*cmp.Or(edit.New, edit.Old)); err != nil {
			return err
		}
		// BIND would answer NOERROR, and drop it.
		if edit.New != nil && edit.New.Type == record.DS && !has(change.New, record.NS) {
			return errors.New("a DS record needs NS records at its name; add them")
		}
	}
	return nil
}

// requireNoConflict adds prerequisites that no conflicting records have appeared at the name
// of the sets that a change creates.
func (u *update) requireNoConflict(change record.Change, edits []record.Edit) {
	if len(change.Old) == 0 {
		u.message.NameNotUsed(rrset(change.Name, ""))
		return
	}
	var absent []record.Type
	for _, edit := range edits {
		switch {
		case edit.Old != nil:
		case edit.New.Type == record.CNAME:
			absent = append(absent, record.Types()...)
		default:
			absent = append(append(absent, trafficTypes...), edit.New.Type)
		}
	}
	slices.Sort(absent)
	for _, t := range slices.Compact(absent) {
		if !has(change.Old, t) {
			u.message.RRsetNotUsed(rrset(change.Name, t))
		}
	}
}

func (u *update) edit(edit record.Edit) {
	if edit.Old != nil {
		u.require(*edit.Old)
		// A CNAME replaces the one before it. Were that removed first, Knot would
		// drop the new one for standing beside the name's DNSSEC records.
		if edit.New == nil || edit.New.Type != record.CNAME {
			u.message.RemoveRRset(rrset(edit.Old.Name, edit.Old.Type))
		}
	}
	if edit.New != nil {
		u.message.Insert(u.records(*edit.New))
	}
}

// require demands that a set has exactly these targets, which may be none.
func (u *update) require(set record.Set) {
	switch {
	case u.confirmed[set.Key()]:
		u.message.RRsetUsed(rrset(set.Name, set.Type))
	case set.Live():
		u.message.Used(u.records(set))
	default:
		u.message.RRsetNotUsed(rrset(set.Name, set.Type))
	}
}

func (u *update) records(set record.Set) []dns.RR {
	rrs, err := set.RRs()
	if err != nil && u.err == nil {
		u.err = errors.New("a value is not valid for its record type")
	}
	return rrs
}

func (u *update) request() (*request, error) {
	if u.err != nil {
		return nil, u.err
	}
	return newRequest(u.message)
}

// rrset names a set in the way the DNS library takes it.
func rrset(name record.Name, t record.Type) []dns.RR {
	return []dns.RR{&dns.ANY{Hdr: dns.RR_Header{Name: name.FQDN(), Rrtype: dns.StringToType[string(t)]}}}
}

func has(sets []record.Set, t record.Type) bool {
	return slices.ContainsFunc(sets, func(set record.Set) bool { return set.Type == t })
}
