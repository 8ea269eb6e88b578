package v1alpha1

// LabelNSXGrants is "true" on a DNSZone that --nsx-grants has made. Zonesmith
// keeps its backend equal to the flags, and deletes it once it is unused.
const LabelNSXGrants = Prefix + "nsx-grants"

// NSXBackend is a project DNS zone in VMware NSX 9.2 or later.
type NSXBackend struct {
	// Managers are the addresses of one NSX, each as https://HOST or https://HOST:PORT.
	// The next is used when one fails.
	//
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=16
	// +kubebuilder:validation:items:MinLength=1
	// +kubebuilder:validation:items:MaxLength=270
	// +listType=atomic
	Managers []string `json:"managers"`

	// ZonePath is the zone's policy path:
	// /orgs/ORG/projects/PROJECT/dns-services/SERVICE/zones/ZONE.
	//
	// +kubebuilder:validation:MaxLength=1024
	// +kubebuilder:validation:Pattern=`^/orgs/[^/\s]+/projects/[^/\s]+/dns-services/[^/\s]+/zones/[^/\s]+$`
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="zonePath is immutable; make a new DNSZone"
	ZonePath string `json:"zonePath"`

	// CredentialsSecretRef holds username and password, or token, or tls.crt and
	// tls.key. It may hold ca.crt, to trust in place of the system's roots.
	CredentialsSecretRef SecretRef `json:"credentialsSecretRef"`

	// Thumbprints are the SHA-256 or SHA-1 digests of the managers' certificates, in
	// hexadecimal. If any is given, only those certificates are trusted.
	//
	// +kubebuilder:validation:MaxItems=32
	// +kubebuilder:validation:items:MaxLength=128
	// +listType=atomic
	// +optional
	Thumbprints []string `json:"thumbprints,omitempty"`

	// AdoptCluster makes the records that nsx-operator wrote for this cluster Zonesmith's,
	// as they are. It is the value of their tag nsx-op/cluster.
	//
	// +kubebuilder:validation:MaxLength=256
	// +optional
	AdoptCluster string `json:"adoptCluster,omitempty"`

	// BesideOperator says that nsx-operator still publishes for adoptCluster. The zone then leaves
	// out the Services and Gateways that the operator reads, and leaves their records alone, until
	// one has the annotation zonesmith.dev/skip: "false" or zonesmith.dev/hostname.
	//
	// +optional
	BesideOperator bool `json:"besideOperator,omitempty"`
}
