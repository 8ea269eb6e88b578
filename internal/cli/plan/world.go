// Package plan runs the controller's sources, policy and ledger once, over files or
// a listing of the cluster, and says what comes of it. It writes nothing anywhere.
package plan

import (
	"cmp"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/nsxgrant"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/core/source"
)

// World is the objects that names depend on. They are never modified once in it.
type World struct {
	Zones map[string]v1alpha1.DNSZone
	// Access is by namespace.
	Access  map[string]v1alpha1.DNSAccessStatus
	Objects map[record.Object]source.Object
	Configs map[string]nsxgrant.Config
	// Where has the file and line of each object that was read from a manifest.
	Where map[record.Object]string
	// Forbidden kinds could not be listed, and Unserved ones the cluster does not have.
	Forbidden, Unserved []record.Kind
	// Listings say where each kind was listed from, and missing has the kinds that were not.
	Listings []Listing
	missing  []source.Kind
}

// The kinds that a World has beside those of the sources.
const (
	KindZone          record.Kind = "DNSZone"
	KindAccess        record.Kind = "DNSAccess"
	KindNetworkConfig record.Kind = nsxgrant.ConfigKind
)

// Our other kinds, which a World does not keep.
const (
	kindExposure record.Kind = "ServiceExposure"
	kindRecord   record.Kind = "DNSRecord"
)

// NewWorld returns an empty world.
func NewWorld() *World {
	return &World{
		Zones: map[string]v1alpha1.DNSZone{}, Access: map[string]v1alpha1.DNSAccessStatus{},
		Objects: map[record.Object]source.Object{}, Configs: map[string]nsxgrant.Config{},
	}
}

func (w *World) add(kind record.Kind, obj source.Object) {
	if ns, ok := obj.(*corev1.Namespace); ok {
		// The API server adds this label. Annotations stay, for NSX grants.
		metav1.SetMetaDataLabel(&ns.ObjectMeta, corev1.LabelMetadataName, ns.Name)
	} else {
		source.Strip(kind, obj)
	}
	obj.SetManagedFields(nil)
	w.Objects[record.Object{Kind: kind, Namespace: obj.GetNamespace(), Name: obj.GetName()}] = obj
}

// namespaces returns those that there are, and a bare one for each that is only mentioned.
func (w *World) namespaces() map[string]*corev1.Namespace {
	all := map[string]*corev1.Namespace{}
	for id, obj := range w.Objects {
		if ns, ok := obj.(*corev1.Namespace); ok {
			all[ns.Name] = ns
		} else if id.Namespace != "" && all[id.Namespace] == nil {
			all[id.Namespace] = bareNamespace(id.Namespace)
		}
	}
	for name := range w.Access {
		if all[name] == nil {
			all[name] = bareNamespace(name)
		}
	}
	return all
}

func bareNamespace(name string) *corev1.Namespace {
	return &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{corev1.LabelMetadataName: name}}}
}

// AddGrantedZones makes up, from the DNSAccesses, the zones that are not there. Such
// a zone has the grants that those show, and no backend.
func (w *World) AddGrantedZones() {
	granted := map[string]v1alpha1.DNSZone{}
	for _, namespace := range slices.Sorted(maps.Keys(w.Access)) {
		for _, g := range w.Access[namespace].Grants {
			if _, known := w.Zones[g.Zone]; known || len(g.Subdomains) == 0 {
				continue
			}
			zone := granted[g.Zone]
			zone.Name, zone.Spec.Domain, zone.Spec.View, zone.Spec.Backend = g.Zone, g.Domain, g.View, &v1alpha1.Backend{}
			zone.Spec.Allow = append(zone.Spec.Allow, v1alpha1.AllowRule{
				Namespaces: []string{namespace}, Subdomains: g.Subdomains, Wildcards: g.Wildcards, Apex: g.Apex,
				RecordTypes: g.RecordTypes, TargetCIDRs: g.TargetCIDRs, TargetDomains: g.TargetDomains, MaxNames: g.MaxNames, Probes: g.Probes,
			})
			zone.Spec.Select, zone.Spec.Targets = g.Select, g.Targets
			granted[g.Zone] = zone
		}
	}
	maps.Copy(w.Zones, granted)
}

// With returns the world as it would be once the files were applied. What the
// cluster has given an object, such as its age and its address, stays.
func (w *World) With(files *World) *World {
	next := *w
	next.Zones, next.Objects, next.Configs = maps.Clone(w.Zones), maps.Clone(w.Objects), maps.Clone(w.Configs)
	maps.Copy(next.Configs, files.Configs)
	now := metav1.Now()
	for name, zone := range files.Zones {
		old := w.Zones[name]
		// With another UID the edit would count as a new zone, with a new brake and a new wait for holders.
		zone.UID, zone.CreationTimestamp, zone.Status = old.UID, cmp.Or(old.CreationTimestamp, now), old.Status
		next.Zones[name] = zone
	}
	for id, obj := range files.Objects {
		obj = obj.DeepCopyObject().(source.Object)
		if obj.SetCreationTimestamp(now); w.Objects[id] != nil {
			inherit(obj, w.Objects[id])
		}
		next.Objects[id] = obj
	}
	next.Unserved = slices.DeleteFunc(slices.Clone(w.Unserved), func(kind record.Kind) bool { return len(files.ofKind(kind)) > 0 })
	return &next
}

func (w *World) ofKind(kind record.Kind) (objects []source.Object) {
	for id, obj := range w.Objects {
		if id.Kind == kind {
			objects = append(objects, obj)
		}
	}
	return objects
}

// DNSSources returns those of the world.
func (w *World) DNSSources() (sources []*v1alpha1.DNSSource) {
	for _, obj := range w.ofKind(source.KindDNSSource) {
		sources = append(sources, obj.(*v1alpha1.DNSSource))
	}
	return sources
}

// Sources returns the kinds that get names: those of the settings, and those of the world's DNSSources.
func (w *World) Sources(settings Settings) []record.Kind {
	defined, _ := source.DefineAll(w.DNSSources())
	sources := slices.Clone(settings.Sources)
	for _, k := range defined {
		sources = append(sources, k.Name)
	}
	return sources
}

// kinds returns those that are read under the settings, with some more DNSSources.
func (s Settings) kinds(more []*v1alpha1.DNSSource) []source.Kind {
	// A DNSSource can be in both lists with two kinds, and the objects of both are needed.
	all := slices.Concat(source.KindsFor(s.Sources, s.Options, more), source.KindsFor(s.Sources, s.Options, s.DNSSources))
	seen := sets.New[record.Kind]()
	return slices.DeleteFunc(all, func(k source.Kind) bool {
		defer seen.Insert(k.Name)
		return seen.Has(k.Name)
	})
}
