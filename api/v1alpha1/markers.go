package v1alpha1

// Markers describes the TXT records, in ExternalDNS's format, that prove a record
// to be this cluster's.
//
// +kubebuilder:validation:XValidation:rule="!has(self.prefix) || !has(self.suffix) || size(self.prefix) == 0 || size(self.suffix) == 0",message="set prefix or suffix, not both"
type Markers struct {
	// Store is where the markers are kept: in the Zone, which is the default, or as DNSMarkers
	// in the Cluster. The fields that name and encrypt markers are only for the Zone.
	//
	// +optional
	Store MarkerStore `json:"store,omitempty"`

	// OwnerID is written into each marker. The default is the --owner-id flag.
	//
	// +optional
	OwnerID OwnerID `json:"ownerID,omitempty"`

	// PreviousOwnerIDs are owners whose records become this cluster's when an object claims
	// them. Until then they are never deleted.
	//
	// +kubebuilder:validation:MaxItems=32
	// +listType=atomic
	// +optional
	PreviousOwnerIDs []OwnerID `json:"previousOwnerIDs,omitempty"`

	// PeerOwnerIDs are other clusters that share names with this one. A set of this cluster
	// may stand beside theirs, under one routing policy and its own set identifier.
	//
	// +kubebuilder:validation:MaxItems=100
	// +listType=atomic
	// +optional
	PeerOwnerIDs []OwnerID `json:"peerOwnerIDs,omitempty"`

	// Prefix is ExternalDNS's --txt-prefix. Setting it or suffix, even to "",
	// selects ExternalDNS's naming. The default is "_zs-%{record_type}.", which
	// also marks the names that ExternalDNS's naming cannot hold, such as the apex.
	//
	// +kubebuilder:validation:MaxLength=128
	// +optional
	Prefix *string `json:"prefix,omitempty"`

	// Suffix is ExternalDNS's --txt-suffix.
	//
	// +kubebuilder:validation:MaxLength=128
	// +optional
	Suffix *string `json:"suffix,omitempty"`

	// WildcardReplacement stands for "*" in a marker's name. The default is
	// "_wildcard" with the default naming, and none with ExternalDNS's.
	//
	// +kubebuilder:validation:MaxLength=63
	// +optional
	WildcardReplacement *string `json:"wildcardReplacement,omitempty"`

	// EncryptionKeyRef holds ExternalDNS's --txt-encrypt-aes-key: 32 bytes, raw or
	// in base64.
	//
	// +optional
	EncryptionKeyRef *SecretKeyRef `json:"encryptionKeyRef,omitempty"`
}

// OwnerID tells one installation's records from another's.
//
// +kubebuilder:validation:MaxLength=128
// +kubebuilder:validation:Pattern=`^[!#-+\--\[\]-~]+( +[!#-+\--\[\]-~]+)*$`
type OwnerID string

// MarkerStore is a place for markers.
//
// +kubebuilder:validation:Enum=Zone;Cluster
type MarkerStore string

// The places for markers.
const (
	MarkersInZone    MarkerStore = "Zone"
	MarkersInCluster MarkerStore = "Cluster"
)
