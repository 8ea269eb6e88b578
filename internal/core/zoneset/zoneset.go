// Package zoneset sets the DNSZones beside one another, and says which are valid for
// use. It does no I/O, so the controller and the commands share it.
package zoneset

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/policy"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/core/source"
)

// Zone is a DNSZone, parsed and set beside the others.
type Zone struct {
	policy.Zone
	Object *v1alpha1.DNSZone
	// Reading is nil for a zone that takes objects as they are.
	Reading *source.Reading
	// Invalid is why the zone is not used at all.
	Invalid *Fault
	// Degraded is a fault in its rules or its reading. The zone works with the rest, but deletes nothing.
	Degraded *Fault
}

// BrakeToken returns the token with which an admin allows the zone's braked deletions, if any.
func (z Zone) BrakeToken() string {
	return strings.TrimSpace(z.Object.Annotations[v1alpha1.AnnotationAllowDeletions])
}

// ContinuedBy reports whether next is the same zone, perhaps with other rules or credentials.
func (z Zone) ContinuedBy(next Zone) bool {
	return z.Invalid == nil && next.Invalid == nil && z.Object.UID == next.Object.UID && z.View == next.View
}

// Places says where a zone's backend keeps its domain, in words that follow "in".
type Places func(v1alpha1.DNSZoneSpec, policy.Zone) []string

// Fault is why a zone is not Ready.
type Fault struct {
	Reason  string
	Message string
}

// Faultf makes a fault with a formatted message.
func Faultf(reason, format string, args ...any) *Fault {
	return &Fault{reason, fmt.Sprintf(format, args...)}
}

// Rank returns the zones oldest first. Of two with one domain and view, or one
// place in a backend, the younger is invalid.
func Rank(objects []v1alpha1.DNSZone, ownerID string, places Places) []Zone {
	slices.SortFunc(objects, func(a, b v1alpha1.DNSZone) int { return CompareAge(&a, &b) })
	type spot struct {
		domain record.Name
		where  string
	}
	takenBy := map[spot]string{}

	zones := make([]Zone, len(objects))
	for i := range objects {
		z := &zones[i]
		z.Object = &objects[i]
		var err error
		if z.Zone, err = policy.Parse(z.Object, ownerID); z.Domain == "" {
			z.Invalid = Faultf(v1alpha1.ReasonInvalidSpec, "%v", err)
			continue
		} else if err != nil {
			z.Degraded = Faultf(v1alpha1.ReasonInvalidSpec, "%v. That rule admits nothing, and nothing is deleted until it is mended", err)
			z.UpsertOnly = true
		}

		if z.Reading, err = source.ParseReading(z.Object, z.Domain); err != nil {
			z.Degraded = Faultf(v1alpha1.ReasonInvalidSpec, "%v. It names nothing, and nothing is deleted until it is mended", err)
			z.UpsertOnly = true
		}

		wheres := places(z.Object.Spec, z.Zone)
		for _, where := range wheres {
			if older, taken := takenBy[spot{z.Domain, where}]; taken && z.Invalid == nil {
				z.Invalid = Faultf(v1alpha1.ReasonDuplicateZone,
					"the older DNSZone %s has %s in %s already; delete one of the two, or add these rules to that one", older, z.Domain, where)
			}
		}
		if z.Invalid == nil {
			for _, where := range wheres {
				takenBy[spot{z.Domain, where}] = z.Name
			}
		}
	}
	return zones
}

// CompareAge sorts DNSZones oldest first.
func CompareAge(a, b *v1alpha1.DNSZone) int {
	return cmp.Or(a.CreationTimestamp.Compare(b.CreationTimestamp.Time), cmp.Compare(a.Name, b.Name))
}

// Readings returns those of the zones that are in use.
func Readings(zones []Zone) []*source.Reading {
	var readings []*source.Reading
	for _, z := range zones {
		if z.Reading != nil && z.Invalid == nil {
			readings = append(readings, z.Reading)
		}
	}
	return readings
}
