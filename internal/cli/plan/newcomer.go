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

// TryNewcomer asks the ledger for a name on behalf of a new object in one namespace, or with "" in
// each. The objects ask one after the other, and each is removed again.
func (r *Result) TryNewcomer(set record.Set, namespace string) (n Newcomer) {
	var detail claim.Problem
	deciding := r.ZonesOf(set.Name)
	for _, name := range slices.Sorted(maps.Keys(r.namespaces)) {
		for _, z := range r.Zones {
			if namespace != "" && name != namespace || !slices.Contains(deciding, z.Name) {
				continue
			}
			if _, denial := z.Admit(r.namespaces[name], set.Name, nil); denial == nil {
				n.Namespaces = append(n.Namespaces, name)
				break
			} else if denial.Detail != "" {
				detail = claim.Problemf(v1alpha1.CauseNotAllowed, "%s", denial.Detail)
			}
		}
	}
	if len(n.Namespaces) == 0 {
		return Newcomer{Problem: cmp.Or(detail, claim.Problemf(v1alpha1.CauseNotAllowed, "no rule of the zone admits it"))}
	}

	// No object can have this name, so it replaces no real claim.
	objectIn := func(namespace string) record.Object {
		return record.Object{Kind: source.KindDNSName, Namespace: namespace, Name: "(new)"}
	}
	requests := []claim.Request{{Name: set.Name, Sets: []record.Set{set}, StandIn: true}}
	admitted := n.Namespaces
	n.Namespaces = nil
	for _, namespace := range admitted {
		c := claim.Claim{Object: objectIn(namespace), Created: time.Now(), Requests: requests}
		r.engine.Update(func(tx engine.Tx) { tx.SetClaims(source.Update{Claim: c, Explained: true}) })
		var summary claim.Summary
		r.engine.View(func(book ledger.Reader) { summary = book.Report(c.Object).Summary() })
		r.engine.Update(func(tx engine.Tx) { tx.SetClaims(source.Update{Claim: claim.Claim{Object: c.Object}, Explained: true}) })
		if summary.Cause == v1alpha1.CauseWriting || summary.Cause == v1alpha1.CausePublished {
			n.Namespaces = append(n.Namespaces, namespace)
		} else {
			n.Problem = cmp.Or(n.Problem, claim.Problem{Cause: summary.Cause, Message: summary.Message})
		}
	}
	if len(n.Namespaces) > 0 {
		n.Problem = claim.Problem{}
	}
	return n
}
