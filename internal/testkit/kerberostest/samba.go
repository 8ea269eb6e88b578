package kerberostest

import (
	"bytes"
	"os"
	"os/exec"
	"testing"

	"k8s.io/client-go/util/cert"

	"github.com/zonesmith/zonesmith/internal/testkit/needs"
)

const (
	installSamba = "apt install samba samba-ad-provision samba-dsdb-modules samba-vfs-modules iproute2"
	// insideEnv is set for the test's second run.
	insideEnv = "KERBEROSTEST_IN_NAMESPACE"
)

// InNamespace reports whether a top-level test runs in a network namespace of its own, which Samba
// needs for its fixed ports. If not, it runs the test again in one, and the caller returns.
func InNamespace(t *testing.T) bool {
	needs.Program(t, "samba-tool", installSamba)
	ip, unshare := needs.Program(t, "ip", installSamba), needs.Program(t, "unshare", "apt install util-linux")
	if os.Getenv(insideEnv) != "" {
		(&Server{t: t}).run(ip, "link", "set", "lo", "up")
		return true
	}
	needs.Root(t, "a Samba domain controller")
	// With a PID namespace, all of Samba's processes end with the test.
	cmd := exec.CommandContext(t.Context(), unshare, "--net", "--pid", "--kill-child", os.Args[0], "-test.run=^"+t.Name()+"$", "-test.timeout=10m", "-test.v")
	cmd.Env = append(os.Environ(), insideEnv+"=true")
	if out, err := cmd.CombinedOutput(); err != nil || !bytes.Contains(out, []byte("--- PASS: "+t.Name()+" ")) {
		t.Fatalf("in the namespace: %v\n%s", err, out)
	}
	return false
}

// Samba starts the domain controller of example.com on 127.0.0.1, with closed zone transfers. The
// file private/tls/ca.pem has the CA of its LDAP server, dc.example.com. Call InNamespace first.
func Samba(t *testing.T) *Server {
	s := newServer(t)
	s.KDC = "127.0.0.1:88"
	s.check(os.Mkdir(s.Path("etc"), 0o700))
	s.check(os.WriteFile(s.Path("etc/smb.conf"), nil, 0o600))
	s.check(os.MkdirAll(s.Path("private/tls"), 0o700))
	s.writeCertificate()
	provision := []string{
		"domain", "provision", "--realm=" + Realm, "--domain=EXAMPLE", "--host-name=dc", "--host-ip=127.0.0.1", "--server-role=dc",
		"--dns-backend=SAMBA_INTERNAL", "--adminpass=" + Password, "--targetdir=" + s.dir,
	}
	for _, option := range []string{
		"interfaces = 127.0.0.1/8", "bind interfaces only = yes", "server services = ldap kdc dns", "dns forwarder = ",
		"vfs objects = dfs_samba4 acl_xattr xattr_tdb", "ldap server require strong auth = allow_sasl_over_tls",
		"pid directory = " + s.dir, "ncalrpc dir = " + s.Path("ncalrpc"), "log file = " + s.Path("log"), "ldb:nosync = true",
	} {
		provision = append(provision, "--option="+option)
	}
	s.Tool(provision...)
	s.Tool("user", "create", Username, Password)
	// The apex is the controller's own, and a running controller would have registered its services.
	s.Tool("dsacl", "set", "--objectdn=DC=@,DC=example.com,CN=MicrosoftDNS,DC=DomainDnsZones,DC=example,DC=com", "--sddl=(A;;RPWP;;;AU)")
	s.Tool("spn", "add", "ldap/dc.example.com", "DC$")
	s.Tool("domain", "exportkeytab", s.Path("user.keytab"), "--principal="+Username)
	s.Keytab = s.Read("user.keytab")
	s.start(s.command(needs.Program(t, "samba", installSamba), "-i", "-M", "single", "-s", s.Path("etc/smb.conf")), s.KDC, "127.0.0.1:53", "127.0.0.1:636")
	return s
}

// Tool runs samba-tool on the controller's database.
func (s *Server) Tool(args ...string) {
	s.t.Helper()
	s.run("samba-tool", append(args, "-s", s.Path("etc/smb.conf"))...)
}

// writeCertificate replaces the one that Samba would make, which has no subject alternative name.
func (s *Server) writeCertificate() {
	certificate, key, err := cert.GenerateSelfSignedCertKey("dc.example.com", nil, nil)
	s.check(err)
	for name, data := range map[string][]byte{"ca": certificate, "cert": certificate, "key": key} {
		s.check(os.WriteFile(s.Path("private/tls/"+name+".pem"), data, 0o600))
	}
}
