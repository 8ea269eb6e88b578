package nlb

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	elbtypes "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/zonesmith/zonesmith/internal/nodes/cloud"
)

const annotationPrefix = "service.beta.kubernetes.io/aws-load-balancer-"

// annotations reads those of a Service by what follows annotationPrefix. It keeps the first
// bad value as err, and knows which keys nothing has asked for.
type annotations struct {
	values map[string]string
	read   sets.Set[string]
	err    error
}

func newAnnotations(values map[string]string) *annotations {
	return &annotations{values: values, read: sets.New[string]()}
}

// text takes an empty value for none.
func (a *annotations) text(key string) (value string, present bool) {
	a.read.Insert(key)
	value = strings.TrimSpace(a.values[annotationPrefix+key])
	return value, value != ""
}

func (a *annotations) reject(key, value, remedy string) {
	a.err = cmp.Or(a.err, cloud.Refuse("%s%s has %.80q; %s", annotationPrefix, key, value, remedy))
}

func (a *annotations) unread() (warnings []string) {
	for _, full := range slices.Sorted(maps.Keys(a.values)) {
		if key, ours := strings.CutPrefix(full, annotationPrefix); ours && !a.read.Has(key) {
			warnings = append(warnings, "aws-load-balancer-"+key+" is not read")
		}
	}
	return warnings
}

func (a *annotations) boolean(key string) (value, present bool) {
	text, present := a.text(key)
	value, err := strconv.ParseBool(text)
	if present && err != nil {
		a.reject(key, text, "give true or false")
	}
	return value, present
}

func (a *annotations) number(key string, usual, least, most int32) int32 {
	text, present := a.text(key)
	if !present {
		return usual
	}
	n, err := strconv.ParseInt(text, 10, 32)
	if err != nil || int32(n) < least || int32(n) > most {
		a.reject(key, text, "give a whole number from "+strconv.Itoa(int(least))+" to "+strconv.Itoa(int(most)))
	}
	return int32(n)
}

// scheme is internal unless the Service says otherwise, so that nothing is public by accident.
func (a *annotations) scheme() elbtypes.LoadBalancerSchemeEnum {
	text, present := a.text("scheme")
	if !present {
		if internal, present := a.boolean("internal"); present && !internal {
			return elbtypes.LoadBalancerSchemeEnumInternetFacing
		}
		return elbtypes.LoadBalancerSchemeEnumInternal
	}
	scheme := elbtypes.LoadBalancerSchemeEnum(strings.ToLower(text))
	if !slices.Contains(scheme.Values(), scheme) {
		a.reject("scheme", text, "give internal or internet-facing")
	}
	return scheme
}

var tagText = regexp.MustCompile(`^[\p{L}\p{Z}\p{N}_.:/=+@-]*$`)

// maxExtraTags leaves two of AWS's 50 for the owner's.
const maxExtraTags = 48

func (a *annotations) tags() tags {
	const annotation = "additional-resource-tags"
	text, _ := a.text(annotation)
	parsed := tags{}
	for pair := range strings.SplitSeq(text, ",") {
		key, value, _ := strings.Cut(pair, "=")
		key, value = strings.TrimSpace(key), strings.TrimSpace(value)
		reserved := func(prefix string) bool { return strings.HasPrefix(strings.ToLower(key), prefix) }
		switch {
		case strings.TrimSpace(pair) == "":
		case key == "" || !tagText.MatchString(key+value) || utf8.RuneCountInString(key) > 128 || utf8.RuneCountInString(value) > 256:
			a.reject(annotation, pair, "give KEY=VALUE, of up to 128 and 256 letters, digits, spaces and _.:/=+-@")
		// These say who owns a resource, to us and to AWS's own controllers.
		case slices.ContainsFunc([]string{"aws:", "kubernetes.io/", "zonesmith.dev/", "elbv2.k8s.aws/", "service.k8s.aws/", "ingress.k8s.aws/"}, reserved):
			a.reject(annotation, key, "that key is reserved, so choose another")
		default:
			parsed[key] = value
		}
	}
	if len(parsed) > maxExtraTags {
		a.reject(annotation, text, "give at most "+strconv.Itoa(maxExtraTags)+" tags")
	}
	return parsed
}

// healthCheck is a target group's. The path is empty for TCP, and times are in seconds.
type healthCheck struct {
	protocol                              elbtypes.ProtocolEnum
	port, path                            string
	interval, timeout, healthy, unhealthy int32
}

const (
	trafficPort = "traffic-port"
	// kubeProxyPort answers at /healthz while the Node forwards traffic.
	kubeProxyPort = "10256"
)

var validPath = regexp.MustCompile(`^/[!-~]{0,1000}$`)

func (a *annotations) healthCheck(svc *corev1.Service, carried elbtypes.ProtocolEnum) healthCheck {
	c := healthCheck{
		protocol:  elbtypes.ProtocolEnumHttp,
		path:      "/healthz",
		interval:  a.number("healthcheck-interval", 10, 5, 300),
		healthy:   a.number("healthcheck-healthy-threshold", 2, 2, 10),
		unhealthy: a.number("healthcheck-unhealthy-threshold", 2, 2, 10),
	}
	c.timeout = a.number("healthcheck-timeout", min(6, c.interval-1), 2, min(120, c.interval))
	if svc.Spec.ExternalTrafficPolicy == corev1.ServiceExternalTrafficPolicyLocal {
		// Only this port tells which Nodes have a Pod. Annotations for another go unread.
		c.port = strconv.Itoa(int(svc.Spec.HealthCheckNodePort))
		return c
	}

	protocol, hasProtocol := a.text("healthcheck-protocol")
	port, hasPort := a.text("healthcheck-port")
	if carried == elbtypes.ProtocolEnumUdp && (!hasPort || port == trafficPort) {
		// AWS has no check for UDP, and nothing takes TCP on this node port.
		c.port = kubeProxyPort
		return c
	}
	c.port = trafficPort
	if hasPort && port != trafficPort {
		c.port = strconv.Itoa(int(a.number("healthcheck-port", 0, 1, 65535)))
	}
	c.protocol, c.path = elbtypes.ProtocolEnum(strings.ToUpper(protocol)), ""
	switch {
	case !hasProtocol || c.protocol == elbtypes.ProtocolEnumTcp:
		c.protocol = elbtypes.ProtocolEnumTcp
	case c.protocol == elbtypes.ProtocolEnumHttp || c.protocol == elbtypes.ProtocolEnumHttps:
		path, _ := a.text("healthcheck-path")
		if c.path = cmp.Or(path, "/"); !validPath.MatchString(c.path) {
			a.reject("healthcheck-path", path, "give a path such as /healthz")
		}
	default:
		a.reject("healthcheck-protocol", protocol, "give TCP, HTTP or HTTPS")
	}
	return c
}
