package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// DNSSource gives names to the objects of any kind, by expressions in CEL. Its own name is its
// word in a DNSZone's select.kinds. Deleting it leaves the records where they are.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:scope=Cluster,categories=zonesmith
// +kubebuilder:printcolumn:name=Group,type=string,JSONPath=`.spec.group`
// +kubebuilder:printcolumn:name=Kind,type=string,JSONPath=`.spec.kind`
// +kubebuilder:printcolumn:name=Ready,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name=Reason,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
type DNSSource struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec DNSSourceSpec `json:"spec"`
	// +kubebuilder:default={"observedGeneration":-1}
	// +optional
	Status DNSSourceStatus `json:"status,omitzero"`
}

// DNSSourceList is a list of DNSSources.
//
// +kubebuilder:object:root=true
type DNSSourceList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []DNSSource `json:"items"`
}

// DNSSourceSpec is a kind, and how to find the names and targets in one of its objects. Each
// expression has that object in the variable "object".
//
// +kubebuilder:validation:XValidation:rule="!has(self.targets) || !has(self.targetsFrom)",message="give targets or targetsFrom, not both"
type DNSSourceSpec struct {
	// Group is the kind's API group. It is empty for Kubernetes' core group.
	//
	// +kubebuilder:validation:MaxLength=128
	// +kubebuilder:validation:Pattern=`^([a-z0-9]([-.a-z0-9]*[a-z0-9])?)?$`
	// +optional
	Group string `json:"group,omitempty"`

	// Kind is spelled as in a manifest.
	//
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[A-Z][A-Za-z0-9]*$`
	Kind string `json:"kind"`

	// Version is the one that the expressions are written for. The default is the cluster's preferred one.
	//
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z][-a-z0-9]*$`
	// +optional
	Version string `json:"version,omitempty"`

	// When gives true for the objects that get names. The default is all.
	//
	// +kubebuilder:validation:MaxLength=4096
	// +optional
	When string `json:"when,omitempty"`

	// Names gives a host name, or a list of them. The hostname annotation adds to them.
	//
	// +kubebuilder:validation:MaxLength=4096
	// +optional
	Names string `json:"names,omitempty"`

	// Targets gives an address or a host name, or a list of them. The target annotation replaces them.
	//
	// +kubebuilder:validation:MaxLength=4096
	// +optional
	Targets string `json:"targets,omitempty"`

	// TargetsFrom takes the targets from another object's load balancer.
	//
	// +optional
	TargetsFrom *TargetsFrom `json:"targetsFrom,omitempty"`
}

// TargetsFrom is the object whose addresses a DNSSource's names get. It has exactly one member.
//
// +kubebuilder:validation:MinProperties=1
// +kubebuilder:validation:MaxProperties=1
type TargetsFrom struct {
	// Service is the one in front of the proxy that serves the names.
	//
	// +optional
	Service *NamespacedName `json:"service,omitempty"`

	// Ingress is the one in front of that proxy.
	//
	// +optional
	Ingress *NamespacedName `json:"ingress,omitempty"`

	// ServiceExpression gives each object's Service, as "NAMESPACE/NAME".
	//
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=4096
	// +optional
	ServiceExpression string `json:"serviceExpression,omitempty"`
}

// NamespacedName refers to an object in any namespace.
type NamespacedName struct {
	// Namespace is the object's namespace.
	//
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Namespace string `json:"namespace"`

	// Name is the object's name.
	//
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	Name string `json:"name"`
}

// DNSSourceStatus says whether the kind is being read.
type DNSSourceStatus struct {
	// ObservedGeneration is the generation that the status is about. It is -1 until there is a status.
	//
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// Conditions holds Ready.
	//
	// +listType=map
	// +listMapKey=type
	// +optional
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}
