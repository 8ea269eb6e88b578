package exposure_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"github.com/google/go-cmp/cmp"
	"github.com/miekg/dns"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/yaml"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/controller"
	"github.com/zonesmith/zonesmith/internal/kube/crds"
	"github.com/zonesmith/zonesmith/internal/kube/process"
	"github.com/zonesmith/zonesmith/internal/testkit/sandbox"
	"github.com/zonesmith/zonesmith/test/rig"
)

const setup = `
apiVersion: v1
kind: Namespace
metadata: {name: zonesmith-system}
---
apiVersion: zonesmith.dev/v1alpha1
kind: DNSZone
metadata: {name: example}
spec: {domain: example.com, allow: [{namespaceSelector: {}}]}
`

// world is a cluster with a pretend load balancer, on which Zonesmith can run.
type world struct {
	*testing.T
	client.Client
	cluster   *sandbox.Cluster
	addresses rig.Addresses
	dryRun    bool
	// log is where Zonesmith's goes.
	log io.Writer
}

func TestOnACluster(t *testing.T) {
	ctrllog.SetLogger(logr.Discard())
	w := world{T: t}
	var err error
	w.cluster, err = sandbox.Start(t.Context(), sandbox.Options{PretendLoadBalancer: true})
	w.must(err)
	t.Cleanup(func() { w.must(w.cluster.Stop()) })
	w.must(w.cluster.Apply(t.Context(), append(crds.YAML(), "---"+setup...)))
	scheme := runtime.NewScheme()
	w.must(errors.Join(clientgoscheme.AddToScheme(scheme), v1alpha1.AddToScheme(scheme)))
	w.Client, err = client.New(w.cluster.Config, client.Options{Scheme: scheme})
	w.must(err)
	w.addresses, err = rig.FreeAddresses()
	w.must(err)

	run := func(name string, test func(world)) {
		t.Run(name, func(t *testing.T) { test(world{t, w.Client, w.cluster, w.addresses, false, t.Output()}) })
	}
	run("names need no right to exposures", testWithoutRights)
	run("a dry run writes nothing", testDryRun)
	run("a conflict backs off and is reported", testConflict)
	run("numbers that cannot be read are refused", testHugeNumbers)
	run("a Service stays until it can be replaced", testBlockedReplacement)
	run("each change of verdict gives one Event", testEvents)
	for seed := range uint64(2) {
		run(fmt.Sprint("edits end where a creation does, seed ", seed), func(w world) { testSeries(w, seed) })
	}
}

func (w world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w world) eventually(check func() error) {
	w.Helper()
	w.must(rig.Eventually(w.Context(), check))
}

// start runs Zonesmith until the test ends, or until stop is called.
func (w world) start(config *rest.Config) (stop func()) {
	ctx, cancel := context.WithCancel(w.Context())
	done := make(chan error)
	go func() {
		done <- controller.Run(ctx, config, controller.Options{
			SystemNamespace: rig.SystemNamespace,
			DNSAddress:      w.addresses.DNS.String(),
			Monitor:         process.Addresses{Metrics: "0", Health: "0"},
			ConditionType:   v1alpha1.ConditionReady,
			Resync:          time.Hour,
			DryRun:          w.dryRun,
		}, slog.New(slog.NewTextHandler(w.log, nil)))
	}()
	stop = sync.OnceFunc(func() {
		cancel()
		w.must(<-done)
	})
	w.Cleanup(stop)
	return stop
}

// expose makes or replaces the exposure "db" from layers of YAML, in which NS stands
// for the namespace.
func (w world) expose(namespace string, layers ...string) {
	w.Helper()
	var spec v1alpha1.ServiceExposureSpec
	for _, layer := range append([]string{`template: {spec: {selector: {app: db}}}`}, layers...) {
		w.must(yaml.UnmarshalStrict([]byte(strings.ReplaceAll(layer, "NS", namespace)), &spec))
	}
	if spec.Template.Spec.Ports == nil {
		spec.Template.Spec.Ports = []corev1.ServicePort{{Port: 80}}
	}
	data, err := yaml.Marshal(v1alpha1.ServiceExposure{
		TypeMeta:   metav1.TypeMeta{APIVersion: v1alpha1.GroupVersion.String(), Kind: "ServiceExposure"},
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "db"},
		Spec:       spec,
	})
	w.must(err)
	w.must(w.cluster.Apply(w.Context(), fmt.Appendf(nil, "{apiVersion: v1, kind: Namespace, metadata: {name: %s}}\n---\n%s", namespace, data)))
}

