package plan

import (
	"slices"
	"sync"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/ledger"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/core/source"
	"github.com/zonesmith/zonesmith/internal/engine"
)

// asking is held while a ledger has the claim of CouldHave, since all its calls use one object.
var asking sync.Mutex

// CouldHave returns what would keep a new object of a namespace from getting a set's name and type,
// if anything would. Used is the namespace's QuotaUse. Unlike TryNewcomer it leaves the ledger as it was.
func (r *Result) CouldHave(set record.Set, namespace string, used map[string]int) claim.Problem {
	asking.Lock()
	defer asking.Unlock()
	// A request with no address is judged like any other, but takes nothing.
	problem := r.ask(namespace, claim.Request{Name: set.Name})
	r.engine.Update(func(tx engine.Tx) {
		tx.SetClaims(source.Update{Claim: claim.Claim{Object: newcomerIn(namespace)}, Explained: true})
	})
	if problem.Cause == v1alpha1.CauseNoZone {
		return claim.Problemf(v1alpha1.CauseNotAllowed, "hostname %q lies in no zone that the namespace may use; an admin can grant one in a DNSZone", set.Name)
	} else if problem.Cause != v1alpha1.CauseNoAddress {
		return problem
	}

	deciding := r.ZonesOf(set.Name)
	for _, z := range r.Zones {
		if !slices.Contains(deciding, z.Name) {
			continue
		}
		switch quota, denial := z.Admit(r.namespaces[namespace], set.Name, []record.Set{{Name: set.Name, Type: set.Type}}); {
		case denial == nil && used[z.Name] < int(quota):
			return claim.Problem{}
		case denial == nil:
			problem = claim.Problemf(v1alpha1.CauseQuotaExceeded, "the namespace has used up its quota of %d in %s; give a name up, or ask an admin to raise maxNames", quota, z.Domain)
		case denial.OfRecords:
			problem = claim.Problemf(v1alpha1.CauseNotAllowed, "hostname %q may not %s", set.Name, denial.Detail)
		}
	}
	return problem
}

// Granting returns the zones that decide on a name and whose rules let a namespace have it. Held
// says whether some object holds the name in one of them.
func (r *Result) Granting(name record.Name, namespace string) (zones []string, held bool) {
	var holdings []ledger.Holding
	r.engine.View(func(book ledger.Reader) { holdings = book.Holdings(name) })
	for _, z := range r.Zones {
		i := slices.IndexFunc(holdings, func(h ledger.Holding) bool { return h.Zone == z.Name })
		if i < 0 {
			continue
		}
		if _, denial := z.Admit(r.namespaces[namespace], name, nil); denial == nil {
			zones, held = append(zones, z.Name), held || len(holdings[i].Slots) > 0
		}
	}
	return zones, held
}
