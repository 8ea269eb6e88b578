package plan

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/api/validate/content"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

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
	// Warnings are about input that may not do what its author means.
	Warnings []string
	// Notes are about input that is probably meant as it is.
	Notes      []string
	PassedOver PassedOver
}

// PassedOver counts the input that is not judged.
type PassedOver struct {
	// Files have something other than Kubernetes objects.
	Files int `json:"files"`
	// Objects are of kinds that have no bearing on names.
	Objects int `json:"objects"`
	// Excluded are the files and folders that --exclude matched.
	Excluded int `json:"excluded"`
}

// fileReader is one call of FromFiles.
type fileReader struct {
	Files
	settings Settings
	// namespace is for the objects that state none.
	namespace string
	kinds     []source.Kind
	// definitions has the latest manifest of each object.
	definitions map[record.Object]manifest.Object
}

// FromFiles reads the objects that bear on names, and warns of anything else that looks like
// a request for one. Of two manifests of one object the later counts, as with kubectl. An
// object with no namespace gets the given one.
func FromFiles(input *manifest.Input, namespace string, settings Settings) (*Files, error) {
	r := &fileReader{
		Files:    Files{World: NewWorld(), PassedOver: PassedOver{Excluded: input.Excluded}},
		settings: settings, namespace: namespace, kinds: settings.kinds(dnsSourcesIn(input.Objects)), definitions: map[record.Object]manifest.Object{},
	}
	r.Where = map[record.Object]string{}
	if err := r.passOverOthers(input.Others); err != nil {
		return nil, err
	}
	for _, link := range input.Links {
		r.warn("%s: this link to a folder is not followed; add -f %s, or --exclude it", link, ShellPath(link))
	}
	for _, o := range input.Objects {
		if err := r.read(o); err != nil {
			return nil, err
		}
	}
	return &r.Files, nil
}

// dnsSourcesIn looks ahead, since a DNSSource may come after the objects of its kind. Faults are left to the reader.
func dnsSourcesIn(objects []manifest.Object) (sources []*v1alpha1.DNSSource) {
	for _, o := range objects {
		if o.GroupVersionKind().GroupKind() == ourKind(source.KindDNSSource) {
			s := &v1alpha1.DNSSource{}
			o.Fill(s)
			s.Namespace, sources = "", append(sources, s)
		}
	}
	return sources
}

// AccessNamespace returns the namespace of the DNSAccesses among the objects, if they all
// state the same one, and otherwise "".
func AccessNamespace(objects []manifest.Object) (namespace string) {
	for _, o := range objects {
		if o.GroupVersionKind().GroupKind() != ourKind(KindAccess) {
			continue
		}
		var access metav1.PartialObjectMetadata
		if o.Fill(&access); access.Namespace == "" || namespace != "" && namespace != access.Namespace {
			return ""
		}
		namespace = access.Namespace
	}
	return namespace
}

func ourKind(kind record.Kind) schema.GroupKind {
	return schema.GroupKind{Group: v1alpha1.GroupVersion.Group, Kind: string(kind)}
}

func (r *fileReader) warn(format string, args ...any) {
	r.Warnings = append(r.Warnings, fmt.Sprintf(format, args...))
}

func (r *fileReader) read(o manifest.Object) error {
	if o.UnreadRest != nil {
		r.warn("%v", o.UnreadRest)
	}
	gvk := o.GroupVersionKind()
	if err := r.checkSpelling(o); err != nil {
		return err
	}
	if i := slices.IndexFunc(r.kinds, func(k source.Kind) bool { return k.GroupKind() == gvk.GroupKind() }); i >= 0 {
		return r.addObject(o, r.kinds[i])
	}
	switch gvk.GroupKind() {
	case ourKind(KindZone):
		return r.addZone(o)
	case ourKind(KindAccess):
		return r.addAccess(o)
	case ourKind(kindExposure):
		return r.addExposure(o)
	case schema.GroupKind{Group: nsxgrant.Group, Kind: string(KindNetworkConfig)}:
		var obj unstructured.Unstructured
		if err := o.Into(&obj.Object); err != nil {
			return err
		}
		r.define(record.Object{Kind: KindNetworkConfig, Name: obj.GetName()}, o)
		r.Configs[obj.GetName()] = nsxgrant.ParseConfig(&obj)
	default:
		r.passOver(o)
	}
	return nil
}

// define notes an object's manifest, and reports what in it would be lost in silence.
func (r *fileReader) define(id record.Object, o manifest.Object) {
	switch earlier, twice := r.definitions[id]; {
	case twice && bytes.Equal(earlier.JSON, o.JSON):
		r.Notes = append(r.Notes, fmt.Sprintf("%s: %s is defined twice, the same as at %s", o.Where, id, earlier.Where))
	case twice:
		r.warn("%s: %s is defined twice, and its definition at %s is not judged; remove one, or plan each environment by itself", o.Where, id, earlier.Where)
	}
	r.definitions[id] = o
	for _, fault := range o.RepeatedKeys() {
		r.warn("%s", o.Describe(fault))
	}
	if err := o.CheckText(); err != nil {
		r.warn("%v", err)
	}
}

