package policy

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

func parse(t *testing.T, spec string) (Zone, error) {
	t.Helper()
	var obj v1alpha1.DNSZone
	if err := yaml.UnmarshalStrict([]byte(spec), &obj.Spec); err != nil {
		t.Fatal(err)
	}
	return Parse(&obj, "cluster")
}

var shop = Namespace{Name: "shop", Labels: map[string]string{"tier": "tenant"}}

func TestAdmit(t *testing.T) {
	const outside = "(outside)"
	for _, test := range []struct {
		rules string
		ns    Namespace
		// record is a name in example.com, and perhaps a type and a value.
		record string
		denial string
	}{
		{"", shop, "web.", outside},
		{"{namespaces: [shop]}", shop, "web.", ""},
		{"{namespaces: [other]}", shop, "web.", outside},
		{"{namespaces: [other], namespaceSelector: {matchLabels: {tier: tenant}}}", shop, "web.", ""},
		{"{namespaceSelector: {matchLabels: {tier: system}}}", shop, "web.", outside},
		{"{namespaceSelector: {}}", shop, "a.b.", ""},
		{"{namespaceSelector: {}}", Namespace{}, "node.", outside},
		{"{nodes: true}", Namespace{}, "node.", ""},
		{"{nodes: true}", shop, "node.", outside},
		{`{nodes: true, subdomains: ["x{namespace}.example.com"]}`, Namespace{}, "x.", outside},

		{`{namespaces: [shop], subdomains: ["{namespace}.Example.COM."]}`, shop, "shop.", ""},
		{`{namespaces: [shop], subdomains: ["{namespace}.example.com"]}`, shop, "a.b.shop.", ""},
		{`{namespaces: [shop], subdomains: ["{namespace}.example.com"]}`, shop, "workshop.", outside},
		{`{namespaces: [shop], subdomains: ["{namespace}.example.com"]}`, shop, "_acme-challenge.shop.", ""},
		{`{namespaces: [shop], subdomains: ["{namespace}.example.com"], wildcards: true}`, shop, "*.", outside},
		{`{namespaces: [shop], subdomains: [shop.example.com], apex: true}`, shop, "", outside},

		{"{namespaces: [shop]}", shop, "*.web.", "wildcards: true"},
		{"{namespaces: [shop], wildcards: true}", shop, "*.web.", ""},
		{"{namespaces: [shop]}", shop, "", "apex: true"},
		{"{namespaces: [shop]}", shop, "_dmarc.", "base name is the zone's apex"},
		{"{namespaces: [shop], apex: true}", shop, "_dmarc.", ""},

		{"{namespaces: [shop]}", shop, "web. TXT hi", "TXT records"},
		{"{namespaces: [shop], recordTypes: [TXT]}", shop, "web. TXT hi", ""},
		{"{namespaces: [shop], recordTypes: [TXT]}", shop, "web. A 192.0.2.1", "A records"},
		{"{namespaces: [shop], targetCIDRs: [192.0.2.7/24]}", shop, "web. A 192.0.2.1", ""},
		{"{namespaces: [shop], targetCIDRs: [192.0.2.0/24]}", shop, "web. A 192.0.3.1", "192.0.3.1"},
		{"{namespaces: [shop], targetCIDRs: [192.0.2.0/24]}", shop, "web. CNAME lb.example.net.", "lb.example.net"},
		{"{namespaces: [shop], targetCIDRs: [192.0.2.0/24]}", shop, "_a._tcp.web. SRV 0_0_80_web.example.com.", ""},
		{"{namespaces: [shop], targetCIDRs: [192.0.2.0/24]}", shop, "_a._tcp.web. SRV 0_0_80_db.example.com.", "db.example.com"},
		{"{namespaces: [shop], targetDomains: [example.net]}", shop, "web. CNAME lb.example.net.", ""},
		{"{namespaces: [shop], targetDomains: [example.net]}", shop, "web. CNAME badexample.net.", "badexample.net"},
		{"{namespaces: [shop], targetDomains: [example.net]}", shop, "web. A 192.0.2.1", "192.0.2.1"},

		// One rule must admit it all, and the one that comes closest explains.
		{"{namespaces: [shop], wildcards: true}, {namespaces: [shop], recordTypes: [TXT]}", shop, "*.web. TXT hi", "TXT records"},
	} {
		zone, err := parse(t, "{domain: example.com, allow: ["+test.rules+"]}")
		if err != nil {
			t.Fatal(err)
		}
		fields := strings.Split(test.record, " ")
		var sets []record.Set
		if len(fields) > 1 {
			sets = []record.Set{{Type: record.Type(fields[1]), Targets: []record.Target{{Value: strings.ReplaceAll(fields[2], "_", " ")}}}}
		}
		got := ""
		if _, denial := zone.Admit(test.ns, record.Name(fields[0]+"example.com"), sets); denial != nil && denial.Detail == "" {
			got = outside
		} else if denial != nil {
			got = denial.Detail
		}
		if !strings.Contains(got, test.denial) || test.denial == "" && got != "" {
			t.Errorf("[%s] on %q from %q: denial %q, want %q", test.rules, test.record, test.ns.Name, got, test.denial)
		}
	}
}

