package webview

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zonesmith/zonesmith/internal/testkit/sandbox"
	"github.com/zonesmith/zonesmith/internal/testkit/sandbox/sandboxtest"
	"github.com/zonesmith/zonesmith/test/rig"
)

// world is a cluster, and the admin's web view of it.
type world struct {
	user
	cluster *sandbox.Cluster
	binary  rig.Binary
	listen  rig.Addresses
}

// TestWebView has steps that build on each other, since a cluster and a browser take long to start.
func TestWebView(t *testing.T) {
	w := world{user: user{t: t, chromium: startChromium(t)}, cluster: sandboxtest.Start(t)}
	var err error
	w.binary, err = rig.Build(t.Context(), t.TempDir())
	must(t, err)
	w.listen, err = rig.FreeAddresses()
	must(t, err)
	w.site = w.startUI(w.cluster.Kubeconfig)

	w.window(1280, 640, "light")
	w.open("/")
	w.sees("main", "Zonesmith is not installed", "zonesmith crds | kubectl")
	w.looks("not-installed")
	must(t, w.binary.Install(t.Context(), w.cluster))
	w.sees("main", "No names yet", "There is no DNSZone yet")
	w.looks("empty")

	controller, err := w.binary.Start(w.cluster.Kubeconfig, w.listen, "--owner-id=prod", "--address-hold=0s")
	must(t, err)
	t.Cleanup(func() { _ = controller.Kill() })
	for _, step := range []struct {
		name string
		run  func(world)
	}{
		{"overview", overview}, {"search by keyboard", search}, {"name", name}, {"namespace", namespace},
		{"dangling", dangling}, {"health", health},
		{"narrow and dark", narrowAndDark}, {"text stays text", textStaysText}, {"tenant", tenant}, {"no rights", noRights}, {"lost cluster", lostCluster},
	} {
		if !t.Run(step.name, func(t *testing.T) { w := w; w.t = t; step.run(w) }) {
			return
		}
	}
}

func overview(w world) {
	for _, path := range []string{"../../examples/rbac/view.yaml", "testdata/cluster.yaml"} {
		manifests, err := os.ReadFile(path)
		must(w.t, err)
		w.apply(string(manifests))
	}
	w.sees(".tiles", "10 Published", "1 Pending", "1 Refused")
	w.apply(service("blog", "landing", "www.example.com", "192.0.2.21"))
	w.patchZone("internal", `{"spec": {"paused": true}}`)
	w.patchZone("staging", `{"spec": {"allow": [{"namespaces": ["previews"]}]}}`)
	w.sees("#attention", "Braked DNSZone staging", "zonesmith.dev/allow-deletions=", "Paused DNSZone internal",
		"Refused 5 names", `"pay.example.com" does not match`, "Pending 1 name", "checkout.example.com")
	w.sees("#zones", "example.com Ready", "corp.example Paused")
}

func search(w world) {
	w.open("/names")
	w.sees("#matches", "13 names")
	w.looks("names")
	w.key(tab)
	w.sees(":focus", "Skip to the content")
	w.types("/WWW.")
	w.sees("#matches", "2 names")

	// The zone's menu comes next, and then the namespace's, whose first choice is blog.
	w.key(tab)
	w.key(tab)
	w.key(down)
	w.await("location.search", "?q=WWW.&namespace=blog")
	w.sees("#results", "1 name", "Refused NameTaken Service blog/landing")
	w.open("/names?q=WWW.&namespace=blog")
	w.await(`search.value + namespace.value`, "WWW.blog")

	// An update leaves the focus and the half-typed text alone.
	w.open("/names?zone=public")
	w.types("/new")
	w.sees("#results", "No name matches")
	w.apply(service("shop", "news", "news.example.com", "192.0.2.12"))
	w.sees("#results", "news.example.com Published")
	w.types("s")
	w.await("location.search", "?q=news&zone=public")
	w.key(down)
	w.key(enter)
	w.sees("h1", "news.example.com Published")
}

func name(w world) {
	w.open("/names/www.example.com")
	w.sees(".path", "Service storefront in shop", "spec.allow[0]", "example.com public", "stored in the backend", "300 A 192.0.2.10", "As published")
	w.sees("#rivals", "Service blog/landing Refused NameTaken")
	w.apply(service("shop", "storefront", "www.example.com", "192.0.2.80"))
	w.sees("#summary", "leads to 192.0.2.80")
	w.checksUntil(".answer", "300 A 192.0.2.80")
	w.sees(".answer", "As published")
	w.checksUntil("#changes", "192.0.2.10 -> 300 A 192.0.2.80")
	w.looks("name")

	w.do(`document.querySelector("#next button").focus()`)
	w.key(enter)
	w.await(`navigator.clipboard.readText()`, "kubectl -n blog edit service/landing")

	w.open("/names/pay.example.com")
	w.sees(".path", "No rule admits it", "NXDOMAIN")
	w.sees("#next", "edit dnszone public")
	w.looks("name-refused")
	w.open("/names/free.example.com")
	w.sees("#next", "To publish it", "in the namespace shop")
	w.open("/names/%2A.blog.example.com")
	w.sees(".answer", "192.0.2.20", "As published")
}

