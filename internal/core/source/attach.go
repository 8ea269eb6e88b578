package source

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// listener is one that a route is attached to, or is about to be.
type listener struct {
	// hostname is empty for any.
	hostname record.Name
	// parent is equal for the listeners that have the same targets for certain.
	parent int
	// targets are empty until the route is accepted. So a name that it has keeps
	// its last address while status lags behind an edit, and no new one is taken.
	targets  []string
	accepted bool
	// gateway is the one that gives the targets, or nil.
	gateway *gatewayObject
}

// parent is a Gateway or a ListenerSet.
type parent struct {
	namespace string
	listeners []listenerSpec
	targets   []string
	// gateway is the one that gives the targets, or nil.
	gateway *gatewayObject
	// ignored means that its Gateway is not for us.
	ignored bool
}

// acceptance is what a controller has said of an attachment.
type acceptance uint8

const (
	undecided acceptance = iota
	accepted
	rejected
)

// attach returns a route's listeners. It reports false for a route that has no
// parent of our concern, such as one for a mesh.
func (b *builder) attach(r *Route) (listeners []listener, concerned bool) {
	for i, ref := range r.Spec.ParentRefs {
		id := parentID(ref, r.Namespace)
		if !b.attachesTo(id) {
			continue
		}
		p, exists := b.parent(id)
		if p.ignored {
			continue
		}
		concerned = true
		if !exists && r.acceptance(ref, listenerSpec{}) == undecided {
			// The route may have been moved to a parent that our watch has yet to deliver.
			listeners = append(listeners, listener{})
		}
		for _, l := range p.listeners {
			if !b.fits(r, ref, p, l) {
				continue
			}
			switch hostname := record.StoredName(l.Hostname); r.acceptance(ref, l) {
			case accepted:
				listeners = append(listeners, listener{hostname: hostname, parent: 1 + i, targets: p.targets, accepted: true, gateway: p.gateway})
			case undecided:
				listeners = append(listeners, listener{hostname: hostname})
			case rejected:
			}
		}
	}
	return listeners, concerned
}

// attachesTo reports whether a route's parent is of a kind that has listeners, and is not left out by its name.
func (b *builder) attachesTo(parent record.Object) bool {
	return parent.Kind == KindListenerSet || parent.Kind == KindGateway && b.reading.selection.listsGateway(parent.Namespace, parent.Name)
}

// parentID has no kind for a parent outside the Gateway API.
func parentID(ref ParentRef, namespace string) record.Object {
	if ptr.Deref(ref.Group, gatewayGroup) != gatewayGroup {
		return record.Object{}
	}
	return record.Object{
		Kind:      record.Kind(cmp.Or(ref.Kind, string(KindGateway))),
		Namespace: cmp.Or(ref.Namespace, namespace),
		Name:      ref.Name,
	}
}

func (b *builder) parent(id record.Object) (_ parent, exists bool) {
	if id.Kind == KindGateway {
		gw := read[*gatewayObject](b, KindGateway, id.Namespace, id.Name)
		if gw == nil {
			return parent{}, false
		}
		if !b.serves(gw) {
			return parent{ignored: true}, true
		}
		return parent{namespace: gw.Namespace, listeners: gw.Spec.Listeners, targets: firstOf(b.borrowOverride(gw), gatewayAddresses(gw)), gateway: gw}, true
	}

	set := read[*listenerSet](b, KindListenerSet, id.Namespace, id.Name)
	if set == nil {
		return parent{}, false
	}
	id = parentID(set.Spec.ParentRef, set.Namespace)
	if id.Kind != KindGateway {
		return parent{ignored: true}, true
	}
	gw := read[*gatewayObject](b, KindGateway, id.Namespace, id.Name)
	if gw == nil {
		return parent{}, true
	}
	b.readsPart(id, allowedListenersPart)
	p := parent{namespace: set.Namespace, ignored: !b.serves(gw) || b.annotationsOf(set).skipped()}
	verdict := acceptanceIn(set.Status.Conditions, set.Generation)
	if verdict == rejected || !b.admits(gw.Spec.AllowedListeners.Namespaces, "None", gw.Namespace, set.Namespace) {
		return p, true
	}
	p.listeners = set.usableListeners()
	if verdict == accepted && !p.ignored {
		p.targets, p.gateway = firstOf(b.borrowOverride(set), b.borrowOverride(gw), gatewayAddresses(gw)), gw
	}
	return p, true
}

