package source_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/zonesmith/zonesmith/internal/core/source"
)

func TestIngresses(t *testing.T) {
	ingress := func(annotations, class string) string {
		return fmt.Sprintf(`Ingress web {annotations: {ed/hostname: c.test, %s}, spec: {rules: [{host: a.test}, {}], tls: [{hosts: [a.test, b.test]}], %s}, `+
			`status: {loadBalancer: {ingress: [{hostname: lb.net}]}}}`, annotations, class)
	}
	const spec, annotated = "a.test CNAME lb.net.; b.test CNAME lb.net.", "c.test CNAME lb.net."
	public := source.Options{IngressClasses: []string{"public"}}
	run(t, []example{
		{rule: "rules, TLS and the annotation", object: ingress("", ""), want: annotated + "; " + spec},
		{rule: "defined hosts only", object: ingress("ed/ingress-hostname-source: Defined-Hosts-Only", ""), want: spec},
		{rule: "annotation only", object: ingress("ed/ingress-hostname-source: annotation-only", ""), want: annotated},
		{rule: "a typo takes nothing down", object: ingress("ed/ingress-hostname-source: x", ""), want: annotated + "; " + spec + "; warning InvalidAnnotation"},
		{rule: "class by annotation", object: ingress("kubernetes.io/ingress.class: public", ""), options: public, want: annotated + "; " + spec},
		{rule: "the field wins", object: ingress("kubernetes.io/ingress.class: public", "ingressClassName: private"), options: public},
		{rule: "no class is not that class", object: ingress("", ""), options: public},
	})
}

func TestNodesAndPods(t *testing.T) {
	const status = `status: {podIP: 10.0.0.1, podIPs: [{ip: 10.0.0.1}, {ip: "fd01::1"}]`
	run(t, []example{
		{rule: "a Node's external address", object: node(1, "192.0.2.1", ""), want: "n1 A 192.0.2.1"},
		{rule: "or else its internal ones", object: node(1, "nonsense", ""), want: "n1 A 172.16.0.1; n1 AAAA fd00::1"},
		{rule: "a cordoned Node has no name", object: node(1, "192.0.2.1", "spec: {unschedulable: true}")},
		{rule: "a Node with no address waits", object: `Node /n1 {}`, want: "n1"},
		{rule: "a template replaces its name", object: node(1, "192.0.2.1", ""), template: "{{.Name}}.nodes.test", want: "n1.nodes.test A 192.0.2.1"},
		{
			rule: "a Pod's names lead to its Node, or to itself", among: []string{node(1, "192.0.2.1", "")},
			object: `Pod p {annotations: {ed/hostname: out.test, ed/internal-hostname: in.test}, spec: {nodeName: n1}, ` + status + `}}`,
			want:   "out.test A 192.0.2.1; out.test AAAA fd00::1; in.test A 10.0.0.1; in.test AAAA fd01::1",
		},
		{rule: "a finished Pod has none", object: `Pod p {annotations: {ed/internal-hostname: in.test}, ` + status + `, phase: Succeeded}}`},
	})
	for annotations, want := range map[string]bool{"": true, `zs/shared: "false"`: false} {
		pod := `Pod p {annotations: {ed/internal-hostname: in.test, ` + annotations + `}}`
		if got := claimOf(t, inventoryOf(t, source.Options{}, pod), pod).Shared; got != want {
			t.Errorf("with %q a Pod pools its targets: %t, want %t", annotations, got, want)
		}
	}
}

