package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// AllowRule grants some namespaces the use of a zone, or of a part of it.
//
// +kubebuilder:validation:XValidation:rule="has(self.namespaces) || has(self.namespaceSelector) || has(self.nodes) || has(self.nsxGrants)",message="a rule needs namespaces, namespaceSelector ({} selects all), nodes or nsxGrants"
type AllowRule struct {
	// Namespaces lists namespaces that the rule is for.
	//
	// +kubebuilder:validation:items:MaxLength=63
	// +kubebuilder:validation:items:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	// +listType=atomic
	// +optional
	Namespaces []string `json:"namespaces,omitempty"`

	// NamespaceSelector selects further namespaces by their labels; {} selects all.
	//
	// +optional
	NamespaceSelector *metav1.LabelSelector `json:"namespaceSelector,omitempty"`

	// Nodes makes the rule apply to Nodes, which have no namespace.
	//
	// +optional
	Nodes bool `json:"nodes,omitempty"`

	// NSXGrants makes the rule apply to the namespaces whose VPCNetworkConfiguration
	// lists the zone's backend.nsx.zonePath. It needs the flag --nsx-grants.
	//
	// +optional
	NSXGrants bool `json:"nsxGrants,omitempty"`

	// Subdomains limits the rule to these names and all below them. "{namespace}"
	// stands for the object's namespace. The default is the whole zone.
	//
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:items:MaxLength=254
	// +listType=atomic
	// +optional
	Subdomains []string `json:"subdomains,omitempty"`

	// Wildcards admits names whose first label is "*".
	//
	// +optional
	Wildcards bool `json:"wildcards,omitempty"`

	// Apex admits the zone's own name.
	//
	// +optional
	Apex bool `json:"apex,omitempty"`

	// RecordTypes lists the types admitted. The default is A, AAAA, CNAME and SRV.
	//
	// +kubebuilder:validation:MinItems=1
	// +listType=atomic
	// +optional
	RecordTypes []RecordType `json:"recordTypes,omitempty"`

	// TargetCIDRs lists the address ranges that names may point into. With neither
	// this nor targetDomains any target is admitted; with either, only those listed.
	//
	// +kubebuilder:validation:MinItems=1
	// +listType=atomic
	// +optional
	TargetCIDRs []CIDR `json:"targetCIDRs,omitempty"`

	// TargetDomains lists the domains that names may point into.
	//
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:items:MaxLength=254
	// +listType=atomic
	// +optional
	TargetDomains []string `json:"targetDomains,omitempty"`

	// MaxNames is how many names each namespace may hold in the zone, not counting
	// those that a rule without a quota admits. Lowering it takes no name away.
	//
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=2147483647
	// +optional
	MaxNames *int32 `json:"maxNames,omitempty"`

	// Adopt lets an object take over records that have no marker, if the rule admits
	// them and the object asks for just those. From then on they follow the object,
	// and are deleted with it.
	//
	// +optional
	Adopt bool `json:"adopt,omitempty"`

	// Probes lets objects have their targets probed, with the annotation health. Without it no probe is sent.
	//
	// +optional
	Probes *Probes `json:"probes,omitempty"`
}

// RecordType is a type of record that can be published.
//
// +kubebuilder:validation:Enum=A;AAAA;CAA;CNAME;DNAME;DS;HTTPS;MX;NAPTR;NS;PTR;SRV;SVCB;TLSA;TXT
type RecordType string

// CIDR is a range of addresses, such as 192.0.2.0/24.
//
// +kubebuilder:validation:Format=cidr
// +kubebuilder:validation:MaxLength=49
type CIDR string
