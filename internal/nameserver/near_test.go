package nameserver_test

import (
	"encoding/hex"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"github.com/miekg/dns"

	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/nameserver"
	"github.com/zonesmith/zonesmith/internal/nameserver/near"
	"github.com/zonesmith/zonesmith/internal/nameserver/ratelimit"
)

// nearCatalog has clients in the availability zones a, b and c, at 10.1, 10.2 and 10.3.
// Only example.com gives near answers, and not in its view for 10.9.
func nearCatalog(t testing.TB) *nameserver.Catalog {
	zones := []nameserver.Zone{
		{Domain: "example.com"}, {Domain: "example.org"},
		{Domain: "example.com", View: "inside", Clients: []netip.Prefix{netip.MustParsePrefix("10.9.0.0/16")}},
	}
	catalog := serving(zones...)
	where := map[string]string{"192.0.2.1": "a", "192.0.2.11": "a", "192.0.2.2": "b", "2001:db8::2": "b", "2001:db8::3": "c"}
	for _, z := range zones {
		sets := parse(t, z.Domain, `
			web A 192.0.2.1
			web A 192.0.2.11
			web A 192.0.2.2
			web A 192.0.2.9
			web AAAA 2001:db8::2
			web AAAA 2001:db8::3
			*.apps A 192.0.2.1
			*.apps A 192.0.2.2
			*.apps AAAA 2001:db8::2
			one A 192.0.2.1
			one A 192.0.2.9
			www CNAME x.apps
			_http._tcp SRV 0 0 80 x.apps
			sub NS web
			view TXT "in `+z.View+`"`)
		for _, s := range sets {
			for i, target := range s.Targets {
				s.Targets[i].AvailabilityZone = where[target.Value]
			}
		}
		for name, sets := range record.ByName(sets) {
			catalog.Put(record.ZoneKey{Domain: z.Domain, View: z.View}, name, sets, 7)
		}
	}
	var ranges []near.Range
	for prefix, zone := range map[string]string{
		"10.1.0.0/16": "a", "10.2.0.0/16": "b", "10.3.0.0/16": "c", "10.9.0.0/16": "a", "10.1.128.0/24": "b", "fd00:2::/48": "b",
	} {
		ranges = append(ranges, near.Range{Prefix: netip.MustParsePrefix(prefix), AvailabilityZone: zone})
	}
	catalog.SetNear([]nameserver.NearZone{{Domain: "example.com", Clients: near.NewTable(ranges)}})
	return catalog
}

// withOption adds an option as it is, which the library would put right.
func withOption(q *dns.Msg, code uint16, data []byte) *dns.Msg {
	if q.IsEdns0() == nil {
		q.SetEdns0(1232, false)
	}
	q.IsEdns0().Option = append(q.IsEdns0().Option, &dns.EDNS0_LOCAL{Code: code, Data: data})
	return q
}

func withSubnet(q *dns.Msg, subnet string) *dns.Msg {
	prefix := netip.MustParsePrefix(subnet)
	family := map[int]byte{32: 1, 128: 2}[prefix.Addr().BitLen()]
	return withOption(q, dns.EDNS0SUBNET, append([]byte{0, family, byte(prefix.Bits()), 0}, prefix.Addr().AsSlice()[:(prefix.Bits()+7)/8]...))
}

func hasSubnet(q *dns.Msg) bool {
	return q.IsEdns0() != nil && slices.ContainsFunc(q.IsEdns0().Option, func(o dns.EDNS0) bool { return o.Option() == dns.EDNS0SUBNET })
}

