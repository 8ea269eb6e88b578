package locator_test

import (
	"context"
	"net/netip"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	toolscache "k8s.io/client-go/tools/cache"

	"github.com/zonesmith/zonesmith/internal/builtin/locator"
	"github.com/zonesmith/zonesmith/internal/nameserver"
	"github.com/zonesmith/zonesmith/internal/nameserver/near"
)

func node(name, availabilityZone, address string, podCIDRs ...string) *corev1.Node {
	return &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{corev1.LabelTopologyZone: availabilityZone}},
		Spec:       corev1.NodeSpec{PodCIDRs: podCIDRs},
		Status:     corev1.NodeStatus{Addresses: []corev1.NodeAddress{{Type: corev1.NodeInternalIP, Address: address}}},
	}
}

func TestRangesOfNodes(t *testing.T) {
	nodes := locator.Nodes{}
	for _, n := range []*corev1.Node{
		node("n1", "a", "10.0.0.1", "10.1.0.0/24", "fd00:1::/64"), node("unlabelled", "", "10.0.0.2"), node("nonsense", "b", "ten", "10.2.0.9/24", "x"),
		node("nat1", "a", "10.0.0.9"), node("nat2", "b", "10.0.0.9"), node("nat3", "a", "10.0.0.9"), node("mapped", "b", "::ffff:10.0.0.3"),
	} {
		nodes.Set(n)
	}
	table := near.NewTable(append(nodes.Ranges(), near.Range{Prefix: netip.MustParsePrefix("10.0.0.0/24"), AvailabilityZone: "wider"}))
	for addr, want := range map[string]string{
		"10.0.0.1": "a", "10.1.0.77": "a", "fd00:1::7": "a", "10.0.0.2": "wider", "10.2.0.1": "b", "10.0.0.9": "wider", "10.0.0.3": "b", "10.3.0.1": "",
	} {
		if got := table.Locate(netip.MustParseAddr(addr)); got != want {
			t.Errorf("%s is in %q, want %q", addr, got, want)
		}
	}
}

// listFirst is a source that cannot stream its list.
type listFirst struct{ *toolscache.ListWatch }

func (listFirst) IsWatchListSemanticsUnSupported() bool { return true }

func TestWorkIsDoneOnlyWhenNeeded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var (
			lists, builds atomic.Int32
			events        atomic.Pointer[watch.FakeWatcher]
			published     atomic.Pointer[[]nameserver.NearZone]
		)
		l := locator.New(listFirst{&toolscache.ListWatch{
			ListWithContextFunc: func(context.Context, metav1.ListOptions) (runtime.Object, error) {
				lists.Add(1)
				return &corev1.NodeList{Items: []corev1.Node{*node("n1", "a", "10.0.0.1")}}, nil
			},
			WatchFuncWithContext: func(context.Context, metav1.ListOptions) (watch.Interface, error) {
				events.Store(watch.NewFake())
				return events.Load(), nil
			},
		}}, func(zones []nameserver.NearZone) {
			builds.Add(1)
			published.Store(&zones)
		})
		go l.Run(t.Context())
		// settle returns how often tables were made, and where each zone has 10.0.0.1.
		settle := func() (_ int32, where string) {
			time.Sleep(time.Minute)
			for _, z := range *published.Load() {
				where += z.Clients.Locate(netip.MustParseAddr("10.0.0.1")) + ";"
			}
			return builds.Swap(0), where
		}

		l.SetZones(nil)
		<-l.Loaded()
		if settle(); lists.Load() != 0 {
			t.Fatal("the Nodes are listed for no zone")
		}

		zones := []locator.Zone{{Domain: "a.test"}, {Domain: "b.test", Ranges: []near.Range{{Prefix: netip.MustParsePrefix("10.0.0.1/32"), AvailabilityZone: "set"}}}}
		l.SetZones(zones)
		if _, where := settle(); where != "a;set;" {
			t.Errorf("at first: %s", where)
		}

		beat := node("n1", "a", "10.0.0.1")
		beat.Status.Conditions = []corev1.NodeCondition{{Type: corev1.NodeReady, LastHeartbeatTime: metav1.Now()}}
		events.Load().Modify(beat)
		l.SetZones(zones)
		if n, _ := settle(); n != 0 {
			t.Errorf("%d builds for no change", n)
		}

		for i := range 100 {
			events.Load().Modify(node("n1", string(rune('a'+i%2)), "10.0.0.1"))
		}
		if n, where := settle(); n > 2 || where != "b;set;" {
			t.Errorf("after a burst, %d builds: %s", n, where)
		}

		events.Load().Delete(beat)
		if _, where := settle(); where != ";set;" {
			t.Errorf("without the Node: %s", where)
		}

		l.SetZones(nil)
		if _, where := settle(); where != "" || !events.Load().IsStopped() {
			t.Errorf("with no zone: %q, and the watch has stopped: %t", where, events.Load().IsStopped())
		}
		l.SetZones(zones)
		if _, where := settle(); where != "a;set;" {
			t.Errorf("with zones again: %s", where)
		}
	})
}
