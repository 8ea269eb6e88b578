package wire_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/miekg/dns"

	"github.com/zonesmith/zonesmith/internal/nameserver/wire"
)

// Replies run past the reach of a pointer, past the places that are kept, and past their
// limit. The library must read back just the records that were said to fit.
func TestRandomRepliesReadBack(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		name := func() string {
			name := ""
			for range 1 + random.IntN(4) {
				name += []string{"a.", "A.", "b.", `x\001a.`, strings.Repeat("c", 60) + "."}[random.IntN(5)]
			}
			return name
		}
		query, limit := wire.QueryOf(new(dns.Msg).SetQuestion(name(), dns.TypeA).SetEdns0(512, false)), 512<<random.IntN(7)
		var reply wire.Reply
		reply.Start(nil, &query, limit, nil)
		var want []dns.RR
		for range 60 {
			text := strings.Repeat(strings.Repeat("t", 255)+" ", 1+random.IntN(40))
			data := []string{"A 192.0.2.1", "CNAME " + name(), "MX 1 " + name(), "SRV 1 2 3 " + name(), "TXT " + text, "SOA " + name() + " " + name() + " 1 2 3 4 5"}
			rr, err := dns.NewRR(name() + " 60 " + data[random.IntN(len(data))])
			if err != nil {
				t.Fatal(err)
			}
			records, err := wire.Pack(rr, rr)
			if err != nil {
				t.Fatal(err)
			}
			if owner := wire.QueryOf(new(dns.Msg).SetQuestion(rr.Header().Name, dns.TypeA)).Name; reply.Offer(wire.Answer, owner, records) {
				want = append(want, rr, rr)
			}
		}
		var got dns.Msg
		message := reply.Finish()
		if err := got.Unpack(message); err != nil || len(message) > limit || len(want) == 0 || fmt.Sprint(got.Answer) != fmt.Sprint(want) {
			t.Fatalf("seed %d: got %d of %d bytes, %v:\n%v\nwant:\n%v", seed, len(message), limit, err, got.Answer, want)
		}
	}
}

// The digit 0 is the byte 48, and 4 is 52. So the last name's bytes are the end of the second's.
func TestNoPointerLeadsIntoALabel(t *testing.T) {
	long := strings.Repeat("x", 48) + ".example."
	query := wire.QueryOf(new(dns.Msg).SetQuestion("example.", dns.TypeMX))
	var reply wire.Reply
	reply.Start(nil, &query, dns.MinMsgSize, nil)
	var want []dns.RR
	for _, host := range []string{long, "a4abc." + long, "abc0" + long} {
		rr := &dns.MX{Hdr: dns.RR_Header{Name: "example.", Rrtype: dns.TypeMX, Class: dns.ClassINET}, Mx: host}
		records, err := wire.Pack(rr)
		if err != nil {
			t.Fatal(err)
		}
		reply.Add(wire.Answer, query.Name, records)
		want = append(want, rr)
	}
	var got dns.Msg
	if err := got.Unpack(reply.Finish()); err != nil || fmt.Sprint(got.Answer) != fmt.Sprint(want) {
		t.Errorf("got %v, %v\nwant %v", got.Answer, err, want)
	}
}
