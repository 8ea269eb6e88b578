package nodes

import (
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zonesmith/zonesmith/internal/nodes/cloud"
	"github.com/zonesmith/zonesmith/internal/nodes/cloudtest"
	"github.com/zonesmith/zonesmith/internal/nodes/config"
	"github.com/zonesmith/zonesmith/internal/testkit/sandbox"
	"github.com/zonesmith/zonesmith/internal/testkit/sandbox/sandboxtest"
)

func TestOnACluster(t *testing.T) {
	cluster := sandboxtest.Start(t)
	t.Run("the life of a Node", func(t *testing.T) { testLife(t, cluster) })
	t.Run("deletion", func(t *testing.T) { testDeletion(t, cluster) })
	t.Run("load balancers", func(t *testing.T) { testBalancers(t, cluster) })
	t.Run("volumes", func(t *testing.T) { testVolumes(t, cluster) })
}

func testLife(t *testing.T, cluster *sandbox.Cluster) {
	foreign, sky := newNode("foreign", "new"), newSky("foreign", "on-prem")
	foreign.Spec.ProviderID, sky.throttled = "sea://foreign", true
	s := start(t, cluster, config.Defaults(), sky, newNode("web", "new"), foreign, newNode("on-prem"))

	s.events(1, reasonLookupFailed, "web")
	s.change(func() { s.throttled = false })
	s.events(1, reasonNotFound, "web")
	s.node("web", "uninitialized")
	instance := running("web")
	become := func() { s.change(func() { s.instances["web"] = instance }) }
	become()
	const initialised = "sky://web east-a east large 10.0.0.1 web"
	before := s.node("web", initialised)
	s.events(1, reasonInitialized, "web")
	s.lookedUpAgain("web")
	if s.node("web", initialised).ResourceVersion != before.ResourceVersion {
		t.Error("the Node was written to at rest")
	}

	instance.State = cloud.Stopped
	become()
	s.node("web", initialised+" shutdown")
	instance.State, instance.Zone, instance.Addresses = cloud.Running, "east-b", cloudtest.Addresses("InternalIP", "10.0.0.2")
	become()
	const moved = "sky://web east-a east large 10.0.0.2 web"
	s.node("web", moved)
	s.lookedUpAgain("web")
	s.events(1, reasonMoved, "web")

	s.change(func() { delete(s.instances, "web") })
	s.lookedUpAgain("web")
	s.events(1, reasonGone, "web")
	s.node("web", moved)

	s.node("foreign", "sea://foreign uninitialized")
	s.node("on-prem", "")
	s.change(func() {
		if len(s.pending) != 1 {
			t.Errorf("looked up %v", s.pending)
		}
	})
}

func testDeletion(t *testing.T, cluster *sandbox.Cluster) {
	file := config.Defaults()
	file.DeleteNodes = config.Deletion{Enabled: true, MaxPerHour: 2}
	s := start(t, cluster, file, newSky(), newNode("witness", "known", "ready"), newNode("never-seen", "known"), newNode("alive", "known", "seen", "ready"),
		newNode("dead-1", "known", "seen"), newNode("dead-2", "known", "seen"), newNode("dead-3", "known", "seen"))
	left := func(count int) {
		t.Helper()
		s.await(fmt.Sprint(count), func() (string, error) {
			var list corev1.NodeList
			err := s.client.List(t.Context(), &list)
			return fmt.Sprint(len(list.Items)), err
		})
	}

	// An account that shows no instance at all may be the wrong one.
	s.lookedUpAgain("dead-1")
	left(6)
	s.change(func() { s.instances["witness"] = running("witness") })
	s.events(2, reasonDeleted, "dead")
	s.events(1, reasonDeletionBraked, "dead")
	left(4)
	s.node("never-seen", "sky://never-seen")
	s.node("alive", "sky://alive")
}

func testVolumes(t *testing.T, cluster *sandbox.Cluster) {
	volume := func(name, driver, handle string) *corev1.PersistentVolume {
		return &corev1.PersistentVolume{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: corev1.PersistentVolumeSpec{
			Capacity: corev1.ResourceList{corev1.ResourceStorage: resource.MustParse("1Gi")}, AccessModes: []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
			PersistentVolumeSource: cloudtest.CSI(driver, handle),
		}}
	}
	pinned := planVolume(volume("pinned", "sky", "east-a"), cloud.Disk{Region: "east", Zones: []string{"mine"}})
	pinned.Labels = nil
	file := config.Defaults()
	file.Volumes = true
	s := start(t, cluster, file, newSky(), pinned, volume("foreign", "nfs", "x"), volume("broken", "sky", "broken"),
		volume("replicated", "sky", "east-b,east-a"), volume("regional", "sky", "regional"))

	s.events(1, reasonLookupFailed, "broken")
	for _, c := range [][2]string{
		{"replicated", "east-a__east-b/east topology.kubernetes.io/zone [east-a east-b]"},
		{"regional", "/east topology.kubernetes.io/region [east]"},
		{"pinned", "east-a/east topology.kubernetes.io/zone [mine]"},
		{"foreign", "/"},
		{"broken", "/"},
	} {
		s.await(c[1], func() (string, error) {
			var v corev1.PersistentVolume
			err := s.client.Get(t.Context(), client.ObjectKey{Name: c[0]}, &v)
			text := v.Labels[zoneLabel.stable] + "/" + v.Labels[regionLabel.stable]
			if v.Spec.NodeAffinity != nil {
				near := v.Spec.NodeAffinity.Required.NodeSelectorTerms[0].MatchExpressions[0]
				text += fmt.Sprint(" ", near.Key, " ", near.Values)
			}
			return text, err
		})
	}
}
