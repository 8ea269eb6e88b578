package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// LabelZone is on every DNSRecord. Its value is a hash of the zone's domain and
// view.
const LabelZone = Prefix + "zone"

// DNSRecord stores one name of a built-in zone, or the zone's SOA and NS records, in Zonesmith's
// own namespace. Only Zonesmith writes it.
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

// DNSRecordSpec is a name's records and their holders.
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

	// Serial counts the changes to the zone's names, up to the last one to this name. Names
	// that were written together have the same. With spec.head it counts the changes to that field.
	// The zone's serial is the highest of its names', plus one for each further name that has
	// it, plus that of the DNSRecord with spec.head.
	//
	// +kubebuilder:validation:Minimum=0
	Serial int64 `json:"serial"`

	// Holder is the object that holds the sets, except those that name their own.
	//
	// +optional
	Holder *ObjectRef `json:"holder,omitempty"`

	// Sets are the name's records. With none, the name is deleted, and the object
	// stays only to carry the serial until the zone's next change.
	//
	// +listType=atomic
	// +optional
	Sets []RecordSet `json:"sets,omitempty"`

	// Head stores what no object holds: the SOA, the NS records, the glue and the ACME challenges.
	// It is set in at most one DNSRecord of a zone, which has no holder or sets.
	//
	// +optional
	Head *ZoneHead `json:"head,omitempty"`
}

// ZoneHead is the records of a built-in zone that no object holds.
type ZoneHead struct {
	// NameServers are the host names in the NS records.
	//
	// +listType=atomic
	// +optional
	NameServers []string `json:"nameServers,omitempty"`

	// Glue is the name servers' addresses, with no references left.
	//
	// +kubebuilder:validation:MaxItems=13
	// +listType=atomic
	// +optional
	Glue []Glue `json:"glue,omitempty"`

	// NameServerTTL is as in the DNSZone.
	//
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=2147483647
	// +optional
	NameServerTTL *int32 `json:"nameServerTTL,omitempty"`

	// SOA is as in the DNSZone.
	//
	// +optional
	SOA *SOA `json:"soa,omitempty"`

	// Challenges are the _acme-challenge records that came by dynamic update.
	//
	// +listType=atomic
	// +optional
	Challenges []Challenge `json:"challenges,omitempty"`

	// BaseSerial is the zone's serial when this DNSRecord was made, or when the serial was last raised after an edit by hand.
	// A secondary with an older one is given the whole zone.
	//
	// +kubebuilder:validation:Minimum=0
	// +optional
	BaseSerial int64 `json:"baseSerial,omitempty"`

	// Names is how many names had records at namesSerial.
	//
	// +kubebuilder:validation:Minimum=0
	// +optional
	Names int64 `json:"names,omitempty"`

	// NamesSerial is a recent value of the names' part of the zone's serial. A replica that starts
	// uses it, with the field names, to tell whether a DNSRecord has been lost.
	//
	// +kubebuilder:validation:Minimum=0
	// +optional
	NamesSerial int64 `json:"namesSerial,omitempty"`
}

// Challenge is one TXT record of an ACME client.
type Challenge struct {
	// Name starts with _acme-challenge, or is among the names of its key.
	Name string `json:"name"`

	// Value is the record's data in zone file syntax.
	Value string `json:"value"`

	// TTL is in seconds.
	//
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=2147483647
	TTL int32 `json:"ttl"`

	// Key is the name of the TSIG key that added it. No other can remove it.
	Key string `json:"key"`

	// Expires is when it is removed in any case.
	Expires metav1.Time `json:"expires"`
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

	// Weights, if there are any, split the answers: each has the targets of one item.
	//
	// +listType=atomic
	// +optional
	Weights []RecordWeight `json:"weights,omitempty"`

	// Holder is the object that holds this set, if that is not the one in spec.holder.
	//
	// +optional
	Holder *ObjectRef `json:"holder,omitempty"`
}

// RecordWeight is some of a set's targets, and their part of the answers.
type RecordWeight struct {
	// Weight is relative to those of the set's other items.
	//
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=255
	Weight int32 `json:"weight"`

	// Values are those of the targets.
	//
	// +listType=atomic
	Values []string `json:"values"`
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
