package wire_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/miekg/dns"

	"github.com/zonesmith/zonesmith/internal/nameserver/wire"
)

// FuzzParseCommon requires that whatever we read, the DNS library reads the same way.
func FuzzParseCommon(f *testing.F) {
	plain := new(dns.Msg).SetQuestion(`wWw.a\.\000.example.com.`, dns.TypeA)
	edns := plain.Copy().SetEdns0(4096, true)
	cookie := edns.Copy()
	cookie.IsEdns0().Option = []dns.EDNS0{&dns.EDNS0_COOKIE{Code: dns.EDNS0COOKIE, Cookie: "0123456789abcdef"}}
	subnet := cookie.Copy()
	subnet.IsEdns0().Option = append(subnet.IsEdns0().Option, &dns.EDNS0_SUBNET{Family: 1, SourceNetmask: 23, Address: []byte{10, 0, 2, 0}})
	for _, seed := range []*dns.Msg{plain, edns, cookie, subnet, new(dns.Msg).SetQuestion(".", dns.TypeNS)} {
		message, err := seed.Pack()
		if err != nil || !new(wire.Query).ParseCommon(message) {
			f.Fatalf("%v is not common; packing it: %v", seed, err)
		}
		for length := range len(message) + 1 {
			f.Add(message[:length])
		}
	}
	f.Fuzz(func(t *testing.T, message []byte) {
		var ours wire.Query
		if !wire.IsQuery(message) || !ours.ParseCommon(message) {
			return
		}
		var theirs dns.Msg
		if err := theirs.Unpack(message); err != nil && ours.Malformed {
			return
		} else if err != nil {
			t.Fatalf("we read %+v, and the library says: %v", ours, err)
		}
		general := wire.QueryOf(&theirs)
		if general.CheckSubnet(message); general.Malformed && ours.Malformed {
			general.Subnet, ours.Subnet = nil, nil // It is not used.
		}
		if diff := cmp.Diff(general, ours, cmp.AllowUnexported(ours)); diff != "" {
			t.Errorf("(-library +ours):\n%s", diff)
		}
	})
}
