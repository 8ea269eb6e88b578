// Package sandboxtest gives a Go test a Kubernetes cluster of its own.
package sandboxtest

import (
	"testing"

	"github.com/zonesmith/zonesmith/internal/testkit/sandbox"
)

// Start returns a cluster that holds the given YAML streams and stops when the
// test ends. A start takes seconds, so let subtests share one.
func Start(t testing.TB, manifests ...[]byte) *sandbox.Cluster {
	t.Helper()
	cluster, err := sandbox.Start(t.Context(), sandbox.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := cluster.Stop(); err != nil {
			t.Error(err)
		}
	})
	for _, manifest := range manifests {
		if err := cluster.Apply(t.Context(), manifest); err != nil {
			t.Fatal(err)
		}
	}
	return cluster
}
