package exposure

import (
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/zonesmith/zonesmith/expose"
)

func TestFightSlowsDownAndEnds(t *testing.T) {
	now := time.Unix(1e9, 0)
	want := &corev1.Service{}
	f := (*fight)(nil).over(want)
	f.synced(now, expose.Result{Changed: true}) // Its creation is no repair.

	var pauses []int
	for range 22 {
		pause := time.Duration(0)
		if f.backsOff(now) {
			f.drifted(nil)
			pause = f.nextLook(now)
		}
		if now = now.Add(pause); f.backsOff(now) {
			t.Fatalf("it still backs off after the %v that it asked for", pause)
		}
		f.synced(now, expose.Result{Changed: true})
		pauses = append(pauses, int(pause.Seconds()))
	}
	if want := []int{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 2, 4, 8, 16, 32, 64, 128, 256, 300, 300, 300}; !slices.Equal(pauses, want) {
		t.Errorf("paused for %v seconds, want %v", pauses, want)
	}

	edited := &corev1.Service{Spec: corev1.ServiceSpec{Type: corev1.ServiceTypeNodePort}}
	if !f.over(want.DeepCopy()).backsOff(now) || f.over(edited).backsOff(now) {
		t.Error("an edit to the exposure, and nothing else, should cut the pause short")
	}
	if now = now.Add(f.nextLook(now)); f.raging(now) {
		t.Error("the fight outlasts the truce")
	}
	if f.synced(now, expose.Result{Changed: true}); f.backsOff(now) {
		t.Error("a hand edit after the truce counts as part of the fight")
	}
}
