package nameserver_test

import (
	"fmt"
	"testing"

	"github.com/miekg/dns"

	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/nameserver"
)

const exampleZone = `
	@            MX    10 mail.example.net.
	web          A     192.0.2.1
	web          A     192.0.2.2
	web          TXT   "hello"
	a.b.deep     A     192.0.2.3

	post         MX    1 web
	post         MX    2 web
	post         MX    3 x.apps
	post         MX    4 ns.child

	*.apps       A     192.0.2.4
	own.apps     TXT   "mine"
	x.empty.apps A     192.0.2.5
	*.alias      CNAME web
	sub.*.hollow A     192.0.2.6

	www          CNAME web
	www2         CNAME www
	away         CNAME lb.example.net.
	dangling     CNAME gone
	to-wildcard  CNAME x.apps
	to-child     CNAME x.child
	to-inner     CNAME web.inner.lone
	ping         CNAME pong
	pong         CNAME ping

	child        NS    ns.child
	child        NS    ns.example.net.
	ns.child     A     192.0.2.53
	ns.child     AAAA  2001:db8::53
	low.child    NS    ns.example.org.

	hidden.inner.example.org. A 192.0.2.7
`

const (
	soa      = "example.com. 5 SOA ns.zonesmith.invalid. hostmaster.example.com. 7 3600 600 1209600 5"
	noData   = "NOERROR aa \n authority: " + soa
	noName   = "NXDOMAIN aa \n authority: " + soa
	referral = `
		authority: child.example.com. 60 NS ns.child.example.com.
		authority: child.example.com. 60 NS ns.example.net.
		additional: ns.child.example.com. 60 A 192.0.2.53
		additional: ns.child.example.com. 60 AAAA 2001:db8::53`
	webA = `
		web.example.com. 60 A 192.0.2.1
		web.example.com. 60 A 192.0.2.2`
)

func exampleCatalog(t testing.TB) *nameserver.Catalog {
	t.Helper()
	catalog := serving(
		nameserver.Zone{Domain: "example.com"},
		nameserver.Zone{
			Domain:      "inner.lone.example.com",
			NameServers: []record.Name{"b.example.net", "a.example.net", "b.example.net"},
		})
	put(t, catalog, "example.com", "", exampleZone)
	put(t, catalog, "inner.lone.example.com", "", "web A 198.51.100.1")
	return catalog
}

func TestAnswers(t *testing.T) {
	catalog := exampleCatalog(t)
	for _, tc := range []struct{ rule, question, want string }{
		{"a set is answered whole", "web.example.com. A", "NOERROR aa" + webA},
		{"letter case is kept", "WeB.eXample.COM. TXT", `NOERROR aa
			WeB.eXample.COM. 60 TXT "hello"`},
		{"a missing type is NODATA", "web.example.com. AAAA", noData},
		{"a missing name is NXDOMAIN", "gone.example.com. A", noName},
		{"the start of a label is no name", "we.example.com. A", noName},
		{"nothing is below a leaf", "x.web.example.com. A", noName},
		{"an escaped dot joins labels", `a\.b.deep.example.com. A`, noName},
		{"a zero byte is no separator", `deep\000b.example.com. A`, noName},
		{"an empty non-terminal exists", "b.deep.example.com. A", noData},
		{"ANY gets one set", "web.example.com. ANY", "NOERROR aa" + webA},
		{"ANY at an empty non-terminal", "deep.example.com. ANY", noData},

		{"addresses come along once, but for glue", "post.example.com. MX", `NOERROR aa
			post.example.com. 60 MX 1 web.example.com.
			post.example.com. 60 MX 2 web.example.com.
			post.example.com. 60 MX 3 x.apps.example.com.
			post.example.com. 60 MX 4 ns.child.example.com.
			additional: web.example.com. 60 A 192.0.2.1
			additional: web.example.com. 60 A 192.0.2.2
			additional: x.apps.example.com. 60 A 192.0.2.4`},

		{"the SOA", "example.com. SOA", "NOERROR aa \n" + soa},
		{"the placeholder NS", "example.com. NS", `NOERROR aa
			example.com. 300 NS ns.zonesmith.invalid.`},
		{"records at the apex", "example.com. MX", `NOERROR aa
			example.com. 60 MX 10 mail.example.net.`},
		{"the apex exists", "example.com. A", noData},

		{"a wildcard matches several labels", "x.y.apps.example.com. A", `NOERROR aa
			x.y.apps.example.com. 60 A 192.0.2.4`},
		{"a wildcard is a name too", "*.apps.example.com. A", `NOERROR aa
			*.apps.example.com. 60 A 192.0.2.4`},
		{"a wildcard lacks the type", "x.apps.example.com. MX", noData},
		{"a wildcard does not match its parent", "apps.example.com. A", noData},
		{"a name shadows a wildcard in every type", "own.apps.example.com. A", noData},
		{"a name shadows a wildcard below it", "x.own.apps.example.com. A", noName},
		{"an empty non-terminal shadows a wildcard", "empty.apps.example.com. A", noData},
		{"a wildcard shadows itself", "x.*.apps.example.com. A", noName},
		{"an empty wildcard gives NODATA", "x.hollow.example.com. A", noData},
		{"a wildcard CNAME", "x.alias.example.com. A", `NOERROR aa
			x.alias.example.com. 60 CNAME web.example.com.` + webA},

		{"a chain is followed", "www2.example.com. A", `NOERROR aa
			www2.example.com. 60 CNAME www.example.com.
			www.example.com. 60 CNAME web.example.com.` + webA},
		{"a CNAME that is asked for is not followed", "www2.example.com. CNAME", `NOERROR aa
			www2.example.com. 60 CNAME www.example.com.`},
		{"a chain ends at the zone's edge", "away.example.com. A", `NOERROR aa
			away.example.com. 60 CNAME lb.example.net.`},
		{"a chain ends at another zone of ours", "to-inner.example.com. A", `NOERROR aa
			to-inner.example.com. 60 CNAME web.inner.lone.example.com.`},
		{"a chain ends in NODATA", "www.example.com. MX", `NOERROR aa
			www.example.com. 60 CNAME web.example.com.
			authority: ` + soa},
		{"a chain ends in NXDOMAIN", "dangling.example.com. A", `NXDOMAIN aa
			dangling.example.com. 60 CNAME gone.example.com.
			authority: ` + soa},
		{"a chain ends in a wildcard", "to-wildcard.example.com. A", `NOERROR aa
			to-wildcard.example.com. 60 CNAME x.apps.example.com.
			x.apps.example.com. 60 A 192.0.2.4`},
		{"a chain ends in a referral", "to-child.example.com. A", `NOERROR aa
			to-child.example.com. 60 CNAME x.child.example.com.` + referral},
		{"a loop is shown once", "PING.example.com. A", `NOERROR aa
			PING.example.com. 60 CNAME pong.example.com.
			pong.example.com. 60 CNAME ping.example.com.`},

		{"a referral at the cut", "child.example.com. NS", "NOERROR" + referral},
		{"glue is no answer", "ns.child.example.com. A", "NOERROR" + referral},
		{"the highest cut wins", "x.low.child.example.com. A", "NOERROR" + referral},
		{"DS at the cut is ours to deny", "child.example.com. DS", noData},
		{"DS below the cut is not", "x.child.example.com. DS", "NOERROR" + referral},

		{"the longest zone wins", "web.inner.lone.example.com. A", `NOERROR aa
			web.inner.lone.example.com. 60 A 198.51.100.1`},
		{"a zone's own name servers", "inner.lone.example.com. NS", `NOERROR aa
			inner.lone.example.com. 300 NS b.example.net.
			inner.lone.example.com. 300 NS a.example.net.`},
		{"the first name server is the SOA's", "gone.inner.lone.example.com. A", `NXDOMAIN aa
			authority: inner.lone.example.com. 5 SOA b.example.net. hostmaster.inner.lone.example.com. 7 3600 600 1209600 5`},
		{"DS at a zone's apex is its parent's to deny", "inner.lone.example.com. DS", noData},
		{"or its own, if we lack the parent", "example.com. DS", noData},
		{"a name above a zone of ours exists", "lone.example.com. A", noData},

		{"a name outside its zone is not served", "hidden.inner.example.org. A", "REFUSED"},
		{"zones end at label boundaries", "notexample.com. A", "REFUSED"},
		{"the parent is not ours", "com. NS", "REFUSED"},
		{"nor is the root", ". NS", "REFUSED"},
		{"no AXFR", "example.com. AXFR", "REFUSED"},
		{"no IXFR", "example.com. IXFR", "REFUSED"},
	} {
		t.Run(tc.rule, func(t *testing.T) { expect(t, catalog.Reply(query(tc.question), anyone), tc.want) })
	}
}

