package balancer

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zonesmith/zonesmith/internal/nodes/cloud"
)

const (
	// finalizer is on a Service from before its first cloud resource until after its last.
	finalizer     = "zonesmith.dev/load-balancer"
	conditionType = "zonesmith.dev/LoadBalancerReady"
	// maxMessage keeps a Service with very many annotations from getting a status that is refused.
	maxMessage = 1000
	// listingLag is how long a cloud may take to list what it has created.
	listingLag = 15 * time.Second
)

// reason is that of the condition, and of the Event that reports its change.
type reason string

const (
	reasonActive       reason = "LoadBalancerActive"
	reasonProvisioning reason = "LoadBalancerProvisioning"
	reasonDeleting     reason = "LoadBalancerDeleting"
	reasonRefused      reason = "LoadBalancerRefused"
	reasonFailed       reason = "LoadBalancerFailed"
	// reasonIgnored is only an Event's.
	reasonIgnored reason = "LoadBalancerSettingIgnored"
)

// outcome is what a Service's status should say.
type outcome struct {
	reason  reason
	message string
	// hostname is empty to leave the address as it is.
	hostname string
	ignored  []string
}

func hasFinalizer(svc *corev1.Service) bool { return slices.Contains(svc.Finalizers, finalizer) }

func conditionOf(svc *corev1.Service) *metav1.Condition {
	return meta.FindStatusCondition(svc.Status.Conditions, conditionType)
}

func wasDeleting(svc *corev1.Service) bool {
	condition := conditionOf(svc)
	return condition != nil && condition.Reason == string(reasonDeleting)
}

// reconcile reports whether the Service needs nothing more until it changes or is refreshed.
func (c *Controller) reconcile(ctx context.Context, key types.NamespacedName, read func() (cloud.BalancerBatch, error)) (settled bool, _ error) {
	// A cached Service might have been deleted since, and what was made for it would then leak.
	svc := &corev1.Service{}
	if err := c.Client.Get(ctx, key, svc); err != nil {
		return true, client.IgnoreNotFound(err)
	}
	if !c.wants(svc) {
		return c.remove(ctx, svc, read)
	}

	ignored, refusal := c.Balancers.Check(svc)
	if !hasFinalizer(svc) {
		if refusal != nil {
			return true, c.fail(ctx, svc, refusal)
		}
		patch := client.MergeFromWithOptions(svc.DeepCopy(), client.MergeFromWithOptimisticLock{})
		svc.Finalizers = append(svc.Finalizers, finalizer)
		if err := c.Client.Patch(ctx, svc, patch); err != nil {
			return false, err
		}
	}
	batch, err := read()
	if err != nil && meta.IsStatusConditionTrue(svc.Status.Conditions, conditionType) {
		// A cloud that cannot be read says nothing about a load balancer that was working.
		return false, err
	} else if err != nil {
		return false, c.fail(ctx, svc, err)
	}
	calls, cancel := c.bounded(ctx)
	defer cancel()
	switch balancer, err := batch.Ensure(calls, svc); {
	case err != nil:
		// A refusal that lies in the Service waits for an edit. One that lies in the cloud, such
		// as a missing subnet, can be mended without our hearing of it.
		return refusal != nil, c.fail(ctx, svc, err)
	case !balancer.Active:
		return false, c.report(ctx, svc, outcome{reasonProvisioning, "The load balancer " + balancer.Name + " is being set up", "", ignored})
	default:
		return true, c.report(ctx, svc, outcome{reasonActive, "The load balancer " + balancer.Name + " is active", balancer.Hostname, ignored})
	}
}

