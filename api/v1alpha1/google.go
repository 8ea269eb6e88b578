package v1alpha1

// GoogleBackend is a public or private zone in Google Cloud DNS.
type GoogleBackend struct {
	// Project is the ID of the project that has the zone.
	//
	// +kubebuilder:validation:MaxLength=128
	// +kubebuilder:validation:Pattern=`^[a-z0-9][-a-z0-9.:]*$`
	Project string `json:"project"`

	// ManagedZone is the zone's name in that project, such as example-com.
	//
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9][-a-z0-9]*$`
	ManagedZone string `json:"managedZone"`

	// CredentialsSecretRef holds the JSON key of a service account. The default is
	// the workload identity.
	//
	// +optional
	CredentialsSecretRef *SecretKeyRef `json:"credentialsSecretRef,omitempty"`

	// Endpoint replaces https://dns.googleapis.com.
	//
	// +kubebuilder:validation:MaxLength=2048
	// +optional
	Endpoint string `json:"endpoint,omitempty"`
}
