package source

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/utils/ptr"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/claim"
)

// The values of endpoints-type.
const (
	nodeExternalIP = "NodeExternalIP"
	hostIP         = "HostIP"
)

// headlessLayout pools a Service's endpoints under its name, and gives those with a
// host name one of their own.
func (b *builder) headlessLayout(svc *corev1.Service) layout {
	endpointsType := b.choice(v1alpha1.AnnotationEndpointsType, nodeExternalIP, hostIP)
	if endpointsType == "" && b.options.PublishHostIP {
		endpointsType = hostIP
	}
	l := b.endpointsLayout(svc, endpointsType, balanced)
	if endpointsType != "" && len(l.sets()) == 0 {
		return b.endpointsLayout(svc, endpointsType, running)
	}
	return l
}

func (b *builder) endpointsLayout(svc *corev1.Service, endpointsType string, usable nodeFilter) layout {
	evenUnready := svc.Spec.PublishNotReadyAddresses || b.options.PublishNotReady

	var pooled targets
	var serverCount int
	byZone, zones, located := b.byZone(), targetsByZone{}, targetZones{}
	servers, all := map[string][]server{}, b.slicesOf(svc.Name)
	named := make([]endpoint, 0, countEndpoints(all))
	for _, slice := range all {
		if slice.AddressType == discoveryv1.AddressTypeFQDN && endpointsType == "" {
			continue
		}
		ports := slices.DeleteFunc(slices.Clone(slice.Ports), func(p discoveryv1.EndpointPort) bool { return ptr.Deref(p.Name, "") == "" || p.Port == nil })
		for _, e := range slice.Endpoints {
			// Near answers alone are no reason to watch the Nodes.
			zone := ptr.Deref(e.Zone, "")
			if byZone {
				zone = b.endpointZone(e)
				zones.add(zone)
			}
			if !evenUnready && !ready(e) {
				continue
			}
			label, items := b.endpointTargets(e, endpointsType)
			if len(items) == 0 {
				continue
			}
			if !b.countTargets(len(items)) {
				return layout{}
			}
			if label != "" {
				named = append(named, endpoint{label: label, items: items})
			}
			// The endpoint joins the pool only if it passes the checks below.
			withOwn := pooled.with(items)
			if withOwn.fault != nil {
				b.warn(claim.Problemf(v1alpha1.CauseTargetsDropped, "an endpoint is left out: %v", withOwn.fault))
				continue
			}
			if endpointsType != "" {
				// A Node's address leaves the shared names, but stays its endpoint's own.
				if n := b.nodeOf(e); n != nil && (!usable(n) || !evenUnready && !nodeReady(n)) {
					continue
				}
				zone = b.endpointZone(e)
			}
			pooled = withOwn
			if located.add(zone, items...); byZone {
				zones.add(zone, items...)
			}
			// Endpoints times ports can be huge, and past maxDerived no SRV record is made anyway.
			for _, p := range ports[:min(len(ports), maxDerived+1-serverCount)] {
				labels := srvLabels(*p.Name, ptr.Deref(p.Protocol, ""))
				servers[labels] = append(servers[labels], server{label, *p.Port})
				serverCount++
			}
		}
	}

	l := layout{targets: pooled.sorted(), ports: sortedPorts(servers)}
	if b.mayBeNear() {
		l.targets = located.mark(l.targets)
	}
	l.noTargetReason = "the Service has no ready endpoint with one"
	l.endpoints = append(mergeByLabel(named), zones.names(l.targets)...)
	return l
}

func countEndpoints(all []*discoveryv1.EndpointSlice) (n int) {
	for _, slice := range all {
		n += len(slice.Endpoints)
	}
	return n
}

// mergeByLabel sorts endpoints, and makes one of those that have the same host name, as the two
// addresses of a dual-stack Pod do.
func mergeByLabel(named []endpoint) []endpoint {
	slices.SortFunc(named, func(a, b endpoint) int { return cmp.Compare(a.label, b.label) })
	merged := named[:0]
	for _, e := range named {
		if last := len(merged) - 1; last >= 0 && merged[last].label == e.label {
			merged[last].items = append(merged[last].items, e.items...)
		} else {
			e.items = slices.Clip(e.items) // They are the EndpointSlice's, so an append must copy them.
			merged = append(merged, e)
		}
	}
	return merged
}

// ready takes an unknown state for ready, as the EndpointSlice API asks.
func ready(e discoveryv1.Endpoint) bool {
	return ptr.Deref(e.Conditions.Ready, true) && !ptr.Deref(e.Conditions.Terminating, false)
}

// endpointTargets returns an endpoint's host name, if it has one, and its targets.
func (b *builder) endpointTargets(e discoveryv1.Endpoint, endpointsType string) (label string, items []string) {
	label = ptr.Deref(e.Hostname, "")
	if b.options.ReadPods && e.TargetRef != nil {
		p := read[*corev1.Pod](b, KindPod, b.Object.Namespace, e.TargetRef.Name)
		if p == nil {
			return "", nil
		}
		label = cmp.Or(label, p.Spec.Hostname)
		if override := b.borrowOverride(p); len(override) > 0 {
			return label, override
		}
	}
	if endpointsType == "" {
		return label, e.Addresses
	}
	switch n := b.nodeOf(e); {
	case n == nil:
		return "", nil
	case endpointsType == nodeExternalIP:
		return label, publicAddresses(n, b.options.ExposeInternalIPv6)
	default:
		// This is how the kubelet chooses a Pod's hostIP.
		items = firstOf(addresses(n, corev1.NodeInternalIP), addresses(n, corev1.NodeExternalIP))
		return label, items[:min(1, len(items))]
	}
}

func srvLabels(name string, protocol corev1.Protocol) string {
	return "_" + name + "._" + strings.ToLower(string(cmp.Or(protocol, corev1.ProtocolTCP)))
}

func sortedPorts(servers map[string][]server) []port {
	var ports []port
	for _, labels := range slices.Sorted(maps.Keys(servers)) {
		ports = append(ports, port{labels, servers[labels]})
	}
	return ports
}