// remove takes away all that a Service has of ours, the finalizer last.
func (c *Controller) remove(ctx context.Context, svc *corev1.Service, read func() (cloud.BalancerBatch, error)) (settled bool, _ error) {
	if hasFinalizer(svc) {
		batch, err := read()
		if err != nil {
			return false, c.fail(ctx, svc, err)
		}
		calls, cancel := c.bounded(ctx)
		defer cancel()
		switch done, err := batch.Remove(calls, client.ObjectKeyFromObject(svc)); {
		case err != nil:
			return false, c.fail(ctx, svc, err)
		case !done:
			return false, c.report(ctx, svc, outcome{reason: reasonDeleting,
				message: "The load balancer is being deleted; if that takes more than a few minutes, see what else refers to its security group or target groups"})
		case time.Since(svc.CreationTimestamp.Time) < listingLag && !wasDeleting(svc):
			// Nothing has ever been seen of this Service, but what was just made may not be listed yet.
			return false, nil
		}
		c.Log.Info("Nothing is left of the load balancer", "service", client.ObjectKeyFromObject(svc))
	}
	// The API server clears the address when the type changes, and the class cannot change otherwise.
	if before := svc.DeepCopy(); svc.DeletionTimestamp == nil && meta.RemoveStatusCondition(&svc.Status.Conditions, conditionType) {
		if err := c.Client.Status().Patch(ctx, svc, client.StrategicMergeFrom(before)); err != nil {
			return false, client.IgnoreNotFound(err)
		}
	}
	if !hasFinalizer(svc) {
		return true, nil
	}
	before := svc.DeepCopy()
	svc.Finalizers = slices.DeleteFunc(svc.Finalizers, func(f string) bool { return f == finalizer })
	return true, client.IgnoreNotFound(c.Client.Patch(ctx, svc, client.StrategicMergeFrom(before)))
}

// fail puts an error in the status, and returns it unless it is a refusal. The address stays:
// a load balancer that exists still serves.
func (c *Controller) fail(ctx context.Context, svc *corev1.Service, err error) error {
	if refusal, ok := errors.AsType[cloud.Refusal](err); ok {
		return c.report(ctx, svc, outcome{reason: reasonRefused, message: "Refused: " + string(refusal)})
	}
	if isThrottle(err) || ctx.Err() != nil {
		return err
	}
	summary := "A call to the cloud failed"
	if call, ok := errors.AsType[*cloud.CallError](err); ok {
		summary = call.Summary
	}
	return errors.Join(err, c.report(ctx, svc, outcome{reason: reasonFailed, message: summary + "; it is tried again, and the log of zonesmith-nodes has the details"}))
}

// report writes the status if it differs, and then an Event for what is new in it. The patch
// names only our condition, so it needs no lock against those who write others.
func (c *Controller) report(ctx context.Context, svc *corev1.Service, o outcome) error {
	var ignored string
	if len(o.ignored) > 0 {
		ignored = fmt.Sprintf("Ignored: %.*s", maxMessage, strings.Join(o.ignored, "; "))
	}
	condition := metav1.Condition{
		Type: conditionType, Status: metav1.ConditionFalse, ObservedGeneration: svc.Generation,
		Reason: string(o.reason), Message: strings.TrimSuffix(o.message+". "+ignored, ". "),
	}
	if o.reason == reasonActive {
		condition.Status = metav1.ConditionTrue
	}
	before := svc.DeepCopy()
	meta.SetStatusCondition(&svc.Status.Conditions, condition)
	if o.hostname != "" {
		svc.Status.LoadBalancer.Ingress = []corev1.LoadBalancerIngress{{Hostname: o.hostname}}
	}
	if equality.Semantic.DeepEqual(before.Status, svc.Status) {
		return nil
	}
	if err := c.Client.Status().Patch(ctx, svc, client.StrategicMergeFrom(before)); err != nil {
		return client.IgnoreNotFound(err)
	}

	var said string
	if old := conditionOf(before); old != nil {
		said = old.Message
	}
	if !strings.HasPrefix(said, o.message) {
		kind := corev1.EventTypeNormal
		if o.reason == reasonRefused || o.reason == reasonFailed {
			kind = corev1.EventTypeWarning
		}
		c.event(svc, kind, o.reason, o.message)
	}
	if !strings.HasSuffix(said, ignored) {
		c.event(svc, corev1.EventTypeWarning, reasonIgnored, ignored)
	}
	return nil
}

func (c *Controller) event(svc *corev1.Service, kind string, r reason, message string) {
	c.Log.Info(message, "service", client.ObjectKeyFromObject(svc), "reason", r)
	c.Recorder.Event(svc, kind, string(r), message)
}
