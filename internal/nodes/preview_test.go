package nodes

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/zonesmith/zonesmith/internal/nodes/cloud"
	"github.com/zonesmith/zonesmith/internal/nodes/cloudtest"
	"github.com/zonesmith/zonesmith/internal/nodes/config"
)

func TestPreview(t *testing.T) {
	// Another controller has initialized this Node.
	taken, _ := plan(config.Defaults(), config.Cloud{}, newNode("old", "new", "ready"), running("old"))
	taken.Annotations, taken.Status.Addresses = nil, cloudtest.Addresses("Hostname", "old", "InternalIP", "10.0.0.1", "ExternalIP", "10.0.0.1")
	foreign := newNode("foreign")
	foreign.Spec.ProviderID = "sea://foreign"

	for _, c := range []struct {
		rule  string
		keep  bool
		nodes []corev1.Node
		want  string
		fails bool
	}{
		{rule: "a take-over that changes addresses", nodes: []corev1.Node{*taken}, want: `old
  - addresses Hostname=old InternalIP=10.0.0.1 ExternalIP=10.0.0.1
  + addresses InternalIP=10.0.0.1 Hostname=old
Nodes: 1 to change, 0 unchanged, 0 left alone, 0 not found.`},
		{rule: "and one that keeps them", keep: true, nodes: []corev1.Node{*taken, *newNode("on-prem")}, want: "Nodes: 0 to change, 1 unchanged, 1 left alone, 0 not found."},
		{rule: "a Node of no cloud is named", nodes: []corev1.Node{*foreign}, want: "foreign\n  ! NoCloud: The providerID sea://foreign lies in no configured cloud"},
		{rule: "a Node that is not found is not unchanged", nodes: []corev1.Node{*newNode("lost", "known")}, want: "lost\n  ! InstanceNotFound", fails: true},
	} {
		options := Options{Config: config.Defaults(), Clouds: []cloud.Cloud{newSky("old")}}
		options.Config.Clouds = []config.Cloud{{Name: "sky", KeepAddresses: c.keep}}
		var out strings.Builder
		if err := printForecasts(&out, forecasts(t.Context(), options, c.nodes)); !strings.HasPrefix(out.String(), c.want) || (err != nil) != c.fails {
			t.Errorf("%s: got the error %v and\n%s", c.rule, err, &out)
		}
	}
}
