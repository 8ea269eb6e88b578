package v1alpha1

// WebhookBackend is a provider that speaks ExternalDNS's webhook protocol.
type WebhookBackend struct {
	// URL is where the provider listens. The protocol has no authentication, so that
	// is usually a container beside Zonesmith's.
	//
	// +kubebuilder:default="http://localhost:8888"
	// +kubebuilder:validation:MaxLength=2048
	// +optional
	URL string `json:"url,omitempty"`

	// TLS is for an https URL that needs a CA or a client certificate.
	//
	// +optional
	TLS *TLS `json:"tls,omitempty"`

	// ExtraRecordTypes are those that the provider stores beside A, AAAA, CNAME and
	// TXT. The protocol has no way to ask.
	//
	// +kubebuilder:validation:MaxItems=15
	// +listType=set
	// +optional
	ExtraRecordTypes []RecordType `json:"extraRecordTypes,omitempty"`

	// SetIdentifiers says that the provider keeps sets with different identifiers apart.
	//
	// +optional
	SetIdentifiers bool `json:"setIdentifiers,omitempty"`

	// ReadBack lists the records after each write. It is for a provider that reports
	// success when a write has failed, or can change only records that it has listed.
	//
	// +optional
	ReadBack bool `json:"readBack,omitempty"`

	// Text says how the provider takes TXT values: in quotes, as Quoted, which is the default,
	// without them, as Plain, or not at all, as None. None needs markers.store: Cluster.
	//
	// +optional
	Text WebhookText `json:"text,omitempty"`
}

// WebhookText is the form in which a webhook provider takes TXT values.
//
// +kubebuilder:validation:Enum=Quoted;Plain;None
type WebhookText string

// The forms of text.
const (
	TextQuoted WebhookText = "Quoted"
	TextPlain  WebhookText = "Plain"
	TextNone   WebhookText = "None"
)
