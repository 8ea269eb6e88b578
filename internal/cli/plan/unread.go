package plan

import (
	"bytes"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/cli/manifest"
	"github.com/zonesmith/zonesmith/internal/core/source"
	"github.com/zonesmith/zonesmith/internal/core/spelling"
)

// This file decides what to say of the input that plan does not judge. Most of it is only
// counted. What looks like a request for a name gets a warning, so that a check cannot pass in
// silence. The patterns match YAML and JSON alike, also where one is quoted within the other.
var (
	// hostnameKey also matches the key as a JSON patch spells it.
	hostnameKey = regexp.MustCompile(`(zonesmith\.dev|external-dns\.(alpha\.)?kubernetes\.io|nsx\.vmware\.com)(/(internal-)?hostname\\?["']?\s*:|~1(internal-)?hostname)`)
	// namingKind matches a manifest of a kind that has names in its spec.
	namingKind = regexp.MustCompile(`kind\\?"?: *\\?["']?(Ingress|HTTPRoute|GRPCRoute|TLSRoute|DNSName|DNSEndpoint|DNSZone|ServiceExposure)\b`)
	// hostValues matches the values by which most charts take the hosts of an Ingress or a route.
	hostValues = regexp.MustCompile(`(?is)\b(ingress|(http)?route)\\?"?:.*\bhost(name)?s?\\?"?:`)
)

// hostKinds have host names in their spec, and no word of --sources. They are by a part of their group.
var hostKinds = map[string][]string{
	"nginx.org":   {"VirtualServer", "TransportServer"},
	"knative.dev": {"DomainMapping"},
}

// wrapperKinds have a chart's values or manifests within them, which a controller renders.
var wrapperKinds = []string{"HelmRelease", "HelmChart", "HelmChartConfig", "Application", "ApplicationSet", "Template", "ResourceSet"}

// ourKinds are those of our group that are no source.
var ourKinds = []schema.GroupKind{ourKind(KindZone), ourKind(KindAccess), ourKind(kindExposure), ourKind(kindRecord)}

var apiVersionForm = regexp.MustCompile(`^([a-z0-9.-]+/)?[a-z0-9-]+$`)

// checkSpelling returns an error for a slip in an apiVersion or a kind, which would
// otherwise make the object pass for an unrelated one.
func (r *fileReader) checkSpelling(o manifest.Object) error {
	gvk := o.GroupVersionKind()
	known := slices.Clone(ourKinds)
	for _, k := range r.kinds {
		known = append(known, k.GroupKind())
	}
	ours := gvk.Group == v1alpha1.GroupVersion.Group
	atVersion, atKind := manifest.Path{"apiVersion"}, manifest.Path{"kind"}
	if slices.Contains(known, gvk.GroupKind()) && apiVersionForm.MatchString(o.APIVersion) {
		if ours && gvk.Version != v1alpha1.GroupVersion.Version {
			return fmt.Errorf("%s: there is no apiVersion %.100q; write %s", o.WhereIs(atVersion), o.APIVersion, v1alpha1.GroupVersion)
		}
		return nil
	}
	var siblings []string
	for _, k := range known {
		if k.Group == gvk.Group {
			siblings = append(siblings, k.Kind)
		}
	}
	isKnownKind := slices.ContainsFunc(known, func(k schema.GroupKind) bool { return k.Kind == o.Kind })
	nearest := spelling.Nearest(o.Kind, siblings)
	switch {
	case isKnownKind && !apiVersionForm.MatchString(o.APIVersion):
		return fmt.Errorf("%s: %.100q cannot be an apiVersion; mend the spelling", o.WhereIs(atVersion), o.APIVersion)
	case isKnownKind && gvk.Group == "":
		return fmt.Errorf("%s: the apiVersion of this %s lacks its group; write it as GROUP/VERSION", o.WhereIs(atVersion), o.Kind)
	case ours && nearest != "":
		return fmt.Errorf("%s: %s has no kind %.100q; did you mean %q?", o.WhereIs(atKind), gvk.Group, o.Kind, nearest)
	case ours:
		return fmt.Errorf("%s: %s has no kind %.100q; choose from %s", o.WhereIs(atKind), gvk.Group, o.Kind, strings.Join(siblings, ", "))
	case nearest != "" && (gvk.Group != "" || o.APIVersion == "v1") && spelling.Distance(strings.ToLower(o.Kind), strings.ToLower(nearest)) <= 1:
		return fmt.Errorf("%s: %.100q cannot be a kind of %.100s; did you mean %q?", o.WhereIs(atKind), o.Kind, o.APIVersion, nearest)
	}
	return nil
}

