package expose_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/zonesmith/zonesmith/expose"
	"github.com/zonesmith/zonesmith/internal/testkit/sandbox"
)

// cluster is a real API server: a fake one has none of the rules that matter here.
var cluster *sandbox.Cluster

func TestMain(m *testing.M) {
	rest.SetDefaultWarningHandlerWithContext(rest.NoWarnings{})
	var err error
	if cluster, err = sandbox.Start(context.Background(), sandbox.Options{}); err != nil {
		log.Fatal(err)
	}
	code := m.Run()
	if err := cluster.Stop(); err != nil {
		log.Fatal(err)
	}
	os.Exit(code)
}

// gate is a client that calls a function before each write.
type gate struct {
	client.Client
	before func() error
}

func (g gate) Create(ctx context.Context, obj client.Object, options ...client.CreateOption) error {
	if err := g.before(); err != nil {
		return err
	}
	return g.Client.Create(ctx, obj, options...)
}

func (g gate) Patch(ctx context.Context, obj client.Object, patch client.Patch, options ...client.PatchOption) error {
	if err := g.before(); err != nil {
		return err
	}
	return g.Client.Patch(ctx, obj, patch, options...)
}

func (g gate) Delete(ctx context.Context, obj client.Object, options ...client.DeleteOption) error {
	if err := g.before(); err != nil {
		return err
	}
	return g.Client.Delete(ctx, obj, options...)
}

var errStopped = errors.New("the operator has stopped")

// allowing returns a client that fails every write after the first few.
func allowing(writes int) client.Client {
	return gate{cluster.Client, func() error {
		if writes--; writes < 0 {
			return errStopped
		}
		return nil
	}}
}

// operator looks after one Service.
type operator struct {
	*testing.T
	expose.Options
	client client.Client
	name   string
	owners []metav1.OwnerReference
}

var serial atomic.Int32

func newOperator(t *testing.T) *operator {
	return &operator{
		T:       t,
		Options: expose.Options{FieldManager: "operator"},
		client:  cluster.Client,
		name:    fmt.Sprint("svc-", serial.Add(1)),
	}
}

// owned gives the operator's Service a controller.
func (o *operator) owned() *operator {
	owner := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: "default", GenerateName: "owner-"}}
	o.must(cluster.Client.Create(o.Context(), owner))
	o.owners = []metav1.OwnerReference{*metav1.NewControllerRef(owner, corev1.SchemeGroupVersion.WithKind("ConfigMap"))}
	return o
}

func (o *operator) must(err error) {
	o.Helper()
	if err != nil {
		o.Fatal(err)
	}
}

// build returns a Service with one port and a selector, overlaid with YAML.
func (o *operator) build(layers ...string) *corev1.Service {
	o.Helper()
	svc := &corev1.Service{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: o.name, OwnerReferences: o.owners}}
	for _, layer := range layers {
		o.must(yaml.UnmarshalStrict([]byte(layer), svc))
	}
	if svc.Spec.Ports == nil {
		svc.Spec.Ports = []corev1.ServicePort{{Name: "web", Port: 80}}
	}
	if svc.Spec.Selector == nil {
		svc.Spec.Selector = map[string]string{"app": "web"}
	}
	return svc
}

func (o *operator) try(layers ...string) (expose.Result, error) {
	return expose.Service(o.Context(), o.client, o.build(layers...), o.Options)
}

// sync expects success, and that another pass would write nothing.
func (o *operator) sync(layers ...string) *corev1.Service {
	o.Helper()
	if _, err := o.try(layers...); err != nil {
		o.Fatalf("%q: %v", layers, err)
	}
	if result, err := expose.Service(o.Context(), allowing(0), o.build(layers...), o.Options); err != nil || result.Changed {
		o.Fatalf("%q: a second pass is not at rest: changed=%t, %v", layers, result.Changed, err)
	}
	return o.get()
}

func (o *operator) get() *corev1.Service {
	o.Helper()
	svc := &corev1.Service{}
	o.must(cluster.Client.Get(o.Context(), client.ObjectKey{Namespace: "default", Name: o.name}, svc))
	return svc
}

// edit changes the Service as someone else, by a merge patch in YAML.
func (o *operator) edit(patch string) {
	o.Helper()
	data, err := yaml.YAMLToJSON([]byte(patch))
	o.must(err)
	o.must(cluster.Client.Patch(o.Context(), o.build(), client.RawPatch(types.MergePatchType, data), client.FieldOwner("kubectl")))
}

// expectFresh compares the Service with one that the API server makes from the same
// input, with no help from the package.
func (o *operator) expectFresh(layers ...string) {
	o.Helper()
	fresh := newOperator(o.T).build(layers...)
	o.must(cluster.Client.Create(o.Context(), fresh, client.DryRunAll))
	if diff := cmp.Diff(masked(fresh), masked(o.get()), cmpopts.EquateEmpty()); diff != "" {
		o.Fatalf("%q: -fresh +edited:\n%s", layers, diff)
	}
}

// masked leaves out what differs from one creation to the next.
func masked(svc *corev1.Service) *corev1.Service {
	m := &corev1.Service{
		ObjectMeta: metav1.ObjectMeta{Labels: svc.Labels, Annotations: svc.Annotations, Finalizers: svc.Finalizers},
		Spec:       *svc.Spec.DeepCopy(),
	}
	for i, ip := range m.Spec.ClusterIPs {
		if ip != corev1.ClusterIPNone {
			m.Spec.ClusterIP, m.Spec.ClusterIPs[i] = "allocated", "allocated"
		}
	}
	for i, port := range m.Spec.Ports {
		m.Spec.Ports[i].NodePort = min(port.NodePort, 1)
		if allocate := m.Spec.AllocateLoadBalancerNodePorts; allocate != nil && !*allocate {
			m.Spec.Ports[i].NodePort = 0 // Those from before are kept on purpose.
		}
	}
	m.Spec.HealthCheckNodePort = min(m.Spec.HealthCheckNodePort, 1)
	return m
}

func expectEqual[T any](t *testing.T, what string, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s: -want +got:\n%s", what, diff)
	}
}
