package manifest

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	strictjson "sigs.k8s.io/json"

	"github.com/zonesmith/zonesmith/internal/core/spelling"
)

// maxFaults bounds what is reported of one object.
const maxFaults = 10

// Fault is something wrong at one key of an object.
type Fault struct {
	Path Path
	// Message names the key and the remedy.
	Message string
}

// Describe puts the key's file and line, and the object's kind, before a fault's message.
func (o Object) Describe(f Fault) string {
	return fmt.Sprintf("%s: %s: %s", o.WhereIs(f.Path), o.Kind, f.Message)
}

// Decode returns the object as a value of its Go type. As with kubectl, a field that the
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
	if faults := o.Fill(into); len(faults) > 0 {
		return errors.New(o.Describe(faults[0]))
	}
	return nil
}

// Fill decodes all the fields that fit the pointer's type, and returns the first faults.
func (o Object) Fill(into any) []Fault {
	if strict, err := strictjson.UnmarshalStrict(o.JSON, into); err == nil && len(strict) == 0 {
		return nil
	}
	// Decoding into maps leaves only the last of two equal keys in JSON.
	var value any
	err := strictjson.UnmarshalCaseSensitivePreserveInts(o.JSON, &value)
	if err != nil {
		return []Fault{{Message: "a number is out of range; quote it, or give a smaller one"}}
	}
	target := reflect.ValueOf(into).Elem()
	target.SetZero()
	err = convert(value, into)

	var c checker
	if c.check(nil, value, target.Type()); len(c.faults) == 0 && err != nil {
		return []Fault{{Message: err.Error()}}
	}
	return c.faults
}

func convert(value, into any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return strictjson.UnmarshalCaseSensitivePreserveInts(data, into)
}

// checker compares a value with a Go type. The JSON library does that too, but its errors
// leave out the keys of maps and the indexes of lists, so they lead to no line.
type checker struct{ faults []Fault }

func (c *checker) check(path Path, value any, t reflect.Type) {
	if value == nil || len(c.faults) == maxFaults {
		return
	}
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	entries, isMap := value.(map[string]any)
	items, isList := value.([]any)
	decodesItself := reflect.PointerTo(t).Implements(reflect.TypeFor[json.Unmarshaler]())
	switch {
	case isMap && t.Kind() == reflect.Struct && !decodesItself:
		c.checkFields(path, entries, fieldsOf(t))
	case isMap && t.Kind() == reflect.Map && !decodesItself:
		for _, key := range slices.Sorted(maps.Keys(entries)) {
			c.check(path.with(key), entries[key], t.Elem())
		}
	case isList && t.Kind() == reflect.Slice && !decodesItself:
		for i, item := range items {
			c.check(path.with(i), item, t.Elem())
		}
	case convert(value, reflect.New(t).Interface()) != nil:
		c.faults = append(c.faults, Fault{path, fmt.Sprintf("%s %s", path, mismatch(value, t))})
	}
}

func (c *checker) checkFields(path Path, entries map[string]any, fields map[string]reflect.Type) {
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		if t, known := fields[key]; known {
			c.check(path.with(key), entries[key], t)
		} else if len(c.faults) < maxFaults {
			remedy := "check its spelling and indentation, or remove it"
			if nearest := spelling.Nearest(key, slices.Sorted(maps.Keys(fields))); nearest != "" {
				remedy = fmt.Sprintf("did you mean %q?", nearest)
			}
			c.faults = append(c.faults, Fault{path.with(key), fmt.Sprintf("unknown field %.300q; %s", path.with(key), remedy)})
		}
	}
}

// fieldsOf returns a struct's fields by their names in JSON.
func fieldsOf(t reflect.Type) map[string]reflect.Type {
	fields := map[string]reflect.Type{}
	for field := range t.Fields() {
		switch name, _, _ := strings.Cut(field.Tag.Get("json"), ","); {
		case name == "" && field.Anonymous && field.Type.Kind() == reflect.Struct:
			maps.Copy(fields, fieldsOf(field.Type))
		case name != "" && name != "-":
			fields[name] = field.Type
		}
	}
	return fields
}

// mismatch says what a value is, and what to write in its place.
func mismatch(value any, t reflect.Type) string {
	var is string
	scalar := true
	switch v := value.(type) {
	case map[string]any:
		is, scalar = "a map", false
	case []any:
		is, scalar = "a list", false
	case string:
		is = fmt.Sprintf("the text %.100q", v)
	case bool:
		is = fmt.Sprintf("the boolean %t", v)
	default:
		is = fmt.Sprintf("the number %v", v)
	}
	_, isText := value.(string)
	switch wanted := describeType(t); {
	case t.Kind() == reflect.String && scalar:
		return fmt.Sprintf("is read as %s, and must be text; quote it", is)
	case t.Kind() == reflect.String:
		return fmt.Sprintf("is %s, and must be text; write it on one line, in quotes", is)
	case isText && (t.Kind() == reflect.Bool || reflect.Zero(t).CanInt() || reflect.Zero(t).CanUint()):
		return fmt.Sprintf("is %s; write %s, without quotes", is, wanted)
	default:
		return fmt.Sprintf("is %s; write %s", is, wanted)
	}
}

func describeType(t reflect.Type) string {
	switch zero := reflect.Zero(t); {
	case t == reflect.TypeFor[metav1.Duration]():
		return "a duration such as 90s or 5m"
	case t == reflect.TypeFor[metav1.Time]():
		return "a time such as 2026-01-31T12:00:00Z"
	case t == reflect.TypeFor[resource.Quantity]():
		return "a quantity such as 500m or 1Gi"
	case t == reflect.TypeFor[intstr.IntOrString]():
		return "a whole number or a name"
	case t.Kind() == reflect.Bool:
		return "true or false"
	case zero.CanInt():
		return fmt.Sprintf("a whole number up to %d", uint64(1)<<(t.Bits()-1)-1)
	case zero.CanUint():
		return fmt.Sprintf("a whole number from 0 to %d", ^uint64(0)>>(64-t.Bits()))
	case zero.CanFloat():
		return "a number"
	case t.Kind() == reflect.Slice:
		return `a list, with "- " before each item`
	}
	return `a map, with "key: value" on each line and no "- "`
}
