package webview

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/cli/inspect"
	"github.com/zonesmith/zonesmith/internal/cli/plan"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/core/source"
)

var everyone = v1alpha1.AllowRule{NamespaceSelector: &metav1.LabelSelector{}}

func TestGuard(t *testing.T) {
	site := newFixture().start(t)
	for _, c := range []struct {
		method, host, from, dest string
		want                     int
	}{
		{"GET", "127.0.0.1:7053", "", "", http.StatusOK},
		{"GET", "LocalHost:9000", "same-origin", "empty", http.StatusOK},
		{"GET", "[::1]:7053", "cross-site", "document", http.StatusOK},
		{"GET", "site.example:7053", "", "", http.StatusMisdirectedRequest},
		{"GET", "localhost.site.example", "", "", http.StatusMisdirectedRequest},
		{"GET", "127.0.0.1.site.example", "", "", http.StatusMisdirectedRequest},
		{"GET", "", "", "", http.StatusMisdirectedRequest},
		{"GET", "localhost", "cross-site", "image", http.StatusForbidden},
		{"GET", "localhost", "same-site", "iframe", http.StatusForbidden},
		{"POST", "localhost", "", "", http.StatusMethodNotAllowed},
		{"DELETE", "localhost", "", "", http.StatusMethodNotAllowed},
	} {
		request, response := httptest.NewRequest(c.method, "/", nil), httptest.NewRecorder()
		request.Host, request.Header = c.host, http.Header{"Sec-Fetch-Site": {c.from}, "Sec-Fetch-Dest": {c.dest}}
		site.ServeHTTP(response, request)
		if policy := response.Header().Get("Content-Security-Policy"); response.Code != c.want || !strings.HasPrefix(policy, "default-src 'none'") {
			t.Errorf("%+v gives %d, with the policy %q", c, response.Code, policy)
		}
		if strings.Contains(response.Body.String(), "secret") {
			t.Errorf("%+v shows the password in the cluster's address", c)
		}
	}
}

func TestSearchAndFilters(t *testing.T) {
	f := newFixture(everyone)
	for i := range 250 {
		f.addIngress("shop", fmt.Sprint("i", i), fmt.Sprintf("n%03d.example.com", i), "192.0.2.1")
	}
	f.addIngress("blog", "books", "bücher.example.com, books.example.org", "192.0.2.2")
	site := f.start(t)
	for query, want := range map[string]string{
		"":                                 "1 to 100 of 252 names",
		"namespace=shop&page=3":            "201 to 250 of 250 names",
		"page=99":                          "201 to 252 of 252 names",
		"page=-1":                          "1 to 100 of 252 names",
		"q=B%C3%9Ccher.example.com.":       "1 name Clear",
		"q=192.0.2.2+blog/":                "2 names",
		"verdict=Refused":                  "1 name Clear",
		"zone=example&namespace=blog":      "1 name Clear",
		"kind=Service":                     "No name matches",
		"kind=Ingress&verdict=Published":   "of 251 names",
		"q=new.example.com":                "See what new.example.com does",
		"q=%22%3E%3Cb%3E&zone=%22%3E%3Cb>": `All"><b>example`,
	} {
		expect(t, site, "/names?"+query, want)
	}
	if page := get(site, "/names?namespace=shop&page=2").Body.String(); !strings.Contains(page, `href="/names?namespace=shop&amp;page=3"`) {
		t.Error("the link to the next page has lost the filter")
	}
}

func TestCouldItHaveThisName(t *testing.T) {
	f := newFixture(v1alpha1.AllowRule{Namespaces: []string{"shop"}}, v1alpha1.AllowRule{Namespaces: []string{"blog"}, MaxNames: new(int32(1))})
	zone := f.world.Zones["example"]
	zone.Spec.ReserveFor = &metav1.Duration{Duration: time.Hour}
	zone.Status.Reservations = []v1alpha1.Reservation{
		{Name: "kept.example.com", Namespace: "blog", Since: metav1.Now()},
		{Name: "old.example.com", Namespace: "blog", Since: metav1.NewTime(time.Now().Add(-2 * time.Hour))},
	}
	f.world.Zones["example"] = zone
	f.addIngress("shop", "web", "www.example.com", "192.0.2.1")
	f.addIngress("blog", "web", "blog.example.com", "192.0.2.2")
	site := f.start(t)
	for _, c := range [][3]string{
		{"shop", "new.example.com", "Yesnew.example.com"},
		{"shop", "old.example.com", "Yesold.example.com"},
		{"shop", "kept.example.com", "Not yet"},
		{"shop", "www.example.com", "It has it already"},
		{"shop", "blog.example.com", "Ingress blog/web holds it"},
		{"shop", "*.example.com", "wildcards: true"},
		{"shop", "_x.www.example.com", "may not have TXT records"},
		{"shop", "www.example.org", "lies in no zone"},
		{"shop", "https://www.example.com", "it is a URL"},
		// The first question has reserved nothing for shop.
		{"blog", "new.example.com", "used up its quota of 1"},
	} {
		expect(t, site, "/namespaces/"+c[0]+"?try="+c[1], c[2])
	}
}

