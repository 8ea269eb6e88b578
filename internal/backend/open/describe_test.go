package open_test

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/backend/open"
	"github.com/zonesmith/zonesmith/internal/core/policy"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// backendSpecs has every backend, and every setting that changes a backend's abilities.
// Opening a backend does no I/O, so none of the addresses is contacted.
var backendSpecs = []string{
	`builtin: {}`,
	`builtin: {nameServers: [ns.example.com], glue: [{name: ns.example.com, addresses: [192.0.2.53]}]}`,
	`azure: {subscriptionID: s, resourceGroup: g, credentialsSecretRef: {name: keys, key: azure}}`,
	`azure: {subscriptionID: s, resourceGroup: g, credentialsSecretRef: {name: keys, key: azure}, private: true}`,
	`cloudflare: {zoneID: z, endpoint: "http://127.0.0.1", credentialsSecretRef: {name: keys}}`,
	`google: {project: p, managedZone: z, endpoint: "http://127.0.0.1"}`,
	`nsx: {managers: [127.0.0.1], zonePath: /orgs/default/projects/p/dns-services/s/zones/z, credentialsSecretRef: {name: keys}}`,
	`powerdns: {url: "http://127.0.0.1", apiKeyRef: {name: keys}}`,
	`powerdns: {url: "http://127.0.0.1", apiKeyRef: {name: keys}, aliases: true}`,
	`rfc2136: {servers: [127.0.0.1], tsig: {keyName: k, secretRef: {name: keys}}}`,
	`rfc2136: {servers: [127.0.0.1], maxRecordsPerType: 7}`,
	`route53: {hostedZoneID: Z1, endpoint: "http://127.0.0.1", credentialsSecretRef: {name: keys}}`,
	`route53: {hostedZoneID: Z1, endpoint: "http://127.0.0.1", credentialsSecretRef: {name: keys}, preferCNAME: true}`,
	`webhook: {url: "http://127.0.0.1"}`,
	`webhook: {url: "http://127.0.0.1", extraRecordTypes: [MX], setIdentifiers: true}`,
}

func inputsOf(t *testing.T, backend, markers string) open.Inputs {
	t.Helper()
	var spec v1alpha1.DNSZoneSpec
	if err := yaml.UnmarshalStrict(fmt.Appendf(nil, "backend: {%s}\nmarkers: {%s}", backend, markers), &spec); err != nil {
		t.Fatal(err)
	}
	return open.InputsOf(spec, policy.Zone{Domain: "example.com", View: "default", OwnerID: "us"})
}

// comparableAbilities replaces the functions in abilities by their answers to some questions.
func comparableAbilities(a record.Abilities) (_ record.Abilities, answers []string) {
	const balancer = "lb-1.eu-west-1.elb.amazonaws.com"
	for _, name := range []record.Name{"example.com", "ns.example.com", "*.example.com", "_zs-a.example.com", record.Name(strings.Repeat("x", 63) + ".example.com")} {
		for typ, value := range map[record.Type]string{record.A: "192.0.2.1", record.CNAME: "lb.example.net.", record.NS: "ns.example.net."} {
			set := record.Set{Name: name, Type: typ, Alias: typ == record.CNAME, Targets: []record.Target{{Value: value}}}
			if a.Check != nil {
				answers = append(answers, fmt.Sprint("Check ", name, typ, a.Check(set)))
			}
			if a.CheckNew != nil {
				answers = append(answers, fmt.Sprint("CheckNew ", name, typ, a.CheckNew(set)))
			}
		}
		if a.CheckShare != nil {
			answers = append(answers, fmt.Sprint("CheckShare ", name, a.CheckShare(name)))
		}
	}
	if a.PrefersAlias != nil {
		answers = append(answers, fmt.Sprint("PrefersAlias ", a.PrefersAlias(balancer)))
	}
	slices.Sort(answers)
	a.Check, a.CheckNew, a.CheckShare, a.PrefersAlias = nil, nil, nil, nil
	return a, answers
}

func TestDescribeAgreesWithEveryOpenedBackend(t *testing.T) {
	secrets := open.Secrets{Data: map[string]map[string][]byte{"keys": {
		"secret": []byte("c2VjcmV0"), "token": []byte("t"), "aes": markerKey,
		"AWS_ACCESS_KEY_ID": []byte("id"), "AWS_SECRET_ACCESS_KEY": []byte("key"),
		"azure": []byte(`{"tenantId": "t", "aadClientId": "c", "aadClientSecret": "s"}`),
	}}}
	covered := map[string]bool{}
	for _, spec := range backendSpecs {
		for _, markers := range []string{"", `prefix: ""`, `encryptionKeyRef: {name: keys, key: aes}`} {
			in := inputsOf(t, spec, markers)
			covered[in.Member()] = true
			described, known := open.Describe(in)
			in.Secrets = secrets
			b, err := open.Backend(in, open.Cluster{})
			if err != nil || !known {
				t.Fatalf("%s: known is %v, and opening gives %v", spec, known, err)
			}
			want, wantAnswers := comparableAbilities(b.Traits().Abilities)
			got, gotAnswers := comparableAbilities(described)
			if diff := cmp.Diff(want, got) + cmp.Diff(wantAnswers, gotAnswers); diff != "" {
				t.Errorf("%s with markers {%s} (-opened +described):\n%s", spec, markers, diff)
			}
		}
	}
	if all := reflect.TypeFor[v1alpha1.Backend]().NumField(); len(covered) != all {
		t.Errorf("backendSpecs has %d of the %d backends; add the missing one", len(covered), all)
	}
}

func TestDescribeDoesNotGuess(t *testing.T) {
	for name, in := range map[string]open.Inputs{
		"an unknown backend": inputsOf(t, "", ""),
		"invalid markers":    inputsOf(t, "webhook: {}", "prefix: a, suffix: b"),
	} {
		if abilities, known := open.Describe(in); known {
			t.Errorf("%s is described as %+v", name, abilities)
		}
	}
}
