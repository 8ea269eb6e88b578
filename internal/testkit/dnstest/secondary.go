package dnstest

import (
	"context"
	"fmt"
	"net/netip"
	"os/exec"
	"testing"

	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/testkit/needs"
)

// The primary's address and port are filled in before these are rendered.
const (
	namedSecondaryConf = namedBase + `
{{range $zone, $_ := .Zones}}
zone "{{$zone}}" {
	type secondary;
	file "{{$zone}}.copy";
	primaries { %s port %d key "{{$.Key.Name}}"; };
	allow-notify { key "{{$.Key.Name}}"; };
	allow-transfer { key "{{$.Admin.Name}}"; };
};
{{end}}`

	knotSecondaryConf = knotBase + `
remote:
- id: primary
  address: %s@%d
  key: {{.Key.Name}}
acl:
- id: transfer
  key: {{.Admin.Name}}
  action: transfer
- id: notify
  key: {{.Key.Name}}
  action: notify
zone:
{{- range $zone, $_ := .Zones}}
- domain: {{$zone}}
  storage: "{{$.Dir}}"
  file: {{$zone}}.copy
  master: primary
  acl: [transfer, notify]
{{- end}}
`
)

// knotCopies has Knot start with no zone file, as a new secondary does.
const knotCopies = `
template:
- id: default
  storage: "{{.Dir}}"
  file: "%s.copy"
`

// BINDSecondary returns BIND 9 as a secondary, or ends the test if it is not
// installed. It takes the records of its Zones from the primary, signs with the Key,
// and has started once it has them.
func BINDSecondary(t testing.TB, primary netip.AddrPort) Program {
	t.Helper()
	named := needs.Program(t, "named", "apt install bind9")
	conf := following(t, namedSecondaryConf, primary)
	return Program{Name: "BIND", configure: func(_ context.Context, s *Server) ([]string, error) {
		return []string{named, "-g", "-4", "-n", "1", "-c", s.path("named.conf")}, s.render("named.conf", conf)
	}}
}

// KnotSecondary is BINDSecondary for Knot DNS.
func KnotSecondary(t testing.TB, primary netip.AddrPort) Program {
	t.Helper()
	knotd := needs.Program(t, "knotd", "apt install knot")
	conf := following(t, knotSecondaryConf, primary)
	return Program{Name: "Knot", configure: func(_ context.Context, s *Server) ([]string, error) {
		return []string{knotd, "--config", s.path("knot.conf")}, s.render("knot.conf", conf)
	}}
}

// KnotWith returns Knot DNS with further sections of configuration, such as a guide's. They must
// define the Zones, and name no address beyond loopback. It has no Edit or Dump.
func KnotWith(t testing.TB, sections string) Program {
	t.Helper()
	knotd := needs.Program(t, "knotd", "apt install knot")
	conf := knotBase + knotCopies + sections
	return Program{Name: "Knot", keyless: true, configure: func(_ context.Context, s *Server) ([]string, error) {
		return []string{knotd, "--config", s.path("knot.conf")}, s.render("knot.conf", conf)
	}}
}

// DS returns the DS records of a zone that Knot signs, as keymgr prints them.
func (s *Server) DS(t testing.TB, zone record.Name) string {
	t.Helper()
	keymgr := needs.Program(t, "keymgr", "apt install knot")
	output, err := exec.CommandContext(t.Context(), keymgr, "--config", s.path("knot.conf"), string(zone), "ds").CombinedOutput()
	if err != nil {
		t.Fatalf("keymgr: %v: %s", err, output)
	}
	return string(output)
}

func following(t testing.TB, conf string, primary netip.AddrPort) string {
	t.Helper()
	if !primary.Addr().IsLoopback() {
		t.Fatalf("tests follow only primaries on loopback, not %s", primary)
	}
	return fmt.Sprintf(conf, primary.Addr(), primary.Port())
}
