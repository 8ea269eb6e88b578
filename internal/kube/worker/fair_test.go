package worker

import (
	"context"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
)

func TestTheOrderOfAFairWorker(t *testing.T) {
	// A key's letter is its group, and a "!" makes it urgent from then on.
	for _, c := range []struct{ name, added, want string }{
		{"one group keeps its order", "a1 a2 a3 a1", "a1 a2 a3"},
		{"groups take turns", "a1 a2 a3 b1 c1 b2", "a1 b1 c1 a2 b2 a3"},
		{"an urgent key passes a backlog", "a1 a2 b1 a3!", "a3 a1 b1 a2"},
		{"a waiting key moves up", "a1 a2 b1 b1! a2!", "b1 a2 a1"},
		{"an urgent key keeps its place", "a1! a2! a1! a1", "a1 a2"},
		{"urgent groups take turns too", "a1! a2! a3! b1!", "a1 b1 a2 a3"},
		{"a flood does not stop the rest", "b1 b2 a1! a2! a3! a4! a5! a6!", "a1 a2 a3 a4 b1 a5 a6 b2"},
	} {
		t.Run(c.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var handled []string
				urgent := map[string]bool{}
				w := NewFair("", 1, slog.New(slog.DiscardHandler),
					func(key string) Lane { return Lane{Urgent: urgent[key], Group: key[:1]} },
					func(_ context.Context, key string) error {
						handled = append(handled, key)
						return nil
					})
				for word := range strings.FieldsSeq(c.added) {
					key, marked := strings.CutSuffix(word, "!")
					urgent[key] = urgent[key] || marked
					w.Add(key)
				}
				go w.Run(t.Context())
				synctest.Wait()
				if !slices.Equal(handled, strings.Fields(c.want)) {
					t.Errorf("handled %v, want %s", handled, c.want)
				}
			})
		})
	}
}
