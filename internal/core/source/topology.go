package source

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/utils/ptr"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
)

func (b *builder) topology() string { return b.choice(v1alpha1.AnnotationTopology, "zone", "none") }

// byZone reports whether the object asks for a name in each availability zone.
func (b *builder) byZone() bool { return b.topology() == "zone" }

// targetsByZone gathers targets by the label of their availability zone.
type targetsByZone map[string][]string

var notInLabel = regexp.MustCompile(`[^a-z0-9]+`)

// add notes an availability zone, even if it has no targets.
func (z targetsByZone) add(availabilityZone string, items ...string) {
	if availabilityZone == "" {
		return
	}
	if label := strings.Trim(notInLabel.ReplaceAllString(strings.ToLower(availabilityZone), "-"), "-"); label != "" {
		z[label] = append(z[label], items...)
	}
}

// names returns a name for each availability zone that has a target. If the Service has no
// target at all, it returns every zone's name: the ledger then keeps their last addresses
// for as long as it keeps those of the Service's own name.
func (z targetsByZone) names(whole targets) []endpoint {
	var names []endpoint
	hold := len(whole.sets()) == 0
	for _, label := range slices.Sorted(maps.Keys(z)) {
		if hold || len(z[label]) > 0 {
			names = append(names, endpoint{label, z[label], whole.noTargetReason})
		}
	}
	return names
}

// AvailabilityZone returns the one that a Node's or a Pod's labels name, or "".
func AvailabilityZone(labels map[string]string) string {
	return cmp.Or(labels[corev1.LabelTopologyZone], labels[corev1.LabelFailureDomainBetaZone])
}

func zoneOf(n *corev1.Node) string { return AvailabilityZone(n.Labels) }

// endpointZone prefers the Node's label, which a slice may have been made without.
func (b *builder) endpointZone(e discoveryv1.Endpoint) string {
	if n := b.nodeOf(e); n != nil && zoneOf(n) != "" {
		return zoneOf(n)
	}
	return ptr.Deref(e.Zone, "")
}

func (b *builder) nodeOf(e discoveryv1.Endpoint) *corev1.Node {
	return read[*corev1.Node](b, KindNode, "", ptr.Deref(e.NodeName, ""))
}

// nodeFilter reports whether a name may point at a Node.
type nodeFilter func(*corev1.Node) bool

// running reports whether a Node is neither shut down nor being deleted, and has not been excluded
// with the older label, which no installer sets.
func running(n *corev1.Node) bool {
	return n.DeletionTimestamp == nil && !slices.ContainsFunc(n.Spec.Taints, withdraws) &&
		!excludedBy(n, "alpha.service-controller.kubernetes.io/exclude-balancer")
}

// excludedBy reads a label as the service controller does: every value but false excludes.
func excludedBy(n *corev1.Node, key string) bool {
	value, labelled := n.Labels[key]
	excluded, err := strconv.ParseBool(value)
	return labelled && (excluded || err != nil)
}

// balanced reports whether a Node is running, and not excluded from load balancers. Sources try
// it first, and fall back on [running] if that leaves no address: kubeadm and Talos exclude the
// control plane, which in a small cluster is every Node.
func balanced(n *corev1.Node) bool {
	return running(n) && !excludedBy(n, corev1.LabelNodeExcludeBalancers)
}

func withdraws(t corev1.Taint) bool {
	return t.Key == "node.cloudprovider.kubernetes.io/shutdown" || t.Key == corev1.TaintNodeOutOfService || t.Key == "ToBeDeletedByClusterAutoscaler"
}
