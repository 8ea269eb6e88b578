package expose_test

import (
	"context"
	"errors"
	"strings"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zonesmith/zonesmith/expose"
	"github.com/zonesmith/zonesmith/test/rig"
)

// injector does what a cloud's admission webhook does, to Services that select "injected".
const injector = `
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingAdmissionPolicy
metadata: {name: injector}
spec:
  reinvocationPolicy: Never
  matchConstraints:
    resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [services]}]
  matchConditions:
  - {name: chosen, expression: "has(object.spec.selector) && 'injected' in object.spec.selector"}
  mutations:
  - patchType: ApplyConfiguration
    applyConfiguration:
      expression: >
        Object{
          metadata: Object.metadata{annotations: {"injected": "yes"}, labels: {"injected": "yes"}},
          spec: Object.spec{loadBalancerClass: "example.com/injected"}
        }
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingAdmissionPolicyBinding
metadata: {name: injector}
spec: {policyName: injector}
`

const injected = `spec: {type: LoadBalancer, selector: {injected: "yes"}}`

func (o *operator) inject() *operator {
	o.must(cluster.Apply(o.Context(), []byte(injector)))
	o.must(rig.Eventually(o.Context(), func() error {
		probe := o.build(injected)
		if err := cluster.Client.Create(o.Context(), probe, client.DryRunAll); err != nil || probe.Spec.LoadBalancerClass != nil {
			return err
		}
		return errors.New("the policy is not in force")
	}))
	return o
}

func TestWhatOthersSetSurvives(t *testing.T) {
	o := newOperator(t).inject()
	first := o.sync(injected, `metadata: {annotations: {ours: "1"}, labels: {ours: "1"}}`)

	// Injected keys have no manager, and outlast our last one all the same.
	svc := o.sync(injected)
	expectEqual(t, "annotations", map[string]string{"injected": "yes"}, svc.Annotations)
	expectEqual(t, "labels", map[string]string{"injected": "yes"}, svc.Labels)

	o.edit(`{metadata: {annotations: {theirs: "1"}, labels: {theirs: "1"}, finalizers: [example.com/theirs]}, spec: {sessionAffinity: ClientIP}}`)
	theirs := o.get()
	svc = o.sync(injected, `metadata: {annotations: {hostname: db.example.com}, labels: {ours: "2"}, finalizers: [example.com/ours]}`)
	expectEqual(t, "annotations", map[string]string{"injected": "yes", "theirs": "1", "hostname": "db.example.com"}, svc.Annotations)
	expectEqual(t, "finalizers", 2, len(svc.Finalizers))
	svc = o.sync(injected)
	expectEqual(t, "metadata", masked(theirs), masked(svc))
	expectEqual(t, "spec", theirs.Spec, svc.Spec)
	expectEqual(t, "class", first.Spec.LoadBalancerClass, svc.Spec.LoadBalancerClass)
}

func TestNoRecreationIfAdmissionWouldSpoilIt(t *testing.T) {
	o := newOperator(t).inject()
	o.Recreate = true
	before := o.sync(injected)
	_, err := o.try(injected, `spec: {loadBalancerClass: example.com/ours}`)
	if _, ok := errors.AsType[*expose.ImmutableError](err); !ok {
		t.Errorf("got %v, want an ImmutableError", err)
	}
	// On any other type the injected class makes a new Service invalid.
	if _, err := o.try(injected, `spec: {type: ClusterIP, clusterIP: None}`); !apierrors.IsInvalid(err) {
		t.Errorf("got %v, want it to be invalid", err)
	}
	expectEqual(t, "UID", before.UID, o.get().UID)
}

func TestHandEditsArePutBack(t *testing.T) {
	const desired = `{metadata: {annotations: {a: "1"}, labels: {a: "1"}}, spec: {type: NodePort}}`
	for _, edit := range []string{
		`metadata: {annotations: {a: "2"}}`,
		`metadata: {annotations: null, labels: null}`,
		`spec: {selector: {more: "1"}}`,
		`spec: {ports: [{name: web, port: 81}]}`,
		`spec: {ports: [{port: 81}]}`,
		`spec: {ports: [{name: web, port: 80, targetPort: 8080}]}`,
		`spec: {ports: [{name: web, port: 80, protocol: UDP}]}`,
		`{metadata: {annotations: {service.beta.kubernetes.io/load-balancer-source-ranges: 10.0.0.0/8}},
          spec: {type: LoadBalancer, loadBalancerClass: example.com/a, loadBalancerSourceRanges: [10.0.0.0/8]}}`,
	} {
		for writes := range 2 {
			o := newOperator(t)
			o.sync(desired)
			o.edit(edit)
			_, _ = expose.Service(t.Context(), allowing(writes), o.build(desired), o.Options) // It may stop halfway.
			o.sync(desired)
			o.expectFresh(desired)
		}
	}

	o := newOperator(t)
	o.sync()
	o.edit(`spec: {ports: [{name: web, port: 80}, {name: theirs, port: 81}]}`)
	expectEqual(t, "ports, with one of theirs", 2, len(o.sync(`metadata: {labels: {a: b}}`).Spec.Ports))
}

