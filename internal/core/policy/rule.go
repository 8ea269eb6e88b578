package policy

import (
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// namespacePlaceholder stands for the object's namespace in a subdomain.
const namespacePlaceholder = "{namespace}"

// Namespace is what a rule needs to know of one. The zero value stands for
// Nodes, which have none.
type Namespace struct {
	Name     string
	Labels   labels.Set
	External ExternalGrant
}

// Rule is one item of a zone's allow list.
type Rule struct {
	namespaces []string
	selector   labels.Selector
	nodes      bool
	// externalID, if set, selects the namespaces whose ExternalGrant lists it.
	externalID string

	// subdomains are canonical names, but for the placeholder.
	subdomains      []string
	wildcards, apex bool
	types           []record.Type
	targetCIDRs     []netip.Prefix
	targetDomains   []record.Name
	quota           Quota
	adopt           bool
	// probes is nil if the rule allows none.
	probes *ProbeRule
}

// parseRule returns errors that begin with the field's name.
func parseRule(allow v1alpha1.AllowRule, domain record.Name, backend *v1alpha1.Backend) (Rule, error) {
	r := Rule{
		namespaces: allow.Namespaces,
		nodes:      allow.Nodes,
		wildcards:  allow.Wildcards,
		apex:       allow.Apex,
		adopt:      allow.Adopt,
		subdomains: []string{string(domain)},
		types:      []record.Type{record.A, record.AAAA, record.CNAME, record.SRV},
		quota:      NoQuota,
	}
	if allow.NSXGrants {
		if backend == nil || backend.NSX == nil {
			return Rule{}, errors.New("nsxGrants: it needs a zone with backend.nsx")
		}
		r.externalID = backend.NSX.ZonePath
	}
	var err error
	if r.selector, err = metav1.LabelSelectorAsSelector(allow.NamespaceSelector); err != nil {
		return Rule{}, fmt.Errorf("namespaceSelector: %w", err)
	}
	if len(allow.Subdomains) > 0 {
		r.subdomains = make([]string, len(allow.Subdomains))
		for i, text := range allow.Subdomains {
			if r.subdomains[i], err = parseSubdomain(text, domain); err != nil {
				return Rule{}, fmt.Errorf("subdomains[%d]: %w", i, err)
			}
		}
	}
	if len(allow.RecordTypes) > 0 {
		r.types = make([]record.Type, len(allow.RecordTypes))
		for i, t := range allow.RecordTypes {
			r.types[i] = record.Type(t)
		}
	}
	if r.targetCIDRs, err = ParseCIDRs(allow.TargetCIDRs); err != nil {
		return Rule{}, fmt.Errorf("targetCIDRs: %w", err)
	}
	for i, text := range allow.TargetDomains {
		name, err := ParseDomain(text)
		if err != nil {
			return Rule{}, fmt.Errorf("targetDomains[%d]: %w", i, err)
		}
		r.targetDomains = append(r.targetDomains, name)
	}
	if r.probes, err = parseProbes(allow.Probes); err != nil {
		return Rule{}, fmt.Errorf("probes.%w", err)
	}
	if allow.MaxNames != nil {
		r.quota = Quota(*allow.MaxNames)
	}
	return r, nil
}

// parseSubdomain parses the text with a stand-in for the placeholder, which is
// no legal part of a name.
func parseSubdomain(text string, domain record.Name) (string, error) {
	const standIn = "0namespace0"
	name, err := record.ParseName(strings.ReplaceAll(text, namespacePlaceholder, standIn))
	switch {
	case err != nil:
		return "", fmt.Errorf("%q is not a domain: %w", text, err)
	case name.IsWildcard():
		return "", fmt.Errorf(`%q is a wildcard; drop the "*.", and set wildcards: true to admit wildcard names`, text)
	case !name.Within(domain):
		return "", fmt.Errorf("%q lies outside the zone; write the whole name, ending in %s", text, domain)
	}
	return strings.ReplaceAll(string(name), standIn, namespacePlaceholder), nil
}

// ParseCIDRs reads address ranges.
func ParseCIDRs(texts []v1alpha1.CIDR) ([]netip.Prefix, error) {
	var prefixes []netip.Prefix
	for _, text := range texts {
		prefix, err := netip.ParsePrefix(string(text))
		if err != nil {
			return nil, fmt.Errorf("%q is not a range such as 192.0.2.0/24", text)
		}
		prefixes = append(prefixes, prefix.Masked())
	}
	return prefixes, nil
}

func (r *Rule) appliesTo(ns Namespace) bool {
	if ns.Name == "" {
		return r.nodes
	}
	return slices.Contains(r.namespaces, ns.Name) || r.selector.Matches(ns.Labels) || ns.External.covers(r.externalID)
}

// SameRulesApply reports whether each of the zone's rules applies to both namespaces, or to neither.
func (z *Zone) SameRulesApply(a, b Namespace) bool {
	return !slices.ContainsFunc(z.Rules, func(r Rule) bool { return r.appliesTo(a) != r.appliesTo(b) })
}

// subdomainsFor fills in the placeholder. A subdomain that has one is not for Nodes.
func (r *Rule) subdomainsFor(ns Namespace) []record.Name {
	names := make([]record.Name, 0, len(r.subdomains))
	for _, text := range r.subdomains {
		if ns.Name != "" || !strings.Contains(text, namespacePlaceholder) {
			names = append(names, record.Name(strings.ReplaceAll(text, namespacePlaceholder, ns.Name)))
		}
	}
	return names
}
