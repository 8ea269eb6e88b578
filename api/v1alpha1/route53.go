package v1alpha1

// Route53Backend is a hosted zone in Amazon Route 53.
type Route53Backend struct {
	// HostedZoneID is the zone's ID, without "/hostedzone/".
	//
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:Pattern=`^[A-Z0-9]+$`
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="hostedZoneID is immutable; make a new DNSZone"
	HostedZoneID string `json:"hostedZoneID"`

	// CredentialsSecretRef holds AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, and
	// perhaps AWS_SESSION_TOKEN. Without it Zonesmith's workload identity is used.
	//
	// +optional
	CredentialsSecretRef *SecretRef `json:"credentialsSecretRef,omitempty"`

	// RoleARN is a role to assume, as for a zone in another account.
	//
	// +kubebuilder:validation:MaxLength=2048
	// +kubebuilder:validation:Pattern=`^arn:[a-z-]+:iam::[0-9]{12}:role/\S+$`
	// +optional
	RoleARN string `json:"roleARN,omitempty"`

	// ExternalID is given when the role is assumed.
	//
	// +kubebuilder:validation:MaxLength=1224
	// +optional
	ExternalID string `json:"externalID,omitempty"`

	// Region is needed only to choose another partition, such as GovCloud or China.
	//
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9-]+$`
	// +optional
	Region string `json:"region,omitempty"`

	// Endpoint is a URL to call in place of AWS's Route 53 and STS.
	//
	// +kubebuilder:validation:MaxLength=2048
	// +optional
	Endpoint string `json:"endpoint,omitempty"`

	// PreferCNAME makes an alias only at the apex and where an annotation asks for
	// one. By default every name that points at an AWS service gets one.
	//
	// +optional
	PreferCNAME bool `json:"preferCNAME,omitempty"`

	// AccountID says which zones share a request budget. The default is the role's
	// account; zones without a role share one if they use the same credentials.
	//
	// +kubebuilder:validation:Pattern=`^[0-9]{12}$`
	// +optional
	AccountID string `json:"accountID,omitempty"`

	// RequestsPerSecond is that budget; the lowest of an account's zones counts. The
	// default is 5, which is all that AWS allows.
	//
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=2147483647
	// +optional
	RequestsPerSecond int32 `json:"requestsPerSecond,omitempty"`
}
