package sourcewatch_test

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"path"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/controller/sourcewatch"
	"github.com/zonesmith/zonesmith/internal/core/ledger"
	"github.com/zonesmith/zonesmith/internal/core/policy"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/core/source"
	"github.com/zonesmith/zonesmith/internal/core/zoneset"
	"github.com/zonesmith/zonesmith/internal/engine"
	"github.com/zonesmith/zonesmith/internal/testkit/sandbox"
	"github.com/zonesmith/zonesmith/internal/testkit/sandbox/sandboxtest"
	"github.com/zonesmith/zonesmith/test/rig"
)

const objects = `
apiVersion: v1
kind: Service
metadata: {name: db, annotations: {zonesmith.dev/hostname: db.test}}
spec: {clusterIP: None}
---
apiVersion: v1
kind: Service
metadata: {name: saas, annotations: {zonesmith.dev/hostname: saas.test}}
spec: {type: ExternalName, externalName: example.net}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: feed}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: feed}
subjects: [{kind: User, name: feed}]
`

func role(resources string) []byte {
	return fmt.Appendf(nil, `{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: feed}, `+
		`rules: [{apiGroups: ["*"], verbs: [list, watch], resources: [%s]}]}`, resources)
}

// term is a watcher with the default sources, and a ledger that follows it.
type term struct {
	*sourcewatch.Watcher
	engine *engine.Engine
	// asked has the last part of each path that was requested.
	asked sync.Map
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

// start returns once the ledger is filled. Its zone has a name for each holder.
func start(t *testing.T, config *rest.Config, holders ...record.Object) *term {
	tm := &term{engine: engine.New(engine.Config{})}
	config = rest.CopyConfig(config)
	config.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return roundTripper(func(r *http.Request) (*http.Response, error) {
			tm.asked.Store(path.Base(r.URL.Path), true)
			return next.RoundTrip(r)
		})
	})
	sources, err := source.Select(nil)
	must(t, err)
	tm.Watcher, err = sourcewatch.New(sourcewatch.Config{REST: config, Sources: sources, Log: slog.New(slog.DiscardHandler)})
	must(t, err)
	var running sync.WaitGroup
	t.Cleanup(running.Wait)
	running.Go(func() {
		if err := tm.Run(t.Context()); err != nil {
			t.Error(err)
		}
	})

	zone, err := policy.Parse(&v1alpha1.DNSZone{Spec: v1alpha1.DNSZoneSpec{Domain: "test", Allow: []v1alpha1.AllowRule{{Namespaces: []string{"default"}}}}}, "us")
	must(t, err)
	var stored []record.Set
	for _, holder := range holders {
		stored = append(stored, record.Set{
			Name: record.Name(holder.Name + ".test"), Type: record.A, Targets: []record.Target{{Value: "192.0.2.1"}},
			Owner: record.Owner{ID: "us", Holder: holder},
		})
	}
	tm.SetZones(tm.engine, nil, func(tx engine.Tx) {
		tx.SetZones([]zoneset.Zone{{Zone: zone, Object: &v1alpha1.DNSZone{Status: v1alpha1.DNSZoneStatus{Names: 1}}}})
	})
	tm.engine.Update(func(tx engine.Tx) { tx.SetNamespace(&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "default"}}) })
	tm.engine.Outbox("")(func(outbox ledger.Outbox) {
		outbox.Observe(record.Abilities{Types: record.Types()}, record.ByName(stored))
	})
	select {
	case <-tm.Subscribe(t.Context(), tm.engine, func(record.Object, bool) {}):
	case <-time.After(rig.Patience):
		t.Fatal("the ledger is never filled")
	}
	return tm
}

