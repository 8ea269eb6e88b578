package source_test

import (
	"fmt"
	"testing"
)

// placed is a ready Node in an availability zone, at 192.0.2.N.
func placed(n int, zone, labels, more string) string {
	return node(n, fmt.Sprint("192.0.2.", n), fmt.Sprintf("labels: {topology.kubernetes.io/zone: %q, %s}, %s", zone, labels, more))
}

const excluded = `node.kubernetes.io/exclude-from-external-load-balancers: ""`

const cordoned = "spec: {unschedulable: true}"

func TestExcludedNodesServeWhenNoOtherDoes(t *testing.T) {
	nodePort, local := db("", "type: NodePort"), db("", "type: NodePort, externalTrafficPolicy: Local")
	controlPlane, worker := placed(1, "a", excluded, ""), placed(2, "a", "", "")
	onControlPlane := slice("s", "", `{addresses: [10.0.0.1], nodeName: n1}`)
	const want = "db.test A 192.0.2.1"
	run(t, []example{
		{rule: "every Node is excluded", object: nodePort, among: []string{controlPlane}, want: want},
		{rule: "the others are cordoned", object: nodePort, among: []string{controlPlane, placed(2, "a", "", cordoned)}, want: want},
		{rule: "the others lack such an address", object: db("zs/access: public", "type: NodePort"), among: []string{controlPlane, node(2, "", "")}, want: want},
		{rule: "one other is enough", object: nodePort, among: []string{controlPlane, worker}, want: "db.test A 192.0.2.2"},
		{rule: "no other has an endpoint", object: local, among: []string{controlPlane, worker, onControlPlane}, want: want},
		{rule: "headless", object: db("zs/endpoints-type: NodeExternalIP", "clusterIP: None"), among: []string{controlPlane, onControlPlane}, want: want},
		{
			rule: "never one that is shut down", object: nodePort, want: "db.test",
			among: []string{placed(1, "a", excluded, "spec: {taints: [{key: node.kubernetes.io/out-of-service}]}")},
		},
	})
}

func TestNamesByAvailabilityZone(t *testing.T) {
	nodePort, headless := db("zs/topology: zone", "type: NodePort"), db("zs/topology: Zone", "clusterIP: None")
	a, b := placed(1, "a", "", ""), placed(2, "b", "", "")
	onBoth := slice("s", "", `{addresses: [10.0.0.1], nodeName: n1, hostname: x}, {addresses: [10.0.0.2], nodeName: n2, hostname: z}`)
	run(t, []example{
		{
			rule: "NodePort", object: nodePort, among: []string{a, b, placed(3, "a", "", ""), placed(4, "", "", "")},
			want: "db.test A 192.0.2.1 192.0.2.2 192.0.2.3 192.0.2.4; a.db.test A 192.0.2.1 192.0.2.3; b.db.test A 192.0.2.2",
		},
		{rule: "only on request", object: db("ed/topology: zone", "type: NodePort"), among: []string{a}, want: "db.test A 192.0.2.1"},
		{rule: "a typo warns", object: db("zs/topology: zones", "type: NodePort"), among: []string{a}, want: "db.test A 192.0.2.1; warning InvalidAnnotation"},
		{rule: "so does another type", object: db("zs/topology: zone", "type: LoadBalancer"), want: "db.test A 192.0.2.1; warning InvalidAnnotation"},
		{
			rule: "the beta label counts, and becomes one DNS label", object: nodePort,
			among: []string{placed(1, "", "failure-domain.beta.kubernetes.io/zone: Rack_1.East", "")}, want: "db.test A 192.0.2.1; rack-1-east.db.test A 192.0.2.1",
		},
		{
			rule: "a private zone is not mixed into a public name", object: nodePort,
			among: []string{a, node(2, "", "labels: {topology.kubernetes.io/zone: b}")}, want: "db.test A 192.0.2.1; a.db.test A 192.0.2.1",
		},
		{
			rule: "Local", object: db("zs/topology: zone", "type: NodePort, externalTrafficPolicy: Local"),
			among: []string{a, b, slice("s", "", `{addresses: [10.0.0.2], nodeName: n2}`)}, want: "db.test A 192.0.2.2; b.db.test A 192.0.2.2",
		},
		{rule: "a zone with no target has no name", object: nodePort, among: []string{a, placed(2, "b", excluded, "")}, want: "db.test A 192.0.2.1; a.db.test A 192.0.2.1"},
		{rule: "unless none has, and all are held", object: nodePort, among: []string{placed(2, "b", "", cordoned)}, want: "db.test; b.db.test"},
		{
			rule: "headless, by Node or else by slice", object: headless,
			among: []string{a, slice("s", "", `{addresses: [10.0.0.1], nodeName: n1, zone: old}, {addresses: [10.0.0.2], zone: b}, `+
				`{addresses: [10.0.0.3], zone: c, conditions: {ready: false}}`)},
			want: "db.test A 10.0.0.1 10.0.0.2; a.db.test A 10.0.0.1; b.db.test A 10.0.0.2",
		},
		{
			rule: "an excluded Node's Pods stay", object: headless, among: []string{a, placed(2, "a", excluded, ""), onBoth},
			want: "db.test A 10.0.0.1 10.0.0.2; x.db.test A 10.0.0.1; z.db.test A 10.0.0.2; a.db.test A 10.0.0.1 10.0.0.2",
		},
		{
			rule: "but its own address leaves the shared names", object: db("zs/topology: zone, zs/endpoints-type: NodeExternalIP", "clusterIP: None"),
			among: []string{a, placed(2, "a", excluded, ""), onBoth},
			want:  "db.test A 192.0.2.1; x.db.test A 192.0.2.1; z.db.test A 192.0.2.2; a.db.test A 192.0.2.1",
		},
	})
}

func TestNodesThatLeaveTheAnswers(t *testing.T) {
	const left, stays = "db.test A 192.0.2.1", "db.test A 192.0.2.1 192.0.2.2"
	var examples []example
	for _, c := range []struct{ labels, more, want string }{
		{excluded, "", left},
		{`alpha.service-controller.kubernetes.io/exclude-balancer: "true"`, "", left},
		{`node.kubernetes.io/exclude-from-external-load-balancers: "false"`, "", stays},
		{"", "spec: {taints: [{key: node.cloudprovider.kubernetes.io/shutdown}]}", left},
		{"", "spec: {taints: [{key: node.kubernetes.io/out-of-service}]}", left},
		{"", "spec: {taints: [{key: ToBeDeletedByClusterAutoscaler}]}", left},
		{"", "spec: {taints: [{key: gpu}]}", stays},
		{"", `metadata: {deletionTimestamp: "2026-01-01T00:00:00Z"}`, left},
	} {
		examples = append(examples, example{
			rule: c.labels + c.more, object: db("", "type: NodePort"), want: c.want,
			among: []string{placed(1, "a", "", ""), placed(2, "a", c.labels, c.more)},
		})
	}
	run(t, examples)
}
