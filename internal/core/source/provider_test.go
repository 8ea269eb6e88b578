package source_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/core/source"
)

func soleClaim(t *testing.T, object string) claim.Claim {
	return claimOf(t, inventoryOf(t, source.Options{}, object), object)
}

// annotatedWith takes "key=value key=value", with keys under ExternalDNS's prefix.
func annotatedWith(t *testing.T, pairs string) claim.Claim {
	annotations := "zonesmith.dev/hostname: web.example.com, zonesmith.dev/target: 192.0.2.1"
	for pair := range strings.FieldsSeq(pairs) {
		key, value, _ := strings.Cut(pair, "=")
		if !strings.Contains(key, "/") {
			key = v1alpha1.PrefixExternalDNSAlpha + key
		}
		annotations += ", " + key + `: "` + value + `"`
	}
	return soleClaim(t, "Service web {spec: {type: LoadBalancer}, annotations: {"+annotations+"}}")
}

func TestRoutingAnnotations(t *testing.T) {
	for pairs, want := range map[string]record.Routing{
		"aws-weight=0": {Policy: record.Weighted},
		"aws-weight=1 zonesmith.dev/aws-weight=255":                           {Policy: record.Weighted, Weight: 255},
		"aws-weight= other.example/aws-region=us-east-1":                      {},
		"aws-region=US-East-1":                                                {Policy: record.Latency, Region: "us-east-1"},
		"aws-failover=primary aws-health-check-id=ab-12":                      {Policy: record.Failover, Primary: true, HealthCheckID: "ab-12"},
		"aws-geolocation-continent-code=eu aws-geolocation-country-code=DE":   {Policy: record.Geolocation, Continent: "EU"},
		"aws-geolocation-country-code=us aws-geolocation-subdivision-code=wa": {Policy: record.Geolocation, Country: "US", Subdivision: "WA"},
		"aws-geolocation-country-code=*":                                      {Policy: record.Geolocation, Country: "*"},
		"aws-geoproximity-region=us-gov-west-1 aws-geoproximity-bias=-99":     {Policy: record.Geoproximity, Region: "us-gov-west-1", Bias: -99},
		"aws-geoproximity-local-zone-group=us-west-2-den-1":                   {Policy: record.Geoproximity, LocalZoneGroup: "us-west-2-den-1"},
		"aws-geoproximity-coordinates=49.2,-0.001":                            {Policy: record.Geoproximity, Coordinates: "49.20,0.00"},
		"aws-multi-value-answer=":                                             {Policy: record.MultiValue},
		"aws-multi-value-answer=false":                                        {},
	} {
		c := annotatedWith(t, "set-identifier=blue "+pairs)
		if r := c.Requests[0]; r.Sets[0].Settings.Get().Routing != want || !r.Refusal.None() || c.Warnings != nil {
			t.Errorf("%s gives %+v, %v and %v", pairs, r.Sets[0].Settings.Get().Routing, r.Refusal, c.Warnings)
		}
	}
}

func TestOtherProviderAnnotations(t *testing.T) {
	r := annotatedWith(t, `aws-hosted-zone-id=/hostedzone/Z1 aws-target-hosted-zone=Z2 aws-evaluate-target-health=False
		cloudflare-proxied=true cloudflare-record-comment=a\x20b cloudflare-tags=b:2,\x20a:x\x20y cloudflare-region-key=eu
		cloudflare-custom-hostname=B.example.net.,a.example.net azure-tags=team=shop,expr=a=b webhook-Line=fast`).Requests[0]
	want := record.Settings{
		AliasZone: "Z2", EvaluateTargetHealth: record.Off,
		Proxied: record.On, Comment: "a b", Tags: record.NewList("a:x y", "b:2"), RegionKey: "eu",
		CustomHostnames: record.NewList("a.example.net", "b.example.net"),
		Metadata:        record.NewPairs(map[string]string{"team": "shop", "expr": "a=b"}),
		Properties:      record.NewPairs(map[string]string{"webhook/Line": "fast"}),
	}
	if diff := cmp.Diff(want, r.Sets[0].Settings.Get()); diff != "" || r.HostedZoneID != "Z1" {
		t.Errorf("the hosted zone is %q; the settings (-want +got):\n%s", r.HostedZoneID, diff)
	}
}

func TestABadSettingRefusesTheName(t *testing.T) {
	for pairs, phrase := range map[string]string{
		"aws-weight=256":                           "from 0 to 255",
		"aws-weight=1 aws-region=us-east-1":        "both Weighted and Latency",
		"aws-failover=first":                       "PRIMARY or SECONDARY",
		"aws-geolocation-subdivision-code=WA":      "needs aws-geolocation-country-code",
		"aws-geoproximity-bias=1":                  "needs one place",
		"aws-geoproximity-coordinates=NaN,0":       "from -90 to 90",
		"aws-hosted-zone-id=example.com":           "a hosted zone's ID",
		"cloudflare-proxied=yes":                   `"true" or "false"`,
		"cloudflare-custom-hostname=https://a.net": "it is a URL",
		`cloudflare-record-comment=\e[2J`:          `"\x1b[2J"`,
		"azure-tags=team":                          "key=value",
		"webhook-x=" + strings.Repeat("x", 5000):   "up to 4096 bytes",
	} {
		if got := annotatedWith(t, pairs).Requests[0].Malformed[0].Problem; got.Cause != v1alpha1.CauseInvalidSetting || !strings.Contains(got.Message, phrase) {
			t.Errorf("%.50s gives %v, want %q", pairs, got, phrase)
		}
	}
}

func TestIdleSettingsGiveAWarning(t *testing.T) {
	for pairs, phrase := range map[string]string{"aws-wieght=1": `"aws-wieght" is not known`, "aws-weight=1": "needs a set-identifier"} {
		c := annotatedWith(t, pairs)
		if len(c.Warnings) != 1 || !strings.Contains(c.Warnings[0].Message, phrase) || c.Requests[0].Sets[0].Settings != (record.SettingsRef{}) {
			t.Errorf("%s gives %v and %+v", pairs, c.Warnings, c.Requests[0])
		}
	}
}

func TestPropertiesOfADNSEndpoint(t *testing.T) {
	item := func(name, id, property, value string) string {
		return "{dnsName: " + name + ", recordType: A, targets: [192.0.2.1], setIdentifier: '" + id +
			"', providerSpecific: [{name: " + property + ", value: '" + value + "'}]},"
	}
	c := soleClaim(t, "DNSEndpoint web {spec: {endpoints: ["+
		item("a.example.com", "blue", "aws/weight", "1")+item("a.example.com", "green", "aws/weight", "2")+
		item("b.example.com", "", "external-dns.alpha.kubernetes.io/cloudflare-proxied", "true")+
		item("c.example.com", "", "aws/hosted-zone-id", "Z1")+item("c.example.com", "", "aws/hosted-zone-id", "Z2")+"]}}")
	if sets := c.Requests[0].Sets; sets[0].Settings.Get().Routing.Weight != 1 || sets[1].Settings.Get().Routing.Weight != 2 {
		t.Errorf("the weighted sets are %+v", sets)
	}
	if got := c.Requests[1].Sets[0].Settings.Get(); got.Proxied != record.On {
		t.Errorf("the proxied set has %+v", got)
	}
	if got := c.Requests[2].Refusal; !strings.Contains(got.Message, "different hosted zones") {
		t.Errorf("items for two hosted zones give %v", got)
	}
}
