package docs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"regexp"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/backend/open"
	"github.com/zonesmith/zonesmith/internal/core/zoneset"
	"github.com/zonesmith/zonesmith/internal/kube/crds"
	"github.com/zonesmith/zonesmith/internal/nodes/config"
	"github.com/zonesmith/zonesmith/internal/testkit/sandbox"
	"github.com/zonesmith/zonesmith/internal/testkit/sandbox/sandboxtest"
)

// What fragments are laid over.
const (
	smallestZone  = "{apiVersion: zonesmith.dev/v1alpha1, kind: DNSZone, metadata: {name: example}, spec: {domain: example.com}}"
	smallestNodes = "clouds: [{name: aws, aws: {region: us-west-2}}]"
)

// example is some YAML. Its sort is one of those in doc.go, or empty for objects.
type example struct{ where, sort, text string }

// hereDocument matches the line that opens one which is applied, or kept as YAML.
var hereDocument = regexp.MustCompile(`(?m)^(.*(?:kubectl|helm|zonesmith |\.ya?ml).*)<<-? *['"]?(\w+)['"]?(.*)\n`)

func examplesIn(name, page string) (examples []example) {
	_, blocks := parse(page)
	for _, b := range blocks {
		where := fmt.Sprint(name, ":", b.line)
		if b.info[0] == "yaml" || b.info[0] == "yml" {
			examples = append(examples, example{where, b.info[1], b.text})
			continue
		}
		for _, at := range hereDocument.FindAllStringSubmatchIndex(b.text, -1) {
			text, _, _ := strings.Cut(b.text[at[1]:], "\n"+b.text[at[4]:at[5]]+"\n")
			examples = append(examples, example{where, sortOf(b.text[at[0]:at[1]]), text})
		}
	}
	return examples
}

// sortOf goes by a path, or by the command that a here-document is for.
func sortOf(use string) string {
	switch {
	case strings.Contains(use, "values"), strings.HasPrefix(use, "examples/webhooks/"), strings.HasPrefix(use, "helm "):
		return "values"
	case strings.Contains(use, "nodes"):
		return "nodes"
	case strings.Contains(use, "workflow"):
		return "workflow"
	case strings.Contains(use, "flux"):
		return "foreign"
	}
	return ""
}

func TestExamples(t *testing.T) {
	manifests := [][]byte{crds.YAML()}
	for _, kind := range []string{"gateways", "httproutes"} {
		crd, err := os.ReadFile(sandboxtest.GatewayCRD(t) + "_" + kind + ".yaml")
		if err != nil {
			t.Fatal(err)
		}
		manifests = append(manifests, crd)
	}
	cluster := sandboxtest.Start(t, manifests...)

	var examples []example
	for name, text := range files(t, "examples", ".yaml", ".yml") {
		examples = append(examples, example{name, sortOf(name), text})
	}
	for name, page := range files(t, ".", ".md") {
		examples = append(examples, examplesIn(name, page)...)
	}
	for _, e := range examples {
		t.Run(e.where, func(t *testing.T) {
			if err := e.check(t, cluster); err != nil {
				t.Errorf("%v\n%s", err, e.text)
			}
		})
	}

	t.Run("a bad one is found", func(t *testing.T) {
		for page, want := range map[string]string{
			"```yaml\nspec: {domain: example.com}\n```":                                             "not a whole object",
			"```yaml\n# Nothing.\n```":                                                              "no object",
			"```yaml part\nspec: {}\n```":                                                           "no sort of example",
			"  ```yaml fragment:DNSZone\n  spec: {defaultTtl: 5}\n  ```":                            "defaultTtl",
			"```yaml fragment:DNSZone\nspec: {policy: sync}\n```":                                   "Unsupported value",
			"```yaml fragment:DNSZone\nspec: {nameTemplate: '{{.Name'}\n```":                        "nameTemplate",
			"```yaml values\nreplicaz: 3\n```":                                                      "replicaz",
			"```yaml fragment:nodes\nrelable: true\n```":                                            "relable",
			"```sh\ncat >nodes.yaml <<'END'\nclouds: [{name: a, aws: {}}]\nEND\n```":                "region",
			"```sh\nkubectl apply -f - <<END\n{apiVersion: v1, kind: Servise}\nEND\n```":            "Servise",
			"```yaml foreign\n{apiVersion: zonesmith.dev/v1, kind: Zone, metadata: {name: a}}\n```": "no matches",
			"```yaml foreign\n" + smallestZone + "\n```":                                            "none of the objects",
		} {
			t.Run(want, func(t *testing.T) {
				if got := examplesIn("page", page)[0].check(t, cluster); got == nil || !strings.Contains(got.Error(), want) {
					t.Errorf("got %v, want an error with %q, for:\n%s", got, want, page)
				}
			})
		}
	})
}

