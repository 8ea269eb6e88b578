package kube_test

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zonesmith/zonesmith/internal/kube"
)

func TestTheEditorIsWhoOwnsWhatHasChanged(t *testing.T) {
	// All three have written within one second.
	now := metav1.Now()
	entry := func(manager, fields string) metav1.ManagedFieldsEntry {
		return metav1.ManagedFieldsEntry{Manager: manager, Time: &now, FieldsV1: metav1.NewFieldsV1(fields)}
	}
	managed := []metav1.ManagedFieldsEntry{
		entry("balancer", `{"f:status":{"f:loadBalancer":{"f:ingress":{}}}}`),
		entry("kubectl", `{"f:metadata":{"f:annotations":{"f:zonesmith.dev/ttl":{}}}}`),
		entry("helm", `{"f:metadata":{"f:annotations":{".":{},"f:note":{}}},"f:spec":{"f:selector":{}},"f:status":{"f:loadBalancer":{}}}`),
	}
	before := &corev1.Service{
		ObjectMeta: metav1.ObjectMeta{Annotations: map[string]string{"note": "a", "zonesmith.dev/target": "192.0.2.1"}},
		Spec:       corev1.ServiceSpec{Selector: map[string]string{"app": "blue"}},
	}
	for name, test := range map[string]struct {
		edit func(*corev1.Service)
		want string
	}{
		"an annotation": {func(s *corev1.Service) { s.Annotations["zonesmith.dev/ttl"] = "60" }, "kubectl"},
		"an address": {func(s *corev1.Service) {
			s.Status.LoadBalancer.Ingress = []corev1.LoadBalancerIngress{{IP: "192.0.2.2"}}
		}, "balancer"},
		"an atomic map": {func(s *corev1.Service) { s.Spec.Selector["app"] = "green" }, "helm"},
		"a removal":     {func(s *corev1.Service) { delete(s.Annotations, "zonesmith.dev/target") }, ""},
	} {
		after := before.DeepCopy()
		test.edit(after)
		if got := kube.Editor(before, after, managed); got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
	if got := kube.Editor(nil, before, managed); got != "helm" {
		t.Errorf("a new object: got %q", got)
	}
}
