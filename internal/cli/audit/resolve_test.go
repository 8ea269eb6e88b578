package audit

import (
	"fmt"
	"net"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/zonesmith/zonesmith/internal/cli/plan"
	"github.com/zonesmith/zonesmith/internal/core/policy"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/core/zoneset"
	"github.com/zonesmith/zonesmith/internal/testkit/dnstest"
)

// outside audits example.com, which has records such as "www CNAME lb.example.net.".
func outside(t *testing.T, r Resolver, records ...string) (lines []string) {
	var sets []record.Set
	for _, line := range records {
		fields := strings.SplitN(line, " ", 3)
		sets = append(sets, record.Set{Name: record.Name(fields[0] + ".example.com"), Type: record.Type(fields[1]), Targets: []record.Target{{Value: fields[2]}}})
	}
	zones := []zoneset.Zone{{Zone: policy.Zone{Name: "z", Domain: "example.com"}}}
	var report Report
	report.Add(r.Outside(t.Context(), zones, plan.Snapshots{"z": {Sets: sets}})...)
	for _, f := range report.Findings {
		label, _ := f.Name.Cut()
		lines = append(lines, strings.TrimSpace(fmt.Sprint(label, " ", f.Problem, " ", f.Risk)))
	}
	return lines
}

func TestOutsideTargetsAreRankedByWhatAResolverSays(t *testing.T) {
	options := dnstest.Options{Zones: map[record.Name]string{
		"example.com":        "lame NS gone.example.net.\nkid NS up.example.net.",
		"kid.example.com":    "",
		"example.net":        "ns A 127.0.0.1\nup A 127.0.0.1\ntext TXT hi\nchain CNAME old.cloudapp.azure.com.",
		"cloudapp.azure.com": "",
		"amazonaws.com":      "",
		"org":                "",
	}}
	bind := dnstest.BIND(t).Run(t, options)
	unbound := dnstest.Unbound(t, bind).Run(t, options)

	got := outside(t, Resolver{unbound.Addr, time.Minute},
		"fine CNAME up.example.net.", "nodata CNAME text.example.net.", "inside CNAME none.example.com.", "nomail MX 0 .",
		"azure CNAME shop.cloudapp.azure.com.", "chain CNAME chain.example.net.", "expired MX 10 mail.example.org.",
		"plain SRV 0 0 443 gone.example.net.", "elb CNAME a1.us-west-2.elb.amazonaws.com.",
		"lame NS gone.example.net.", "kid NS up.example.net.", "below CNAME none.kid.example.com.", "refused CNAME a.example.edu.")
	want := []string{
		"azure Missing High", "chain Missing High", "expired Missing High", "lame Lame High",
		"below Missing Medium", "lame Missing Medium", "plain Missing Medium", "elb Missing Low", "refused Unknown",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("through Unbound (-want +got):\n%s", diff)
	}

	got = outside(t, Resolver{bind.Addr, time.Minute}, "lame NS up.example.net.", "refused CNAME a.example.edu.")
	if diff := cmp.Diff([]string{"lame Unknown", "refused Unknown"}, got); diff != "" {
		t.Errorf("of a server that does not recurse (-want +got):\n%s", diff)
	}
}

func TestATimeOutIsUnknown(t *testing.T) {
	silent, err := net.ListenPacket("udp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = silent.Close() })
	got := outside(t, Resolver{netip.MustParseAddrPort(silent.LocalAddr().String()), time.Millisecond}, "azure CNAME shop.cloudapp.azure.com.", "sub NS ns.example.com.")
	if diff := cmp.Diff([]string{"azure Unknown", "sub Unknown"}, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
