package e2e

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kstatus "sigs.k8s.io/cli-utils/pkg/kstatus/status"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/zonesmith/zonesmith/internal/testkit/needs"
)

// health waits until the checks in examples/gitops both give an object that state. So must kstatus,
// which Helm and Flux go by unless they are told otherwise, though it knows no Degraded.
func (s *script) health(args []string) error {
	args = s.parse(nil, args, 2, 2)
	lua := needs.Program(s.t, "lua5.1", "apt install lua5.1")
	kind := s.reference(args[0]).GetKind()
	var argo corev1.ConfigMap
	s.readExample("argocd-cm.yaml", &argo)
	s.installFluxCheck(kind)

	return s.awaitMatches(args[0], anyCount, func(object *unstructured.Unstructured) error {
		if result, err := kstatus.Compute(object); err != nil || (result.Status == kstatus.CurrentStatus) != (args[1] == "Healthy") {
			return errors.Join(fmt.Errorf("kstatus says %v", result), err)
		}
		cmd := exec.CommandContext(s.ctx, lua, "-")
		cmd.Stdin = strings.NewReader(fmt.Sprintf("obj = %s\nio.write((function()\n%s\nend)().status)",
			luaValue(object.Object), argo.Data["resource.customizations.health.zonesmith.dev_"+kind]))
		if said, err := cmd.CombinedOutput(); string(said) != args[1] {
			return errors.Join(fmt.Errorf("the check for Argo CD says %q", said), err)
		}
		object.SetLabels(map[string]string{"health": kind})
		if err := s.cluster.Client.Update(s.ctx, object, client.DryRunAll); !strings.HasSuffix(fmt.Sprint(err), "denied request: "+args[1]) {
			return fmt.Errorf("the check for Flux says: %w", err)
		}
		return nil
	})
}

func (s *script) readExample(name string, into any) {
	text, err := os.ReadFile("../../examples/gitops/" + name)
	s.Check(err)
	s.Check(yaml.Unmarshal(text, into))
}

// fluxPolicy borrows the API server's CEL: it denies a labelled update, and gives the
// state as the reason. The macros bind the two names that Flux declares.
const fluxPolicy = `
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: %[1]s}
spec:
  matchConstraints:
    objectSelector: {matchLabels: {health: %[2]s}}
    resourceRules: [{apiGroups: [zonesmith.dev], apiVersions: ["*"], operations: [UPDATE], resources: ["*"]}]
  validations:
  - expression: "false"
    messageExpression: >-
      string([oldObject.status].map(status, [oldObject.metadata].map(metadata,
      (%[3]s) ? 'Degraded' : (%[4]s) ? 'Healthy' : 'Progressing'))[0][0])
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: %[1]s}
spec: {policyName: %[1]s, validationActions: [Deny]}
`

func (s *script) installFluxCheck(kind string) {
	var kustomization struct {
		Spec struct {
			HealthCheckExprs []struct{ Kind, Current, Failed string }
		}
	}
	s.readExample("flux-kustomization.yaml", &kustomization)
	for _, check := range kustomization.Spec.HealthCheckExprs {
		if check.Kind == kind {
			s.Check(s.cluster.Apply(s.ctx, fmt.Appendf(nil, fluxPolicy, strings.ToLower(kind), kind, check.Failed, check.Current)))
		}
	}
}

// luaValue spells a value from JSON as Argo CD hands it to a script.
func luaValue(value any) string {
	var items []string
	switch value := value.(type) {
	case map[string]any:
		for key, item := range value {
			items = append(items, fmt.Sprintf("[%q] = %s", key, luaValue(item)))
		}
	case []any:
		for _, item := range value {
			items = append(items, luaValue(item))
		}
	case nil:
		return "nil"
	default:
		return fmt.Sprintf("%#v", value)
	}
	return "{" + strings.Join(items, ", ") + "}"
}
