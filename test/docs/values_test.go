package docs

import (
	"bytes"
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/zonesmith/zonesmith/internal/needs"
	"github.com/zonesmith/zonesmith/internal/sandbox"
)

// checkValues has Helm hold values against the chart's schema, and applies the zones that they make.
func checkValues(t *testing.T, cluster *sandbox.Cluster, values []byte) error {
	helm := exec.CommandContext(t.Context(), needs.Program(t, "helm", "Helm 4, from https://helm.sh/docs/intro/install"),
		"template", "zonesmith", "../../charts/zonesmith", "--namespace=zonesmith-system", "--values=-", "--set=image=example.com/zonesmith:docs")
	var stderr strings.Builder
	helm.Env, helm.Stdin, helm.Stderr = []string{"HOME=" + t.TempDir()}, bytes.NewReader(values), &stderr
	manifest, err := helm.Output()
	if err != nil {
		return fmt.Errorf("helm template: %w: %s", err, &stderr)
	}
	objects, err := sandbox.Decode(manifest)
	for _, object := range objects {
		if err == nil && object.GetKind() == "DNSZone" {
			err = apply(t.Context(), cluster.Client, object)
		}
	}
	return err
}
