package faults

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"path"
	"slices"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zonesmith/zonesmith/test/rig"
)

var seed = flag.Uint64("seed", 1, "decides the order in which objects are restored")

var (
	namespaceKind = schema.GroupVersionKind{Version: "v1", Kind: "Namespace"}
	secretKind    = schema.GroupVersionKind{Version: "v1", Kind: "Secret"}
)

// step restores one thing. It returns NotFound if that has to wait for another.
type step struct {
	what string
	do   func() error
}

// backUp returns the steps that make the cluster's objects again. A namespace's labels and
// a Service's address come by themselves, as they do from other controllers.
func (w *world) backUp() (steps []step) {
	for _, kind := range []schema.GroupVersionKind{zoneKind, secretKind, namespaceKind, serviceKind, ingressKind, dnsNameKind} {
		list := &unstructured.UnstructuredList{}
		list.SetGroupVersionKind(kind)
		must(w.t, w.cluster.Client.List(w.ctx, list))
		for _, object := range list.Items {
			if kind == namespaceKind && object.GetLabels()["tier"] == "" || object.GetNamespace() == "default" {
				continue // Every cluster has these.
			}
			steps = append(steps, w.stepsFor(&object)...)
		}
	}
	return steps
}

func (w *world) stepsFor(object *unstructured.Unstructured) []step {
	kind, namespace, name := object.GroupVersionKind(), object.GetNamespace(), object.GetName()
	saved := reference(kind, namespace, name)
	saved.SetAnnotations(object.GetAnnotations())
	for _, field := range []string{"spec", "data"} {
		if content, ok := object.Object[field]; ok {
			saved.Object[field] = content
		}
	}
	key := path.Join(namespace, name)
	steps := []step{{kind.Kind + " " + key, func() error { return w.cluster.Client.Create(w.ctx, saved.DeepCopy()) }}}
	switch kind {
	case namespaceKind:
		steps = append(steps, step{"labels of " + name, func() error {
			return rig.SetMetadata(w.ctx, w.cluster.Client, reference(kind, "", name), "labels", map[string]*string{"tier": new("tenant")})
		}})
	case serviceKind:
		ingress, _, _ := unstructured.NestedSlice(object.Object, "status", "loadBalancer", "ingress")
		steps = append(steps, step{"address of " + key, func() error {
			return setAddress(w.ctx, w.cluster, namespace, name, fmt.Sprint(ingress[0].(map[string]any)["ip"]))
		}})
	}
	return steps
}

func TestClusterIsRebuilt(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	// A built-in zone is away while its cluster is. The script "restore" has that.
	must(t, w.cluster.Client.Delete(w.ctx, reference(zoneKind, "", "builtin")))
	w.builtin = false
	old := w.start("old")
	w.populate()
	w.converge()
	steps := w.backUp()
	w.end(old, (*rig.Process).Kill)
	must(t, w.cluster.Stop())

	// The churn is of a name that the backup does not have, and whose namespace is there.
	w.newCluster()
	w.start("new")
	canary := service("default", "canary")
	w.churned = []claimant{canary}
	w.startChurn()
	// caughtUp returns once Zonesmith has dealt with an edit made after all that went before.
	caughtUp := func() {
		w.set(service("default", "witness"), w.addresses.next())
		w.answers(w.bind.Addr, "witness")
	}

	w.run(t, "it starts empty, and is restored in random order", func() {
		w.apply(secret, w.bind.Key.Secret)
		w.apply(bindZone, w.tap.Addr())
		w.zoneIs(rig.Condition{Type: "Restoring", Status: "True", Reason: "HoldersAwaited"})
		w.churnAWhile()
		caughtUp()
		w.judge("BIND, beside an empty cluster", w.prober)

		// These two come at any time as well.
		must(w.t, errors.Join(w.cluster.Client.Delete(w.ctx, reference(zoneKind, "", "bind")),
			w.cluster.Client.Delete(w.ctx, reference(secretKind, rig.SystemNamespace, "tsig"))))
		random := rand.New(rand.NewPCG(*seed, 0))
		var order []string
		defer func() { w.t.Logf("seed %d restored: %q", *seed, order) }()
		restored := func(what ...string) bool {
			return !slices.ContainsFunc(what, func(one string) bool { return !slices.Contains(order, one) })
		}
		zoneWorks := func() bool { return restored("DNSZone bind", "Secret zonesmith-system/tsig") }
		for len(steps) > 0 {
			i := random.IntN(len(steps))
			// Whatever the seed, one holder is later than its neighbour and rival.
			if steps[i].what == "Service shop/contested" && (!zoneWorks() || !restored("labels of shop", "address of shop/a-rival")) {
				continue
			}
			if err := steps[i].do(); apierrors.IsNotFound(err) {
				continue
			} else if err != nil {
				w.t.Fatalf("restore %s: %v", steps[i].what, err)
			}
			order, steps = append(order, steps[i].what), slices.Delete(steps, i, i+1)
			if zoneWorks() {
				caughtUp()
			}
		}

		w.eventually(func() error {
			zone := reference(zoneKind, "", "bind")
			err := w.cluster.Client.Get(w.ctx, client.ObjectKeyFromObject(zone), zone)
			if condition, _ := (rig.Condition{Type: "Restoring"}).Check(zone); condition != nil {
				return errors.New(condition.Message)
			}
			return err
		})
	})
}
