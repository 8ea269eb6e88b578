package authz

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/miekg/dns"

	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/nameserver/challenge"
	"github.com/zonesmith/zonesmith/internal/nameserver/tsig"
)

const updateTimeout = 5 * time.Second

func (h *Handler) update(ctx context.Context, x *exchange, zones *table, zone *Zone) error {
	err := h.makeUpdate(ctx, x, zones, zone)
	if refusal, ok := errors.AsType[*challenge.Refusal](err); ok {
		return h.refuse(x, refusal.Rcode, refusal.Reason)
	} else if err != nil {
		return h.refuse(x, dns.RcodeServerFailure, err.Error())
	}
	var names []record.Name
	for _, rr := range x.Message.Ns {
		names = append(names, record.StoredName(rr.Header().Name))
	}
	h.logFor(x).Info("Updated challenges", "view", zone.View, "names", fmt.Sprint(slices.Compact(names)))
	return x.reply(x.newReply(dns.RcodeSuccess))
}

func (h *Handler) makeUpdate(ctx context.Context, x *exchange, zones *table, zone *Zone) error {
	switch question := x.Message.Question[0]; {
	case question.Qtype != dns.TypeSOA || question.Qclass != dns.ClassINET:
		return challenge.Refusef(dns.RcodeFormatError, "its zone section is not IN SOA")
	case x.signature == nil:
		return challenge.Refusef(dns.RcodeRefused, "it is not signed")
	case zone == nil:
		return challenge.Refusef(dns.RcodeNotAuth, "that is not the domain of a zone, or no view with this key takes the client")
	}
	var grants []challenge.Grant
	for _, solver := range zone.Solvers {
		if solver.Key == x.key {
			grants = append(grants, solver.Grant)
		}
	}
	if len(grants) == 0 {
		return challenge.Refusef(dns.RcodeRefused, "the key is not one of the zone's challengeKeys")
	}
	update, err := challenge.Parse(x.Message, zone.Domain, record.StoredName(x.key.Name), grants)
	if err != nil {
		return err
	}
	for _, name := range update.Additions() {
		if child, found := zones.childAround(zone, name); found {
			return challenge.Refusef(dns.RcodeNotZone, "%s lies in the zone %s; send the update there", name, child)
		}
	}
	ctx, cancel := context.WithTimeout(ctx, updateTimeout)
	defer cancel()
	if err := h.store.Update(ctx, zone.ZoneKey, update); err != nil {
		return err
	}
	for _, other := range zones.alsoProvedIn(zone, x.key) {
		// A view may have no place for the challenge, as under a CNAME. That need not concern the client.
		if err := h.store.Update(ctx, other.ZoneKey, update); err != nil {
			h.logFor(x).Warn("Cannot update challenges in another view", "view", other.View, "error", err)
		}
	}
	return nil
}

// alsoProvedIn returns the other views that get a zone's challenges. An ACME client checks its own
// challenge first, in the view that its address has. Whoever may prove a name in the view for
// everyone may do so in the narrower ones, but a key of a narrower view reaches only the views that list it as it does.
func (t *table) alsoProvedIn(zone *Zone, key tsig.Key) []*Zone {
	solversOf := func(z *Zone) []Solver {
		return slices.DeleteFunc(slices.Clone(z.Solvers), func(s Solver) bool { return s.Key != key })
	}
	return slices.DeleteFunc(slices.Clone(t.views(zone.Domain)), func(other *Zone) bool {
		narrower := len(zone.Clients) == 0 && len(other.Clients) > 0
		return other == zone || !narrower && !reflect.DeepEqual(solversOf(other), solversOf(zone))
	})
}
