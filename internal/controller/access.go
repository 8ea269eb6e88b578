package controller

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/ledger"
	"github.com/zonesmith/zonesmith/internal/kube/informer"
	"github.com/zonesmith/zonesmith/internal/kube/worker"
)

// accessInterval bounds how often one DNSAccess is written.
const accessInterval = 250 * time.Millisecond

// accessWriter keeps the DNSAccess of each namespace current.
type accessWriter struct {
	*leader
	worker *worker.Worker[string]
}

func newAccessWriter(l *leader) *accessWriter {
	w := &accessWriter{leader: l}
	w.worker = worker.New("access", 2, l.log, w.write)
	return w
}

// watch puts back a DNSAccess that someone else edits or deletes.
func (w *accessWriter) watch(ctx context.Context) error {
	_, err := informer.Watch(ctx, w.cluster.cache, &v1alpha1.DNSAccess{}, func(before, after *v1alpha1.DNSAccess) {
		w.schedule(cmp.Or(after, before).Namespace)
	})
	return err
}

func (w *accessWriter) schedule(namespace string) {
	if namespace != "" {
		w.worker.AddAfter(namespace, accessInterval)
	}
}

func (w *accessWriter) write(ctx context.Context, namespace string) error {
	var current ledger.Access
	var known bool
	w.engine.View(func(book ledger.Reader) { current, known = book.Access(namespace) })
	if !known {
		return nil
	}

	status := accessStatus(current)
	access := &v1alpha1.DNSAccess{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: v1alpha1.DNSAccessName}}
	err := w.cluster.cache.Get(ctx, client.ObjectKeyFromObject(access), access)
	switch {
	case apierrors.IsNotFound(err):
		access.Status = status
		err = w.cluster.client.Create(ctx, access)
	case err == nil && !equality.Semantic.DeepEqual(access.Status, status):
		access.Status = status
		err = w.cluster.client.Update(ctx, access)
	}
	if err != nil && !namespaceGone(err) {
		return fmt.Errorf("write the DNSAccess: %w", err)
	}
	return nil
}

// maxUnpublished bounds the list in a DNSAccess.
const maxUnpublished = 100

func accessStatus(access ledger.Access) v1alpha1.DNSAccessStatus {
	status := v1alpha1.DNSAccessStatus{Grants: access.Grants, AllowedDomains: access.AllowedDomains}
	counts := map[v1alpha1.Outcome]int32{}
	for i, n := range access.Unpublished {
		counts[n.Outcome()]++
		if i < maxUnpublished {
			status.Unpublished = append(status.Unpublished, v1alpha1.UnpublishedName{
				Name:    string(n.Name),
				Object:  v1alpha1.ObjectRef{Kind: string(n.Object.Kind), Name: n.Object.Name},
				Outcome: n.Outcome(),
				Cause:   n.Cause,
				Message: n.Message,
			})
		}
	}
	status.Refused, status.Pending, status.Skipped = counts[v1alpha1.Refused], counts[v1alpha1.Pending], counts[v1alpha1.Skipped]
	return status
}
