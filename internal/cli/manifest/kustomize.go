package manifest

import (
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"
)

const kustomizeGroup = "kustomize.config.k8s.io/"

// kustomizationNames are the file names that kustomize looks for.
var kustomizationNames = []string{"kustomization.yaml", "kustomization.yml", "Kustomization"}

// harmlessKeys of a kustomization change no object that bears on names.
var harmlessKeys = sets.New("apiVersion", "kind", "metadata", "resources", "bases", "images", "replicas",
	"configMapGenerator", "secretGenerator", "generatorOptions", "configurations", "crds", "openapi", "sortOptions", "buildMetadata")

// Kustomization is a folder that has to be rendered.
type Kustomization struct {
	Folder string
	// Why names a file, and what in it changes the objects.
	Why string
}

// kustomization is a kustomization file.
type kustomization struct {
	file *file
	// changes is the first key that may change a name.
	changes string
	// uses are the paths and URLs that it builds on.
	uses []string
	// isComponent says that it can be rendered only as a part of another.
	isComponent bool
}

// readKustomization returns nil for any other file.
func (w *walk) readKustomization(f *file) (*kustomization, error) {
	if !slices.Contains(kustomizationNames, filepath.Base(f.path)) || len(f.documents) == 0 {
		return nil, nil
	}
	data, err := w.toJSON(f.documents[0])
	if err != nil && !f.named && templateAction.Match(f.documents[0].text) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var keys map[string]any
	var fields struct {
		APIVersion, Kind             string
		Resources, Bases, Components []string
	}
	if json.Unmarshal(data, &keys) != nil || json.Unmarshal(data, &fields) != nil {
		return nil, fmt.Errorf("%s: this is not a kustomization, whose resources are a list of paths; mend it, or leave it out", f.documents[0].where())
	}
	if fields.APIVersion != "" && !strings.HasPrefix(fields.APIVersion, kustomizeGroup) {
		return nil, nil // Flux has a kind of the same name.
	}
	k := &kustomization{file: f, uses: slices.Concat(fields.Resources, fields.Bases, fields.Components), isComponent: fields.Kind == "Component"}
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		if k.changes == "" && !harmlessKeys.Has(key) && keys[key] != nil {
			k.changes = key
		}
	}
	return k, nil
}

func (k kustomization) folder() string { return filepath.Dir(k.file.path) }

// unrendered returns the outermost kustomizations that do more than list files which were read.
func (w *walk) unrendered(all []kustomization) (unrendered []Kustomization) {
	byFolder, used := map[string]kustomization{}, sets.New[string]()
	for _, k := range all {
		byFolder[absolute(k.folder())] = k
		for _, use := range k.uses {
			used.Insert(absolute(filepath.Join(k.folder(), use)))
		}
	}
	reasons := map[string]string{}
	var whyRender func(kustomization) string
	whyRender = func(k kustomization) string {
		why, known := reasons[k.file.path]
		if known {
			return why
		}
		reasons[k.file.path] = "" // This ends a cycle.
		if k.changes != "" {
			why = fmt.Sprintf("%s has %.100q", k.file.path, k.changes)
		}
		for _, use := range k.uses {
			path := absolute(filepath.Join(k.folder(), use))
			if base, isBase := byFolder[path]; why == "" && isBase {
				why = whyRender(base)
			} else if why == "" && !w.seen.Has(path) && !w.excludes(filepath.Join(k.folder(), use)) {
				why = fmt.Sprintf("%s lists %.200q, which is not among the files given", k.file.path, use)
			}
		}
		reasons[k.file.path] = why
		return why
	}
	var inner []Kustomization
	for _, k := range all {
		if why := whyRender(k); why != "" && (k.isComponent || used.Has(absolute(k.folder()))) {
			inner = append(inner, Kustomization{k.folder(), why})
		} else if why != "" {
			unrendered = append(unrendered, Kustomization{k.folder(), why})
		}
	}
	if len(unrendered) == 0 {
		return inner // There are only components, or kustomizations that build on each other.
	}
	return unrendered
}
