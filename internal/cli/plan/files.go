package plan

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/backend/open"
	"github.com/zonesmith/zonesmith/internal/cli/manifest"
	"github.com/zonesmith/zonesmith/internal/controller/exposure"
	"github.com/zonesmith/zonesmith/internal/core/nsxgrant"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/core/source"
	"github.com/zonesmith/zonesmith/internal/core/zoneset"
)

// Files is a world that was read from manifests.
type Files struct {
	*World
	// Where has each object's file and line.
	Where map[record.Object]string
	// Warnings name the objects that cannot be judged.
	Warnings []string
}

// A slip in one of these would otherwise pass for an unrelated kind.
var (
	kindName   = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9-]*$`)
	apiVersion = regexp.MustCompile(`^([a-z0-9.-]+/)?[a-z0-9-]+$`)
)

// FromFiles passes over the kinds that have no bearing on names. Of two manifests of
// one object the later counts. An object with no namespace gets the given one.
func FromFiles(objects []manifest.Object, namespace string) (*Files, error) {
	f := &Files{World: NewWorld(), Where: map[record.Object]string{}}
	kinds := source.Kinds()
	for _, o := range objects {
		var err error
		gvk := o.GroupVersionKind()
		kind, ours := record.Kind(gvk.Kind), gvk.Group == v1alpha1.GroupVersion.Group
		switch i := slices.IndexFunc(kinds, func(k source.Kind) bool { return k.GroupKind() == gvk.GroupKind() }); {
		case !kindName.MatchString(gvk.Kind) || !apiVersion.MatchString(o.APIVersion):
			err = fmt.Errorf("%s: %.100q of %.100q cannot be a kind; mend the spelling", o.Where, o.Kind, o.APIVersion)
		case i >= 0:
			err = f.addObject(o, kinds[i], namespace)
		case ours && kind == KindZone:
			err = f.addZone(o)
		case ours && kind == KindAccess:
			var access v1alpha1.DNSAccess
			err = o.Into(&access)
			f.Access[cmp.Or(access.Namespace, namespace)] = access.Status
		case ours && kind == kindExposure:
			err = f.addExposure(o, namespace)
		case ours && kind != kindRecord:
			err = fmt.Errorf("%s: %s has no kind %q; mend the spelling", o.Where, gvk.Group, kind)
		case gvk.Group == "" && (kind == KindZone || kind == kindExposure || slices.ContainsFunc(kinds, func(k source.Kind) bool { return k.Name.Unqualified() == gvk.Kind })):
			err = fmt.Errorf("%s: the apiVersion of this %s lacks its group", o.Where, kind)
		case gvk.Group == nsxGroup && kind == KindNetworkConfig:
			var obj unstructured.Unstructured
			err = o.Into(&obj.Object)
			f.Configs[obj.GetName()] = nsxgrant.ParseConfig(&obj)
		case slices.ContainsFunc(kinds, func(k source.Kind) bool {
			return strings.EqualFold(k.Name.Unqualified(), gvk.Kind) && k.Group == gvk.Group
		}):
			err = fmt.Errorf("%s: there is no kind %q; mind the letter case", o.Where, kind)
		}
		if err != nil {
			return nil, err
		}
	}
	return f, nil
}

func (f *Files) addObject(o manifest.Object, kind source.Kind, namespace string) error {
	obj := kind.New()
	if err := o.Into(obj); err != nil {
		return err
	}
	if obj.SetName(cmp.Or(obj.GetName(), obj.GetGenerateName())); obj.GetName() == "" {
		return fmt.Errorf("%s: this %s has no metadata.name", o.Where, kind.Name)
	}
	if obj.SetNamespace(cmp.Or(obj.GetNamespace(), namespace)); !namespaced(kind.Name) {
		obj.SetNamespace("")
	}
	f.Where[record.Object{Kind: kind.Name, Namespace: obj.GetNamespace(), Name: obj.GetName()}] = o.Where
	f.add(kind.Name, obj)
	return nil
}

// addExposure adds the Service that the exposure would make.
func (f *Files) addExposure(o manifest.Object, namespace string) error {
	var e v1alpha1.ServiceExposure
	if err := o.Into(&e); err != nil {
		return err
	}
	if e.Namespace = cmp.Or(e.Namespace, namespace); e.Name == "" {
		return fmt.Errorf("%s: this ServiceExposure has no metadata.name", o.Where)
	}
	if e.Spec.PerPod {
		f.Warnings = append(f.Warnings, fmt.Sprintf("%s: ServiceExposure %s/%s is not judged, since its names depend on its Pods", o.Where, e.Namespace, e.Name))
		return nil
	}
	svc, err := exposure.Service(&e)
	if err != nil {
		return fmt.Errorf("%s: %w", o.Where, err)
	}
	// An exposure leaves a Service that is not its own alone.
	id := record.Object{Kind: source.KindService, Namespace: svc.Namespace, Name: svc.Name}
	if other := f.Objects[id]; other == nil || other.GetLabels()[v1alpha1.LabelExposure] == e.Name {
		f.Where[id] = o.Where
		f.add(id.Kind, svc)
	}
	return nil
}

func namespaced(kind record.Kind) bool {
	return !kind.ClusterScoped() && kind != KindZone && kind != KindNetworkConfig
}

func (f *Files) addZone(o manifest.Object) error {
	var zone v1alpha1.DNSZone
	if err := o.Into(&zone); err != nil {
		return err
	}
	if zone.Name == "" {
		return fmt.Errorf("%s: this DNSZone has no metadata.name", o.Where)
	}
	if err := open.CheckOneBackend(zone.Spec.Backend); err != nil {
		return fmt.Errorf("%s: %w", o.Where, err)
	}
	z := zoneset.Rank([]v1alpha1.DNSZone{zone}, "", open.Places)[0]
	if fault := cmp.Or(z.Invalid, z.Degraded); fault != nil {
		return fmt.Errorf("%s: DNSZone %s: %s", o.Where, zone.Name, fault.Message)
	}
	f.Zones[zone.Name] = zone
	return nil
}
