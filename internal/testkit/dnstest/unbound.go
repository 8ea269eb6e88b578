package dnstest

import (
	"context"
	"fmt"
	"testing"

	"github.com/zonesmith/zonesmith/internal/testkit/needs"
)

// unboundConf cannot reach beyond loopback: that is where its queries come from, and
// the root is a stub that is never primed. It sends from ephemeral ports only, and so takes
// none that is reserved for another server.
const unboundConf = `
server:
  directory: "{{.Dir}}"
  chroot: ""
  username: ""
  pidfile: ""
  use-syslog: no
  verbosity: 1
  interface: 127.0.0.1
  port: {{.Port}}
  outgoing-interface: 127.0.0.1
  outgoing-port-avoid: 0-32767
  do-ip6: no
  do-not-query-localhost: no
  module-config: "{{if .TrustAnchors}}validator {{end}}iterator"
{{- range .TrustAnchors}}
  trust-anchor: "{{.}}"
{{- end}}
  use-caps-for-id: yes
  qname-minimisation-strict: yes
{{- range $zone, $_ := .Zones}}
  local-zone: "{{$zone}}." nodefault
{{- end}}
stub-zone:
  name: "."
  stub-addr: %[1]s@%[2]d
{{- range $zone, $_ := .Zones}}
stub-zone:
  name: "{{$zone}}"
  stub-addr: %[1]s@%[2]d
{{- end}}
`

// Unbound returns a resolver that starts from the parent's server for the Zones, or
// ends the test if it is not installed. Like any resolver, it follows a delegation to
// port 53. It has no Edit or Dump.
func Unbound(t testing.TB, parent *Server) Program {
	t.Helper()
	unbound := needs.Program(t, "unbound", "apt install unbound")
	conf := fmt.Sprintf(unboundConf, parent.Addr.Addr(), parent.Addr.Port())
	return Program{Name: "Unbound", keyless: true, configure: func(_ context.Context, s *Server) ([]string, error) {
		return []string{unbound, "-d", "-c", s.path("unbound.conf")}, s.render("unbound.conf", conf)
	}}
}
