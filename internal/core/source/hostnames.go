package source

import (
	"cmp"
	"strings"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// KeyInForce returns one of our keys under the prefix that counts among these
// annotations, or as it is if they have it under none.
func KeyInForce(among map[string]string, key string) string {
	_, prefix := annotations{among}.lookup(key)
	return cmp.Or(prefix, v1alpha1.Prefix) + strings.TrimPrefix(key, v1alpha1.Prefix)
}

// Hostnames returns the valid names that a Service's annotations ask for.
func Hostnames(of map[string]string) []record.Name {
	a := annotations{of}
	if a.skipped() {
		return nil
	}
	var names []record.Name
	for _, item := range split(a.value(v1alpha1.AnnotationHostname) + "," + a.value(v1alpha1.AnnotationInternalHostname)) {
		if name, err := record.ParseName(item); err == nil {
			names = append(names, name)
		}
	}
	return names
}