// identify gives an object the name and the namespace that it would have in a cluster.
func (r *fileReader) identify(o manifest.Object, kind record.Kind, obj metav1.Object) (record.Object, error) {
	r.checkName(o, "name", obj.GetName(), content.IsDNS1123Subdomain)
	r.checkName(o, "namespace", obj.GetNamespace(), content.IsDNS1123Label)
	if obj.SetName(cmp.Or(obj.GetName(), obj.GetGenerateName())); obj.GetName() == "" {
		return record.Object{}, fmt.Errorf("%s: this %s has no metadata.name; add one", o.Where, o.Kind)
	}
	if obj.SetNamespace(cmp.Or(obj.GetNamespace(), r.namespace)); !namespaced(kind) {
		obj.SetNamespace("")
	}
	return record.Object{Kind: kind, Namespace: obj.GetNamespace(), Name: obj.GetName()}, nil
}

func namespaced(kind record.Kind) bool {
	return !kind.ClusterScoped() && kind != KindZone && kind != KindNetworkConfig
}

func (r *fileReader) addObject(o manifest.Object, kind source.Kind) error {
	obj := kind.New()
	faults := o.Fill(obj)
	isSource := slices.Contains(r.settings.Sources, kind.Name)
	if kind.Name == source.KindPod && !isSource && !r.settings.Options.ReadPods && !source.SeemsToAsk(obj) {
		r.PassedOver.Objects++
		return nil
	}
	if len(kind.Versions) > 0 && !slices.Contains(kind.Versions, o.GroupVersionKind().Version) {
		current := schema.GroupVersion{Group: kind.Group, Version: kind.Versions[0]}
		r.warn("%s: %s %.253s: Zonesmith does not read %.100s; change it to %s", o.Where, o.Kind, obj.GetName(), o.APIVersion, current)
		if len(faults) > 0 {
			r.PassedOver.Objects++
			return nil
		}
	}
	if len(faults) > 0 {
		return errors.New(o.Describe(faults[0]))
	}
	id, err := r.identify(o, kind.Name, obj)
	if err != nil {
		return err
	}
	r.define(id, o)
	if kind.Name == source.KindDNSEndpoint {
		r.checkDNSEndpoint(o)
	}
	if name, ok := obj.(*v1alpha1.DNSName); ok {
		r.checkDNSName(o, name)
	}
	if s, ok := obj.(*v1alpha1.DNSSource); ok {
		if _, fault := source.Define(s); fault != nil {
			return fmt.Errorf("%s: %s: %s", o.WhereIs(pathIn(fault.Message)), id, fault.Message)
		}
	}
	r.Where[id] = o.Where
	r.add(kind.Name, obj)
	return nil
}

func (r *fileReader) addAccess(o manifest.Object) error {
	var access v1alpha1.DNSAccess
	if err := o.Into(&access); err != nil {
		return err
	}
	namespace := cmp.Or(access.Namespace, r.namespace)
	r.define(record.Object{Kind: KindAccess, Namespace: namespace, Name: access.Name}, o)
	r.Access[namespace] = access.Status
	return nil
}

// addExposure adds the Service that the exposure would make.
func (r *fileReader) addExposure(o manifest.Object) error {
	var e v1alpha1.ServiceExposure
	if err := o.Into(&e); err != nil {
		return err
	}
	exposureID, err := r.identify(o, kindExposure, &e)
	if err != nil {
		return err
	}
	if r.define(exposureID, o); e.Spec.PerPod {
		r.warn("%s: %s is not judged, since its names depend on its Pods", o.Where, exposureID)
		return nil
	}
	svc, err := exposure.Service(&e)
	if err != nil {
		return fmt.Errorf("%s: %w", o.Where, err)
	}
	// An exposure leaves a Service that is not its own alone.
	id := record.Object{Kind: source.KindService, Namespace: svc.Namespace, Name: svc.Name}
	if other := r.Objects[id]; other == nil || other.GetLabels()[v1alpha1.LabelExposure] == e.Name {
		r.Where[id] = o.Where
		r.add(id.Kind, svc)
	} else {
		r.warn("%s: %s makes no Service, since %s is defined at %s; rename one", o.Where, exposureID, id, r.Where[id])
	}
	return nil
}

func (r *fileReader) addZone(o manifest.Object) error {
	var zone v1alpha1.DNSZone
	if err := o.Into(&zone); err != nil {
		return err
	}
	id, err := r.identify(o, KindZone, &zone)
	if err != nil {
		return err
	}
	if err := open.CheckOneBackend(zone.Spec.Backend); err != nil {
		return fmt.Errorf("%s: %w", o.WhereIs(manifest.Path{"spec", "backend"}), err)
	}
	z := zoneset.Rank([]v1alpha1.DNSZone{zone}, "", open.Places)[0]
	if fault := cmp.Or(z.Invalid, z.Degraded); fault != nil {
		return fmt.Errorf("%s: DNSZone %s: %s", o.WhereIs(pathIn(fault.Message)), zone.Name, fault.Message)
	}
	r.define(id, o)
	for _, warning := range source.UnknownKeys(zone.Annotations) {
		r.warn("%s: %s: %s", o.Where, id, warning.Message)
	}
	r.Zones[zone.Name] = zone
	return nil
}

var specPath = regexp.MustCompile(`spec(\.\w+|\[\d+\])+`)

// pathIn returns the first field that a zone's fault names, such as spec.allow[0].subdomains.
func pathIn(message string) (path manifest.Path) {
	for step := range strings.FieldsFuncSeq(specPath.FindString(message), func(c rune) bool { return strings.ContainsRune(".[]", c) }) {
		if index, err := strconv.Atoi(step); err == nil {
			path = append(path, index)
		} else {
			path = append(path, step)
		}
	}
	return path
}
