package migrate

import (
	"cmp"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
)

func unlessZero[T v1alpha1.ZoneSelect | v1alpha1.ZoneTargets](spec *T) *T {
	if reflect.ValueOf(*spec).IsZero() {
		return nil
	}
	return spec
}

// selection returns the select of the installation's zones. It always has the kinds.
func (t *translation) selection() *v1alpha1.ZoneSelect {
	s := &v1alpha1.ZoneSelect{
		Kinds:                    t.kinds,
		NameRegex:                t.text("regex-domain-filter", "select.nameRegex"),
		ExcludeNameRegex:         t.text("regex-domain-exclusion", "select.excludeNameRegex"),
		IgnoreHostnameAnnotation: t.on("ignore-hostname-annotation", "select.ignoreHostnameAnnotation"),
		HostNetworkPodsOnly:      t.on("ignore-non-host-network-pods", "select.hostNetworkPodsOnly"),
	}
	if s.NameRegex+s.ExcludeNameRegex == "" {
		s.ExcludeDomains = t.list("exclude-domains", "select.excludeDomains")
	}
	noRules, noTLS := t.on("ignore-ingress-rules-spec", "select.ingressHosts"), t.on("ignore-ingress-tls-spec", "select.ingressHosts")
	if noRules || noTLS {
		s.IngressHosts = slices.DeleteFunc([]v1alpha1.IngressHosts{v1alpha1.IngressHostsRules, v1alpha1.IngressHostsTLS, v1alpha1.IngressHostsAnnotation},
			func(part v1alpha1.IngressHosts) bool {
				return noRules && part == v1alpha1.IngressHostsRules || noTLS && part == v1alpha1.IngressHostsTLS
			})
	}
	switch prefix := t.text("annotation-prefix", ""); prefix {
	case "":
	case v1alpha1.PrefixExternalDNS, v1alpha1.PrefixExternalDNSAlpha:
		t.report("annotation-prefix", Unneeded, "both of ExternalDNS's own prefixes are read")
	default:
		s.AnnotationPrefix = prefix
		t.report("annotation-prefix", Translated, "select.annotationPrefix")
	}
	if t.several {
		t.addFilters(s)
	}
	return s
}

// addFilters adds those that a single installation passes on as arguments.
func (t *translation) addFilters(s *v1alpha1.ZoneSelect) {
	s.Namespaces, s.IngressClasses = t.list("namespace", "select.namespaces"), t.list("ingress-class", "select.ingressClasses")
	s.LabelSelector, s.AnnotationSelector = t.selector("label-filter", "select.labelSelector"), t.selector("annotation-filter", "select.annotationSelector")
	for _, name := range t.list("service-type-filter", "select.serviceTypes") {
		s.ServiceTypes = append(s.ServiceTypes, corev1.ServiceType(name))
	}
	if !slices.ContainsFunc(t.kinds, isRoute) {
		return // The flags for Gateways are not for Istio's.
	}
	s.GatewaySelector = t.selector("gateway-label-filter", "select.gatewaySelector")
	if namespace, name := t.text("gateway-namespace", "select.gateways"), t.text("gateway-name", "select.gateways"); namespace+name != "" {
		s.Gateways = []string{cmp.Or(namespace, "*") + "/" + cmp.Or(name, "*")}
	}
	if slices.ContainsFunc(t.kinds, isIstio) {
		for _, flag := range []string{"gateway-label-filter", "gateway-namespace", "gateway-name"} {
			t.revise(flag, Unsupported, "in select it chooses among Istio's Gateways too; add those")
		}
	}
}

var operators = map[selection.Operator]metav1.LabelSelectorOperator{
	selection.Equals: metav1.LabelSelectorOpIn, selection.DoubleEquals: metav1.LabelSelectorOpIn, selection.In: metav1.LabelSelectorOpIn,
	selection.NotEquals: metav1.LabelSelectorOpNotIn, selection.NotIn: metav1.LabelSelectorOpNotIn,
	selection.Exists: metav1.LabelSelectorOpExists, selection.DoesNotExist: metav1.LabelSelectorOpDoesNotExist,
}

// selector does the work of metav1.ParseToLabelSelector, which does not take "!=".
func (t *translation) selector(flag, into string) *metav1.LabelSelector {
	requirements, err := labels.ParseToRequirements(t.text(flag, into))
	if err != nil {
		t.fail("--%s is not a selector such as tier=public: %.300v", flag, err)
	}
	if len(requirements) == 0 {
		return nil
	}
	s := &metav1.LabelSelector{}
	for _, r := range requirements {
		operator, known := operators[r.Operator()]
		if !known {
			t.fail("--%s compares numbers, which a zone's select cannot; give a selector without < and > after --", flag)
		}
		s.MatchExpressions = append(s.MatchExpressions, metav1.LabelSelectorRequirement{Key: r.Key(), Operator: operator, Values: r.Values().List()})
	}
	return s
}

// targets returns those of the installation's zones, or nil.
func (t *translation) targets() *v1alpha1.ZoneTargets {
	spec := &v1alpha1.ZoneTargets{
		Default:          t.list("default-targets", ""),
		ResolveHostnames: t.on("resolve-service-load-balancer-hostname", "targets.resolveHostnames"),
		ClusterIPs:       t.several && t.on("publish-internal-services", "targets.clusterIPs"),
	}
	for _, text := range t.list("target-net-filter", "targets.includeCIDRs") {
		spec.IncludeCIDRs = append(spec.IncludeCIDRs, v1alpha1.CIDR(text))
	}
	for _, text := range t.list("exclude-target-net", "targets.excludeCIDRs") {
		spec.ExcludeCIDRs = append(spec.ExcludeCIDRs, v1alpha1.CIDR(text))
	}
	if spec.Default != nil {
		// Until v0.18 the default replaced all targets.
		spec.Replace = t.on("force-default-targets", "targets.replace") || t.in.olderThan(18)
		t.report("default-targets", Differs, "targets.default, which also gives records to the Services and Ingresses that have no address")
	}
	return unlessZero(spec)
}
