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
	var status v1alpha1.DNSAccessStatus
	var known bool
	w.clerk.View(func(book *ledger.Ledger) { status, known = book.Access(namespace) })
	if !known {
		return nil
	}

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
