package kube

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Editor returns the field manager that has turned one version of an object into the next, given the
// managed fields of the later one. Before is nil for a new object.
//
// It looks for the owner of the fields that differ, because the entries' times count only whole
// seconds. It returns "" for an edit that only removes fields: the API server keeps no trace of who did that.
func Editor(before, after any, managed []metav1.ManagedFieldsEntry) string {
	paths := writtenPaths(reflect.ValueOf(before), reflect.ValueOf(after), nil)
	var best metav1.ManagedFieldsEntry
	bestScore := 0
	for _, entry := range managed {
		var fields map[string]any
		if entry.FieldsV1 == nil || json.Unmarshal(entry.FieldsV1.GetRawBytes(), &fields) != nil {
			continue
		}
		score := 0
		for _, path := range paths {
			score += ownership(fields, path)
		}
		if score > bestScore || score == bestScore && score > 0 && !entry.Time.Before(best.Time) {
			best, bestScore = entry, score
		}
	}
	return best.Manager
}

// ownership is 2 if the fields include the path, 1 if they include a parent of it that may be atomic, and else 0.
func ownership(fields map[string]any, path []string) int {
	for i, name := range path {
		next, owned := fields["f:"+name].(map[string]any)
		switch {
		case owned:
			fields = next
		case len(fields) == 0 && i > 0:
			return 1
		default:
			return 0
		}
	}
	return 2
}

// writtenPaths returns the paths, by JSON's names, of the values that are new or different in after.
// A list counts as one value.
func writtenPaths(before, after reflect.Value, path []string) (paths [][]string) {
	before, after = indirect(before), indirect(after)
	if !after.IsValid() {
		return nil
	}
	if !before.IsValid() || before.Type() != after.Type() {
		before = reflect.Zero(after.Type())
	}
	_, opaque := reflect.TypeAssert[json.Marshaler](after)
	switch {
	case after.Kind() == reflect.Struct && !opaque:
		for i := range after.NumField() {
			field, below := after.Type().Field(i), path
			if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" {
				below = append(slices.Clip(path), name)
			}
			if field.IsExported() {
				paths = append(paths, writtenPaths(before.Field(i), after.Field(i), below)...)
			}
		}
	case after.Kind() == reflect.Map && after.Type().Key().Kind() == reflect.String:
		for key, value := range after.Seq2() {
			paths = append(paths, writtenPaths(before.MapIndex(key), value, append(slices.Clip(path), key.String()))...)
		}
	case !after.IsZero() && !reflect.DeepEqual(before.Interface(), after.Interface()):
		paths = append(paths, path)
	}
	return paths
}

func indirect(v reflect.Value) reflect.Value {
	for v.Kind() == reflect.Pointer || v.Kind() == reflect.Interface {
		v = v.Elem()
	}
	return v
}
