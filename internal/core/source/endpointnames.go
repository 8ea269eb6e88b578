package source

import (
	"maps"
	"slices"

	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// manyEndpoints is the least number for which endpointNames is worth its memory.
const manyEndpoints = 100

// endpointNames has the names and records that were made for the endpoints of a large Service. An edit
// changes one or two of them, and the others are then taken from here.
type endpointNames struct {
	// annotations are the Service's. The records depend only on them and on the endpoint.
	annotations annotations
	made        map[endpointKey]endpointName
}

type endpointKey struct {
	parent record.Name
	label  string
}

type endpointName struct {
	items []string
	name  record.Name
	sets  []record.Set
}

// reusable is false once the annotations have changed, or most of the endpoints have gone.
func (n *endpointNames) reusable(a annotations, endpoints int) bool {
	return n != nil && len(n.made) <= 2*endpoints && slices.EqualFunc(n.annotations, a, maps.Equal)
}

// expectEndpoints makes room for this many names of endpoints, and decides whether the last computation's are reused.
func (b *builder) expectEndpoints(endpoints int) {
	if endpoints < manyEndpoints {
		return
	}
	requested := make(map[string]bool, len(b.requested)+endpoints)
	maps.Copy(requested, b.requested)
	b.requested = requested

	switch {
	case b.earlierNames.reusable(b.annotations, endpoints):
		b.endpointNames = b.earlierNames
	case b.reading == plainReading:
		b.endpointNames = &endpointNames{b.annotations, make(map[endpointKey]endpointName, endpoints)}
	}
}

// requestEndpoint requests an endpoint's name below one of the Service's own.
func (b *builder) requestEndpoint(parent record.Name, e endpoint) {
	key := endpointKey{parent, e.label}
	if b.endpointNames != nil {
		if known, ok := b.endpointNames.made[key]; ok && slices.Equal(known.items, e.items) && !b.requested[string(known.name)] {
			b.requested[string(known.name)] = true
			r := b.newRequest(known.name, rawName{origin: claim.Derived})
			r.Parent, r.Sets = parent, known.sets
			b.Requests = append(b.Requests, r)
			return
		}
	}
	b.inventory.steps++
	r := b.requestBelow(parent, e.label, false)
	if r == nil {
		return
	}
	own := parseTargets(e.items)
	own.noTargetReason = e.noTargetReason
	// A warning or a fault would be lost if the records were taken from endpointNames.
	if b.setTargets(r, b.inZone(own)); b.endpointNames != nil && len(r.Sets) > 0 && len(r.Malformed)+len(b.Warnings) == 0 {
		b.endpointNames.made[key] = endpointName{e.items, r.Name, r.Sets}
	}
}
