// Package authz serves the messages that need a permission: transfers, updates, and
// whatever is signed. It checks the signature, picks the view, and signs the replies.
// Whatever a Zone does not allow is refused.
package authz

import (
	"context"
	"encoding/hex"
	"log/slog"
	"slices"
	"sync/atomic"

	"github.com/miekg/dns"
	"golang.org/x/time/rate"

	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/nameserver"
	"github.com/zonesmith/zonesmith/internal/nameserver/challenge"
	"github.com/zonesmith/zonesmith/internal/nameserver/transfer"
)

// Store has the zones' records.
type Store interface {
	// SOA returns nil if the zone cannot be transferred yet.
	SOA(zone record.ZoneKey) *dns.SOA
	// Changes returns those since a serial, if they are known.
	Changes(zone record.ZoneKey, since uint32) (_ transfer.Transfer, ok bool)
	// Whole returns the zone, at a cost that grows with it. Like Changes, it fails while
	// the zone's serial does not stand for its records.
	Whole(zone record.ZoneKey) (_ transfer.Transfer, ok bool)
	// Update returns nil once the update will outlast a restart. An error may be a
	// challenge.Refusal.
	Update(ctx context.Context, zone record.ZoneKey, update challenge.Update) error
}

// Handler is a [nameserver.Handler]. It is safe for concurrent use.
type Handler struct {
	catalog       *nameserver.Catalog
	store         Store
	log           *slog.Logger
	zones         table
	loaded        atomic.Bool
	fullTransfers chan struct{}
	// refusalLogs bounds the log lines that anyone can cause.
	refusalLogs *rate.Limiter
}

// New returns a handler that answers SERVFAIL until SetLoaded.
func New(catalog *nameserver.Catalog, store Store, log *slog.Logger) *Handler {
	return &Handler{catalog: catalog, store: store, log: log, fullTransfers: make(chan struct{}, maxWholeTransfers), refusalLogs: rate.NewLimiter(1, 20)}
}

// SetViews replaces the zones of one domain. Give all that are served, oldest first.
func (h *Handler) SetViews(domain record.Name, views []Zone) { h.zones.set(domain, views) }

// SetLoaded declares that the handler has every zone.
func (h *Handler) SetLoaded() { h.loaded.Store(true) }

// Serve answers one request. Its error is that of a reply that could not be sent.
func (h *Handler) Serve(ctx context.Context, request nameserver.Request, send func([]byte) error) error {
	request.Client = request.Client.Unmap().WithZone("")
	x, query, zones := &exchange{Request: request, send: send}, request.Message, &h.zones
	if hasMalformedSignature(query) {
		return x.reply(x.newReply(dns.RcodeFormatError))
	}
	if !h.loaded.Load() {
		return x.reply(x.newReply(dns.RcodeServerFailure))
	}

	question := query.Question[0]
	name := record.StoredName(question.Name)
	if x.signature = query.IsTsig(); x.signature != nil {
		if x.key, x.tsigError = zones.authenticate(x.Wire, x.signature, name); x.tsigError != dns.RcodeSuccess {
			return h.refuse(x, dns.RcodeNotAuth, signatureFault(x.tsigError))
		}
	}
	zone := zones.viewFor(name, x.key, x.Client)
	switch {
	case query.Opcode == dns.OpcodeUpdate:
		return h.update(ctx, x, zones, zone)
	case query.Opcode != dns.OpcodeQuery || question.Qclass != dns.ClassINET:
	case question.Qtype == dns.TypeAXFR, question.Qtype == dns.TypeIXFR:
		return h.transfer(ctx, x, zone)
	case question.Qtype == dns.TypeSOA && zone != nil:
		// A secondary must compare its serial with that of the view which it transfers.
		if soa := h.store.SOA(zone.ZoneKey); soa != nil {
			soa.Hdr.Name = question.Name
			return x.answer([]dns.RR{soa})
		}
	}
	plain := *query
	if x.signature != nil {
		plain.Extra = plain.Extra[:len(plain.Extra)-1]
	}
	return x.reply(h.catalog.Reply(&plain, x.Client))
}

// hasMalformedSignature reports whether a TSIG record stands anywhere but last, or has
// a MAC shorter than any algorithm allows (RFC 8945, section 5.2.2.1).
func hasMalformedSignature(query *dns.Msg) bool {
	const shortestMAC = 10
	rrs := slices.Concat(query.Answer, query.Ns, query.Extra)
	if signature := query.IsTsig(); signature != nil && hex.DecodedLen(len(signature.MAC)) >= shortestMAC {
		rrs = rrs[:len(rrs)-1]
	}
	return slices.ContainsFunc(rrs, func(rr dns.RR) bool { return rr.Header().Rrtype == dns.TypeTSIG })
}

func signatureFault(tsigError uint16) string {
	switch tsigError {
	case dns.RcodeBadKey:
		return "the zone has no key of this name and algorithm"
	case dns.RcodeBadTime:
		return "the client's clock is too far from ours"
	}
	return "it was signed with another secret, or its MAC is truncated"
}

// refuse says why in the log, since a reply has room only for a code.
func (h *Handler) refuse(x *exchange, rcode int, reason string) error {
	if h.refusalLogs.Allow() {
		h.logFor(x).Warn("Refused a request", "code", dns.RcodeToString[rcode], "reason", reason)
	}
	return x.reply(x.newReply(rcode))
}

func (h *Handler) logFor(x *exchange) *slog.Logger {
	question := x.Message.Question[0]
	kind := dns.Type(question.Qtype).String()
	if x.Message.Opcode == dns.OpcodeUpdate {
		kind = "UPDATE"
	}
	log := h.log.With("request", kind, "domain", record.StoredName(question.Name), "client", x.Client)
	if s := x.signature; s != nil {
		log = log.With("key", record.StoredName(s.Hdr.Name), "algorithm", record.StoredName(s.Algorithm))
	}
	return log
}
