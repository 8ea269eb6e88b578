package status

import (
	"context"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/decode"
	"github.com/zonesmith/zonesmith/internal/core/ledger"
)

// NamespaceInterval bounds how often an object that sums up a namespace is written.
const NamespaceInterval = 250 * time.Millisecond

// accessItemCost is charged to a namespace's budget for each item that is read for its DNSAccess.
// Every update reads all items, so a namespace with thousands is updated less often than
// NamespaceInterval allows.
const accessItemCost = 500 * time.Microsecond

// QueueAccess has the DNSAccess of a namespace brought up to date.
func (r *Reporter) QueueAccess(namespace string) {
	if namespace != "" {
		r.accesses.AddAfter(namespace, NamespaceInterval)
	}
}

func (r *Reporter) writeAccess(ctx context.Context, namespace string) error {
	if wait := r.accessReads.Wait(namespace); wait > 0 {
		r.accesses.AddAfter(namespace, wait)
		return nil
	}
	var current ledger.Access
	var known bool
	r.Engine.View(func(book ledger.Reader) { current, known = book.Access(namespace) })
	if !known {
		return nil
	}

	r.accessReads.Spend(namespace, time.Duration(len(current.Grants)+len(current.Unpublished)+len(current.Targets)+len(current.Dangling))*accessItemCost)
	current.Sort()
	status := accessStatus(current)
	if r.SourceFlags != nil {
		status.SourceFlags = r.SourceFlags(namespace)
	}
	access := &v1alpha1.DNSAccess{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: v1alpha1.DNSAccessName}}
	err := r.Cache.Get(ctx, client.ObjectKeyFromObject(access), access)
	switch {
	case apierrors.IsNotFound(err):
		access.Status = status
		err = r.Client.Create(ctx, access)
	case err == nil && (decode.StatusLost(access) || !equality.Semantic.DeepEqual(access.Status, status)):
		decode.Unmark(access)
		access.Status = status
		err = r.Client.Update(ctx, access)
	}
	if err != nil && !namespaceGone(err) {
		return fmt.Errorf("write the DNSAccess: %w", err)
	}
	return nil
}

// maxUnpublished and maxTargets bound the lists in a DNSAccess.
const maxUnpublished, maxTargets = 100, 100

func accessStatus(access ledger.Access) v1alpha1.DNSAccessStatus {
	status := v1alpha1.DNSAccessStatus{Grants: access.Grants, AllowedDomains: access.AllowedDomains, Targets: access.Targets[:min(len(access.Targets), maxTargets)]}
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
	for _, n := range access.Dangling[:min(len(access.Dangling), maxUnpublished)] {
		object := v1alpha1.ObjectRef{Kind: string(n.Object.Kind), Name: n.Object.Name}
		status.Dangling = append(status.Dangling, v1alpha1.DanglingName{Name: string(n.Name), Object: object, Message: n.Message})
	}
	status.Refused, status.Pending, status.Skipped = counts[v1alpha1.Refused], counts[v1alpha1.Pending], counts[v1alpha1.Skipped]
	return status
}
