package powerdns

import (
	"slices"
	"strings"

	"github.com/miekg/dns"

	"github.com/zonesmith/zonesmith/internal/core/record"
)

// aliasType is PowerDNS's own: the server answers for it with the target's addresses.
const aliasType record.Type = "ALIAS"

type apiZone struct {
	Name   string  `json:"name,omitempty"`
	Kind   string  `json:"kind,omitempty"`
	RRSets []rrset `json:"rrsets"`

	Serial     uint32 `json:"serial,omitempty"`
	SOAEditAPI string `json:"soa_edit_api,omitempty"`
}

// rrset has no comments, so the server keeps those of a set that is replaced.
type rrset struct {
	Name       string      `json:"name"`
	Type       record.Type `json:"type"`
	TTL        uint32      `json:"ttl"`
	ChangeType string      `json:"changetype,omitempty"`
	Records    []rr        `json:"records,omitempty"`
}

type rr struct {
	Content  string `json:"content"`
	Disabled bool   `json:"disabled"`
}

// decode includes disabled records, since a write would destroy them. So someone else's
// disabled record is left alone, and a disabled record of ours is enabled again.
func (r rrset) decode() (s record.Set, disabled []record.Target) {
	s = record.Set{Name: record.StoredName(r.Name), Type: r.Type, TTL: r.TTL}
	if r.Type == aliasType {
		s.Type, s.Alias = record.CNAME, true
	}
	for _, value := range r.Records {
		target := record.StoredTarget(s.Type, value.Content)
		s.Targets = append(s.Targets, target)
		if value.Disabled {
			disabled = append(disabled, target)
		}
	}
	s.Targets, s.Settings = record.SortTargets(s.Targets), record.Settings{Unmodelled: len(disabled) > 0}.Ref()
	return s, disabled
}

func deletion(s record.Set) rrset {
	r := rrset{Name: s.Name.FQDN(), Type: s.Type, ChangeType: "DELETE"}
	if s.Alias {
		r.Type = aliasType
	}
	return r
}

func replacement(s record.Set, disabled ...record.Target) rrset {
	r := deletion(s)
	r.ChangeType, r.TTL = "REPLACE", s.TTL
	for _, target := range s.Targets {
		r.Records = append(r.Records, rr{Content: content(s.Type, target.Value), Disabled: slices.Contains(disabled, target)})
	}
	return r
}

// content spells a value as the server does, since it takes no other spelling. That
// differs from ours in the letter case of a digest, and in which parameters of a service
// binding have quotes.
func content(t record.Type, value string) string {
	if t == record.DS {
		return strings.ToLower(value)
	}
	if t != record.HTTPS && t != record.SVCB {
		return value
	}
	fields := strings.Fields(value)
	for i, field := range fields {
		switch key, quoted, _ := strings.Cut(field, "="); key {
		case dns.SVCB_NO_DEFAULT_ALPN.String():
			fields[i] = key
		case dns.SVCB_MANDATORY.String(), dns.SVCB_ALPN.String(), dns.SVCB_PORT.String(), dns.SVCB_IPV4HINT.String(), dns.SVCB_IPV6HINT.String():
			fields[i] = key + "=" + strings.Trim(quoted, `"`)
		}
	}
	return strings.Join(fields, " ")
}
