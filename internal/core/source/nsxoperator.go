package source

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
)

// operatorReads reports whether nsx-operator publishes a Service, unless it is told to skip it.
func operatorReads(svc *corev1.Service) bool {
	return svc.Spec.Type == corev1.ServiceTypeLoadBalancer && svc.Annotations[v1alpha1.PrefixExternalDNSAlpha+"hostname"] != ""
}

// takenFromOperator reports whether an object says, under our own prefix, that it is Zonesmith's.
func takenFromOperator(obj metav1.Object) bool {
	own := obj.GetAnnotations()
	return own[v1alpha1.AnnotationHostname] != "" || strings.EqualFold(strings.TrimSpace(own[v1alpha1.AnnotationSkip]), "false")
}
