package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// DefaultView is the view of a zone that names none.
const DefaultView = "default"

// DNSZone is a domain, the backend that holds its records, and the rules for
// using it. Deleting it leaves the records where they are.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:scope=Cluster,categories=zonesmith
// +kubebuilder:printcolumn:name=Domain,type=string,JSONPath=`.spec.domain`
// +kubebuilder:printcolumn:name=View,type=string,JSONPath=`.spec.view`
// +kubebuilder:printcolumn:name=Names,type=integer,JSONPath=`.status.names`
// +kubebuilder:printcolumn:name=Ready,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name=Reason,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
type DNSZone struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec DNSZoneSpec `json:"spec"`
	// +kubebuilder:default={"observedGeneration":-1}
	// +optional
	Status DNSZoneStatus `json:"status,omitzero"`
}

// DNSZoneList is a list of DNSZones.
//
// +kubebuilder:object:root=true
type DNSZoneList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []DNSZone `json:"items"`
}

// DNSZoneSpec is what an admin says about a zone.
//
// +kubebuilder:validation:XValidation:rule="self.?markers.?prefix.hasValue() == oldSelf.?markers.?prefix.hasValue() && (!self.?markers.?prefix.hasValue() || self.markers.prefix == oldSelf.markers.prefix)",message="markers.prefix is immutable, because records marked the old way would look foreign"
// +kubebuilder:validation:XValidation:rule="self.?markers.?suffix.hasValue() == oldSelf.?markers.?suffix.hasValue() && (!self.?markers.?suffix.hasValue() || self.markers.suffix == oldSelf.markers.suffix)",message="markers.suffix is immutable, because records marked the old way would look foreign"
// +kubebuilder:validation:XValidation:rule="self.?markers.?wildcardReplacement.hasValue() == oldSelf.?markers.?wildcardReplacement.hasValue() && (!self.?markers.?wildcardReplacement.hasValue() || self.markers.wildcardReplacement == oldSelf.markers.wildcardReplacement)",message="markers.wildcardReplacement is immutable, because records marked the old way would look foreign"
// +kubebuilder:validation:XValidation:rule="(self.?markers.?store.hasValue() && self.markers.store == 'Cluster') == (oldSelf.?markers.?store.hasValue() && oldSelf.markers.store == 'Cluster') || (self.?markers.?store.hasValue() && self.markers.store == 'Cluster') && oldSelf.?backend.?webhook.?text.hasValue() && oldSelf.backend.webhook.text == 'None'",message="markers.store is immutable, because records marked the old way would look foreign"
// +kubebuilder:validation:XValidation:rule="!(oldSelf.?markers.?store.hasValue() && oldSelf.markers.store == 'Cluster') || has(self.view) == has(oldSelf.view) && (!has(self.view) || self.view == oldSelf.view)",message="view is immutable with markers.store: Cluster, because the markers are kept by view"
// +kubebuilder:validation:XValidation:rule="!self.?derivePTR.orValue(false) || self.domain.matches('(?i)(^|[.])(in-addr|ip6)[.]arpa[.]?$')",message="derivePTR needs a domain under in-addr.arpa or ip6.arpa; set it on the reverse zone"
type DNSZoneSpec struct {
	// Domain is the zone's apex, such as example.com.
	//
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=254
	// +kubebuilder:validation:Pattern=`^[^\s.*/:@,;]{1,63}(\.[^\s.*/:@,;]{1,63})*\.?$|^([-/0-9A-Za-z]{1,63}\.)+(in-addr\.arpa|IN-ADDR\.ARPA)\.?$`
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="domain is immutable; make a new DNSZone"
	Domain string `json:"domain"`

	// View tells apart zones that share a domain, such as an internal and a public
	// one. A zone that names none is in the view "default".
	//
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	// +optional
	View string `json:"view,omitempty"`

	// DefaultTTL is the TTL, in seconds, of records that ask for none.
	//
	// +kubebuilder:default=300
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=2147483647
	// +optional
	DefaultTTL *int32 `json:"defaultTTL,omitempty"`

	// Allow says who may use the zone. A name needs one rule that admits it.
	//
	// +kubebuilder:validation:MaxItems=1024
	// +listType=atomic
	// +optional
	Allow []AllowRule `json:"allow,omitempty"`

	// Select says which objects the zone looks at. Any other object asks nothing of it, and is
	// not refused. The default is all.
	//
	// +optional
	Select *ZoneSelect `json:"select,omitempty"`

	// Targets filters or replaces the targets that objects bring.
	//
	// +optional
	Targets *ZoneTargets `json:"targets,omitempty"`

	// NameTemplate names the objects that ask for no name, in the namespaces that
	// the zone allows. It is a Go template over .Kind, .Name, .Namespace, .Labels,
	// .Annotations, .ObjectMeta, and parts of .Spec and .Status. It gives whole names, as in
	// "{{.Name}}.{{.Namespace}}.example.com".
	//
	// +kubebuilder:validation:MaxLength=1024
	// +optional
	NameTemplate string `json:"nameTemplate,omitempty"`

	// CombineNameTemplate gives the template's names also to the objects that ask for names.
	//
	// +optional
	CombineNameTemplate bool `json:"combineNameTemplate,omitempty"`

	// AllowAnnotations consents to provider annotations that spend money or reach
	// beyond the name. Without it, a name that has one is refused.
	//
	// +listType=set
	// +optional
	AllowAnnotations []PrivilegedAnnotation `json:"allowAnnotations,omitempty"`

	// Backend is where the records live. The default is the built-in name server.
	//
	// +kubebuilder:default={builtin: {}}
	// +optional
	Backend *Backend `json:"backend,omitempty"`

	// Markers says how the backend's records are marked as this cluster's. It is needed to
	// take over from ExternalDNS.
	//
	// +optional
	Markers *Markers `json:"markers,omitempty"`

	// Policy, if UpsertOnly, never removes a name or a type. A name that is no longer asked for keeps
	// its records, and stays with its namespace.
	//
	// +kubebuilder:default=Sync
	// +optional
	Policy Policy `json:"policy,omitempty"`

	// Merge, if Always, pools the targets of all objects that ask for a name, with no
	// opt-in and across namespaces, as ExternalDNS does.
	//
	// +kubebuilder:default=OptIn
	// +optional
	Merge Merge `json:"merge,omitempty"`

	// ReserveFor is how long a freed name is kept for the namespace that held it. The
	// records that a new DNSZone finds, as in a rebuilt cluster, wait as long for their holders.
	//
	// +kubebuilder:default="10m"
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:XValidation:rule="duration(self) >= duration('0s')",message="reserveFor must be a duration such as 0s or 10m"
	// +optional
	ReserveFor *metav1.Duration `json:"reserveFor,omitempty"`

	// DeletionBrake stops mass deletions that no edit of a holder explains.
	//
	// +kubebuilder:default={}
	// +optional
	DeletionBrake *DeletionBrake `json:"deletionBrake,omitempty"`

	// Paused stops all writes and deletions of records. The condition Paused says how many changes wait.
	//
	// +optional
	Paused bool `json:"paused,omitempty"`

	// Failover has clusters that pool names watch each other's heartbeats. Give it in each of them.
	//
	// +optional
	Failover *Failover `json:"failover,omitempty"`

	// Dangling has Zonesmith follow the addresses and names that the zone's records point at. With
	// Report it warns of a record whose target was given up, and with Withdraw it also removes
	// such a record of its own, through the brake. The default is neither.
	//
	// +optional
	Dangling DanglingPolicy `json:"dangling,omitempty"`

	// DerivePTR, on a reverse zone, gives each published address of a balancer or a Node one PTR
	// record. A rule must allow the object's namespace the type PTR.
	//
	// +optional
	DerivePTR bool `json:"derivePTR,omitempty"`
}

