package trie_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"testing"

	"github.com/zonesmith/zonesmith/internal/nameserver/trie"
)

func TestEveryVersionStaysEqualToAMap(t *testing.T) {
	const keys = 2000
	type version struct {
		got  trie.Map[int]
		want map[string]int
	}
	random := rand.New(rand.NewPCG(1, 2))
	now := version{want: map[string]int{}}
	var versions []version
	// It grows, churns, empties and grows again.
	for _, adding := range []float64{0.9, 0.5, 0, 0, 0.9} {
		for step := range 5 * keys {
			if step%keys == 0 {
				versions = append(versions, version{now.got, maps.Clone(now.want)})
			}
			if key := fmt.Sprint(random.IntN(keys)); random.Float64() < adding {
				now.got, now.want[key] = now.got.With([]byte(key), step), step
			} else {
				now.got = now.got.Without([]byte(key))
				delete(now.want, key)
			}
		}
	}
	for i, v := range versions {
		for n := range keys {
			want, present := v.want[fmt.Sprint(n)]
			if got, ok := v.got.Get(fmt.Append(nil, n)); got != want || ok != present {
				t.Fatalf("in version %d, Get(%d) = %d, %t; want %d, %t", i, n, got, ok, want, present)
			}
		}
	}
}
