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

	// RequestsPerSecond limits the calls of all Cloudflare zones together, and the lowest
	// counts. The default is 3. Cloudflare allows a user 4, whatever the token.
	//
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=2147483647
	// +optional
	RequestsPerSecond int32 `json:"requestsPerSecond,omitempty"`

	// Endpoint replaces https://api.cloudflare.com/client/v4.
	//
	// +kubebuilder:validation:MaxLength=2048
	// +optional
	Endpoint string `json:"endpoint,omitempty"`
}
