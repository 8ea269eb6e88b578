package nlb

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/zonesmith/zonesmith/internal/nodes/cloud"
)

const web = "ports: [{port: 80, nodePort: 30080}]"

// service takes the fields of a spec in YAML, and annotations as KEY=VALUE without their prefix.
func service(name, spec string, annotations ...string) *corev1.Service {
	svc := &corev1.Service{}
	check(yaml.UnmarshalStrict([]byte("{"+spec+"}"), &svc.Spec))
	svc.Namespace, svc.Name, svc.Annotations = "shop", name, map[string]string{}
	for _, pair := range annotations {
		key, value, _ := strings.Cut(pair, "=")
		svc.Annotations[annotationPrefix+key] = value
	}
	return svc
}

func manyPorts(n int) string {
	var ports []string
	for i := range n {
		ports = append(ports, fmt.Sprintf("{port: %d, nodePort: %d}", i+1, 30000+i))
	}
	return "ports: [" + strings.Join(ports, ",") + "]"
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct{ spec, annotation, want string }{
		{"ports: [{port: 80, nodePort: 30080, protocol: SCTP}]", "", "port 80 is SCTP"},
		{"ports: [{port: 80}]", "", "allocateLoadBalancerNodePorts"},
		{"ports: [{port: 53, nodePort: 30053}, {port: 53, nodePort: 30054, protocol: UDP}]", "", "the same nodePort"},
		{manyPorts(51), "", "at most 50 ports"},
		{manyPorts(30) + ", loadBalancerSourceRanges: [10.0.0.0/8, 192.0.2.0/24]", "", "need 62 rules"},
		{web + ", ipFamilies: [IPv6]", "", "only over IPv4"},
		{web + ", loadBalancerIP: 192.0.2.1", "", "remove loadBalancerIP"},
		{web + ", sessionAffinity: ClientIP", "", "sessionAffinity"},
		{web + ", loadBalancerSourceRanges: ['::/0']", "", "all source ranges are IPv6"},
		{web + ", loadBalancerSourceRanges: [10.0.0.1]", "", `"10.0.0.1" is no CIDR`},
		{web, "name=" + strings.Repeat("a", 33), "up to 32"},
		{web, "name=internal-web", "not beginning with internal-"},
		{web, "scheme=public", "give internal or internet-facing"},
		{web, "cross-zone-load-balancing-enabled=yes", "give true or false"},
		{web, "healthcheck-interval=10s", "from 5 to 300"},
		{web, "healthcheck-timeout=11", "from 2 to 10"},
		{web, "healthcheck-protocol=udp", "give TCP, HTTP or HTTPS"},
		{web, "additional-resource-tags=zonesmith.dev/service=other/web", "reserved"},
		{web, "additional-resource-tags=team=a&b", "give KEY=VALUE"},
	} {
		_, err := parse("prod", service("web", c.spec, c.annotation))
		if _, refused := errors.AsType[cloud.Refusal](err); !refused || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.60s %s: got %v, want %q", c.spec, c.annotation, err, c.want)
		}
	}
}

func TestNamesAreStableAndFit(t *testing.T) {
	// Resources are found by their tags, but a crash relies on the next attempt's using the same names.
	if s := must(parse("prod", service("web", web))); s.name != "zs-shop-web-63bb647e76dc9d3c" {
		t.Errorf("got %s", s.name)
	}
	long := strings.Repeat("abcdef-", 8)
	seen := map[string]bool{}
	for _, c := range [][2]string{{"prod", long + "x"}, {"prod", long + "y"}, {"test", long + "x"}} {
		s := must(parse(c[0], service(c[1], "ports: [{port: 53, nodePort: 30053}, {port: 53, nodePort: 30053, protocol: UDP}]")))
		for _, name := range []string{s.name, s.targetGroupName(s.listeners[0])} {
			if !validName.MatchString(name) || seen[name] {
				t.Errorf("%s is not valid, or not unique", name)
			}
			seen[name] = true
		}
	}
}

func TestHealthChecks(t *testing.T) {
	const udp = "ports: [{port: 53, nodePort: 30053, protocol: UDP}]"
	for want, svc := range map[string]*corev1.Service{
		"{TCP traffic-port  10 6 2 2} []":   service("web", web),
		"{HTTPS 8443 /up 5 4 3 2} []":       service("web", web, "healthcheck-protocol= https", "healthcheck-port=8443", "healthcheck-path=/up", "healthcheck-interval=5", "healthcheck-healthy-threshold=3"),
		"{HTTP 10256 /healthz 10 6 2 2} []": service("web", udp),
		"{HTTP 31000 /healthz 10 6 2 2} [aws-load-balancer-healthcheck-port is not read aws-load-balancer-ssl-cert is not read]": service("web",
			udp+", externalTrafficPolicy: Local, healthCheckNodePort: 31000", "healthcheck-port=80", "ssl-cert=arn"),
	} {
		s := must(parse("prod", svc))
		if got := fmt.Sprint(s.listeners[0].check, " ", s.ignored); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestSourceRangesFromTheAnnotation(t *testing.T) {
	svc := service("web", web)
	svc.Annotations[corev1.AnnotationLoadBalancerSourceRangesKey] = "10.1.2.3/8, 2001:db8::/32"
	if s := must(parse("prod", svc)); fmt.Sprint(s.ranges) != "[10.0.0.0/8]" || len(s.ignored) != 1 {
		t.Errorf("got %v, and ignored %q", s.ranges, s.ignored)
	}
}
