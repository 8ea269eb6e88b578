// Package manifest reads Kubernetes objects from files, as people and their tools
// write them: YAML or JSON, many documents or a List, UTF-8 or UTF-16. Every error
// names the file and the line.
package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	strictjson "sigs.k8s.io/json"
)

// MaxSize is the most bytes that are read from one file.
const MaxSize = 64 << 20

// Object is one object of a file, not yet decoded.
type Object struct {
	metav1.TypeMeta
	// Where reads "zones.yaml:12", or in a List "zones.yaml:1: item 3".
	Where string
	json  []byte
}

// Decode fills in an object of the right kind. As with kubectl, a field that the
// kind does not have is an error.
func Decode[T any](o Object) (*T, error) {
	into := new(T)
	if err := o.Into(into); err != nil {
		return nil, err
	}
	return into, nil
}

// Into is Decode for a pointer whose type is known only at run time.
func (o Object) Into(into any) error {
	faults, err := strictjson.UnmarshalStrict(o.json, into)
	if err = errors.Join(append(faults, err)...); err != nil {
		return fmt.Errorf("%s: %s: %w", o.Where, o.Kind, err)
	}
	return nil
}

// ReadFile returns the objects of a file in order, with those of a List in its place.
func ReadFile(path string) ([]Object, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	objects, err := Read(path, file)
	return objects, errors.Join(err, file.Close())
}

// Read is ReadFile for a stream, which errors call by a name.
func Read(name string, r io.Reader) ([]Object, error) {
	text, err := ReadText(name, r)
	if err != nil {
		return nil, err
	}
	documents, fault := parse(text)
	if fault != nil {
		return nil, fmt.Errorf("%s:%d: %s", name, fault.line, fault.message)
	}
	var objects []Object
	for _, d := range documents {
		if objects, err = collect(objects, Object{Where: fmt.Sprintf("%s:%d", name, d.line), json: d.data}, 0); err != nil {
			return nil, err
		}
	}
	return objects, nil
}

// ReadText returns any text file in UTF-8, with Unix line ends.
func ReadText(name string, r io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, MaxSize+1))
	switch {
	case err != nil:
		return nil, err
	case len(data) > MaxSize:
		return nil, fmt.Errorf("%s is larger than %d MiB; split it", name, MaxSize>>20)
	}
	text, fault := toUTF8(data)
	if fault != nil {
		return nil, fmt.Errorf("%s:%d: %s", name, fault.line, fault.message)
	}
	return text, nil
}

// maxNesting bounds Lists within Lists, each of which is parsed once more.
const maxNesting = 4

// collect appends an object, or the items of a List. Its TypeMeta is the default.
func collect(objects []Object, o Object, nesting int) ([]Object, error) {
	head := struct {
		metav1.TypeMeta `json:",inline"`
		Items           json.RawMessage `json:"items"`
	}{TypeMeta: o.TypeMeta}
	switch {
	case bytes.Equal(o.json, []byte("null")):
		return objects, nil
	case strictjson.UnmarshalCaseSensitivePreserveInts(o.json, &head) != nil || head.Kind == "" || head.APIVersion == "":
		return nil, fmt.Errorf("%s: this is not a Kubernetes object, which has an apiVersion and a kind", o.Where)
	}
	o.TypeMeta = head.TypeMeta
	itemKind, isList := strings.CutSuffix(head.Kind, "List")
	if !isList || head.Items == nil {
		return append(objects, o), nil
	}

	var items []json.RawMessage
	if json.Unmarshal(head.Items, &items) != nil || nesting == maxNesting {
		return nil, fmt.Errorf("%s: items must be a list of objects, and Lists nest at most %d deep", o.Where, maxNesting)
	}
	for i, data := range items {
		// The API server leaves the kind out of the items of a ServiceList.
		item := Object{TypeMeta: metav1.TypeMeta{APIVersion: o.APIVersion, Kind: itemKind}, Where: fmt.Sprintf("%s: item %d", o.Where, i+1), json: data}
		var err error
		if objects, err = collect(objects, item, nesting+1); err != nil {
			return nil, err
		}
	}
	return objects, nil
}