// wants says what the ledger would write, and what it would sweep.
func (tm *term) wants() string {
	var words []string
	tm.engine.Outbox("")(func(outbox ledger.Outbox) {
		for _, want := range outbox.Writes(100) {
			words = append(words, fmt.Sprint(want.Name, "=", len(want.Sets)))
		}
		for _, deletion := range outbox.Sweep() {
			words = append(words, fmt.Sprint(deletion.Name, "=", len(deletion.Change().New)))
		}
	})
	slices.Sort(words)
	return strings.Join(words, " ")
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func await(ctx context.Context, want string, get func() string) error {
	return rig.Eventually(ctx, func() error {
		if got := get(); got != want {
			return fmt.Errorf("got %q, want %q", got, want)
		}
		return nil
	})
}

func object(kind record.Kind, name string) record.Object {
	return record.Object{Kind: kind, Namespace: "default", Name: name}
}

func TestWatcher(t *testing.T) {
	cluster := sandboxtest.Start(t, []byte(objects), role("services"))

	t.Run("a kind that cannot be listed is not empty, and holds up no other", func(t *testing.T) {
		config := rest.CopyConfig(cluster.Config)
		config.Impersonate.UserName = "feed"
		tm := start(t, config, object(source.KindService, "db"), object(source.KindIngress, "gone"), object(source.KindHTTPRoute, "unserved"))
		must(t, await(t.Context(), "saas.test=1", tm.wants))
		if s, _ := tm.State(object(source.KindService, "db")); s.Awaits != source.KindEndpointSlice {
			t.Errorf("the headless Service awaits %q", s.Awaits)
		}

		must(t, cluster.Apply(t.Context(), role("services, ingresses, endpointslices")))
		must(t, await(t.Context(), "db.test=0 gone.test=0 saas.test=1", tm.wants))
		for resource, want := range map[string]bool{"endpointslices": true, "pods": false, "nodes": false} {
			if _, got := tm.asked.Load(resource); got != want {
				t.Errorf("%s were asked for: %t", resource, got)
			}
		}
	})

	t.Run("whichever version is served is used", func(t *testing.T) {
		serveTLSRoutes(t, cluster, "v1alpha2")
		must(t, cluster.Apply(t.Context(), []byte(`{apiVersion: gateway.networking.k8s.io/v1alpha2, kind: TLSRoute, metadata: {name: tls}, `+
			`spec: {hostnames: [tls.test], parentRefs: [{name: gw}], rules: [{backendRefs: [{name: db, port: 1}]}]}}`)))
		tm := start(t, cluster.Config)
		state := func() string {
			s, _ := tm.State(object(source.KindTLSRoute, "tls"))
			message, _, _ := strings.Cut(s.Report.Summary().Message, ";")
			return path.Base(s.APIVersion) + " " + message
		}
		const message = ` hostname "tls.test" waits for an address: no Gateway that has accepted the route has one`
		must(t, await(t.Context(), "v1alpha2"+message, state))
		serveTLSRoutes(t, cluster, "v1")
		must(t, await(t.Context(), "v1"+message, state))
	})
}

// serveTLSRoutes installs the real CRD with only one of its versions served.
func serveTLSRoutes(t *testing.T, cluster *sandbox.Cluster, version string) {
	manifest, err := os.ReadFile(sandboxtest.GatewayCRD(t) + "_tlsroutes.yaml")
	must(t, err)
	crds, err := sandbox.Decode(manifest)
	must(t, err)
	versions, _, err := unstructured.NestedSlice(crds[0].Object, "spec", "versions")
	must(t, err)
	for _, v := range versions {
		v.(map[string]any)["served"] = v.(map[string]any)["name"] == version
	}
	must(t, unstructured.SetNestedSlice(crds[0].Object, versions, "spec", "versions"))
	if version == "v1" {
		// Apply would wait for the version that its own client has cached.
		must(t, cluster.Client.Apply(t.Context(), client.ApplyConfigurationFromUnstructured(crds[0]), client.FieldOwner("sandbox")))
		return
	}
	manifest, err = yaml.Marshal(crds[0].Object)
	must(t, err)
	must(t, cluster.Apply(t.Context(), manifest))
}
