package backendtest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// desired is everything of ours that a zone is to hold.
type desired []line

// Host names in values lie outside the zone, because some servers insist that
// those inside it have addresses.
func scenarios() []scenario {
	return slices.Concat(types(), delegations(), names(), texts(), transitions(), holders(), neighbours(), races(), []scenario{paging()})
}

func types() []scenario {
	return []scenario{
		lifecycle("web", record.A, "192.0.2.1", "192.0.2.2", "192.0.2.10"),
		lifecycle("web", record.AAAA, "2001:db8::1", "2001:DB8:0:0:1:0:0:2", "2001:db8::a"),
		lifecycle("web", record.CAA, `0 issue "ca.example.net"`, `0 issuewild ";"`, `128 iodef "mailto:ca@example.net"`),
		lifecycle("web", record.HTTPS, `1 . alpn=h2`, `2 cdn.example.net. alpn=h2,h3 port=8443`, `3 . ipv4hint=192.0.2.1`),
		lifecycle("web", record.MX, "10 mx1.example.net.", "20 mx2.example.net.", "5 mx1.example.net."),
		lifecycle("sip", record.NAPTR, `10 50 "s" "SIP+D2T" "" _sip._tcp.example.net.`, `100 10 "u" "E2U+sip" "!^\\+(.*)$!sip:\\1@Example.net!" .`, `20 0 "" "" "" next.example.net.`),
		lifecycle("_443._tcp.web", record.TLSA, "3 1 1 "+digest("a1"), "3 1 1 "+digest("B2"), "2 0 2 "+digest("c3")+digest("d4")),
		lifecycle("child", record.NS, "ns1.example.net.", "ns2.example.net.", "ns3.example.net."),
		lifecycle("1", record.PTR, "a.example.net.", "b.example.net.", "c.example.net."),
		lifecycle("_http._tcp.web", record.SRV, "0 50 80 a.example.net.", "0 50 8080 a.example.net.", "10 0 80 b.example.net."),
		lifecycle("_8443._api.web", record.SVCB, `1 a.example.net. port=8443`, `2 b.example.net. alpn=h2`, `3 c.example.net.`),
		lifecycle("web", record.TXT, `"one"`, `"two"`, `"three"`),
		steps("CNAME",
			desired{set("web", record.CNAME, "a.example.net.")},
			desired{set("web", record.CNAME, "b.example.net.")},
			desired{}),
	}
}

// digest returns 32 bytes in hexadecimal.
func digest(pair string) string { return strings.Repeat(pair, 32) }

// delegations have records, or markers, at and below names that lead out of the zone.
func delegations() []scenario {
	ns := set("child", record.NS, "ns.example.net.")
	ds := func(values ...string) line { return set("child", record.DS, values...) }
	first, second := "60485 13 2 "+digest("a1"), "2371 13 2 "+digest("B2")
	inside, glue := set("child", record.NS, "ns.child.@"), set("ns.child", record.A, "192.0.2.53")
	dname := set("old", record.DNAME, "a.example.net.")
	return []scenario{
		steps("DS", desired{ns, ds(first)}, desired{ns, ds(first, second)}, desired{set("child", record.NS, "ns2.example.net."), ds(first, second)},
			desired{ns, ds(second)}, desired{ns}, desired{ns, ds(first)}),
		steps("glue", desired{inside, glue}, desired{inside, set("ns.child", record.A, "192.0.2.54"), set("ns.child", record.AAAA, "2001:db8::53")},
			desired{ns}, desired{inside, glue}),
		steps("DNAME", desired{dname}, desired{set("old", record.DNAME, "b.example.net.")}, desired{dname.withTTL(60).heldBy("DNSName", "shop", "old")},
			desired{set("old", record.A, "192.0.2.1")}, desired{dname}, desired{set("old", record.CNAME, "a.example.net.")}, desired{dname}),
		marksBelowDNAME(steps("DNAME beside an address", desired{dname}, desired{dname, set("old", record.A, "192.0.2.1")}, desired{dname})),
		steps("DNAME at the apex", desired{set("@", record.DNAME, "example.net.")}),
		steps("classless delegation",
			desired{set("0/25", record.NS, "ns.example.net."), set("10", record.CNAME, "10.0/25.2.0.192.in-addr.arpa.")},
			desired{set("0/25", record.NS, "ns2.example.net.")}),
		steps("classless PTR", desired{set("10.0/25", record.PTR, "a.example.net.")}, desired{set("10.0/25", record.PTR, "b.example.net.")}),
	}
}

