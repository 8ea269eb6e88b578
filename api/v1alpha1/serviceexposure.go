package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// LabelExposure is the label that names the ServiceExposure behind a Service.
const LabelExposure = Prefix + "exposure"

// ConditionSynced says whether the Services of a ServiceExposure are as it asks.
// While it is False, Ready says the same. Otherwise Ready is the verdict on the names.
const ConditionSynced = "Synced"

// Reasons of the conditions on a ServiceExposure. It can also have InvalidSpec, and
// the reasons of an object that asks for names.
const (
	// ReasonServiceSynced means that every Service is as asked.
	ReasonServiceSynced = "ServiceSynced"
	// ReasonImmutableField means that all was applied but the fields named.
	ReasonImmutableField = "ImmutableField"
	// ReasonServiceNotOwned means that someone else's Service has the name.
	ReasonServiceNotOwned = "ServiceNotOwned"
	// ReasonServiceTerminating means that the old Service waits for a finalizer.
	ReasonServiceTerminating = "ServiceTerminating"
	// ReasonServiceRefNotFound means that the Service to follow is not there.
	ReasonServiceRefNotFound = "ServiceRefNotFound"
	// ReasonNoPods means that perPod finds no StatefulSet pod.
	ReasonNoPods = "NoPods"
	// ReasonContested means that another controller keeps changing the fields that Zonesmith sets.
	ReasonContested = "Contested"
	// ReasonAPIError means that the API server refused or failed a request, as for
	// a quota, an admission policy or a missing permission.
	ReasonAPIError = "APIError"
)

// ServiceExposure keeps a Service of the same name in sync with a template. To
// create one amounts to creating a Service.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=zonesmith
// +kubebuilder:validation:XValidation:rule="self.metadata.name.matches('^[a-z]([-a-z0-9]{0,61}[a-z0-9])?$')",message="the Service gets this name, so it must start with a letter and have no dot and at most 63 characters"
// +kubebuilder:validation:XValidation:rule="!has(self.spec.serviceRef) || self.spec.serviceRef.name != self.metadata.name",message="the exposure's own Service gets its name; give the exposure another name than spec.serviceRef.name"
// +kubebuilder:printcolumn:name=Hostname,type=string,JSONPath=`.status.services[0].hostnames[0]`
// +kubebuilder:printcolumn:name=Address,type=string,JSONPath=`.status.services[0].addresses[0]`
// +kubebuilder:printcolumn:name=Ready,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name=Reason,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name=Message,type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
type ServiceExposure struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec ServiceExposureSpec `json:"spec"`

	// +kubebuilder:default={"observedGeneration":-1}
	// +optional
	Status ServiceExposureStatus `json:"status,omitzero"`
}

// ServiceExposureList is a list of ServiceExposures.
//
// +kubebuilder:object:root=true
type ServiceExposureList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []ServiceExposure `json:"items"`
}

// ServiceExposureSpec describes the Services to keep.
type ServiceExposureSpec struct {
	// Template is the Service. What it leaves out is left to others.
	//
	// +optional
	Template ServiceTemplate `json:"template,omitzero"`

	// ServiceRef names a Service of this namespace whose selector and ports are
	// followed. The template's selector adds to that one, and its ports replace those.
	//
	// +optional
	ServiceRef *ServiceRef `json:"serviceRef,omitempty"`

	// DomainName gives each Service the name <its name>.<domainName>.
	//
	// +kubebuilder:validation:MaxLength=253
	// +optional
	DomainName string `json:"domainName,omitempty"`

	// PerPod makes a Service <name>-<ordinal> for each pod of the StatefulSet that
	// the selector matches, in place of one for all.
	//
	// +optional
	PerPod bool `json:"perPod,omitempty"`

	// Recreate allows a Service to be deleted and made again when an immutable field
	// has to change. It then gets new addresses.
	//
	// +optional
	Recreate bool `json:"recreate,omitempty"`
}

// ServiceRef names a Service of the same namespace.
type ServiceRef struct {
	// Name is the Service's name.
	//
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	Name string `json:"name"`
}

// ServiceTemplate is a Service without its name.
type ServiceTemplate struct {
	// Metadata is the Service's labels and annotations.
	//
	// +optional
	Metadata TemplateMetadata `json:"metadata,omitzero"`

	// Spec is the Service's spec.
	// ---
	// A number that overflows would keep every exposure of the cluster from being
	// listed. A targetPort has no format, and not every API server enforces int32.
	//
	// +kubebuilder:validation:XValidation:rule="!has(self.ports) || self.ports.all(p, !has(p.targetPort) || type(p.targetPort) == string || (p.targetPort >= 0 && p.targetPort <= 65535))",message="a targetPort must be a name, or a number up to 65535"
	// +kubebuilder:validation:XValidation:rule="!has(self.ports) || self.ports.all(p, p.port >= 0 && p.port <= 65535 && (!has(p.nodePort) || (p.nodePort >= 0 && p.nodePort <= 65535)))",message="a port or nodePort must be a number up to 65535"
	// +kubebuilder:validation:XValidation:rule="!has(self.healthCheckNodePort) || (self.healthCheckNodePort >= 0 && self.healthCheckNodePort <= 65535)",message="healthCheckNodePort must be a number up to 65535"
	// +kubebuilder:validation:XValidation:rule="self.?sessionAffinityConfig.clientIP.timeoutSeconds.optMap(t, t >= 0 && t <= 86400).orValue(true)",message="timeoutSeconds must be a number up to 86400"
	// +optional
	Spec corev1.ServiceSpec `json:"spec,omitzero"`
}

// TemplateMetadata is the metadata that a template can set.
type TemplateMetadata struct {
	// Labels are set on each Service. Those that others add are kept.
	//
	// +optional
	Labels map[string]string `json:"labels,omitempty"`

	// Annotations are set on each Service, as for its load balancer or its names. Those
	// that others add are kept.
	//
	// +optional
	Annotations map[string]string `json:"annotations,omitempty"`
}

// ServiceExposureStatus is what became of an exposure.
type ServiceExposureStatus struct {
	// ObservedGeneration is the generation that the status is about. It is -1 until there is a status.
	//
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// Conditions are Synced and Ready.
	//
	// +listType=map
	// +listMapKey=type
	// +optional
	Conditions []metav1.Condition `json:"conditions,omitempty"`

	// Services are those that the exposure has made.
	//
	// +listType=map
	// +listMapKey=name
	// +optional
	Services []ExposedService `json:"services,omitempty"`
}

// ExposedService says how to reach one Service.
type ExposedService struct {
	// Name is the Service's name.
	Name string `json:"name"`

	// Addresses are its load balancer's, its external name, or else its cluster IPs.
	//
	// +listType=atomic
	// +optional
	Addresses []string `json:"addresses,omitempty"`

	// Hostnames are the first ten of its names that are published.
	//
	// +listType=atomic
	// +optional
	Hostnames []string `json:"hostnames,omitempty"`
}
