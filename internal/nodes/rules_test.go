package nodes

import (
	"cmp"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/zonesmith/zonesmith/internal/kube/metrics"
	"github.com/zonesmith/zonesmith/internal/nodes/cloud"
	"github.com/zonesmith/zonesmith/internal/nodes/cloudtest"
	"github.com/zonesmith/zonesmith/internal/nodes/config"
)

type set = map[string]string

func TestPlan(t *testing.T) {
	dual := func(i *cloud.Instance) {
		i.Addresses = cloudtest.Addresses("InternalIP", "10.0.0.1", "InternalIP", "10.0.0.2", "InternalIP", "fd00::1", "ExternalIP", "192.0.2.1", "Hostname", "host")
	}
	stopped := func(i *cloud.Instance) { i.State = cloud.Stopped }
	elsewhere := set{zoneLabel.stable: "west-a"}
	for _, c := range []struct {
		rule, trait         string
		labels, annotations set
		file                config.File
		families            []corev1.IPFamily
		instance            func(*cloud.Instance)
		want                string
		warning             reason
	}{
		{rule: "a new Node takes the cloud's labels", trait: "new", labels: elsewhere, want: "sky://n east-a east large 10.0.0.1 kubelet"},
		{rule: "an old one is reported", trait: "known", labels: elsewhere, want: "sky://n west-a east large 10.0.0.1 kubelet", warning: reasonMoved},
		{rule: "or relabelled", trait: "known", labels: elsewhere, file: config.File{Relabel: true}, want: "sky://n east-a east large 10.0.0.1 kubelet"},
		{rule: "LabelsOnly writes labels only", trait: "new", file: config.File{Mode: config.LabelsOnly}, want: "east-a east large kubelet uninitialized"},
		{rule: "and replaces none", trait: "new", labels: elsewhere, file: config.File{Mode: config.LabelsOnly}, want: "west-a east large kubelet uninitialized", warning: reasonMoved},
		{
			rule: "free text fits a label, and a region is optional", trait: "new", want: "sky://n Rack-1-east large 10.0.0.1 kubelet",
			instance: func(i *cloud.Instance) { i.Zone, i.Region = "Rack 1 (east)", "" },
		},
		{rule: "no address, no start", trait: "new", instance: func(i *cloud.Instance) { i.Addresses = nil }, want: "kubelet uninitialized", warning: reasonNoAddress},
		{rule: "a stopped namesake starts no Node", trait: "new", instance: stopped, want: "kubelet uninitialized shutdown", warning: reasonStopped},
		{rule: "taints no ready one", trait: "ready", instance: stopped, want: "kubelet", warning: reasonStopped},
		{rule: "and lends no labels", file: config.File{Mode: config.LabelsOnly}, instance: stopped, want: "kubelet", warning: reasonStopped},
		{rule: "a stopped instance taints its Node", trait: "known", instance: stopped, want: "sky://n east-a east large 10.0.0.1 kubelet shutdown", warning: reasonStopped},
		{rule: "ipFamilies filter", trait: "new", instance: dual, families: []corev1.IPFamily{"IPv6"}, want: "sky://n east-a east large fd00::1 host"},
		{
			rule: "and order", trait: "new", instance: dual, families: []corev1.IPFamily{"IPv6", "IPv4"},
			want: "sky://n east-a east large fd00::1 10.0.0.1 10.0.0.2 192.0.2.1 host",
		},
		{
			rule: "--node-ip picks among its type", trait: "new", instance: dual, annotations: set{annotationNodeIP: "10.0.0.2,FD00:0::1"},
			want: "sky://n east-a east large 10.0.0.2 fd00::1 192.0.2.1 host",
		},
		{rule: "and must be listed", trait: "new", annotations: set{annotationNodeIP: "10.9.9.9"}, want: "kubelet uninitialized", warning: reasonNoAddress},
	} {
		t.Run(c.rule, func(t *testing.T) {
			node, instance := newNode("n", c.trait), running("n")
			node.Labels, node.Annotations, node.Status.Addresses = c.labels, c.annotations, cloudtest.Addresses("Hostname", "kubelet")
			if c.instance != nil {
				c.instance(&instance)
			}
			c.file.Mode = cmp.Or(c.file.Mode, config.Full)
			in := config.Cloud{Name: "sky", IPFamilies: c.families}
			got, warning := plan(c.file, in, node, instance)
			if spell(got) != c.want || warning.reason != c.warning {
				t.Errorf("got %q and %q, want %q and %q", spell(got), warning.reason, c.want, c.warning)
			}
			if again, _ := plan(c.file, in, got, instance); spell(again) != c.want {
				t.Errorf("a second plan gives %q", spell(again))
			}
		})
	}
}

