// Package claim has the values that pass between the sources and the ledger: the claim
// that an object makes, and the verdicts that it gets. A [Report] sums those up for
// a condition, and [ReportDelay] says when work under way has lasted long enough to report.
package claim

import (
	"reflect"
	"slices"
	"time"

	"k8s.io/utils/ptr"

	"github.com/zonesmith/zonesmith/internal/core/record"
)

// MaxNames is how many names one object may list.
const MaxNames = 1000

// Claim is what one object asks for. It is never modified once made.
type Claim struct {
	Object record.Object
	// Created orders claimants: the oldest gets a free name.
	Created  time.Time
	Requests []Request
	// Views limits the zones to those of these views. Empty means every view
	// that admits the name.
	Views []string
	// SharedWith are namespaces that count as the object's own, for the names
	// it holds.
	SharedWith []string
	// TransferTo, if set, is another namespace, to whose claimants the object's names are to pass.
	TransferTo string
	// Steering is nil if the object has none of its annotations.
	Steering *Steering
	// Followed are the addresses in the status of the other objects that the names follow, sorted: a Gateway
	// that has accepted the route, or a Service or an Ingress of the object's own namespace. They are
	// left out unless a zone or the object needs them.
	Followed []string
	// Refusal, if set, refuses the whole claim: it takes no new name.
	Refusal Problem
	// Warnings are about input that was understood only in part.
	Warnings []Problem
	// Inputs are the other objects that the claim was computed from, or looked
	// for. EndpointSlices go by their Service's name, and no name means all Nodes. They are sorted,
	// and the parts of an object, which have a slash in the name, come after the object.
	Inputs []record.Object

	// The small fields are grouped so that they pack into one machine word.

	// AllOrNothing means that while one Asked name is refused, no new Asked name
	// is taken.
	AllOrNothing bool
	// Shared agrees to pool targets with other objects that say so too.
	Shared bool
	// Paused has the object's records stay as they are, also at names that it no longer asks for.
	Paused bool
	// OwnAddresses says that the cluster has assigned the targets to this object, so that its author
	// could not have copied them from someone else's records.
	OwnAddresses bool
	// LiteralTargets says that a user has written the targets down, so that they can dangle.
	LiteralTargets bool
	PTR            PTRChoice
	// KeepsRecords goes with a Refusal, and says that the requests could not be worked out. Those
	// of the object's last claim stand in for them. With no last claim, its stored records stay.
	KeepsRecords bool
}

// Equal reports whether two claims are the same in every respect.
func (c Claim) Equal(o Claim) bool {
	if len(c.Requests) != len(o.Requests) {
		return false
	}
	// Reflection is too slow for requests, which can have thousands of targets.
	for i := range c.Requests {
		if !c.Requests[i].Equal(&o.Requests[i]) {
			return false
		}
	}
	c.Requests, o.Requests = nil, nil
	return reflect.DeepEqual(c, o)
}

// Request is one name of a claim. A claim has one request for each name.
type Request struct {
	// Name is empty if the text could not be read as a name.
	Name   record.Name
	Origin Origin
	// Optional means that no user wrote the name: a template made it, for example. Where a zone does not allow
	// it, or cannot store it, it is left out in silence.
	Optional bool
	// Parent is the name that a Derived name was made from.
	Parent record.Name
	// Sets are the sorted records asked for, with no owner, and no TTL unless one
	// differs from the request's. There are none while the object has no target.
	Sets []record.Set
	// Malformed are the sets that could not be read. The object keeps the last good sets of
	// their types, and the request's other sets go ahead.
	Malformed []MalformedSet
	// StandIn says that Sets stand for an address that the cluster has yet to give, as in a
	// plan of manifests. A zone's rules then judge only the name.
	StandIn bool
	// NoTargetReason, if set, says why there are no Sets.
	NoTargetReason string
	// Unready is nil unless the object has CheckEndpoints, and that fails.
	Unready *Unready
	// TTL is nil for the zone's default.
	TTL *uint32
	// Refusal, if set, says what is wrong with the name or its targets. A name
	// that the object holds keeps its records meanwhile.
	Refusal Problem
	// Unroutable, if set, says why the name leads nowhere, as when a route's Gateway is
	// gone. The name is reported, but neither taken nor kept.
	Unroutable Problem
	// Views, if set, limits this one name to these views.
	Views []string
	// HostedZoneID, if set, keeps the name out of Route 53's other zones.
	HostedZoneID string
	// PerZone has the zones whose select or targets make something else of this request.
	PerZone []ZoneRequest
	// OnlyPerZone says that the name is asked of no zone but those.
	OnlyPerZone bool
}

// ZoneRequest is what one zone is asked for in place of a request.
type ZoneRequest struct {
	Zone string
	// Request is nil if the zone is not asked for the name. UnselectedBy is then the field of the
	// zone's spec that says so.
	Request      *Request
	UnselectedBy string
}

// In returns the request as it is put to a zone, or nil if that zone is not asked for the name.
func (r *Request) In(zone string) *Request {
	for _, own := range r.PerZone {
		if own.Zone == zone {
			return own.Request
		}
	}
	if r.OnlyPerZone {
		return nil
	}
	return r
}

func (z ZoneRequest) equal(o ZoneRequest) bool {
	return z.Zone == o.Zone && (z.Request == o.Request || z.Request != nil && o.Request != nil && z.Request.Equal(o.Request))
}

// Equal reports whether two requests are the same in every respect.
func (r *Request) Equal(o *Request) bool {
	return r.Name == o.Name && r.Origin == o.Origin && r.Optional == o.Optional && r.Parent == o.Parent && r.StandIn == o.StandIn &&
		r.NoTargetReason == o.NoTargetReason && r.Refusal == o.Refusal && r.Unroutable == o.Unroutable && r.HostedZoneID == o.HostedZoneID &&
		ptr.Equal(r.TTL, o.TTL) && ptr.Equal(r.Unready, o.Unready) && slices.Equal(r.Views, o.Views) && slices.Equal(r.Malformed, o.Malformed) && record.Equal(r.Sets, o.Sets) &&
		r.OnlyPerZone == o.OnlyPerZone && slices.EqualFunc(r.PerZone, o.PerZone, ZoneRequest.equal)
}

// HasUnknownType reports whether one of the request's sets is of no known type.
func (r Request) HasUnknownType() bool {
	return slices.ContainsFunc(r.Malformed, MalformedSet.UnknownType)
}

// MalformedSet is a set of a request that could not be read.
type MalformedSet struct {
	// Type is empty if the type is not known, or could not be read.
	Type    record.Type
	ID      string
	Problem Problem
}

// UnknownType reports whether the set may have been meant to be of any type.
func (m MalformedSet) UnknownType() bool { return m.Type == "" }

// Origin says how an object came to ask for a name.
type Origin uint8

// The origins of a name.
const (
	// Asked names were written down to get a DNS record, as in an annotation.
	Asked Origin = iota
	// Implied names come from a spec that is about something else, as an
	// Ingress's hosts do. Outside every zone they are passed over in silence.
	Implied
	// Derived names are made from another name, as for each endpoint. They are
	// published only while that one is, and hold nothing else up.
	Derived
)
