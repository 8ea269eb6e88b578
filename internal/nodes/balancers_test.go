package nodes

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zonesmith/zonesmith/internal/nodes/cloud"
	"github.com/zonesmith/zonesmith/internal/nodes/config"
	"github.com/zonesmith/zonesmith/internal/testkit/sandbox"
)

// skyBalancers are the load balancers of a sky, whose lock guards them.
type skyBalancers struct {
	*sky
	targets []string
	made    map[string]bool
	// failure is what Ensure and Remove return, and reads has the time of each reading.
	failure error
	reads   []time.Time
}

func (s *sky) Balancers() cloud.Balancers { return s.balancers }

func (*skyBalancers) Class() string { return "sky/lb" }

func (*skyBalancers) Check(*corev1.Service) ([]string, error) { return nil, nil }

func (b *skyBalancers) Read(_ context.Context, targets []string) (cloud.BalancerBatch, error) {
	b.change(func() { b.targets, b.reads = slices.Sorted(slices.Values(targets)), append(b.reads, time.Now()) })
	return b, nil
}

func (b *skyBalancers) Ensure(_ context.Context, svc *corev1.Service) (balancer cloud.Balancer, err error) {
	b.change(func() {
		balancer, err = cloud.Balancer{Hostname: "lb.example.net", Active: b.made[svc.Name]}, b.failure
		b.made[svc.Name] = true
	})
	return balancer, err
}

func (b *skyBalancers) Remove(_ context.Context, key types.NamespacedName) (done bool, err error) {
	b.change(func() {
		if done, err = !b.made[key.Name], b.failure; err == nil {
			delete(b.made, key.Name)
		}
	})
	return done, err
}

func testBalancers(t *testing.T, cluster *sandbox.Cluster) {
	sky := newSky("in", "included", "excluded", "unmanaged", "stopped")
	b := &skyBalancers{sky: sky, made: map[string]bool{}, failure: &cloud.CallError{Throttled: true, Err: errors.New("slow down")}}
	sky.balancers, sky.instances["stopped"] = b, cloud.Instance{State: cloud.Stopped}
	labelled := func(name, key, value string) *corev1.Node {
		node := newNode(name, "known")
		node.Labels = map[string]string{key: value}
		return node
	}
	svc := &corev1.Service{
		ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "lb"},
		Spec:       corev1.ServiceSpec{Type: corev1.ServiceTypeLoadBalancer, LoadBalancerClass: new(b.Class()), Ports: []corev1.ServicePort{{Port: 80}}},
	}
	s := start(t, cluster, config.Defaults(), sky, svc, newNode("in", "known"), newNode("stopped", "known"), newNode("on-prem"),
		labelled("included", corev1.LabelNodeExcludeBalancers, "false"), labelled("excluded", corev1.LabelNodeExcludeBalancers, ""), labelled("unmanaged", labelManaged, "false"))
	shows := func(want string) {
		t.Helper()
		s.await(want, func() (string, error) {
			var now corev1.Service
			err := s.client.Get(t.Context(), client.ObjectKeyFromObject(svc), &now)
			words := now.Finalizers
			for _, c := range now.Status.Conditions {
				words = append(words, c.Reason)
			}
			for _, ingress := range now.Status.LoadBalancer.Ingress {
				words = append(words, ingress.Hostname)
			}
			return fmt.Sprint(words), err
		})
	}
	await := func(want string, get func() string) {
		t.Helper()
		s.await(want, func() (got string, _ error) {
			s.change(func() { got = get() })
			return got, nil
		})
	}

	// A throttle pauses all calls, and is not the Service's failure.
	await("true", func() string { return fmt.Sprint(b.made["lb"]) })
	shows("[zonesmith.dev/load-balancer]")
	s.change(func() { b.failure = nil })
	shows("[zonesmith.dev/load-balancer LoadBalancerActive lb.example.net]")
	s.change(func() {
		if gap := b.reads[1].Sub(b.reads[0]); gap < 2*time.Second {
			t.Errorf("the cloud was read again %s after a throttle", gap)
		}
	})
	await("[sky://in sky://included]", func() string { return fmt.Sprint(b.targets) })

	// A failure leaves the address, and holds up the removal.
	s.change(func() { b.failure = errors.New("denied") })
	shows("[zonesmith.dev/load-balancer LoadBalancerFailed lb.example.net]")
	if err := s.client.Patch(t.Context(), svc, client.RawPatch(types.MergePatchType, []byte(`{"spec": {"type": "ClusterIP"}}`))); err != nil {
		t.Fatal(err)
	}
	shows("[zonesmith.dev/load-balancer LoadBalancerFailed]")
	s.events(1, "LoadBalancerFailed", "lb")
	s.change(func() { b.failure = nil })
	shows("[]")
	await("map[]", func() string { return fmt.Sprint(b.made) })
}
