package source_test

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/zonesmith/zonesmith/internal/core/source"
)

// db is the Service db, named db.test.
func db(annotations, spec string) string {
	return fmt.Sprintf(`Service db {annotations: {zs/hostname: db.test, %s}, spec: {%s}, status: {loadBalancer: {ingress: [{ip: 192.0.2.1}]}}}`, annotations, spec)
}

func TestServices(t *testing.T) {
	const dualStack = `clusterIP: 10.96.0.1, clusterIPs: [10.96.0.1, "fd00::1"]`
	balanced := db("", "type: LoadBalancer")
	run(t, []example{
		{rule: "externalIPs win over a balancer's status", object: db("", "type: LoadBalancer, externalIPs: [192.0.2.9]"), want: "db.test A 192.0.2.9"},
		{
			rule: "an internal name has both cluster IPs", object: db("ed/internal-hostname: in.test", "type: LoadBalancer, "+dualStack),
			want: "db.test A 192.0.2.1; in.test A 10.96.0.1; in.test AAAA fd00::1",
		},
		{rule: "a cluster IP is not published by accident", object: db("", dualStack+", externalIPs: [192.0.2.9]"), want: "db.test NoAddress"},
		{rule: "a name under both keys is internal", object: db("zs/internal-hostname: db.test", "clusterIP: 10.96.0.1"), want: "db.test A 10.96.0.1"},
		{
			rule: "unless the flag says so", object: db("", dualStack), options: source.Options{PublishInternalServices: true},
			want: "db.test A 10.96.0.1; db.test AAAA fd00::1",
		},
		{rule: "target serves any type", object: db("zs/target: 192.0.2.9", dualStack), want: "db.test A 192.0.2.9"},
		{rule: "ExternalName is a CNAME", object: db("", "type: ExternalName, externalName: db.example.net."), want: "db.test CNAME db.example.net."},
		{rule: "or an address", object: db("", "type: ExternalName, externalName: 192.0.2.9"), want: "db.test A 192.0.2.9"},
		{rule: "or its externalIPs", object: db("", "type: ExternalName, externalName: a.net, externalIPs: [192.0.2.8]"), want: "db.test A 192.0.2.8"},
		{
			rule: "set-identifier and alias", object: db(`ed/set-identifier: Blue, ed/alias: "true", ed/target: lb.net`, ""),
			want: "db.test CNAME lb.net. id=Blue alias",
		},
		{rule: "addresses are no alias", object: db(`ed/alias: "true"`, "type: LoadBalancer"), want: "db.test A 192.0.2.1"},
		{rule: "a set identifier is plain text", object: db(`ed/set-identifier: "a\nb"`, "type: LoadBalancer"), want: "db.test Unsupported"},

		{rule: "type filter", object: balanced, options: source.Options{ServiceTypes: []corev1.ServiceType{"NodePort"}}},
		{rule: "namespace filter", object: balanced, options: source.Options{Filter: source.Filter{Namespaces: []string{"other"}}}},
		{rule: "label filter", object: balanced, options: source.Options{Filter: source.Filter{Labels: labels.Set{"a": "b"}.AsSelector()}}},
		{rule: "annotation filter", object: balanced, options: source.Options{Filter: source.Filter{Annotations: labels.Set{"a": "b"}.AsSelector()}}},
		{
			rule: "filters that match", object: db("a: b", "type: LoadBalancer"), want: "db.test A 192.0.2.1",
			options: source.Options{Filter: source.Filter{Namespaces: []string{"shop"}, Annotations: labels.Set{"a": "b"}.AsSelector()}},
		},
	})
}

