// Package manifest reads Kubernetes objects from files as kubectl does, with the same
// libraries: YAML or JSON, many documents or a List, UTF-8 or UTF-16. Every error names the
// file and the line. The limits in limits.go bound the time and memory that any input takes.
package manifest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	strictjson "sigs.k8s.io/json"
)

// Object is one object of a file, not yet decoded.
type Object struct {
	metav1.TypeMeta
	// Where reads "zones.yaml:12", or in a List "zones.yaml:1: item 3".
	Where string
	// JSON must not be modified.
	JSON []byte
	// UnreadRest is set if text follows the document's first value, which neither kubectl nor
	// this package reads. Of a List, only the first item has it.
	UnreadRest error

	document *document
	// path leads from the document to an item of a List.
	path Path
}

// File returns the name of the object's file.
func (o Object) File() string { return o.document.file }

// ReadPaths returns the objects of files, of folders, and of standard input for "-".
func ReadPaths(paths []string, recursive bool, stdin io.Reader) ([]Object, error) {
	input, err := Reader{Recursive: recursive, Stdin: stdin}.Read(paths)
	if err != nil {
		return nil, err
	}
	for _, other := range input.Others {
		if other.Malformed() {
			return nil, other.Err
		}
	}
	return input.Objects, nil
}

// Read returns the objects of a stream, which errors call by a name.
func Read(name string, r io.Reader) ([]Object, error) {
	var l loader
	documents, err := l.split(name, r)
	if err != nil {
		return nil, err
	}
	var objects []Object
	for _, d := range documents {
		read, err := l.objects(d)
		if err != nil {
			return nil, err
		}
		objects = append(objects, read...)
	}
	return objects, nil
}

// objects returns those of one document.
func (l *loader) objects(d *document) ([]Object, error) {
	data, err := l.toJSON(d)
	if err != nil {
		return nil, err
	}
	unreadRest := d.checkEnd()
	objects, err := l.collect(nil, Object{Where: d.where(), JSON: data, document: d})
	if err != nil && !isOverLimit(err) {
		// The keys that seem to be missing are most likely in the rest.
		return nil, cmp.Or(unreadRest, err)
	}
	if len(objects) > 0 {
		objects[0].UnreadRest = unreadRest
	}
	return objects, err
}

// collect appends an object, or the items of a List. The TypeMeta of o is the default.
func (l *loader) collect(objects []Object, o Object) ([]Object, error) {
	head := struct {
		metav1.TypeMeta `json:",inline"`
		Items           json.RawMessage `json:"items"`
	}{TypeMeta: o.TypeMeta}
	if bytes.Equal(o.JSON, []byte("null")) {
		return objects, nil
	}
	// A field of the wrong type stays empty, and is reported as missing.
	_ = strictjson.UnmarshalCaseSensitivePreserveInts(o.JSON, &head)
	if head.Kind == "" || head.APIVersion == "" {
		return nil, fmt.Errorf("%s: this is not a Kubernetes object, which has an apiVersion and a kind; %s", o.Where, missingHead(head.TypeMeta))
	}
	o.TypeMeta = head.TypeMeta
	itemKind, isList := strings.CutSuffix(head.Kind, "List")
	if !isList || head.Items == nil {
		return append(objects, o), nil
	}

	var items []json.RawMessage
	// Each List around o has added "items" and an index to its path.
	if json.Unmarshal(head.Items, &items) != nil || len(o.path) == 2*maxNesting {
		return nil, fmt.Errorf("%s: items must be a list of objects, and Lists nest at most %d deep", o.Where, maxNesting)
	}
	if err := l.countDocuments(o.Where, len(items)); err != nil {
		return nil, err
	}
	for i, data := range items {
		item := Object{
			// The API server leaves the kind out of the items of a ServiceList.
			TypeMeta: metav1.TypeMeta{APIVersion: o.APIVersion, Kind: itemKind},
			Where:    fmt.Sprintf("%s: item %d", o.Where, i+1), JSON: data,
			document: o.document, path: slices.Concat(o.path, Path{"items", i}),
		}
		var err error
		if objects, err = l.collect(objects, item); err != nil {
			return nil, err
		}
	}
	return objects, nil
}

func missingHead(head metav1.TypeMeta) string {
	switch {
	case head.Kind != "":
		return `add "apiVersion"`
	case head.APIVersion != "":
		return `add "kind", or leave the file out`
	}
	return "leave the file out, or add them"
}
