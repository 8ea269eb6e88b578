package cloudflare

import (
	"fmt"
	"strings"

	"github.com/miekg/dns"

	"github.com/zonesmith/zonesmith/internal/core/record"
)

// dnsRecord is one value. Every type is listed with Content, but some are written
// with data.
type dnsRecord struct {
	ID       string      `json:"id,omitempty"`
	Name     string      `json:"name"`
	Type     record.Type `json:"type"`
	Content  string      `json:"content,omitempty"`
	Priority *uint16     `json:"priority,omitempty"`
	TTL      uint32      `json:"ttl"`
	Proxied  bool        `json:"proxied"`
	Comment  string      `json:"comment,omitempty"`
	Tags     []string    `json:"tags,omitempty"`
	// Options are set by hand, and a record keeps them when it is overwritten.
	Options options `json:"settings,omitzero"`
}

type options struct {
	FlattenCNAME bool `json:"flatten_cname,omitempty"`
	IPv4Only     bool `json:"ipv4_only,omitempty"`
	IPv6Only     bool `json:"ipv6_only,omitempty"`
}

// over returns the input that overwrites a record. It leaves out the options that do not go with its proxy status.
func (r recordInput) over(old dnsRecord) recordInput {
	r.ID, r.Options = old.ID, options{FlattenCNAME: old.Options.FlattenCNAME}
	if r.Proxied {
		r.Options = options{IPv4Only: old.Options.IPv4Only, IPv6Only: old.Options.IPv6Only}
	}
	return r
}

// recordInput is a record to be written.
type recordInput struct {
	dnsRecord
	Data data `json:"data,omitzero"`
}

type data struct {
	Priority *uint16 `json:"priority,omitempty"`
	Weight   *uint16 `json:"weight,omitempty"`
	Port     *uint16 `json:"port,omitempty"`
	Target   string  `json:"target,omitempty"`
	// Flags is a number in a CAA record, and a text in a NAPTR record.
	Flags any     `json:"flags,omitempty"`
	Tag   string  `json:"tag,omitempty"`
	Value *string `json:"value,omitempty"`

	Order       *uint16 `json:"order,omitempty"`
	Preference  *uint16 `json:"preference,omitempty"`
	Service     *string `json:"service,omitempty"`
	Regex       *string `json:"regex,omitempty"`
	Replacement string  `json:"replacement,omitempty"`

	KeyTag     *uint16 `json:"key_tag,omitempty"`
	Algorithm  *uint8  `json:"algorithm,omitempty"`
	DigestType *uint8  `json:"digest_type,omitempty"`
	Digest     string  `json:"digest,omitempty"`

	Usage        *uint8 `json:"usage,omitempty"`
	Selector     *uint8 `json:"selector,omitempty"`
	MatchingType *uint8 `json:"matching_type,omitempty"`
	Certificate  string `json:"certificate,omitempty"`
}

func (r dnsRecord) key() record.Key {
	return record.Key{Name: record.ProviderName(r.Name), Type: r.Type}
}

func (r dnsRecord) target() record.Target {
	if (r.Type == record.MX || r.Type == record.SRV) && r.Priority != nil {
		return record.StoredTarget(r.Type, fmt.Sprintf("%d %s", *r.Priority, r.Content))
	}
	return record.LooseTarget(r.Type, r.Content)
}

func (r dnsRecord) settings() record.Settings {
	settings := record.Settings{Comment: r.Comment, Tags: record.NewList(r.Tags...)}
	if r.Proxied {
		settings.Proxied = record.On
	}
	return settings
}

// setOf joins the records of one name and type.
func setOf(records []dnsRecord) record.Set {
	first := records[0]
	set := record.Set{Name: first.key().Name, Type: first.Type, TTL: first.TTL, Settings: first.settings().Ref()}
	for _, r := range records {
		set.Targets = append(set.Targets, r.target())
		if r.TTL != first.TTL || r.settings() != first.settings() {
			set.TTL, set.Settings = min(set.TTL, r.TTL), record.Settings{Unmodelled: true}.Ref()
		}
	}
	set.Targets = record.SortTargets(set.Targets)
	return set
}

// inputsOf returns a record for each of a set's targets, in their order.
func inputsOf(set record.Set) ([]recordInput, error) {
	rrs, err := set.RRs()
	if err != nil {
		return nil, err
	}
	inputs := make([]recordInput, len(rrs))
	for i, rr := range rrs {
		d := recordInput{dnsRecord: dnsRecord{
			Name: string(set.Name), Type: set.Type, TTL: set.TTL,
			Proxied: set.Settings.Get().Proxied == record.On, Comment: set.Settings.Get().Comment, Tags: set.Settings.Get().Tags.Items(),
		}}
		switch target := set.Targets[i]; rr := rr.(type) {
		case *dns.MX:
			d.Priority, d.Content = &rr.Preference, record.Undotted(rr.Mx)
		case *dns.SRV:
			d.Data = data{Priority: &rr.Priority, Weight: &rr.Weight, Port: &rr.Port, Target: record.Undotted(rr.Target)}
		case *dns.CAA:
			d.Data = data{Flags: &rr.Flag, Tag: rr.Tag, Value: new(strings.Join(target.Texts(), ""))}
		case *dns.NAPTR:
			texts := target.Texts()
			d.Data = data{
				Order: &rr.Order, Preference: &rr.Preference, Flags: texts[0], Service: &texts[1], Regex: &texts[2],
				Replacement: record.Undotted(rr.Replacement),
			}
		case *dns.DS:
			d.Data = data{KeyTag: &rr.KeyTag, Algorithm: &rr.Algorithm, DigestType: &rr.DigestType, Digest: rr.Digest}
		case *dns.TLSA:
			d.Data = data{Usage: &rr.Usage, Selector: &rr.Selector, MatchingType: &rr.MatchingType, Certificate: rr.Certificate}
		case *dns.HTTPS:
			d.Data = binding(&rr.SVCB, target)
		case *dns.SVCB:
			d.Data = binding(rr, target)
		default:
			d.Content = record.Undotted(target.Value)
		}
		inputs[i] = d
	}
	return inputs, nil
}

func binding(rr *dns.SVCB, target record.Target) data {
	parameters := strings.SplitN(target.Value, " ", 3)[2:]
	return data{Priority: &rr.Priority, Target: rr.Target, Value: new(strings.Join(parameters, ""))}
}
