package zonefile

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/testkit/needs"
)

func set(name record.Name, t record.Type, value string) record.Set {
	return record.Set{Name: name, Type: t, TTL: 60, Targets: []record.Target{{Value: value}}}
}

func TestBINDLoadsAnExport(t *testing.T) {
	check := needs.Program(t, "named-checkzone", "apt install bind9-utils")
	want := record.Sort([]record.Set{
		set("example.com", record.MX, "10 mail.example.net."),
		set("*.example.com", record.A, "192.0.2.1"),
		set("text.example.com", record.TXT, `"a\010$INCLUDE x; \"b\" \027[2J"`),
		set("web.example.com", record.CNAME, "a.example.net."),
	})
	sets := slices.Clone(want)
	sets[0].Owner.Holder = record.Object{Kind: "Service", Name: "x\nsmuggled A 192.0.2.66"}
	second, alias := set("web.example.com", record.CNAME, "b.example.net."), set("example.com", record.A, "lb.example.net.")
	second.ID, alias.Alias = "b\nsmuggled A 192.0.2.66", true
	sets = append(sets, second, alias, record.Set{Name: "gone.example.com", Type: record.A})

	for _, servers := range [][]record.Name{nil, {"ns.example.net"}, {"lame.example.com"}} {
		text := Format("example.com", sets, servers)
		file := filepath.Join(t.TempDir(), "zone")
		if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		// "local" keeps it from looking other hosts up.
		if out, err := exec.CommandContext(t.Context(), check, "-i", "local", "example.com", file).CombinedOutput(); err != nil {
			t.Errorf("%v: %s\n%s", err, out, text)
		}
		zone, err := Parse("export", text, "")
		if err != nil {
			t.Fatal(err)
		}
		got := slices.DeleteFunc(zone.Sets, func(s record.Set) bool { return s.Type == record.SOA || s.Type == record.NS })
		if !record.Equal(want, got) {
			t.Errorf("read back (-want +got):\n%s", cmp.Diff(want, got))
		}
		if !strings.Contains(text, "as an alias") || !strings.Contains(text, "routing policy") {
			t.Errorf("what was left out is not named:\n%s", text)
		}
	}
}

func TestGenerateIsBounded(t *testing.T) {
	_, err := Parse("big", strings.Repeat("$GENERATE 1-65000 n$ 60 A 192.0.2.1\n", 10_000), "example.com")
	if err == nil || !strings.Contains(err.Error(), "more than") {
		t.Errorf("got %v, want a refusal", err)
	}
}

func TestAClasslessZoneGoesOutAndComesIn(t *testing.T) {
	const domain = "0/25.2.0.192.in-addr.arpa"
	text := Format(domain, []record.Set{set("10."+domain, record.PTR, "web.example.com.")}, nil)
	file := filepath.Join(t.TempDir(), "zone")
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	check := needs.Program(t, "named-checkzone", "apt install bind9-utils")
	if out, err := exec.CommandContext(t.Context(), check, "-i", "local", "-k", "fail", domain, file).CombinedOutput(); err != nil {
		t.Errorf("%v: %s\n%s", err, out, text)
	}
	zone, err := Parse("export", text, "")
	if err != nil {
		t.Fatal(err)
	}
	if objects, _ := zone.DNSNames("dns"); len(objects) != 1 || objects[0].Spec.Hostnames[0] != "10."+domain ||
		!strings.HasPrefix(objects[0].Name, "10-0-25-2-0-192-in-addr-arpa-") {
		t.Errorf("imported %+v", objects)
	}
}

func TestImportTakesWhatAServerAnswersWith(t *testing.T) {
	digest := strings.Repeat("ab", 32)
	zone, err := Parse("zone", `
@ DS 1 13 2 `+digest+`
_443._tcp TLSA 3 1 1 `+digest+`
sip NAPTR 10 50 "s" "SIP+D2T" "" _sip._tcp
old DNAME example.net.
old MX 10 mx.example.net.
hidden.old A 192.0.2.1
child NS ns.child
child DS 1 13 2 `+digest+`
child TXT hidden
ns.child A 192.0.2.53
ns.child TXT hidden
www.child A 192.0.2.2
lone DS 1 13 2 `+digest, "example.com")
	if err != nil {
		t.Fatal(err)
	}
	// An export in between must change nothing.
	if zone, err = Parse("export", Format(zone.Domain, zone.Sets, nil), ""); err != nil {
		t.Fatal(err)
	}
	objects, _ := zone.DNSNames("dns")
	var got []string
	for _, obj := range objects {
		for _, records := range obj.Spec.Records {
			got = append(got, strings.TrimSuffix(obj.Spec.Hostnames[0], ".example.com")+" "+string(records.Type))
		}
	}
	if diff := cmp.Diff([]string{"_443._tcp TLSA", "child DS", "child NS", "ns.child A", "old DNAME", "old MX", "sip NAPTR"}, got); diff != "" {
		t.Errorf("imported (-want +got):\n%s", diff)
	}
}
