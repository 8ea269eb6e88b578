package nsxgrant

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/record"
)

// Zone returns the DNSZone for a granted NSX zone. Each DNS service is a view,
// since two of them can have the same domain.
func Zone(backend v1alpha1.NSXBackend, domain record.Name) *v1alpha1.DNSZone {
	digest := func(text string) []byte {
		sum := sha256.Sum256([]byte(text))
		return sum[:5]
	}
	service := backend.ZonePath[:strings.LastIndex(backend.ZonePath, "/zones/")]
	readable := strings.NewReplacer(".", "-", "_", "-").Replace(string(domain))
	return &v1alpha1.DNSZone{
		ObjectMeta: metav1.ObjectMeta{
			Name:   fmt.Sprintf("nsx-%.48s-%x", readable, digest(backend.ZonePath)),
			Labels: map[string]string{v1alpha1.LabelNSXGrants: "true"},
		},
		Spec: v1alpha1.DNSZoneSpec{
			Domain:  string(domain),
			View:    fmt.Sprintf("nsx-%x", digest(service)),
			Allow:   wholeZone(),
			Backend: &v1alpha1.Backend{NSX: &backend},
		},
	}
}

func wholeZone() []v1alpha1.AllowRule { return []v1alpha1.AllowRule{{NSXGrants: true}} }

// Made reports whether a DNSZone came from Zone.
func Made(zone *v1alpha1.DNSZone) bool { return zone.Labels[v1alpha1.LabelNSXGrants] == "true" }

// Disposable reports whether a DNSZone came from Zone and still has its rules. One
// that an admin has narrowed must not come back wider.
func Disposable(zone *v1alpha1.DNSZone) bool {
	return Made(zone) && equality.Semantic.DeepEqual(zone.Spec.Allow, wholeZone())
}
