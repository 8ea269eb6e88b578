package webview

import (
	"fmt"
	"net/http"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/cli/plan"
	"github.com/zonesmith/zonesmith/internal/core/source"
)

// BenchmarkWith100000Names has one name for each object, in 1,000 namespaces. One in 50 is refused.
func BenchmarkWith100000Names(b *testing.B) {
	f := newFixture(everyone)
	for i := range 100_000 {
		domain := "example.com"
		if i%50 == 49 {
			domain = "example.org"
		}
		f.addIngress(fmt.Sprint("team-", i%1000), fmt.Sprint("web-", i), fmt.Sprintf("web-%d.%s", i, domain), fmt.Sprintf("10.%d.%d.%d", i>>16, i>>8&255, i&255))
	}
	site := f.start(b)
	for _, page := range [][2]string{
		{"overview", "/"},
		{"names", "/names"},
		{"last-page", "/names?page=1000"},
		{"search", "/names?q=web-4242"},
		{"search-and-filters", "/names?q=example+10.1&zone=example&kind=Ingress&verdict=Published"},
		{"name", "/names/web-4242.example.com"},
		{"namespaces", "/namespaces"},
		{"namespace-and-question", "/namespaces/team-7?try=new.example.com"},
	} {
		b.Run(page[0], func(b *testing.B) {
			for b.Loop() {
				if response := get(site, page[1]); response.Code != http.StatusOK {
					b.Fatal(response.Body)
				}
			}
		})
	}
	b.Run("edit", func(b *testing.B) {
		edit := plan.Edit{Item: &unstructured.Unstructured{}}
		for _, kind := range source.Kinds() {
			if kind.Name == source.KindIngress {
				edit.Kind = kind
			}
		}
		edit.Item.SetNamespace("team-0")
		edit.Item.SetName("web-0")
		for i := 0; b.Loop(); i++ {
			edit.Item.SetAnnotations(map[string]string{v1alpha1.AnnotationHostname: "web-0.example.com", v1alpha1.AnnotationTarget: fmt.Sprintf("lb-%d.example.net", i)})
			if changed, err := f.model.Apply(b.Context(), []plan.Edit{edit}, false); err != nil || !changed {
				b.Fatalf("changed: %t, error: %v", changed, err)
			}
		}
	})
}
