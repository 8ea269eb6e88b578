package source_test

import (
	"cmp"
	"slices"
	"strings"
	"testing"

	"github.com/zonesmith/zonesmith/internal/core/source"
)

func TestTargetsCarryTheirAvailabilityZone(t *testing.T) {
	endpoints := slice("s", "", `{addresses: [10.0.0.1], nodeName: n1, zone: old}, {addresses: [10.0.0.2], zone: b}, {addresses: [10.0.0.3]}`)
	among := []string{placed(1, "a", "", ""), placed(2, "East_1", "", ""), node(3, "192.0.2.1", "labels: {topology.kubernetes.io/zone: c}"), endpoints}
	pod := func(annotations, labels string) string {
		return "Pod p {annotations: {" + annotations + "}, labels: {" + labels + "}, spec: {nodeName: n1}, status: {podIP: 10.0.0.1}}"
	}
	for _, c := range []struct{ rule, object, want string }{
		{"NodePort, with one Node's for a shared address", db("", "type: NodePort"), "a East_1"},
		{"Local", db("", "type: NodePort, externalTrafficPolicy: Local"), "a"},
		{"headless, by slice", db("", "clusterIP: None"), "old b -"},
		{"or by Node, if that is read anyway", db("zs/topology: zone", "clusterIP: None"), "a b -"},
		{"as for its address", db("zs/endpoints-type: HostIP", "clusterIP: None"), "a"},
		{"a headless Service opts out", db("zs/topology: none", "clusterIP: None"), "- - -"},
		{"as does a NodePort one", db("zs/topology: none", "type: NodePort"), "- -"},
		{"a target annotation has none", db("zs/target: 192.0.2.1", "type: NodePort"), "-"},
		{"a Node", placed(1, "a", "", "annotations: {zs/hostname: nodes.test}"), "a"},
		{"a Node with a target annotation", placed(1, "a", "", "annotations: {zs/target: 192.0.2.9}"), "-"},
		{"a Pod at its Node's address", pod("zs/hostname: p.test", ""), "a"},
		{"a Pod at its own", pod("zs/internal-hostname: p.test", "topology.kubernetes.io/zone: b"), "b"},
		{"a Pod opts out", pod("zs/internal-hostname: p.test, zs/topology: none", "topology.kubernetes.io/zone: b"), "-"},
	} {
		request := claimOf(t, inventoryOf(t, source.Options{}, append(slices.Clone(among), c.object)...), c.object).Requests[0]
		var got []string
		for _, target := range request.Sets[0].Targets {
			got = append(got, cmp.Or(target.AvailabilityZone, "-"))
		}
		if got := strings.Join(got, " "); got != c.want {
			t.Errorf("%s: got %s, want %s", c.rule, got, c.want)
		}
	}
}

func TestHeadlessServiceReadsNoNodeForIt(t *testing.T) {
	service := db("", "clusterIP: None")
	inventory := inventoryOf(t, source.Options{}, slice("s", "", `{addresses: [10.0.0.1], nodeName: n1, zone: a}`), service)
	for _, input := range claimOf(t, inventory, service).Inputs {
		if input.Kind == source.KindNode {
			t.Errorf("it reads %s", input)
		}
	}
}
