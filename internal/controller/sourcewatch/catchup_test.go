package sourcewatch

import (
	"slices"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestAStalledWatchDoesNotReplayWhatCancelsOut(t *testing.T) {
	w, k := &Watcher{}, &kind{seen: position{version: "10"}}
	watch := tracked{&store{watcher: w, kind: k, stopped: func() error { return nil }}}
	if w.markCurrent(k, position{version: "12", objects: 1}, "20") {
		t.Fatal("a watch that lacks an object counts as current")
	}
	if !w.markCurrent(k, position{}, "20") {
		t.Fatal("a watch that has all that there is does not count as current")
	}

	var taken []string
	take := func(item any) error {
		taken = append(taken, item.(metav1.Object).GetResourceVersion())
		return nil
	}
	for _, event := range []struct {
		version string
		added   int
	}{{"12", 1}, {"20", -1}, {"21", 1}} {
		if err := watch.deliver(take, &metav1.ObjectMeta{ResourceVersion: event.version}, event.added); err != nil {
			t.Fatal(err)
		}
	}
	if !slices.Equal(taken, []string{"21"}) || k.seen.objects != 1 {
		t.Errorf("it took in the versions %v, and counts %d objects; want only 21, and 1", taken, k.seen.objects)
	}
}
