package migrate

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
)

func TestSeveralInstallations(t *testing.T) {
	const (
		aws    = "--provider=aws --domain-filter=example.com --source=ingress "
		first  = aws + "--zone-id-filter=Z1 --txt-owner-id=a "
		second = aws + "--zone-id-filter=Z2 --txt-owner-id=b "
		// again writes to the first one's zone.
		again = aws + "--zone-id-filter=Z1 --txt-owner-id=b "
	)
	for _, c := range []struct {
		name, a, b string
		want       []string
	}{
		{"a public and a private zone", first + "--ingress-class=outer", second + "--ingress-class=inner --annotation-filter=a!=b", []string{
			`"name":"example-com"},"spec":{"domain":"example.com","defaultTTL"`, `"select":{"ingressClasses":["outer"]}`,
			`"name":"example-com-private"},"spec":{"domain":"example.com","view":"private"`,
			`"annotationSelector":{"matchExpressions":[{"key":"a","operator":"NotIn","values":["b"]}]},"ingressClasses":["inner"]`,
			`"args":["--sources=ingress,dnsname"]`, `{"deployment":"external-dns-private","flag":"--ingress-class","fate":"Translated"`,
		}},
		{"Gateways and kinds", first + "--source=gateway-httproute --gateway-name=outer", second + "--dry-run", []string{
			`"select":{"gateways":["*/outer"]}`, `"select":{"kinds":["ingress","dnsname"]}`, `"paused":true`, `"--sources=ingress,httproute,dnsname"`,
		}},
		{"a flag that no zone can hold", first + "--publish-host-ip", second, []string{`"--publish-host-ip","fate":"Differs"`}},
		{"one zone, two classes", first + "--ingress-class=x", again + "--ingress-class=y", []string{
			`"ingressClasses":["x","y"]`, `"previousOwnerIDs":["b"]`, `"--txt-owner-id","fate":"Differs"`,
		}},
		{"one zone, two kinds", first + "--ingress-class=x", strings.Replace(again, "ingress", "service", 1), []string{`"select":{"ingressClasses":["x"]}`}},
		{"one zone, and filters that would let more through", first + "--ingress-class=x --namespace=a", again + "--ingress-class=y --namespace=b", []string{
			`"select":{"namespaces":["a"],"ingressClasses":["x"]}`, `"--provider","fate":"Unsupported"`,
		}},
		{"a provider that is lacking", first, "--provider=infoblox --source=service", []string{`"--sources=ingress,dnsname"`, "external-dns-infoblox-webhook"}},
		{"credentials of their own", first + "AWS_ACCESS_KEY_ID=a", second + "AWS_ACCESS_KEY_ID=b", []string{`{"name":"aws"}`, `{"name":"aws-private"}`}},
	} {
		_, got, err := translateAll(Config{}, installation("external-dns", c.a), installation("external-dns-private", c.b))
		for _, want := range c.want {
			if err != nil || !strings.Contains(got, want) {
				t.Errorf("%s: want %s in %s (error: %v)", c.name, want, got, err)
			}
		}
	}
}

func TestZonesAreChosenAsExternalDNSDoes(t *testing.T) {
	config := Config{ListZones: func(v1alpha1.Backend, []Secret, bool) ([]ProviderZone, error) {
		return []ProviderZone{
			{Domain: "example.com", ID: "Z1", Private: true},
			{Domain: "example.com", ID: "Z2", Tags: map[string]string{"team": "a"}},
			{Domain: "example.org", ID: "Z3", Tags: map[string]string{"team": "b"}},
			{Domain: "in.example.com", ID: "Z4", Private: true},
			{Domain: "out.example.com", ID: "Z5"},
		}, nil
	}}
	for flags, want := range map[string]string{
		"":                           "Z1/z1 Z2/ Z3/ Z4/z4 Z5/",
		"--aws-zone-type=public":     "Z2/ Z3/ Z5/",
		"--aws-zone-type=private":    "Z1/ Z4/z4",
		"--aws-zone-tags=team":       "Z2/ Z3/",
		"--aws-zone-tags=team=b":     "Z3/",
		"--zone-id-filter=Z5":        "Z5/",
		"--regex-domain-filter=^out": "Z5/",
		"--domain-filter=.example.com --exclude-domains=in.example.com": "Z5/",
		"--domain-filter=a.example.org --aws-zone-match-parent":         "Z3/",
		"--domain-filter=a.example.org":                                 "no zone at the provider matches",
	} {
		result, _, err := translateAll(config, installation("", "--provider=aws --source=service "+flags))
		got := fmt.Sprint(err)
		if err == nil {
			var zones []string
			for _, z := range result.Zones {
				zones = append(zones, z.Spec.Backend.Route53.HostedZoneID+"/"+z.Spec.View)
			}
			got = strings.Join(zones, " ")
		}
		if got != want && (err == nil || !strings.Contains(got, want)) {
			t.Errorf("%s: got %s, want %s", flags, got, want)
		}
	}
}

func TestTheFlagsServeIfTheZonesCannotBeListed(t *testing.T) {
	config := Config{ListZones: func(v1alpha1.Backend, []Secret, bool) ([]ProviderZone, error) { return nil, errors.New("denied") }}
	result, got, err := translateAll(config, installation("", "--provider=aws --source=service --domain-filter=example.com --zone-id-filter=Z1"))
	if err != nil || !result.Complete() || !strings.Contains(got, "could not be listed: denied") {
		t.Errorf("got %s (error: %v)", got, err)
	}
}
