package balancer

import (
	"fmt"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/types"
)

func TestSchedule(t *testing.T) {
	s, start := newSchedule(), time.Now().Truncate(time.Hour).Add(2*time.Hour)
	a, b, c := types.NamespacedName{Name: "a"}, types.NamespacedName{Name: "b"}, types.NamespacedName{Name: "c"}
	expect := func(after time.Duration, want string) {
		t.Helper()
		if got := fmt.Sprint(s.take(start.Add(after))); got != want {
			t.Fatalf("after %s: got %s, want %s", after, got, want)
		}
	}
	s.now(a)
	expect(0, "[/a]")

	// A change during a batch is not lost.
	s.now(a)
	s.refresh(a, start, time.Minute)
	expect(0, "[/a]")

	// Retries back off.
	s.retry(a, start)
	expect(time.Second/2, "[/a]")
	s.retry(a, start)
	expect(time.Second/2, "[]")
	expect(time.Second, "[/a]")

	// Services that settled at different times are refreshed together.
	s.now(b)
	s.refresh(a, start, time.Minute)
	expect(0, "[/b]")
	s.refresh(b, start.Add(20*time.Second), time.Minute)
	expect(59*time.Second, "[]")
	if got := s.take(start.Add(time.Minute)); len(got) != 2 {
		t.Fatalf("got %v", got)
	}

	// Those that a throttle cut off come first.
	s.now(c)
	s.putBack([]types.NamespacedName{b, a})
	expect(0, "[/b /a /c]")
}
