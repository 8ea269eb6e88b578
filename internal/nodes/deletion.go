package nodes

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zonesmith/zonesmith/internal/nodes/config"
)

// confirmations is how many look-ups in a row must find an instance gone.
const confirmations = 3

// deletable reports whether a Node whose instance the cloud calls gone may be deleted. It is
// cautious, because a wrong account or a lagging API gives the same answer, and the kubelet of
// a deleted Node does not register again.
func deletable(d config.Deletion, node *corev1.Node, f *finder, a answer) bool {
	// Most providerIDs name no account. The account is the right one if this cloud found the
	// Node before, and its credentials have shown some instance in this term.
	inAccount := node.Annotations[annotationCloud] == f.config.Name && f.foundAny.Load()
	return d.Enabled && inAccount && !isReady(node) &&
		a.streak >= confirmations && a.at.Sub(a.since) >= d.After &&
		a.at.Sub(node.CreationTimestamp.Time) >= d.MinNodeAge
}

func (n *nodes) delete(ctx context.Context, node *corev1.Node, a answer) error {
	limit := n.Config.DeleteNodes.MaxPerHour
	allowed, err := n.deletions.use(time.Now(), limit, func() error {
		// The preconditions spare a Node that has become ready or been created again since it
		// was read.
		return n.client.Delete(ctx, node, client.Preconditions{UID: &node.UID, ResourceVersion: &node.ResourceVersion})
	})
	switch {
	case !allowed:
		n.report.warn(node, notice{reasonDeletionBraked, fmt.Sprintf(
			"The instance is gone, but %d Nodes were deleted in the last hour; wait, delete the Node, or raise deleteNodes.maxPerHour", limit)})
	case err == nil:
		n.report.info(node, notice{reasonDeleted, fmt.Sprintf(
			"Deleted the Node: %d look-ups over %s found %s gone", a.streak, a.at.Sub(a.since).Round(time.Second), node.Spec.ProviderID)})
	}
	return client.IgnoreNotFound(err)
}

// quota counts the deletions of the last hour.
type quota struct {
	mu   sync.Mutex
	used []time.Time
}

// use calls act if the limit allows, and counts it unless it fails.
func (q *quota) use(now time.Time, limit int, act func() error) (allowed bool, err error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.used = slices.DeleteFunc(q.used, func(t time.Time) bool { return now.Sub(t) >= time.Hour })
	if len(q.used) >= limit {
		return false, nil
	}
	if err = act(); err == nil {
		q.used = append(q.used, now)
	}
	return true, err
}
