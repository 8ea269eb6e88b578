package inspect

import (
	"context"
	"errors"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/cli/plan"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/core/source"
	"github.com/zonesmith/zonesmith/internal/core/zoneset"
)

// Unknown is the outcome of a name for which the cluster has no verdict of Zonesmith's.
const Unknown v1alpha1.Outcome = "Unknown"

// Reported returns the names of a namespace, or with "" of all, with the verdicts that
// the running Zonesmith has written to the cluster. It needs no backend, and no more than
// the right to view the namespace.
func Reported(ctx context.Context, w *plan.World, namespace string, settings plan.Settings) (*plan.Result, error) {
	if err := Prepare(w, namespace); err != nil {
		return nil, err
	}
	result, err := plan.Simulation{Settings: settings, World: w}.Judge(ctx)
	if err != nil {
		return nil, err
	}
	result.Names = slices.DeleteFunc(result.Names, func(n plan.Name) bool { return namespace != "" && n.Object.Namespace != namespace })
	Overlay(w, result.Names)
	return result, nil
}

// The errors of Prepare wrap one of these.
var (
	ErrNotInstalled = errors.New("the cluster has no CRDs of Zonesmith's")
	ErrForbidden    = errors.New("you may not list")
)

// Prepare gives a listed world the zones that its names are to be judged by. It fails if the
// world lacks the DNSAccesses, which have the verdicts.
func Prepare(w *plan.World, namespace string) error {
	switch {
	case slices.Contains(w.Unserved, plan.KindAccess):
		return fmt.Errorf("%w; for what it would do, use `zonesmith plan`", ErrNotInstalled)
	case slices.Contains(w.Forbidden, plan.KindAccess) && namespace == "":
		return fmt.Errorf("%w the DNSAccesses of all namespaces; name one with -n", ErrForbidden)
	case slices.Contains(w.Forbidden, plan.KindAccess):
		return fmt.Errorf("%w the DNSAccess of the namespace %s; name another with -n, or ask an admin for the view role", ErrForbidden, namespace)
	}
	if slices.Contains(w.Forbidden, source.KindNamespace) || slices.Contains(w.Forbidden, plan.KindNetworkConfig) {
		// The zones' rules select namespaces by these. Go by the DNSAccesses' grants instead.
		clear(w.Zones)
	}
	w.AddGrantedZones()
	return nil
}

// FromGrants reports whether a zone was made up from grants. Such a zone has neither the rules'
// numbers nor a backend.
func FromGrants(z zoneset.Zone) bool {
	return z.Object.Spec.Backend != nil && *z.Object.Spec.Backend == v1alpha1.Backend{}
}

// Overlay replaces the verdicts of a simulation with those that are in the world. The names must
// be all those of their objects.
func Overlay(w *plan.World, names []plan.Name) {
	type key struct {
		id   record.Object
		name record.Name
	}
	unpublished := map[key][]v1alpha1.UnpublishedName{}
	dangling := map[key][]string{}
	for ns, access := range w.Access {
		for _, d := range access.Dangling {
			k := key{record.Object{Kind: record.Kind(d.Object.Kind), Namespace: ns, Name: d.Object.Name}, record.Name(d.Name)}
			dangling[k] = append(dangling[k], d.Message)
		}
		for _, u := range access.Unpublished {
			k := key{record.Object{Kind: record.Kind(u.Object.Kind), Namespace: ns, Name: u.Object.Name}, record.Name(u.Name)}
			unpublished[k] = append(unpublished[k], u)
		}
	}
	for i := range names {
		n := &names[i]
		n.Dangling = dangling[key{n.ID(), n.Name}]
		if k := (key{n.ID(), n.Name}); len(unpublished[k]) > 0 {
			n.Outcome, n.Cause, n.Message = unpublished[k][0].Outcome, unpublished[k][0].Cause, unpublished[k][0].Message
			unpublished[k] = unpublished[k][1:]
		} else {
			unlisted(w, n)
		}
	}
	addTargets(w, names)
}

// unlisted settles a name that its DNSAccess does not list as unpublished.
func unlisted(w *plan.World, n *plan.Name) {
	access, written := w.Access[n.Object.Namespace]
	ready, conditioned := condition(w, n.ID())
	// These follow from the object and the rules alone, whoever came first.
	certain := []v1alpha1.Cause{v1alpha1.CauseNotAllowed, v1alpha1.CauseNoZone, v1alpha1.CauseInvalidName, v1alpha1.CauseInvalidTarget, v1alpha1.CauseTooManyNames}
	unknown := func(why string) {
		n.Outcome, n.Cause, n.Message = Unknown, "", fmt.Sprintf("hostname %q has no verdict: %s", n.Name, why)
	}
	switch {
	case slices.Contains(certain, n.Cause):
	case n.Object.Namespace == "":
		unknown("a Node's is only in its Events")
	case conditioned && ready == nil, !written && (ready == nil || ready.Status != metav1.ConditionTrue):
		// A true condition speaks for all the object's names, and is written before the DNSAccess.
		unknown("Zonesmith has not reported on the object; check that it runs, and that its flags take the object in")
	case ready != nil && ready.ObservedGeneration < w.Objects[n.ID()].GetGeneration():
		unknown("Zonesmith has not reported on the object's last edit; check that it runs")
	case ready != nil && ready.Reason == v1alpha1.ReasonPending && access.Pending == 0:
		n.Outcome, n.Cause, n.Message = v1alpha1.Pending, v1alpha1.CauseWriting, ready.Message
	case ready != nil && ready.Reason == v1alpha1.ReasonFailed && access.Refused == 0:
		// The condition is written before the DNSAccess, so this name may be the refused one.
		unknown("the object's condition has a refusal that the DNSAccess does not list; see the condition")
	case int(access.Refused+access.Pending+access.Skipped) > len(access.Unpublished) && (ready == nil || ready.Status != metav1.ConditionTrue):
		unknown("the DNSAccess is too full to list it; see the object's condition or Events")
	default:
		n.Outcome, n.Cause, n.Message = v1alpha1.Published, "", ""
	}
}

// condition returns Zonesmith's condition, whichever type it was given, and whether the kind gets one.
func condition(w *plan.World, id record.Object) (*metav1.Condition, bool) {
	slot, conditioned := source.ConditionSlotOf(id.Kind, w.Objects[id])
	if slot.Closed {
		return nil, false
	}
	for _, c := range slot.Conditions {
		if c.Reason == v1alpha1.ReasonConfigured || c.Reason == v1alpha1.ReasonPending || c.Reason == v1alpha1.ReasonFailed {
			return &c, true
		}
	}
	// A route can be without our entry for good.
	_, isRoute := w.Objects[id].(*source.Route)
	return nil, conditioned && !isRoute
}
