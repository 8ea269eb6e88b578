package source_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	lenient "github.com/zonesmith/zonesmith/internal/core/decode"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/core/source"
)

type testingT interface {
	Helper()
	Fatalf(format string, args ...any)
}

// decode reads "Service web {spec: ...}", in the namespace shop, or "Gateway infra/gw
// {...}". Annotations and labels may stand beside spec.
func decode(t testingT, text string) (record.Kind, source.Object) {
	t.Helper()
	words := strings.SplitN(shorthand.Replace(text), " ", 3)
	kind := source.Kinds()[slices.IndexFunc(source.Kinds(), func(k source.Kind) bool { return string(k.Name) == words[0] })]
	obj := kind.New()
	var metadata metav1.ObjectMeta
	data, err := yaml.YAMLToJSON([]byte(words[2]))
	if err := errors.Join(err, lenient.Object(data, obj), yaml.Unmarshal([]byte(words[2]), &metadata)); err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	namespace, name, found := strings.Cut(words[1], "/")
	if !found {
		namespace, name = "shop", words[1]
	}
	obj.SetNamespace(namespace)
	obj.SetName(name)
	if lenient.Fault(obj) == "" {
		obj.SetAnnotations(metadata.Annotations)
	}
	obj.SetLabels(metadata.Labels)
	obj.SetGeneration(metadata.Generation)
	source.Strip(kind.Name, obj)
	return kind.Name, obj
}

// inventoryOf returns an inventory with these objects, every source on, and every
// kind listed.
func inventoryOf(t testingT, options source.Options, objects ...string) *source.Inventory {
	t.Helper()
	sources, err := source.Select(source.Names())
	if err != nil {
		t.Fatalf("%v", err)
	}
	inventory := source.NewInventory(sources, options)
	for _, kind := range source.Kinds() {
		inventory.List(kind.Name, nil)
	}
	for _, text := range objects {
		inventory.Set(decode(t, text))
	}
	return inventory
}

func claimOf(t testingT, inventory *source.Inventory, text string) claim.Claim {
	t.Helper()
	kind, obj := decode(t, text)
	updates := inventory.Restate()
	return updates[slices.IndexFunc(updates, func(u source.Update) bool {
		return u.Object == record.Object{Kind: kind, Namespace: obj.GetNamespace(), Name: obj.GetName()}
	})].Claim
}

func parseTemplate(name, view, text string) (*source.Reading, error) {
	return source.ParseReading(&v1alpha1.DNSZone{
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec:       v1alpha1.DNSZoneSpec{View: view, NameTemplate: text},
	}, "test")
}

func templates(t testingT, text string) []*source.Reading {
	t.Helper()
	template, err := parseTemplate("zone", "", text)
	if err != nil {
		t.Fatalf("%v", err)
	}
	return []*source.Reading{template}
}

// example is an object among others, and its claim as spell writes it, with "; "
// between the lines.
type example struct {
	rule     string
	object   string
	among    []string
	options  source.Options
	template string
	want     string
}

func run(t *testing.T, examples []example) {
	t.Helper()
	for _, e := range examples {
		t.Run(e.rule, func(t *testing.T) {
			inventory := inventoryOf(t, e.options, append(slices.Clone(e.among), e.object)...)
			if e.template != "" {
				inventory.SetReadings(templates(t, e.template))
			}
			got := strings.Join(spell(claimOf(t, inventory, e.object)), "; ")
			if diff := cmp.Diff(strings.Split(e.want, "; "), strings.Split(got, "; ")); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

// node has an internal address that ends in n, and the external one if that is given.
func node(n int, external, more string) string {
	return fmt.Sprintf(`Node /n%d {status: {conditions: [{type: Ready, status: "True"}], addresses: [`+
		`{type: InternalIP, address: 172.16.0.%[1]d}, {type: InternalIP, address: "fd00::%[1]d"}, {type: ExternalIP, address: %q}]}, %s}`, n, external, more)
}

func slice(name, more, endpoints string) string {
	return fmt.Sprintf(`EndpointSlice %s {labels: {kubernetes.io/service-name: db}, endpoints: [%s], %s}`, name, endpoints, more)
}
