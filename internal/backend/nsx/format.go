package nsx

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/miekg/dns"

	"github.com/zonesmith/zonesmith/internal/core/record"
)

const (
	minTTL, defaultTTL, maxTTL = 30, 300, 86400

	apex = "@"
	// maxText is the length of one string in a TXT record.
	maxText = 255
)

// storedTypes leaves out PTR, to which NSX gives fields and a naming of its own.
var storedTypes = []record.Type{record.A, record.AAAA, record.CNAME, record.NS, record.TXT}

// check refuses a set that NSX cannot store.
func check(s record.Set) error {
	if strings.Contains(string(s.Name), "/") {
		return errors.New(`in NSX a name cannot have a "/"; write a classless range with a hyphen, as in 0-25`)
	}
	_, err := valuesOf(s)
	return err
}

// checkNew refuses the names that nsx-operator does not send either. NSX might store them and not
// serve them, and nothing would show that.
func checkNew(domain record.Name) func(record.Set) error {
	return func(s record.Set) error {
		if s.Name == domain || s.Name.IsWildcard() {
			return errors.New("NSX is not known to serve wildcards or a zone's apex; choose another name")
		}
		return nil
	}
}

// recordID is readable at its start, and unique by its hash: in a project all
// zones share one space of IDs. A salt gives another ID for the same set.
func (c Config) recordID(s record.Set, salt string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%s\n%s\n%s\n%s", c.Zone, s.Name, s.Type, salt))
	readable := strings.NewReplacer(".", "_", "*", "wildcard").Replace(string(s.Name))
	return fmt.Sprintf("zs-%.128s-%s-%x", readable, strings.ToLower(string(s.Type)), sum[:16])
}

// newRecord returns a set's record without its values, TTL and owner, which withSet adds.
func (c Config) newRecord(s record.Set, salt string) dnsRecord {
	name := strings.TrimSuffix(string(s.Name), "."+string(c.Domain))
	if s.Name == c.Domain {
		name = apex
	}
	return dnsRecord{ID: c.recordID(s, salt), DisplayName: string(s.Name), ZonePath: c.Zone.String(), Name: name, Type: string(s.Type)}
}

// withSet returns the record with a set's values, TTL and owner.
func (r dnsRecord) withSet(s record.Set) (dnsRecord, error) {
	values, err := valuesOf(s)
	r.Values, r.TTL, r.Tags = values, s.TTL, retag(r.Tags, s.Owner)
	return r, err
}

func valuesOf(s record.Set) ([]string, error) {
	if s.Type != record.TXT {
		return s.Values(), nil
	}
	values := make([]string, len(s.Targets))
	for i, target := range s.Targets {
		texts := target.Texts()
		if len(texts) != 1 || texts[0] == "" || len(texts[0]) > maxText || !utf8.ValidString(texts[0]) {
			return nil, errors.New("in NSX a TXT record is one string of 1 to 255 bytes of UTF-8")
		}
		values[i] = texts[0]
	}
	return values, nil
}

// nameOf reads a record's name. nsx-operator writes international ones in Unicode.
func (c Config) nameOf(r dnsRecord) record.Name {
	text := r.Name + "." + string(c.Domain)
	switch {
	case r.Name == apex || r.Name == "":
		return c.Domain
	case strings.HasSuffix(r.Name, "."):
		text = r.Name
	}
	if name, err := record.ParseName(text); err == nil {
		return name
	}
	return record.StoredName(text)
}

// setsOf returns the sets that the records at one name make. What could not be
// written back faithfully has no owner, whatever its tags say, and so is never
// touched: a type or a value that we do not know, or two records of one type.
func (c Config) setsOf(name record.Name, records []dnsRecord) []record.Set {
	var sets []record.Set
	for _, r := range c.withoutOperatorsTwins(records) {
		s := record.Set{Name: name, Type: typeOf(r), TTL: cmp.Or(r.TTL, defaultTTL), Owner: c.ownerOf(r.Tags)}
		for _, value := range r.Values {
			target, understood := targetOf(s.Type, value)
			if s.Targets = append(s.Targets, target); !understood {
				s.Owner = record.Owner{}
			}
		}
		if len(r.Values) == 0 {
			s.Targets, s.Owner = []record.Target{{Value: `""`}}, record.Owner{}
		}
		if i := slices.IndexFunc(sets, func(twin record.Set) bool { return twin.Type == s.Type }); i >= 0 {
			s.TTL, s.Targets, s.Owner = min(s.TTL, sets[i].TTL), append(s.Targets, sets[i].Targets...), record.Owner{}
			sets = slices.Delete(sets, i, i+1)
		}
		s.Targets = record.SortTargets(s.Targets)
		sets = append(sets, s)
	}
	return record.Sort(sets)
}

func typeOf(r dnsRecord) record.Type { return record.Type(strings.ToUpper(r.Type)) }

// targetOf spells a value canonically, or else quotes it.
func targetOf(t record.Type, value string) (_ record.Target, understood bool) {
	switch t {
	case record.A, record.AAAA:
		if addr, err := netip.ParseAddr(value); err == nil {
			if actual, target := record.AddressTarget(addr); actual == t {
				return target, true
			}
		}
	case record.CNAME, record.NS:
		// nsx-operator leaves out the final dot.
		if target, err := record.ParseTarget(t, dns.Fqdn(value)); err == nil {
			return target, true
		}
	case record.TXT:
		if value != "" && len(value) <= maxText {
			return record.TextTarget(value), true
		}
	default:
	}
	return record.Target{Value: fmt.Sprintf("%q", value)}, false
}
