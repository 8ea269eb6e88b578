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

func (d *draft) topology() string { return d.choice(v1alpha1.AnnotationTopology, "zone", "none") }

// byZone reports whether the object asks for a name in each availability zone.
func (d *draft) byZone() bool { return d.topology() == "zone" }

// zoned gathers targets by the label of their availability zone.
type zoned map[string][]string

var notInLabel = regexp.MustCompile(`[^a-z0-9]+`)

// add notes an availability zone, even if it has no targets.
func (z zoned) add(availabilityZone string, items ...string) {
	if availabilityZone == "" {
		return
	}
	if label := strings.Trim(notInLabel.ReplaceAllString(strings.ToLower(availabilityZone), "-"), "-"); label != "" {
		z[label] = append(z[label], items...)
	}
}

// names returns one for each availability zone with a target. If the whole has none
// they are all kept, so that their last addresses are held with those of the whole.
func (z zoned) names(whole targets) []endpoint {
	var names []endpoint
	hold := len(whole.sets()) == 0
	for _, label := range slices.Sorted(maps.Keys(z)) {
		if hold || len(z[label]) > 0 {
			e := endpoint{label, parseTargets(z[label])}
			e.lack = whole.lack
			names = append(names, e)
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
func (d *draft) endpointZone(e discoveryv1.Endpoint) string {
	if n := d.nodeOf(e); n != nil && zoneOf(n) != "" {
		return zoneOf(n)
	}
	return ptr.Deref(e.Zone, "")
}

func (d *draft) nodeOf(e discoveryv1.Endpoint) *corev1.Node {
	return read[*corev1.Node](d, KindNode, "", ptr.Deref(e.NodeName, ""))
}

// withdrawn reports whether a Node is excluded from load balancers, shut down or
// being deleted.
func withdrawn(n *corev1.Node) bool {
	for _, key := range []string{corev1.LabelNodeExcludeBalancers, "alpha.service-controller.kubernetes.io/exclude-balancer"} {
		// As for the service controller, every value but false excludes.
		value, labelled := n.Labels[key]
		if excluded, err := strconv.ParseBool(value); labelled && (excluded || err != nil) {
			return true
		}
	}
	return n.DeletionTimestamp != nil || slices.ContainsFunc(n.Spec.Taints, withdraws)
}

func withdraws(t corev1.Taint) bool {
	return t.Key == "node.cloudprovider.kubernetes.io/shutdown" || t.Key == corev1.TaintNodeOutOfService || t.Key == "ToBeDeletedByClusterAutoscaler"
}
