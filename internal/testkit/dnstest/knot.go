package dnstest

import (
	"context"
	"testing"

	"github.com/zonesmith/zonesmith/internal/testkit/needs"
)

// knotBase is what a primary and a secondary have in common.
const knotBase = `
server:
  rundir: "{{.Dir}}"
  listen: 127.0.0.1@{{.Port}}
  udp-workers: 1
  tcp-workers: 1
  background-workers: 1
log:
- target: stderr
  any: info
database:
  storage: "{{.Dir}}"
key:
- id: {{.Admin.Name}}
  algorithm: {{.Admin.Algorithm}}
  secret: {{.Admin.Secret}}
- id: {{.Key.Name}}
  algorithm: {{.Key.Algorithm}}
  secret: {{.Key.Secret}}
`

const knotConf = knotBase + `
acl:
- id: transfer
  key: [{{.Admin.Name}}{{if not .RefuseTransfers}}, {{.Key.Name}}{{end}}]
  action: transfer
- id: update
  key: [{{.Admin.Name}}{{if not .RefuseUpdates}}, {{.Key.Name}}{{end}}]
  action: update
template:
- id: default
  storage: "{{.Dir}}"
  acl: [transfer, update]
  zonefile-sync: -1
  dnssec-signing: {{.Signed}}
zone:
{{- range $zone, $_ := .Zones}}
- domain: "{{$zone}}"
  file: "{{zoneFile $zone}}"
{{- end}}
`

// Knot returns Knot DNS, or ends the test if it is not installed.
func Knot(t testing.TB) Program {
	t.Helper()
	knotd := needs.Program(t, "knotd", "apt install knot")
	return Program{Name: "Knot", configure: func(_ context.Context, s *Server) ([]string, error) {
		return []string{knotd, "--config", s.path("knot.conf")}, s.render("knot.conf", knotConf)
	}}
}
