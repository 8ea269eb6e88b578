package migrate

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"
)

// ReleaseReader reads the objects by which a controller installs a chart.
type ReleaseReader struct {
	Lookup Lookup
	// ValuesFile returns the file at a path in the object's repository or, for "", the one beside the object.
	ValuesFile func(path string) (Values, bool)
}

// release is a chart with its values.
type release struct {
	name, namespace, repository string
	values                      Values
	unread                      []string
}

// releaseObject has the fields of Flux's HelmRelease, Argo CD's Application and k3s's HelmChart.
type releaseObject struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		TargetNamespace string
		// Chart is a name in a HelmChart, and a fluxChart in a HelmRelease.
		Chart      json.RawMessage
		ChartRef   struct{ Name string }
		Values     json.RawMessage
		ValuesFrom []struct{ Kind, Name, ValuesKey, TargetPath string }

		Destination struct{ Namespace string }
		Source      argoSource
		Sources     []argoSource

		Repo, ValuesContent string
		Set                 Values
	}
}

type fluxChart struct {
	Spec struct {
		Chart     string
		SourceRef struct{ Name string }
	}
}

type argoSource struct {
	RepoURL, Chart, Path string
	Helm                 *struct {
		ValueFiles   []string
		Values       string
		ValuesObject json.RawMessage
		Parameters   []struct{ Name, Value string }
	}
}

// Read returns the installation that an object describes. It reports false for one of another kind or chart.
func (r ReleaseReader) Read(kind string, data []byte) (_ Installation, found bool, err error) {
	read := map[string]func(releaseObject) (*release, error){"HelmRelease": r.flux, "Application": r.argo, "HelmChart": r.k3s}[kind]
	if read == nil || !strings.Contains(string(data), program) {
		return Installation{}, false, nil
	}
	var obj releaseObject
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](json.Unmarshal(data, &obj)); ok {
		return Installation{}, false, fmt.Errorf("%s has the wrong form; check its indentation and quotes", strings.ToLower(wrong.Field))
	}
	rel, err := read(obj)
	if rel == nil || err != nil {
		return Installation{}, false, err
	}
	in, err := FromValues(rel.name, rel.namespace, rel.values, strings.Contains(rel.repository, "bitnami"))
	in.unread = rel.unread
	return in, true, err
}

// isOurChart takes a chart's name, path or URL.
func isOurChart(text string) bool { return strings.HasSuffix(strings.TrimSuffix(text, "/"), program) }

// add lays YAML or JSON over the values so far.
func (rel *release) add(field string, text []byte) error {
	data, err := yaml.YAMLToJSON(text)
	if err != nil {
		return fmt.Errorf("%s is not YAML; check its indentation and quotes", field)
	}
	more, err := ParseValues(data)
	if rel.values = rel.values.overlay(more); err != nil {
		return fmt.Errorf("%s: %w", field, err)
	}
	return nil
}

func (r ReleaseReader) flux(obj releaseObject) (*release, error) {
	var chart fluxChart
	_ = json.Unmarshal(obj.Spec.Chart, &chart) // There is none beside a chartRef.
	// A chartRef has the name of an OCIRepository, which may be any.
	inline, _ := ParseValues(obj.Spec.Values)
	if !isOurChart(chart.Spec.Chart) && !isOurChart(obj.Spec.ChartRef.Name) && (obj.Spec.ChartRef.Name == "" || !inline.AreExternalDNS()) {
		return nil, nil
	}
	rel := &release{name: obj.Name, namespace: cmp.Or(obj.Spec.TargetNamespace, obj.Namespace), repository: chart.Spec.SourceRef.Name, values: Values{}}
	paths := map[string]string{}
	for _, from := range obj.Spec.ValuesFrom {
		var configMap corev1.ConfigMap
		found := from.Kind == "ConfigMap" && r.Lookup(obj.Namespace, from.Name, &configMap)
		text := configMap.Data[cmp.Or(from.ValuesKey, "values.yaml")]
		switch {
		case found && from.TargetPath != "":
			paths[from.TargetPath] = text
		case found:
			if err := rel.add("the ConfigMap "+from.Name, []byte(text)); err != nil {
				return nil, err
			}
		case from.Kind == "ConfigMap" && from.TargetPath == "" && r.addFile(rel, ""): // Kustomize makes the ConfigMap of it.
		default:
			rel.unread = append(rel.unread, from.Kind+" "+from.Name)
		}
	}
	err := rel.add("spec.values", obj.Spec.Values)
	for _, key := range slices.Sorted(maps.Keys(paths)) {
		rel.values.set(key, paths[key])
	}
	return rel, err
}

func (r ReleaseReader) addFile(rel *release, file string) bool {
	values, found := r.ValuesFile(file)
	rel.values = rel.values.overlay(values)
	return found
}

func (r ReleaseReader) argo(obj releaseObject) (*release, error) {
	sources := append(obj.Spec.Sources, obj.Spec.Source)
	i := slices.IndexFunc(sources, func(s argoSource) bool {
		return isOurChart(s.Chart) || s.Chart == "" && s.Helm != nil && (isOurChart(s.Path) || isOurChart(s.RepoURL))
	})
	if i < 0 {
		return nil, nil
	}
	rel, helm := &release{name: obj.Name, namespace: obj.Spec.Destination.Namespace, repository: sources[i].RepoURL, values: Values{}}, sources[i].Helm
	if helm == nil {
		return rel, nil
	}
	for _, file := range helm.ValueFiles {
		if strings.HasPrefix(file, "$") {
			_, file, _ = strings.Cut(file, "/") // It is in the repository of another source.
		} else {
			file = path.Join(sources[i].Path, file)
		}
		if !r.addFile(rel, file) {
			rel.unread = append(rel.unread, "file "+file)
		}
	}
	// Argo CD passes over values if there is a valuesObject.
	field, text := "helm.valuesObject", []byte(helm.ValuesObject)
	if text == nil {
		field, text = "helm.values", []byte(helm.Values)
	}
	err := rel.add(field, text)
	for _, p := range helm.Parameters {
		rel.values.set(p.Name, p.Value)
	}
	return rel, err
}

func (ReleaseReader) k3s(obj releaseObject) (*release, error) {
	chart := strings.Trim(string(obj.Spec.Chart), `"`)
	if !isOurChart(chart) {
		return nil, nil
	}
	rel := &release{name: obj.Name, namespace: cmp.Or(obj.Spec.TargetNamespace, obj.Namespace), repository: obj.Spec.Repo + chart}
	err := rel.add("spec.valuesContent", []byte(obj.Spec.ValuesContent))
	for _, key := range slices.Sorted(maps.Keys(obj.Spec.Set)) {
		rel.values.set(key, fmt.Sprint(obj.Spec.Set[key]))
	}
	return rel, err
}
