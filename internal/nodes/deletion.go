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

// deletable judges a Node whose instance is said to be gone. A wrong account and a
// late API say the same, and a deleted Node's kubelet does not register again.
func deletable(d config.Deletion, node *corev1.Node, f *finder, a answer) bool {
	// Most providerIDs name no account. These two show that it is the right one.
	inAccount := node.Annotations[annotationCloud] == f.config.Name && f.proven.Load()
	return d.Enabled && inAccount && !isReady(node) &&
		a.streak >= confirmations && a.at.Sub(a.since) >= d.After &&
		a.at.Sub(node.CreationTimestamp.Time) >= d.MinNodeAge
}

func (n *nodes) delete(ctx context.Context, node *corev1.Node, a answer) error {
	limit := n.Config.DeleteNodes.MaxPerHour
	allowed, err := n.deletions.spend(time.Now(), limit, func() error {
		// A Node that has come back, or been made anew, is another matter.
		return n.client.Delete(ctx, node, client.Preconditions{UID: &node.UID, ResourceVersion: &node.ResourceVersion})
	})
	switch {
	case !allowed:
		n.tell.warn(node, notice{reasonDeletionBraked, fmt.Sprintf(
			"The instance is gone, but %d Nodes were deleted in the last hour; wait, delete the Node, or raise deleteNodes.maxPerHour", limit)})
	case err == nil:
		n.tell.did(node, notice{reasonDeleted, fmt.Sprintf(
			"Deleted the Node: %d look-ups over %s found %s gone", a.streak, a.at.Sub(a.since).Round(time.Second), node.Spec.ProviderID)})
	}
	return client.IgnoreNotFound(err)
}

// quota counts the deletions of the last hour.
type quota struct {
	mu    sync.Mutex
	spent []time.Time
}

// spend calls act if the limit allows, and counts it unless it fails.
func (q *quota) spend(now time.Time, limit int, act func() error) (allowed bool, err error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.spent = slices.DeleteFunc(q.spent, func(t time.Time) bool { return now.Sub(t) >= time.Hour })
	if len(q.spent) >= limit {
		return false, nil
	}
	if err = act(); err == nil {
		q.spent = append(q.spent, now)
	}
	return true, err
}
