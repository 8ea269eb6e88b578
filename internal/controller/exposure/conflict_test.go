package exposure

import (
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/zonesmith/zonesmith/expose"
)

func TestConflictSlowsDownAndEnds(t *testing.T) {
	now := time.Unix(1e9, 0)
	want := &corev1.Service{}
	f := (*conflict)(nil).forDesired(want)
	f.synced(now, expose.Result{Changed: true}) // Its creation is no repair.

	var pauses []int
	for range 22 {
		pause := time.Duration(0)
		if f.backsOff(now) {
			f.drifted(nil)
			pause = f.nextCheck(now)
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
	if !f.forDesired(want.DeepCopy()).backsOff(now) || f.forDesired(edited).backsOff(now) {
		t.Error("an edit to the exposure, and nothing else, should cut the pause short")
	}
	if now = now.Add(f.nextCheck(now)); f.contested(now) {
		t.Error("the conflict outlasts the quietPeriod")
	}
	if f.synced(now, expose.Result{Changed: true}); f.backsOff(now) {
		t.Error("a hand edit after the quietPeriod counts as part of the conflict")
	}
}
