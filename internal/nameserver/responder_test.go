package nameserver_test

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"net/netip"
	"runtime"
	"strings"
	"testing"

	"github.com/miekg/dns"

	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/nameserver"
	"github.com/zonesmith/zonesmith/internal/nameserver/ratelimit"
)

var resolver = netip.AddrPortFrom(anyone, 40000)

// kinds has a question for each kind of reply from the example catalog.
func kinds() []string {
	return []string{
		"WEB.example.com. A", "gone.example.com. A", "web.example.com. MX", "www2.example.com. A", "x.y.apps.example.com. ANY",
		"ping.example.com. A", "to-child.example.com. A", `a\.\000.child.example.com. DS`, "example.com. SOA", "post.example.com. MX", ". NS",
	}
}

func TestTunedPathAllocatesNothing(t *testing.T) {
	respond := nameserver.Datagrams(exampleCatalog(t), ratelimit.Config{PerSecond: 1, Slip: 1})
	for _, question := range kinds() {
		for _, q := range []*dns.Msg{query(question), query(question).SetEdns0(1232, true), withCookie(query(question), clientCookie)} {
			message := packed(t, q)
			if n := testing.AllocsPerRun(10, func() { respond(message, resolver) }); n > 0 {
				t.Errorf("%v allocations for %v", n, q)
			}
		}
	}
}

func TestNoReplyToAServiceThatAnswersAnything(t *testing.T) {
	respond, message := nameserver.Datagrams(exampleCatalog(t), ratelimit.Config{}), packed(t, query("web.example.com. A"))
	for port, want := range map[uint16]bool{7: false, 19: false, 53: true} {
		if got := respond(message, netip.AddrPortFrom(anyone, port)) != nil; got != want {
			t.Errorf("port %d is answered: %t", port, got)
		}
	}
}

// FuzzDatagram requires a well-formed reply that fits, and says what Catalog.Reply does.
func FuzzDatagram(f *testing.F) {
	catalog := exampleCatalog(f)
	for _, question := range kinds() {
		f.Add(packed(f, query(question)))
		f.Add(packed(f, withCookie(query(question), clientCookie)))
		f.Add(packed(f, withSubnet(query(question), "10.1.0.0/24")))
	}
	respond := nameserver.Datagrams(catalog, ratelimit.Config{})
	f.Fuzz(func(t *testing.T, message []byte) {
		wire := respond(message, resolver)
		if isQuery := len(message) >= 12 && message[2] < 0x80; isQuery != (wire != nil) {
			t.Fatalf("the reply is %x", wire)
		} else if !isQuery {
			return
		}
		var q, reply dns.Msg
		err := reply.Unpack(wire)
		if err != nil || reply.Id != binary.BigEndian.Uint16(message) || !reply.Response || reply.RecursionAvailable {
			t.Fatalf("the reply is %v; unpacking it: %v", &reply, err)
		}
		limit := dns.MinMsgSize
		if q.Unpack(message) != nil {
			expect(t, &reply, "FORMERR")
		} else if reply.Rcode == dns.RcodeFormatError && hasSubnet(&q) {
			return // Catalog.Reply cannot see the length of its address.
		} else if !reply.Truncated && reply.Rcode != dns.RcodeBadCookie {
			expect(t, &reply, show(catalog.Reply(&q, anyone)))
		}
		if opt := q.IsEdns0(); opt != nil {
			limit = max(limit, min(int(opt.UDPSize()), 1232))
		}
		if len(wire) > limit {
			t.Errorf("the reply has %d bytes, and the limit is %d", len(wire), limit)
		}
	})
}

func hostSet(i int) []record.Set {
	name := record.Name(fmt.Sprintf("host-%d.example.com", i))
	return []record.Set{{Name: name, Type: record.A, TTL: 60, Targets: []record.Target{{Value: "192.0.2.1"}}}}
}

func hosts(n int) *nameserver.Catalog {
	catalog := serving(nameserver.Zone{Domain: "example.com"})
	for i := range n {
		sets := hostSet(i)
		catalog.Put(record.ZoneKey{Domain: "example.com"}, sets[0].Name, sets, 1)
	}
	return catalog
}

func BenchmarkDatagram(b *testing.B) {
	const names = 10_000
	catalog := hosts(names)
	for _, kind := range []string{"hit", "miss", "hit with cookie", "hit with rate limit", "hit on the general path"} {
		var limit ratelimit.Config
		messages := make([][]byte, names)
		for i, host := range rand.Perm(names) {
			q := query(fmt.Sprintf("%s-%d.example.com. A", map[bool]string{true: "gone", false: "host"}[kind == "miss"], host)).SetEdns0(1232, false)
			switch {
			case strings.HasSuffix(kind, "cookie"):
				q = withCookie(q, clientCookie)
			case strings.HasSuffix(kind, "limit"):
				limit.PerSecond = 1_000_000
			case strings.HasSuffix(kind, "path"):
				q.IsEdns0().Option = []dns.EDNS0{&dns.EDNS0_LOCAL{Code: dns.EDNS0LOCALSTART}}
			}
			messages[i] = packed(b, q)
		}
		b.Run(kind, func(b *testing.B) {
			respond := nameserver.Datagrams(catalog, limit)
			b.ReportAllocs()
			for i := 0; b.Loop(); i++ {
				respond(messages[i%names], resolver)
			}
		})
	}
}

func BenchmarkPut(b *testing.B) {
	const names = 100_000
	heap := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc)
	}
	before := heap()
	catalog := hosts(names)
	perName := (heap() - before) / names
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		sets := hostSet(i % names)
		catalog.Put(record.ZoneKey{Domain: "example.com"}, sets[0].Name, sets, 2)
	}
	b.ReportMetric(perName, "B/name")
}
