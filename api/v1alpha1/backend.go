package v1alpha1

// Backend says where a zone's records live. It has exactly one member, and always
// the same one.
//
// +kubebuilder:validation:MinProperties=1
// +kubebuilder:validation:MaxProperties=1
// +kubebuilder:validation:XValidation:rule="has(self.builtin) == has(oldSelf.builtin) && has(self.rfc2136) == has(oldSelf.rfc2136) && has(self.nsx) == has(oldSelf.nsx) && has(self.cloudflare) == has(oldSelf.cloudflare) && has(self.google) == has(oldSelf.google) && has(self.azure) == has(oldSelf.azure) && has(self.webhook) == has(oldSelf.webhook) && has(self.route53) == has(oldSelf.route53) && has(self.powerdns) == has(oldSelf.powerdns)",message="the kind of backend is immutable; make a new DNSZone"
type Backend struct {
	// Builtin keeps the records in the cluster, and Zonesmith answers for them.
	//
	// +optional
	Builtin *BuiltinBackend `json:"builtin,omitempty"`

	// RFC2136 keeps the records on a DNS server that takes dynamic updates.
	//
	// +optional
	RFC2136 *RFC2136Backend `json:"rfc2136,omitempty"`

	// NSX keeps the records in a project DNS zone of VMware NSX.
	//
	// +optional
	NSX *NSXBackend `json:"nsx,omitempty"`

	// Cloudflare keeps the records at Cloudflare.
	//
	// +optional
	Cloudflare *CloudflareBackend `json:"cloudflare,omitempty"`

	// Google keeps the records in Google Cloud DNS.
	//
	// +optional
	Google *GoogleBackend `json:"google,omitempty"`

	// Azure keeps the records in Azure DNS or Azure Private DNS.
	//
	// +optional
	Azure *AzureBackend `json:"azure,omitempty"`

	// Webhook keeps the records with any provider that has an ExternalDNS webhook.
	//
	// +optional
	Webhook *WebhookBackend `json:"webhook,omitempty"`

	// Route53 keeps the records in a hosted zone of Amazon Route 53.
	//
	// +optional
	Route53 *Route53Backend `json:"route53,omitempty"`

	// PowerDNS keeps the records in PowerDNS, over its HTTP API.
	//
	// +optional
	PowerDNS *PowerDNSBackend `json:"powerdns,omitempty"`
}

// TSIG is a key that signs DNS messages.
type TSIG struct {
	// KeyName is the name that the server knows the key by.
	//
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=254
	KeyName string `json:"keyName"`

	// Algorithm is the key's algorithm.
	//
	// +kubebuilder:default=hmac-sha256
	// +kubebuilder:validation:Enum=hmac-sha1;hmac-sha224;hmac-sha256;hmac-sha384;hmac-sha512
	// +optional
	Algorithm string `json:"algorithm,omitempty"`

	// SecretRef holds the key in base64, as tsig-keygen prints it.
	SecretRef SecretKeyRef `json:"secretRef"`
}

// TLS says how a server's certificate is checked, and gives Zonesmith's own.
type TLS struct {
	// ServerName is the name that the certificate must have. The default is the
	// server's host.
	//
	// +optional
	ServerName string `json:"serverName,omitempty"`

	// SecretRef may hold ca.crt, to trust in place of the system's roots, and
	// tls.crt with tls.key, to present to the server.
	//
	// +optional
	SecretRef *SecretRef `json:"secretRef,omitempty"`
}

// SecretRef names a Secret in Zonesmith's own namespace.
type SecretRef struct {
	// Name is the Secret's name.
	//
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	Name string `json:"name"`
}

// SecretKeyRef names one key of a Secret in Zonesmith's own namespace.
type SecretKeyRef struct {
	SecretRef `json:",inline"`

	// Key is the key within the Secret.
	//
	// +kubebuilder:default=secret
	// +kubebuilder:validation:MinLength=1
	// +optional
	Key string `json:"key,omitempty"`
}
