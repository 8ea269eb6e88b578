package rfc2136

import (
	"errors"
	"fmt"
	"slices"

	"github.com/miekg/dns"

	"github.com/zonesmith/zonesmith/internal/core/record"
)

// origin is the zone's domain. Its methods know which records a server accepts there.
type origin record.Name

func (o origin) apex() record.Name { return record.Name(o) }

// soa returns rr if it is the zone's own SOA.
func (o origin) soa(rr dns.RR) (*dns.SOA, bool) {
	soa, ok := rr.(*dns.SOA)
	return soa, ok && record.StoredName(soa.Hdr.Name) == o.apex()
}

// check refuses the sets that a server would answer NOERROR for, and then
// ignore in whole or in part (RFC 2136, section 3.4.2).
func (o origin) check(set record.Set) error {
	switch {
	case !set.Name.Within(o.apex()):
		return fmt.Errorf("it is not in the zone %s", o)
	case set.Name == o.apex() && set.Type == record.NS:
		return errors.New("the zone's own NS records are for the server's admin to set; use another name")
	case set.Name == o.apex() && set.Type == record.CNAME:
		return errors.New("a CNAME cannot stand at the apex; give addresses instead")
	case set.Type == record.CNAME && len(set.Targets) > 1:
		return errors.New("a CNAME has only one target; choose one")
	}
	return nil
}

// maxValueBytes leaves room in a message for the markers and the signature of the update that
// deletes a record, which has to state its value.
const maxValueBytes = 60_000

// checkStorable adds to check what does not apply to deletions.
func (o origin) checkStorable(set record.Set) error {
	if !slices.ContainsFunc(set.Targets, func(t record.Target) bool { return set.Type.RecordBytes(t) > maxValueBytes }) {
		return o.check(set)
	}
	return fmt.Errorf("a value is longer than the %d bytes that an update has room for; shorten it", maxValueBytes)
}
