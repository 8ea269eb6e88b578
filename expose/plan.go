package expose

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	corev1ac "k8s.io/client-go/applyconfigurations/core/v1"
	"k8s.io/utils/ptr"
)

// plan is the next apply.
type plan struct {
	config *corev1ac.ServiceApplyConfiguration
	// done is true if our fields are just what config says.
	done bool
	// immutable names the wanted changes that config leaves out, because they are not allowed.
	immutable []string
}

func newPlan(want, live *corev1.Service, manager string) (plan, error) {
	ours, err := corev1ac.ExtractService(live, manager)
	if err != nil {
		return plan{}, fmt.Errorf("read the managed fields: %w", err)
	}
	owned := cmp.Or(ours.Spec, corev1ac.ServiceSpec())

	var p plan
	next := want.DeepCopy()
	if next.Spec.Type != corev1.ServiceTypeExternalName && live.Spec.Type != corev1.ServiceTypeExternalName {
		p.immutable = keepAddresses(&next.Spec, &live.Spec)
		completeFamilies(&next.Spec, &live.Spec, owned)
	}
	p.immutable = append(p.immutable, keepLoadBalancer(&next.Spec, &live.Spec, owned)...)
	dropInapplicable(next) // The type may have been kept.

	// JSON leaves the zero values out.
	p.config = corev1ac.Service(next.Name, next.Namespace)
	data, err := json.Marshal(next)
	if err == nil {
		err = json.Unmarshal(data, p.config)
	}
	p.config.Status = nil
	p.done = equality.Semantic.DeepEqual(p.config, ours)
	return p, err
}

// keepAddresses removes from next the changes that a Service's cluster IPs forbid, and names
// them. The API server fills in an address that is left out.
func keepAddresses(next, live *corev1.ServiceSpec) (kept []string) {
	if headless(next) != headless(live) || (next.ClusterIP != "" && next.ClusterIP != live.ClusterIP) {
		kept = append(kept, "spec.clusterIP")
		next.ClusterIP, next.ClusterIPs = "", nil
	} else if !samePrefix(next.ClusterIPs, live.ClusterIPs) {
		kept = append(kept, "spec.clusterIPs")
		next.ClusterIPs = nil
	}
	if headless(live) {
		next.ClusterIP = corev1.ClusterIPNone
		if next.Type != live.Type {
			kept = append(kept, "spec.type")
			next.Type = live.Type
		}
	} else if !samePrefix(next.IPFamilies, live.IPFamilies) {
		kept = append(kept, "spec.ipFamilies")
		next.IPFamilies = nil
	}
	return kept
}

// samePrefix reports whether one list begins with the other.
func samePrefix[T comparable](a, b []T) bool {
	n := min(len(a), len(b))
	return slices.Equal(a[:n], b[:n])
}

// keepLoadBalancer removes from next the changes that an existing load balancer forbids, and
// names them.
func keepLoadBalancer(next, live *corev1.ServiceSpec, owned *corev1ac.ServiceSpecApplyConfiguration) (kept []string) {
	if next.Type != corev1.ServiceTypeLoadBalancer || live.Type != corev1.ServiceTypeLoadBalancer {
		return nil
	}
	// A class that we neither ask for nor have set is someone else's, and no change.
	if cmp.Or(next.LoadBalancerClass, owned.LoadBalancerClass) != nil && !ptr.Equal(next.LoadBalancerClass, live.LoadBalancerClass) {
		kept = append(kept, "spec.loadBalancerClass")
		next.LoadBalancerClass = owned.LoadBalancerClass
	}
	if needsHealthCheck(live) && next.HealthCheckNodePort != 0 && next.HealthCheckNodePort != live.HealthCheckNodePort {
		kept = append(kept, "spec.healthCheckNodePort")
		next.HealthCheckNodePort = 0
	}
	return kept
}

// completeFamilies makes an update give the IP families that a creation would. On an update
// the API server keeps a policy that is left out, and reads a list of one family as removing
// the other.
func completeFamilies(next, live *corev1.ServiceSpec, owned *corev1ac.ServiceSpecApplyConfiguration) {
	policy := ptr.Deref(live.IPFamilyPolicy, defaultPolicy(live))
	switch othersChose := owned.IPFamilyPolicy == nil && policy != defaultPolicy(live); {
	case next.IPFamilyPolicy != nil:
		policy = *next.IPFamilyPolicy
	case !othersChose && policy != defaultPolicy(next):
		policy = defaultPolicy(next)
		next.IPFamilyPolicy = &policy
	}
	if policy != corev1.IPFamilyPolicySingleStack {
		next.IPFamilies = withSecond(next.IPFamilies, live.IPFamilies)
		next.ClusterIPs = withSecond(next.ClusterIPs, live.ClusterIPs)
	}
}

func defaultPolicy(spec *corev1.ServiceSpec) corev1.IPFamilyPolicy {
	if headless(spec) && len(spec.Selector) == 0 {
		return corev1.IPFamilyPolicyRequireDualStack
	}
	return corev1.IPFamilyPolicySingleStack
}

// withSecond completes a list that names only the first of a dual-stack pair.
func withSecond[T comparable](next, live []T) []T {
	if len(next) != 1 || len(live) != 2 {
		return next
	}
	if next[0] == live[1] {
		return []T{live[1], live[0]}
	}
	return live
}
