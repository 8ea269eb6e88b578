package open

import (
	"reflect"
	"strings"
)

// Member returns the backend's key under spec.backend, such as "rfc2136". It is empty
// for one that this program does not know.
func (in Inputs) Member() string {
	for field, value := range reflect.ValueOf(in.Backend).Fields() {
		if !value.IsZero() {
			key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			return key
		}
	}
	return ""
}