func TestTheLargestQuotaCounts(t *testing.T) {
	zone, _ := parse(t, `{domain: example.com, allow: [{namespaces: [shop], maxNames: 0}, {namespaces: [shop], maxNames: 5},
		{namespaces: [shop], subdomains: [free.example.com]}]}`)
	for name, want := range map[record.Name]Quota{"web.example.com": 5, "web.free.example.com": NoQuota} {
		if got, _ := zone.Admit(shop, name, nil); got != want {
			t.Errorf("%s has the quota %d, want %d", name, got, want)
		}
	}
}

func TestParseDefaultsAndZeroes(t *testing.T) {
	for spec, want := range map[string]Zone{
		"domain: Bücher.Example.": {
			Domain: "xn--bcher-kva.example", View: "default", DefaultTTL: 300, OwnerID: "cluster", ReserveFor: 10 * time.Minute, Brake: Brake{Names: 10, Percent: 30},
		},
		"{domain: local, view: v, defaultTTL: 0, reserveFor: 0s, deletionBrake: {names: 0, percent: 0}, markers: {ownerID: me}}": {
			Domain: "local", View: "v", OwnerID: "me",
		},
	} {
		if got, err := parse(t, spec); err != nil || !cmp.Equal(want, got) {
			t.Errorf("%s: %v (-want +got):\n%s", spec, err, cmp.Diff(want, got))
		}
	}
}

func TestAFaultyRuleIsNamedAndLeftOut(t *testing.T) {
	for rule, want := range map[string]string{
		"subdomains: [shop]":                                              `spec.allow[1].subdomains[0]: "shop" lies outside the zone`,
		`subdomains: ["*.example.com"]`:                                   "wildcards: true",
		`subdomains: ["{ns}.example.com"]`:                                `'{'`,
		"targetCIDRs: [192.0.2.1]":                                        "spec.allow[1].targetCIDRs",
		`targetDomains: ["*.example.net"]`:                                "write example.net",
		"namespaceSelector: {matchExpressions: [{key: a, operator: Is}]}": "spec.allow[1].namespaceSelector",
	} {
		zone, err := parse(t, "{domain: example.com, allow: [{namespaces: [a]}, {namespaces: [b], "+rule+"}]}")
		if err == nil || !strings.Contains(err.Error(), want) || len(zone.Rules) != 1 {
			t.Errorf("%s leaves %d rules and the error %v, want one about %s", rule, len(zone.Rules), err, want)
		}
	}
}

func TestGrantsShowOnlyTheNamespacesOwn(t *testing.T) {
	zone, _ := parse(t, `{domain: example.com, allow: [{namespaces: [other]},
		{namespaces: [shop, other], subdomains: ["{namespace}.example.com"], wildcards: true, recordTypes: [A], targetCIDRs: [192.0.2.0/24], maxNames: 3}]}`)
	want := []v1alpha1.Grant{{
		Domain: "example.com", View: "default", Subdomains: []string{"shop.example.com"}, Wildcards: true,
		RecordTypes: []v1alpha1.RecordType{"A"}, TargetCIDRs: []v1alpha1.CIDR{"192.0.2.0/24"}, MaxNames: new(int32(3)),
	}}
	if diff := cmp.Diff(want, zone.Grants(shop)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