func TestHeadlessServices(t *testing.T) {
	headless := db("", "clusterIP: None")
	three := []string{slice("a", "", `{addresses: [10.0.0.1], hostname: db-0}, `+
		`{addresses: [10.0.0.2], hostname: db-1, conditions: {ready: false}}, `+
		`{addresses: [10.0.0.3], hostname: db-2, conditions: {terminating: true}}`)}
	const all = "db.test A 10.0.0.1 10.0.0.2 10.0.0.3; db-0.db.test A 10.0.0.1; db-1.db.test A 10.0.0.2; db-2.db.test A 10.0.0.3"
	onNode := []string{node(1, "192.0.2.1", ""), slice("a", "", `{addresses: [10.0.0.1], nodeName: n1}, {addresses: [10.0.0.2], nodeName: gone}`)}
	withPods := []string{
		slice("a", "", `{addresses: [10.0.0.1], targetRef: {kind: Pod, name: p1}}, {addresses: [10.0.0.2], targetRef: {kind: Pod, name: p2}}`),
		`Pod p1 {annotations: {ed/target: 192.0.2.9}, spec: {hostname: one}}`,
		`Pod p2 {annotations: {ed/target: "http://x"}, spec: {hostname: two}}`,
	}
	long := strings.Repeat(strings.Repeat("x", 59)+".", 4) + "test"
	run(t, []example{
		{rule: "only ready endpoints", object: headless, among: three, want: "db.test A 10.0.0.1; db-0.db.test A 10.0.0.1"},
		{rule: "publishNotReadyAddresses", object: db("", "clusterIP: None, publishNotReadyAddresses: true"), among: three, want: all},
		{rule: "or the flag", object: headless, among: three, options: source.Options{PublishNotReady: true}, want: all},
		{rule: "no endpoints is no address", object: headless, want: "db.test"},
		{rule: "target suppresses the rest", object: db("zs/target: 192.0.2.9", "clusterIP: None"), among: three, want: "db.test A 192.0.2.9"},
		{
			rule: "slices of both families are pooled, and those of host names left out", object: headless,
			among: []string{
				slice("a", "", `{addresses: [10.0.0.1, 10.0.0.9], hostname: x}, {addresses: [10.0.0.2]}`),
				slice("b", "", `{addresses: ["fd00::1"], hostname: x}`),
				slice("c", "addressType: FQDN", `{addresses: [db.example.net], hostname: z}`),
				slice("other/d", "", `{addresses: [10.0.0.7]}`),
			},
			want: "db.test A 10.0.0.1 10.0.0.2; db.test AAAA fd00::1; x.db.test A 10.0.0.1; x.db.test AAAA fd00::1",
		},
		{
			rule: "named ports get SRV records", object: headless,
			among: []string{slice("a", "ports: [{name: sql, port: 5432}, {name: dns, port: 53, protocol: UDP}, {name: s1, port: 9, protocol: SCTP}, {port: 1}]",
				`{addresses: [10.0.0.1], hostname: x}`), slice("b", "ports: [{name: sql, port: 5433}]", `{addresses: [10.0.0.2]}`)},
			want: "db.test A 10.0.0.1 10.0.0.2; x.db.test A 10.0.0.1; _dns._udp.db.test SRV 0 50 53 x.db.test.; " +
				"_s1._sctp.db.test SRV 0 50 9 x.db.test.; _sql._tcp.db.test SRV 0 50 5432 x.db.test. 0 50 5433 db.test.",
		},
		{rule: "NodeExternalIP", object: db("ed/endpoints-type: NodeExternalIP", "clusterIP: None"), among: onNode, want: "db.test A 192.0.2.1"},
		{rule: "HostIP", object: db("ed/endpoints-type: HostIP", "clusterIP: None"), among: onNode, want: "db.test A 172.16.0.1"},
		{rule: "HostIP by flag", object: headless, among: onNode, options: source.Options{PublishHostIP: true}, want: "db.test A 172.16.0.1"},
		{rule: "Pods are not read by default", object: headless, among: withPods, want: "db.test A 10.0.0.1 10.0.0.2"},
		{
			rule: "one Pod's bad target hurts only its name", object: headless, among: withPods, options: source.Options{ReadPods: true},
			want: "db.test A 192.0.2.9; one.db.test A 192.0.2.9; two.db.test InvalidTarget; warning TargetsDropped",
		},
		{
			rule: "nothing is made from a wildcard", object: `Service db {annotations: {zs/hostname: "*.db.test"}, spec: {clusterIP: None}}`, among: three,
			want: "*.db.test A 10.0.0.1",
		},
		{
			rule: "an endpoint's name that is too long is refused alone", object: `Service db {annotations: {zs/hostname: ` + long + `}, spec: {clusterIP: None}}`,
			among: []string{slice("a", "", `{addresses: [10.0.0.1], hostname: far-too-long}, {addresses: [10.0.0.2], hostname: ok}`)},
			want:  long + " A 10.0.0.1 10.0.0.2; InvalidName; ok." + long + " A 10.0.0.2",
		},
	})
}