// passOver counts an object of a kind that plan does not read.
func (r *fileReader) passOver(o manifest.Object) {
	r.PassedOver.Objects++
	for _, fault := range o.RepeatedKeys() {
		// Two objects have run together, and the first is lost.
		if slices.Equal(fault.Path, manifest.Path{"kind"}) {
			r.warn("%s", o.Describe(fault))
		}
	}
	if why := r.whyUnjudged(o); why != "" {
		var head metav1.PartialObjectMetadata
		o.Fill(&head) // Only the name is wanted, so every other field is a fault.
		r.warn("%s: %.100s %.253s is not judged: %s", o.Where, o.Kind, head.Name, why)
	}
}

// whyUnjudged returns "" for an object that does not look like a request for a name.
func (r *fileReader) whyUnjudged(o manifest.Object) string {
	gk := o.GroupVersionKind().GroupKind()
	for _, k := range source.Kinds() {
		if k.OffByDefault() && k.GroupKind() == gk {
			return fmt.Sprintf("Zonesmith does not read this kind unless --sources has %s; add it, here and for the controller", k.Flag)
		}
	}
	for _, k := range r.kinds {
		// Many projects have a Service or a Gateway of their own, so for those the group must be a slip.
		if k.GroupKind().Kind == gk.Kind && k.Group != "" && !k.OffByDefault() && (k.Name != source.KindGateway || spelling.Distance(gk.Group, k.Group) <= 3) {
			return fmt.Sprintf("Zonesmith does not read %.100s; change it to %s/%s", o.APIVersion, k.Group, k.Versions[0])
		}
	}
	for group, kinds := range hostKinds {
		if strings.Contains(gk.Group, group) && slices.Contains(kinds, gk.Kind) {
			return "Zonesmith does not read this kind; ask for its hosts on the Service that serves them, or in a DNSName, or give plan a DNSSource for it"
		}
	}
	switch {
	case gk != ourKind(kindRecord) && strings.Contains(gk.Group, "zonesmith"):
		return fmt.Sprintf("Zonesmith does not read %.100s; change it to %s", o.APIVersion, v1alpha1.GroupVersion)
	case gk.Group == "kustomize.config.k8s.io":
		return "give what `kubectl kustomize` makes of its folder"
	case gk.Kind == "CustomResourceDefinition":
		return ""
	case slices.Contains(wrapperKinds, gk.Kind) && (hostnameKey.Match(o.JSON) || namingKind.Match(o.JSON) || hostValues.Match(o.JSON)),
		gk.Kind == "Kustomization" && hostnameKey.Match(o.JSON):
		return "what it renders seems to ask for names; render it, as `helm template` or `flux build` does, and give the result"
	case hostnameKey.Match(o.JSON):
		return "it has a hostname annotation, which Zonesmith does not read on this kind; it counts on a Service, an Ingress, a Gateway or a route, and on a Pod if --sources has pod"
	case bytes.Contains(o.JSON, []byte(v1alpha1.Prefix)):
		var head metav1.PartialObjectMetadata
		o.Fill(&head)
		for key := range head.Annotations {
			if strings.HasPrefix(key, v1alpha1.Prefix) {
				return "Zonesmith does not read its annotations on this kind; move them to the object that asks for the name"
			}
		}
	}
	return ""
}

// passOverOthers counts the files that have something other than objects. It returns an error
// for a document that was meant to be an object.
func (r *fileReader) passOverOthers(others []manifest.Other) error {
	files, warned := sets.New[string](), sets.New[string]()
	for _, o := range others {
		if o.Malformed() {
			return o.Err
		}
		files.Insert(o.File)
		name := strings.ToLower(filepath.Base(o.File))
		isValues := o.Chart != "" || strings.Contains(name, "values") || strings.Contains(name, "helm")
		if !hostnameKey.Match(o.Text) && !namingKind.Match(o.Text) && (!isValues || !hostValues.Match(o.Text)) {
			continue
		}
		switch {
		case warned.Has(o.Chart), warned.Has(o.File):
		case o.Chart != "":
			warned.Insert(o.Chart)
			r.warn("%s: this chart seems to ask for names, and is not judged; give the output of `helm template %s` with -f -, and --exclude the folder", o.Where, ShellPath(o.Chart))
		case o.Template:
			warned.Insert(o.File)
			r.warn("%s: this template seems to ask for names, and is not judged; give what it renders, and --exclude the file", o.Where)
		default:
			warned.Insert(o.File)
			r.warn("%s: this seems to ask for names, but is not a Kubernetes object and is not judged; give what is made from it, and --exclude the file", o.Where)
		}
	}
	r.PassedOver.Files = len(files)
	return nil
}
