package sourcewatch

import (
	"fmt"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/core/source"
)

// followDefinitions makes the watched kinds those of the inventory, after a change to a DNSSource.
// It returns the kinds that have ceased to be sources.
func (w *Watcher) followDefinitions() (ended []record.Kind) {
	if w.kinds != nil && w.definitions == w.inventory.Definitions() {
		return nil
	}
	old := w.kinds
	w.kinds, w.sources = map[record.Kind]*kind{}, w.inventory.Sources()
	w.definitions, w.sourcesChanged = w.inventory.Definitions(), true
	for _, next := range w.inventory.Kinds() {
		k := old[next.Name]
		switch {
		case k == nil || !k.SameResource(next):
			k = &kind{Kind: next, asked: !next.Custom}
			if k.asked {
				k.served = k.Versions[0]
			}
			signal(w.rediscover)
		case k.Definition != next.Definition:
			// The objects must be listed again, because the inventory has kept only the results of the old expressions.
			k.unwatch()
			next.Resource = k.Resource
			k.Kind = next
			fallthrough
		default:
			delete(old, next.Name)
		}
		w.kinds[next.Name] = k
	}
	for name, k := range old {
		k.unwatch()
		ended = append(ended, name)
	}
	return ended
}

// SourceState returns a DNSSource and its condition. It reports false if the DNSSource is gone, or
// while nothing is known of its kind.
func (w *Watcher) SourceState(name string) (_ *v1alpha1.DNSSource, _ claim.Summary, known bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	entry, exists := w.inventory.Get(record.Object{Kind: source.KindDNSSource, Name: name})
	if !exists {
		return nil, claim.Summary{}, false
	}
	obj := entry.Object.(*v1alpha1.DNSSource)
	if fault := w.inventory.SourceFaults()[name]; fault != nil {
		return obj, claim.Summary{Reason: fault.Reason, Message: fault.Message + ". Until then the kind's records stay as they are"}, true
	}
	for _, k := range w.kinds {
		if k.DefinedBy == name {
			summary := k.readiness(w.inventory)
			return obj, summary, summary.Reason != ""
		}
	}
	return nil, claim.Summary{}, false
}

// readiness is zero while the kind is being looked for or listed.
func (k *kind) readiness(inventory *source.Inventory) claim.Summary {
	switch {
	case !k.asked:
	case k.served == "":
		return claim.Summary{Reason: v1alpha1.ReasonKindNotFound, Message: fmt.Sprintf(
			"the cluster does not serve %s; install its CRD, or correct spec.group, spec.kind and spec.version", k.GroupKind())}
	case k.forbidden || k.watchForbidden:
		return claim.Summary{Reason: v1alpha1.ReasonKindForbidden, Message: fmt.Sprintf(
			"Zonesmith's account may not list and watch %s; add that to the chart's value sourceResources, or grant both verbs in a ClusterRole", k.resource())}
	case inventory.Listed(k.Name):
		return claim.Summary{Ready: true, Reason: v1alpha1.ReasonSourceReady}
	}
	return claim.Summary{}
}
