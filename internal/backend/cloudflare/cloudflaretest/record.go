package cloudflaretest

import (
	"fmt"
	"net/netip"
	"reflect"
	"slices"
	"strings"
)

// stored is a record as it is listed.
type stored struct {
	ID       string          `json:"id"`
	Name     string          `json:"name"`
	Type     string          `json:"type"`
	Content  string          `json:"content"`
	Priority *int            `json:"priority,omitempty"`
	TTL      int             `json:"ttl"`
	Proxied  bool            `json:"proxied"`
	Comment  string          `json:"comment"`
	Tags     []string        `json:"tags"`
	Settings map[string]bool `json:"settings"`
}

// posted is a record as it is written.
type posted struct {
	stored
	Data struct {
		Priority, Weight, Port, Order, Preference, Algorithm, Usage, Selector *int
		Target, Tag, Value, Service, Regex, Replacement, Digest, Certificate  *string

		Flags        any
		KeyTag       *int `json:"key_tag"`
		DigestType   *int `json:"digest_type"`
		MatchingType *int `json:"matching_type"`
	}
}

func (r stored) proxiable() bool { return r.Type == "A" || r.Type == "AAAA" || r.Type == "CNAME" }

func (p posted) store(zone string, minTTL int) (stored, *failure) {
	r := p.stored
	address, _ := netip.ParseAddr(r.Content) // The zero Addr is of neither family.
	switch {
	case r.Name != zone && !strings.HasSuffix(r.Name, "."+zone):
		return r, invalid(9000, "DNS name is invalid.")
	case r.TTL != 1 && (r.TTL < minTTL || r.TTL > 86400):
		return r, invalid(9021, "TTL must be between 60 and 86400 seconds, or 1 for Automatic.")
	case r.Proxied && !r.proxiable():
		return r, invalid(9004, "This record type cannot be proxied.")
	case r.Proxied && address.IsPrivate():
		return r, invalid(9003, "Target "+r.Content+" is not allowed for a proxied record.")
	case len(r.Comment) > 100:
		return r, invalid(9313, "DNS record comment exceeds the maximum length of 100 characters.")
	case r.Proxied:
		r.TTL = 1
	}
	var ok bool
	switch d := p.Data; r.Type {
	case "A":
		ok = address.Is4()
	case "AAAA":
		ok = address.Is6()
	case "CNAME", "NS", "PTR", "MX":
		ok = r.Content != "" && !strings.Contains(r.Content, " ") && (r.Priority != nil) == (r.Type == "MX")
	case "TXT":
		ok = strings.HasPrefix(r.Content, `"`) && strings.HasSuffix(r.Content, `"`) && len(r.Content) <= 4096
	case "SRV":
		if ok = d.Priority != nil && d.Weight != nil && d.Port != nil && d.Target != nil; ok {
			r.Priority, r.Content = d.Priority, fmt.Sprintf("%d %d %s", *d.Weight, *d.Port, *d.Target)
		}
	case "CAA":
		flags, isNumber := d.Flags.(float64)
		if ok = isNumber && d.Tag != nil && d.Value != nil; ok {
			r.Content = fmt.Sprintf("%v %s %q", flags, *d.Tag, *d.Value)
		}
	case "NAPTR":
		flags, isText := d.Flags.(string)
		if ok = isText && d.Order != nil && d.Preference != nil && d.Service != nil && d.Regex != nil && d.Replacement != nil; ok {
			r.Content = fmt.Sprintf("%d %d %q %q %q %s", *d.Order, *d.Preference, flags, *d.Service, *d.Regex, *d.Replacement)
		}
	case "DS":
		if ok = d.KeyTag != nil && d.Algorithm != nil && d.DigestType != nil && d.Digest != nil; ok {
			r.Content = fmt.Sprintf("%d %d %d %s", *d.KeyTag, *d.Algorithm, *d.DigestType, *d.Digest)
		}
	case "TLSA":
		if ok = d.Usage != nil && d.Selector != nil && d.MatchingType != nil && d.Certificate != nil; ok {
			r.Content = fmt.Sprintf("%d %d %d %s", *d.Usage, *d.Selector, *d.MatchingType, *d.Certificate)
		}
	case "HTTPS", "SVCB":
		if ok = d.Priority != nil && d.Target != nil && d.Value != nil; ok {
			r.Content = fmt.Sprintf("%d %s %s", *d.Priority, *d.Target, *d.Value)
		}
	}
	if !ok {
		return r, invalid(9005, "Content for "+r.Type+" record is invalid.")
	}
	return r, nil
}

func (r stored) conflict(others []stored, zone string) *failure {
	if r.Type == "DS" && !slices.ContainsFunc(others, func(o stored) bool { return o.Name == r.Name && o.Type == "NS" }) {
		return invalid(1004, "A DS record needs an NS record of the same name.")
	}
	for _, o := range others {
		switch {
		case o.Name != r.Name:
		case o.Type == r.Type && o.Content == r.Content && reflect.DeepEqual(o.Priority, r.Priority):
			return invalid(81058, "An identical record already exists.")
		case (o.Type == "CNAME" || r.Type == "CNAME") && (r.Name != zone || o.proxiable() && r.proxiable()):
			return invalid(81053, "An A, AAAA, or CNAME record with that host already exists.")
		}
	}
	return nil
}
