package ledger

import (
	"maps"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/zonesmith/zonesmith/internal/core/policy"
)

type namespace struct {
	policy.Namespace
	// known says that the labels have been seen. No claim is judged before.
	known bool
	// removed namespaces are remembered until their last claim goes, since the
	// two deletions may be heard of in either order.
	removed   bool
	claimants sets.Set[*claimant]
	// allowed caches the list of allowed domains in a refusal, as of a Ledger.zonesVersion.
	allowed     string
	allowedAsOf int
	// withUnpublished are the claimants that have a name for Access to list.
	withUnpublished sets.Set[*claimant]
	// members have targets for Access to list.
	members sets.Set[*binding]
}

func newNamespace(name string, known bool) *namespace {
	return &namespace{
		Namespace:       policy.Namespace{Name: name},
		known:           known,
		claimants:       sets.New[*claimant](),
		withUnpublished: sets.New[*claimant](),
		members:         sets.New[*binding](),
	}
}

func (l *Ledger) namespace(name string) *namespace {
	ns := l.namespaces[name]
	if ns == nil {
		ns = newNamespace(name, false)
		l.namespaces[name] = ns
	}
	return ns
}

// SetNamespace adds a namespace or changes its labels or its external grant.
func (l *Ledger) SetNamespace(config policy.Namespace) {
	ns := l.namespace(config.Name)
	ns.removed = false
	l.effects.Namespaces.Insert(config.Name)
	if ns.known && ns.External.Equal(config.External) && !l.rulesTellApart(ns.Namespace, config) {
		ns.Namespace = config
		return
	}
	if !ns.known && len(ns.claimants) > 0 {
		l.retryIncomplete()
	}
	ns.Namespace, ns.known, ns.allowed = config, true, ""
	l.rebind(ns.claimants)
}

// rulesTellApart reports whether other rules apply to a namespace once it has other labels.
func (l *Ledger) rulesTellApart(before, after policy.Namespace) bool {
	if maps.Equal(before.Labels, after.Labels) {
		return false
	}
	for _, z := range l.zones {
		if !z.SameRulesApply(before, after) {
			return true
		}
	}
	return false
}

// RemoveNamespace forgets a namespace. Its claims are removed one by one.
func (l *Ledger) RemoveNamespace(name string) {
	ns := l.namespace(name)
	ns.removed = true
	l.forgetIfEmpty(ns)
}

func (l *Ledger) forgetIfEmpty(ns *namespace) {
	if len(ns.claimants) == 0 && (ns.removed || !ns.known) {
		delete(l.namespaces, ns.Name)
	}
}
