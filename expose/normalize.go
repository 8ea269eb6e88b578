package expose

import (
	"cmp"
	"errors"
	"net/netip"
	"reflect"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// normalize returns a copy of desired in the form that the API server stores, so
// that the two compare, and the fields that it had to leave out.
func normalize(desired *corev1.Service) (want *corev1.Service, ignored []string, err error) {
	switch {
	case desired == nil || desired.Name == "" || desired.Namespace == "":
		return nil, nil, errors.New("expose: the desired Service needs a name and a namespace")
	case desired.ResourceVersion != "":
		return nil, nil, errors.New("expose: the desired Service was read from the cluster, so others' fields would become yours; build it from nothing")
	}
	desired = desired.DeepCopy()
	want = &corev1.Service{
		ObjectMeta: metav1.ObjectMeta{
			Name:            desired.Name,
			Namespace:       desired.Namespace,
			Labels:          desired.Labels,
			Annotations:     desired.Annotations,
			OwnerReferences: desired.OwnerReferences,
			Finalizers:      desired.Finalizers,
		},
		Spec: desired.Spec,
	}

	spec := &want.Spec
	spec.Type = cmp.Or(spec.Type, corev1.ServiceTypeClusterIP)
	if spec.ClusterIP == "" && len(spec.ClusterIPs) > 0 {
		spec.ClusterIP = spec.ClusterIPs[0]
	}
	for i := range spec.Ports {
		port := &spec.Ports[i]
		port.Protocol = cmp.Or(port.Protocol, corev1.ProtocolTCP)
		if port.TargetPort.IntVal == 0 && port.TargetPort.StrVal == "" {
			port.TargetPort = intstr.FromInt32(port.Port)
		}
	}
	for i, cidr := range spec.LoadBalancerSourceRanges {
		spec.LoadBalancerSourceRanges[i] = strings.TrimSpace(cidr)
	}
	if config := spec.SessionAffinityConfig; config != nil && (config.ClientIP == nil || config.ClientIP.TimeoutSeconds == nil) {
		spec.SessionAffinityConfig = nil
	}
	ignored = dropInapplicable(want)
	if faults := validate(spec); len(faults) > 0 {
		return nil, nil, apierrors.NewInvalid(schema.GroupKind{Kind: "Service"}, want.Name, faults)
	}
	return want, ignored, nil
}

// dropInapplicable clears the fields that mean nothing for this kind of Service, and
// names them. The API server would refuse the whole write for most of them.
func dropInapplicable(svc *corev1.Service) (dropped []string) {
	spec := &svc.Spec
	balanced := spec.Type == corev1.ServiceTypeLoadBalancer
	onNodes := balanced || spec.Type == corev1.ServiceTypeNodePort
	alias := spec.Type == corev1.ServiceTypeExternalName

	keepIf(balanced, &spec.LoadBalancerSourceRanges, "spec.loadBalancerSourceRanges", &dropped)
	keepIf(balanced, &spec.LoadBalancerClass, "spec.loadBalancerClass", &dropped)
	keepIf(balanced, &spec.LoadBalancerIP, "spec.loadBalancerIP", &dropped)
	keepIf(balanced, &spec.AllocateLoadBalancerNodePorts, "spec.allocateLoadBalancerNodePorts", &dropped)
	keepIf(needsHealthCheck(spec), &spec.HealthCheckNodePort, "spec.healthCheckNodePort", &dropped)
	keepIf(onNodes || (!alias && len(spec.ExternalIPs) > 0), &spec.ExternalTrafficPolicy, "spec.externalTrafficPolicy", &dropped)
	keepIf(alias, &spec.ExternalName, "spec.externalName", &dropped)
	keepIf(!alias, &spec.ClusterIP, "spec.clusterIP", &dropped)
	keepIf(!alias, &spec.ClusterIPs, "spec.clusterIPs", &dropped)
	keepIf(!alias, &spec.IPFamilies, "spec.ipFamilies", &dropped)
	keepIf(!alias, &spec.IPFamilyPolicy, "spec.ipFamilyPolicy", &dropped)
	keepIf(!alias, &spec.InternalTrafficPolicy, "spec.internalTrafficPolicy", &dropped)
	keepIf(spec.SessionAffinity == corev1.ServiceAffinityClientIP, &spec.SessionAffinityConfig, "spec.sessionAffinityConfig", &dropped)
	for i := range spec.Ports {
		keepIf(onNodes, &spec.Ports[i].NodePort, field.NewPath("spec", "ports").Index(i).Child("nodePort").String(), &dropped)
	}
	if _, set := svc.Annotations[corev1.AnnotationLoadBalancerSourceRangesKey]; set && !balanced {
		delete(svc.Annotations, corev1.AnnotationLoadBalancerSourceRangesKey)
		dropped = append(dropped, field.NewPath("metadata", "annotations").Key(corev1.AnnotationLoadBalancerSourceRangesKey).String())
	}
	return dropped
}

func keepIf[T any](applies bool, value *T, path string, dropped *[]string) {
	if v := reflect.ValueOf(value).Elem(); !applies && !v.IsZero() {
		v.SetZero()
		*dropped = append(*dropped, path)
	}
}

// validate finds the faults that the API server would miss or misname on an update.
func validate(spec *corev1.ServiceSpec) (faults field.ErrorList) {
	path := field.NewPath("spec")
	for i, cidr := range spec.LoadBalancerSourceRanges {
		// A blank is refused too: to skip it could open the load balancer to all.
		if _, err := netip.ParsePrefix(cidr); err != nil {
			faults = append(faults, field.Invalid(path.Child("loadBalancerSourceRanges").Index(i), cidr, "must be one range, such as 192.0.2.0/24"))
		}
	}
	if headless(spec) && spec.Type != corev1.ServiceTypeClusterIP {
		faults = append(faults, field.Invalid(path.Child("clusterIP"), spec.ClusterIP, "only a Service of type ClusterIP can be headless"))
	}
	for i, port := range spec.Ports {
		if indexOfPort(spec.Ports, port) < i {
			faults = append(faults, field.Duplicate(path.Child("ports").Index(i).Child("port"), port.Port))
		}
	}
	return faults
}

func headless(spec *corev1.ServiceSpec) bool { return spec.ClusterIP == corev1.ClusterIPNone }

func needsHealthCheck(spec *corev1.ServiceSpec) bool {
	return spec.Type == corev1.ServiceTypeLoadBalancer && spec.ExternalTrafficPolicy == corev1.ServiceExternalTrafficPolicyLocal
}
