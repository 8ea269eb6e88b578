package simulation

import (
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

const (
	// Every grant allows the addresses of usualRange, and some those of otherRange.
	usualRange = "192.0.2."
	otherRange = "198.51.100."
	teamLabel  = "team"
)

var grantableTypes = []record.Type{record.A, record.AAAA, record.CNAME, record.MX, record.NS, record.TXT}

// grant is a zone's rule for one namespace. The zero grant allows everything.
type grant struct {
	withdrawn    bool
	withoutType  record.Type
	noOtherRange bool
	noWildcards  bool
}

func (g grant) allows(name record.Name, t target) bool {
	return !g.withdrawn && t.set(name).Type != g.withoutType &&
		(!g.noOtherRange || !strings.HasPrefix(t.value, otherRange)) &&
		(!g.noWildcards || !name.IsWildcard())
}

func (g grant) rule(namespace string) v1alpha1.AllowRule {
	rule := v1alpha1.AllowRule{
		NamespaceSelector: &metav1.LabelSelector{MatchLabels: map[string]string{teamLabel: namespace}},
		Wildcards:         !g.noWildcards,
		Apex:              true,
	}
	for _, t := range grantableTypes {
		if t != g.withoutType {
			rule.RecordTypes = append(rule.RecordTypes, v1alpha1.RecordType(t))
		}
	}
	if g.noOtherRange {
		rule.TargetCIDRs = []v1alpha1.CIDR{usualRange + "0/24", "2001:db8::/32"}
		rule.TargetDomains = []string{"example.net", string(parentDomain)}
	}
	return rule
}

// zoneRules are the parts of a DNSZone that an admin edits.
type zoneRules struct {
	// grants are in the order of namespaces.
	grants     [2]grant
	upsertOnly bool
}

// rules are all that a cluster's admin has said.
type rules struct {
	parent, child zoneRules
	hasChild      bool
	// unlabelled namespaces, in the order of namespaces, meet no rule's selector.
	unlabelled [2]bool
	// adopts says, in the same order, whose rules have adopt: true.
	adopts [2]bool
	paused bool
}

func (r *rules) of(domain record.Name) *zoneRules {
	if domain == childDomain {
		return &r.child
	}
	return &r.parent
}

// domainOf returns the domain of the zone that decides on a name.
func (r *rules) domainOf(name record.Name) record.Name {
	if r.hasChild && name.Within(childDomain) {
		return childDomain
	}
	return parentDomain
}

func (r *rules) allow(namespace string, name record.Name, t target) bool {
	i := slices.Index(namespaces, namespace)
	return !r.unlabelled[i] && r.of(r.domainOf(name)).grants[i].allows(name, t)
}
