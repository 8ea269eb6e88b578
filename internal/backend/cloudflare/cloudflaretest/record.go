package cloudflaretest

import (
	"fmt"
	"net/netip"
	"reflect"
	"strings"
)

// stored is a record as it is listed.
type stored struct {
	ID       string   `json:"id"`
	Name     string   `json:"name"`
	Type     string   `json:"type"`
	Content  string   `json:"content"`
	Priority *int     `json:"priority,omitempty"`
	TTL      int      `json:"ttl"`
	Proxied  bool     `json:"proxied"`
	Comment  string   `json:"comment"`
	Tags     []string `json:"tags"`
}

// posted is a record as it is written.
type posted struct {
	stored
	Data struct {
		Priority, Weight, Port, Flags *int
		Target, Tag, Value            *string
	}
}

func (r stored) proxiable() bool { return r.Type == "A" || r.Type == "AAAA" || r.Type == "CNAME" }

func (p posted) store(zone string) (stored, *failure) {
	r := p.stored
	address, _ := netip.ParseAddr(r.Content) // The zero Addr is of neither family.
	switch {
	case r.Name != zone && !strings.HasSuffix(r.Name, "."+zone):
		return r, invalid(9000, "DNS name is invalid.")
	case r.TTL != 1 && (r.TTL < 60 || r.TTL > 86400):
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
		if ok = d.Flags != nil && d.Tag != nil && d.Value != nil; ok {
			r.Content = fmt.Sprintf("%d %s %q", *d.Flags, *d.Tag, *d.Value)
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
