package source

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

const gatewayGroup = "gateway.networking.k8s.io"

// ConditionAccepted is the Gateway API's condition by which a controller takes a route or a listener.
const ConditionAccepted = "Accepted"

// gatewayObject is a Gateway.
type gatewayObject struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		GatewayClassName string         `json:"gatewayClassName"`
		Listeners        []listenerSpec `json:"listeners"`
		AllowedListeners struct {
			Namespaces namespaceRule `json:"namespaces"`
		} `json:"allowedListeners"`
		Addresses      ignored `json:"addresses"`
		Infrastructure ignored `json:"infrastructure"`
		TLS            ignored `json:"tls"`
		DefaultScope   ignored `json:"defaultScope"`
	} `json:"spec"`
	Status struct {
		Addresses []struct {
			Type  string `json:"type"`
			Value string `json:"value"`
		} `json:"addresses"`
		Conditions           []metav1.Condition `json:"conditions"`
		Listeners            ignored            `json:"listeners"`
		AttachedListenerSets ignored            `json:"attachedListenerSets"`
	} `json:"status"`
}

func (g *gatewayObject) DeepCopyObject() runtime.Object { return deepCopy(g) }

type listenerSet struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		ParentRef ParentRef      `json:"parentRef"`
		Listeners []listenerSpec `json:"listeners"`
	} `json:"spec"`
	Status struct {
		Conditions []metav1.Condition `json:"conditions"`
		Listeners  []struct {
			Name           string             `json:"name"`
			Conditions     []metav1.Condition `json:"conditions"`
			SupportedKinds ignored            `json:"supportedKinds"`
			AttachedRoutes ignored            `json:"attachedRoutes"`
		} `json:"listeners"`
	} `json:"status"`
}

func (s *listenerSet) DeepCopyObject() runtime.Object { return deepCopy(s) }

type listenerSpec struct {
	Name          string `json:"name"`
	Hostname      string `json:"hostname"`
	Port          int64  `json:"port"`
	Protocol      string `json:"protocol"`
	AllowedRoutes struct {
		Namespaces namespaceRule  `json:"namespaces"`
		Kinds      []routeKindRef `json:"kinds"`
	} `json:"allowedRoutes"`
	TLS ignored `json:"tls"`
}

type routeKindRef struct {
	Group *string `json:"group"`
	Kind  string  `json:"kind"`
}

// namespaceRule says which namespaces a parent takes children from.
type namespaceRule struct {
	From     string                `json:"from"`
	Selector *metav1.LabelSelector `json:"selector"`
}

// Route is a route of any of the five kinds.
type Route struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		ParentRefs         []ParentRef `json:"parentRefs"`
		Hostnames          []string    `json:"hostnames"`
		Rules              routeRules  `json:"rules"`
		UseDefaultGateways ignored     `json:"useDefaultGateways"`
	} `json:"spec"`
	Status RouteStatus `json:"status"`
}

// DeepCopyObject implements runtime.Object.
func (r *Route) DeepCopyObject() runtime.Object { return deepCopy(r) }

// RouteStatus has an entry for each parent and controller.
type RouteStatus struct {
	Parents []RouteParent `json:"parents"`
}

// RouteParent is one controller's entry in a route's status.
type RouteParent struct {
	ParentRef      ParentRef          `json:"parentRef"`
	ControllerName string             `json:"controllerName"`
	Conditions     []metav1.Condition `json:"conditions"`
}

// ParentRef refers to a Gateway or a ListenerSet. A field that is left out has its default.
type ParentRef struct {
	// Group is a pointer because the empty group is Kubernetes' own, and not the default.
	Group       *string `json:"group,omitempty"`
	Kind        string  `json:"kind,omitempty"`
	Namespace   string  `json:"namespace,omitempty"`
	Name        string  `json:"name"`
	SectionName string  `json:"sectionName,omitempty"`
	Port        int64   `json:"port,omitempty"`
}
