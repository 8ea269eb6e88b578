package nodes

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zonesmith/zonesmith/internal/kube/worker"
	"github.com/zonesmith/zonesmith/internal/nodes/cloud"
	"github.com/zonesmith/zonesmith/internal/nodes/config"
)

const nodeWorkers = 16

// nodes reconciles Nodes for one term.
type nodes struct {
	*replica
	report    *reporter
	finders   []*finder
	worker    *worker.Worker[string]
	deletions quota
}

func newNodes(r *replica, report *reporter) *nodes {
	n := &nodes{replica: r, report: report}
	n.worker = worker.New("nodes", nodeWorkers, r.log, n.reconcile)
	for i, c := range r.Config.Clouds {
		n.finders = append(n.finders, newFinder(c, r.Clouds[i], r.Pace, r.log, r.lookups, n.worker.Add))
	}
	return n
}

func (n *nodes) changed(before, after *corev1.Node) {
	if before != nil && (after == nil || after.UID != before.UID) {
		n.report.warn(before, notice{})
	}
	n.worker.Add(cmp.Or(after, before).Name)
}

func (n *nodes) reconcile(ctx context.Context, name string) error {
	node := &corev1.Node{}
	if err := n.cache.Get(ctx, client.ObjectKey{Name: name}, node); err != nil {
		for _, f := range n.finders {
			f.forget(name)
		}
		return client.IgnoreNotFound(err)
	}
	f, warning := route(node, n.finders)
	if f == nil || node.DeletionTimestamp != nil {
		n.report.warn(node, warning)
		return nil
	}

	q := request{Query: queryOf(node), uid: node.UID, ready: isReady(node)}
	a, known := f.last(q)
	if !known {
		f.ask(q)
		return nil
	}
	wanted, warning := plan(n.Config, f.config, node, a.Instance)
	expiry := a.expiry(q.ready, hasTaint(wanted, taintUninitialized), n.Config.Refresh)
	if !time.Now().Before(expiry) {
		f.ask(q)
		return nil
	}
	n.worker.AddAfter(name, time.Until(expiry))

	if n.Config.Mode == config.Full && a.State == cloud.Gone && deletable(n.Config.DeleteNodes, node, f, a) {
		return n.delete(ctx, node, a)
	}
	// An outage of the cloud is one line in the log, not an Event on every Node.
	if warning.reason != reasonLookupFailed || hasTaint(node, taintUninitialized) {
		n.report.warn(node, warning)
	}
	return client.IgnoreNotFound(n.write(ctx, node, wanted))
}

// write sets the addresses first, so that no Pod lands on a Node that has none.
// Both patches fail if the Node has changed since it was read.
func (n *nodes) write(ctx context.Context, node, wanted *corev1.Node) error {
	if !slices.Equal(node.Status.Addresses, wanted.Status.Addresses) {
		next := node.DeepCopy()
		next.Status.Addresses = wanted.Status.Addresses
		if err := n.client.Status().Patch(ctx, next, unlessChanged(node)); err != nil {
			return err
		}
		n.log.Info("Set the addresses", "object", node.Name, "addresses", wanted.Status.Addresses)
		node = next
	}
	sameLabels := maps.Equal(node.Labels, wanted.Labels)
	if sameLabels && maps.Equal(node.Annotations, wanted.Annotations) && equality.Semantic.DeepEqual(node.Spec, wanted.Spec) {
		return nil
	}
	next := node.DeepCopy()
	next.Labels, next.Annotations, next.Spec = wanted.Labels, wanted.Annotations, wanted.Spec
	if err := n.client.Patch(ctx, next, unlessChanged(node)); err != nil {
		return err
	}
	labels := fmt.Sprintf("zone %q, region %q, type %q", zoneLabel.of(&next.ObjectMeta), regionLabel.of(&next.ObjectMeta), typeLabel.of(&next.ObjectMeta))
	switch {
	case hasTaint(node, taintUninitialized) && !hasTaint(next, taintUninitialized):
		n.report.info(next, notice{reasonInitialized, "Initialized as " + next.Spec.ProviderID + ", with " + labels})
	case !sameLabels:
		n.report.info(next, notice{reasonLabelled, "Labelled with " + labels})
	}
	return nil
}

func unlessChanged(obj client.Object) client.Patch {
	return client.MergeFromWithOptions(obj, client.MergeFromWithOptimisticLock{})
}
