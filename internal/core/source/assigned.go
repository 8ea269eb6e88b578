package source

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// This file tells the addresses that the cluster has assigned from those that a user has written
// down. Dangling records and PTR records both depend on the difference.

// assignedAddresses returns the addresses and balancer host names in an object's status, sorted and
// in canonical form, the host names without their final dot. It reads nothing that the object's
// author can set, such as externalIPs or the target annotation.
func assignedAddresses(obj Object) (assigned []string) {
	var items []string
	switch o := obj.(type) {
	case *corev1.Service:
		// The status can outlast a change of type.
		if o.Spec.Type == corev1.ServiceTypeLoadBalancer {
			items = balancerAddresses(o)
		}
	case *networkingv1.Ingress:
		items = ingressAddresses(o)
	case *gatewayObject:
		items = gatewayAddresses(o)
	case *corev1.Node:
		items = slices.Concat(addresses(o, corev1.NodeExternalIP), addresses(o, corev1.NodeInternalIP))
	}
	for _, item := range items {
		if _, target, err := record.ParseDestination(item); item != "" && err == nil {
			assigned = append(assigned, string(record.StoredName(target.Value)))
		}
	}
	slices.Sort(assigned)
	return slices.Compact(assigned)
}

// needsAddresses reports whether anything reads the assigned addresses of an object with this choice.
func (v *Inventory) needsAddresses(choice claim.PTRChoice) bool {
	return v.readings.addresses || choice == claim.PTRWanted
}

// follow notes that the claim's names lead to the addresses in another object's status. A Gateway must have
// accepted the route. Any other object counts only in the claim's own namespace, since any tenant can name it.
func (b *builder) follow(input Object) {
	_, isGateway := input.(*gatewayObject)
	if b.inventory.needsAddresses(b.PTR) && (isGateway || input.GetNamespace() == b.Object.Namespace) {
		b.Followed = append(b.Followed, assignedAddresses(input)...)
	}
}

// hasLiteralTargets reports whether a user has written the object's targets down, so that they do
// not follow any address.
func (b *builder) hasLiteralTargets(obj Object) bool {
	switch o := obj.(type) {
	case *DNSEndpoint:
		return true
	case *v1alpha1.DNSName:
		if o.Spec.ServiceRef == nil {
			return true
		}
	case *corev1.Service:
		if hasLiteralAddresses(o) {
			return true
		}
	}
	return len(b.annotations.override()) > 0
}

func hasLiteralAddresses(svc *corev1.Service) bool {
	return svc.Spec.Type == corev1.ServiceTypeExternalName || len(svc.Spec.ExternalIPs) > 0
}

// borrowOverride returns what the target annotation of another object lists, such as a route's Gateway.
// The claim's targets can then dangle, as if its own object had listed them.
func (b *builder) borrowOverride(input Object) []string {
	override := b.annotationsOf(input).override()
	b.LiteralTargets = b.LiteralTargets || len(override) > 0
	return override
}

// borrowAddresses returns where another object, a Service, is reached. Its externalIPs can dangle too.
func (b *builder) borrowAddresses(svc *corev1.Service) []string {
	b.LiteralTargets = b.LiteralTargets || hasLiteralAddresses(svc)
	b.follow(svc)
	return serviceAddresses(svc)
}

// readPTR reads the record-type annotation. As in ExternalDNS, an empty value opts out.
func (b *builder) readPTR() claim.PTRChoice {
	value, prefix := b.annotations.lookup(v1alpha1.AnnotationRecordType)
	switch {
	case prefix == "":
		return claim.PTRByZone
	case value == "":
		return claim.PTRUnwanted
	case slices.Contains(b.annotations.words(v1alpha1.AnnotationRecordType), "ptr"):
		return claim.PTRWanted
	}
	b.settingWarnings = append(b.settingWarnings, claim.Problemf(v1alpha1.CauseInvalidAnnotation,
		`%s: %s is ignored; write "ptr" to ask for a PTR record, or "" to have none`, v1alpha1.AnnotationRecordType, claim.Quote(value)))
	return claim.PTRByZone
}