// onBothPaths checks a reply's code, its records' last fields, and its client subnet.
func onBothPaths(t *testing.T, catalog *nameserver.Catalog, q *dns.Msg, client, want string) {
	t.Helper()
	respond := nameserver.Datagrams(catalog, ratelimit.Config{})
	for path, q := range map[string]*dns.Msg{"tuned": q, "general": withOption(q.Copy(), dns.EDNS0LOCALSTART, nil)} {
		message, from := packed(t, q), netip.AddrPortFrom(netip.MustParseAddr(client), 40000)
		var reply dns.Msg
		if err := reply.Unpack(respond(message, from)); err != nil {
			t.Fatal(err)
		}
		got := []string{dns.RcodeToString[reply.Rcode]}
		for _, rr := range append(reply.Answer, reply.Extra...) {
			opt, isOPT := rr.(*dns.OPT)
			if !isOPT {
				got = append(got, dns.Field(rr, dns.NumField(rr)))
				continue
			}
			for _, option := range opt.Option {
				if option.Option() == dns.EDNS0SUBNET {
					got = append(got, option.String())
				}
			}
		}
		if got := strings.TrimPrefix(strings.Join(got, " "), "NOERROR "); got != want {
			t.Errorf("the %s path gives %q, want %q", path, got, want)
		}
		if path == "tuned" && q.IsEdns0() != nil && reply.IsEdns0() == nil {
			t.Error("the reply has no OPT record")
		}
		if n := testing.AllocsPerRun(3, func() { respond(message, from) }); (n == 0) != (path == "tuned") {
			t.Errorf("%v allocations on the %s path", n, path)
		}
	}
}

func TestNearAnswers(t *testing.T) {
	const web, all, inA, inB = "web.example.com. A", "192.0.2.1 192.0.2.11 192.0.2.2 192.0.2.9", "192.0.2.1 192.0.2.11", "192.0.2.2"
	const a, b, c, outside = "10.1.0.5", "10.2.0.5", "10.3.0.5", "203.0.113.1"
	catalog := nearCatalog(t)
	for _, e := range []struct{ rule, question, client, subnet, want string }{
		{"those in the client's availability zone", web, a, "", inA},
		{"another client", "WEB.example.com. A", b, "", inB},
		{"the narrowest range decides", web, "10.1.128.5", "", inB},
		{"an IPv6 client", web, "fd00:2::5", "", inB},
		{"with none there, all", web, c, "", all},
		{"an unknown client gets all", web, outside, "", all},
		{"AAAA is judged by itself", "web.example.com. AAAA", c, "", "2001:db8::3"},
		{"and is never emptied", "web.example.com. AAAA", a, "", "2001:db8::2 2001:db8::3"},
		{"ANY", "web.example.com. ANY", b, "", inB},
		{"a wildcard", "x.y.apps.example.com. A", b, "", inB},
		{"the end of a chain", "www.example.com. A", outside, "10.2.7.0/24", "x.apps.example.com. 192.0.2.2 10.2.7.0/24/16"},
		{"a zone that has not opted in", "web.example.org. A", a, "10.1.0.0/24", all + " 10.1.0.0/24/0"},
		{"a view that has not", web, "10.9.0.5", "", all},
		{"a set that varies is not offered", "_http._tcp.example.com. SRV", a, "10.1.0.0/24", "x.apps.example.com. 2001:db8::2 10.1.0.0/24/0"},
		{"a referral has all its glue", "x.sub.example.com. A", a, "10.1.0.0/24", all + " 2001:db8::2 2001:db8::3 10.1.0.0/24/0"},

		{"the subnet wins over the address", web, a, "10.2.7.0/24", inB + " 10.2.7.0/24/16"},
		{"even an unknown one", web, a, "10.4.0.0/24", all + " 10.4.0.0/24/14"},
		{"an IPv6 subnet", web, a, "fd00:2:0:100::/56", inB + " [fd00:2:0:100::]/56/48"},
		{"the scope leaves out a narrower range", web, b, "10.1.0.5/32", inA + " 10.1.0.5/32/17"},
		{"all has a scope too", web, a, "10.3.0.0/24", all + " 10.3.0.0/24/16"},
		{"a subnet that is too wide", web, a, "10.1.0.0/16", all + " 10.1.0.0/16/32"},
		{"a withheld address", web, a, "0.0.0.0/0", all + " 0.0.0.0/0/0"},
		{"one availability zone is not several", "one.example.com. A", a, "10.1.0.0/24", "192.0.2.1 192.0.2.9 10.1.0.0/24/0"},
		{"a missing type has scope 0", "web.example.com. TXT", a, "10.1.0.0/24", "10.1.0.0/24/0"},
		{"and so has a missing name", "gone.example.com. A", a, "10.1.0.0/24", "NXDOMAIN 10.1.0.0/24/0"},
		{"the subnet opens no view", "view.example.com. TXT", a, "10.9.0.0/24", "in  10.9.0.0/24/0"},
		{"and closes none", "view.example.com. TXT", "10.9.0.5", "10.1.0.0/24", "in inside 10.1.0.0/24/0"},
	} {
		t.Run(e.rule, func(t *testing.T) {
			q := query(e.question)
			if e.subnet != "" {
				q = withSubnet(q, e.subnet)
			}
			onBothPaths(t, catalog, q, e.client, e.want)
			onBothPaths(t, catalog, withCookie(q, clientCookie), e.client, e.want)
		})
	}

	put(t, catalog, "example.com", "", "*.apps A 192.0.2.7")
	onBothPaths(t, catalog, query("x.apps.example.com. A"), a, "192.0.2.7")
	onBothPaths(t, catalog, query(web), a, inA)

	catalog.SetNear(nil)
	onBothPaths(t, catalog, query(web), a, all)
}

