package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// ZoneSelect says which objects a zone looks at, and how it reads them. Each field that is
// set narrows the choice.
type ZoneSelect struct {
	// Kinds lists words of --sources, and names of DNSSources.
	//
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:items:MaxLength=253
	// +listType=atomic
	// +optional
	Kinds []string `json:"kinds,omitempty"`

	// Namespaces lists the namespaces of the objects. It has no effect on Nodes.
	//
	// +kubebuilder:validation:items:MaxLength=63
	// +listType=atomic
	// +optional
	Namespaces []string `json:"namespaces,omitempty"`

	// LabelSelector selects objects by their labels.
	//
	// +optional
	LabelSelector *metav1.LabelSelector `json:"labelSelector,omitempty"`

	// AnnotationSelector selects objects by their annotations.
	//
	// +optional
	AnnotationSelector *metav1.LabelSelector `json:"annotationSelector,omitempty"`

	// ServiceTypes selects among Services.
	//
	// +kubebuilder:validation:items:Enum=ClusterIP;NodePort;LoadBalancer;ExternalName
	// +listType=atomic
	// +optional
	ServiceTypes []corev1.ServiceType `json:"serviceTypes,omitempty"`

	// IngressClasses selects among Ingresses.
	//
	// +listType=atomic
	// +optional
	IngressClasses []string `json:"ingressClasses,omitempty"`

	// Gateways selects among the Gateways of the Gateway API and of Istio, each as
	// NAMESPACE/NAME, where "*" stands for any namespace or any name. A route or a
	// VirtualService gets only the selected Gateways' addresses.
	//
	// +kubebuilder:validation:items:Pattern=`^([a-z0-9-]{1,63}|\*)/([a-z0-9.-]{1,253}|\*)$`
	// +listType=atomic
	// +optional
	Gateways []string `json:"gateways,omitempty"`

	// GatewaySelector selects among the same Gateways, by their labels.
	//
	// +optional
	GatewaySelector *metav1.LabelSelector `json:"gatewaySelector,omitempty"`

	// GatewayClasses selects among the Gateways of the Gateway API.
	//
	// +listType=atomic
	// +optional
	GatewayClasses []string `json:"gatewayClasses,omitempty"`

	// HostNetworkPodsOnly leaves out the Pods that are not in their Node's network.
	//
	// +optional
	HostNetworkPodsOnly bool `json:"hostNetworkPodsOnly,omitempty"`

	// ExcludeDomains leaves out these names and all below them. With a leading dot, only
	// the names below are left out.
	//
	// +kubebuilder:validation:items:MaxLength=255
	// +listType=atomic
	// +optional
	ExcludeDomains []string `json:"excludeDomains,omitempty"`

	// NameRegex leaves out the names that it does not match. It is in RE2's syntax, and is
	// applied to a name in lower case with no final dot.
	//
	// +kubebuilder:validation:MaxLength=1024
	// +optional
	NameRegex string `json:"nameRegex,omitempty"`

	// ExcludeNameRegex leaves out the names that it matches.
	//
	// +kubebuilder:validation:MaxLength=1024
	// +optional
	ExcludeNameRegex string `json:"excludeNameRegex,omitempty"`

	// IngressHosts lists the parts of an Ingress that names are taken from. The default is all three.
	//
	// +kubebuilder:validation:MinItems=1
	// +listType=set
	// +optional
	IngressHosts []IngressHosts `json:"ingressHosts,omitempty"`

	// IgnoreHostnameAnnotation takes no name from the annotations hostname and
	// internal-hostname, except on Pods.
	//
	// +optional
	IgnoreHostnameAnnotation bool `json:"ignoreHostnameAnnotation,omitempty"`

	// AnnotationPrefix is read in place of ExternalDNS's two prefixes, as with its flag
	// --annotation-prefix. Zonesmith's own prefix is read in any case.
	//
	// +kubebuilder:validation:MaxLength=254
	// +kubebuilder:validation:Pattern=`^[^\s/]+/$`
	// +optional
	AnnotationPrefix string `json:"annotationPrefix,omitempty"`
}

// IngressHosts is a part of an Ingress that has names.
//
// +kubebuilder:validation:Enum=Rules;TLS;Annotation
type IngressHosts string

// The parts of an Ingress that have names.
const (
	IngressHostsRules      IngressHosts = "Rules"
	IngressHostsTLS        IngressHosts = "TLS"
	IngressHostsAnnotation IngressHosts = "Annotation"
)

// ZoneTargets changes where names point in one zone, before its rules judge them. It concerns
// A, AAAA and CNAME records, and aliases.
//
// +kubebuilder:validation:XValidation:rule="!has(self.replace) || !self.replace || has(self.default)",message="replace needs default"
type ZoneTargets struct {
	// IncludeCIDRs leaves out the addresses that lie in none of these ranges, and all host names.
	//
	// +listType=atomic
	// +optional
	IncludeCIDRs []CIDR `json:"includeCIDRs,omitempty"`

	// ExcludeCIDRs leaves out the addresses that lie in one of these ranges.
	//
	// +listType=atomic
	// +optional
	ExcludeCIDRs []CIDR `json:"excludeCIDRs,omitempty"`

	// Default lists addresses, or one host name, for the objects that have no address of their own.
	//
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=100
	// +kubebuilder:validation:items:MaxLength=254
	// +listType=atomic
	// +optional
	Default []string `json:"default,omitempty"`

	// Replace gives the default to every object, also to those that have an address.
	//
	// +optional
	Replace bool `json:"replace,omitempty"`

	// ClusterIPs points the hostname of a ClusterIP Service at its cluster IPs, as the flag
	// --publish-internal-services does for all zones.
	//
	// +optional
	ClusterIPs bool `json:"clusterIPs,omitempty"`

	// ResolveHostnames publishes the addresses of the host name that a LoadBalancer Service
	// has in its status, and not a CNAME to it. The host name is looked up every 30 seconds.
	//
	// +optional
	ResolveHostnames bool `json:"resolveHostnames,omitempty"`
}
