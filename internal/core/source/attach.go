package source

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/zonesmith/zonesmith/internal/core/record"
)

// listener is one that a route is attached to, or is about to be.
type listener struct {
	// hostname is empty for any.
	hostname record.Name
	// targets are empty until the route is accepted. So a name that it has keeps
	// its last address while status lags behind an edit, and no new one is taken.
	targets []string
}

// parent is a Gateway or a ListenerSet.
type parent struct {
	namespace string
	listeners []gatewayv1.Listener
	targets   []string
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
func (b *builder) attach(r Route) (listeners []listener, concerned bool) {
	for _, ref := range r.refs {
		id := parentID(ref, r.GetNamespace())
		if id.Kind != KindGateway && id.Kind != KindListenerSet {
			continue
		}
		p, exists := b.parent(id)
		if p.ignored {
			continue
		}
		concerned = true
		verdict := r.acceptance(ref)
		if !exists && verdict == undecided {
			// The route may have been moved to a parent that our watch has yet to deliver.
			listeners = append(listeners, listener{})
		}
		for _, l := range p.listeners {
			if verdict == rejected || !b.fits(r, ref, p, l) {
				continue
			}
			attached := listener{hostname: record.StoredName(string(ptr.Deref(l.Hostname, "")))}
			if verdict == accepted {
				attached.targets = p.targets
			}
			listeners = append(listeners, attached)
		}
	}
	return listeners, concerned
}

// parentID has no kind for a parent outside the Gateway API.
func parentID(ref gatewayv1.ParentReference, namespace string) record.Object {
	if ptr.Deref(ref.Group, gatewayv1.GroupName) != gatewayv1.GroupName {
		return record.Object{}
	}
	return record.Object{
		Kind:      record.Kind(ptr.Deref(ref.Kind, gatewayv1.Kind(KindGateway))),
		Namespace: string(ptr.Deref(ref.Namespace, gatewayv1.Namespace(namespace))),
		Name:      string(ref.Name),
	}
}

func (b *builder) parent(id record.Object) (_ parent, exists bool) {
	if id.Kind == KindGateway {
		gw := read[*gatewayv1.Gateway](b, KindGateway, id.Namespace, id.Name)
		if gw == nil {
			return parent{}, false
		}
		return parent{gw.Namespace, gw.Spec.Listeners, gatewayTargets(gw), !b.options.serves(gw)}, true
	}

	set := read[*gatewayv1.ListenerSet](b, KindListenerSet, id.Namespace, id.Name)
	if set == nil {
		return parent{}, false
	}
	to := set.Spec.ParentRef
	id = parentID(gatewayv1.ParentReference{Group: to.Group, Kind: to.Kind, Namespace: to.Namespace, Name: to.Name}, set.Namespace)
	if id.Kind != KindGateway {
		return parent{ignored: true}, true
	}
	gw := read[*gatewayv1.Gateway](b, KindGateway, id.Namespace, id.Name)
	if gw == nil {
		return parent{}, true
	}
	p := parent{namespace: set.Namespace, ignored: !b.options.serves(gw) || annotations{set.Annotations}.optsOut()}
	allowed := ptr.Deref(ptr.Deref(gw.Spec.AllowedListeners, gatewayv1.AllowedListeners{}).Namespaces, gatewayv1.ListenerNamespaces{})
	verdict := acceptanceIn(set.Status.Conditions, set.Generation)
	if verdict == rejected || !b.admits(ptr.Deref(allowed.From, gatewayv1.NamespacesFromNone), allowed.Selector, gw.Namespace, set.Namespace) {
		return p, true
	}
	for _, l := range set.Spec.Listeners {
		p.listeners = append(p.listeners, gatewayv1.Listener(l))
	}
	if verdict == accepted {
		p.targets = firstOf(annotations{set.Annotations}.override(), gatewayTargets(gw))
	}
	return p, true
}

// acceptance finds a parent's decision in the route's status. An entry for another
// section or port is about an earlier spec, and does not count.
func (r Route) acceptance(ref gatewayv1.ParentReference) acceptance {
	verdict := undecided
	for _, status := range r.Parents {
		about := status.ParentRef
		if parentID(about, r.GetNamespace()) != parentID(ref, r.GetNamespace()) ||
			about.SectionName != nil && !ptr.Equal(about.SectionName, ref.SectionName) ||
			about.Port != nil && !ptr.Equal(about.Port, ref.Port) {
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

// acceptanceIn reads the Accepted condition. An acceptance still counts after the spec
// is edited, and a rejection does not.
func acceptanceIn(conditions []metav1.Condition, generation int64) acceptance {
	switch c := meta.FindStatusCondition(conditions, string(gatewayv1.RouteConditionAccepted)); {
	case c == nil:
	case c.Status == metav1.ConditionTrue:
		return accepted
	case c.Status == metav1.ConditionFalse && (c.ObservedGeneration == 0 || c.ObservedGeneration >= generation):
		return rejected
	}
	return undecided
}

// fits reports whether a reference means a listener, and the listener takes the route.
func (b *builder) fits(r Route, ref gatewayv1.ParentReference, p parent, l gatewayv1.Listener) bool {
	allowed := ptr.Deref(l.AllowedRoutes, gatewayv1.AllowedRoutes{})
	namespaces := ptr.Deref(allowed.Namespaces, gatewayv1.RouteNamespaces{})
	isKind := func(k gatewayv1.RouteGroupKind) bool {
		return ptr.Deref(k.Group, gatewayv1.GroupName) == gatewayv1.GroupName && record.Kind(k.Kind) == b.Object.Kind
	}
	return ptr.Deref(ref.SectionName, l.Name) == l.Name && ptr.Deref(ref.Port, l.Port) == l.Port &&
		slices.Contains(r.protocols, l.Protocol) &&
		(len(allowed.Kinds) == 0 || slices.ContainsFunc(allowed.Kinds, isKind)) &&
		b.admits(ptr.Deref(namespaces.From, gatewayv1.NamespacesFromSame), namespaces.Selector, p.namespace, r.GetNamespace())
}

// admits reports whether a parent in the namespace home takes children from another.
func (b *builder) admits(from gatewayv1.FromNamespaces, selector *metav1.LabelSelector, home, namespace string) bool {
	switch from {
	case gatewayv1.NamespacesFromAll:
		return true
	case gatewayv1.NamespacesFromSame:
		return home == namespace
	case gatewayv1.NamespacesFromSelector:
		ns := read[*corev1.Namespace](b, KindNamespace, "", namespace)
		parsed, err := metav1.LabelSelectorAsSelector(selector)
		return ns != nil && err == nil && parsed.Matches(labels.Set(ns.Labels))
	default:
		return false
	}
}
