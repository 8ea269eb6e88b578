package migrate

import (
	"fmt"
	"slices"
	"testing"
)

func TestCreatePTRIsSetOnTheReverseZonesAlone(t *testing.T) {
	const reverse, off, on = "--rfc2136-zone=2.0.192.in-addr.arpa ", "false [A AAAA CNAME]", "true [A AAAA CNAME PTR]"
	for _, c := range []struct {
		flags, reverseZone string
		fate               Fate
	}{
		{reverse + "--create-ptr", on, Differs},
		{reverse + "--rfc2136-create-ptr", on, Differs},
		{reverse + "--create-ptr=false", off, Unneeded},
		{"--create-ptr", "", Unsupported},
	} {
		result, text, err := translateAll(Config{}, installation("dns", rfc2136+c.flags))
		if err != nil {
			t.Fatalf("%s: %v", c.flags, err)
		}
		zones := map[string]string{}
		for _, z := range result.Zones {
			zones[z.Spec.Domain] = fmt.Sprint(z.Spec.DerivePTR, z.Spec.Allow[0].RecordTypes)
		}
		reported := slices.ContainsFunc(result.Findings, func(f Finding) bool {
			return (f.Flag == "--create-ptr" || f.Flag == "--rfc2136-create-ptr") && f.Fate == c.fate
		})
		if zones["example.com"] != off || zones["2.0.192.in-addr.arpa"] != c.reverseZone || !reported {
			t.Errorf("%s: want the reverse zone %q and the fate %s, got %s", c.flags, c.reverseZone, c.fate, text)
		}
	}
}
