package authz

import (
	"context"
	"slices"

	"github.com/miekg/dns"

	"github.com/zonesmith/zonesmith/internal/nameserver/transfer"
)

// maxWholeTransfers bounds the memory of transfers, and the processor time that they
// take from queries. Further ones wait their turn.
const maxWholeTransfers = 4

const serialPending = "the zone is about to get a new serial"

func (h *Handler) transfer(ctx context.Context, x *exchange, zone *Zone) error {
	if zone == nil {
		return h.refuse(x, dns.RcodeRefused, "that is not the domain of a zone, or no view's clientCIDRs take the client")
	}
	if !slices.ContainsFunc(zone.Secondaries, func(s Secondary) bool { return s.admits(x.key, x.Client) }) {
		return h.refuse(x, dns.RcodeRefused, "none of the zone's secondaries has this key and address")
	}
	since, ok := sinceOf(x)
	if !ok {
		return h.refuse(x, dns.RcodeFormatError, "AXFR needs TCP, and IXFR the client's SOA")
	}
	if !x.TCP {
		// A client that is behind asks again over TCP (RFC 1995, section 2).
		if soa := h.store.SOA(zone.ZoneKey); soa != nil {
			return x.answer([]dns.RR{soa})
		}
		return h.refuse(x, dns.RcodeServerFailure, serialPending)
	}
	if since != nil {
		if changes, ok := h.store.Changes(zone.ZoneKey, *since); ok {
			return h.send(x, zone, changes)
		}
	}
	return h.sendWhole(ctx, x, zone)
}

func (h *Handler) sendWhole(ctx context.Context, x *exchange, zone *Zone) error {
	select {
	case h.fullTransfers <- struct{}{}:
		defer func() { <-h.fullTransfers }()
	case <-ctx.Done():
		return ctx.Err()
	}
	whole, ok := h.store.Whole(zone.ZoneKey)
	if !ok {
		return h.refuse(x, dns.RcodeServerFailure, serialPending)
	}
	return h.send(x, zone, whole)
}

func (h *Handler) send(x *exchange, zone *Zone, t transfer.Transfer) error {
	if err := t.Send(x.answer); err != nil {
		h.logFor(x).Warn("A transfer was cut short", "view", zone.View, "error", err)
		return err
	}
	if t.Kind() != transfer.KindNone {
		h.logFor(x).Info("Transferred a zone", "view", zone.View, "sent", t.Kind(), "serial", t.SOA.Serial)
	}
	return nil
}

// sinceOf returns the serial that the client has, or nil for AXFR. It fails if the
// request is malformed.
func sinceOf(x *exchange) (_ *uint32, ok bool) {
	if x.Message.Question[0].Qtype == dns.TypeAXFR {
		return nil, x.TCP
	}
	for _, rr := range x.Message.Ns {
		if soa, ok := rr.(*dns.SOA); ok {
			return &soa.Serial, true
		}
	}
	return nil, false
}
