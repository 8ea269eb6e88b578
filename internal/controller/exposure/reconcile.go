package exposure

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/expose"
	"github.com/zonesmith/zonesmith/internal/core/claim"
)

// refusalInterval is how soon a refused Service is tried again without an edit: a
// node port may have been freed, or a quota raised.
const refusalInterval = 30 * time.Second

// state is what is known of an exposure beyond what the cluster stores.
type state struct {
	uid types.UID
	// conflicts has an item for each wanted Service.
	conflicts map[string]*conflict
	delay     claim.ReportDelay
}

// pass is one reconciliation of one exposure.
type pass struct {
	*Controller
	*state
	exposure *v1alpha1.ServiceExposure

	// services are the exposure's own, by name.
	services map[string]*corev1.Service
	faults   []*fault
	ignored  []string
	// failure is an error that calls for a retry with back-off.
	failure error
}

func (c *Controller) reconcile(ctx context.Context, key client.ObjectKey) error {
	exposure := &v1alpha1.ServiceExposure{}
	if err := c.cache.Get(ctx, key, exposure); err != nil || exposure.DeletionTimestamp != nil {
		// Its Services are the garbage collector's to remove.
		c.forget(key)
		return client.IgnoreNotFound(err)
	}
	p := &pass{Controller: c, state: c.stateOf(key, exposure.UID), exposure: exposure}
	if err := p.listServices(ctx); err != nil {
		return err
	}

	wanted, err := p.wanted(ctx)
	switch {
	case errors.Is(err, errListing):
		return nil
	case err != nil:
		// The wanted Services are unknown, so the existing ones stay.
		p.note(err)
	default:
		p.syncAll(ctx, wanted)
	}
	if c.DryRun || apierrors.IsConflict(p.failure) {
		return p.failure
	}
	return errors.Join(p.failure, p.writeStatus(ctx))
}

func (p *pass) listServices(ctx context.Context) error {
	var list corev1.ServiceList
	err := p.cache.List(ctx, &list, client.InNamespace(p.exposure.Namespace), client.MatchingFields{byOwner: string(p.uid)})
	p.services = map[string]*corev1.Service{}
	for i := range list.Items {
		p.services[list.Items[i].Name] = &list.Items[i]
	}
	return err
}

func (p *pass) syncAll(ctx context.Context, wanted []*corev1.Service) {
	conflicts := map[string]*conflict{}
	for _, want := range wanted {
		conflicts[want.Name] = p.conflicts[want.Name].forDesired(want)
		p.note(p.sync(ctx, want, conflicts[want.Name]))
	}
	p.conflicts = conflicts

	// Keep the old Services while a wanted one is refused.
	if slices.ContainsFunc(p.faults, (*fault).refusal) {
		return
	}
	for name, svc := range p.services {
		if conflicts[name] == nil {
			p.note(p.remove(ctx, svc))
		}
	}
	if len(wanted) == 0 {
		p.note(faultf(v1alpha1.ReasonNoPods, "perPod finds no StatefulSet pod that matches the selector"))
	}
}

func (p *pass) sync(ctx context.Context, want *corev1.Service, c *conflict) error {
	now := time.Now()
	via := serviceClient{Client: p.Client, cache: p.cache}
	if p.DryRun || c.backsOff(now) {
		via.Client = readOnlyClient{p.Client}
	}
	result, err := expose.Service(ctx, via, want, expose.Options{FieldManager: fieldManager, Recreate: p.exposure.Spec.Recreate})
	if result.Service != nil {
		p.services[want.Name] = result.Service
	}
	p.ignored = result.Ignored

	_, immutable := errors.AsType[*expose.ImmutableError](err)
	switch {
	case errors.Is(err, errHeld):
		if p.DryRun {
			p.Log.Info("Would change a Service", "service", client.ObjectKeyFromObject(want))
		}
		c.drifted(result.Service)
		err = nil
	case err == nil || immutable:
		c.synced(now, result)
	default:
		c.waiting = false // The error decides when to try again.
	}
	if c.contested(now) {
		p.requeueAfter(c.nextCheck(now))
		p.note(c.fault())
	}
	return err
}