// marksBelowDNAME lets a scenario be refused because of where its markers go, if the zone stays as it was.
func marksBelowDNAME(s scenario) scenario {
	return scenario{s.name, func(ctx context.Context, e *exam) error {
		err := s.play(ctx, e)
		if !errors.Is(err, backend.ErrRefused) || !strings.Contains(err.Error(), "marker would lie below a DNAME") {
			return err
		}
		return e.expect(ctx, e.writer.sets())
	}}
}

// lifecycle creates, changes, grows, shrinks, removes and recreates one set.
func lifecycle(name string, typ record.Type, a, b, c string) scenario {
	return steps(string(typ),
		desired{set(name, typ, a)},
		desired{set(name, typ, b)},
		desired{set(name, typ, a, b, c)},
		desired{set(name, typ, a, c)},
		desired{},
		desired{set(name, typ, a)})
}

func names() []scenario {
	addresses := func(title string, names ...string) scenario {
		var first, second desired
		for _, name := range names {
			first = append(first, set(name, record.A, "192.0.2.1"))
			second = append(second, set(name, record.A, "192.0.2.2"))
		}
		return steps(title, first, second, second[1:], desired{})
	}
	return []scenario{
		addresses("apex", "@"),
		addresses("wildcards", "*.apps", "*", "apps", "web.apps"),
		addresses("63-byte labels", strings.Repeat("a", 63), strings.Repeat("b", 63)+"."+strings.Repeat("c", 63)),
		addresses("names above and below each other", "web", "a.web", "b.a.web", "a-web"),
		addresses("international name", "xn--bcher-kva"),
		steps("mail at the apex",
			desired{set("@", record.MX, "10 mx.example.net."), set("@", record.TXT, `"v=spf1 -all"`)},
			desired{set("@", record.MX, "10 mx.example.net.")}),
		steps("underscore names",
			desired{set("_acme-challenge.web", record.TXT, `"token"`), set("s1._domainkey", record.CNAME, "s1.example.net.")}),
	}
}

func texts() []scenario {
	text := func(values ...string) desired { return desired{set("text", record.TXT, values...)} }
	full := `"` + strings.Repeat("k", 255) + `" `
	return []scenario{
		steps("long TXT", text(full), text(full+`"tail"`), text(strings.Repeat(full, 7)+`"tail"`)),
		steps("quoted TXT",
			text(`"say \"hello\""`),
			text(`"back\\slash; semicolon, comma"`),
			text(`"  spaces  "`),
			text(`"b\195\188cher"`)),
		steps("letter case in TXT", text(`"token"`), text(`"Token"`)),
		steps("strings and records in TXT", text(`"a" "b"`), text(`"a"`, `"b"`), text(`"ab"`)),
	}
}

func transitions() []scenario {
	a, aaaa := set("web", record.A, "192.0.2.1"), set("web", record.AAAA, "2001:db8::1")
	cname := set("web", record.CNAME, "lb.example.net.")
	return []scenario{
		steps("TTL", desired{a}, desired{a.withTTL(60)}, desired{a.withTTL(0)}, desired{a.withTTL(86400)}),
		steps("TTL of a CNAME", desired{cname.withTTL(0)}, desired{cname}),
		steps("A to CNAME and back", desired{a}, desired{cname}, desired{a}),
		steps("dual stack", desired{a}, desired{a, aaaa}, desired{cname}, desired{a, aaaa}, desired{aaaa}),
		steps("availability zones", desired{a.in("eu-west-1a")}, desired{a.in("eu-west-1b")}, desired{a}),
		steps("holders",
			desired{a},
			desired{a.heldBy("Service", "shop", "heir")},
			desired{a.heldBy("Ingress", "blog", "www.v2")},
			desired{a.heldBy("Node", "", "worker-1")},
			desired{a.heldBy("", "", "")},
			desired{cname.heldBy("Service", "blog", "web")}),
	}
}

