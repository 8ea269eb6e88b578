package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// DanglingPolicy says what becomes of a record whose target was given up.
//
// +kubebuilder:validation:Enum=Report;Withdraw
type DanglingPolicy string

// The policies for dangling records.
const (
	DanglingReport   DanglingPolicy = "Report"
	DanglingWithdraw DanglingPolicy = "Withdraw"
)

// TrackedTarget is an address or a host name that a record points at, and whose it is.
type TrackedTarget struct {
	// Name is the record's DNS name.
	Name string `json:"name"`

	// Type is the record's type. An alias counts as a CNAME.
	Type string `json:"type"`

	// Target is the address or the host name.
	Target string `json:"target"`

	// Namespace is the record's. It is absent for a Node's record, and for a foreign one.
	//
	// +optional
	Namespace string `json:"namespace,omitempty"`

	// Foreign means that the record is someone else's, so Zonesmith does not change it.
	//
	// +optional
	Foreign bool `json:"foreign,omitempty"`

	// Owner is who had the target when the record was last found not to dangle.
	Owner TargetOwner `json:"owner"`

	// Since is when that owner was found not to have the target any more.
	//
	// +optional
	Since *metav1.Time `json:"since,omitempty"`
}

// TargetOwner is who has an address or a host name.
type TargetOwner struct {
	// Kind is Service, Ingress, Node or Shared for an address, and Name, Wildcard or Foreign for
	// a name in a zone. A Gateway counts as Ingress.
	Kind TargetOwnerKind `json:"kind"`

	// Namespace is the owner's, if it has one.
	//
	// +optional
	Namespace string `json:"namespace,omitempty"`

	// Late means that the owner got the name only after the record pointed at it. The record is not withdrawn.
	//
	// +optional
	Late bool `json:"late,omitempty"`

	// Displaced means that the owner's records were still there when others came to answer for the name, or to
	// hide them. The record is not withdrawn.
	//
	// +optional
	Displaced bool `json:"displaced,omitempty"`
}

// TargetOwnerKind says how a target is someone's.
type TargetOwnerKind string

// The kinds of owner.
const (
	// OwnerService has the address in the status of a LoadBalancer Service.
	OwnerService TargetOwnerKind = "Service"
	// OwnerIngress has it in the status of an Ingress or a Gateway, and no Service has it.
	OwnerIngress TargetOwnerKind = "Ingress"
	// OwnerNode is a Node with that address.
	OwnerNode TargetOwnerKind = "Node"
	// OwnerShared stands for several namespaces that have had the address.
	OwnerShared TargetOwnerKind = "Shared"
	// OwnerName holds the name.
	OwnerName TargetOwnerKind = "Name"
	// OwnerWildcard holds a wildcard that answers for the name.
	OwnerWildcard TargetOwnerKind = "Wildcard"
	// OwnerForeign stands for records that are no one namespace's.
	OwnerForeign TargetOwnerKind = "Foreign"
)

// TargetProblem is what is wrong with a record's target.
type TargetProblem string

// The problems of a target.
const (
	// TargetReleased means that nobody has the address or the name any more.
	TargetReleased TargetProblem = "Released"
	// TargetReassigned means that another namespace has it now.
	TargetReassigned TargetProblem = "Reassigned"
	// TargetMissing means that the name lies in one of the zones, and was never seen to have records.
	TargetMissing TargetProblem = "Missing"
)

// DanglingRecord is a record whose target was given up by its owner.
type DanglingRecord struct {
	TrackedTarget `json:",inline"`

	// Problem is Released or Reassigned.
	Problem TargetProblem `json:"problem"`

	// Object asks for the record. It is absent if none does.
	//
	// +optional
	Object *ObjectRef `json:"object,omitempty"`

	// Withdrawn means that Zonesmith leaves the target out, once the brake allows it.
	//
	// +optional
	Withdrawn bool `json:"withdrawn,omitempty"`
}

// DanglingName is a name of the namespace that points at a target which was given up.
type DanglingName struct {
	// Name is the DNS name.
	Name string `json:"name"`

	// Object is the one that asks for it.
	Object ObjectRef `json:"object"`

	// Message is what has become of the target, and what to do.
	Message string `json:"message"`
}
