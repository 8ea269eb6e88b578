package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
)

// Reader reads files and folders.
type Reader struct {
	// Recursive reads the folders within a folder.
	Recursive bool
	Exclude   []Pattern
	// Stdin is read for the path "-".
	Stdin io.Reader
	// RefuseEmpty makes it an error for a path to hold nothing, which is what a failed
	// template leaves.
	RefuseEmpty bool
	// Values, if set, matches the text of the documents that are to be read as a chart's values.
	Values *regexp.Regexp
}

// Input is what was found at some paths.
type Input struct {
	Objects []Object
	// Values are the documents that Reader.Values matches, and that are not objects. They have no kind.
	Values []Object
	// Others is what the folders have beside objects. In a file that was named, it is an error.
	Others []Other
	// Unrendered are the kustomize folders whose output differs from their files. A folder that
	// another one builds on is not listed.
	Unrendered []Kustomization
	// Links are the symbolic links to folders of which nothing was read. kubectl follows none either.
	Links []string
	// Excluded counts the files and folders that a pattern has matched.
	Excluded int
}

// Other is a document of a folder that is not a Kubernetes object.
type Other struct {
	File, Where string
	Text        []byte
	// Err says why it is not an object, if it was parsed. A malformed one always was.
	Err error
	// Template says that the text is still to be rendered.
	Template bool
	// Chart is the folder of the Helm chart that has the file, if any.
	Chart string
}

// objectKey matches a line with one of an object's own keys, in YAML or in indented JSON.
var objectKey = regexp.MustCompile(`^(?i:(apiVersion|kind|metadata|spec|items)|[ \t{]{0,4}"(apiVersion|kind|metadata|spec|items)") *:`)

// Malformed reports whether the document was meant to be an object, so that it would be
// wrong to pass over it.
func (o Other) Malformed() bool {
	if o.Template {
		return false
	}
	// A NUL stands beside each letter in UTF-16 that lacks its byte order mark.
	text := bytes.ReplaceAll(o.Text, []byte{0}, nil)
	keys := sets.New[string]()
	for line := range bytes.Lines(text) {
		if m := objectKey.FindSubmatch(line); m != nil {
			keys.Insert(strings.ToLower(string(m[1]) + string(m[2])))
		}
	}
	return keys.HasAll("apiversion", "metadata") || keys.HasAll("apiversion", "kind", "items") || keys.HasAll("kind", "metadata", "spec")
}

// file is one that is to be read.
type file struct {
	path string
	// named is false for a file that was found in a folder.
	named bool
	// chart is the folder of the Helm chart that has the file, if any.
	chart string
	// template says that the file's name marks it as one that is still to be rendered.
	template  bool
	documents []*document
}

// walk is one call of Read.
type walk struct {
	Reader
	loader
	Input
	files []*file
	// seen has the absolute paths of the files that are read, and excluded those that a pattern has matched.
	seen, excluded sets.Set[string]
}

// Read reads each file once, however many of the paths lead to it. Of a folder it reads the
// YAML and JSON files and the templates that are not hidden.
func (r Reader) Read(paths []string) (*Input, error) {
	w := &walk{Reader: r, seen: sets.New[string](), excluded: sets.New[string]()}
	// Every file is split before any is parsed, so that too much input is refused quickly.
	for _, path := range paths {
		if err := w.addPath(path); err != nil {
			return nil, err
		}
	}
	var kustomizations []kustomization
	for _, f := range w.files {
		k, err := w.readKustomization(f)
		if k != nil {
			kustomizations = append(kustomizations, *k)
		} else if err == nil {
			err = w.parse(f)
		}
		if err != nil {
			return nil, err
		}
	}
	w.dropLinksToReadFolders()
	w.Unrendered, w.Excluded = w.unrendered(kustomizations), len(w.excluded)
	return &w.Input, nil
}

func (w *walk) addPath(path string) error {
	found := []*file{{path: path, named: true}}
	excludedBefore := len(w.excluded)
	switch info, err := os.Stat(path); {
	case path == "-":
	case w.excludes(path):
		return nil
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("%s: no such file or directory; check the path", path)
	case err == nil && info.IsDir():
		if found, err = w.find(path); err != nil {
			return err
		}
	}
	empty := len(w.excluded) == excludedBefore
	if empty && !slices.ContainsFunc(found, func(f *file) bool { return !f.template }) {
		return fmt.Errorf("%s has no .yaml, .yml or .json file", path)
	}
	for _, f := range found {
		if w.seen.Has(absolute(f.path)) {
			empty = false
			continue
		}
		if err := w.load(f); err != nil {
			return err
		}
		empty = empty && len(f.documents) == 0
	}
	if empty && w.RefuseEmpty {
		return fmt.Errorf("%s has no objects", displayName(path))
	}
	return nil
}

func displayName(path string) string {
	if path == "-" {
		return "standard input"
	}
	return path
}

func absolute(path string) string {
	if abs, err := filepath.Abs(path); err == nil {
		return abs
	}
	return path
}

func (w *walk) excludes(path string) bool {
	excluded := slices.ContainsFunc(w.Exclude, func(p Pattern) bool { return p.matches(path) })
	if excluded {
		w.excluded.Insert(absolute(path))
	}
	return excluded
}

func (w *walk) load(f *file) (err error) {
	w.seen.Insert(absolute(f.path))
	w.files = append(w.files, f)
	if f.path == "-" {
		f.documents, err = w.split(displayName(f.path), w.Stdin)
		return err
	}
	opened, err := os.Open(f.path)
	if err != nil {
		return err
	}
	f.documents, err = w.split(f.path, opened)
	return errors.Join(err, opened.Close())
}

func (w *walk) parse(f *file) error {
	// In a chart's template even a document that parses may have actions in quotes, or lie within an "if".
	chartTemplate := f.chart != "" && slices.Contains(strings.Split(filepath.ToSlash(f.path), "/"), "templates") &&
		slices.ContainsFunc(f.documents, func(d *document) bool { return bytes.Contains(d.text, []byte("{{")) })
	objectsBefore := len(w.Objects)
	for _, d := range f.documents {
		other := Other{File: f.path, Where: d.where(), Text: d.text, Chart: f.chart, Template: f.template || chartTemplate}
		if w.Reader.Values != nil && !other.Template && !other.Malformed() && w.Reader.Values.Match(d.text) {
			if isValues, err := w.readValues(d, f.named); err != nil {
				return err
			} else if isValues {
				continue
			}
		}
		// A document with no such word is no object, and a large one would be slow to parse.
		if !other.Template && (f.named || bytes.Contains(d.text, []byte("kind")) || other.Malformed()) {
			objects, err := w.objects(d)
			if err == nil {
				w.Objects = append(w.Objects, objects...)
				continue
			}
			if isOverLimit(err) || f.named {
				return err
			}
			other.Err, other.Template = err, !d.isJSON && templateAction.Match(d.text)
		}
		w.Others = append(w.Others, other)
	}
	if w.RefuseEmpty && f.named && len(w.Objects) == objectsBefore {
		return fmt.Errorf("%s has no objects", displayName(f.path))
	}
	return nil
}

// readValues reports false for a document that is an object after all, or that is in a folder and does not parse.
func (w *walk) readValues(d *document, named bool) (bool, error) {
	data, err := w.toJSON(d)
	if isOverLimit(err) || err != nil && named {
		return false, err
	}
	var head metav1.TypeMeta
	isValues := json.Unmarshal(data, &head) == nil && head.APIVersion == ""
	if isValues {
		w.Input.Values = append(w.Input.Values, Object{Where: d.where(), JSON: data, document: d})
	}
	return isValues, nil
}