func TestAReadyNodeIsNotShutDown(t *testing.T) {
	node, instance := newNode("n", "known", "ready"), running("n")
	markShutdown(node, true)
	instance.State = cloud.Stopped
	if got, _ := plan(config.Defaults(), config.Cloud{}, node, instance); hasTaint(got, taintShutdown) {
		t.Errorf("got %s", spell(got))
	}
}

func TestAddressesThatANodeAlreadyHas(t *testing.T) {
	const all = "InternalIP 172.16.0.5 InternalIP 10.2.0.5 ExternalIP 192.0.2.1 Hostname cloud"
	parse := func(text string) []corev1.NodeAddress { return cloudtest.Addresses(strings.Fields(text)...) }
	for _, c := range []struct {
		rule      string
		keep      bool
		has, want string
	}{
		{"the first InternalIP stays first", false, "InternalIP 10.2.0.5", "InternalIP 10.2.0.5 InternalIP 172.16.0.5 ExternalIP 192.0.2.1 Hostname cloud"},
		{"keepAddresses keeps a list that is right", true, "Hostname old ExternalIP 10.2.0.5 InternalIP 10.2.0.5", ""},
		{"even with a secondary address", true, "InternalIP 10.9.0.5 ExternalIP 192.0.2.1", ""},
		{"but not with one that the instance has lost", true, "InternalIP 172.16.0.5 ExternalIP 192.0.2.2", all},
		{"nor without the ExternalIP that it has gained", true, "InternalIP 172.16.0.5", all},
	} {
		node := newNode("n", "known")
		node.Status.Addresses = parse(c.has)
		got, err := addressesOf(node, cloud.Instance{Addresses: parse(all), SecondaryIPs: []string{"10.9.0.5"}}, config.Cloud{KeepAddresses: c.keep})
		if err != nil || !slices.Equal(got, parse(cmp.Or(c.want, c.has))) {
			t.Errorf("%s: got %v and %v", c.rule, got, err)
		}
	}
}

func TestTheZoneIDIsFilledIn(t *testing.T) {
	instance := running("n")
	instance.ZoneID = "usw2-az1"
	if got, _ := plan(config.Defaults(), config.Cloud{}, newNode("n", "known"), instance); got.Labels[labelAWSZoneID] != instance.ZoneID {
		t.Errorf("got the labels %v", got.Labels)
	}
}

func TestAVolumeStaysOutOfExcludedZones(t *testing.T) {
	volume := planVolume(&corev1.PersistentVolume{}, cloud.Disk{Region: "east", ExcludedZones: []string{"east-1"}})
	got := volume.Spec.NodeAffinity.Required.NodeSelectorTerms[0].MatchExpressions
	if len(got) != 2 || got[1].Key != zoneLabel.stable || got[1].Operator != corev1.NodeSelectorOpNotIn || got[1].Values[0] != "east-1" {
		t.Errorf("got %v", got)
	}
}

