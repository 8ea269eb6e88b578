package route53

import (
	"strings"
	"testing"

	"github.com/zonesmith/zonesmith/internal/core/record"
)

func TestAWSZone(t *testing.T) {
	for host, want := range map[record.Name]string{
		"a-1.us-east-1.elb.amazonaws.com":              "Z35SXDOTRQ7X7K",
		"dualstack.a-1.us-east-1.elb.amazonaws.com":    "Z35SXDOTRQ7X7K",
		"a-1.elb.us-east-1.amazonaws.com":              "Z26RNL4JYFTOTI",
		"a-1.cn-north-1.elb.amazonaws.com.cn":          "Z1GDH35T77C1KE",
		"d-1.execute-api.eu-west-1.amazonaws.com":      "ZLY8HYME6SFDD",
		"vpce-1.svc.us-east-1.vpce.amazonaws.com":      "Z7HUB22UULQXV",
		"d1.cloudfront.net":                            cloudFrontZone,
		"a1.awsglobalaccelerator.com":                  globalAcceleratorZone,
		"a-1.xx-moon-1.elb.amazonaws.com":              "",
		"ec2-1.compute-1.amazonaws.com":                "",
		"d1.notcloudfront.net":                         "",
		"a-1.elb.us-east-1.amazonaws.com.evil.example": "",
	} {
		if got := awsZone(host); got != want {
			t.Errorf("%s is in %q, want %q", host, got, want)
		}
	}
}

// moto does not store these.
func TestGeoproximityReadsBackAsWritten(t *testing.T) {
	for _, routing := range []record.Routing{{Region: "us-east-1", Bias: -99}, {LocalZoneGroup: "us-west-2-den-1"}, {Coordinates: "49.20,-74.00"}} {
		routing.Policy = record.Geoproximity
		want := routed(set("web", record.A, "192.0.2.1"), "near", routing)
		stored := encode(want)
		if at := stored.GeoProximityLocation.Coordinates; at != nil {
			*at.Longitude = strings.TrimSuffix(*at.Longitude, ".00")
		}
		if got := decode(stored); !got.Equal(want) {
			t.Errorf("%+v reads back as %+v", routing, got.Settings.Get())
		}
	}
}

func TestAWeightedSetThatBecomesPlainDuringAListingIsRead(t *testing.T) {
	plain := set("web", record.A, "192.0.2.2")
	weighted := routed(set("web", record.A, "192.0.2.1"), weightIDPrefix+"1", record.Routing{Policy: record.Weighted, Weight: 1})
	listed := listing{}
	listed.add(encode(weighted))
	listed.add(encode(plain))
	if got := decodeAll(listed[plain.Key()]); len(got.Targets) != 2 {
		t.Errorf("got %v, want both addresses", got)
	}
}

func TestWhatRoute53CannotStoreIsRefusedWithARemedy(t *testing.T) {
	can := New(Config{Domain: "example.com", HostedZoneID: "Z1"}).Traits()
	for phrase, s := range map[string]record.Set{
		"add aws-weight":              routed(set("web", record.A, "192.0.2.1"), "blue", record.Routing{}),
		"remove set-identifier":       routed(set("sub", record.NS, "ns.example.net."), "blue", record.Routing{Policy: record.Weighted}),
		"give addresses, or use":      routed(set("web", record.CNAME, "x.example.net."), "blue", record.Routing{Policy: record.MultiValue}),
		"cannot be delegated":         set("*", record.NS, "ns.example.net."),
		"shorten it":                  set("web", record.TXT, strings.Repeat(`"0123456789" `, 400)),
		"remove the alias annotation": aliasTo("web", "lb.example.net."),
		"the apex cannot be a CNAME":  aliasTo("@", "lb.example.net."),
	} {
		if err := can.Check(s); err == nil || !strings.Contains(err.Error(), phrase) {
			t.Errorf("%v: got %v, want %q", s, err, phrase)
		}
	}
}
