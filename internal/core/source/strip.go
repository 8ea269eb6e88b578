package source

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"
)

// Strip drops from an object what no claim or status is computed from. That saves
// memory, and makes a change to the rest, such as a Node's heartbeat, no change.
func Strip(obj Object) {
	obj.GetObjectKind().SetGroupVersionKind(schema.GroupVersionKind{})
	obj.SetFinalizers(nil)
	obj.SetGenerateName("")
	delete(obj.GetAnnotations(), corev1.LastAppliedConfigAnnotation)
	if _, isService := obj.(*corev1.Service); !isService {
		obj.SetOwnerReferences(nil)
	}
	if _, isRoute := AsRoute(obj); !isRoute {
		// Only a route's status is written on the condition that it has not changed.
		obj.SetResourceVersion("")
	}

	switch o := obj.(type) {
	case *corev1.Service:
		o.Spec = corev1.ServiceSpec{
			Type: o.Spec.Type, Ports: o.Spec.Ports, ClusterIP: o.Spec.ClusterIP, ClusterIPs: o.Spec.ClusterIPs,
			ExternalIPs: o.Spec.ExternalIPs, ExternalName: o.Spec.ExternalName,
			ExternalTrafficPolicy: o.Spec.ExternalTrafficPolicy, PublishNotReadyAddresses: o.Spec.PublishNotReadyAddresses,
		}
	case *discoveryv1.EndpointSlice:
		stripSlice(o)
	case *corev1.Node:
		var ready []corev1.NodeCondition
		if nodeReady(o) {
			ready = []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}}
		}
		o.Spec = corev1.NodeSpec{Unschedulable: o.Spec.Unschedulable, Taints: slices.DeleteFunc(o.Spec.Taints, func(t corev1.Taint) bool { return !withdraws(t) })}
		if len(o.Spec.Taints) == 0 {
			o.Spec.Taints = nil
		}
		o.Status = corev1.NodeStatus{Addresses: o.Status.Addresses, Conditions: ready}
	case *corev1.Pod:
		o.Spec = corev1.PodSpec{NodeName: o.Spec.NodeName, Hostname: o.Spec.Hostname}
		o.Status = corev1.PodStatus{Phase: o.Status.Phase, PodIP: o.Status.PodIP, PodIPs: o.Status.PodIPs}
	case *corev1.Namespace:
		*o = corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: o.Name, Labels: o.Labels}}
	case *networkingv1.Ingress:
		o.Spec.DefaultBackend = nil
		for i := range o.Spec.Rules {
			o.Spec.Rules[i].HTTP = nil
		}
	case *gatewayv1.Gateway:
		// The listeners' status counts routes, so it changes with each of them.
		o.Spec.Infrastructure, o.Status.Listeners, o.Status.AttachedListenerSets = nil, nil, nil
	case *gatewayv1.ListenerSet:
		o.Status.Listeners = nil
	case *gatewayv1.HTTPRoute:
		o.Spec.Rules = nil
	case *gatewayv1.GRPCRoute:
		o.Spec.Rules = nil
	case *gatewayv1.TLSRoute:
		o.Spec.Rules = nil
	case *gatewayv1.TCPRoute:
		o.Spec.Rules = nil
	case *gatewayv1.UDPRoute:
		o.Spec.Rules = nil
	}
}

func stripSlice(s *discoveryv1.EndpointSlice) {
	s.ObjectMeta = metav1.ObjectMeta{
		Namespace: s.Namespace, Name: s.Name,
		Labels: map[string]string{discoveryv1.LabelServiceName: s.Labels[discoveryv1.LabelServiceName]},
	}
	s.Endpoints = slices.DeleteFunc(s.Endpoints, func(e discoveryv1.Endpoint) bool { return len(e.Addresses) == 0 })
	for i, e := range s.Endpoints {
		s.Endpoints[i] = discoveryv1.Endpoint{Addresses: e.Addresses[:1], Conditions: e.Conditions, Hostname: e.Hostname, NodeName: e.NodeName, Zone: e.Zone}
		if e.TargetRef != nil && e.TargetRef.Kind == string(KindPod) {
			s.Endpoints[i].TargetRef = &corev1.ObjectReference{Kind: e.TargetRef.Kind, Name: e.TargetRef.Name}
		}
	}
}
