package v1alpha1

// GSSTSIG is an account in a Kerberos realm.
//
// +kubebuilder:validation:XValidation:rule="has(self.passwordRef) != has(self.keytabRef)",message="set one of passwordRef and keytabRef"
type GSSTSIG struct {
	// Realm is the Kerberos realm: for Active Directory, the name of its domain. It is used in capitals.
	//
	// +kubebuilder:validation:Pattern=`^[^<>\s]+$`
	// +kubebuilder:validation:MaxLength=253
	Realm string `json:"realm"`

	// Username is the account's name, without the realm.
	//
	// +kubebuilder:validation:Pattern=`^[^<>]+$`
	// +kubebuilder:validation:MaxLength=256
	Username string `json:"username"`

	// PasswordRef holds the account's password.
	//
	// +optional
	PasswordRef *SecretKeyRef `json:"passwordRef,omitempty"`

	// KeytabRef holds a keytab with the account's AES keys.
	//
	// +optional
	KeytabRef *SecretKeyRef `json:"keytabRef,omitempty"`

	// KDCs are host or host:port. The default is port 88 of the servers.
	//
	// +kubebuilder:validation:MaxItems=16
	// +kubebuilder:validation:items:MaxLength=260
	// +listType=atomic
	// +optional
	KDCs []string `json:"kdcs,omitempty"`

	// ServicePrincipal is the server's, such as DNS/dc1.example.com. The default is DNS/ and
	// the host in servers, so it is needed where that is an address or an alias.
	//
	// +kubebuilder:validation:MaxLength=512
	// +optional
	ServicePrincipal string `json:"servicePrincipal,omitempty"`
}

// ActiveDirectory says how a zone in Active Directory is read.
type ActiveDirectory struct {
	// LDAPURL, such as ldaps://dc1.example.com, has the zone listed over LDAP, with the account
	// of gssTSIG. An ldap URL uses StartTLS. Without it the servers must allow zone transfers.
	//
	// +kubebuilder:validation:MaxLength=2048
	// +optional
	LDAPURL string `json:"ldapURL,omitempty"`

	// TLS has the CA of the domain controller's certificate.
	//
	// +optional
	TLS *TLS `json:"tls,omitempty"`
}
