package migrate

import (
	"cmp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/backend/marker"
	"github.com/zonesmith/zonesmith/internal/core/policy"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/core/source"
)

// providerZone is a zone at the provider.
type providerZone struct {
	domain record.Name
	// id is the provider's, if it is known.
	id string
}

// filter is one --domain-filter.
type filter struct {
	domain record.Name
	// below says that it had a leading dot, which leaves the domain itself out.
	below bool
}

func (t *translation) zones(given []string) {
	provider := t.provider()
	var filters []filter
	for _, text := range t.list("domain-filter", "spec.domain, or allow[].subdomains") {
		text, below := strings.CutPrefix(strings.TrimSpace(text), ".")
		filters = append(filters, filter{t.domain("--domain-filter", text), below})
	}
	shared := v1alpha1.DNSZoneSpec{
		DefaultTTL: new(max(cmp.Or(t.seconds("min-ttl", "spec.defaultTTL"), provider.ttl), provider.minTTL)),
		Markers:    t.markers(),
		Policy:     v1alpha1.PolicyUpsertOnly,
		Merge:      v1alpha1.MergeAlways,
		ReserveFor: &metav1.Duration{},

		AllowAnnotations: provider.allowAnnotations,
	}
	rule := t.rule()
	for _, p := range t.findZones(given, provider, filters) {
		zone := v1alpha1.DNSZone{
			TypeMeta:   metav1.TypeMeta{APIVersion: v1alpha1.GroupVersion.String(), Kind: "DNSZone"},
			ObjectMeta: metav1.ObjectMeta{Name: strings.Trim(strings.NewReplacer(".", "-", "_", "-", "/", "-").Replace(string(p.domain)), "-")},
			Spec:       shared,
		}
		zone.Spec.Domain, zone.Spec.Allow, zone.Spec.Backend = string(p.domain), narrow(rule, p.domain, filters), provider.backendOf(p)
		// A public and a private zone can have one domain.
		if slices.ContainsFunc(t.Zones, func(z v1alpha1.DNSZone) bool { return z.Name == zone.Name }) {
			if zone.Spec.View = strings.ToLower(p.id); p.id == "" {
				t.fail("two zones would be named %s; migrate them one at a time with --zone, and rename one", zone.Name)
			}
			zone.Name += "-" + zone.Spec.View
		}
		t.Zones = append(t.Zones, zone)
	}
	t.template()
	t.policy()
}

func (t *translation) domain(flag, text string) record.Name {
	domain, err := policy.ParseDomain(text)
	if err != nil {
		t.fail("%s: %.300v; give one domain to a flag", flag, err)
	}
	return domain
}

// findZones finds the zones. ExternalDNS asks the provider for them, so its flags may not list
// them.
func (t *translation) findZones(given []string, provider provider, filters []filter) (zones []providerZone) {
	add := func(p providerZone) {
		if !slices.Contains(zones, p) {
			zones = append(zones, p)
		}
	}
	for _, text := range given {
		domain, id, _ := strings.Cut(text, "=")
		add(providerZone{t.domain("--zone", domain), id})
	}
	if len(zones) == 0 {
		for _, text := range provider.zones {
			add(providerZone{domain: t.domain("the provider's zone", text)})
		}
	}
	if len(zones) == 0 {
		for _, f := range filters {
			add(providerZone{domain: f.domain})
		}
		t.step("Each --domain-filter was taken for a zone. If one is only a part of a zone, or covers several, name the zones with --zone")
	}
	if len(zones) == 0 {
		t.fail("the flags do not say which zones ExternalDNS writes to; name each with --zone DOMAIN, or --zone DOMAIN=ID")
	}
	if provider.idField == "" {
		return zones
	}
	if len(zones) == 1 && zones[0].id == "" && len(t.flags.values["zone-id-filter"]) == 1 {
		zones[0].id = strings.TrimPrefix(t.text("zone-id-filter", provider.idField), "/hostedzone/")
	}
	for i, p := range zones {
		if p.id == "" {
			zones[i].id = t.placeholder(provider.idField+" for "+string(p.domain), "give it with --zone "+string(p.domain)+"=ID")
		}
	}
	return zones
}