// PrivilegedAnnotation is the key, without its prefix, of an annotation that needs
// the zone's consent.
//
// +kubebuilder:validation:Enum=aws-health-check-id;cloudflare-custom-hostname;cloudflare-region-key;"webhook-*"
type PrivilegedAnnotation string

// Policy says whether Zonesmith deletes records.
//
// +kubebuilder:validation:Enum=Sync;UpsertOnly
type Policy string

// The policies.
const (
	PolicySync       Policy = "Sync"
	PolicyUpsertOnly Policy = "UpsertOnly"
)

// Merge says when the targets of several objects are pooled under one name.
//
// +kubebuilder:validation:Enum=OptIn;Always
type Merge string

// The ways to merge.
const (
	MergeOptIn  Merge = "OptIn"
	MergeAlways Merge = "Always"
)

// DeletionBrake stops unexplained deletions that, added up over an hour, exceed
// both of its limits or would empty a zone of three names or more.
type DeletionBrake struct {
	// Names is how many record sets may go, and at how many names.
	//
	// +kubebuilder:default=10
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=2147483647
	// +optional
	Names *int32 `json:"names,omitempty"`

	// Percent is how much of the zone's record sets may go, and at how much of its names.
	//
	// +kubebuilder:default=30
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=100
	// +optional
	Percent *int32 `json:"percent,omitempty"`

	// PerNamespace applies the limits also to each namespace's own names, so that a small
	// team in a large zone cannot lose all that it has.
	//
	// +optional
	PerNamespace bool `json:"perNamespace,omitempty"`
}

