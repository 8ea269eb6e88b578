package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// LabelZone is on every DNSRecord. Its value is a hash of the zone's domain and
// view.
const LabelZone = Prefix + "zone"

// DNSRecord stores one name of a built-in zone, in Zonesmith's own namespace.
// Only Zonesmith writes it.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:categories=zonesmith
// +kubebuilder:printcolumn:name=Hostname,type=string,JSONPath=`.spec.name`
// +kubebuilder:printcolumn:name=View,type=string,JSONPath=`.spec.view`,priority=1
// +kubebuilder:printcolumn:name=Type,type=string,JSONPath=`.spec.sets[0].type`
// +kubebuilder:printcolumn:name=Target,type=string,JSONPath=`.spec.sets[0].targets[0].value`
// +kubebuilder:printcolumn:name=Holder-Namespace,type=string,JSONPath=`.spec.holder.namespace`
// +kubebuilder:printcolumn:name=Holder,type=string,JSONPath=`.spec.holder.name`
// +kubebuilder:printcolumn:name=Serial,type=integer,JSONPath=`.spec.serial`,priority=1
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
type DNSRecord struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec DNSRecordSpec `json:"spec"`
}

// DNSRecordList is a list of DNSRecords.
//
// +kubebuilder:object:root=true
type DNSRecordList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []DNSRecord `json:"items"`
}

// DNSRecordSpec is a name's records and its holder.
type DNSRecordSpec struct {
	// Domain is the apex of the zone that the name is in.
	//
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="domain is immutable"
	Domain string `json:"domain"`

	// View is that zone's view.
	//
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="view is immutable"
	View string `json:"view"`

	// Name is the whole name, in lower-case ASCII and without the final dot.
	//
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="name is immutable"
	Name string `json:"name"`

	// Serial is the zone's serial as of the last change to this name. The zone's
	// own serial is the highest of its DNSRecords'.
	//
	// +kubebuilder:validation:Minimum=0
	Serial int64 `json:"serial"`

	// Holder is the object that the name belongs to.
	//
	// +optional
	Holder *ObjectRef `json:"holder,omitempty"`

	// Sets are the name's records. With none, the name is deleted, and the object
	// stays only to carry the serial until the zone's next change.
	//
	// +listType=atomic
	// +optional
	Sets []RecordSet `json:"sets,omitempty"`
}

// RecordSet is a name's records of one type.
type RecordSet struct {
	// Type is the records' type.
	Type RecordType `json:"type"`

	// TTL is in seconds.
	//
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=2147483647
	TTL int32 `json:"ttl"`

	// Targets has one item for each record.
	//
	// +kubebuilder:validation:MinItems=1
	// +listType=atomic
	Targets []RecordTarget `json:"targets"`
}

// RecordTarget is one record.
type RecordTarget struct {
	// Value is the record's data in zone file syntax.
	Value string `json:"value"`

	// AvailabilityZone is where the target runs.
	//
	// +optional
	AvailabilityZone string `json:"availabilityZone,omitempty"`
}
