package plan

import (
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/source"
)

// inherit gives a manifest's object what applying it would leave of the live one.
func inherit(obj, live source.Object) {
	obj.SetCreationTimestamp(live.GetCreationTimestamp())
	obj.SetUID(live.GetUID())
	obj.SetGeneration(live.GetGeneration())
	// A dozen kinds have a status, and no interface for it.
	if status := reflect.ValueOf(obj).Elem().FieldByName("Status"); status.IsValid() {
		status.Set(reflect.ValueOf(live).Elem().FieldByName("Status"))
	}

	svc, isService := obj.(*corev1.Service)
	if !isService {
		return
	}
	old := live.(*corev1.Service).Spec
	if svc.Spec.ClusterIP == "" && len(svc.Spec.ClusterIPs) == 0 {
		svc.Spec.ClusterIP, svc.Spec.ClusterIPs = old.ClusterIP, old.ClusterIPs
	}
	if len(svc.Spec.Ports) == 0 && svc.Labels[v1alpha1.LabelExposure] != "" {
		svc.Spec.Ports = slices.Clone(old.Ports) // They come from the exposure's serviceRef.
	}
	for i, port := range svc.Spec.Ports {
		j := slices.IndexFunc(old.Ports, func(p corev1.ServicePort) bool { return p.Name == port.Name })
		if j >= 0 && port.NodePort == 0 {
			svc.Spec.Ports[i].NodePort = old.Ports[j].NodePort
		}
	}
}
