package source_test

import (
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/source"
)

func parseReading(t *testing.T, spec string) (*source.Reading, error) {
	t.Helper()
	zone := &v1alpha1.DNSZone{ObjectMeta: metav1.ObjectMeta{Name: "zone"}}
	if err := yaml.UnmarshalStrict([]byte("{"+spec+"}"), &zone.Spec); err != nil {
		t.Fatal(err)
	}
	return source.ParseReading(zone, "test")
}

// inZone returns a claim as one zone sees it.
func inZone(c claim.Claim, zone string) claim.Claim {
	all := c.Requests
	c.Requests = nil
	for i := range all {
		if r := all[i].In(zone); r != nil {
			c.Requests = append(c.Requests, *r)
		}
	}
	return c
}

func TestAZoneReadsObjectsItsOwnWay(t *testing.T) {
	const (
		status  = `status: {loadBalancer: {ingress: [{ip: 192.0.2.1}, {ip: 10.0.0.1}]}}`
		service = `Service web {labels: {tier: public}, annotations: {ed/hostname: a.test, my.org/hostname: b.test}, spec: {type: LoadBalancer}, ` + status + `}`
		ingress = `Ingress web {annotations: {ed/hostname: c.test}, spec: {ingressClassName: inner, rules: [{host: a.test}], tls: [{hosts: [b.test]}]}, ` + status + `}`
		pending = `Service web {annotations: {ed/hostname: a.test}, spec: {type: LoadBalancer}}`
		both    = " A 10.0.0.1 192.0.2.1"
	)
	for _, c := range []struct{ spec, object, want string }{
		{`select: {kinds: [service], namespaces: [shop], labelSelector: {matchLabels: {tier: public}}, serviceTypes: [LoadBalancer]}`, service, "a.test" + both},
		{`select: {kinds: [ingress]}`, service, ""},
		{`select: {namespaces: [blog]}`, service, ""},
		{`select: {labelSelector: {matchLabels: {tier: private}}}`, service, ""},
		{`select: {annotationSelector: {matchExpressions: [{key: my.org/hostname, operator: DoesNotExist}]}}`, service, ""},
		{`select: {serviceTypes: [NodePort]}`, service, ""},
		{`select: {ingressClasses: [outer]}`, service, "a.test" + both},
		{`select: {ingressClasses: [outer]}`, ingress, ""},
		{`select: {ingressHosts: [TLS]}`, ingress, "b.test" + both},
		{`select: {ignoreHostnameAnnotation: true, excludeDomains: [B.test., .a.test]}`, ingress, "a.test" + both},
		{`select: {nameRegex: '^[ab]\.', excludeNameRegex: '^a'}`, ingress, "b.test" + both},
		{`select: {annotationPrefix: my.org/}`, service, "b.test" + both},
		{`nameTemplate: '{{.Name}}.test', combineNameTemplate: true`, service, "a.test" + both + "; web.test" + both},
		{`nameTemplate: '{{.Name}}.test', select: {ignoreHostnameAnnotation: true}`, service, "web.test" + both},

		{`targets: {excludeCIDRs: [10.0.0.0/8]}`, service, "a.test A 192.0.2.1"},
		{`targets: {includeCIDRs: [10.0.0.0/8]}`, service, "a.test A 10.0.0.1"},
		{`targets: {includeCIDRs: [172.16.0.0/12]}`, service, "a.test TargetsExcluded"},
		{`targets: {default: [lb.example.net]}`, service, "a.test" + both},
		{`targets: {default: [lb.example.net]}`, pending, "a.test CNAME lb.example.net."},
		{`targets: {default: [192.0.2.9], replace: true}`, service, "a.test A 192.0.2.9"},
		{`targets: {clusterIPs: true}`, `Service web {annotations: {ed/hostname: a.test}, spec: {clusterIP: 10.96.0.1}}`, "a.test A 10.96.0.1"},
		{`targets: {excludeCIDRs: [10.0.0.0/8]}`, `DNSEndpoint web {spec: {endpoints: [{dnsName: a.test, recordType: A, targets: [10.0.0.1, 192.0.2.1]}]}}`, "a.test A 192.0.2.1"},
	} {
		reading, err := parseReading(t, c.spec)
		if err != nil {
			t.Fatalf("%s: %v", c.spec, err)
		}
		inventory := inventoryOf(t, source.Options{}, c.object)
		plain := strings.Join(spell(claimOf(t, inventory, c.object)), "; ")
		inventory.SetReadings([]*source.Reading{reading})
		whole := claimOf(t, inventory, c.object)
		if got := strings.Join(spell(inZone(whole, "zone")), "; "); got != c.want {
			t.Errorf("%s: got %q, want %q", c.spec, got, c.want)
		}
		if got := strings.Join(spell(inZone(whole, "other")), "; "); got != plain && !strings.Contains(c.spec, "combine") {
			t.Errorf("%s: another zone gets %q, want %q", c.spec, got, plain)
		}
	}
}

func TestABadSelectOrTargetsNamesItsField(t *testing.T) {
	for spec, want := range map[string]string{
		`select: {nameRegex: "("}`:                        "spec.select.nameRegex",
		`select: {excludeDomains: ["a b"]}`:               "spec.select.excludeDomains[0]",
		`select: {gateways: [gw]}`:                        "write NAMESPACE/NAME",
		`select: {labelSelector: {matchLabels: {"": a}}}`: "spec.select.labelSelector",
		`targets: {excludeCIDRs: [ten]}`:                  "spec.targets.excludeCIDRs",
		`targets: {default: ["http://lb"]}`:               "spec.targets.default",
		`targets: {replace: true}`:                        "it needs default",
	} {
		if _, err := parseReading(t, spec); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: the error is %v, want one with %q", spec, err, want)
		}
	}
}
