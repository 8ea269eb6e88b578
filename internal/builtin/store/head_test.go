package store_test

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/miekg/dns"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/builtin/store"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/nameserver/challenge"
	"github.com/zonesmith/zonesmith/internal/testkit/sandbox"
	"github.com/zonesmith/zonesmith/internal/testkit/sandbox/sandboxtest"
)

func goldenHead(t *testing.T) *unstructured.Unstructured {
	t.Helper()
	text, err := os.ReadFile("testdata/head.yaml")
	must(t, err)
	objects, err := sandbox.Decode(text)
	must(t, err)
	return objects[0]
}

// tend has the replica, as leader, write a zone's first head.
func (r *replica) tend(t *testing.T, spec *v1alpha1.BuiltinBackend) {
	t.Helper()
	_, err := r.ReconcileHead(t.Context(), store.HeadSpec{Zone: record.ZoneKey{Domain: "example.com"}, Spec: spec, Leading: true})
	must(t, err)
}

func addChallenge(t *testing.T, name record.Name, value string) challenge.Update {
	t.Helper()
	message := new(dns.Msg).SetUpdate("example.com.")
	message.Insert([]dns.RR{&dns.TXT{Hdr: dns.RR_Header{Name: name.FQDN(), Rrtype: dns.TypeTXT, Ttl: 60}, Txt: []string{value}}})
	update, err := challenge.Parse(message, "example.com", "acme", []challenge.Grant{{Subdomains: []record.Name{"example.com"}, Lifetime: time.Hour}})
	must(t, err)
	return update
}

func testHeadIsWritten(t *testing.T, s *cluster) {
	l := s.lead(t, "")
	for i := range 3 {
		l.put(t, web, set(web, record.A, fmt.Sprint("192.0.2.", i)))
	}
	r := s.follow(t)
	r.tend(t, &v1alpha1.BuiltinBackend{
		NameServers:   []string{"ns1.example.com", "ns2.example.net"},
		Glue:          []v1alpha1.Glue{{Name: "ns1.example.com", Addresses: []string{"192.0.2.53", "2001:db8::53"}}},
		NameServerTTL: new(int32(3600)),
		SOA:           &v1alpha1.SOA{Mailbox: "dns.team@example.net", Refresh: new(int32(900)), NegativeTTL: new(int32(30))},
	})
	must(t, r.Update(t.Context(), record.ZoneKey{Domain: "example.com"}, addChallenge(t, "_acme-challenge."+web, "token")))

	want := goldenHead(t)
	got := want.DeepCopy()
	must(t, s.client.Get(t.Context(), client.ObjectKey{Namespace: s.namespace, Name: want.GetName()}, got))
	byTheClock := cmp.FilterPath(func(p cmp.Path) bool {
		return slices.Contains([]string{`["serial"]`, `["baseSerial"]`, `["expires"]`}, p.Last().String())
	}, cmp.Ignore())
	if diff := cmp.Diff(want.GetLabels(), got.GetLabels()) + cmp.Diff(want.Object["spec"], got.Object["spec"], byTheClock); diff != "" {
		t.Errorf("the head (-want +got):\n%s", diff)
	}
}

func testHeadIsRead(t *testing.T, s *cluster) {
	objects, public, _ := golden(t)
	for _, object := range append(objects, goldenHead(t)) {
		object.SetNamespace(s.namespace)
		must(t, s.client.Create(t.Context(), object))
	}
	if diff := cmp.Diff(record.ByName(public), s.lead(t, "").known); diff != "" {
		t.Errorf("the publisher is shown more than the names (-want +got):\n%s", diff)
	}
	r := s.follow(t)
	got := [][]string{
		r.ask("example.com", dns.TypeSOA), r.ask("example.com", dns.TypeNS), r.ask("ns1.example.com", dns.TypeAAAA), r.ask("_acme-challenge."+web, dns.TypeTXT),
	}
	want := [][]string{
		{`ns1.example.com. dns\.team.example.net. 1003 900 600 1209600 30`}, {"ns1.example.com.", "ns2.example.net."}, {"2001:db8::53"}, {`"token"`},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("answers (-want +got):\n%s", diff)
	}
}

func testReplicasUpdateAtOnce(t *testing.T, s *cluster) {
	const name, each = "_acme-challenge.example.com", 8
	replicas := []*replica{s.follow(t), s.follow(t), s.follow(t)}
	if err := replicas[0].Update(t.Context(), record.ZoneKey{Domain: "example.com"}, addChallenge(t, name, "early")); err == nil {
		t.Error("an update was accepted with no head to keep it in")
	}
	replicas[0].tend(t, &v1alpha1.BuiltinBackend{NameServers: []string{"ns.example.net"}})
	eventually(t, "having a head", true, func() bool { return replicas[0].SOA(record.ZoneKey{Domain: "example.com"}) != nil })
	first := replicas[0].SOA(record.ZoneKey{Domain: "example.com"}).Serial

	var updating sync.WaitGroup
	for i := range each * len(replicas) {
		update := addChallenge(t, name, fmt.Sprint(i))
		updating.Go(func() {
			if err := replicas[i%len(replicas)].Update(t.Context(), record.ZoneKey{Domain: "example.com"}, update); err != nil {
				t.Error(err)
			}
		})
	}
	s.lead(t, "").put(t, web, set(web, record.A, "192.0.2.1"))
	updating.Wait()
	for _, r := range replicas {
		r.await(t, web, "192.0.2.1", int(first)+each*len(replicas)+1)
		if values := r.ask(name, dns.TypeTXT); len(values) != each*len(replicas) {
			t.Errorf("the challenges are %v, want %d", values, each*len(replicas))
		}
	}
}

