package plan

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/ledger"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/core/source"
	"github.com/zonesmith/zonesmith/internal/engine"
)

// Newcomer is what would become of a new object that asked for a name.
type Newcomer struct {
	// Namespaces are those from which it would get the name, sorted.
	Namespaces []string
	// Problem is set if there are none.
	Problem claim.Problem
}

// TryNewcomer asks the ledger for a set's name and type on behalf of a new object in one namespace,
// or with "" in each. It leaves those claims in the result's ledger, so ask the result nothing else afterwards.
func (r *Result) TryNewcomer(set record.Set, namespace string) Newcomer {
	admitted, refusal := r.admitting(set, namespace)
	if len(admitted) == 0 {
		return Newcomer{Problem: refusal}
	}
	// A request with no address takes nothing, so each namespace is judged as if it were alone.
	var problem claim.Problem
	free := slices.DeleteFunc(admitted, func(namespace string) bool {
		p := r.ask(namespace, claim.Request{Name: set.Name})
		if p.Cause != v1alpha1.CauseNoAddress {
			problem = cmp.Or(problem, p)
		}
		return p.Cause != v1alpha1.CauseNoAddress
	})
	// What is left to judge is the set itself, and the quota. The first request that passes takes the name.
	for i, namespace := range free {
		problem = r.ask(namespace, claim.Request{Name: set.Name, Sets: []record.Set{set}, StandIn: true})
		if problem.Cause == v1alpha1.CauseWriting || problem.Cause == v1alpha1.CausePublished {
			return Newcomer{Namespaces: free[i:]}
		}
	}
	return Newcomer{Problem: problem}
}

// admitting returns the namespaces that the rules let have a set's name and type, and what to say if there are none.
func (r *Result) admitting(set record.Set, only string) (namespaces []string, refusal claim.Problem) {
	why, deciding := "no rule of the zone admits it", r.ZonesOf(set.Name)
	if only == "" {
		// A rule may name a namespace that has yet to be made.
		why += " in any namespace that exists"
	}
	for _, name := range slices.Sorted(maps.Keys(r.namespaces)) {
		for _, z := range r.Zones {
			if only != "" && name != only || !slices.Contains(deciding, z.Name) {
				continue
			}
			switch _, denial := z.Admit(r.namespaces[name], set.Name, []record.Set{{Name: set.Name, Type: set.Type}}); {
			case denial == nil:
				namespaces = append(namespaces, name)
			case denial.OfRecords:
				why = "it may not " + denial.Detail
			default:
				why = cmp.Or(denial.Detail, why)
			}
		}
	}
	return slices.Compact(namespaces), claim.Problemf(v1alpha1.CauseNotAllowed, "%s", why)
}

// ask returns the verdict on a new object's one request.
func (r *Result) ask(namespace string, request claim.Request) (p claim.Problem) {
	object := newcomerIn(namespace)
	r.engine.Update(func(tx engine.Tx) {
		tx.SetClaims(source.Update{Claim: claim.Claim{Object: object, Created: time.Now(), Requests: []claim.Request{request}}, Explained: true})
	})
	r.engine.View(func(book ledger.Reader) {
		summary := book.Report(object).Summary()
		p = claim.Problem{Cause: summary.Cause, Message: summary.Message}
	})
	return p
}

// newcomerIn returns an object whose name no real one can have.
func newcomerIn(namespace string) record.Object {
	return record.Object{Kind: source.KindDNSName, Namespace: namespace, Name: "(new)"}
}
