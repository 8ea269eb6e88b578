package open

import (
	"cmp"
	"errors"
	"reflect"
	"strings"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
)

// Member returns the backend's key under spec.backend, such as "rfc2136". It is empty
// for one that this program does not know.
func (in Inputs) Member() string { return cmp.Or(members(in.Backend)...) }

// CheckOneBackend does the schema's job for a manifest that no API server has seen.
func CheckOneBackend(spec *v1alpha1.Backend) error {
	if spec != nil && len(members(*spec)) != 1 {
		return errors.New("spec.backend must have exactly one member")
	}
	return nil
}

func members(spec v1alpha1.Backend) (keys []string) {
	for field, value := range reflect.ValueOf(spec).Fields() {
		if !value.IsZero() {
			key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			keys = append(keys, key)
		}
	}
	return keys
}
