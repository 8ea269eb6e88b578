package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// BuiltinBackend is Zonesmith's own name server.
type BuiltinBackend struct {
	// NameServers are the host names in the zone's NS records; the first is also
	// the SOA's. The default is the placeholder ns.zonesmith.invalid. No object can
	// claim one of them.
	//
	// +kubebuilder:validation:MaxItems=13
	// +kubebuilder:validation:items:MaxLength=254
	// +listType=atomic
	// +optional
	NameServers []string `json:"nameServers,omitempty"`

	// Glue gives addresses to those of the name servers that lie in the zone.
	//
	// +kubebuilder:validation:MaxItems=13
	// +listType=map
	// +listMapKey=name
	// +optional
	Glue []Glue `json:"glue,omitempty"`

	// NameServerTTL is the TTL, in seconds, of the NS records and the glue. The
	// default is 300.
	//
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=2147483647
	// +optional
	NameServerTTL *int32 `json:"nameServerTTL,omitempty"`

	// SOA sets the fields of the zone's SOA record.
	//
	// +optional
	SOA *SOA `json:"soa,omitempty"`

	// ClientCIDRs limits the zone to clients in these ranges. Of several views of
	// one domain, a client sees the one with the narrowest range around it.
	//
	// +kubebuilder:validation:MaxItems=256
	// +listType=atomic
	// +optional
	ClientCIDRs []CIDR `json:"clientCIDRs,omitempty"`

	// NearAnswers, if set, even to {}, has a name with addresses in several
	// availability zones answer with those in the client's, if there are any.
	//
	// +optional
	NearAnswers *NearAnswers `json:"nearAnswers,omitempty"`

	// Secondaries says who may transfer the zone. By default nobody may.
	//
	// +kubebuilder:validation:MaxItems=16
	// +listType=atomic
	// +optional
	Secondaries []Secondary `json:"secondaries,omitempty"`

	// MaxRecordsPerType is how many records of one type the secondaries take at a
	// name; a larger set is cut down. The default is BIND's 100 if the zone has
	// secondaries, and otherwise 0, which means no limit.
	//
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=2147483647
	// +optional
	MaxRecordsPerType *int32 `json:"maxRecordsPerType,omitempty"`

	// ChallengeKeys says who may add and remove _acme-challenge TXT records by
	// dynamic update. By default nobody may.
	//
	// +kubebuilder:validation:MaxItems=256
	// +listType=atomic
	// +optional
	ChallengeKeys []ChallengeKey `json:"challengeKeys,omitempty"`
}

// Glue is the addresses of one name server.
//
// +kubebuilder:validation:XValidation:rule="has(self.addresses) != has(self.serviceRef)",message="set either addresses or serviceRef"
type Glue struct {
	// Name is one of nameServers.
	//
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=254
	Name string `json:"name"`

	// Addresses are IPv4 and IPv6 addresses.
	//
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=16
	// +kubebuilder:validation:items:MaxLength=45
	// +listType=atomic
	// +optional
	Addresses []string `json:"addresses,omitempty"`

	// ServiceRef takes the addresses from a Service: its external IPs if it has any,
	// else those of its load balancer, or for the type ClusterIP its cluster IPs.
	// While it has none, the last ones stay.
	//
	// +optional
	ServiceRef *SystemServiceRef `json:"serviceRef,omitempty"`
}

// SystemServiceRef names a Service in Zonesmith's own namespace.
type SystemServiceRef struct {
	// Name is the Service's name.
	//
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Name string `json:"name"`
}

// SOA is the part of an SOA record that can be chosen. Times are in seconds.
type SOA struct {
	// Mailbox is the e-mail address of whoever looks after the zone. The default is
	// hostmaster at the zone's domain.
	//
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^[-+._a-zA-Z0-9]{1,63}@[^\s@]+$`
	// +optional
	Mailbox string `json:"mailbox,omitempty"`

	// Refresh is how often a secondary looks for a change that it was not told of.
	// The default is 3600.
	//
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=2147483647
	// +optional
	Refresh *int32 `json:"refresh,omitempty"`

	// Retry is how soon a secondary looks again after a failure. The default is 600.
	//
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=2147483647
	// +optional
	Retry *int32 `json:"retry,omitempty"`

	// Expire is how long a secondary answers without reaching Zonesmith. The default is
	// 1209600, two weeks.
	//
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=2147483647
	// +optional
	Expire *int32 `json:"expire,omitempty"`

	// NegativeTTL is how long a resolver remembers that a name or a type is missing.
	// It is also the SOA's own TTL. The default is 5.
	//
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=86400
	// +optional
	NegativeTTL *int32 `json:"negativeTTL,omitempty"`
}

// Secondary opens the zone to transfers. A request must meet all that it states.
//
// +kubebuilder:validation:XValidation:rule="has(self.tsig) || has(self.clientCIDRs)",message="a secondary needs tsig, clientCIDRs or both"
type Secondary struct {
	// TSIG is the key that must sign the request. It also signs Zonesmith's NOTIFY messages.
	//
	// +optional
	TSIG *TSIG `json:"tsig,omitempty"`

	// ClientCIDRs are the ranges that the request must come from.
	//
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=256
	// +listType=atomic
	// +optional
	ClientCIDRs []CIDR `json:"clientCIDRs,omitempty"`

	// Notify lists the servers to tell of each change, as address or address:port.
	//
	// +kubebuilder:validation:MaxItems=16
	// +kubebuilder:validation:items:MaxLength=53
	// +listType=atomic
	// +optional
	Notify []string `json:"notify,omitempty"`
}

// ChallengeKey lets an ACME client answer DNS-01 challenges.
//
// +kubebuilder:validation:XValidation:rule="has(self.subdomains) || has(self.names)",message="give subdomains, names or both"
type ChallengeKey struct {
	// TSIG is the key that must sign the update.
	TSIG TSIG `json:"tsig"`

	// Subdomains are the names that the key can get certificates for, with all names
	// below them. In a zone whose domain is _acme-challenge.NAME, give NAME.
	//
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:items:MaxLength=254
	// +listType=atomic
	// +optional
	Subdomains []string `json:"subdomains,omitempty"`

	// Names are where the key may put challenges whatever their first label, because a
	// CNAME at an _acme-challenge name leads there. *.NAME stands for all names below NAME.
	//
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:items:MaxLength=254
	// +listType=atomic
	// +optional
	Names []string `json:"names,omitempty"`

	// Lifetime is how long a challenge stays if the client does not remove it. The
	// default is 24h.
	//
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:XValidation:rule="duration(self) >= duration('1s') && duration(self) <= duration('168h')",message="lifetime must be a duration from 1s to 168h"
	// +optional
	Lifetime *metav1.Duration `json:"lifetime,omitempty"`
}