func TestSharesOfOtherClusters(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(everyone)
		f.addIngress("shop", "web", "www.example.com", "192.0.2.1")
		f.explanation.Zones = []inspect.NameInZone{{Name: "example", Stored: []plan.Records{{
			Type: record.A, Values: []string{"192.0.2.1", "198.51.100.1"}, Shares: []plan.Share{
				{OwnerID: "east", Holder: "Ingress shop/web", Values: []string{"192.0.2.1"}},
				{OwnerID: "west", Holder: "Service shop/edge", Values: []string{"198.51.100.1"}},
			},
		}}}}
		site := f.start(t)
		expect(t, site, "/names/www.example.com", "Checking the backend")
		synctest.Wait()
		expect(t, site, "/names/www.example.com", "pooled by 2 clusters", "east this clusterA 192.0.2.1", "westA 198.51.100.1Service shop/edge")
	})
}

func TestAnOpenPageDoesNotKeepReadingTheBackend(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(everyone)
		site := f.start(t)
		checksAfter := func(query string, wait time.Duration, want int32) {
			t.Helper()
			for range 5 {
				get(site, "/names/www.example.com"+query)
				<-time.After(wait)
			}
			if synctest.Wait(); f.checks.Load() != want {
				t.Fatalf("%d checks, want %d", f.checks.Load(), want)
			}
		}
		checksAfter("", checkPause, 1)
		checksAfter(regexp.MustCompile(`\?again=\w+`).FindString(get(site, "/names/www.example.com").Body.String()), checkPause, 2)
		checksAfter("", checkLifetime/4, 3)
	})
}

func TestCommandsKeepNamesAsWords(t *testing.T) {
	f := newFixture()
	f.addIngress("shop", "it's $(odd)", "www.example.com", "192.0.2.1")
	expect(t, f.start(t, "--context=my cluster"), "/names/www.example.com", `kubectl '--context=my cluster' -n shop edit 'ingress/it'\''s $(odd)'`)
}

func TestDanglingRecordsThatNoObjectHolds(t *testing.T) {
	f := newFixture(everyone)
	zone := f.world.Zones["example"]
	zone.Status.Conditions = []metav1.Condition{{Type: v1alpha1.ConditionReady, Status: metav1.ConditionTrue}}
	zone.Status.Dangling = []v1alpha1.DanglingRecord{{
		TrackedTarget: v1alpha1.TrackedTarget{Name: "hand.example.com", Type: "A", Target: "192.0.2.7", Foreign: true}, Problem: v1alpha1.TargetReassigned,
	}}
	f.world.Zones["example"] = zone
	site := f.start(t)
	const why = "its A record points at 192.0.2.7, which has passed to another namespace"
	expect(t, site, "/", "1 thing needs attention", "1 record that no object holds", why, "zonesmith audit")
	expect(t, site, "/names/hand.example.com", "Dangling: "+why)
}

func TestAQuotaCountsTheNamesThatTheControllerHasGiven(t *testing.T) {
	f := newFixture(v1alpha1.AllowRule{Namespaces: []string{"shop", "blog"}, MaxNames: new(int32(8))})
	f.addIngress("blog", "web", "www.example.com", "192.0.2.2")
	f.addIngress("shop", "web", "www.example.com", "192.0.2.1")
	f.addIngress("shop", "twin", "www.example.com", "192.0.2.1")
	grants := []v1alpha1.Grant{{Zone: "example", MaxNames: new(int32(8))}}
	f.world.Access["shop"] = v1alpha1.DNSAccessStatus{Grants: grants}
	f.world.Access["blog"] = v1alpha1.DNSAccessStatus{Grants: grants, Refused: 1, Unpublished: []v1alpha1.UnpublishedName{{
		Name: "www.example.com", Object: v1alpha1.ObjectRef{Kind: "Ingress", Name: "web"}, Outcome: v1alpha1.Refused, Cause: v1alpha1.CauseNameTaken,
	}}}
	site := f.start(t)
	expect(t, site, "/namespaces/shop", "1 of 8 names")
	expect(t, site, "/namespaces/blog", "0 of 8 names")
}

func TestAQuotaCountsOnlyWhatTheLedgerCharges(t *testing.T) {
	one := new(int32(1))
	f := newFixture(
		v1alpha1.AllowRule{Namespaces: []string{"shop", "blog"}, MaxNames: one},
		v1alpha1.AllowRule{Namespaces: []string{"blog"}, Subdomains: []string{"free.example.com"}},
	)
	f.addIngress("blog", "free", "free.example.com", "192.0.2.3")
	f.addIngress("blog", "web", "www.example.com", "192.0.2.1")
	f.addIngress("shop", "web", "www.example.com", "192.0.2.1")
	f.world.Objects[record.Object{Kind: source.KindIngress, Namespace: "shop", Name: "web"}].GetAnnotations()[v1alpha1.AnnotationSharedWith] = "blog"
	access := v1alpha1.DNSAccessStatus{Grants: []v1alpha1.Grant{{Zone: "example", MaxNames: one}}}
	f.world.Access["shop"], f.world.Access["blog"] = access, access
	site := f.start(t)
	expect(t, site, "/namespaces/shop?try=new.example.com", "1 of 1 name", "used up its quota")
	expect(t, site, "/namespaces/blog?try=new.example.com", "0 of 1 name", "Yesnew.example.com")
}