// synced returns the exposure, and an error unless its Synced condition is current
// and has this reason.
func (w world) synced(namespace, reason string) (*v1alpha1.ServiceExposure, error) {
	e := &v1alpha1.ServiceExposure{}
	w.must(w.Get(w.Context(), client.ObjectKey{Namespace: namespace, Name: "db"}, e))
	if c := meta.FindStatusCondition(e.Status.Conditions, v1alpha1.ConditionSynced); c == nil || c.ObservedGeneration != e.Generation || c.Reason != reason {
		return e, fmt.Errorf("at generation %d the condition is %+v, want %s", e.Generation, c, reason)
	}
	return e, nil
}

func (w world) question(name string) rig.Question {
	return rig.Question{Server: w.addresses.DNS, Name: name, Type: dns.TypeA}
}

func testWithoutRights(w world) {
	w.must(w.cluster.Apply(w.Context(), []byte(`
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: names-only}
rules:
- {apiGroups: ["", discovery.k8s.io, networking.k8s.io, apiextensions.k8s.io], resources: ["*"], verbs: ["*"]}
- {apiGroups: [zonesmith.dev], resources: [dnszones, dnszones/status, dnsrecords, dnsaccesses, dnsnames], verbs: ["*"]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: names-only}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: names-only}
subjects: [{kind: User, name: names-only}]
---
apiVersion: v1
kind: Service
metadata: {name: plain, annotations: {zonesmith.dev/hostname: plain.example.com}}
spec: {type: LoadBalancer, loadBalancerIP: 192.0.2.1, ports: [{port: 80}]}
`)))
	config := rest.CopyConfig(w.cluster.Config)
	config.Impersonate.UserName = "names-only"
	limited, err := client.New(config, client.Options{Scheme: w.Scheme()})
	w.must(err)
	w.eventually(func() error { return limited.List(w.Context(), &v1alpha1.DNSZoneList{}) })
	w.start(config)
	w.eventually(func() error {
		_, err := w.question("plain.example.com").Expect(w.Context(), "192.0.2.1")
		return err
	})
}

// sighting is a log that notes when a phrase is written to it.
type sighting struct {
	phrase string
	seen   atomic.Bool
}

func (s *sighting) Write(line []byte) (int, error) {
	if strings.Contains(string(line), s.phrase) {
		s.seen.Store(true)
	}
	return len(line), nil
}

func testDryRun(w world) {
	log := &sighting{phrase: `"Would change a Service" service=dry/db`}
	w.dryRun, w.log = true, log
	w.expose("dry")
	stop := w.start(w.cluster.Config)
	w.eventually(func() error {
		if !log.seen.Load() {
			return errors.New("the log does not say " + log.phrase)
		}
		return nil
	})
	stop()
	e, _ := w.synced("dry", "")
	if err := w.Get(w.Context(), client.ObjectKeyFromObject(e), &corev1.Service{}); !apierrors.IsNotFound(err) || e.Status.Conditions != nil {
		w.Errorf("looking for the Service gives %v, and the status is %+v", err, e.Status)
	}
}

func testConflict(w world) {
	w.start(w.cluster.Config)
	w.expose("conflict", `template: {metadata: {labels: {side: ours}}}`)
	svc := &corev1.Service{ObjectMeta: metav1.ObjectMeta{Namespace: "conflict", Name: "db"}}
	rival := client.RawPatch(types.MergePatchType, []byte(`{"metadata": {"labels": {"side": "theirs"}}}`))
	w.eventually(func() error {
		w.must(client.IgnoreNotFound(w.Patch(w.Context(), svc, rival, client.FieldOwner("rival"))))
		e, err := w.synced("conflict", v1alpha1.ReasonContested)
		if err == nil && !strings.Contains(e.Status.Conditions[0].Message, "rival") {
			err = fmt.Errorf("the rival is not named in %+v", e.Status.Conditions)
		}
		return err
	})

	// The repair is only put off.
	w.eventually(func() error {
		if w.must(w.Get(w.Context(), client.ObjectKeyFromObject(svc), svc)); svc.Labels["side"] != "ours" {
			return errors.New("the label has not been put back")
		}
		return nil
	})
	w.expose("conflict")
	w.eventually(func() error {
		_, err := w.synced("conflict", v1alpha1.ReasonServiceSynced)
		return err
	})
}

