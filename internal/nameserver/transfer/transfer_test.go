package transfer_test

import (
	"context"
	"fmt"
	"log/slog"
	"math"
	"net"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/miekg/dns"

	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/nameserver"
	"github.com/zonesmith/zonesmith/internal/nameserver/transfer"
)

var soa = nameserver.Zone{Domain: "example.com"}.SOA

func addresses(ttl uint32, values ...string) []record.Set {
	set := record.Set{Name: "web.example.com", Type: record.A, TTL: ttl}
	for _, value := range values {
		set.Targets = append(set.Targets, record.Target{Value: value})
	}
	return []record.Set{set}
}

// since returns the serials and the addresses of an IXFR, or "whole".
func since(t *testing.T, j *transfer.Journal, serial uint32) string {
	t.Helper()
	changes, ok := j.Since(serial)
	if !ok {
		return "whole"
	}
	var words []string
	if err := changes.Send(func(rrs []dns.RR) error {
		for _, rr := range rrs {
			if a, ok := rr.(*dns.A); ok {
				words = append(words, fmt.Sprint(a.A, "/", a.Hdr.Ttl))
			} else {
				words = append(words, fmt.Sprint(rr.(*dns.SOA).Serial))
			}
		}
		return nil
	}); err != nil {
		t.Fatal(err)
	}
	return strings.Join(words, " ")
}

func TestChangesSinceASerial(t *testing.T) {
	const last = math.MaxUint32
	var j transfer.Journal
	j.Advance(soa(last), nil)
	j.Advance(soa(1), []transfer.Edit{{Old: addresses(60, "10.0.0.1", "10.0.0.2"), New: addresses(60, "10.0.0.2", "10.0.0.3")}})
	j.Advance(soa(2), []transfer.Edit{{Old: addresses(60, "10.0.0.2"), New: addresses(30, "10.0.0.2")}})
	got := map[uint32]string{}
	want := map[uint32]string{
		last - 1: "whole",
		last:     "2 4294967295 10.0.0.1/60 1 10.0.0.3/60 1 10.0.0.2/60 2 10.0.0.2/30 2",
		0:        "whole",
		1:        "2 1 10.0.0.2/60 2 10.0.0.2/30 2",
		2:        "2",
		3:        "2",
	}
	for serial := range want {
		got[serial] = since(t, &j, serial)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("by the client's serial (-want +got):\n%s", diff)
	}
}

func TestJournalIsBounded(t *testing.T) {
	const steps = transfer.JournalRecords / 4
	var j transfer.Journal
	for serial := range uint32(steps + 2) {
		j.Advance(soa(serial), []transfer.Edit{{Old: addresses(serial, "10.0.0.1"), New: addresses(serial+1, "10.0.0.1")}})
	}
	if _, ok := j.Since(0); ok {
		t.Errorf("the journal has more than %d steps of 4 records", steps)
	}
	if _, ok := j.Since(1); !ok {
		t.Errorf("the journal has fewer than %d steps of 4 records", steps)
	}
}

func TestNotifyIsRepeatedUntilAnswered(t *testing.T) {
	conn, err := net.ListenUDP("udp", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	context.AfterFunc(t.Context(), func() { _ = conn.Close() })
	answer := func(rcode int) {
		t.Helper()
		var notify dns.Msg
		wire := make([]byte, dns.MinMsgSize)
		n, from, err := conn.ReadFrom(wire)
		if err != nil || notify.Unpack(wire[:n]) != nil || notify.Opcode != dns.OpcodeNotify || notify.Question[0].Name != "example.com." {
			t.Fatalf("got %v (error: %v), want a NOTIFY for example.com", &notify, err)
		}
		if wire, err = new(dns.Msg).SetRcode(&notify, rcode).Pack(); err == nil {
			_, err = conn.WriteTo(wire, from)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	n := transfer.NewNotifier(slog.New(slog.DiscardHandler))
	t.Cleanup(n.Wait)
	n.SetRecipients(t.Context(), record.ZoneKey{Domain: "example.com"}, []transfer.Recipient{{Zone: record.ZoneKey{Domain: "example.com"}, Address: conn.LocalAddr().(*net.UDPAddr).AddrPort()}})
	answer(dns.RcodeServerFailure)
	answer(dns.RcodeSuccess)
	n.Changed(record.ZoneKey{Domain: "example.com", View: ""})
	answer(dns.RcodeSuccess)
}