func TestDNSNames(t *testing.T) {
	records := func(records string) string {
		return `DNSName n {spec: {hostnames: [a.test], records: [` + records + `]}}`
	}
	const named = `DNSName n {spec: {hostnames: ["a.test; B.test."], serviceRef: {name: db}}}`
	run(t, []example{
		{rule: "the Service's annotations count", object: named, among: []string{db(`ed/ttl: "30", ed/target: 192.0.2.9`, "")}, want: "a.test A 192.0.2.9 ttl=30; b.test A 192.0.2.9 ttl=30"},
		{
			rule: "the DNSName's own win", among: []string{db(`zs/ttl: "30", zs/target: 192.0.2.9, zs/skip: "true"`, "")},
			object: `DNSName n {annotations: {ed/target: 192.0.2.8, zs/skip: "false"}, spec: {hostnames: [a.test], serviceRef: {name: db}, ttl: 1m}}`,
			want:   "a.test A 192.0.2.8 ttl=60",
		},
		{rule: "a Service of another namespace is none", object: named, among: []string{`Service other/db {spec: {type: LoadBalancer}}`}, want: "a.test NoAddress; b.test NoAddress"},
		{rule: "one that opts out is not named", object: named, among: []string{db(`zs/skip: ""`, "type: LoadBalancer")}, want: "a.test NoAddress; b.test NoAddress"},
		{rule: "nor is a cluster IP", object: named, among: []string{db("", "clusterIP: 10.96.0.1")}, want: "a.test NoAddress; b.test NoAddress"},
		{
			rule: "unless it says internal", object: `DNSName n {spec: {hostnames: [a.test], serviceRef: {name: db, internal: true}}}`,
			among: []string{db("", "clusterIP: 10.96.0.1")}, want: "a.test A 10.96.0.1",
		},
		{
			rule: "records are spelled one way", object: records(`{type: MX, values: ["10  MX.net"]}, {type: AAAA, values: ["FD00:0::1"]}, {type: MX, values: ["5 a.net."]}`),
			want: "a.test AAAA fd00::1; a.test MX 10 mx.net. 5 a.net.",
		},
		{rule: "text stays text", object: records(`{type: TXT, values: ["a \"b\"; \\ (c)\n$INCLUDE x"]}`), want: `a.test TXT "a \"b\"; \\ (c)\010$INCLUDE x"`},
		{rule: "quoted text is as in a zone file", object: records(`{type: TXT, values: ['"a" "b"']}`), want: `a.test TXT "a" "b"`},
		{rule: "long text is split", object: records(`{type: TXT, values: [` + strings.Repeat("k", 256) + `]}`), want: `a.test TXT "` + strings.Repeat("k", 255) + `" "k"`},
		{rule: "an address of the wrong family", object: records(`{type: A, values: [192.0.2.1, "fd00::1"]}`), want: "a.test InvalidTarget"},
		{rule: "an address is never CNAME data", object: records(`{type: CNAME, values: [192.0.2.1]}`), want: "a.test InvalidTarget"},
		{rule: "a CNAME has one target", object: records(`{type: CNAME, values: [b.net, a.net]}`), want: "a.test CNAME a.net.; warning TargetsDropped"},
	})
}

func TestDNSEndpoints(t *testing.T) {
	endpoints := func(items string) string { return `DNSEndpoint e {spec: {endpoints: [` + items + `]}}` }
	const good = `{dnsName: b.test, recordType: A, targets: [192.0.2.2]}`
	run(t, []example{
		{
			rule: "each type has its TTL", want: `a.test A 192.0.2.1 192.0.2.2 ttl=60; a.test TXT "x"`,
			object: endpoints(`{dnsName: a.test, recordType: A, recordTTL: 60, targets: [192.0.2.1]}, {dnsName: A.test., recordType: TXT, targets: [x]}, ` +
				`{dnsName: a.test, recordType: A, targets: [192.0.2.2]}`),
		},
		{
			rule: "set identifiers and aliases", want: "a.test CNAME x.net. id=blue alias; a.test CNAME z.net. id=green",
			object: endpoints(`{dnsName: a.test, recordType: A, setIdentifier: blue, targets: [x.net], providerSpecific: [{name: alias, value: "true"}]}, ` +
				`{dnsName: a.test, recordType: CNAME, setIdentifier: green, targets: [z.net]}`),
		},
		{
			rule: "a bad item hurts only its name", want: "a.test InvalidTarget; InvalidName; c.test NoAddress; b.test A 192.0.2.2",
			object: endpoints(`{dnsName: a.test, recordType: SSHFP, targets: [x]}, {recordType: A, targets: [192.0.2.1]}, {dnsName: c.test, recordType: A}, ` + good),
		},
		{rule: "a field of the wrong JSON type hurts only its item", object: endpoints(`{dnsName: a.test, targets: 5}, ` + good), want: "a.test InvalidTarget; b.test A 192.0.2.2"},
		{
			rule: "a bad item leaves the other types of its name", want: "a.test A 192.0.2.1; a.test InvalidTarget; a.test InvalidSetting",
			object: endpoints(`{dnsName: a.test, recordType: A, targets: [192.0.2.1]}, {dnsName: a.test, recordType: MX, targets: [no number]}, ` +
				`{dnsName: a.test, recordType: TXT, targets: [x], providerSpecific: [{name: aws/weight, value: heavy}]}`),
		},
		{rule: "no spec asks for nothing", object: `DNSEndpoint e {}`},
	})
}