func namespace(w world) {
	w.open("/namespaces")
	w.sees("main", "payments payments.corp.example 1 published 1 refused")
	w.looks("namespaces")
	w.open("/namespaces/shop")
	w.sees("#grants", "shop.corp.example", "4 of 8 names")
	for _, try := range [][2]string{
		{"blog.example.com", "Service blog/ghost holds it"}, {"a.payments.corp.example", "does not match any allowed"}, {"Sale.example.com", "Yes sale.example.com"},
	} {
		w.do(`document.getElementById("try").select()`)
		w.types(try[0])
		w.sees("#availability", try[1])
	}
	w.looks("namespace")
}

func dangling(w world) {
	w.patchZone("public", `{"spec": {"dangling": "Report"}}`)
	w.apply(`{apiVersion: zonesmith.dev/v1alpha1, kind: DNSName, metadata: {namespace: shop, name: press},
spec: {hostnames: [press.example.com], records: [{type: CNAME, values: [news.example.com]}]}}`)
	// The controller must have seen the target before it goes.
	must(w.t, rig.Eventually(w.t.Context(), func() error {
		zone := zoneCalled("public")
		if err := w.cluster.Client.Get(w.t.Context(), client.ObjectKeyFromObject(zone), zone); err != nil || !strings.Contains(fmt.Sprint(zone.Object["status"]), "press.example.com") {
			return errors.Join(err, errors.New("the zone does not track the target yet"))
		}
		return nil
	}))
	w.apply(service("shop", "news", "newsroom.example.com", "192.0.2.12"))
	w.open("/")
	w.sees("#concern-Dangling", "press.example.com", "points at news.example.com")
	w.open("/names?verdict=Dangling")
	w.sees("#results", "1 name", "press.example.com Published Dangling")
	w.open("/names/press.example.com")
	w.sees("#flags", "Dangling:", "points at news.example.com")
	w.sees("#next", "edit dnsname.zonesmith.dev/press")
	w.sees("#checked", "Check again")
	w.looks("name-dangling")
}

func health(w world) {
	member := func(name, target, annotation string) string {
		return strings.Replace(service("shop", name, "search.example.com", target), "annotations: {", `annotations: {zonesmith.dev/shared: "true", `+annotation+", ", 1)
	}
	w.apply(member("search", "192.0.2.30", "zonesmith.dev/health: endpoints"))
	w.apply(member("search-spare", "192.0.2.31", `zonesmith.dev/priority: "1"`))
	w.open("/")
	w.sees("#concern-Unhealthy", "search.example.com", "192.0.2.30 is out of the answer: the Service has no ready endpoint")
	w.looks("overview")
	w.open("/names/search.example.com")
	w.sees("#health", "192.0.2.30 out of the answer Unhealthy", "192.0.2.31 in the answer Active")
	w.sees("#summary", "and 1 other object hold this name, and it leads to 192.0.2.31.")
	w.checksUntil(".answer", "As published")
	w.sees(".answer", "A 192.0.2.31")
	w.sees("#next", "describe service/search")
	w.looks("name-health")
}

func narrowAndDark(w world) {
	defer w.window(1280, 640, "light")
	const background = `getComputedStyle(document.body).backgroundColor`
	w.await(background, "rgb(246, 247, 249)")
	for name, path := range map[string]string{"overview": "/", "names": "/names", "name": "/names/www.example.com", "namespace": "/namespaces/shop"} {
		w.window(1280, 640, "dark")
		w.open(path)
		w.await(background, "rgb(14, 16, 21)")
		w.looks(name + "-dark")
		w.window(360, 740, "light")
		w.looks(name + "-narrow")
	}
}

func textStaysText(w world) {
	const markup = `<b/id=injected>bold</b>`
	w.apply(service("shop", "markup", markup, "192.0.2.13"))
	w.apply(`{apiVersion: zonesmith.dev/v1alpha1, kind: DNSName, metadata: {namespace: shop, name: note},
spec: {hostnames: [note.example.com], records: [{type: TXT, values: ["` + markup + `"]}]}}`)
	for _, path := range []string{"/", "/names", "/names/note.example.com", "/namespaces/shop"} {
		w.open(path)
		w.sees("main", markup)
		w.await(`"injected " + document.getElementById("injected")`, "injected null")
	}
}

