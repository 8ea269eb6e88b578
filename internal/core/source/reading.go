package source

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// Reading is how one zone reads objects: by its nameTemplate, select and targets.
type Reading struct {
	zone, view string
	domain     record.Name
	spec       readingSpec
	// template is nil if the zone has none.
	template  *nameTemplate
	selection selection
	targets   targetRules
}

// readingSpec is the part of a DNSZone that a Reading is parsed from.
type readingSpec struct {
	template       string
	combine        bool
	selection      *v1alpha1.ZoneSelect
	targets        *v1alpha1.ZoneTargets
	besideOperator bool
	// addresses says that the zone must know which object has each address.
	addresses bool
}

// plainReading takes objects as they are.
var plainReading = &Reading{}

// ParseReading returns nil for a zone that takes objects as they are. An error comes with a
// Reading all the same: a bad template names nothing, and a bad select or targets selects nothing.
func ParseReading(zone *v1alpha1.DNSZone, domain record.Name) (*Reading, error) {
	spec := readingSpec{strings.TrimSpace(zone.Spec.NameTemplate), zone.Spec.CombineNameTemplate, zone.Spec.Select, zone.Spec.Targets, false,
		zone.Spec.Dangling != "" || zone.Spec.DerivePTR}
	if b := zone.Spec.Backend; b != nil && b.NSX != nil {
		spec.besideOperator = b.NSX.BesideOperator
	}
	r := &Reading{zone: zone.Name, view: cmp.Or(zone.Spec.View, v1alpha1.DefaultView), domain: domain, spec: spec}
	if spec.template == "" && !r.perZone() && !spec.addresses {
		return nil, nil
	}
	var templateErr, selectErr, targetsErr error
	r.template, templateErr = parseTemplate(spec.template)
	r.selection, selectErr = parseSelection(ptr.Deref(spec.selection, v1alpha1.ZoneSelect{}))
	r.targets, targetsErr = parseTargetRules(ptr.Deref(spec.targets, v1alpha1.ZoneTargets{}))
	r.selection.nothing, r.selection.besideOperator = selectErr != nil || targetsErr != nil, spec.besideOperator
	return r, cmp.Or(selectErr, targetsErr, templateErr)
}

// perZone reports whether claims must be computed once more for this zone. A template alone does
// not call for that, since its names are added to the claim.
func (r *Reading) perZone() bool {
	return r.spec.selection != nil || r.spec.targets != nil || r.spec.besideOperator
}

func (r *Reading) equal(o *Reading) bool {
	return r.zone == o.zone && r.view == o.view && r.domain == o.domain && reflect.DeepEqual(r.spec, o.spec)
}

// readings are those of all zones, indexed so that a claim costs nothing for the zones that it has no name in.
type readings struct {
	all []*Reading
	// templates are those that have nothing but a template.
	templates []*Reading
	// naming are the others that can give an object a name which the plain reading does not, and byDomain the rest.
	naming   []*Reading
	byDomain map[record.Name][]*Reading
	// templated has the domain of each zone with a template.
	templated map[record.Name]bool
	// ownPrefixes are those that only some zones read annotations under, and gatewaySelectors those that zones select Gateways by.
	ownPrefixes      []string
	gatewaySelectors []labels.Selector
	// addresses says that some zone needs [Update.Assigned].
	addresses bool
	// besideOperator says that some zone leaves objects to nsx-operator.
	besideOperator bool
}

func indexReadings(all []*Reading) readings {
	x := readings{all: all, byDomain: map[record.Name][]*Reading{}, templated: map[record.Name]bool{}}
	for _, r := range all {
		x.addresses = x.addresses || r.spec.addresses
		x.besideOperator = x.besideOperator || r.spec.besideOperator
		switch {
		case !r.perZone() && r.spec.template == "":
		case !r.perZone():
			x.templates = append(x.templates, r)
		case r.template != nil || r.selection.AnnotationPrefix != "":
			x.naming = append(x.naming, r)
		default:
			x.byDomain[r.domain] = append(x.byDomain[r.domain], r)
		}
		if r.template != nil {
			x.templated[r.domain] = true
		}
		if prefix := r.selection.AnnotationPrefix; prefix != "" && !slices.Contains(x.ownPrefixes, prefix) {
			x.ownPrefixes = append(x.ownPrefixes, prefix)
		}
		if selector := r.selection.gatewayLabels; selector != nil {
			x.gatewaySelectors = append(x.gatewaySelectors, selector)
		}
	}
	return x
}

