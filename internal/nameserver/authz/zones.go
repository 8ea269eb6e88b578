package authz

import (
	"errors"
	"net/netip"
	"slices"
	"sync"

	"github.com/miekg/dns"

	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/nameserver"
	"github.com/zonesmith/zonesmith/internal/nameserver/challenge"
	"github.com/zonesmith/zonesmith/internal/nameserver/transfer"
	"github.com/zonesmith/zonesmith/internal/nameserver/tsig"
)

// Zone says who may transfer and update one view of a domain.
type Zone struct {
	record.ZoneKey
	// Clients are those of the nameserver.Zone.
	Clients     []netip.Prefix
	Secondaries []Secondary
	Solvers     []Solver
}

// Secondary admits the transfers that meet both its key and its ranges, of which
// one may be zero. With neither it admits none.
type Secondary struct {
	Key     tsig.Key
	Clients []netip.Prefix
	Notify  []netip.AddrPort
}

// Solver is an ACME client.
type Solver struct {
	Key tsig.Key
	challenge.Grant
}

func (s Secondary) admits(key tsig.Key, client netip.Addr) bool {
	keyed, ranged := s.Key != tsig.Key{}, len(s.Clients) > 0
	inRange := slices.ContainsFunc(s.Clients, func(p netip.Prefix) bool { return p.Contains(client) })
	return (keyed || ranged) && (!keyed || s.Key == key) && (!ranged || inRange)
}

func (z *Zone) keys() (keys []tsig.Key) {
	for _, s := range z.Secondaries {
		keys = append(keys, s.Key)
	}
	for _, s := range z.Solvers {
		keys = append(keys, s.Key)
	}
	return keys
}

// table has the views of each domain, oldest first.
type table struct {
	mu       sync.RWMutex
	byDomain map[record.Name][]*Zone
}

func (t *table) set(domain record.Name, zones []Zone) {
	var views []*Zone
	for _, z := range zones {
		views = append(views, &z)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.byDomain == nil {
		t.byDomain = map[record.Name][]*Zone{}
	}
	if t.byDomain[domain] = views; len(views) == 0 {
		delete(t.byDomain, domain)
	}
}

// views returns a slice that is never modified.
func (t *table) views(domain record.Name) []*Zone {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return t.byDomain[domain]
}

// authenticate returns the key that signed a request about a name, from among those
// of the zones around it. Each zone may have its own secret under one key name.
// With BADTIME it returns the key too, since that reply is signed.
func (t *table) authenticate(wire []byte, signature *dns.TSIG, name record.Name) (_ tsig.Key, tsigError uint16) {
	keyName, algorithm := dns.CanonicalName(signature.Hdr.Name), dns.CanonicalName(signature.Algorithm)
	var tried []tsig.Key
	for ; name != ""; name = name.Parent() {
		for _, z := range t.views(name) {
			for _, key := range z.keys() {
				if key.Name != keyName || key.Algorithm != algorithm || slices.Contains(tried, key) {
					continue
				}
				// The library writes into the message that it checks.
				switch err := dns.TsigVerifyWithProvider(slices.Clone(wire), key, "", false); {
				case err == nil:
					return key, dns.RcodeSuccess
				case errors.Is(err, dns.ErrTime):
					return key, dns.RcodeBadTime
				}
				tried = append(tried, key)
			}
		}
	}
	if len(tried) == 0 {
		return tsig.Key{}, dns.RcodeBadKey
	}
	return tsig.Key{}, dns.RcodeBadSig
}

// viewFor returns the view that a request is for, or nil. A key chooses the view that
// lists it, wherever the client is: an ACME client inside the cluster must reach the
// public view. The address decides only between views that share the key, or without one.
func (t *table) viewFor(domain record.Name, key tsig.Key, client netip.Addr) *Zone {
	views := t.views(domain)
	if key != (tsig.Key{}) {
		listing := slices.DeleteFunc(slices.Clone(views), func(z *Zone) bool { return !slices.Contains(z.keys(), key) })
		if len(listing) == 1 {
			return listing[0]
		} else if len(listing) > 1 {
			views = listing
		}
	}
	return nameserver.ViewFor(views, client, func(z *Zone) []netip.Prefix { return z.Clients })
}

// childAround returns the domain of another zone in the same view that a name of z's
// really lies in, if there is one.
func (t *table) childAround(z *Zone, name record.Name) (record.Name, bool) {
	for ; name != z.Domain; name = name.Parent() {
		if slices.ContainsFunc(t.views(name), func(child *Zone) bool { return child.View == z.View }) {
			return name, true
		}
	}
	return "", false
}

// Recipients returns the secondaries that are notified of the zone's changes.
func (z *Zone) Recipients() (recipients []transfer.Recipient) {
	for _, s := range z.Secondaries {
		for _, address := range s.Notify {
			recipients = append(recipients, transfer.Recipient{Zone: z.ZoneKey, Address: address, Key: s.Key})
		}
	}
	return recipients
}
