// Package decode reads objects from JSON so that one bad object fails no list and no watch.
//
// The API server stores values that Go cannot decode: a number too large for its field, a
// time in lower case, or anything at all under a lax CRD. [Object] leaves out the part of an
// object that has such a value, and marks the object, so that its reader can tell the owner.
package decode

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kubejson "sigs.k8s.io/json"
)

// The marks are annotations. Their keys have spaces, so no stored object has them.
const (
	faultKey  = "unreadable because"
	statusKey = "unreadable status"
)

// Object fills an empty object. It fails only if the data is no JSON object.
func Object(data []byte, into metav1.Object) error {
	unmarshal := kubejson.UnmarshalCaseSensitivePreserveInts
	if unmarshal(data, into) == nil {
		return nil
	}
	var parts map[string]json.RawMessage
	if err := unmarshal(data, &parts); err != nil {
		return fmt.Errorf("decode an object: %w", err)
	}
	if status, ok := parts["status"]; ok {
		parts["status"] = withValidTimes(status)
	}

	target, marks := reflect.ValueOf(into).Elem(), map[string]string{}
	target.SetZero()
	for _, name := range slices.Sorted(maps.Keys(parts)) {
		part, err := json.Marshal(map[string]json.RawMessage{name: parts[name]})
		if err == nil {
			// Try it on another object first: a failure would leave half of the part behind.
			err = unmarshal(part, reflect.New(target.Type()).Interface())
		}
		if err == nil {
			err = unmarshal(part, into)
		}
		if err != nil && name == "status" {
			marks[statusKey] = "true"
		}
		if err != nil && marks[faultKey] == "" {
			marks[faultKey] = describe(name, err)
		}
	}
	if len(marks) > 0 {
		maps.Copy(marks, into.GetAnnotations())
		into.SetAnnotations(marks)
	}
	return nil
}

// Fault names a field that [Object] could not decode. It is empty if the object is whole.
func Fault(obj metav1.Object) string { return obj.GetAnnotations()[faultKey] }

// StatusLost reports whether [Object] has left the status out.
func StatusLost(obj metav1.Object) bool { return obj.GetAnnotations()[statusKey] != "" }

// Unmark makes an object one that the API server accepts again.
func Unmark(obj metav1.Object) {
	delete(obj.GetAnnotations(), faultKey)
	delete(obj.GetAnnotations(), statusKey)
}

func describe(part string, err error) string {
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field != "" {
		return fmt.Sprintf("the field %.200q cannot be a %.50s", wrong.Field, wrong.Value)
	}
	return fmt.Sprintf("the field %q has a bad value: %.200s", part, err)
}

// withValidTimes replaces each lastTransitionTime that Go cannot parse. Nothing is computed
// from those times, so another controller's spelling of one must not make a status unreadable.
func withValidTimes(status json.RawMessage) json.RawMessage {
	const key = "lastTransitionTime"
	var repair func(any)
	repair = func(value any) {
		switch v := value.(type) {
		case []any:
			for _, item := range v {
				repair(item)
			}
		case map[string]any:
			text, _ := v[key].(string)
			if _, err := time.Parse(time.RFC3339, text); err != nil && v[key] != nil {
				v[key] = time.Unix(0, 0).UTC().Format(time.RFC3339)
			}
			for _, field := range v {
				repair(field)
			}
		}
	}
	var tree any
	if kubejson.UnmarshalCaseSensitivePreserveInts(status, &tree) != nil {
		return status
	}
	repair(tree)
	if repaired, err := json.Marshal(tree); err == nil {
		return repaired
	}
	return status
}
