package docs

import (
	"bytes"
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/zonesmith/zonesmith/internal/testkit/needs"
	"github.com/zonesmith/zonesmith/internal/testkit/sandbox"
)

// render has Helm hold values against the chart's schema, and returns the manifest that they make.
func render(t *testing.T, values []byte) ([]byte, error) {
	helm := exec.CommandContext(t.Context(), needs.Program(t, "helm", "Helm 4, from https://helm.sh/docs/intro/install"),
		"template", "zonesmith", "../../charts/zonesmith", "--namespace=zonesmith-system", "--values=-", "--set=image=example.com/zonesmith:docs")
	var stderr strings.Builder
	helm.Env, helm.Stdin, helm.Stderr = []string{"HOME=" + t.TempDir()}, bytes.NewReader(values), &stderr
	manifest, err := helm.Output()
	if err != nil {
		return nil, fmt.Errorf("helm template: %w: %s", err, &stderr)
	}
	return manifest, nil
}

// checkValues applies all that the values make, since the schema does not look inside a Pod's fields.
func checkValues(t *testing.T, cluster *sandbox.Cluster, values []byte) error {
	manifest, err := render(t, values)
	if err != nil {
		return err
	}
	return checkObjects(t.Context(), cluster, manifest, false)
}

func TestValuesDoWhatTheManualSays(t *testing.T) {
	for values, wants := range map[string][]string{
		"dns: {service: {type: NodePort, nodePort: 30053}}": {"protocol: UDP, nodePort: 30053", "protocol: TCP, nodePort: 30053"},
		"dns: {service: {nodePort: 30053}}":                 {"set dns.service.type to NodePort or LoadBalancer"},
		"podSecurityContext: {fsGroup: 2000}":               {"fsGroup: 2000 runAsNonRoot: true seccompProfile: type: RuntimeDefault"},
	} {
		manifest, err := render(t, []byte(values))
		got := strings.Join(strings.Fields(fmt.Sprintf("%s %v", manifest, err)), " ")
		for _, want := range wants {
			if !strings.Contains(got, want) {
				t.Errorf("%s does not give %q (error: %v)", values, want, err)
			}
		}
	}
}