// usableListeners leaves out those that the Gateway's controller has refused, as for a host name that another has.
func (s *listenerSet) usableListeners() []listenerSpec {
	refused := sets.New[string]()
	for _, l := range s.Status.Listeners {
		if acceptanceIn(l.Conditions, s.Generation) == rejected {
			refused.Insert(l.Name)
		}
	}
	return slices.DeleteFunc(slices.Clone(s.Spec.Listeners), func(l listenerSpec) bool { return refused.Has(l.Name) })
}

// acceptance finds a parent's decision about one of its listeners in the route's status. Some
// controllers answer a reference to a whole Gateway listener by listener. Otherwise an entry for
// another section or port is about an earlier spec, and does not count.
func (r *Route) acceptance(ref ParentRef, l listenerSpec) acceptance {
	verdict := undecided
	for _, status := range r.Status.Parents {
		about := status.ParentRef
		asAsked := cmp.Or(about.SectionName, ref.SectionName) == ref.SectionName && cmp.Or(about.Port, ref.Port) == ref.Port
		forListener := cmp.Or(about.SectionName, l.Name) == l.Name && cmp.Or(about.Port, l.Port) == l.Port && status.answers(r.Generation)
		if parentID(about, r.Namespace) != parentID(ref, r.Namespace) || !asAsked && !forListener {
			continue
		}
		switch acceptanceIn(status.Conditions, r.GetGeneration()) {
		case accepted:
			return accepted
		case rejected:
			verdict = rejected
		case undecided:
		}
	}
	return verdict
}

// answers reports whether the entry is a Gateway's verdict on that generation of the route.
func (p RouteParent) answers(generation int64) bool {
	c := meta.FindStatusCondition(p.Conditions, ConditionAccepted)
	return p.ControllerName != v1alpha1.RouteController && c != nil && c.Status != metav1.ConditionUnknown &&
		(c.ObservedGeneration == 0 || c.ObservedGeneration >= generation)
}

// acceptanceIn reads the Accepted condition. An acceptance still counts after the spec
// is edited, and a rejection does not.
func acceptanceIn(conditions []metav1.Condition, generation int64) acceptance {
	switch c := meta.FindStatusCondition(conditions, ConditionAccepted); {
	case c == nil:
	case c.Status == metav1.ConditionTrue:
		return accepted
	case c.Status == metav1.ConditionFalse && (c.ObservedGeneration == 0 || c.ObservedGeneration >= generation):
		return rejected
	}
	return undecided
}

// fits reports whether a reference means a listener, and the listener takes the route.
func (b *builder) fits(r *Route, ref ParentRef, p parent, l listenerSpec) bool {
	return cmp.Or(ref.SectionName, l.Name) == l.Name && cmp.Or(ref.Port, l.Port) == l.Port && l.takes(b.Object.Kind) &&
		b.admits(l.AllowedRoutes.Namespaces, "Same", p.namespace, r.Namespace)
}

// takes reports whether routes of a kind can attach to the listener.
func (l listenerSpec) takes(kind record.Kind) bool {
	isKind := func(k routeKindRef) bool {
		return ptr.Deref(k.Group, gatewayGroup) == gatewayGroup && record.Kind(k.Kind) == kind
	}
	allowed := l.AllowedRoutes.Kinds
	return slices.Contains(protocols[kind], l.Protocol) && (len(allowed) == 0 || slices.ContainsFunc(allowed, isKind))
}

// admits reports whether a parent in the namespace home takes children from another.
func (b *builder) admits(rule namespaceRule, defaultFrom, home, namespace string) bool {
	switch cmp.Or(rule.From, defaultFrom) {
	case "All":
		return true
	case "Same":
		return home == namespace
	case "Selector":
		ns := read[*corev1.Namespace](b, KindNamespace, "", namespace)
		parsed, err := metav1.LabelSelectorAsSelector(rule.Selector)
		if ns == nil || err != nil {
			return false
		}
		requirements, _ := parsed.Requirements()
		for _, requirement := range requirements {
			b.readsPart(identify(KindNamespace, ns), requirement.Key())
		}
		return parsed.Matches(labels.Set(ns.Labels))
	default:
		return false
	}
}
