package source

import (
	"reflect"
	"testing"

	"github.com/zonesmith/zonesmith/internal/core/record"
)

func TestSettingsAreShownAsTheirAnnotations(t *testing.T) {
	all := record.Settings{
		Routing:   record.Routing{Policy: record.Weighted, HealthCheckID: "abc"},
		AliasMode: record.AliasA, AliasZone: "Z1", EvaluateTargetHealth: record.Off, Proxied: record.On, Unmodelled: true,
		Weights: "1=192.0.2.1;3=192.0.2.2", Marker: true, // The latter never reaches a reader.
		Comment: "the shop\n", Tags: record.NewList("b:2", "a:1"), CustomHostnames: record.NewList("a.example.org"), RegionKey: "eu",
		Metadata: record.NewPairs(map[string]string{"team": "shop", "env": "prod"}), Properties: record.NewPairs(map[string]string{"webhook/weight": "3"}),
	}
	for field, value := range reflect.ValueOf(all).Fields() {
		if value.IsZero() {
			t.Errorf("show the setting %s in DescribeSettings, and set it here", field.Name)
		}
	}
	for settings, want := range map[record.Settings]string{
		all: `aws-weight=0 aws-health-check-id=abc weight=1=192.0.2.1;3=192.0.2.2 alias=A aws-target-hosted-zone=Z1 aws-evaluate-target-health=false cloudflare-proxied=true ` +
			`cloudflare-record-comment="the shop\n" cloudflare-tags=a:1,b:2 cloudflare-custom-hostname=a.example.org cloudflare-region-key=eu ` +
			`azure-tags=env=prod,team=shop webhook-weight=3 (and settings that Zonesmith does not have)`,
		{Routing: record.Routing{Policy: record.Failover}}:                                      "aws-failover=SECONDARY",
		{Routing: record.Routing{Policy: record.Latency, Region: "us-east-1"}}:                  "aws-region=us-east-1",
		{Routing: record.Routing{Policy: record.Geolocation, Country: "US", Subdivision: "WA"}}: "aws-geolocation-country-code=US aws-geolocation-subdivision-code=WA",
		{Routing: record.Routing{Policy: record.Geoproximity, Region: "us-east-1", Bias: -5}}:   "aws-geoproximity-region=us-east-1 aws-geoproximity-bias=-5",
		{Routing: record.Routing{Policy: record.MultiValue}}:                                    "aws-multi-value-answer=true",
	} {
		if got := DescribeSettings(settings); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}
