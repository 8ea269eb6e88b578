package v1alpha1

// CloudflareBackend is a zone at Cloudflare.
type CloudflareBackend struct {
	// ZoneID is on the zone's overview page in Cloudflare's dashboard.
	//
	// +kubebuilder:validation:Pattern=`^[0-9a-f]{32}$`
	ZoneID string `json:"zoneID"`

	// CredentialsSecretRef holds an API token that may read the zone and edit its DNS.
	CredentialsSecretRef SecretKeyRef `json:"credentialsSecretRef"`

	// Proxied sends traffic through Cloudflare for names that have no
	// cloudflare-proxied annotation.
	//
	// +optional
	Proxied bool `json:"proxied,omitempty"`

	// Endpoint replaces https://api.cloudflare.com/client/v4.
	//
	// +kubebuilder:validation:MaxLength=2048
	// +optional
	Endpoint string `json:"endpoint,omitempty"`
}