func TestLongChainIsLeftToTheResolver(t *testing.T) {
	catalog := serving(nameserver.Zone{Domain: "example.com"})
	for i := range 100 {
		put(t, catalog, "example.com", "", fmt.Sprintf("c%d CNAME c%d", i, i+1))
	}
	if reply := catalog.Reply(query("c0.example.com. A"), anyone); reply.Rcode != dns.RcodeSuccess || len(reply.Answer) != 16 {
		t.Errorf("got %s\nwant NOERROR and 16 CNAMEs", show(reply))
	}
}

func TestQueriesThatAreTurnedAway(t *testing.T) {
	catalog := exampleCatalog(t)
	for name, tc := range map[string]struct {
		edit func(*dns.Msg)
		want int
	}{
		"class CH":      {func(q *dns.Msg) { q.Question[0].Qclass = dns.ClassCHAOS }, dns.RcodeRefused},
		"UPDATE":        {func(q *dns.Msg) { q.Opcode = dns.OpcodeUpdate }, dns.RcodeNotImplemented},
		"NOTIFY":        {func(q *dns.Msg) { q.Opcode = dns.OpcodeNotify }, dns.RcodeNotImplemented},
		"no question":   {func(q *dns.Msg) { q.Question = nil }, dns.RcodeFormatError},
		"two questions": {func(q *dns.Msg) { q.Question = append(q.Question, q.Question...) }, dns.RcodeFormatError},
		"type OPT":      {func(q *dns.Msg) { q.Question[0].Qtype = dns.TypeOPT }, dns.RcodeFormatError},
		"type MAILB":    {func(q *dns.Msg) { q.Question[0].Qtype = dns.TypeMAILB }, dns.RcodeNotImplemented},
		"two OPTs":      {func(q *dns.Msg) { q.SetEdns0(512, false) }, dns.RcodeFormatError},
		"EDNS(1)":       {func(q *dns.Msg) { q.IsEdns0().SetVersion(1) }, dns.RcodeBadVers},
	} {
		t.Run(name, func(t *testing.T) {
			q := query("web.example.com. A").SetEdns0(4096, false)
			tc.edit(q)
			reply := catalog.Reply(q, anyone)
			if reply.Rcode != tc.want || reply.Opcode != q.Opcode || reply.Authoritative || len(reply.Answer) > 0 || reply.IsEdns0() == nil {
				t.Errorf("got %v\nwant code %d, the same opcode, and no record but OPT", reply, tc.want)
			}
		})
	}
}