func TestNameServersAreNobodysNames(t *testing.T) {
	apex, err := store.ParseApex(record.ZoneKey{Domain: "example.com"}, &v1alpha1.BuiltinBackend{
		NameServers: []string{"ns1.infra.example.com", "ns2.example.com", "example.com"},
		Glue:        []v1alpha1.Glue{{Name: "NS1.infra.example.com.", ServiceRef: &v1alpha1.SystemServiceRef{Name: "dns"}}},
	})
	must(t, err)
	can := store.New(store.Config{Apex: apex}).Traits()
	for _, tc := range []struct {
		set         record.Set
		keep, claim bool
	}{
		{set("ns1.infra.example.com", record.A, "192.0.2.1"), false, false},
		{set("ns1.infra.example.com", record.TXT, `"x"`), false, false},
		{set("_acme-challenge.ns1.infra.example.com", record.TXT, `"x"`), false, false},
		{set("infra.example.com", record.NS, "ns.example.net."), false, false},
		{set("infra.example.com", record.A, "192.0.2.1"), true, true},
		{set("ns2.example.com", record.A, "192.0.2.1"), true, false},
		{set("*.example.com", record.CNAME, "lb.example.net."), true, false},
		{set("*.example.com", record.MX, "10 mail.example.com."), true, true},
		{set("*.infra.example.com", record.A, "192.0.2.1"), true, true},
		{set("*.ns2.example.com", record.A, "192.0.2.1"), true, true},
		{set("example.com", record.A, "192.0.2.1"), true, false},
		{set("example.com", record.MX, "10 mail.example.com."), true, true},
		{set("_dmarc.example.com", record.TXT, `"x"`), true, true},
	} {
		keep := can.Check(tc.set) == nil
		if claim := keep && can.CheckNew(tc.set) == nil; keep != tc.keep || claim != tc.claim {
			t.Errorf("%s can be kept: %t, and claimed: %t; want %t and %t", tc.set, keep, claim, tc.keep, tc.claim)
		}
	}
}

func TestFaultsInTheApex(t *testing.T) {
	glue := func(name, address string) v1alpha1.Glue {
		return v1alpha1.Glue{Name: name, Addresses: []string{address}}
	}
	for want, spec := range map[string]v1alpha1.BuiltinBackend{
		"glue[0]: ns3.example.com is not one of nameServers": {Glue: []v1alpha1.Glue{glue("ns3.example.com", "192.0.2.1")}},
		"glue[0]: ns2.example.net is outside example.com":    {Glue: []v1alpha1.Glue{glue("ns2.example.net", "192.0.2.1")}},
		`glue[0]: "192.0.2.0/24" is not an address`:          {Glue: []v1alpha1.Glue{glue("ns1.example.com", "192.0.2.0/24")}},
		"glue[1]: ns1.example.com is listed twice":           {Glue: []v1alpha1.Glue{glue("ns1.example.com", "::1"), glue("NS1.example.com", "::2")}},
		`soa.mailbox: "me.example.com" is not an e-mail`:     {SOA: &v1alpha1.SOA{Mailbox: "me.example.com"}},
		`soa.mailbox: "a b@example.com" is not an e-mail`:    {SOA: &v1alpha1.SOA{Mailbox: "a b@example.com"}},
	} {
		spec.NameServers = []string{"ns1.example.com", "ns2.example.net"}
		apex, err := store.ParseApex(record.ZoneKey{Domain: "example.com"}, &spec)
		if err == nil || !strings.HasPrefix(err.Error(), want) || len(apex.NameServers) != 2 {
			t.Errorf("ParseApex = %v, %v; want both name servers and %s", apex.NameServers, err, want)
		}
	}
}

// The CRD is today's, less the head.
func TestWithACRDFromBeforeHeads(t *testing.T) {
	crd, err := os.ReadFile("../../kube/crds/zonesmith.dev_dnsrecords.yaml")
	must(t, err)
	s := newCluster(t, sandboxtest.Start(t, bytes.Replace(crd, []byte(" head:\n"), []byte(" headless:\n"), 1)).Config)
	s.lead(t, "").put(t, web, set(web, record.A, "192.0.2.1"))
	r := s.follow(t)
	desired := store.HeadSpec{Zone: record.ZoneKey{Domain: "example.com"}, Spec: &v1alpha1.BuiltinBackend{NameServers: []string{"ns.example.net"}}, Leading: true}
	if behind, _ := r.Behind(desired); !behind {
		t.Error("the zone is not behind before its head has been tried")
	}
	if _, err := r.ReconcileHead(t.Context(), desired); err == nil || !strings.Contains(err.Error(), "zonesmith crds") {
		t.Errorf("ReconcileHead = %v, want to be told to apply the CRDs", err)
	}
	if behind, err := r.Behind(desired); behind || err != nil {
		t.Errorf("Behind = %t, %v; want the zone to be ready as it was", behind, err)
	}
	r.await(t, web, "192.0.2.1", 1)
}
