package nodes

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"path"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zonesmith/zonesmith/internal/kube/process"
	"github.com/zonesmith/zonesmith/internal/nodes/cloud"
	"github.com/zonesmith/zonesmith/internal/nodes/cloudtest"
	"github.com/zonesmith/zonesmith/internal/nodes/config"
	"github.com/zonesmith/zonesmith/internal/testkit/sandbox"
	"github.com/zonesmith/zonesmith/test/rig"
)

// sky is a cloud in memory, with providerIDs of the form sky://NAME.
type sky struct {
	mu        sync.Mutex
	instances map[string]cloud.Instance
	throttled bool
	// pending counts the look-ups of each Node.
	pending map[string]int
	// balancers is nil unless the cloud is to have loadBalancers.
	balancers *skyBalancers
}

func newSky(names ...string) *sky {
	s := &sky{instances: map[string]cloud.Instance{}, pending: map[string]int{}}
	for _, name := range names {
		s.instances[name] = running(name)
	}
	return s
}

func running(name string) cloud.Instance {
	return cloud.Instance{
		State: cloud.Running, ProviderID: "sky://" + name, Zone: "east-a", Region: "east", Type: "large",
		Addresses: cloudtest.Addresses("InternalIP", "10.0.0.1"),
	}
}

func (s *sky) change(edit func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	edit()
}

func (*sky) Owns(providerID string) bool { return strings.HasPrefix(providerID, "sky://") }

func (s *sky) Instances(_ context.Context, queries []cloud.Query) (found []cloud.Instance, err error) {
	s.change(func() {
		for _, q := range queries {
			s.pending[q.Name]++
			switch instance, ok := s.instances[q.Name]; {
			case s.throttled:
				err = errors.New("slow down")
			case ok:
				found = append(found, instance)
			case q.ProviderID == "":
				found = append(found, cloud.Only(nil))
			default:
				found = append(found, cloud.Instance{State: cloud.Gone})
			}
		}
	})
	return found, err
}

// Disk reads the zones from a handle such as "east-a,east-b".
func (*sky) Disk(_ context.Context, source corev1.PersistentVolumeSource) (cloud.Disk, error) {
	switch {
	case source.CSI.Driver != "sky":
		return cloud.Disk{}, cloud.ErrForeignDisk
	case source.CSI.VolumeHandle == "broken":
		return cloud.Disk{}, errors.New("slow down")
	case source.CSI.VolumeHandle == "regional":
		return cloud.Disk{Region: "east"}, nil
	}
	return cloud.Disk{Region: "east", Zones: strings.Split(source.CSI.VolumeHandle, ",")}, nil
}

// newNode takes traits: new, ready, known (by providerID) and seen (by an earlier run).
func newNode(name string, traits ...string) *corev1.Node {
	node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name}}
	if slices.Contains(traits, "new") {
		node.Spec.Taints = []corev1.Taint{{Key: taintUninitialized, Effect: corev1.TaintEffectNoSchedule}}
	}
	if slices.Contains(traits, "ready") {
		node.Status.Conditions = []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}}
	}
	if slices.Contains(traits, "known") {
		node.Spec.ProviderID = "sky://" + name
	}
	if slices.Contains(traits, "seen") {
		node.Annotations = map[string]string{annotationCloud: "sky"}
	}
	return node
}

// spell writes what we manage of a Node: providerID, zone, region, type, addresses and taints.
func spell(node *corev1.Node) string {
	words := []string{node.Spec.ProviderID}
	for _, l := range []label{zoneLabel, regionLabel, typeLabel} {
		words = append(words, strings.Join(slices.Compact([]string{node.Labels[l.stable], node.Labels[l.beta]}), "|"))
	}
	for _, a := range node.Status.Addresses {
		words = append(words, a.Address)
	}
	for _, t := range node.Spec.Taints {
		words = append(words, path.Base(t.Key))
	}
	return strings.Join(strings.Fields(strings.Join(words, " ")), " ")
}

// scene is one run against a real API server.
type scene struct {
	*testing.T
	*sky
	client client.Client
}

func start(t *testing.T, cluster *sandbox.Cluster, file config.File, s *sky, objects ...client.Object) scene {
	for _, obj := range objects {
		if err := cluster.Client.Create(t.Context(), obj); err != nil {
			t.Fatal(err)
		}
	}
	file.Clouds, file.Refresh = []config.Cloud{{Name: "sky"}}, 200*time.Millisecond
	if s.balancers != nil {
		file.Clouds[0].AWS = &config.AWS{LoadBalancers: true}
	}
	options := Options{Config: file, Clouds: []cloud.Cloud{s}, Monitor: process.Addresses{Metrics: "0", Health: "0"}, Pace: time.Millisecond}
	ended := make(chan error, 1)
	go func() { ended <- Run(t.Context(), cluster.Config, options, slog.New(slog.DiscardHandler)) }()
	t.Cleanup(func() {
		if err := errors.Join(<-ended, cluster.Client.DeleteAllOf(context.Background(), &corev1.Node{})); err != nil {
			t.Error(err)
		}
	})
	return scene{t, s, cluster.Client}
}

func (s scene) await(want string, get func() (string, error)) {
	s.Helper()
	err := rig.Eventually(s.Context(), func() error {
		if got, err := get(); err != nil || got != want {
			return fmt.Errorf("got %q (error: %w), want %q", got, err, want)
		}
		return nil
	})
	if err != nil {
		s.Fatal(err)
	}
}

func (s scene) node(name, want string) *corev1.Node {
	s.Helper()
	var node corev1.Node
	s.await(want, func() (string, error) {
		node = corev1.Node{}
		err := s.client.Get(s.Context(), client.ObjectKey{Name: name}, &node)
		return spell(&node), err
	})
	return &node
}

// events waits until just so many Events have a reason, on the named objects together.
func (s scene) events(count int, r reason, prefix string) {
	s.Helper()
	s.await(fmt.Sprint(count), func() (string, error) {
		var list corev1.EventList
		err := s.client.List(s.Context(), &list, client.MatchingFields{"reason": string(r)})
		var got int32
		for _, e := range list.Items {
			if strings.HasPrefix(e.InvolvedObject.Name, prefix) {
				got += e.Count
			}
		}
		return fmt.Sprint(got), err
	})
}

// lookedUpAgain waits for more look-ups of a Node than it takes to delete one.
func (s scene) lookedUpAgain(name string) {
	s.Helper()
	s.change(func() { s.pending[name] = 0 })
	s.await("true", func() (enough string, _ error) {
		s.change(func() { enough = fmt.Sprint(s.pending[name] > confirmations+1) })
		return enough, nil
	})
}
