package v1alpha1

// PowerDNSBackend is a zone in the PowerDNS Authoritative Server, reached over its
// HTTP API.
type PowerDNSBackend struct {
	// URL is the server's, such as http://pdns.example.net:8081.
	//
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=2048
	URL string `json:"url"`

	// ServerID differs from the default only behind a proxy for several servers.
	//
	// +kubebuilder:default=localhost
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^[A-Za-z0-9][A-Za-z0-9._-]*$`
	// +optional
	ServerID string `json:"serverID,omitempty"`

	// APIKeyRef holds the server's api-key.
	APIKeyRef SecretKeyRef `json:"apiKeyRef"`

	// Aliases says that the server has expand-alias and a resolver, so that ALIAS
	// records answer. A name then gets one at the apex, and where it asks for one.
	//
	// +optional
	Aliases bool `json:"aliases,omitempty"`

	// TLS is for an https URL whose certificate the system's roots do not vouch for,
	// or that wants one of Zonesmith's.
	//
	// +optional
	TLS *TLS `json:"tls,omitempty"`

	// RequestsPerSecond limits the calls of all zones with the same URL together.
	// The default is no limit.
	//
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=2147483647
	// +optional
	RequestsPerSecond int32 `json:"requestsPerSecond,omitempty"`

	// MaxRecordsPerType is how many records of one type the server's secondaries take
	// at a name; a larger set is cut down. BIND takes 100. The default is no limit.
	//
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=2147483647
	// +optional
	MaxRecordsPerType int32 `json:"maxRecordsPerType,omitempty"`
}
