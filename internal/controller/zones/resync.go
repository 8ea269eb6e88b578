package zones

import "github.com/zonesmith/zonesmith/api/v1alpha1"

// resyncIfAsked has a zone read when its resync annotation gets a new value. No value needs to be
// remembered across restarts, because a publisher begins by reading its zone.
func (c *Controller) resyncIfAsked(before, after *v1alpha1.DNSZone) {
	if before == nil || after == nil {
		return
	}
	value := after.Annotations[v1alpha1.AnnotationResync]
	if value == "" || value == before.Annotations[v1alpha1.AnnotationResync] {
		return
	}
	if p := c.runs.publisher(after.Name); p != nil {
		c.Log.Info("Reading the zone, as its annotation asks", "zone", after.Name, "annotation", v1alpha1.AnnotationResync)
		p.ResyncNow()
	}
}