func (e example) check(t *testing.T, cluster *sandbox.Cluster) (err error) {
	text := []byte(e.text)
	switch e.sort {
	case "fragment:DNSZone":
		text, err = layOver(smallestZone, text)
	case "fragment:nodes":
		text, err = layOver(smallestNodes, text)
	}
	if err != nil {
		return err
	}
	switch e.sort {
	case "", "fragment:DNSZone", "foreign":
		return checkObjects(t.Context(), cluster, text, e.sort == "foreign")
	case "nodes", "fragment:nodes":
		_, err := config.Parse(text)
		return err
	case "values":
		return checkValues(t, cluster, text)
	case "workflow":
		return yaml.UnmarshalStrict(text, new(any))
	}
	return fmt.Errorf("%q is no sort of example; see test/docs/doc.go", e.sort)
}

func layOver(base string, fragment []byte) ([]byte, error) {
	var under, over map[string]any
	if err := errors.Join(yaml.Unmarshal([]byte(base), &under), yaml.UnmarshalStrict(fragment, &over)); err != nil {
		return nil, err
	}
	return yaml.Marshal(merge(under, over))
}

func merge(under, over map[string]any) map[string]any {
	merged := maps.Clone(under)
	for key, value := range over {
		lower, nested := under[key].(map[string]any)
		if upper, ok := value.(map[string]any); ok && nested {
			value = merge(lower, upper)
		}
		merged[key] = value
	}
	return merged
}

func checkObjects(ctx context.Context, cluster *sandbox.Cluster, text []byte, someForeign bool) error {
	objects, err := sandbox.Decode(text)
	if err != nil {
		return err
	}
	if len(objects) == 0 {
		return errors.New("it has no object")
	}
	foreign := 0
	for _, object := range objects {
		if object.GetAPIVersion() == "" || object.GetKind() == "" {
			return errors.New("it is not a whole object; say after the fence what it is, as test/docs/doc.go describes")
		}
		switch err := apply(ctx, cluster.Client, object); {
		case someForeign && meta.IsNoMatchError(err) && object.GroupVersionKind().Group != v1alpha1.GroupVersion.Group:
			foreign++
		case err != nil:
			return fmt.Errorf("%s %s: %w", object.GetKind(), object.GetName(), err)
		}
	}
	if someForeign && foreign == 0 {
		return errors.New("none of the objects is foreign; remove that word")
	}
	return nil
}

// apply is a dry run, so that no example meets another of its name.
func apply(ctx context.Context, c client.Client, object *unstructured.Unstructured) error {
	namespaced, err := c.IsObjectNamespaced(object)
	if err != nil {
		return err
	}
	if namespaced {
		if object.GetNamespace() == "" {
			object.SetNamespace(metav1.NamespaceDefault)
		}
		if err := c.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: object.GetNamespace()}}); client.IgnoreAlreadyExists(err) != nil {
			return err
		}
	}
	body, err := object.MarshalJSON()
	if err == nil {
		err = c.Patch(ctx, object, client.RawPatch(types.ApplyYAMLPatchType, body),
			client.DryRunAll, client.FieldOwner("docs"), client.ForceOwnership, client.FieldValidation(metav1.FieldValidationStrict))
	}
	if err != nil || object.GetKind() != "DNSZone" {
		return err
	}

	// The schema lets some faults by, which only the zone's status would show.
	var zone v1alpha1.DNSZone
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &zone); err != nil {
		return err
	}
	ranked := zoneset.Rank([]v1alpha1.DNSZone{zone}, "docs", open.Places)[0]
	if fault := cmp.Or(ranked.Invalid, ranked.Degraded); fault != nil {
		return errors.New(fault.Message)
	}
	return nil
}
