package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// DNSName asks for names, either for a Service that cannot be annotated or with
// records that it spells out. They are admitted all or nothing.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=zonesmith
// +kubebuilder:printcolumn:name=Hostnames,type=string,JSONPath=`.spec.hostnames`
// +kubebuilder:printcolumn:name=Service,type=string,JSONPath=`.spec.serviceRef.name`
// +kubebuilder:printcolumn:name=Ready,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name=Reason,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name=Message,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`,priority=1
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
type DNSName struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec DNSNameSpec `json:"spec"`
	// +kubebuilder:default={"observedGeneration":-1}
	// +optional
	Status DNSNameStatus `json:"status,omitzero"`
}

// DNSNameList is a list of DNSNames.
//
// +kubebuilder:object:root=true
type DNSNameList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []DNSName `json:"items"`
}

// DNSNameSpec is some names, and where they lead.
//
// +kubebuilder:validation:XValidation:rule="has(self.serviceRef) != has(self.records)",message="give either serviceRef or records"
type DNSNameSpec struct {
	// Hostnames are the names to publish.
	//
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=1000
	// +kubebuilder:validation:items:MaxLength=1024
	// +kubebuilder:validation:items:Pattern=`[^\s,;]`
	// +listType=atomic
	Hostnames []string `json:"hostnames"`

	// ServiceRef gives the names to a Service of this namespace, exactly as if it
	// listed them in its hostname annotation.
	//
	// +optional
	ServiceRef *NamedService `json:"serviceRef,omitempty"`

	// Records are published at each of the names.
	//
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=32
	// +listType=atomic
	// +optional
	Records []Records `json:"records,omitempty"`

	// TTL is seconds, or a duration such as 1m. The default is the Service's ttl
	// annotation, and then the zone's.
	//
	// +kubebuilder:validation:XValidation:rule="type(self) == string || (self >= -2147483648 && self <= 2147483647)",message="give seconds from 1 to 2147483647, or a duration such as 1m"
	// +optional
	TTL *intstr.IntOrString `json:"ttl,omitempty"`
}

// NamedService is the Service that a DNSName names.
type NamedService struct {
	// Name is the Service's name.
	//
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Name string `json:"name"`

	// Internal publishes the Service's cluster IPs, as its internal-hostname
	// annotation would.
	//
	// +optional
	Internal bool `json:"internal,omitempty"`
}

// Records are the records of one type.
type Records struct {
	// Type must be one that the zone allows.
	Type RecordType `json:"type"`

	// Values has one item for each record, as in a zone file: "192.0.2.1",
	// "10 mail.example.com". Text for TXT needs no quotes.
	//
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=1000
	// +kubebuilder:validation:items:MaxLength=16384
	// +listType=atomic
	Values []string `json:"values"`
}

// DNSNameStatus is what became of the names.
type DNSNameStatus struct {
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

	// Names has the verdict on each name of the spec, and on the first 100 names
	// made from them, such as an endpoint's, that are not published.
	//
	// +listType=atomic
	// +optional
	Names []NameVerdict `json:"names,omitempty"`
}

// NameVerdict is the outcome for one name.
type NameVerdict struct {
	// Name is absent if the text was not a name.
	//
	// +optional
	Name string `json:"name,omitempty"`

	// Outcome is Published, Pending or Refused.
	Outcome Outcome `json:"outcome"`

	// Cause is why the name is not published, in one word.
	//
	// +optional
	Cause Cause `json:"cause,omitempty"`

	// Message is why, and what to do.
	//
	// +optional
	Message string `json:"message,omitempty"`
}
