package v1alpha1

// RFC2136Backend is a DNS server that is read by zone transfer and written by
// dynamic update.
//
// +kubebuilder:validation:XValidation:rule="!has(self.tsig) || !has(self.gssTSIG)",message="set tsig or gssTSIG, not both"
type RFC2136Backend struct {
	// Servers are tried in order, each as host or host:port. They must all serve
	// the same zone.
	//
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=16
	// +kubebuilder:validation:items:MinLength=1
	// +kubebuilder:validation:items:MaxLength=260
	// +listType=atomic
	Servers []string `json:"servers"`

	// TSIG signs every request. Without it the servers must trust Zonesmith's address.
	//
	// +optional
	TSIG *TSIG `json:"tsig,omitempty"`

	// GSSTSIG signs with Kerberos, in place of tsig.
	//
	// +optional
	GSSTSIG *GSSTSIG `json:"gssTSIG,omitempty"`

	// ActiveDirectory, even if empty, says that the servers are Windows or Samba domain
	// controllers. Zonesmith then refreshes its records daily, so that scavenging leaves them.
	//
	// +optional
	ActiveDirectory *ActiveDirectory `json:"activeDirectory,omitempty"`

	// TLS, even if empty, connects over TLS. The default port is then 853.
	//
	// +optional
	TLS *TLS `json:"tls,omitempty"`

	// RequestsPerSecond limits the updates and transfers of all zones on the same
	// first server together. The default is no limit.
	//
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=2147483647
	// +optional
	RequestsPerSecond int32 `json:"requestsPerSecond,omitempty"`

	// MaxRecordsPerType is how many records of one type the server takes at a name;
	// a larger set is cut down. The default is BIND's, and 0 means no limit.
	//
	// +kubebuilder:default=100
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=2147483647
	// +optional
	MaxRecordsPerType *int32 `json:"maxRecordsPerType,omitempty"`
}
