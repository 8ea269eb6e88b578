package webview

import (
	"context"
	"html"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/cli/inspect"
	"github.com/zonesmith/zonesmith/internal/cli/plan"
	"github.com/zonesmith/zonesmith/internal/cli/tracker"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/core/source"
)

// fixture is a Source with the real model, over a world that a test has made.
type fixture struct {
	world *plan.World
	model *tracker.Model
	// explanation is what every check finds.
	explanation inspect.Explanation
	checks      atomic.Int32
}

func (f *fixture) State() tracker.State { return tracker.State{Snapshot: f.model.Snapshot()} }

func (f *fixture) Explain(context.Context, record.Name, string) (*inspect.Explanation, error) {
	f.checks.Add(1)
	return &f.explanation, nil
}

// newFixture has the zone example.com, with these rules.
func newFixture(rules ...v1alpha1.AllowRule) *fixture {
	f := &fixture{world: plan.NewWorld()}
	f.world.Zones["example"] = v1alpha1.DNSZone{ObjectMeta: metav1.ObjectMeta{Name: "example"}, Spec: v1alpha1.DNSZoneSpec{Domain: "example.com", Allow: rules}}
	return f
}

func (f *fixture) addIngress(namespace, name, hostname, target string) {
	f.world.Access[namespace] = v1alpha1.DNSAccessStatus{}
	f.world.Objects[record.Object{Kind: source.KindIngress, Namespace: namespace, Name: name}] = &networkingv1.Ingress{ObjectMeta: metav1.ObjectMeta{
		Namespace: namespace, Name: name, Annotations: map[string]string{v1alpha1.AnnotationHostname: hostname, v1alpha1.AnnotationTarget: target},
	}}
}

func (f *fixture) start(t testing.TB, clusterFlags ...string) http.Handler {
	var err error
	if f.model, err = tracker.NewModel(t.Context(), f.world, "", plan.Settings{Sources: []record.Kind{source.KindIngress}, OwnerID: "east"}); err != nil {
		t.Fatal(err)
	}
	return New(t.Context(), Config{Source: f, Cluster: "https://admin:secret@cluster.example:6443", ClusterFlags: clusterFlags})
}

func get(site http.Handler, path string) *httptest.ResponseRecorder {
	response := httptest.NewRecorder()
	site.ServeHTTP(response, httptest.NewRequest(http.MethodGet, "http://localhost"+path, nil))
	return response
}

var tags = regexp.MustCompile(`<[^>]*>`)

// text returns a page without its tags.
func text(site http.Handler, path string) string {
	return strings.Join(strings.Fields(html.UnescapeString(tags.ReplaceAllString(get(site, path).Body.String(), ""))), " ")
}

func expect(t *testing.T, site http.Handler, path string, wants ...string) {
	t.Helper()
	got := text(site, path)
	for _, want := range wants {
		if !strings.Contains(got, want) {
			t.Errorf("%s lacks %q: %s", path, want, got)
		}
	}
}