func (p *pass) remove(ctx context.Context, svc *corev1.Service) error {
	switch {
	case svc.DeletionTimestamp != nil:
	case p.DryRun:
		p.Log.Info("Would delete a Service", "service", client.ObjectKeyFromObject(svc))
	default:
		// It may have stopped being ours since it was cached.
		seen := client.Preconditions{UID: &svc.UID, ResourceVersion: &svc.ResourceVersion}
		if err := p.Client.Delete(ctx, svc, seen); client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("delete Service %s: %w", svc.Name, err)
		}
	}
	delete(p.services, svc.Name)
	return nil
}

// note turns an error into a fault for the status, and lets its kind choose the retry.
func (p *pass) note(err error) {
	known, isKnown := errors.AsType[*fault](err)
	_, immutable := errors.AsType[*expose.ImmutableError](err)
	switch {
	case err == nil:
		return
	case isKnown:
	case immutable:
		known = faultf(v1alpha1.ReasonImmutableField,
			"%v; all else was applied. Undo that change, or set spec.recreate, which gives the Service new addresses", err)
	case errors.Is(err, expose.ErrNotOwned):
		known = faultf(v1alpha1.ReasonServiceNotOwned, "%v; give the exposure another name, or delete that Service", err)
	case errors.Is(err, expose.ErrTerminating):
		known = faultf(v1alpha1.ReasonServiceTerminating, "%v; it is made again once its finalizers are gone", err)
	case apierrors.IsInvalid(err):
		known = faultf(v1alpha1.ReasonInvalidSpec, "%v", err)
		p.requeueAfter(refusalInterval)
	case apierrors.IsForbidden(err):
		known = faultf(v1alpha1.ReasonAPIError, "%v", err)
		p.requeueAfter(refusalInterval)
	default:
		known, p.failure = faultf(v1alpha1.ReasonAPIError, "%v", err), err
	}
	p.faults = append(p.faults, known)
}

func (p *pass) requeueAfter(d time.Duration) {
	p.worker.AddAfter(client.ObjectKeyFromObject(p.exposure), d)
}

func (c *Controller) stateOf(key client.ObjectKey, uid types.UID) *state {
	c.mu.Lock()
	defer c.mu.Unlock()
	if m := c.states[key]; m == nil || m.uid != uid {
		c.states[key] = &state{uid: uid}
	}
	return c.states[key]
}

func (c *Controller) forget(key client.ObjectKey) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.states, key)
}

func controllerUID(svc *corev1.Service) string {
	if owner := metav1.GetControllerOfNoCopy(svc); owner != nil {
		return string(owner.UID)
	}
	return ""
}

// errHeld is what a write returns in a dry run, or while a conflict is backed off from.
var errHeld = errors.New("the write is held back")

// serviceClient is the client that package expose gets. Like an operator's, it reads
// typed Services from the cache.
type serviceClient struct {
	client.Client
	cache client.Reader
}

func (c serviceClient) Get(ctx context.Context, key client.ObjectKey, obj client.Object, options ...client.GetOption) error {
	if _, typed := obj.(*corev1.Service); typed {
		return c.cache.Get(ctx, key, obj, options...)
	}
	return c.Client.Get(ctx, key, obj, options...)
}

// readOnlyClient fails each of the writes that package expose makes with errHeld.
type readOnlyClient struct{ client.Client }

func (readOnlyClient) Create(context.Context, client.Object, ...client.CreateOption) error {
	return errHeld
}

func (readOnlyClient) Patch(context.Context, client.Object, client.Patch, ...client.PatchOption) error {
	return errHeld
}

func (readOnlyClient) Delete(context.Context, client.Object, ...client.DeleteOption) error {
	return errHeld
}