// holders has the types of one name belong to different objects, which come and go.
func holders() []scenario {
	a, text := set("web", record.A, "192.0.2.1"), set("web", record.TXT, `"one"`)
	origin, alias := set("origin", record.A, "192.0.2.1"), set("@", record.CNAME, "origin.@").asAlias()
	mx := set("@", record.MX, "10 mx.example.net.").heldBy("DNSEndpoint", "shop", "mail")
	spf := set("@", record.TXT, `"v=spf1 -all"`).heldBy("DNSName", "shop", "spf")
	return []scenario{
		steps("a holder for each type",
			desired{a},
			desired{a, text.heldBy("DNSName", "shop", "text")},
			desired{a.heldBy("Ingress", "shop", "web"), text.heldBy("DNSName", "shop", "text")},
			desired{a.heldBy("Ingress", "shop", "web"), text.heldBy("", "", "")},
			desired{a, text},
			desired{text.heldBy("DNSName", "shop", "text")}),
		steps("an alias beside mail",
			desired{origin, mx},
			desired{origin, alias, mx, spf},
			desired{origin, set("@", record.A, "192.0.2.2"), mx, spf},
			desired{origin, alias, spf},
			desired{origin, alias},
			desired{origin, alias, mx}),
	}
}

func neighbours() []scenario {
	a := set("web", record.A, "192.0.2.1")
	foreign := desired{
		set("web", record.TXT, `"site-verification=1"`),
		set("web", record.MX, "10 mx.example.net."),
		set("below.web", record.A, "198.51.100.1"),
		set("legacy", record.A, "198.51.100.2", "198.51.100.3"),
		set("_check", record.CNAME, "check.example.net."),
	}
	beside := steps("foreign records", desired{a}, desired{set("web", record.A, "192.0.2.2")}, desired{}, desired{a})
	return []scenario{{beside.name, func(ctx context.Context, e *exam) error {
		// A backend that lacks one of the types has the other neighbours all the same.
		lacked := func(l line) bool { return !slices.Contains(e.reader.Traits().Types, l.typ) }
		if _, err := e.plant(ctx, slices.DeleteFunc(slices.Clone(foreign), lacked)); err != nil {
			return err
		}
		if err := e.writer.read(ctx); err != nil {
			return err
		}
		return beside.play(ctx, e)
	}}}
}

// paging has one name more than a whole number of any usual page or batch.
func paging() scenario {
	many := make(desired, 1201)
	for i := range many {
		many[i] = set(fmt.Sprintf("host-%04d", i), record.A, fmt.Sprintf("192.0.2.%d", i%256))
	}
	return steps("1,201 records", many, many[1:len(many)-1])
}

// steps publishes one desired state after another.
func steps(name string, wanted ...desired) scenario {
	return scenario{name, func(ctx context.Context, e *exam) error {
		states, err := e.states(wanted...)
		if err != nil {
			return err
		}
		for i, sets := range states {
			if err := e.publish(ctx, e.writer, sets); err != nil {
				return fmt.Errorf("step %d: %w", i+1, err)
			}
		}
		return nil
	}}
}

// states parses a scenario's desired states up front, so that it is skipped before it
// has written anything.
func (e *exam) states(wanted ...desired) ([][]record.Set, error) {
	states := make([][]record.Set, len(wanted))
	for i, w := range wanted {
		var err error
		if states[i], err = e.sets(w); err != nil {
			return nil, err
		}
	}
	return states, nil
}
