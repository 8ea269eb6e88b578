package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// DNSMarker says whose the records of one name are, in a zone with markers.store: Cluster. It lies
// in Zonesmith's own namespace, and only Zonesmith writes it.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:categories=zonesmith
// +kubebuilder:printcolumn:name=Hostname,type=string,JSONPath=`.spec.name`
// +kubebuilder:printcolumn:name=View,type=string,JSONPath=`.spec.view`,priority=1
// +kubebuilder:printcolumn:name=Type,type=string,JSONPath=`.spec.sets[0].type`
// +kubebuilder:printcolumn:name=Holder-Namespace,type=string,JSONPath=`.spec.sets[0].holder.namespace`
// +kubebuilder:printcolumn:name=Holder,type=string,JSONPath=`.spec.sets[0].holder.name`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
type DNSMarker struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec DNSMarkerSpec `json:"spec"`
}

// DNSMarkerList is a list of DNSMarkers.
//
// +kubebuilder:object:root=true
type DNSMarkerList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []DNSMarker `json:"items"`
}

// DNSMarkerSpec is the markers of one name.
type DNSMarkerSpec struct {
	// Domain is the apex of the zone that the name is in.
	Domain string `json:"domain"`

	// View is that zone's view.
	View string `json:"view"`

	// Name is the whole name, in lower-case ASCII and without the final dot.
	Name string `json:"name"`

	// Sets has an item for each record set that has an owner.
	//
	// +listType=atomic
	Sets []MarkedSet `json:"sets"`
}

// MarkedSet gives a record set an owner, as long as all its records are among the listed values.
type MarkedSet struct {
	// Type is the records' type.
	Type string `json:"type"`

	// SetIdentifier is that of the set, if it has one.
	//
	// +optional
	SetIdentifier string `json:"setIdentifier,omitempty"`

	// OwnerID is that of the installation that wrote the set.
	OwnerID string `json:"ownerID"`

	// Holder is the object that holds the set.
	//
	// +optional
	Holder *ObjectRef `json:"holder,omitempty"`

	// Values are the records that were last written, in zone file syntax.
	//
	// +listType=atomic
	// +optional
	Values []string `json:"values,omitempty"`

	// EarlierValues are those that the set may still have if that write failed.
	//
	// +listType=atomic
	// +optional
	EarlierValues []string `json:"earlierValues,omitempty"`
}