func TestRoute(t *testing.T) {
	sky := func(name string, selects set) *finder {
		f := &finder{config: config.Cloud{Name: name}, cloud: newSky()}
		if selects != nil {
			f.config.NodeSelector = &config.Selector{Selector: labels.SelectorFromSet(selects)}
		}
		return f
	}
	pool := set{"pool": "b"}
	one, two := []*finder{sky("a", nil)}, []*finder{sky("sky", nil), sky("b", pool)}
	for _, c := range []struct {
		rule    string
		node    *corev1.Node
		labels  set
		finders []*finder
		want    string
	}{
		{"one cloud needs no selector", newNode("n", "new"), nil, one, "a"},
		{"a Node that asks for no cloud is on-prem", newNode("n"), nil, one, ""},
		{"unless a selector picks it", newNode("n"), pool, two, "b"},
		{"unmanaged", newNode("n", "new", "known"), set{labelManaged: "false"}, one, ""},
		{"unmanaged, as Azure says it", newNode("n", "new"), set{labelAzureManaged: "False"}, one, ""},
		{"a name is not tried in several clouds", newNode("n", "new"), nil, two, "NoCloud"},
		{"nor with two selectors", newNode("n", "new"), pool, []*finder{sky("a", pool), sky("b", pool)}, "NoCloud"},
		{"an empty selector takes the rest", newNode("n", "new"), nil, []*finder{sky("a", set{}), sky("b", pool)}, "a"},
		{"and only the rest", newNode("n", "new"), pool, []*finder{sky("a", set{}), sky("b", pool)}, "b"},
		{"a providerID needs no selector", newNode("n", "known"), nil, two[1:], "b"},
		{"unless two clouds own it", newNode("n", "known"), nil, two, "NoCloud"},
		{"a waiting Node is told if no cloud owns it", newNode("n", "new", "known"), nil, nil, "NoCloud"},
		{"an initialized one is not", newNode("n", "known"), nil, nil, ""},
		{"a Node stays where it was found", newNode("n", "known", "seen"), pool, two, "sky"},
	} {
		c.node.Labels = c.labels
		f, warning := route(c.node, c.finders)
		got := string(warning.reason)
		if f != nil {
			got += f.config.Name
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", c.rule, got, c.want)
		}
	}
}

func TestEachGuardStopsADeletion(t *testing.T) {
	type facts struct {
		config.Deletion
		answer
		node     *corev1.Node
		foundAny bool
	}
	now := time.Now()
	for guard, spoil := range map[string]func(*facts){
		"":                   func(*facts) {},
		"opt-in":             func(f *facts) { f.Enabled = false },
		"seen in this cloud": func(f *facts) { f.node.Annotations[annotationCloud] = "other" },
		"the right account":  func(f *facts) { f.foundAny = false },
		"not ready":          func(f *facts) { f.node.Status = newNode("n", "ready").Status },
		"repeated":           func(f *facts) { f.streak-- },
		"over time":          func(f *facts) { f.since = f.since.Add(time.Second) },
		"old enough":         func(f *facts) { f.MinNodeAge += time.Second },
	} {
		f := facts{config.Defaults().DeleteNodes, answer{at: now, streak: 3, since: now.Add(-5 * time.Minute)}, newNode("n", "known", "seen"), true}
		f.Enabled, f.node.CreationTimestamp.Time = true, now.Add(-10*time.Minute)
		spoil(&f)
		in := &finder{config: config.Cloud{Name: "sky"}}
		in.foundAny.Store(f.foundAny)
		if got := deletable(f.Deletion, f.node, in, f.answer); got != (guard == "") {
			t.Errorf("guard %q: deletable is %v", guard, got)
		}
	}
}

func TestOnlyAnUnbrokenRunOfAnswersCounts(t *testing.T) {
	f := newFinder(config.Cloud{Name: "sky"}, newSky(), 0, slog.New(slog.DiscardHandler), metrics.NodesLookups.Counters(), func(string) {})
	q := request{Query: cloud.Query{Name: "n", ProviderID: "sky://n"}, uid: "first"}
	streak := func(instance cloud.Instance) int {
		f.ask(q)
		f.store(f.batch(), []cloud.Instance{instance})
		a, _ := f.last(q)
		return a.streak
	}
	gone := cloud.Instance{State: cloud.Gone}
	got := [5]int{streak(gone), streak(gone), streak(cloud.Instance{Why: errors.New("slow down")}), streak(gone)}
	q.uid = "second"
	if got[4] = streak(gone); got != [5]int{1, 2, 1, 1, 1} {
		t.Errorf("got the streaks %v", got)
	}
	q.ready = true
	streak(gone)
	q.ready = false
	if got := streak(gone); got != 1 {
		t.Errorf("the streak is %d, with answers that a ready Node belied", got)
	}
}

func TestTheQuotaRefillsAfterAnHour(t *testing.T) {
	var q quota
	start := time.Now()
	for _, c := range []struct {
		after time.Duration
		want  bool
	}{{0, true}, {59 * time.Minute, false}, {time.Hour, true}} {
		if got, _ := q.use(start.Add(c.after), 1, func() error { return nil }); got != c.want {
			t.Errorf("after %s: allowed is %v", c.after, got)
		}
	}
}