// choices has, for each part of a spec, what it can be.
var choices = [][]string{
	{``, `domainName: a.NS.example.com`, `domainName: b.NS.example.com`},
	{``, `template: {metadata: {annotations: {zonesmith.dev/internal-hostname: c.NS.example.com}}}`,
		`template: {metadata: {annotations: {external-dns.alpha.kubernetes.io/hostname: d.NS.example.com, zonesmith.dev/ttl: "60"}}}`},
	{``, `template: {metadata: {labels: {a: "1", b: "2"}}}`, `template: {metadata: {labels: {a: "3"}}}`},
	{``, `template: {spec: {clusterIP: None}}`, `template: {spec: {type: NodePort}}`, `template: {spec: {type: ExternalName, externalName: db.example.net}}`,
		`template: {spec: {type: LoadBalancer}}`, `template: {spec: {type: LoadBalancer, externalTrafficPolicy: Local}}`},
	{``, `template: {spec: {loadBalancerSourceRanges: [" 10.0.0.0/8"]}}`},
	{``, `template: {spec: {ports: [{name: a, port: 80, protocol: SCTP}, {name: b, port: 80, protocol: UDP}]}}`},
}

// outcome is what an exposure has led to, without what differs between namespaces.
func (w world) outcome(namespace string) (string, error) {
	e, err := w.synced(namespace, v1alpha1.ReasonServiceSynced)
	svc := &corev1.Service{}
	if err := errors.Join(err, w.Get(w.Context(), client.ObjectKeyFromObject(e), svc)); err != nil {
		return "", err
	}
	ready := meta.FindStatusCondition(e.Status.Conditions, v1alpha1.ConditionReady)
	for i, port := range svc.Spec.Ports {
		svc.Spec.Ports[i].NodePort = min(port.NodePort, 1)
	}
	svc.Spec.HealthCheckNodePort = min(svc.Spec.HealthCheckNodePort, 1)
	lines := []string{fmt.Sprint(svc.Labels, svc.Annotations), svc.Spec.String(), ready.Reason, fmt.Sprint(e.Status.Services)}
	for _, name := range []string{"db.a", "db.b", "c", "d"} {
		name += "." + namespace + ".example.com"
		answer, err := w.question(name).Ask(w.Context())
		if err != nil {
			return "", err
		}
		if listed := slices.Contains(e.Status.Services[0].Hostnames, name); listed == answer.Is("NXDOMAIN") {
			return "", fmt.Errorf("%s answers %s, and the status has %v", name, answer, e.Status.Services)
		}
		lines = append(lines, fmt.Sprint(name, answer, answer.TTL))
	}

	masks := []string{namespace, "NS"}
	if ip := svc.Spec.ClusterIP; ip != "" && ip != corev1.ClusterIPNone {
		masks = append(masks, ip, "its cluster IP")
	}
	for _, ingress := range svc.Status.LoadBalancer.Ingress {
		masks = append(masks, ingress.IP, "its load balancer")
	}
	return strings.NewReplacer(masks...).Replace(strings.Join(lines, "\n")), nil
}

func testSeries(w world, seed uint64) {
	random := rand.New(rand.NewPCG(seed, 0))
	stop := w.start(w.cluster.Config)
	edited, layers := fmt.Sprint("edited", seed), make([]string, len(choices))
	for round := range 6 {
		// Nothing is waited for, so edits and restarts fall between any two writes.
		for range 3 {
			for i, options := range choices {
				if random.IntN(3) == 0 {
					layers[i] = options[random.IntN(len(options))]
				}
			}
			w.Logf("%q", layers)
			w.expose(edited, append(layers, `recreate: true`)...)
		}
		if random.IntN(3) == 0 {
			stop()
			stop = w.start(w.cluster.Config)
		}
		fresh := fmt.Sprint("fresh", seed, "-", round)
		w.expose(fresh, layers...)
		w.eventually(func() error {
			want, wantErr := w.outcome(fresh)
			got, gotErr := w.outcome(edited)
			if err := errors.Join(wantErr, gotErr); err != nil || want == got {
				return err
			}
			return errors.New("-fresh +edited:\n" + cmp.Diff(want, got))
		})
	}
}
