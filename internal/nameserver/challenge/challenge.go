// Package challenge turns dynamic updates (RFC 2136) into the TXT records of ACME's
// DNS-01 challenge, and lets them do nothing else. It does no I/O.
//
// Challenges live beside the ledger, not in it. They hold no name, the publisher never
// deletes them, and a key can remove only those that it added.
package challenge

import (
	"fmt"
	"slices"
	"time"

	"github.com/miekg/dns"

	"github.com/zonesmith/zonesmith/internal/core/record"
)

const label = "_acme-challenge"

// The limits on challenges. A certificate of Let's Encrypt has at most 100 names.
const (
	MaxPerName = 32
	MaxPerKey  = 256
	MaxPerZone = 1024
	// maxTTL keeps a challenge from outliving its removal in a cache by much.
	maxTTL = 60
	// maxValue is the length of a value in zone file syntax. ACME's take 45.
	maxValue = 257
)

// Challenge is one TXT record.
type Challenge struct {
	Name record.Name
	// Value is in canonical zone file syntax.
	Value string
	TTL   uint32
	// Key is the name of the key that added it.
	Key     record.Name
	Expires time.Time
}

// Grant is what one key may do.
type Grant struct {
	// Subdomains are the names that it may prove control of, with all below them.
	Subdomains []record.Name
	// Names are those that CNAMEs at _acme-challenge names lead to. A wildcard stands for
	// all the names below its parent.
	Names    []record.Name
	Lifetime time.Duration
}

// admits reports whether the key may put challenges at a name.
func (g Grant) admits(name record.Name) bool {
	return HasLabel(name) && slices.ContainsFunc(g.Subdomains, name.Parent().Within) ||
		slices.ContainsFunc(g.Names, func(listed record.Name) bool {
			return name == listed || listed.IsWildcard() && name.Parent().Within(listed.Parent())
		})
}

// Refusal is why an update is not made, and the code that says so.
type Refusal struct {
	Rcode  int
	Reason string
}

func (r *Refusal) Error() string { return r.Reason }

// Refusef returns a Refusal with a formatted reason.
func Refusef(rcode int, format string, args ...any) error {
	return &Refusal{rcode, fmt.Sprintf(format, args...)}
}

// IsName reports whether a challenge can have this name.
func IsName(name record.Name) bool {
	parsed, err := record.ParseName(string(name))
	return err == nil && parsed == name && !name.IsWildcard()
}

// HasLabel reports whether a name is where a certificate authority looks for its parent's challenges.
func HasLabel(name record.Name) bool {
	first, _ := name.Cut()
	return first == label
}

// Update is additions and removals, to be made in order and all or not at all.
type Update struct {
	key   record.Name
	edits []edit
}

type edit struct {
	// Value is empty to remove all at the name.
	Challenge
	add      bool
	lifetime time.Duration
}

// Parse reads an update to the zone of domain, signed by a key with these grants.
// Its error is a Refusal.
func Parse(message *dns.Msg, domain, key record.Name, grants []Grant) (Update, error) {
	if len(message.Answer) > 0 {
		return Update{}, Refusef(dns.RcodeNotImplemented, "it has prerequisites; send none")
	}
	u := Update{key: key}
	for _, rr := range message.Ns {
		name := record.StoredName(rr.Header().Name)
		i := slices.IndexFunc(grants, func(g Grant) bool { return g.admits(name) })
		switch {
		case !name.Within(domain):
			return Update{}, Refusef(dns.RcodeNotZone, "%s is outside the zone", name)
		case !IsName(name):
			return Update{}, Refusef(dns.RcodeRefused, "%s is not a name that a challenge can have", name)
		case i < 0 && !HasLabel(name):
			return Update{}, Refusef(dns.RcodeRefused, "%s is not %s before a host name; if a CNAME leads there, list it in the key's names", name, label)
		case i < 0:
			return Update{}, Refusef(dns.RcodeRefused, "%s is outside the key's subdomains", name.Parent())
		}
		e, err := parseEdit(rr)
		if err != nil {
			return Update{}, err
		}
		e.Name, e.Key, e.lifetime = name, key, grants[i].Lifetime
		u.edits = append(u.edits, e)
	}
	return u, nil
}

// parseEdit tells the kinds of edit apart by their class (RFC 2136, section 2.5).
func parseEdit(rr dns.RR) (edit, error) {
	h := rr.Header()
	text, isText := rr.(*dns.TXT)
	add, all := h.Class == dns.ClassINET, h.Class == dns.ClassANY
	switch {
	case h.Rrtype != dns.TypeTXT && (!all || h.Rrtype != dns.TypeANY):
		return edit{}, Refusef(dns.RcodeRefused, "it changes %s records; only TXT can be updated", dns.Type(h.Rrtype))
	case all && h.Ttl == 0 && h.Rdlength == 0:
		return edit{}, nil
	case !isText || len(text.Txt) == 0 || !add && (h.Class != dns.ClassNONE || h.Ttl != 0):
		return edit{}, Refusef(dns.RcodeFormatError, "a record is neither an addition nor a removal")
	}
	value := record.FromRRs([]dns.RR{rr})[0].Targets[0].Value
	if len(value) > maxValue {
		return edit{}, Refusef(dns.RcodeRefused, "a value is longer than %d characters", maxValue-len(`""`))
	}
	return edit{Challenge: Challenge{Value: value, TTL: min(h.Ttl, maxTTL)}, add: add}, nil
}

// Additions returns the names at which the update adds a challenge.
func (u Update) Additions() (names []record.Name) {
	for _, e := range u.edits {
		if e.add {
			names = append(names, e.Name)
		}
	}
	return names
}

// Apply returns what the update leaves of a zone's challenges, less those that have
// expired. Adding one again renews it. Its error is a Refusal.
func (u Update) Apply(challenges []Challenge, now time.Time) ([]Challenge, error) {
	challenges = Unexpired(challenges, now)
	for _, e := range u.edits {
		challenges = slices.DeleteFunc(challenges, func(c Challenge) bool {
			return c.Name == e.Name && c.Key == u.key && (e.Value == "" || c.Value == e.Value)
		})
		if !e.add {
			continue
		}
		if err := e.fits(challenges); err != nil {
			return nil, err
		}
		// Only whole seconds are stored.
		e.Expires = now.Add(e.lifetime + time.Second).Truncate(time.Second)
		challenges = append(challenges, e.Challenge)
	}
	return challenges, nil
}

func (e edit) fits(challenges []Challenge) error {
	var atName, ofKey int
	for _, c := range challenges {
		if c.Name == e.Name {
			atName++
		}
		if c.Key == e.Key {
			ofKey++
		}
	}
	const remedy = "remove some, or wait until they expire"
	switch {
	case atName >= MaxPerName:
		return Refusef(dns.RcodeRefused, "%s has %d challenges; %s", e.Name, atName, remedy)
	case ofKey >= MaxPerKey:
		return Refusef(dns.RcodeRefused, "the key has %d challenges; %s", ofKey, remedy)
	case len(challenges) >= MaxPerZone:
		return Refusef(dns.RcodeRefused, "the zone has %d challenges; %s", len(challenges), remedy)
	}
	return nil
}

// Unexpired returns a new list of the challenges that have not expired.
func Unexpired(challenges []Challenge, now time.Time) []Challenge {
	return slices.DeleteFunc(slices.Clone(challenges), func(c Challenge) bool { return !c.Expires.After(now) })
}