// rule admits all that ExternalDNS would publish.
func (t *translation) rule() v1alpha1.AllowRule {
	rule := v1alpha1.AllowRule{Wildcards: true, Apex: true, Nodes: slices.Contains(t.list("source", ""), "node")}
	if rule.Namespaces = t.list("namespace", ""); rule.Namespaces == nil {
		rule.NamespaceSelector = &metav1.LabelSelector{}
	}
	rule.RecordTypes = t.types()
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

func (t *translation) markers() *v1alpha1.Markers {
	if registry := t.text("registry", ""); registry != "" && registry != "txt" {
		t.report("registry", Unsupported, "only TXT markers prove a record to be ours, so today's records count as foreign; move ExternalDNS to --registry=txt first")
	} else if registry != "" {
		t.report("registry", Translated, "spec.markers")
	}
	m := &v1alpha1.Markers{
		OwnerID: v1alpha1.OwnerID(cmp.Or(t.text("txt-owner-id", "markers.ownerID"), "default")),
		Prefix:  new(t.text("txt-prefix", "markers.prefix")),
	}
	if suffix := t.text("txt-suffix", "markers.suffix"); suffix != "" {
		m.Suffix = &suffix
	}
	if text := t.text("txt-wildcard-replacement", "markers.wildcardReplacement"); text != "" {
		m.WildcardReplacement = &text
	}
	if _, err := marker.ParseNaming(m.Prefix, m.Suffix, m.WildcardReplacement); err != nil {
		t.fail("the --txt- flags do not name markers: %v", err)
	}
	if id := t.text("migrate-from-txt-owner", "markers.previousOwnerIDs"); id != "" {
		m.PreviousOwnerIDs = []v1alpha1.OwnerID{v1alpha1.OwnerID(id)}
	}
	if t.on("txt-encrypt-enabled", "markers.encryptionKeyRef") {
		m.EncryptionKeyRef = new(t.secret("txt-encrypt-aes-key", "marker-key"))
	} else if t.take("txt-encrypt-aes-key", "") != nil {
		t.report("txt-encrypt-aes-key", Unsupported, "a zone that reads encrypted markers writes them too; if any are left, set markers.encryptionKeyRef")
	}
	return m
}

// template gives each zone the parts of --fqdn-template that can make a name in it.
func (t *translation) template() {
	texts := t.list("fqdn-template", "")
	if texts == nil {
		return
	}
	whole := strings.Join(texts, ",")
	if _, err := source.ParseTemplate(&v1alpha1.DNSZone{Spec: v1alpha1.DNSZoneSpec{NameTemplate: whole}}, ""); err != nil {
		t.report("fqdn-template", Unsupported, err.Error())
		return
	}
	t.report("fqdn-template", Translated, "spec.nameTemplate")
	for i := range t.Zones {
		spec := &t.Zones[i].Spec
		parts := []string{whole}
		if strings.Count(whole, "{{") == strings.Count(whole, "{{.")+strings.Count(whole, "{{ .") {
			// If the template has only fields, every comma separates two names.
			parts = slices.DeleteFunc(strings.Split(whole, ","), func(part string) bool {
				part = strings.TrimSuffix(strings.TrimSpace(part), ".")
				return !strings.HasSuffix(part, "}}") && !strings.HasSuffix(part, "."+spec.Domain)
			})
		}
		spec.NameTemplate = strings.Join(parts, ",")
	}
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
	t.step("The zones start as UpsertOnly. Set policy: Sync once ExternalDNS is stopped, `zonesmith status -A` shows nothing refused, " +
		"and `zonesmith plan --live -f` on the edited zones deletes only what you expect")
	if slices.ContainsFunc(t.Zones, func(z v1alpha1.DNSZone) bool { return len(z.Spec.Allow) == 0 || z.Spec.Allow[0].Subdomains != nil }) {
		t.step("Sync also deletes this owner ID's records outside --domain-filter, which ExternalDNS left alone. " +
			"If another ExternalDNS has the same --txt-owner-id in the zone, give it one of its own first")
	}
}
