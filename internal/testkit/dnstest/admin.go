package dnstest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/miekg/dns"

	"github.com/zonesmith/zonesmith/internal/core/record"
)

const adminTimeout = 30 * time.Second

// Edit changes a zone as someone else would, in one update. Names are relative
// to the zone, and each line is one of:
//
//	add www 300 A 192.0.2.1
//	delete www A 192.0.2.1
//	delete www A
func (s *Server) Edit(ctx context.Context, zone record.Name, lines ...string) error {
	update := new(dns.Msg).SetUpdate(zone.FQDN())
	for _, line := range lines {
		if err := addEdit(update, zone, line); err != nil {
			return fmt.Errorf("edit %q: %w", line, err)
		}
	}
	_, err := s.exchange(ctx, update)
	return err
}

func addEdit(update *dns.Msg, zone record.Name, line string) error {
	verb, text, _ := strings.Cut(line, " ")
	parser := dns.NewZoneParser(strings.NewReader(text+"\n"), zone.FQDN(), "")
	parser.SetDefaultTTL(300)
	switch rr, ok := parser.Next(); {
	case !ok:
		return errors.Join(errors.New("it has no record"), parser.Err())
	case verb == "add":
		update.Insert([]dns.RR{rr})
	case verb == "delete" && len(strings.Fields(text)) == 2:
		update.RemoveRRset([]dns.RR{rr})
	case verb == "delete":
		update.Remove([]dns.RR{rr})
	default:
		return errors.New(`it starts with neither "add" nor "delete"`)
	}
	return nil
}

// Dump returns a zone's records, markers included, as sorted lines such as
// "www.example.com 300 A 192.0.2.1". It leaves out the SOA and the apex's NS.
func (s *Server) Dump(ctx context.Context, zone record.Name) ([]string, error) {
	conn, err := s.client().DialContext(ctx, s.Addr.String())
	if err != nil {
		return nil, err
	}
	transfer := dns.Transfer{Conn: conn, TsigSecret: s.client().TsigSecret, ReadTimeout: adminTimeout}
	envelopes, err := transfer.In(s.sign(new(dns.Msg).SetAxfr(zone.FQDN())), "")
	if err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	var rrs []dns.RR
	for envelope := range envelopes {
		rrs, err = append(rrs, envelope.RR...), errors.Join(err, envelope.Error)
	}
	if err != nil {
		return nil, fmt.Errorf("transfer %s: %w", zone, err)
	}
	var lines []string
	for _, set := range record.FromRRs(rrs) {
		if set.Name == zone && (set.Type == record.SOA || set.Type == record.NS) {
			continue
		}
		for _, value := range set.Values() {
			lines = append(lines, fmt.Sprintf("%s %d %s %s", set.Name, set.TTL, set.Type, value))
		}
	}
	slices.Sort(lines)
	return lines, nil
}

// serves returns nil once the zone is loaded, and signed if it is to be.
func (s *Server) serves(ctx context.Context, zone record.Name) error {
	reply, err := s.exchange(ctx, new(dns.Msg).SetQuestion(zone.FQDN(), dns.TypeSOA).SetEdns0(4096, true))
	if err == nil && s.options.Signed && len(reply.Answer) < 2 {
		return errors.New("its SOA is not signed")
	}
	return err
}

func (s *Server) exchange(ctx context.Context, request *dns.Msg) (*dns.Msg, error) {
	reply, _, err := s.client().ExchangeContext(ctx, s.sign(request), s.Addr.String())
	if err == nil && reply.Rcode != dns.RcodeSuccess {
		err = fmt.Errorf("%s answered %s", s.program.Name, dns.RcodeToString[reply.Rcode])
	}
	return reply, err
}

func (s *Server) client() *dns.Client {
	return &dns.Client{Net: "tcp", Timeout: adminTimeout, TsigSecret: map[string]string{dns.Fqdn(s.admin.Name): s.admin.Secret}}
}

func (s *Server) sign(request *dns.Msg) *dns.Msg {
	if request.Compress = true; s.program.keyless {
		return request
	}
	return request.SetTsig(dns.Fqdn(s.admin.Name), dns.Fqdn(s.admin.Algorithm), 300, time.Now().Unix())
}
