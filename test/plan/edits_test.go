package plan

import (
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/zonesmith/zonesmith/test/rig"
)

// populate returns a world's first manifests.
func (w *world) populate() (manifests []manifest) {
	for _, team := range teams {
		manifests = append(manifests, w.newNamespace(w.name+"-"+team))
	}
	manifests = append(manifests, w.newZone())
	keys := map[objectKey]bool{}
	for range 10 {
		if key := w.anyKey(); !keys[key] {
			keys[key] = true
			manifests = append(manifests, w.newObject(key, false))
		}
	}
	return manifests
}

// changeUnwatched changes a world while no leader runs, so that no deletion has an explanation.
func (c *cluster) changeUnwatched(w *world, last outcome) {
	for range w.random.IntN(4) {
		key := w.existing()
		if m, exists := w.objects[key]; exists {
			c.note(w, "delete "+key.String())
			c.check(c.Client.Delete(c.t.Context(), reference(m)))
			delete(w.objects, key)
		}
	}
	for range w.random.IntN(3) {
		c.apply(w, w.newObject(pick(w, w.anyKey(), w.existing()), false))
	}
	if w.chance(15) {
		c.apply(w, w.newNamespace(w.anyNamespace()))
	}
	if w.chance(30) {
		c.apply(w, w.newZone())
	} else if w.chance(20) {
		c.apply(w, w.allowDeletions(last.token))
	}
	if w.chance(35) {
		c.restore(w)
	}
}

// restore leaves a zone as a backup brings it back, with no status, or as a leader that has
// begun to wait for the holders. That wait may have run out.
func (c *cluster) restore(w *world) {
	c.note(w, "remove the zone's status")
	c.check(rig.PatchStatus(c.t.Context(), c.Client, reference(w.zone), nil))
	if w.chance(50) {
		return
	}
	ago := pick(w, time.Minute, time.Hour)
	c.note(w, fmt.Sprintf("give the zone the condition Restoring, since %s ago", ago))
	c.check(rig.PatchStatus(c.t.Context(), c.Client, reference(w.zone), fields{"conditions": []fields{{
		"type": "Restoring", "status": "True", "reason": "HoldersAwaited", "message": "",
		"lastTransitionTime": time.Now().Add(-ago).Format(time.RFC3339),
	}}}))
}

// allowDeletions returns the zone with the brake's token, which is empty if the brake is off.
func (w *world) allowDeletions(token string) manifest {
	w.zone.metadata()["annotations"] = fields{"zonesmith.dev/allow-deletions": token}
	return w.zone
}

// newEdit returns one manifest for -f. With more, the leader's result would depend on the order in
// which it saw them. An object has an address, since plan would otherwise make one up, as it should.
func (w *world) newEdit(last outcome) manifest {
	switch choice := w.random.IntN(10); {
	case choice < 4:
		return w.newObject(w.existing(), true)
	case choice < 6:
		return w.newObject(w.anyKey(), true)
	case choice < 8:
		return w.newZone()
	case choice < 9:
		return w.allowDeletions(last.token)
	default:
		return w.newNamespace(w.anyNamespace())
	}
}

// reference returns enough of an object to name it to the API server.
func reference(m manifest) *unstructured.Unstructured {
	object := &unstructured.Unstructured{Object: fields{"apiVersion": m["apiVersion"], "kind": m["kind"]}}
	namespace, _ := m.metadata()["namespace"].(string)
	object.SetNamespace(namespace)
	object.SetName(m.metadata()["name"].(string))
	return object
}
