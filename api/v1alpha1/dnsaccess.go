package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// DNSAccessName is the name of the one DNSAccess in each namespace.
const DNSAccessName = "default"

// DNSAccess tells a team which names its namespace may use, and which of its
// names are not published. Only Zonesmith writes it; editing it grants nothing.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:path=dnsaccesses,categories=zonesmith
// +kubebuilder:validation:XValidation:rule="self.metadata.name == 'default'",message="a DNSAccess is named default"
// +kubebuilder:printcolumn:name=Domains,type=string,JSONPath=`.status.allowedDomains`
// +kubebuilder:printcolumn:name=Refused,type=integer,JSONPath=`.status.refused`
// +kubebuilder:printcolumn:name=Pending,type=integer,JSONPath=`.status.pending`
// +kubebuilder:printcolumn:name=Skipped,type=integer,JSONPath=`.status.skipped`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
type DNSAccess struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// +optional
	Status DNSAccessStatus `json:"status"`
}

// DNSAccessList is a list of DNSAccesses.
//
// +kubebuilder:object:root=true
type DNSAccessList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []DNSAccess `json:"items"`
}

// DNSAccessStatus is what a namespace may use, and which of its names are not published.
type DNSAccessStatus struct {
	// AllowedDomains are the domains that the namespace may use names in, sorted.
	//
	// +listType=atomic
	// +optional
	AllowedDomains []string `json:"allowedDomains,omitempty"`

	// Grants are the rules behind allowedDomains.
	//
	// +listType=atomic
	// +optional
	Grants []Grant `json:"grants,omitempty"`

	// Unpublished lists the first 100 names that are refused, pending or skipped,
	// in that order.
	//
	// +listType=atomic
	// +optional
	Unpublished []UnpublishedName `json:"unpublished,omitempty"`

	// Targets lists the first 100 targets that health, priority, weight or failover choose among,
	// those of names with an unhealthy target first.
	//
	// +listType=atomic
	// +optional
	Targets []TargetStatus `json:"targets,omitempty"`

	// Dangling lists the first 100 names that point at an address or a name which was given up.
	//
	// +listType=atomic
	// +optional
	Dangling []DanglingName `json:"dangling,omitempty"`

	// Refused counts the refused names, listed or not.
	//
	// +optional
	Refused int32 `json:"refused"`

	// Pending counts the pending names, listed or not.
	//
	// +optional
	Pending int32 `json:"pending"`

	// Skipped counts the skipped names, listed or not.
	//
	// +optional
	Skipped int32 `json:"skipped"`

	// SourceFlags are the flags of "zonesmith run" that decide what objects ask for, so that the
	// commands can use the same. Only the system namespace's DNSAccess has the list of --namespace.
	// A namespace that the list leaves out is given the system namespace in its place.
	//
	// +listType=atomic
	// +optional
	SourceFlags []string `json:"sourceFlags,omitempty"`
}

// Grant is one rule of a DNSZone, as it applies to one namespace.
type Grant struct {
	// Zone is the DNSZone's name.
	Zone string `json:"zone"`

	// Domain is the zone's apex.
	Domain string `json:"domain"`

	// View is the zone's view.
	View string `json:"view"`

	// Subdomains are the names granted, with all below them.
	//
	// +listType=atomic
	Subdomains []string `json:"subdomains"`

	// Wildcards means that a first label may be "*".
	//
	// +optional
	Wildcards bool `json:"wildcards,omitempty"`

	// Apex means that the zone's own name may be used.
	//
	// +optional
	Apex bool `json:"apex,omitempty"`

	// RecordTypes are the types admitted.
	//
	// +listType=atomic
	RecordTypes []RecordType `json:"recordTypes"`

	// TargetCIDRs are the ranges that names may point into.
	//
	// +listType=atomic
	// +optional
	TargetCIDRs []CIDR `json:"targetCIDRs,omitempty"`

	// TargetDomains are the domains that names may point into.
	//
	// +listType=atomic
	// +optional
	TargetDomains []string `json:"targetDomains,omitempty"`

	// MaxNames is the quota.
	//
	// +optional
	MaxNames *int32 `json:"maxNames,omitempty"`

	// Probes says which targets may be probed.
	//
	// +optional
	Probes *Probes `json:"probes,omitempty"`

	// Select is the zone's spec.select, without its list of namespaces.
	//
	// +optional
	Select *ZoneSelect `json:"select,omitempty"`

	// Targets is the zone's spec.targets.
	//
	// +optional
	Targets *ZoneTargets `json:"targets,omitempty"`
}

// UnpublishedName is a name that an object asks for and does not have as asked.
type UnpublishedName struct {
	// Name is absent if the text was not a name.
	//
	// +optional
	Name string `json:"name,omitempty"`

	// Object is the one that asks.
	Object ObjectRef `json:"object"`

	// Outcome is Refused, Pending or Skipped.
	Outcome Outcome `json:"outcome"`

	// Cause is why, in one word.
	Cause Cause `json:"cause"`

	// Message is why, and what to do.
	Message string `json:"message"`
}

// ObjectRef identifies an object that asks for names.
type ObjectRef struct {
	// Kind is the object's kind, such as Service.
	Kind string `json:"kind"`

	// Namespace is absent for a Node.
	//
	// +optional
	Namespace string `json:"namespace,omitempty"`

	// Name is the object's name.
	Name string `json:"name"`
}
