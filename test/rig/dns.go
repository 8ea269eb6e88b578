package rig

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/miekg/dns"
)

// Question is a DNS query to one server.
type Question struct {
	Server netip.AddrPort
	Name   string
	Type   uint16
	TCP    bool
}

// Answer is a name server's reply, in a form that compares as text.
type Answer struct {
	// Values is the sorted data of the records, without final dots. A record of
	// another type than was asked for has that type in front, as in
	// "CNAME:lb.example.net". With no records it is one word: NODATA, REFERRAL,
	// or a response code such as NXDOMAIN or REFUSED.
	Values []string
	// TTL is that of the first record, or of the SOA in a negative answer.
	TTL uint32
}

func (a Answer) String() string { return strings.Join(a.Values, " ") }

// Is reports whether the answer has exactly these values, in any order.
func (a Answer) Is(values ...string) bool {
	return slices.Equal(a.Values, normalized(values))
}

// Ask puts the question once. It is an error if the server does not reply, or
// answers without authority.
func (q Question) Ask(ctx context.Context) (Answer, error) {
	client := dns.Client{Timeout: 2 * time.Second}
	if q.TCP {
		client.Net = "tcp"
	}
	query := new(dns.Msg).SetQuestion(dns.Fqdn(q.Name), q.Type)
	query.RecursionDesired = false
	reply, _, err := client.ExchangeContext(ctx, query, q.Server.String())
	if err != nil {
		return Answer{}, err
	}
	if reply.Truncated && !q.TCP {
		q.TCP = true
		return q.Ask(ctx)
	}
	return q.read(reply)
}

// Expect is Ask, with an error unless the answer has exactly these values.
func (q Question) Expect(ctx context.Context, values ...string) (Answer, error) {
	answer, err := q.Ask(ctx)
	if err == nil && !answer.Is(values...) {
		err = fmt.Errorf("%s answers %s, want %s", q.Name, answer, strings.Join(values, " "))
	}
	return answer, err
}

func (q Question) read(reply *dns.Msg) (Answer, error) {
	hasAuthority := func(recordType uint16) bool {
		return len(reply.Ns) > 0 && reply.Ns[0].Header().Rrtype == recordType
	}
	switch {
	case reply.Rcode != dns.RcodeSuccess && reply.Rcode != dns.RcodeNameError:
		return Answer{Values: []string{dns.RcodeToString[reply.Rcode]}}, nil
	case !reply.Authoritative && hasAuthority(dns.TypeNS):
		return Answer{Values: []string{"REFERRAL"}}, nil
	case !reply.Authoritative:
		return Answer{}, errors.New("the answer is not authoritative")
	case len(reply.Answer) > 0:
		return Answer{Values: q.values(reply.Answer), TTL: reply.Answer[0].Header().Ttl}, nil
	case !hasAuthority(dns.TypeSOA):
		return Answer{}, errors.New("the negative answer has no SOA record")
	case reply.Rcode == dns.RcodeNameError:
		return Answer{Values: []string{"NXDOMAIN"}, TTL: reply.Ns[0].Header().Ttl}, nil
	default:
		return Answer{Values: []string{"NODATA"}, TTL: reply.Ns[0].Header().Ttl}, nil
	}
}

func (q Question) values(records []dns.RR) []string {
	var values []string
	for _, record := range records {
		header := record.Header()
		value := strings.TrimPrefix(record.String(), header.String())
		if header.Rrtype != q.Type {
			value = dns.TypeToString[header.Rrtype] + ":" + value
		}
		values = append(values, value)
	}
	return normalized(values)
}

func normalized(values []string) []string {
	values = slices.Clone(values)
	for i, value := range values {
		values[i] = strings.TrimSuffix(value, ".")
	}
	slices.Sort(values)
	return values
}
