package roundrobin_test

import (
	"slices"
	"testing"

	"github.com/zonesmith/zonesmith/internal/core/roundrobin"
)

func TestGroupsTakeTurns(t *testing.T) {
	var q roundrobin.Queue[string]
	for _, key := range []string{"a1", "a2", "a3", "b1", "c1", "c2"} {
		q.Push(key[:1], key)
	}
	q.Remove("a2")
	want := []string{"b1", "c1", "a1", "c2", "a3"}
	if got := slices.Collect(q.All()); !slices.Equal(got, want) || q.Groups() != 3 || q.Has("a2") {
		t.Fatalf("All yields %v in %d groups, want %v in 3", got, q.Groups(), want)
	}
	var popped []string
	for q.Len() > 0 {
		popped = append(popped, q.Pop())
	}
	if !slices.Equal(popped, want) {
		t.Errorf("Pop gives %v, want %v", popped, want)
	}
}
