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