// DNSZoneStatus is how a zone is doing.
type DNSZoneStatus struct {
	// ObservedGeneration is the generation that the status is about. It is -1 until there is a status.
	//
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// Conditions holds Ready, and Restoring while the records that a new zone found wait for their holders.
	// Watching is there while a kind cannot be read, and for an hour after a restore of etcd.
	// A built-in zone that notifies secondaries also has SecondariesInSync, a paused zone Paused,
	// and one with spec.failover Failover.
	//
	// +listType=map
	// +listMapKey=type
	// +optional
	Conditions []metav1.Condition `json:"conditions,omitempty"`

	// Names is how many names in the backend are this cluster's.
	//
	// +optional
	Names int32 `json:"names"`

	// OwnerID is the owner ID in force.
	//
	// +optional
	OwnerID string `json:"ownerID,omitempty"`

	// Delegation is the records that the parent zone needs to delegate to a built-in
	// zone, as lines of a zone file.
	//
	// +listType=atomic
	// +optional
	Delegation []string `json:"delegation,omitempty"`

	// BrakedDeletions is set while the brake holds deletions back.
	//
	// +optional
	BrakedDeletions *BrakedDeletions `json:"brakedDeletions,omitempty"`

	// Reservations are the freed names that other namespaces must wait for, so that a
	// restart does not forget them. One that has ended stays until the list next changes.
	//
	// +listType=atomic
	// +optional
	Reservations []Reservation `json:"reservations,omitempty"`

	// Handovers are the names that other namespaces may have without waiting for a reservation, by
	// their holders' transfer-to or shared-with. They hold if a holder is deleted while Zonesmith is down.
	//
	// +listType=atomic
	// +optional
	Handovers []Handover `json:"handovers,omitempty"`

	// ChildZoneHolders are holders of contested names in this zone's child zones. They keep
	// their names here if a child zone is deleted while Zonesmith is down.
	//
	// +listType=atomic
	// +optional
	ChildZoneHolders []ChildZoneHolder `json:"childZoneHolders,omitempty"`

	// Dangling are the records whose targets were given up, in a zone with spec.dangling.
	//
	// +listType=atomic
	// +optional
	Dangling []DanglingRecord `json:"dangling,omitempty"`

	// TrackedTargets records who has the targets of the other records that do not follow an object, so
	// that a change is noticed even if it happens while Zonesmith is down.
	//
	// +listType=atomic
	// +optional
	TrackedTargets []TrackedTarget `json:"trackedTargets,omitempty"`
}

// Reservation keeps a freed name for the namespace that held it.
type Reservation struct {
	// Name is the DNS name.
	Name string `json:"name"`

	// Namespace is absent for a name that a Node held.
	//
	// +optional
	Namespace string `json:"namespace,omitempty"`

	// Since is when the name was freed. The reservation lasts for spec.reserveFor.
	Since metav1.Time `json:"since"`

	// Released is set by "zonesmith release". The leader then ends the reservation, and removes the item.
	//
	// +optional
	Released bool `json:"released,omitempty"`
}

// Handover lets other namespaces have a name as soon as the one that has it lets go.
type Handover struct {
	// Name is the DNS name.
	Name string `json:"name"`

	// From is the namespace that has the name, or had it last. It is absent for a Node's name.
	//
	// +optional
	From string `json:"from,omitempty"`

	// To are the namespaces that may have it.
	//
	// +listType=atomic
	To []string `json:"to"`
}

// ChildZoneHolder is the holder of one record type at a name in a child zone.
type ChildZoneHolder struct {
	// Name is the DNS name.
	Name string `json:"name"`

	// Type is the record type. A stands for all the address types.
	Type string `json:"type"`

	// Holder is the object.
	Holder ObjectRef `json:"holder"`
}

// BrakedDeletions is a set of deletions that waits for an admin.
type BrakedDeletions struct {
	// Token releases exactly this set, as the value of the annotation
	// zonesmith.dev/allow-deletions.
	Token string `json:"token"`

	// Count is how many names would lose some or all of their record sets.
	Count int32 `json:"count"`

	// Sets is how many record sets would go.
	//
	// +optional
	Sets int32 `json:"sets,omitempty"`

	// Names lists the first 100 of the names.
	//
	// +listType=atomic
	Names []string `json:"names"`
}
