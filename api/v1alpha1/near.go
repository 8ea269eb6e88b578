package v1alpha1

// NearAnswers says where a zone's clients are, beyond what the Nodes tell: each Node's
// addresses and pod ranges are in that Node's availability zone.
type NearAnswers struct {
	// Ranges is a list that puts clients in availability zones. The narrowest range around a client
	// decides, be it one of these or a Node's. Of two equal ones, this one does.
	//
	// +kubebuilder:validation:MaxItems=1024
	// +listType=map
	// +listMapKey=cidr
	// +optional
	Ranges []ClientRange `json:"ranges,omitempty"`
}

// ClientRange is addresses in one availability zone.
type ClientRange struct {
	// CIDR is the addresses.
	CIDR CIDR `json:"cidr"`

	// AvailabilityZone is spelled as in the Nodes' label topology.kubernetes.io/zone.
	//
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?$`
	AvailabilityZone string `json:"availabilityZone"`
}
