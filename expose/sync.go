package expose

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	corev1ac "k8s.io/client-go/applyconfigurations/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// syncer is one call of Service. Each of its writes is conditional on the version
// that it last saw, and leaves a state from which another call can go on.
type syncer struct {
	Options
	client client.Client
	want   *corev1.Service

	// live is nil while there is no Service of ours.
	live      *corev1.Service
	immutable []string
	changed   bool
}

// upToDate reports whether the client's cache shows that there is nothing to write.
func (s *syncer) upToDate(ctx context.Context) bool {
	cached := &corev1.Service{}
	if s.client.Get(ctx, client.ObjectKeyFromObject(s.want), cached) != nil || s.checkWritable(cached) != nil {
		return false
	}
	if managers, err := s.reassign(cached); managers != nil || err != nil {
		return false
	}
	p, err := newPlan(s.want, cached, s.FieldManager)
	if err != nil || !p.done || (s.Recreate && len(p.immutable) > 0) {
		return false
	}
	s.live, s.immutable = cached, p.immutable
	return true
}

func (s *syncer) sync(ctx context.Context) error {
	if err := s.read(ctx); err != nil {
		return err
	}
	existed := s.live != nil
	if !existed {
		if err := s.create(ctx); err != nil {
			return err
		}
	}
	// An invalid apply does not rule out recreating: the fault may lie in an immutable field
	// that was kept, as when a Service that is to be headless has no ports.
	err := s.converge(ctx)
	if (err != nil && !apierrors.IsInvalid(err)) || !existed || !s.Recreate || len(s.immutable) == 0 {
		return err
	}
	switch helps, refusal := s.recreatingHelps(ctx); {
	case refusal != nil:
		return fmt.Errorf("not recreated, since a new Service would be refused: %w", refusal)
	case !helps:
		return err
	}
	return s.recreate(ctx)
}

// read asks the API server. A cache may be behind, may hold only some Services, and
// may drop their managed fields; controller-runtime keeps unstructured reads from it.
func (s *syncer) read(ctx context.Context) error {
	s.live = nil
	found := &unstructured.Unstructured{}
	found.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("Service"))
	if err := s.client.Get(ctx, client.ObjectKeyFromObject(s.want), found); err != nil {
		return client.IgnoreNotFound(err)
	}
	live := &corev1.Service{}
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(found.Object, live); err != nil {
		return err
	}
	if err := s.checkWritable(live); err != nil {
		return err
	}
	s.live = live
	return nil
}

// create is not an apply, which would write into a Service that someone else has
// made since we looked.
func (s *syncer) create(ctx context.Context) error {
	created := s.want.DeepCopy()
	if err := s.client.Create(ctx, created, client.FieldOwner(s.FieldManager)); err != nil {
		return err
	}
	s.live, s.changed = created, true
	return nil
}

// converge applies all that can change.
func (s *syncer) converge(ctx context.Context) error {
	managers, err := s.reassign(s.live)
	if err == nil && managers != nil {
		err = s.setManagers(ctx, managers)
	}
	if err != nil {
		return err
	}
	// The first apply may have had to state a default value. The second gives up that field.
	var sent *corev1ac.ServiceApplyConfiguration
	for range 2 {
		p, err := newPlan(s.want, s.live, s.FieldManager)
		if err != nil {
			return err
		}
		if s.immutable = p.immutable; p.done || reflect.DeepEqual(p.config, sent) {
			break
		}
		if err := s.apply(ctx, p.config); err != nil {
			return err
		}
		sent = p.config
	}
	return nil
}

func (s *syncer) setManagers(ctx context.Context, managers []metav1.ManagedFieldsEntry) error {
	next := s.live.DeepCopy()
	next.ManagedFields = managers
	patch, err := client.MergeFromWithOptions(s.live, client.MergeFromWithOptimisticLock{}).Data(next)
	if err != nil {
		return err
	}
	return s.patch(ctx, types.MergePatchType, patch)
}