func TestTakesOverFromPlainUpdates(t *testing.T) {
	const old = `{metadata: {annotations: {dropped: "1"}, labels: {dropped: "1"}},
        spec: {type: LoadBalancer, externalTrafficPolicy: Local, ports: [{name: web, port: 80}, {name: dropped, port: 81}]}}`
	for name, prepare := range map[string]func(*operator){
		"known by the controller reference": func(o *operator) { o.owned() },
		"known by name":                     func(o *operator) { o.PreviousManagers = []string{"manager"} },
	} {
		t.Run(name, func(t *testing.T) {
			o := newOperator(t)
			prepare(o)
			before := o.build(old)
			o.must(cluster.Client.Create(t.Context(), before, client.FieldOwner("manager")))
			o.edit(`metadata: {annotations: {theirs: "1"}}`)

			after := o.sync(loadBalancer)
			o.expectFresh(loadBalancer, `metadata: {annotations: {theirs: "1"}}`)
			expectEqual(t, "cluster IP", before.Spec.ClusterIP, after.Spec.ClusterIP)
			expectEqual(t, "port", before.Spec.Ports[0], after.Spec.Ports[0])
		})
	}
}

func TestOthersServicesAreLeftAlone(t *testing.T) {
	for name, create := range map[string]func(o *operator){
		"made by hand": func(o *operator) {
			svc := o.build()
			svc.OwnerReferences = nil
			o.must(cluster.Client.Create(o.Context(), svc))
		},
		"of another owner, by the same operator": func(o *operator) {
			other := newOperator(o.T).owned()
			other.name = o.name
			other.sync()
		},
		"orphaned": func(o *operator) {
			o.sync()
			o.edit(`metadata: {ownerReferences: null}`)
		},
	} {
		t.Run(name, func(t *testing.T) {
			o := newOperator(t).owned()
			o.Recreate = true
			// It appears between our look and our first write.
			var before *corev1.Service
			late := gate{cluster.Client, sync.OnceValue(func() error {
				create(o)
				before = o.get()
				return nil
			})}
			if _, err := expose.Service(t.Context(), late, o.build(headless), o.Options); !errors.Is(err, expose.ErrNotOwned) {
				t.Errorf("got %v, want ErrNotOwned", err)
			}
			expectEqual(t, "Service", before, o.get())
		})
	}
}

func TestAWriteOfOursDoesNotOutrankAController(t *testing.T) {
	theirs := newOperator(t).owned()
	theirs.FieldManager = "another-operator"
	theirs.sync(loadBalancer)
	o := newOperator(t)
	o.name, o.Recreate = theirs.name, true
	label := client.RawPatch(types.MergePatchType, []byte(`{"metadata": {"labels": {"seen": "yes"}}}`))
	o.must(cluster.Client.Patch(t.Context(), o.build(), label, client.FieldOwner(o.FieldManager)))

	before := o.get()
	if _, err := o.try(headless); !errors.Is(err, expose.ErrNotOwned) {
		t.Errorf("got %v, want ErrNotOwned", err)
	}
	expectEqual(t, "UID and version", []string{string(before.UID), before.ResourceVersion}, []string{string(o.get().UID), o.get().ResourceVersion})

	// Whoever set the reference can drop it.
	theirs.owners = nil
	expectEqual(t, "owners", nil, theirs.sync(loadBalancer).OwnerReferences)
}

func TestRecreationWaitsForFinalizers(t *testing.T) {
	o := newOperator(t)
	o.Recreate = true
	o.sync(loadBalancer)
	o.edit(`metadata: {finalizers: [example.com/cleanup]}`)
	if _, err := o.try(headless); !errors.Is(err, expose.ErrTerminating) {
		t.Fatalf("got %v, want ErrTerminating", err)
	}
	o.edit(`metadata: {finalizers: null}`)
	o.sync(headless)
	o.expectFresh(headless)
}

// stripping is a client whose cache drops managed fields.
type stripping struct{ client.Client }

func (s stripping) Get(ctx context.Context, key client.ObjectKey, obj client.Object, options ...client.GetOption) error {
	err := s.Client.Get(ctx, key, obj, options...)
	if svc, cached := obj.(*corev1.Service); cached {
		svc.ManagedFields = nil
	}
	return err
}

func TestCacheWithoutManagedFields(t *testing.T) {
	o := newOperator(t).owned()
	o.sync(`metadata: {labels: {a: b}}`)
	for _, o.client = range []client.Client{stripping{cluster.Client}, stripping{allowing(0)}} {
		_, err := o.try()
		o.must(err)
		o.expectFresh()
	}
}

func TestMisuse(t *testing.T) {
	o := newOperator(t)
	live := o.sync()
	for _, c := range []struct {
		desired *corev1.Service
		options expose.Options
		want    string
	}{
		{o.build(), expose.Options{}, "FieldManager is empty"},
		{nil, o.Options, "needs a name"},
		{live, o.Options, "build it from nothing"},
	} {
		if _, err := expose.Service(t.Context(), allowing(0), c.desired, c.options); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}
