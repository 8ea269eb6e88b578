package rfc2136

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/hex"
	"net"
	"strings"
	"time"

	"github.com/miekg/dns"

	"github.com/zonesmith/zonesmith/internal/backend/rfc2136/kerberos"
)

const (
	gssAlgorithm = "gss-tsig."
	tkeyModeGSS  = 3
	// contextLifetime is what we ask for. A server may grant less.
	contextLifetime = time.Hour
	// gssOverhead is more than a signature of Kerberos adds to a message.
	gssOverhead = 200
)

// GSS is GSS-TSIG (RFC 3645): each server has a key of its own, which is negotiated with Kerberos.
type GSS struct {
	kerberos.Account
	// Service is the servers' principal. The default is DNS/ and each one's host.
	Service string
}

// exchangeWithGSS is exchange with a key that is current. A server forgets its keys when it restarts,
// so a request that is turned down for a key that is not new is sent once more, with a new one.
func (s *server) exchangeWithGSS(ctx context.Context, req *request, take func(reply) (last bool, err error)) error {
	if time.Now().Before(s.renewAt) {
		forgotten := false
		err := s.exchangeAs(ctx, s.key, req, func(r reply) (bool, error) {
			if forgotten = r.Rcode == dns.RcodeNotAuth || r.Rcode == dns.RcodeRefused || s.key.refusal(r) != nil; forgotten {
				return true, nil
			}
			return take(r)
		})
		if !forgotten {
			return err
		}
		s.renewAt = time.Time{}
	}
	if err := s.renewKey(ctx); err != nil {
		return err
	}
	return s.exchangeAs(ctx, s.key, req, take)
}

// renewKey negotiates a key, unless the last one has more than half of its life left.
func (s *server) renewKey(ctx context.Context) error {
	if s.gss == nil || time.Now().Before(s.renewAt) {
		return nil
	}
	host, _, _ := net.SplitHostPort(s.address) // Addresses has made it.
	service, name := cmp.Or(s.gss.Service, "DNS/"+host), strings.ToLower(rand.Text())+".zonesmith."
	lifetime := contextLifetime
	established, err := s.gss.Establish(ctx, service, func(token []byte) ([]byte, error) {
		granted, err := s.negotiate(ctx, name, token)
		if err != nil {
			return nil, err
		}
		if seconds := int32(granted.Expiration - granted.Inception); seconds > 0 {
			lifetime = min(lifetime, time.Duration(seconds)*time.Second)
		}
		return hex.DecodeString(granted.Key)
	})
	if err == nil {
		s.key, s.renewAt = signer{name, gssAlgorithm, established}, time.Now().Add(lifetime/2)
	}
	return err
}

// negotiate sends our token in a TKEY query. The reply's signature is not checked: its token proves who the server is.
func (s *server) negotiate(ctx context.Context, name string, token []byte) (*dns.TKEY, error) {
	now := time.Now()
	query := new(dns.Msg).SetQuestion(name, dns.TypeTKEY)
	query.Question[0].Qclass = dns.ClassANY
	query.Extra = []dns.RR{&dns.TKEY{
		Hdr:       dns.RR_Header{Name: name, Rrtype: dns.TypeTKEY, Class: dns.ClassANY},
		Algorithm: gssAlgorithm, Mode: tkeyModeGSS, Inception: uint32(now.Unix()), Expiration: uint32(now.Add(contextLifetime).Unix()),
		KeySize: uint16(len(token)), Key: hex.EncodeToString(token),
	}}
	req, err := newRequest(query)
	if err != nil {
		return nil, err
	}
	var granted *dns.TKEY
	err = s.exchangeAs(ctx, signer{}, req, func(r reply) (bool, error) {
		for _, rr := range r.answers {
			if tkey, ok := rr.(*dns.TKEY); ok && tkey.Error == dns.RcodeSuccess && !r.failed() {
				granted = tkey
			}
		}
		return true, nil
	})
	if err == nil && granted == nil {
		err = errTicketRefused
	}
	return granted, err
}
