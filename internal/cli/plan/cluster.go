package plan

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/decode"
	"github.com/zonesmith/zonesmith/internal/core/nsxgrant"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/core/source"
)

const pageSize = 500

// Cluster reads a cluster and its zones' backends, as far as the user may.
type Cluster struct {
	Client          client.Client
	SystemNamespace string
	// Progress is told what is being read.
	Progress func(what string)
}

// List returns the objects of a namespace, or with "" of all. A kind that the user may
// not list is no error: the world says which.
func (c Cluster) List(ctx context.Context, namespace string, settings Settings) (*World, error) {
	w := NewWorld()
	ours := func(kind record.Kind) source.Kind {
		return source.Kind{Name: kind, Group: v1alpha1.GroupVersion.Group, Versions: []string{v1alpha1.GroupVersion.Version}}
	}
	definitions := ours(source.KindDNSSource)
	definitions.New = func() source.Object { return &v1alpha1.DNSSource{} }
	for _, kind := range []source.Kind{ours(KindZone), ours(KindAccess), definitions, {Name: KindNetworkConfig, Group: nsxgrant.Group, Versions: []string{nsxgrant.Version}}} {
		if err := c.addKind(ctx, w, kind, namespace); err != nil {
			return nil, err
		}
	}
	kinds := settings.kinds(w.DNSSources())
	borrowed := slices.ContainsFunc(kinds, source.Kind.BorrowsTargets)
	for _, kind := range kinds {
		if kind.Name == source.KindDNSSource || kind.Name == source.KindPod && !settings.Options.ReadPods && !slices.Contains(settings.Sources, kind.Name) {
			continue
		}
		kind.CrossNamespace = kind.CrossNamespace || borrowed && (kind.Name == source.KindService || kind.Name == source.KindIngress)
		if err := c.addKind(ctx, w, kind, namespace); err != nil {
			return nil, err
		}
	}
	return w, nil
}

func (c Cluster) addKind(ctx context.Context, w *World, kind source.Kind, namespace string) (err error) {
	c.Progress("the cluster: " + string(kind.Name))
	everywhere := !namespaced(kind.Name) || kind.CrossNamespace
	if everywhere {
		err = c.list(ctx, w, kind, "")
	}
	if !everywhere || apierrors.IsForbidden(err) && namespaced(kind.Name) {
		err = c.list(ctx, w, kind, namespace)
	}
	switch {
	case apierrors.IsForbidden(err):
		w.Forbidden, w.missing = append(w.Forbidden, kind.Name), append(w.missing, kind)
	case meta.IsNoMatchError(err):
		w.Unserved, w.missing = append(w.Unserved, kind.Name), append(w.missing, kind)
	case err != nil:
		return fmt.Errorf("cannot list the kind %s; check that the cluster is up, or name another with --kubeconfig: %w", kind.Name, err)
	}
	return nil
}

func (c Cluster) list(ctx context.Context, w *World, kind source.Kind, namespace string) error {
	mapping, err := c.Client.RESTMapper().RESTMapping(kind.GroupKind(), kind.Versions...)
	if err != nil {
		return err
	}
	for token, more := "", true; more; more = token != "" {
		var page unstructured.UnstructuredList
		page.SetGroupVersionKind(mapping.GroupVersionKind.GroupVersion().WithKind(kind.Name.Unqualified() + "List"))
		if err := c.Client.List(ctx, &page, client.InNamespace(namespace), client.Limit(pageSize), client.Continue(token)); err != nil {
			return err
		}
		for i := range page.Items {
			if err := w.addListed(kind, &page.Items[i]); err != nil {
				return fmt.Errorf("%s: %w", page.Items[i].GetName(), err)
			}
		}
		if token = page.GetContinue(); token == "" {
			w.Listings = append(w.Listings, Listing{kind, mapping.Resource, namespace, page.GetResourceVersion()})
		}
	}
	return nil
}

func (w *World) addListed(kind source.Kind, item *unstructured.Unstructured) (err error) {
	// As in the controller, a tenant's object that cannot be decoded fails no list.
	convert := func(into metav1.Object) error {
		data, err := item.MarshalJSON()
		return cmp.Or(err, decode.Object(data, into))
	}
	switch kind.Name {
	case KindZone:
		var zone v1alpha1.DNSZone
		err = runtime.DefaultUnstructuredConverter.FromUnstructured(item.Object, &zone)
		w.Zones[zone.Name] = zone
	case KindAccess:
		var access v1alpha1.DNSAccess
		err = convert(&access)
		w.Access[access.Namespace] = access.Status
	case KindNetworkConfig:
		w.Configs[item.GetName()] = nsxgrant.ParseConfig(item)
	default:
		obj := kind.New()
		err = convert(obj)
		w.add(kind.Name, obj)
	}
	return err
}
