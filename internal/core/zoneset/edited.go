package zoneset

import "github.com/zonesmith/zonesmith/api/v1alpha1"

// Edited tells a change to a DNSZone that Zonesmith acts on from a write to its status.
// Before is nil for a new DNSZone, and after for a deleted one.
func Edited(before, after *v1alpha1.DNSZone) bool {
	return before == nil || after == nil || before.UID != after.UID || before.Generation != after.Generation ||
		before.Annotations[v1alpha1.AnnotationAllowDeletions] != after.Annotations[v1alpha1.AnnotationAllowDeletions]
}