func (s *syncer) apply(ctx context.Context, config *corev1ac.ServiceApplyConfiguration) error {
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(config)
	if err != nil {
		return err
	}
	// The maps are sent even if empty. Otherwise our last key would take the whole
	// map with it, and so the keys from admission webhooks, which have no manager.
	body := unstructured.Unstructured{Object: fields}
	if len(config.Labels) == 0 {
		body.SetLabels(map[string]string{})
	}
	if len(config.Annotations) == 0 {
		body.SetAnnotations(map[string]string{})
	}
	body.SetUID(s.live.UID)
	body.SetResourceVersion(s.live.ResourceVersion)
	patch, err := json.Marshal(body.Object)
	if err != nil {
		return err
	}
	return s.patch(ctx, types.ApplyPatchType, patch, client.ForceOwnership)
}

func (s *syncer) patch(ctx context.Context, kind types.PatchType, patch []byte, options ...client.PatchOption) error {
	patched := &corev1.Service{ObjectMeta: metav1.ObjectMeta{Namespace: s.want.Namespace, Name: s.want.Name}}
	options = append(options, client.FieldOwner(s.FieldManager))
	if err := s.client.Patch(ctx, patched, client.RawPatch(kind, patch), options...); err != nil {
		return err
	}
	s.changed = s.changed || patched.ResourceVersion != s.live.ResourceVersion
	s.live = patched
	return nil
}

func (s *syncer) recreate(ctx context.Context) error {
	seen := client.Preconditions{UID: &s.live.UID, ResourceVersion: &s.live.ResourceVersion}
	if err := s.client.Delete(ctx, s.live.DeepCopy(), seen); client.IgnoreNotFound(err) != nil {
		return err
	}
	s.changed = true
	if err := s.read(ctx); err != nil {
		return err
	}
	if err := s.create(ctx); err != nil {
		return err
	}
	return s.converge(ctx)
}

// recreatingHelps finds out by dry runs whether a new Service would be accepted, and would
// have the values that the old one cannot take.
func (s *syncer) recreatingHelps(ctx context.Context) (helps bool, _ error) {
	// The API server reports AlreadyExists only after admission and validation have passed.
	err := s.client.Create(ctx, withoutAllocations(s.want, s.live), client.DryRunAll)
	if err = client.IgnoreAlreadyExists(err); err != nil {
		return false, err
	}
	// If an admission webhook overrides an immutable field, we would recreate for ever. Only a
	// dry run under an unused name returns the Service as admitted.
	admitted := withoutAllocations(s.want, s.live)
	admitted.Name = "new-" + string(s.live.UID)
	asked := admitted.DeepCopy()
	if err := s.client.Create(ctx, admitted, client.DryRunAll); err != nil {
		return false, err
	}
	p, err := newPlan(asked, admitted, s.FieldManager)
	return len(p.immutable) == 0, err
}

// withoutAllocations returns want without the addresses and ports that live holds.
func withoutAllocations(want, live *corev1.Service) *corev1.Service {
	svc := want.DeepCopy()
	spec := &svc.Spec
	heldIP := func(ip string) bool { return ip != corev1.ClusterIPNone && slices.Contains(live.Spec.ClusterIPs, ip) }
	if heldIP(spec.ClusterIP) || slices.ContainsFunc(spec.ClusterIPs, heldIP) {
		spec.ClusterIP, spec.ClusterIPs = "", nil
	}
	release := func(port *int32) {
		if *port == live.Spec.HealthCheckNodePort ||
			slices.ContainsFunc(live.Spec.Ports, func(p corev1.ServicePort) bool { return p.NodePort == *port }) {
			*port = 0
		}
	}
	release(&spec.HealthCheckNodePort)
	for i := range spec.Ports {
		release(&spec.Ports[i].NodePort)
	}
	return svc
}
