package exposure

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/decode"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/core/source"
)

// wanted returns the Services that the exposure asks for.
func (p *pass) wanted(ctx context.Context) ([]*corev1.Service, error) {
	if fault := decode.Fault(p.exposure); fault != "" {
		return nil, faultf(v1alpha1.ReasonInvalidSpec, "%s; mend it. Until then the exposure's Services stay as they are", fault)
	}
	svc := fromTemplate(p.exposure)
	if ref := p.exposure.Spec.ServiceRef; ref != nil {
		if err := p.follow(ctx, ref.Name, &svc.Spec); err != nil {
			return nil, err
		}
	}
	wanted := []*corev1.Service{svc}
	if p.exposure.Spec.PerPod {
		var err error
		if wanted, err = p.perPod(ctx, svc); err != nil {
			return nil, err
		}
	}
	for _, svc := range wanted {
		if err := addHostname(svc, hostnameKey(svc, p.services[svc.Name]), p.exposure.Spec.DomainName); err != nil {
			return nil, err
		}
	}
	return wanted, nil
}

// Service returns the Service of an exposure that is not perPod, as far as the exposure
// alone tells: it lacks what serviceRef would add.
func Service(e *v1alpha1.ServiceExposure) (*corev1.Service, error) {
	svc := fromTemplate(e)
	return svc, addHostname(svc, hostnameKey(svc, nil), e.Spec.DomainName)
}

func fromTemplate(e *v1alpha1.ServiceExposure) *corev1.Service {
	template := e.Spec.Template.DeepCopy()
	return &corev1.Service{
		ObjectMeta: metav1.ObjectMeta{
			Namespace:   e.Namespace,
			Name:        e.Name,
			Labels:      labels.Merge(template.Metadata.Labels, labels.Set{v1alpha1.LabelExposure: e.Name}),
			Annotations: template.Metadata.Annotations,
			OwnerReferences: []metav1.OwnerReference{{
				APIVersion: v1alpha1.GroupVersion.String(),
				Kind:       "ServiceExposure",
				Name:       e.Name,
				UID:        e.UID,
				Controller: new(true),
			}},
		},
		Spec: template.Spec,
	}
}

// follow completes a spec with another Service's selector and ports.
func (p *pass) follow(ctx context.Context, name string, spec *corev1.ServiceSpec) error {
	var followed corev1.Service
	switch err := p.Client.Get(ctx, client.ObjectKey{Namespace: p.exposure.Namespace, Name: name}, &followed); {
	case apierrors.IsNotFound(err):
		return faultf(v1alpha1.ReasonServiceRefNotFound, "spec.serviceRef: there is no Service %s in this namespace; nothing is changed until there is", name)
	case err != nil:
		return fmt.Errorf("read Service %s: %w", name, err)
	case metav1.IsControlledBy(&followed, p.exposure):
		return faultf(v1alpha1.ReasonInvalidSpec, "spec.serviceRef: Service %s is the exposure's own; name another", name)
	case len(followed.Spec.Selector) == 0 && len(spec.Selector) == 0:
		return faultf(v1alpha1.ReasonInvalidSpec, "spec.serviceRef: Service %s has no selector to follow; set spec.template.spec.selector", name)
	}
	spec.Selector = labels.Merge(followed.Spec.Selector, spec.Selector)
	if len(spec.Ports) == 0 {
		spec.Ports = followed.Spec.Ports
		for i := range spec.Ports {
			spec.Ports[i].NodePort = 0 // No two Services can have the same.
		}
	}
	return nil
}

// hostnameKey returns the annotation that gives a name to this kind of Service. Only
// an internal name leads to a cluster IP, and a live Service, which may be nil, keeps
// its cluster IP even if it is wanted headless.
func hostnameKey(want, live *corev1.Service) string {
	hasClusterIP := live != nil && live.Spec.ClusterIP != "" && live.Spec.ClusterIP != corev1.ClusterIPNone
	if cmp.Or(want.Spec.Type, corev1.ServiceTypeClusterIP) == corev1.ServiceTypeClusterIP && (want.Spec.ClusterIP != corev1.ClusterIPNone || hasClusterIP) {
		return v1alpha1.AnnotationInternalHostname
	}
	return v1alpha1.AnnotationHostname
}

// addHostname asks for the Service's name in a domain. It joins the names that the
// template asks for, since a key of higher rank would hide them.
func addHostname(svc *corev1.Service, key, domain string) error {
	trimmed := strings.TrimSpace(domain)
	if trimmed == "" {
		return nil
	}
	name, err := record.ParseName(svc.Name + "." + trimmed)
	if err != nil {
		return faultf(v1alpha1.ReasonInvalidSpec, "spec.domainName %s gives Service %s no valid name: %v", claim.Quote(domain), svc.Name, err)
	}
	key, list := source.KeyInForce(svc.Annotations, key), string(name)
	if others := strings.TrimSpace(svc.Annotations[key]); others != "" {
		list += "," + others
	}
	metav1.SetMetaDataAnnotation(&svc.ObjectMeta, key, list)
	return nil
}
