package expose

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
)

// checkWritable returns an error unless we may write to a Service.
func (s *syncer) checkWritable(live *corev1.Service) error {
	writtenBy := func(managers ...string) bool {
		return slices.ContainsFunc(live.ManagedFields, func(e metav1.ManagedFieldsEntry) bool {
			return e.Subresource == "" && slices.Contains(managers, e.Manager)
		})
	}
	want, have := metav1.GetControllerOfNoCopy(s.want), metav1.GetControllerOfNoCopy(live)
	switch {
	case want != nil && have != nil && want.UID == have.UID:
	case want == nil && have == nil && writtenBy(s.FieldManager):
	case want == nil && have != nil && s.wroteReference(live, have):
	case have == nil && writtenBy(s.PreviousManagers...):
	case have != nil:
		return fmt.Errorf("%w (%s %s)", ErrNotOwned, have.Kind, have.Name)
	default:
		return ErrNotOwned
	}
	if live.DeletionTimestamp != nil {
		return ErrTerminating
	}
	return nil
}

// wroteReference reports whether our field manager gave the Service this owner reference.
func (s *syncer) wroteReference(live *corev1.Service, owner *metav1.OwnerReference) bool {
	return slices.ContainsFunc(live.ManagedFields, func(entry metav1.ManagedFieldsEntry) bool {
		fields := fieldpath.NewSet()
		return entry.Manager == s.FieldManager && entry.FieldsV1 != nil &&
			fields.FromJSON(entry.FieldsV1.GetRawReader()) == nil && fields.Has(referencePath(owner))
	})
}

func referencePath(owner *metav1.OwnerReference) fieldpath.Path {
	return fieldpath.MakePathOrDie("metadata", "ownerReferences", fieldpath.KeyByFields("uid", string(owner.UID)))
}

// reassign returns the managed fields that the Service needs before an apply, or nil if it has
// them. An apply removes only the fields that we alone have applied. So we must first take
// over the fields that we set by create or update, and the blockingFields.
func (s *syncer) reassign(live *corev1.Service) ([]metav1.ManagedFieldsEntry, error) {
	blocking := blockingFields(s.want, live)
	firstApply := !slices.ContainsFunc(live.ManagedFields, s.isOurApply)
	ours, moved := fieldpath.NewSet(), false
	var entries []metav1.ManagedFieldsEntry
	for _, entry := range live.ManagedFields {
		if entry.Subresource != "" || entry.FieldsV1 == nil {
			entries = append(entries, entry)
			continue
		}
		fields := fieldpath.NewSet()
		if err := fields.FromJSON(entry.FieldsV1.GetRawReader()); err != nil {
			return nil, fmt.Errorf("read the fields of manager %q: %w", entry.Manager, err)
		}
		switch {
		case s.isOurApply(entry):
			ours = ours.Union(fields)
		case slices.Contains(s.PreviousManagers, entry.Manager), firstApply && s.isOurUpdate(entry, fields):
			ours, moved = ours.Union(fields), true
		default:
			left := fields.RecursiveDifference(blocking)
			moved = moved || !left.Equals(fields)
			var err error
			if entries, err = appendEntry(entries, entry, left); err != nil {
				return nil, err
			}
		}
	}
	if !moved && blocking.Difference(ours).Empty() {
		return nil, nil
	}
	return appendEntry(entries, metav1.ManagedFieldsEntry{
		Manager:    s.FieldManager,
		Operation:  metav1.ManagedFieldsOperationApply,
		APIVersion: "v1",
		FieldsType: "FieldsV1",
	}, ours.Union(blocking))
}

func (s *syncer) isOurApply(entry metav1.ManagedFieldsEntry) bool {
	return entry.Manager == s.FieldManager && entry.Operation == metav1.ManagedFieldsOperationApply && entry.Subresource == ""
}

// isOurUpdate knows our plain writes by our name, or by our controller reference.
func (s *syncer) isOurUpdate(entry metav1.ManagedFieldsEntry, fields *fieldpath.Set) bool {
	owner := metav1.GetControllerOfNoCopy(s.want)
	return entry.Manager == s.FieldManager || (owner != nil && entry.Operation == metav1.ManagedFieldsOperationUpdate &&
		fields.Has(referencePath(owner)))
}

func appendEntry(entries []metav1.ManagedFieldsEntry, entry metav1.ManagedFieldsEntry, fields *fieldpath.Set) ([]metav1.ManagedFieldsEntry, error) {
	if fields.Empty() {
		return entries, nil
	}
	data, err := fields.ToJSON()
	entry.FieldsV1 = &metav1.FieldsV1{}
	entry.FieldsV1.SetRawBytes(data)
	return append(entries, entry), err
}

// blockingFields returns the fields that have to go, whoever set them, because the API
// server would refuse the wanted Service beside them.
func blockingFields(want, live *corev1.Service) *fieldpath.Set {
	fields := fieldpath.NewSet()
	if want.Spec.Type != corev1.ServiceTypeLoadBalancer {
		if len(live.Spec.LoadBalancerSourceRanges) > 0 {
			fields.Insert(fieldpath.MakePathOrDie("spec", "loadBalancerSourceRanges"))
		}
		if _, set := live.Annotations[corev1.AnnotationLoadBalancerSourceRangesKey]; set {
			fields.Insert(fieldpath.MakePathOrDie("metadata", "annotations", corev1.AnnotationLoadBalancerSourceRangesKey))
		}
	}
	// Ports are told apart by number, so one that is renumbered by hand looks like a
	// new port of someone else's, and would stay beside ours.
	for _, other := range live.Spec.Ports {
		clashes := func(port corev1.ServicePort) bool {
			if i := indexOfPort(live.Spec.Ports, port); port.Name == "" && i >= 0 {
				port.Name = live.Spec.Ports[i].Name
			}
			return port.Name == other.Name || port.Name == "" || other.Name == "" ||
				(port.NodePort != 0 && port.NodePort == other.NodePort && port.Protocol == other.Protocol)
		}
		if indexOfPort(want.Spec.Ports, other) < 0 && slices.ContainsFunc(want.Spec.Ports, clashes) {
			key := fieldpath.KeyByFields("port", int64(other.Port), "protocol", string(other.Protocol))
			fields.Insert(fieldpath.MakePathOrDie("spec", "ports", key))
			fields.Insert(fieldpath.MakePathOrDie("spec", "ports", key, "port"))
			fields.Insert(fieldpath.MakePathOrDie("spec", "ports", key, "protocol"))
		}
	}
	return fields
}

// indexOfPort finds a port as server-side apply does: by number and protocol.
func indexOfPort(ports []corev1.ServicePort, port corev1.ServicePort) int {
	return slices.IndexFunc(ports, func(p corev1.ServicePort) bool { return p.Port == port.Port && p.Protocol == port.Protocol })
}