// selectOnlyOne reports whether some zone selects only one of two versions of an input.
func (x readings) selectOnlyOne(kind record.Kind, before, after Object) bool {
	reselected := slices.ContainsFunc(x.gatewaySelectors, func(selector labels.Selector) bool {
		return matches(selector, before.GetLabels()) != matches(selector, after.GetLabels())
	})
	return reselected && (kind == KindGateway || kind == KindIstioGateway) ||
		x.besideOperator && kind == KindGateway && takenFromOperator(before) != takenFromOperator(after)
}

// around returns the readings of byDomain whose zones have one of the names.
func (x readings) around(requests []claim.Request) (found []*Reading) {
	if len(x.byDomain) == 0 {
		return nil
	}
	for _, request := range requests {
		for name := request.Name; name != ""; name = name.Parent() {
			if rs := x.byDomain[name]; len(rs) > 0 && !slices.Contains(found, rs[0]) {
				found = append(found, rs...)
			}
		}
	}
	return found
}

// addZones completes a claim of the plain reading with what other readings make of the object.
func (b *builder) addZones(obj Object) {
	for _, r := range b.inventory.readings.naming {
		b.addZone(r, obj)
	}
	for _, r := range b.inventory.readings.around(b.Requests) {
		b.addZone(r, obj)
	}
}

func (b *builder) addZone(reading *Reading, obj Object) {
	unselectedBy := reading.selection.excludesObject(b.kind, obj)
	var requests []claim.Request
	if unselectedBy == "" {
		requests, unselectedBy = b.readAs(reading, obj), "select"
	}
	asked := make(map[record.Name]*claim.Request, len(requests))
	for i, r := range requests {
		if r.Name.Within(reading.domain) && reading.selection.excludesName(r.Name) == "" {
			asked[r.Name] = &requests[i]
		}
	}
	for i := range b.Requests {
		plain := &b.Requests[i]
		if !plain.Name.Within(reading.domain) {
			continue
		}
		own, bare := asked[plain.Name], *plain
		delete(asked, plain.Name)
		switch bare.PerZone = nil; {
		case own == nil:
			plain.PerZone = append(plain.PerZone, claim.ZoneRequest{Zone: reading.zone, UnselectedBy: cmp.Or(reading.selection.excludesName(plain.Name), unselectedBy)})
		case !own.Equal(&bare):
			plain.PerZone = append(plain.PerZone, claim.ZoneRequest{Zone: reading.zone, Request: own})
		}
	}
	for _, r := range requests {
		if own := asked[r.Name]; own != nil {
			r.PerZone, r.OnlyPerZone = []claim.ZoneRequest{{Zone: reading.zone, Request: own}}, true
			b.Requests = append(b.Requests, r)
		} else if r.Name == "" && !slices.ContainsFunc(b.Requests, func(known claim.Request) bool { return known.Refusal == r.Refusal }) {
			b.Requests = append(b.Requests, r)
		}
	}
}

// readAs returns the object's requests under another reading, and takes over what that reading
// has found out about the claim as a whole.
func (b *builder) readAs(reading *Reading, obj Object) []claim.Request {
	other := b.inventory.read(b.kind, obj, reading, nil)
	b.Inputs, b.awaits = append(b.Inputs, other.Inputs...), cmp.Or(b.awaits, other.awaits)
	if other.KeepsRecords && !b.KeepsRecords {
		b.KeepsRecords, b.keptBecause = true, other.keptBecause
	}
	for _, warning := range other.Warnings {
		b.warn(warning)
	}
	if len(other.Requests) == 0 {
		return nil
	}
	if len(b.Requests) == 0 {
		b.Views, b.SharedWith, b.TransferTo, b.Shared = other.Views, other.SharedWith, other.TransferTo, other.Shared
		b.AllOrNothing, b.OwnAddresses, b.Steering = other.AllOrNothing, true, other.Steering
		b.PTR = other.PTR
	}
	b.LiteralTargets, b.Followed = b.LiteralTargets || other.LiteralTargets, append(b.Followed, other.Followed...)
	b.OwnAddresses = b.OwnAddresses && other.OwnAddresses && !other.usesDefault
	b.Refusal, b.settingWarnings = cmp.Or(b.Refusal, other.Refusal), append(b.settingWarnings, other.settingWarnings...)
	return other.Requests
}
