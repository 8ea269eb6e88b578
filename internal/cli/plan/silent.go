package plan

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/core/source"
)

// The controller says nothing of some hosts and objects, since in a cluster they are most likely
// someone else's. In a manifest that is given to plan they are most likely a mistake.

// skippedHosts returns the hosts of an object's spec that have no verdict.
func skippedHosts(c claim.Claim, verdicts []claim.Verdict) (skipped []claim.Verdict) {
	judged := sets.New[record.Name]()
	for _, v := range verdicts {
		judged.Insert(v.Name)
	}
	for _, request := range c.Requests {
		if request.Origin == claim.Implied && !request.Optional && !judged.Has(request.Name) && c.Refusal.None() && len(request.PerZone) == 0 {
			skipped = append(skipped, claim.Verdict{Name: request.Name, Problem: claim.Problemf(v1alpha1.CauseNoZone,
				"hostname %q was skipped: it lies in no DNS zone that its namespace is known to have; check the spelling, or ask an admin for a grant", request.Name)})
		}
	}
	return skipped
}

// explainSilence reports an object of the files that seems to ask for a name, and does not.
func (r *run) explainSilence(id record.Object) {
	obj, c := r.Files.Objects[id], r.claims[id]
	if !source.SeemsToAsk(obj) || !c.Refusal.None() {
		return
	}
	_, isRoute := obj.(*source.Route)
	diverter := source.DivertedBy(obj)
	if len(c.Requests) > 0 {
		// A route's names are narrowed by its listeners, so they may differ from those written.
		if !isRoute && diverter == "" && !slices.ContainsFunc(c.Requests, func(request claim.Request) bool { return request.OnlyPerZone }) {
			r.warnOfUnreadNames(id, obj, c)
		}
		return
	}
	say := func(list *[]string, why string) {
		*list = append(*list, fmt.Sprintf("%s gets no name: %s", r.describe(id), why))
	}
	switch kind := r.kindOf(id); {
	case kind.Flag == "":
		say(&r.Warnings, "Zonesmith reads no hostname annotation on this kind")
	case !slices.Contains(r.Sources, id.Kind):
		say(&r.Warnings, fmt.Sprintf("--sources lacks %s; add it, here and for the controller", kind.Flag))
	case diverter != "":
		say(&r.Notes, fmt.Sprintf("it has the annotation %s", diverter))
	case asksUnfiltered(id, obj):
		say(&r.Notes, "the flags that choose objects leave it out, or its Gateway")
	case kind.OffByDefault():
		say(&r.Notes, fmt.Sprintf("the source %s passes over it", kind.Flag))
	case id.Kind == source.KindDNSName:
		say(&r.Warnings, "its spec.hostnames has none")
	case isRoute:
		say(&r.Warnings, "it has no host, or no Gateway among its parentRefs; add one, or the annotation "+v1alpha1.AnnotationSkip)
	default:
		say(&r.Warnings, "its hostname annotation is empty, or is not read on this kind")
	}
}

// asksUnfiltered reports whether an object would ask for a name if no flag chose among objects.
func asksUnfiltered(id record.Object, obj source.Object) bool {
	inventory := source.NewInventory([]record.Kind{id.Kind}, source.Options{})
	for _, kind := range inventory.Kinds() {
		inventory.List(kind.Name, nil)
	}
	return slices.ContainsFunc(inventory.Set(id.Kind, obj), func(u source.Update) bool { return len(u.Requests) > 0 })
}

// warnOfUnreadNames reports a name in an annotation that the object's kind does not have.
func (r *run) warnOfUnreadNames(id record.Object, obj source.Object, c claim.Claim) {
	requested := sets.New[record.Name]()
	for _, request := range c.Requests {
		requested.Insert(request.Name)
	}
	for _, name := range source.Hostnames(obj.GetAnnotations()) {
		if !requested.Has(name) {
			r.Warnings = append(r.Warnings, fmt.Sprintf("%s: hostname %q is in an annotation that is not read on this kind; move it to the object's other names", r.describe(id), name))
			return
		}
	}
}

// describe puts an object's file and line before it, if it has them.
func (r *run) describe(id record.Object) string {
	if where := r.Files.Where[id]; where != "" {
		return fmt.Sprintf("%s: %s", where, id)
	}
	return id.String()
}

// kindOf returns the zero kind for one that is not in use.
func (r *run) kindOf(id record.Object) source.Kind {
	if i := slices.IndexFunc(r.kinds, func(k source.Kind) bool { return k.Name == id.Kind }); i >= 0 {
		return r.kinds[i]
	}
	return source.Kind{}
}
