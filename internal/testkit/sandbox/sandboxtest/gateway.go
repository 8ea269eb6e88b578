package sandboxtest

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/zonesmith/zonesmith/internal/testkit/sandbox"
)

// GatewayCRD returns the start of the paths of the Gateway API's own CRDs, in the
// version that go.mod requires. Add "_httproutes.yaml" or the like.
func GatewayCRD(t testing.TB) string {
	t.Helper()
	root, err := sandbox.CheckoutRoot()
	if err != nil {
		t.Fatal(err)
	}
	// Naming a package, and not the module, has it downloaded if need be.
	dir, err := sandbox.Go(t.Context(), root, "list", "-f={{.Module.Dir}}", "sigs.k8s.io/gateway-api/apis/v1")
	if err != nil {
		t.Fatal(err)
	}
	return filepath.Join(strings.TrimSpace(dir), "config", "crd", "standard", "gateway.networking.k8s.io")
}
