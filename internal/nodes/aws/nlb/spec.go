package nlb

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strings"

	elbtypes "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"
	corev1 "k8s.io/api/core/v1"

	"github.com/zonesmith/zonesmith/internal/nodes/cloud"
)

// AWS's limits. That of rules is the default quota for a security group.
const maxListeners, maxRules, maxNameLength = 50, 60, 32

// spec is what a Service asks for, in AWS's terms.
type spec struct {
	// id is a hash of the cluster and the Service's name, which makes our names unique in an account.
	id string
	// name is the load balancer's, and named says whether an annotation chose it.
	name      string
	named     bool
	scheme    elbtypes.LoadBalancerSchemeEnum
	crossZone bool
	listeners []listener
	ranges    []netip.Prefix
	// tags include those that identify the owner.
	tags    tags
	ignored []string
}

// listener is one port of the load balancer, with its target group.
type listener struct {
	protocol       elbtypes.ProtocolEnum
	port, nodePort int32
	check          healthCheck
}

// namePrefix begins the name of each target group and security group.
const namePrefix = "zs-"

// targetGroupName holds the protocol and the port, because AWS cannot change those of a group.
func (s spec) targetGroupName(l listener) string {
	protocol := strings.ToLower(strings.ReplaceAll(string(l.protocol), "_", ""))
	return fmt.Sprintf("%s%s-%s-%d", namePrefix, s.id, protocol, l.nodePort)
}

// parse is pure. Its error is always a Refusal.
func parse(clusterID string, svc *corev1.Service) (spec, error) {
	service := svc.Namespace + "/" + svc.Name
	s := spec{id: fmt.Sprintf("%.8x", sha256.Sum256([]byte(clusterID+"/"+service)))}
	a := newAnnotations(svc.Annotations)

	s.name, s.named = a.text("name")
	if !s.named {
		readable := svc.Namespace + "-" + svc.Name
		readable = readable[:min(len(readable), maxNameLength-len(namePrefix)-len(s.id)-1)]
		s.name = namePrefix + strings.TrimRight(readable, "-") + "-" + s.id
	}
	s.scheme = a.scheme()
	s.crossZone, _ = a.boolean("cross-zone-load-balancing-enabled")
	s.tags = a.tags()
	s.tags[ClusterTagPrefix+clusterID], s.tags[serviceTag] = "owned", service

	var portsErr, rangesErr error
	s.listeners, portsErr = parsePorts(svc.Spec.Ports)
	for i, l := range s.listeners {
		s.listeners[i].check = a.healthCheck(svc, l.protocol)
	}
	s.ranges, rangesErr = s.parseRanges(svc)
	s.ignored = append(s.ignored, a.unread()...)
	if len(svc.Spec.IPFamilies) > 1 {
		s.ignored = append(s.ignored, "the load balancer has no IPv6 address")
	}
	return s, cmp.Or(portsErr, checkService(svc.Spec), rangesErr, a.err, s.checkLimits())
}

func checkService(s corev1.ServiceSpec) error {
	switch {
	case len(s.IPFamilies) > 0 && !slices.Contains(s.IPFamilies, corev1.IPv4Protocol):
		return cloud.Refuse("the load balancer reaches Nodes only over IPv4; add IPv4 to ipFamilies")
	case s.LoadBalancerIP != "":
		return cloud.Refuse("AWS chooses the load balancer's addresses; remove loadBalancerIP")
	case s.SessionAffinity == corev1.ServiceAffinityClientIP:
		return cloud.Refuse("the load balancer does not keep a client on one Node; set sessionAffinity to None")
	}
	return nil
}

var validName = regexp.MustCompile(`^[A-Za-z0-9]([A-Za-z0-9-]{0,30}[A-Za-z0-9])?$`)

func (s spec) checkLimits() error {
	switch rules := len(s.rules()); {
	case !validName.MatchString(s.name) || strings.HasPrefix(strings.ToLower(s.name), "internal-"):
		return cloud.Refuse("%sname is %.80q; give up to 32 letters, digits and inner dashes, not beginning with internal-", annotationPrefix, s.name)
	case len(s.listeners) > maxListeners:
		return cloud.Refuse("a Network Load Balancer has at most %d ports; split the Service", maxListeners)
	case rules > maxRules:
		return cloud.Refuse("the ports and source ranges need %d rules, and a security group holds %d; merge ranges, or split the Service", rules, maxRules)
	}
	return nil
}

// parsePorts joins TCP and UDP of one port, because a load balancer has one listener on a port.
func parsePorts(ports []corev1.ServicePort) (listeners []listener, _ error) {
	for _, p := range ports {
		protocol := cmp.Or(p.Protocol, corev1.ProtocolTCP)
		twin := slices.IndexFunc(listeners, func(l listener) bool { return l.port == p.Port })
		switch {
		case protocol != corev1.ProtocolTCP && protocol != corev1.ProtocolUDP:
			return nil, cloud.Refuse("port %d is %s, which a Network Load Balancer cannot carry; use TCP or UDP", p.Port, protocol)
		case p.NodePort == 0:
			return nil, cloud.Refuse("port %d has no node port to send traffic to; set allocateLoadBalancerNodePorts to true", p.Port)
		case twin < 0:
			listeners = append(listeners, listener{protocol: elbtypes.ProtocolEnum(protocol), port: p.Port, nodePort: p.NodePort})
		case listeners[twin].nodePort != p.NodePort:
			return nil, cloud.Refuse("TCP and UDP of port %d have the node ports %d and %d, and AWS sends both to one; give them the same nodePort",
				p.Port, listeners[twin].nodePort, p.NodePort)
		default:
			listeners[twin].protocol = elbtypes.ProtocolEnumTcpUdp
		}
	}
	return listeners, nil
}

// parseRanges admits everyone only if the Service names no range at all.
func (s *spec) parseRanges(svc *corev1.Service) (ranges []netip.Prefix, _ error) {
	texts := svc.Spec.LoadBalancerSourceRanges
	if annotated := strings.TrimSpace(svc.Annotations[corev1.AnnotationLoadBalancerSourceRangesKey]); len(texts) == 0 {
		texts = strings.Split(cmp.Or(annotated, "0.0.0.0/0"), ",")
	}
	for _, text := range texts {
		switch prefix, err := netip.ParsePrefix(strings.TrimSpace(text)); {
		case err != nil:
			return nil, cloud.Refuse("the source range %.80q is no CIDR; give one such as 192.0.2.0/24", text)
		case prefix.Addr().Is6():
			s.ignored = append(s.ignored, "the source range "+prefix.String()+" is IPv6")
		default:
			// EC2 stores a range without its host bits, and would differ from it for ever.
			ranges = append(ranges, prefix.Masked())
		}
	}
	if len(ranges) == 0 {
		return nil, cloud.Refuse("all source ranges are IPv6, and the load balancer has only IPv4; add an IPv4 range")
	}
	return ranges, nil
}
