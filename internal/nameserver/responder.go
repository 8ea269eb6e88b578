package nameserver

import (
	"bytes"
	"context"
	"net/netip"
	"time"

	"github.com/miekg/dns"

	"github.com/zonesmith/zonesmith/internal/nameserver/cookie"
	"github.com/zonesmith/zonesmith/internal/nameserver/ratelimit"
	"github.com/zonesmith/zonesmith/internal/nameserver/socket"
	"github.com/zonesmith/zonesmith/internal/nameserver/wire"
)

// service is what the responders of a running Server share.
type service struct {
	catalog *Catalog
	secrets cookie.Secrets
	// limiter is nil if there is no limit, and handoff if there is no Handler.
	limiter *ratelimit.Limiter
	handoff *handoff
}

// responder answers the messages of one socket or connection, one at a time. The
// common query takes the tuned path, which allocates nothing. The general path
// differs only in that the DNS library parses the message.
type responder struct {
	*service
	counters *counters

	query   wire.Query
	lookup  lookup
	options [4 + cookie.Size]byte
}

// datagram is a [socket.Respond].
func (r *responder) datagram(buffer, message []byte, from netip.AddrPort, origin socket.Origin) []byte {
	if !wire.IsQuery(message) || answersAnything(from.Port()) {
		return nil
	}
	client := from.Addr()
	if request := r.parse(message, client); request != nil {
		if r.judge(client, ratelimit.Topic{}) == ratelimit.Send {
			r.handoff.start(*request, origin.Sender())
			return nil
		}
		// Only the Handler could sign a truncated reply.
		r.counters.dropped.Add(1)
		return nil
	}
	r.answer(buffer, client, udpLimit(&r.query))
	switch r.judge(client, r.lookup.topic) {
	case ratelimit.Drop:
		r.counters.dropped.Add(1)
		return nil
	case ratelimit.Truncate:
		r.counters.truncated.Add(1)
		r.lookup.reply.Truncate()
	case ratelimit.Send:
	}
	return r.finish()
}

// answersAnything is true of the ports of echo, daytime, chargen and time, with which
// a forged query could start an endless exchange.
func answersAnything(port uint16) bool { return port == 7 || port == 13 || port == 19 || port == 37 }

// serveConn answers a connection's messages in the order that they come.
func (r *responder) serveConn(ctx context.Context, stream *socket.Stream) {
	var reply []byte
	for ctx.Err() == nil {
		message, err := stream.Receive()
		if err != nil {
			return
		}
		if !wire.IsQuery(message) {
			continue
		}
		if request := r.parse(message, stream.Client); request != nil {
			err = r.handoff.serve(*request, stream)
		} else {
			r.answer(reply[:0], stream.Client, dns.MaxMsgSize)
			reply = r.finish()
			err = stream.Send(reply)
		}
		if err != nil {
			return
		}
	}
}

// parse sets the query. It returns a request if the message is for the Handler.
func (r *responder) parse(message []byte, client netip.Addr) *Request {
	if r.query.ParseCommon(message) {
		return nil
	}
	// What the library returns may point into what it was given.
	request := &Request{Wire: bytes.Clone(message), Message: new(dns.Msg), Client: client}
	if request.Message.Unpack(request.Wire) != nil {
		r.query.ParseHeader(message)
		return nil
	}
	r.query = wire.QueryOf(request.Message)
	if r.query.CheckSubnet(message); r.handoff == nil || !isForHandler(request.Message, &r.query) {
		return nil
	}
	return request
}

// answer writes the reply to the query.
func (r *responder) answer(buffer []byte, client netip.Addr, limit int) {
	query, reply := &r.query, &r.lookup.reply
	var options []byte
	if query.Cookie != nil && query.Version == 0 {
		issued := r.secrets.Issue(query.Cookie, client, time.Now())
		options = wire.AppendOption(r.options[:0], dns.EDNS0COOKIE, issued[:])
	}
	reply.Start(buffer, query, limit, options)
	r.lookup.run(r.catalog.current.Load(), query, client)
	// A question is answered whatever its cookie, which may be another replica's. Only a
	// client that asks about the cookie itself is told (RFC 7873, section 5.4).
	if query.Name == nil && reply.Code == dns.RcodeSuccess && len(query.Cookie) > cookie.ClientSize &&
		!r.secrets.Valid(query.Cookie, client, time.Now()) {
		reply.Code = dns.RcodeBadCookie
	}
}

// judge applies the rate limit, unless a cookie shows that the address is the client's own.
func (r *responder) judge(client netip.Addr, topic ratelimit.Topic) ratelimit.Verdict {
	if r.limiter == nil {
		return ratelimit.Send
	}
	now := time.Now()
	if r.secrets.Valid(r.query.Cookie, client, now) {
		return ratelimit.Send
	}
	return r.limiter.Judge(client, topic, now)
}

func (r *responder) finish() []byte {
	r.counters.codes[r.lookup.reply.Code].Add(1)
	return r.lookup.reply.Finish()
}
