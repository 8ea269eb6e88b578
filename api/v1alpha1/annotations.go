package v1alpha1

// The prefixes that annotations are read under. For each key the first prefix
// present wins, in this order.
const (
	Prefix                 = "zonesmith.dev/"
	PrefixNSX              = "nsx.vmware.com/"
	PrefixNSXDNS           = "dns.nsx.vmware.com/"
	PrefixExternalDNS      = "external-dns.kubernetes.io/"
	PrefixExternalDNSAlpha = "external-dns.alpha.kubernetes.io/"
)

// Annotations on objects that ask for names.
const (
	// AnnotationHostname lists the names to publish.
	AnnotationHostname = Prefix + "hostname"
	// AnnotationInternalHostname lists names for a Service's cluster IPs, or a
	// Pod's own.
	AnnotationInternalHostname = Prefix + "internal-hostname"
	// AnnotationTarget lists addresses, or a host name, to publish in place of
	// the object's own.
	AnnotationTarget = Prefix + "target"
	// AnnotationTTL is the records' TTL, in seconds or as a duration.
	AnnotationTTL = Prefix + "ttl"
	// AnnotationSkip publishes nothing for the object, unless it is "false".
	AnnotationSkip = Prefix + "skip"
	// AnnotationController leaves the object to another controller, unless it is
	// "dns-controller" or "zonesmith".
	AnnotationController = Prefix + "controller"
	// AnnotationAccess chooses the "public" or the "private" addresses of a
	// NodePort Service's Nodes.
	AnnotationAccess = Prefix + "access"
	// AnnotationEndpointsType has a headless Service publish its endpoints'
	// "NodeExternalIP" or "HostIP".
	AnnotationEndpointsType = Prefix + "endpoints-type"
	// AnnotationIngressHostnameSource limits an Ingress's names to
	// "defined-hosts-only" or "annotation-only".
	AnnotationIngressHostnameSource = Prefix + "ingress-hostname-source"
	// AnnotationGatewayHostnameSource does the same for a route.
	AnnotationGatewayHostnameSource = Prefix + "gateway-hostname-source"
	// AnnotationIngress, on an Istio Gateway, names the Ingress whose addresses the Gateway
	// has, as NAME or NAMESPACE/NAME.
	AnnotationIngress = Prefix + "ingress"
	// AnnotationSetIdentifier lets the object's records stand beside others of the
	// same name and type, where the backend has routing policies.
	AnnotationSetIdentifier = Prefix + "set-identifier"
	// AnnotationAlias, if "true", "A" or "AAAA", publishes a host name as an alias rather than a
	// CNAME, where the backend has them.
	AnnotationAlias = Prefix + "alias"
	// AnnotationRecordType, if "ptr", asks for PTR records for the addresses in the object's status,
	// also in a reverse zone without derivePTR. If empty, the object gets none.
	AnnotationRecordType = Prefix + "record-type"
	// AnnotationTopology, if "zone", gives a headless or NodePort Service a name in
	// each availability zone. If "none", the object's names give no near answers. It
	// has no other prefix.
	AnnotationTopology = Prefix + "topology"
	// AnnotationView lists the views to publish in. It has no other prefix.
	AnnotationView = Prefix + "view"
	// AnnotationShared, if "true", pools the object's targets with those of others
	// that say so too. It has no other prefix.
	AnnotationShared = Prefix + "shared"
	// AnnotationSharedWith lists namespaces that may share the names that the
	// object holds, and have them when it lets go. It has no other prefix.
	AnnotationSharedWith = Prefix + "shared-with"
	// AnnotationTransferTo names a namespace that the object's names pass to, each in one
	// replacement, as soon as that namespace asks for them. It has no other prefix.
	AnnotationTransferTo = Prefix + "transfer-to"
	// AnnotationPaused, if "true", has the object's records stay as they are, for as long as
	// the zone's rules allow them. It has no other prefix.
	AnnotationPaused = Prefix + "paused"
)

// AnnotationAllowDeletions on a DNSZone releases the deletions that its brake
// has stopped. Its value is the token in the zone's status.
const AnnotationAllowDeletions = Prefix + "allow-deletions"

// AnnotationResync on a DNSZone has the whole zone read now, each time that it
// gets a new value.
const AnnotationResync = Prefix + "resync"
