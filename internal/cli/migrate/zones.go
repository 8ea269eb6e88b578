package migrate

import (
	"cmp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/policy"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/core/source"
)

func (t *translation) zones() {
	provider, names := t.provider(), t.nameFilter()
	// ExternalDNS's habits are kept: any namespace may have any name, and those who ask for one share it.
	shared := v1alpha1.DNSZoneSpec{
		View:       t.view,
		DefaultTTL: new(max(cmp.Or(t.seconds("min-ttl", "spec.defaultTTL"), provider.ttl), provider.minTTL)),
		Markers:    t.markers(),
		Policy:     v1alpha1.PolicyUpsertOnly,
		Merge:      v1alpha1.MergeAlways,
		ReserveFor: &metav1.Duration{},
		Paused:     t.several && t.on("dry-run", "spec.paused"),
		Select:     t.selection(),
		Targets:    t.targets(),

		AllowAnnotations: provider.allowAnnotations,
	}
	rule := t.rule()
	found := t.findZones(provider, names)
	for i, p := range found {
		zone := v1alpha1.DNSZone{
			TypeMeta:   metav1.TypeMeta{APIVersion: v1alpha1.GroupVersion.String(), Kind: "DNSZone"},
			ObjectMeta: metav1.ObjectMeta{Name: t.named(strings.Trim(strings.NewReplacer(".", "-", "_", "-", "/", "-").Replace(string(p.Domain)), "-"))},
			Spec:       shared,
		}
		zone.Spec.Domain, zone.Spec.Allow, zone.Spec.Backend = string(p.Domain), narrow(rule, p.Domain, names.include), provider.backendOf(p)
		if provider.needsOwnView(i, found) {
			zone.Spec.View, zone.Name = t.named(strings.ToLower(p.ID)), zone.Name+"-"+strings.ToLower(p.ID)
		}
		if slices.ContainsFunc(t.Zones, func(z v1alpha1.DNSZone) bool { return z.Name == zone.Name }) {
			t.fail("two zones would be named %s; migrate them one at a time with --zone, and rename one", zone.Name)
		}
		t.Zones = append(t.Zones, zone)
	}
	t.template()
	t.derivePTR()
	t.policy()
	for _, zone := range t.Zones {
		if _, err := source.ParseReading(&zone, record.Name(zone.Spec.Domain)); err != nil {
			t.fail("a flag of ExternalDNS does not carry over: %v", err)
		}
	}
}

func (t *translation) domain(flag, text string) record.Name {
	domain, err := policy.ParseDomain(text)
	if err != nil {
		t.fail("%s: %.300v; give one domain to a flag", flag, err)
	}
	return domain
}

// rule admits all that ExternalDNS would publish.
func (t *translation) rule() v1alpha1.AllowRule {
	rule := v1alpha1.AllowRule{Wildcards: true, Apex: true, Nodes: slices.Contains(t.list("source", ""), "node")}
	if rule.Namespaces = t.list("namespace", ""); rule.Namespaces == nil {
		rule.NamespaceSelector = &metav1.LabelSelector{}
	}
	rule.RecordTypes, rule.Adopt = t.types(), t.registry()
	return rule
}

func (t *translation) types() (managed []v1alpha1.RecordType) {
	types := t.list("managed-record-types", "allow[].recordTypes")
	if types == nil {
		types = []string{"A", "AAAA", "CNAME"}
	}
	excluded := t.list("exclude-record-types", "allow[].recordTypes")
	for _, name := range types {
		switch {
		case slices.Contains(excluded, name):
		case !slices.Contains(record.Types(), record.Type(name)):
			t.report("managed-record-types="+name, Unsupported, "Zonesmith does not publish this type")
		case !slices.Contains(managed, v1alpha1.RecordType(name)):
			managed = append(managed, v1alpha1.RecordType(name))
		}
	}
	if managed == nil {
		t.fail("--managed-record-types and --exclude-record-types leave no type that Zonesmith publishes")
	}
	return managed
}

// narrow limits a rule to the part of a zone that the filters let through.
func narrow(rule v1alpha1.AllowRule, domain record.Name, filters []filter) []v1alpha1.AllowRule {
	whole := len(filters) == 0
	rule.Apex = whole
	for _, f := range filters {
		if domain.Within(f.domain) {
			whole, rule.Apex = true, rule.Apex || !f.below || domain != f.domain
		} else if f.domain.Within(domain) && !slices.Contains(rule.Subdomains, string(f.domain)) {
			rule.Subdomains = append(rule.Subdomains, string(f.domain))
		}
	}
	if whole {
		rule.Subdomains = nil
	} else if rule.Subdomains == nil {
		return nil
	}
	return []v1alpha1.AllowRule{rule}
}

func (t *translation) policy() {
	switch t.text("policy", "") {
	case "upsert-only":
		t.report("policy", Translated, "spec.policy")
		return
	case "create-only":
		t.report("policy", Unsupported, "UpsertOnly deletes nothing, but does update records")
		return
	case "":
	default:
		t.report("policy", Translated, "spec.policy, once you switch it to Sync")
	}
	t.Syncs = true
	t.step("The zones start as UpsertOnly. Set policy: Sync once ExternalDNS is stopped, `zonesmith status -A` shows nothing refused, " +
		"and `zonesmith plan --live -f` on the edited zones deletes only what you expect")
	if slices.ContainsFunc(t.Zones, func(z v1alpha1.DNSZone) bool {
		s := z.Spec.Select
		return len(z.Spec.Allow) == 0 || z.Spec.Allow[0].Subdomains != nil || s.ExcludeDomains != nil || s.NameRegex+s.ExcludeNameRegex != ""
	}) {
		t.step("Sync also deletes this owner ID's records outside --domain-filter, which ExternalDNS left alone. " +
			"If another ExternalDNS has the same --txt-owner-id in the zone, give it one of its own first")
	}
}
