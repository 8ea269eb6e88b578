package sandboxtest

import (
	"path/filepath"
	"strings"
	"testing"

	_ "istio.io/api/label" // Keeps in go.mod the module that has Istio's CRDs.

	"github.com/zonesmith/zonesmith/internal/testkit/sandbox"
)

// GatewayCRD returns the start of the paths of the Gateway API's own CRDs: add "_httproutes.yaml" or the like.
func GatewayCRD(t testing.TB) string {
	t.Helper()
	return filepath.Join(moduleOf(t, "sigs.k8s.io/gateway-api/apis/v1"), "config", "crd", "standard", "gateway.networking.k8s.io")
}

// IstioCRDs returns the path of the file with all of Istio's own CRDs.
func IstioCRDs(t testing.TB) string {
	t.Helper()
	return filepath.Join(moduleOf(t, "istio.io/api/label"), "kubernetes", "customresourcedefinitions.gen.yaml")
}

// moduleOf returns the folder of a package's module. Naming a package, and not the module, has it downloaded if need be.
func moduleOf(t testing.TB, pkg string) string {
	t.Helper()
	root, err := sandbox.CheckoutRoot()
	if err != nil {
		t.Fatal(err)
	}
	dir, err := sandbox.Go(t.Context(), root, "list", "-f={{.Module.Dir}}", pkg)
	if err != nil {
		t.Fatal(err)
	}
	return strings.TrimSpace(dir)
}