func TestClientSubnetIsReadStrictly(t *testing.T) {
	catalog := nearCatalog(t)
	for _, e := range []struct{ rule, options, want string }{
		{"well formed", "00011700 0a0202", "192.0.2.2 10.2.2.0/23/16"},
		{"no family and no address", "00000000", "192.0.2.1 192.0.2.2 0.0.0.0/0/0"},
		{"empty", "", "FORMERR"},
		{"cut short", "000118", "FORMERR"},
		{"an unknown family", "00031800 0a0202", "FORMERR"},
		{"an address with no family", "00001800 0a0202", "FORMERR"},
		{"too long a prefix", "00012100 0a02020200", "FORMERR"},
		{"too long an IPv6 prefix", "00028100" + strings.Repeat("00", 17), "FORMERR"},
		{"a scope", "00011818 0a0202", "FORMERR"},
		{"too few bytes", "00011800 0a02", "FORMERR"},
		{"too many", "00011800 0a020200", "FORMERR"},
		{"bytes with no prefix", "00010000 00", "FORMERR"},
		{"a bit past the prefix", "00011700 0a0203", "FORMERR"},
		{"two options", "00011800 0a0202,00011800 0a0202", "FORMERR"},
	} {
		t.Run(e.rule, func(t *testing.T) {
			q := query("x.apps.example.com. A")
			for text := range strings.SplitSeq(strings.ReplaceAll(e.options, " ", ""), ",") {
				data, err := hex.DecodeString(text)
				if err != nil {
					t.Fatal(err)
				}
				q = withOption(q, dns.EDNS0SUBNET, data)
			}
			onBothPaths(t, catalog, q, "10.1.0.5", e.want)
		})
	}
}

func TestEchoCountsTowardsTheSize(t *testing.T) {
	catalog := serving(nameserver.Zone{Domain: "example.com"})
	// These take 508 bytes with an empty OPT record.
	put(t, catalog, "example.com", "", addresses("big", 29))
	respond, q := nameserver.Datagrams(catalog, ratelimit.Config{}), query("big.example.com. A").SetEdns0(512, false)
	for want, q := range map[bool]*dns.Msg{false: q, true: withSubnet(q.Copy(), "10.1.0.0/24")} {
		var reply dns.Msg
		if err := reply.Unpack(respond(packed(t, q), resolver)); err != nil || reply.Truncated != want {
			t.Errorf("the reply is %v; unpacking it: %v", &reply, err)
		}
	}
}

func BenchmarkNearAnswer(b *testing.B) {
	respond, from := nameserver.Datagrams(nearCatalog(b), ratelimit.Config{}), netip.MustParseAddrPort("10.1.0.5:40000")
	q := query("web.example.com. A")
	for by, q := range map[string]*dns.Msg{"address": q, "subnet": withSubnet(q.Copy(), "10.2.0.0/24")} {
		message := packed(b, q)
		b.Run("by "+by, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				respond(message, from)
			}
		})
	}
}
