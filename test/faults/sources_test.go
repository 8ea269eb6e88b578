package faults

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	authorizationv1 "k8s.io/api/authorization/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zonesmith/zonesmith/test/rig"
)

func TestSourcesFail(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	leader := w.start("first")
	w.begin()

	w.run(t, "a standby's watches stall", func() {
		standby := w.standBy("stalled")
		if standby.line.stall("services") == 0 || standby.line.stall("ingresses") == 0 {
			w.t.Fatal("the standby watches no Services or no Ingresses")
		}
		standby.line.stall("")
		// It misses a new name, a move, a deletion and a grant.
		w.apply(`{apiVersion: v1, kind: Namespace, metadata: {name: late, labels: {tier: tenant}}}`)
		w.set(service("late", "late"), w.addresses.next())
		w.set(service("shop", "shop-0"), w.addresses.next())
		w.set(ingress("ingress-0"), absent)
		w.churnAWhile()
		w.answersAll(w.bind.Addr)

		w.takeOver(leader, (*rig.Process).Stop)
		leader = standby
		standby.line.hangUp("") // Its own name server has been waiting for DNSRecords.
	})

	w.run(t, "the right to read Ingresses is withdrawn", func() {
		standby := w.standBy("forbidden")
		w.apply(account, allButIngress)
		w.eventually(func() error {
			review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
				User:               "zonesmith",
				ResourceAttributes: &authorizationv1.ResourceAttributes{Verb: "watch", Group: ingressKind.Group, Resource: "ingresses"},
			}}
			if err := w.cluster.Client.Create(w.ctx, review); err != nil || !review.Status.Allowed {
				return err
			}
			return errors.New("the right has not been withdrawn yet")
		})
		// A watch that is open goes on, so each replica is made to ask again.
		for _, r := range w.replicas {
			r.line.hangUp("ingresses")
			w.counts("refused watches of "+r.name, r.line.forbidden.Load, 1)
		}
		w.churnAWhile()
		w.takeOver(leader, (*rig.Process).Stop)
		leader = standby
		w.logs(leader, "May not list a kind", 1)
		w.set(ingress("ingress-1"), absent)
		w.churnAWhile()
		if ask(w.bind.Addr, "ingress-1") == absent {
			w.t.Error("it has seen an Ingress go")
		}
		w.apply(account, allGroups)
	})

	w.run(t, "a CRD is deleted", func() {
		w.stopChurn()
		w.churned = w.churned[:1]
		names := []claimant{dnsName("blinking")}
		for i := range 14 {
			names = append(names, dnsName(fmt.Sprint("custom-", i)))
		}
		for _, name := range names {
			w.set(name, w.addresses.next())
		}
		for _, zone := range []string{"bind", "builtin"} {
			must(w.t, w.cluster.Client.Patch(w.ctx, reference(zoneKind, "", zone),
				client.RawPatch(types.MergePatchType, []byte(`{"spec": {"deletionBrake": {"percent": 30}}}`))))
		}
		w.converge()
		w.startChurn()

		// The objects are seen to go before their CRD is.
		if leader.line.stall("customresourcedefinitions") == 0 {
			w.t.Fatal("CRDs are not watched")
		}
		crd := reference(schema.GroupVersionKind{Group: "apiextensions.k8s.io", Version: "v1", Kind: "CustomResourceDefinition"}, "", "dnsnames.zonesmith.dev")
		must(w.t, w.cluster.Client.Delete(w.ctx, crd))
		w.zoneIs(notReady("DeletionsBraked"))
		zone := reference(zoneKind, "", "bind")
		must(w.t, w.cluster.Client.Get(w.ctx, client.ObjectKeyFromObject(zone), zone))
		if braked, _, _ := unstructured.NestedStringSlice(zone.Object, "status", "brakedDeletions", "names"); len(braked) != len(names) {
			w.t.Errorf("the brake holds %s, want all %d", strings.Join(braked, " "), len(names))
		}

		w.eventually(func() error {
			if err := w.cluster.Client.Get(w.ctx, client.ObjectKeyFromObject(crd), crd); err == nil {
				return errors.New("the CRD is still there")
			}
			return nil
		})
		must(w.t, binary.Install(w.ctx, w.cluster))
		leader.line.hangUp("customresourcedefinitions")
		for _, name := range names {
			w.set(name, w.history.latest(name.name))
		}
	})
}
