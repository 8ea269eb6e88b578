package source

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/policy"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// selection is a zone's select. The zero value selects all.
type selection struct {
	v1alpha1.ZoneSelect
	labels, annotations, gatewayLabels labels.Selector
	excluded                           []excludedDomain
	include, exclude                   *regexp.Regexp
	// nothing is set while the zone's spec has a fault.
	nothing bool
	// besideOperator leaves out the objects that nsx-operator publishes.
	besideOperator bool
}

type excludedDomain struct {
	domain    record.Name
	onlyBelow bool
}

func parseSelection(spec v1alpha1.ZoneSelect) (selection, error) {
	var faults []error
	note := func(field string, err error) {
		if err != nil {
			faults = append(faults, fmt.Errorf("spec.select.%s: %w", field, err))
		}
	}
	selector := func(field string, spec *metav1.LabelSelector) labels.Selector {
		if spec == nil {
			return nil
		}
		parsed, err := metav1.LabelSelectorAsSelector(spec)
		note(field, err)
		return parsed
	}
	pattern := func(field, text string) *regexp.Regexp {
		if text == "" {
			return nil
		}
		parsed, err := regexp.Compile(text)
		note(field, err)
		return parsed
	}
	s := selection{
		ZoneSelect:    spec,
		labels:        selector("labelSelector", spec.LabelSelector),
		annotations:   selector("annotationSelector", spec.AnnotationSelector),
		gatewayLabels: selector("gatewaySelector", spec.GatewaySelector),
		include:       pattern("nameRegex", spec.NameRegex),
		exclude:       pattern("excludeNameRegex", spec.ExcludeNameRegex),
	}
	for i, text := range spec.ExcludeDomains {
		text, onlyBelow := strings.CutPrefix(strings.TrimSpace(text), ".")
		domain, err := policy.ParseDomain(text)
		note(fmt.Sprintf("excludeDomains[%d]", i), err)
		s.excluded = append(s.excluded, excludedDomain{domain, onlyBelow})
	}
	for i, text := range spec.Gateways {
		if !strings.Contains(text, "/") {
			note(fmt.Sprintf("gateways[%d]", i), fmt.Errorf("%s lacks the namespace; write NAMESPACE/NAME", claim.Quote(text)))
		}
	}
	for i, part := range spec.IngressHosts {
		if part != v1alpha1.IngressHostsRules && part != v1alpha1.IngressHostsTLS && part != v1alpha1.IngressHostsAnnotation {
			note(fmt.Sprintf("ingressHosts[%d]", i), errors.New("choose from Rules, TLS and Annotation"))
		}
	}
	return s, cmp.Or(faults...)
}

// excludesObject returns the field that leaves an object out, or "" if none does.
func (s selection) excludesObject(kind *Kind, obj Object) string {
	switch {
	case s.nothing:
		return "select"
	case len(s.Kinds) > 0 && !slices.ContainsFunc(s.Kinds, kind.IsCalled):
		return "select.kinds"
	case obj.GetNamespace() != "" && !among(s.Namespaces, obj.GetNamespace()):
		return "select.namespaces"
	case !matches(s.labels, obj.GetLabels()):
		return "select.labelSelector"
	case !matches(s.annotations, obj.GetAnnotations()):
		return "select.annotationSelector"
	}
	switch o := obj.(type) {
	case *corev1.Service:
		if !among(s.ServiceTypes, serviceType(o)) {
			return "select.serviceTypes"
		}
		if s.besideOperator && operatorReads(o) && !takenFromOperator(o) {
			return "backend.nsx.besideOperator"
		}
	case *networkingv1.Ingress:
		if !among(s.IngressClasses, ingressClass(o)) {
			return "select.ingressClasses"
		}
	case *corev1.Pod:
		if s.HostNetworkPodsOnly && !o.Spec.HostNetwork {
			return "select.hostNetworkPodsOnly"
		}
	}
	return ""
}

// excludesName returns the field that leaves a name out, or "" if none does.
func (s selection) excludesName(name record.Name) string {
	switch {
	case slices.ContainsFunc(s.excluded, func(e excludedDomain) bool { return name.Within(e.domain) && (!e.onlyBelow || name != e.domain) }):
		return "select.excludeDomains"
	case s.include != nil && !s.include.MatchString(string(name)):
		return "select.nameRegex"
	case s.exclude != nil && s.exclude.MatchString(string(name)):
		return "select.excludeNameRegex"
	}
	return ""
}

// listsGateway needs only a reference, so it also judges a Gateway that does not exist.
func (s selection) listsGateway(namespace, name string) bool {
	return len(s.Gateways) == 0 || slices.ContainsFunc(s.Gateways, func(pattern string) bool {
		wantedNamespace, wantedName, _ := strings.Cut(pattern, "/")
		return (wantedNamespace == "*" || wantedNamespace == namespace) && (wantedName == "*" || wantedName == name)
	})
}

func (s selection) selectsGateway(gateway metav1.Object) bool {
	return s.listsGateway(gateway.GetNamespace(), gateway.GetName()) && matches(s.gatewayLabels, gateway.GetLabels())
}

// annotationsOf returns an object's annotations as the builder's zone reads them.
func (b *builder) annotationsOf(obj metav1.Object) annotations {
	return annotations{respelledAnnotations(obj, b.reading.selection.AnnotationPrefix)}
}

// respelledAnnotations returns an object's annotations as a zone reads them. The prefix is the zone's own, or empty.
// Those under that prefix are respelled under ExternalDNS's, and take the place of the ones there.
func respelledAnnotations(obj metav1.Object, prefix string) map[string]string {
	if prefix == "" {
		return obj.GetAnnotations()
	}
	respelled := map[string]string{}
	for key, value := range obj.GetAnnotations() {
		if name, ok := strings.CutPrefix(key, prefix); ok {
			respelled[v1alpha1.PrefixExternalDNS+name] = value
		}
		if !strings.HasPrefix(key, v1alpha1.PrefixExternalDNS) && !strings.HasPrefix(key, v1alpha1.PrefixExternalDNSAlpha) {
			respelled[key] = value
		}
	}
	return respelled
}

func withRespelledAnnotations(obj Object, prefix string) Object {
	if prefix == "" {
		return obj
	}
	copied := obj.DeepCopyObject().(Object)
	copied.SetAnnotations(respelledAnnotations(obj, prefix))
	return copied
}
