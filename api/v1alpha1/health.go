package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Annotations that choose which of a name's targets are answered. They have no other prefix.
const (
	// AnnotationHealth has unhealthy targets leave the answer, unless all are unhealthy. It is
	// "endpoints", which goes by ready endpoints, or a probe: "tcp", "http" or "https".
	AnnotationHealth = Prefix + "health"
	// AnnotationHealthPort is the port of a probe. The default is 80 for http, and 443 for https.
	AnnotationHealthPort = Prefix + "health-port"
	// AnnotationHealthPath is the path of an http or https probe. The default is /.
	AnnotationHealthPath = Prefix + "health-path"
	// AnnotationPriority, from 0 to 65535, ranks the members of a pool. Only the healthy ones with
	// the lowest number are answered. The default is 0.
	AnnotationPriority = Prefix + "priority"
	// AnnotationWeight, from 0 to 255, is a member's part of a pool's answers. The default is 1. A
	// member with 0 is answered only when no other is healthy.
	AnnotationWeight = Prefix + "weight"
)

// Probes says which targets a rule's namespaces may have probed.
type Probes struct {
	// CIDRs are the ranges that a probe may go to. Loopback needs a range of its own. Link-local
	// addresses and the API server are never probed.
	//
	// +kubebuilder:validation:MinItems=1
	// +listType=atomic
	CIDRs []CIDR `json:"cidrs"`

	// Ports are those that a probe may go to.
	//
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:items:Minimum=1
	// +kubebuilder:validation:items:Maximum=65535
	// +listType=atomic
	Ports []int32 `json:"ports"`

	// MaxTargets is how many probes each namespace may have in the zone. The default is 100.
	//
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=2147483647
	// +optional
	MaxTargets *int32 `json:"maxTargets,omitempty"`

	// Interval is the time between two probes of a target, at least 1s. The default is 10s.
	//
	// +kubebuilder:validation:XValidation:rule="duration(self) >= duration('1s')",message="give a duration of at least 1s"
	// +optional
	Interval *metav1.Duration `json:"interval,omitempty"`
}

// Failover takes a dead cluster's targets out of the names that clusters pool.
type Failover struct {
	// Heartbeat is how often this cluster writes its heartbeat to the zone, at least 1s. The others
	// suspend its shares when three are missed. The default is 30s.
	//
	// +kubebuilder:validation:XValidation:rule="duration(self) >= duration('1s')",message="give a duration of at least 1s"
	// +optional
	Heartbeat *metav1.Duration `json:"heartbeat,omitempty"`
}

// TargetStatus says why one target of a name is in its answer, or is not.
type TargetStatus struct {
	// Name is the DNS name.
	Name string `json:"name"`

	// Zone is the DNSZone's name.
	Zone string `json:"zone"`

	// Target is an address or a host name.
	Target string `json:"target"`

	// Object is the one that brings the target.
	Object ObjectRef `json:"object"`

	// Cluster is the owner ID of the object's cluster, if that is another one.
	//
	// +optional
	Cluster string `json:"cluster,omitempty"`

	// Answered says whether the target is in the answer.
	Answered bool `json:"answered"`

	// Reason is why, in one word.
	Reason TargetReason `json:"reason"`

	// Message is why.
	Message string `json:"message"`
}

// TargetReason is why a target is in an answer, or is not.
type TargetReason string

// The reasons of a target.
const (
	// TargetActive means that the target is answered, and nothing speaks against it.
	TargetActive TargetReason = "Active"
	// TargetStandby means that another target has a lower priority number, or has the one place of a CNAME.
	TargetStandby TargetReason = "Standby"
	// TargetDrained means that the target has the weight 0.
	TargetDrained TargetReason = "Drained"
	// TargetUnhealthy means that the target fails its health check.
	TargetUnhealthy TargetReason = "Unhealthy"
	// TargetRecovering means that the target has failed twice in a short time, and must stay healthy for a while.
	TargetRecovering TargetReason = "Recovering"
	// TargetUnchecked means that the target's health is not known yet.
	TargetUnchecked TargetReason = "Unchecked"
	// TargetSuspended means that the heartbeat of the target's cluster has stopped.
	TargetSuspended TargetReason = "Suspended"
)
