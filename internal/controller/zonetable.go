package controller

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/backend/open"
	"github.com/zonesmith/zonesmith/internal/nameserver"
	"github.com/zonesmith/zonesmith/internal/policy"
	"github.com/zonesmith/zonesmith/internal/record"
	"github.com/zonesmith/zonesmith/internal/source"
)

// zone is a DNSZone, parsed and set beside the others.
type zone struct {
	policy.Zone
	object   *v1alpha1.DNSZone
	inputs   open.Inputs
	template *source.Template
	// unfit is why the zone is not used at all.
	unfit *zoneFault
	// flaw is a fault in its rules. The zone works with the rest, but deletes nothing.
	flaw *zoneFault
}

// zoneFault is why a zone is not Ready.
type zoneFault struct {
	reason  string
	message string
}

func faultf(reason, format string, args ...any) *zoneFault {
	return &zoneFault{reason, fmt.Sprintf(format, args...)}
}

// zoneEdited tells a change that matters from a write to the status.
func zoneEdited(before, after *v1alpha1.DNSZone) bool {
	return before == nil || after == nil || before.UID != after.UID || before.Generation != after.Generation ||
		before.Annotations[v1alpha1.AnnotationAllowDeletions] != after.Annotations[v1alpha1.AnnotationAllowDeletions]
}

// zones ranks the cluster's DNSZones together with any that exist only in memory.
func (c *cluster) zones(ctx context.Context, ownerID string, unsaved ...v1alpha1.DNSZone) ([]zone, error) {
	var list v1alpha1.DNSZoneList
	if err := c.cache.List(ctx, &list); err != nil {
		return nil, fmt.Errorf("list the DNSZones: %w", err)
	}
	return rankZones(append(list.Items, unsaved...), ownerID), nil
}

// rankZones returns the zones oldest first. Of two with one domain and view, or one
// place in a backend, the younger is unfit.
func rankZones(objects []v1alpha1.DNSZone, ownerID string) []zone {
	slices.SortFunc(objects, func(a, b v1alpha1.DNSZone) int {
		return cmp.Or(a.CreationTimestamp.Compare(b.CreationTimestamp.Time), cmp.Compare(a.Name, b.Name))
	})
	type spot struct {
		domain record.Name
		where  string
	}
	takenBy := map[spot]string{}

	zones := make([]zone, len(objects))
	for i := range objects {
		z := &zones[i]
		z.object = &objects[i]
		var err error
		if z.Zone, err = policy.Parse(z.object, ownerID); z.Domain == "" {
			z.unfit = faultf(v1alpha1.ReasonInvalidSpec, "%v", err)
			continue
		} else if err != nil {
			z.flaw = faultf(v1alpha1.ReasonInvalidSpec, "%v. That rule admits nothing, and nothing is deleted until it is mended", err)
			z.UpsertOnly = true
		}

		if z.template, err = source.ParseTemplate(z.object, z.Domain); err != nil {
			z.flaw = faultf(v1alpha1.ReasonInvalidSpec, "%v. It names nothing, and nothing is deleted until it is mended", err)
			z.UpsertOnly = true
		}

		z.inputs = open.InputsOf(z.object.Spec, z.Zone)
		wheres := z.inputs.Places()
		for _, where := range wheres {
			if older, taken := takenBy[spot{z.Domain, where}]; taken && z.unfit == nil {
				z.unfit = faultf(v1alpha1.ReasonDuplicateZone,
					"the older DNSZone %s has %s in %s already; delete one of the two, or add these rules to that one", older, z.Domain, where)
			}
		}
		if z.unfit == nil {
			for _, where := range wheres {
				takenBy[spot{z.Domain, where}] = z.Name
			}
		}
	}
	return zones
}

// templates returns those of the zones that are in use.
func templates(zones []zone) []*source.Template {
	var templates []*source.Template
	for _, z := range zones {
		if z.template != nil && z.unfit == nil {
			templates = append(templates, z.template)
		}
	}
	return templates
}

// served returns the zones that our own name server answers for.
func served(zones []zone) []nameserver.Zone {
	var served []nameserver.Zone
	for _, z := range zones {
		if s, ok := z.inputs.Served(); ok && z.unfit == nil {
			served = append(served, s)
		}
	}
	return served
}