func TestNodePortServices(t *testing.T) {
	nodes := []string{
		node(1, "192.0.2.1", ""), node(2, "", ""), node(3, "192.0.2.3", "spec: {unschedulable: true}"),
		`Node /n4 {status: {addresses: [{type: ExternalIP, address: 192.0.2.4}]}}`,
	}
	local := db("zs/access: private", "type: NodePort, externalTrafficPolicy: Local")
	on := func(endpoints string) []string { return append([]string{slice("a", "", endpoints)}, nodes...) }
	const ending = `{addresses: [10.0.0.2], nodeName: n2, conditions: {ready: false, serving: true, terminating: true}}`
	run(t, []example{
		{rule: "public addresses of ready Nodes", object: db("", "type: NodePort"), among: nodes, want: "db.test A 192.0.2.1"},
		{rule: "private ones if there are no others", object: db("", "type: NodePort"), among: nodes[1:], want: "db.test A 172.16.0.2; db.test AAAA fd00::2"},
		{rule: "of the Service's family", object: db("", "type: NodePort, ipFamilies: [IPv4]"), among: nodes[1:], want: "db.test A 172.16.0.2"},
		{rule: "in which none may be public", object: db("", "type: NodePort, ipFamilies: [IPv6]"), among: nodes, want: "db.test AAAA fd00::1 fd00::2"},
		{rule: "unless access is public", object: db("ed/access: public", "type: NodePort"), among: nodes[1:], want: "db.test"},
		{rule: "a mistyped access warns", object: db("ed/access: pubic", "type: NodePort"), among: nodes, want: "db.test A 192.0.2.1; warning InvalidAnnotation"},
		{
			rule: "internal IPv6 by flag", object: db("", "type: NodePort"), among: nodes, options: source.Options{ExposeInternalIPv6: true},
			want: "db.test A 192.0.2.1; db.test AAAA fd00::1 fd00::2",
		},
		{
			rule: "SRV records have the Service's name", among: nodes,
			object: db("", "type: NodePort, ports: [{name: a, nodePort: 30001}, {name: b, nodePort: 30002}, {nodePort: 30003, protocol: UDP}]"),
			want:   "db.test A 192.0.2.1; _db._tcp.db.test SRV 0 50 30001 db.test. 0 50 30002 db.test.; _db._udp.db.test SRV 0 50 30003 db.test.",
		},
		{rule: "Local prefers ready endpoints", object: local, among: on(`{addresses: [10.0.0.1], nodeName: n1}, ` + ending), want: "db.test A 172.16.0.1; db.test AAAA fd00::1"},
		{
			rule: "then those that still serve", object: local, among: on(`{addresses: [10.0.0.1], nodeName: n1, conditions: {ready: false}}, ` + ending),
			want: "db.test A 172.16.0.2; db.test AAAA fd00::2",
		},
		{rule: "but never a Node that is not ready", object: local, among: on(`{addresses: [10.0.0.1], nodeName: n4}`), want: "db.test"},
	})
}
