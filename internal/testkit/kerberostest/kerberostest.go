// Package kerberostest runs a Kerberos realm for tests: MIT's KDC on loopback, or a Samba domain
// controller in a network namespace of the test's own.
package kerberostest

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/zonesmith/zonesmith/internal/testkit/loopback"
	"github.com/zonesmith/zonesmith/internal/testkit/needs"
	"github.com/zonesmith/zonesmith/internal/testkit/subprocess"
)

// The realm, and the account that may update its DNS.
const (
	Realm    = "EXAMPLE.COM"
	Username = "zonesmith"
	Password = "p&ss w=rd+1A"
	// Service is the DNS server's principal.
	Service = "DNS/dc.example.com"
)

// Server is a running KDC.
type Server struct {
	// KDC is its address.
	KDC string
	// Keytab has the keys of Username.
	Keytab []byte

	t   testing.TB
	dir string
	env []string
}

func newServer(t testing.TB) *Server {
	// A test's own directory can be too long a path for a socket.
	dir, err := os.MkdirTemp("", "kerberos")
	s := &Server{t: t, dir: dir}
	s.check(err)
	t.Cleanup(func() { s.check(os.RemoveAll(dir)) })
	return s
}

// Path returns that of one of the server's files.
func (s *Server) Path(name string) string { return filepath.Join(s.dir, name) }

// Read returns one of the server's files. The KDC logs to "log".
func (s *Server) Read(name string) []byte {
	data, err := os.ReadFile(s.Path(name))
	s.check(err)
	return data
}

func (s *Server) check(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *Server) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Env = append(os.Environ(), s.env...)
	return cmd
}

func (s *Server) run(program string, args ...string) {
	s.t.Helper()
	if out, err := s.command(program, args...).CombinedOutput(); err != nil {
		s.t.Fatalf("%s: %v\n%s", program, err, out)
	}
}

// start runs a program until the test ends, and waits until it listens at the addresses.
func (s *Server) start(cmd *exec.Cmd, addresses ...string) {
	process, err := subprocess.Start(cmd, s.Path("log"))
	s.check(err)
	s.t.Cleanup(process.Kill)
	for _, address := range addresses {
		if wait.PollUntilContextTimeout(s.t.Context(), 10*time.Millisecond, time.Minute, true, func(context.Context) (bool, error) {
			conn, err := net.Dial("tcp", address)
			return err == nil && conn.Close() == nil, nil
		}) != nil {
			s.t.Fatalf("nothing listens at %s:\n%s", address, s.Read("log"))
		}
	}
}

// MIT starts a KDC that locks Username at its third failure. The file dns.keytab has the keys of Service.
func MIT(t testing.TB) *Server {
	const install = "apt install krb5-kdc krb5-admin-server"
	kdc, create, admin := needs.Program(t, "krb5kdc", install), needs.Program(t, "kdb5_util", install), needs.Program(t, "kadmin.local", install)
	s := newServer(t)
	s.KDC = loopback.Reserve(t).String()
	s.check(os.WriteFile(s.Path("krb5.conf"), fmt.Appendf(nil, `[libdefaults]
default_realm = %[1]s
dns_lookup_kdc = false
[realms]
%[1]s = {
  kdc_listen = %[2]s
  kdc_tcp_listen = %[2]s
  database_name = %[3]s/principals
  key_stash_file = %[3]s/stash
}
[logging]
kdc = STDERR
`, Realm, s.KDC, s.dir), 0o600))
	s.env = []string{"KRB5_CONFIG=" + s.Path("krb5.conf"), "KRB5_KDC_PROFILE=" + os.DevNull}
	s.run(create, "create", "-s", "-P", Password)
	s.run(admin, "addpol", "-maxfailure", "3", "strict")
	s.run(admin, "addprinc", "-pw", Password, "+requires_preauth", "-policy", "strict", Username)
	s.run(admin, "addprinc", "-randkey", Service)
	s.run(admin, "ktadd", "-k", s.Path("dns.keytab"), Service)
	s.run(admin, "ktadd", "-norandkey", "-k", s.Path("user.keytab"), Username)
	s.Keytab = s.Read("user.keytab")
	s.start(s.command(kdc, "-n"), s.KDC)
	return s
}
