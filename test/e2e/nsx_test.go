package e2e

import (
	"context"
	"encoding/base64"
	"fmt"
	"net"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/miekg/dns"
	"github.com/rogpeppe/go-internal/txtar"
	"sigs.k8s.io/yaml"

	"github.com/zonesmith/zonesmith/internal/backend/nsx/nsxtest"
	"github.com/zonesmith/zonesmith/internal/testkit/loopback"
	"github.com/zonesmith/zonesmith/internal/testkit/sandbox"
	"github.com/zonesmith/zonesmith/test/rig"
)

// installOperatorKinds adds as much of nsx-operator's CRDs as Zonesmith needs.
func installOperatorKinds(ctx context.Context, cluster *sandbox.Cluster) error {
	crds, err := os.ReadFile("testdata/nsx-operator-crds.yaml")
	if err != nil {
		return err
	}
	return cluster.Apply(ctx, crds)
}

// scriptFiles lists the scripts, and the main scenario once more for each file in
// testdata/scenario, whose steps take the place of its zone and its "start".
func scriptFiles(t *testing.T) []string {
	check := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	files, err := filepath.Glob("testdata/*.txtar")
	check(err)
	setups, err := filepath.Glob("testdata/scenario/*.txtar")
	check(err)
	scenario, err := txtar.ParseFile("testdata/scenario.txtar")
	check(err)
	before, after, found := strings.Cut(strings.Replace(string(scenario.Comment), "apply zone.yaml\n", "", 1), "\nstart\n")
	if !found {
		t.Fatal(`the scenario has no line "start"`)
	}
	for _, file := range setups {
		script, err := txtar.ParseFile(file)
		check(err)
		script.Comment = fmt.Appendf(nil, "%s\n%s%s", before, script.Comment, after)
		files = append(files, filepath.Join(t.TempDir(), "scenario-"+filepath.Base(file)))
		check(os.WriteFile(files[len(files)-1], txtar.Format(script), 0o600))
	}
	return files
}

// nsxServer is the stand-in for NSX, with two managers and a name server.
type nsxServer struct {
	*nsxtest.NSX
	first    nsxtest.Manager
	operator *nsxOperator
}

func (s *script) nsxCommand(args []string) error {
	args = s.parse(nil, args, 1, many)
	verb, args := args[0], args[1:]
	if (s.nsx == nil) != (verb == "start") {
		s.Fatalf(`a script has one NSX, and "nsx start" comes first`)
	}
	switch verb {
	case "start":
		return s.startNSX(slices.Contains(args, "twins"))
	case "operator":
		return s.nsxOperatorCommand(args)
	case "zone":
		args = s.parse(nil, args, 2, 2)
		s.nsx.AddZone(args[0], args[1])
	case "plant":
		var records []nsxtest.Record
		s.Check(yaml.UnmarshalStrict([]byte(s.ReadFile(s.parse(nil, args, 1, 1)[0])), &records))
		for _, r := range records {
			r.ZonePath = s.Getenv("ZONES") + "/" + r.ZonePath
			s.nsx.Plant(r)
		}
	case "remove":
		for _, r := range s.nsx.Records() {
			if slices.Contains(args, r.Name) {
				s.nsx.Remove(r)
			}
		}
	case "fail":
		s.nsx.Intercept(func(r *http.Request) *nsxtest.Error {
			if slices.Contains(args, r.URL.Query().Get("zone_path")) || slices.Contains(args, strings.TrimPrefix(r.URL.Path, "/policy/api/v1")) {
				return &nsxtest.Error{Status: http.StatusInternalServerError, Code: 100, Message: "General error."}
			}
			return nil
		})
	case "expire":
		s.nsx.ExpireSessions()
	case "stop":
		s.nsx.first.Close()
	case "writes":
		if got := strconv.Itoa(s.nsx.Writes()); got != s.parse(nil, args, 1, 1)[0] {
			return fmt.Errorf("there were %s writes", got)
		}
	case "holds":
		return s.nsxHolds(args)
	default:
		return fmt.Errorf("unknown verb %q: see doc.go", verb)
	}
	return nil
}

func (s *script) startNSX(twins bool) error {
	n := nsxtest.New(nsxtest.Options{Exclusive: !twins, Lingering: true, ShortPages: 3})
	s.nsx = &nsxServer{NSX: n, first: n.StartManager(s.t)}
	s.Setenv("NSX", s.nsx.first.URL)
	s.Setenv("NSX_2", n.StartManager(s.t).URL)
	s.Setenv("ZONES", "/orgs/default/projects/p/dns-services/default/zones")

	address := loopback.Reserve(s.t).String()
	s.Setenv("NSX_DNS", address)
	udp, err := net.ListenPacket("udp", address)
	s.Check(err)
	tcp, err := net.Listen("tcp", address)
	s.Check(err)
	// Both serve until their sockets are closed.
	go func() { _ = dns.ActivateAndServe(nil, udp, s.nsx) }()
	go func() { _ = dns.ActivateAndServe(tcp, nil, s.nsx) }()
	s.t.Cleanup(func() { _, _ = udp.Close(), tcp.Close() })

	return s.cluster.Apply(s.ctx, fmt.Appendf(nil, `
apiVersion: v1
kind: Secret
metadata: {name: nsx, namespace: %s}
data: {ca.crt: %s}
stringData: {username: %q, password: %q}`,
		rig.SystemNamespace, base64.StdEncoding.EncodeToString(s.nsx.first.CA()), nsxtest.Username, nsxtest.Password+"\n"))
}

func (s *script) nsxHolds(want []string) error {
	slices.Sort(want)
	return rig.Eventually(s.ctx, func() error {
		got := []string{}
		for _, r := range s.nsx.Records() {
			got = append(got, fmt.Sprintf("%s/%s=%s", path.Base(r.ZonePath), r.Name, strings.Join(r.Values, ",")))
		}
		if slices.Sort(got); !slices.Equal(want, got) {
			return fmt.Errorf("the records differ (-want +got):\n%s", cmp.Diff(want, got))
		}
		return nil
	})
}

// ServeDNS answers for exact names, from the zones of every DNS service at once.
func (n *nsxServer) ServeDNS(w dns.ResponseWriter, query *dns.Msg) {
	q, zones := query.Question[0], n.Zones()
	reply := new(dns.Msg).SetRcode(query, dns.RcodeRefused)
	for _, domain := range zones {
		if dns.IsSubDomain(domain+".", q.Name) {
			reply.Rcode, reply.Authoritative = dns.RcodeNameError, true
			reply.Ns = []dns.RR{&dns.SOA{Hdr: dns.RR_Header{Name: domain + ".", Rrtype: dns.TypeSOA, Class: dns.ClassINET}, Ns: ".", Mbox: "."}}
		}
	}
	for _, r := range n.Records() {
		if r.Name+"."+zones[r.ZonePath]+"." != q.Name {
			continue
		}
		reply.Rcode = dns.RcodeSuccess
		for _, value := range r.Values {
			if rr, err := dns.NewRR(fmt.Sprintf("%s %d %s %s", q.Name, r.TTL, r.Type, value)); err == nil && rr.Header().Rrtype == q.Qtype &&
				!slices.ContainsFunc(reply.Answer, func(given dns.RR) bool { return dns.IsDuplicate(given, rr) }) {
				reply.Answer = append(reply.Answer, rr)
			}
		}
	}
	_ = w.WriteMsg(reply) // The one who asked sees that it failed.
}
