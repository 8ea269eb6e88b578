package webview

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/core/source"
)

// twoViews grants example.com to shop and wiki in the default view, and to blog in another.
func twoViews() *fixture {
	f := newFixture(v1alpha1.AllowRule{Namespaces: []string{"shop", "wiki"}})
	f.world.Zones["inside"] = v1alpha1.DNSZone{
		ObjectMeta: metav1.ObjectMeta{Name: "inside"},
		Spec:       v1alpha1.DNSZoneSpec{Domain: "example.com", View: "inside", Allow: []v1alpha1.AllowRule{{Namespaces: []string{"blog"}}}},
	}
	f.world.Access["blog"], f.world.Access["wiki"] = v1alpha1.DNSAccessStatus{}, v1alpha1.DNSAccessStatus{}
	f.addIngress("shop", "web", "www.example.com", "192.0.2.1")
	return f
}

func TestAHolderInAnotherViewDoesNotMatter(t *testing.T) {
	site := twoViews().start(t)
	expect(t, site, "/namespaces/blog?try=www.example.com", "Yeswww.example.com", "no object holds it")
	expect(t, site, "/namespaces/wiki?try=www.example.com", "Nowww.example.com", "Ingress shop/web holds it")
}

func TestANamespaceCouldHaveANameThatIsOfferedToIt(t *testing.T) {
	f := twoViews()
	f.world.Objects[record.Object{Kind: source.KindIngress, Namespace: "shop", Name: "web"}].GetAnnotations()[v1alpha1.AnnotationTransferTo] = "wiki"
	expect(t, f.start(t), "/namespaces/wiki?try=www.example.com", "Yeswww.example.com", "hands it over when")
}

func TestTheHolderInTheRivalsViewHandsOver(t *testing.T) {
	f := twoViews()
	f.addIngress("blog", "web", "www.example.com", "192.0.2.2")
	f.addIngress("wiki", "web", "www.example.com", "192.0.2.3")
	f.world.Access["wiki"] = v1alpha1.DNSAccessStatus{Refused: 1, Unpublished: []v1alpha1.UnpublishedName{{
		Name: "www.example.com", Object: v1alpha1.ObjectRef{Kind: "Ingress", Name: "web"}, Outcome: v1alpha1.Refused, Cause: v1alpha1.CauseNameTaken,
	}}}
	expect(t, f.start(t), "/names/www.example.com", "kubectl -n shop annotate ingress/web zonesmith.dev/transfer-to=wiki")
}

func TestANameLeadsToTheTargetsOfEachView(t *testing.T) {
	f := twoViews()
	expect(t, f.start(t), "/names/www.example.com", "it leads to 192.0.2.1.")
	f.addIngress("blog", "web", "www.example.com", "192.0.2.1")
	expect(t, f.start(t), "/names/www.example.com", "it leads to 192.0.2.1.")
	f.addIngress("blog", "web", "www.example.com", "10.0.0.1")
	expect(t, f.start(t), "/names/www.example.com", "leads to 192.0.2.1 in the view default", "to 10.0.0.1 in the view inside")
}
