package dnstest

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"testing"

	"github.com/zonesmith/zonesmith/internal/testkit/needs"
)

const pdnsSchema = "/usr/share/pdns-backend-sqlite3/schema/schema.sqlite3.sql"

const pdnsConf = `
launch=gsqlite3
gsqlite3-database={{.Dir}}/pdns.db
gsqlite3-dnssec=yes
gsqlite3-pragma-synchronous=0
local-address=127.0.0.1
local-port={{.Port}}
socket-dir={{.Dir}}
disable-syslog=yes
distributor-threads=1
security-poll-suffix=
allow-axfr-ips=
dnsupdate=yes
forward-dnsupdate=no
{{if .HideVersion}}version-string=anonymous{{end}}
{{if .API}}
api=yes
api-key={{.Key.Secret}}
webserver-address=127.0.0.1
webserver-port={{.APIPort}}
webserver-allow-from=127.0.0.1
cache-ttl=0
query-cache-ttl=0
negquery-cache-ttl=0
expand-alias=yes
resolver=127.0.0.1:{{.Port}}
{{end}}
`

const pdnsAccess = `
DELETE FROM tsigkeys;
INSERT INTO tsigkeys (name, algorithm, secret) VALUES
	('{{.Admin.Name}}', '{{.Admin.Algorithm}}', '{{.Admin.Secret}}'),
	('{{.Key.Name}}', '{{.Key.Algorithm}}', '{{.Key.Secret}}');
DELETE FROM domainmetadata WHERE kind LIKE 'TSIG-%';
INSERT INTO domainmetadata (domain_id, kind, content) SELECT id, column1, column2 FROM domains, (VALUES
	{{if not .RefuseTransfers}}('TSIG-ALLOW-AXFR', '{{.Key.Name}}'),{{end}}
	{{if not .RefuseUpdates}}('TSIG-ALLOW-DNSUPDATE', '{{.Key.Name}}'),{{end}}
	('TSIG-ALLOW-AXFR', '{{.Admin.Name}}'),
	('TSIG-ALLOW-DNSUPDATE', '{{.Admin.Name}}'));
`

// PowerDNS returns the PowerDNS Authoritative Server with its records in
// SQLite, or ends the test if that is not installed.
func PowerDNS(t testing.TB) Program {
	t.Helper()
	const install = "apt install pdns-server pdns-backend-sqlite3 sqlite3"
	p := powerDNS{
		server:   needs.Program(t, "pdns_server", install),
		pdnsutil: needs.Program(t, "pdnsutil", install),
		sqlite:   needs.Program(t, "sqlite3", install),
	}
	if _, err := os.Stat(pdnsSchema); err != nil {
		// The package has no program of its own, so this ends the test.
		needs.Program(t, "pdns-backend-sqlite3", install)
	}
	return Program{Name: "PowerDNS", configure: p.configure}
}

// powerDNS holds the paths of its programs.
type powerDNS struct{ server, pdnsutil, sqlite string }

func (p powerDNS) configure(ctx context.Context, s *Server) ([]string, error) {
	if s.options.API && !s.APIAddr.IsValid() {
		var err error
		if s.APIAddr, err = s.ports.Reserve(); err != nil {
			return nil, err
		}
	}
	if err := errors.Join(s.render("pdns.conf", pdnsConf), s.render("access.sql", pdnsAccess)); err != nil {
		return nil, err
	}
	var steps [][]string
	if _, err := os.Stat(s.path("pdns.db")); err != nil {
		steps = append(steps, p.runSQL(pdnsSchema))
		for zone := range s.options.Zones {
			steps = append(steps, []string{p.pdnsutil, "--config-dir=.", "load-zone", string(zone), zoneFile(zone)})
			if s.options.Signed {
				steps = append(steps, []string{p.pdnsutil, "--config-dir=.", "secure-zone", string(zone)})
			}
		}
		steps = append(steps, []string{p.pdnsutil, "--config-dir=.", "rectify-all-zones"})
	}
	for _, step := range append(steps, p.runSQL("access.sql")) {
		cmd := exec.CommandContext(ctx, step[0], step[1:]...)
		cmd.Dir = s.dir
		if out, err := cmd.CombinedOutput(); err != nil {
			return nil, fmt.Errorf("%s: %w: %s", cmd, err, out)
		}
	}
	return []string{p.server, "--config-dir=" + s.dir}, nil
}

func (p powerDNS) runSQL(file string) []string {
	return []string{p.sqlite, "-bail", "pdns.db", "PRAGMA synchronous = 0", ".read " + file}
}
