package nsxgrant

import (
	"crypto/sha256"
	"fmt"
	"reflect"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/policy"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// Zone returns the DNSZone for a granted NSX zone. Each DNS service is a view,
// since two of them can have the same domain.
func Zone(backend v1alpha1.NSXBackend, domain record.Name) *v1alpha1.DNSZone {
	digest := func(text string) []byte {
		sum := sha256.Sum256([]byte(text))
		return sum[:5]
	}
	service := backend.ZonePath[:strings.LastIndex(backend.ZonePath, "/zones/")]
	readable := strings.NewReplacer(".", "-", "_", "-", "/", "-").Replace(string(domain))
	return &v1alpha1.DNSZone{
		ObjectMeta: metav1.ObjectMeta{
			Name:   fmt.Sprintf("nsx-%.48s-%x", readable, digest(backend.ZonePath)),
			Labels: map[string]string{v1alpha1.LabelNSXGrants: "true"},
		},
		Spec: v1alpha1.DNSZoneSpec{
			Domain:  string(domain),
			View:    fmt.Sprintf("nsx-%x", digest(service)),
			Allow:   []v1alpha1.AllowRule{{NSXGrants: true}},
			Backend: &v1alpha1.Backend{NSX: &backend},
		},
	}
}

// Made reports whether a DNSZone came from Zone.
func Made(zone *v1alpha1.DNSZone) bool { return zone.Labels[v1alpha1.LabelNSXGrants] == "true" }

// Disposable reports whether a DNSZone came from Zone and would come back the same.
// What an admin has changed must not be lost, least of all a narrowed rule.
func Disposable(zone *v1alpha1.DNSZone) bool {
	if !Made(zone) || zone.Spec.Backend == nil || zone.Spec.Backend.NSX == nil {
		return false
	}
	stored, err := policy.Parse(zone, "")
	fresh := Zone(*zone.Spec.Backend.NSX, stored.Domain)
	parsed, _ := policy.Parse(fresh, "")
	// The API server gives these fields defaults, which the fresh zone lacks, so they are compared
	// as parsed. All other fields are compared as written, since a policy.Zone has only some of them.
	spec := zone.Spec
	spec.DefaultTTL, spec.Policy, spec.Merge, spec.ReserveFor, spec.DeletionBrake = nil, "", "", nil, nil
	return err == nil && reflect.DeepEqual(stored, parsed) && equality.Semantic.DeepEqual(spec, fresh.Spec)
}
