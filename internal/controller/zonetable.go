package controller

import (
	"context"
	"fmt"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/roster"
)

// zoneEdited tells a change that matters from a write to the status.
func zoneEdited(before, after *v1alpha1.DNSZone) bool {
	return before == nil || after == nil || before.UID != after.UID || before.Generation != after.Generation ||
		before.Annotations[v1alpha1.AnnotationAllowDeletions] != after.Annotations[v1alpha1.AnnotationAllowDeletions]
}

// zones ranks the cluster's DNSZones together with any that exist only in memory.
func (c *cluster) zones(ctx context.Context, ownerID string, unsaved ...v1alpha1.DNSZone) ([]roster.Zone, error) {
	var list v1alpha1.DNSZoneList
	if err := c.cache.List(ctx, &list); err != nil {
		return nil, fmt.Errorf("list the DNSZones: %w", err)
	}
	return roster.Rank(append(list.Items, unsaved...), ownerID), nil
}