func tenant(w world) {
	w.site = w.startUI(w.kubeconfigOf("tenant", "blog"))
	for _, page := range []struct{ name, path, text string }{
		{"tenant", "/", "The namespace blog asks for 3 names, and has 1 zone"},
		{"tenant-names", "/names", "3 names"},
		{"tenant-name", "/names/www.example.com", "since you cannot see the DNSZone"},
		{"tenant-other-name", "/names/api.example.com", "would be refused"},
		{"tenant-namespace", "/namespaces/blog?try=new.blog.example.com", "Yes, if it is free"},
		{"tenant-namespaces", "/namespaces", "2 published"},
		{"tenant-other", "/namespaces/shop", "This view has only the namespace blog"},
	} {
		w.open(page.path)
		w.sees("main", page.text)
		w.neverLearns("shop", "storefront", "payments", "corp.example", "staging")
		w.looks(page.name)
	}
	w.open("/names")
	w.apply(service("blog", "feed", "feed.blog.example.com", "192.0.2.22"))
	w.sees("#results", "feed.blog.example.com Published")
}

func noRights(w world) {
	w.site = w.startUI(w.kubeconfigOf("visitor", "blog"))
	w.open("/")
	w.sees("main", "You may not see these names", "the namespace blog", "--clusterrole=view")
	w.looks("no-rights")
}

func lostCluster(w world) {
	w.open("/names")
	must(w.t, w.cluster.Halt(w.t.Context()))
	w.sees("main", "The API server has been out of reach since", "www.example.com")
	w.looks("lost")

	first := w.site
	ui, url, err := w.binary.StartUI(w.t.Context(), w.cluster.Kubeconfig, w.listen)
	must(w.t, err)
	w.site = url
	w.open("/")
	w.sees("main", "The cluster cannot be read", "connection refused")
	w.looks("unreachable")
	must(w.t, ui.Stop())
	w.sees("main", "The web view has stopped")

	w.site = first
	w.open("/names")
	must(w.t, w.cluster.Resume(w.t.Context()))
	w.apply(service("shop", "back", "back.example.com", "192.0.2.14"))
	w.sees("body", "Live", "back.example.com")
}

// checksUntil has a name checked again until an element has the text, since Events and
// answers can come later than the web view waits for them.
func (w world) checksUntil(selector, text string) {
	w.t.Helper()
	w.await(fmt.Sprintf(`(text => text.includes(%s) ? text : document.querySelector("#checked a")?.click())(document.querySelector(%s).innerText)`, quote(text), quote(selector)), text)
}

func (w world) startUI(kubeconfig string) (url string) {
	ui, url, err := w.binary.StartUI(w.t.Context(), kubeconfig, w.listen)
	must(w.t, err)
	w.t.Cleanup(func() { must(w.t, ui.Stop()) })
	return url
}

func (w world) kubeconfigOf(name, namespace string) (path string) {
	config, err := clientcmd.LoadFromFile(w.cluster.Kubeconfig)
	must(w.t, err)
	current := config.Contexts[config.CurrentContext]
	config.AuthInfos[current.AuthInfo].Impersonate, current.Namespace = name, namespace
	path = filepath.Join(w.t.TempDir(), "kubeconfig")
	must(w.t, clientcmd.WriteToFile(*config, path))
	return path
}

func (w world) apply(manifests string) {
	w.t.Helper()
	must(w.t, w.cluster.Apply(w.t.Context(), []byte("---\n"+manifests)))
}

func (w world) patchZone(name, patch string) {
	must(w.t, w.cluster.Client.Patch(w.t.Context(), zoneCalled(name), client.RawPatch(types.MergePatchType, []byte(patch))))
}

func zoneCalled(name string) *unstructured.Unstructured {
	var obj unstructured.Unstructured
	obj.SetAPIVersion("zonesmith.dev/v1alpha1")
	obj.SetKind("DNSZone")
	obj.SetName(name)
	return &obj
}

func service(namespace, name, hostname, target string) string {
	return fmt.Sprintf(`{apiVersion: v1, kind: Service, spec: {type: LoadBalancer, ports: [{port: 443}]},
metadata: {namespace: %s, name: %s, annotations: {zonesmith.dev/hostname: %q, zonesmith.dev/target: %q}}}`, namespace, name, hostname, target)
}
