package dnstest

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"net"
	"os"
	"testing"
	"time"

	"github.com/zonesmith/zonesmith/internal/testkit/needs"
)

// namedBase is what a primary and a secondary have in common.
const namedBase = `
{{if .TLS}}tls own { cert-file "{{.Dir}}/tls.crt"; key-file "{{.Dir}}/tls.key"; };{{end}}
options {
	directory "{{.Dir}}";
	pid-file none;
	session-keyfile none;
	listen-on port {{.Port}} { 127.0.0.1; };
	{{if .TLS}}listen-on port {{.TLSPort}} tls own { 127.0.0.1; };{{end}}
	listen-on-v6 { none; };
	{{if .Keytab}}tkey-gssapi-keytab "{{.Keytab}}";{{end}}
	recursion no;
	notify no;
	dnssec-validation no;
};
controls { };
key "{{.Admin.Name}}" { algorithm {{.Admin.Algorithm}}; secret "{{.Admin.Secret}}"; };
key "{{.Key.Name}}" { algorithm {{.Key.Algorithm}}; secret "{{.Key.Secret}}"; };
`

const namedConf = namedBase + `
{{range $zone, $_ := .Zones}}
zone "{{$zone}}" {
	type primary;
	file "{{zoneFile $zone}}";
	{{if $.Keytab}}
	allow-transfer { 127.0.0.1; };
	update-policy { grant "{{$.Admin.Name}}" zonesub ANY; grant "zonesmith@EXAMPLE.COM" zonesub ANY; };
	{{else}}
	allow-transfer { key "{{$.Admin.Name}}"; {{if not $.RefuseTransfers}}key "{{$.Key.Name}}";{{end}} };
	allow-update { key "{{$.Admin.Name}}"; {{if not $.RefuseUpdates}}key "{{$.Key.Name}}";{{end}} };
	{{end}}
	{{if $.Signed}}dnssec-policy default;{{end}}
};
{{end}}`

// BIND returns BIND 9, or ends the test if it is not installed.
func BIND(t testing.TB) Program {
	t.Helper()
	return BINDAt(needs.Program(t, "named", "apt install bind9"))
}

// BINDAt returns the BIND 9 at a path, for a caller that is no test.
func BINDAt(named string) Program {
	return Program{Name: "BIND", configure: func(_ context.Context, s *Server) ([]string, error) {
		if s.options.TLS && !s.TLSAddr.IsValid() {
			if err := s.prepareTLS(); err != nil {
				return nil, err
			}
		}
		return []string{named, "-g", "-4", "-n", "1", "-c", s.path("named.conf")}, s.render("named.conf", namedConf)
	}}
}

// prepareTLS picks the port and writes the certificate.
func (s *Server) prepareTLS() (err error) {
	if s.TLSAddr, err = s.ports.Reserve(); err != nil {
		return err
	}
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return err
	}
	keyDER, err := x509.MarshalPKCS8PrivateKey(key)
	if err != nil {
		return err
	}
	cert := &x509.Certificate{IPAddresses: []net.IP{s.TLSAddr.Addr().AsSlice()}, NotAfter: time.Now().AddDate(0, 0, 1)}
	cert.Subject.CommonName = "dnstest"
	certDER, err := x509.CreateCertificate(rand.Reader, cert, cert, key.Public(), key)
	if err != nil {
		return err
	}
	s.Certificate = pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certDER})
	return errors.Join(
		os.WriteFile(s.path("tls.crt"), s.Certificate, 0o600),
		os.WriteFile(s.path("tls.key"), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: keyDER}), 0o600),
	)
}
