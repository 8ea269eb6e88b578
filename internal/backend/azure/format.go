package azure

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/dns/armdns"
	"github.com/miekg/dns"
	"k8s.io/utils/ptr"

	"github.com/zonesmith/zonesmith/internal/core/record"
)

const (
	apex = "@"
	// maxText is the most characters in all the TXT records of one set.
	maxText = 4096
)

func relative(name, domain record.Name) string {
	if name == domain {
		return apex
	}
	return strings.TrimSuffix(string(name), "."+string(domain))
}

// tagKey is what Azure keeps. It drops a tag with any other key, and reports success.
var tagKey = regexp.MustCompile(`^[\w.-]*\w$`)

func check(set record.Set) error {
	if strings.Contains(string(set.Name), "/") {
		return errors.New(`its backend has the name in a URL's path, where "/" cannot be; write a classless range with a hyphen, as in 0-25`)
	}
	for _, key := range slices.Sorted(maps.Keys(set.Settings.Get().Metadata.Map())) {
		if !tagKey.MatchString(key) {
			return fmt.Errorf(`its backend would drop the tag %.64q; use letters, digits and "_" in a key, and "." or "-" before its end`, key)
		}
	}
	length := 0
	for _, target := range set.Targets {
		texts := target.Texts()
		whole := strings.Join(texts, "")
		switch length += utf8.RuneCountInString(whole); {
		case slices.ContainsFunc(texts, func(text string) bool { return !utf8.ValidString(text) }):
			return errors.New("its backend stores only strings in UTF-8")
		case set.Type == record.TXT && whole == "":
			return errors.New("its backend cannot store an empty text; remove that value")
		case set.Type == record.MX && strings.HasSuffix(target.Value, " ."):
			return errors.New("its backend cannot store a null MX record; remove it")
		case quoted(whole):
			return errors.New("its backend cannot keep a pair of quotes around a whole text; remove them")
		}
	}
	if length > maxText {
		return fmt.Errorf("its backend stores %d characters of text in one set; remove %d", maxText, length-maxText)
	}
	return nil
}

func setOf(r *armdns.RecordSet, domain record.Name) record.Set {
	p := r.Properties
	// The type reads Microsoft.Network/dnszones/A.
	set := record.Set{Name: domain, Type: record.Type(strings.ToUpper(path.Base(*r.Type))), TTL: uint32(value(p.TTL))}
	if *r.Name != apex {
		set.Name = record.ProviderName(*r.Name + "." + string(domain))
	}
	for _, text := range valuesOf(p) {
		set.Targets = append(set.Targets, record.StoredTarget(set.Type, text))
	}
	if set.Targets = record.SortTargets(set.Targets); !set.Live() {
		// An alias of an Azure resource, an empty set and an unknown type have no values that we
		// read. Each still occupies its name and type, so it gets a stand-in.
		set.Targets = []record.Target{record.TextTarget("no plain records")}
	}
	metadata := map[string]string{}
	for key, text := range p.Metadata {
		metadata[key] = value(text)
	}
	set.Settings = record.Settings{Metadata: record.NewPairs(metadata), Unmodelled: p.TargetResource != nil && p.TargetResource.ID != nil}.Ref()
	return set
}

func valuesOf(p *armdns.RecordSetProperties) (values []string) {
	for _, r := range p.ARecords {
		values = append(values, value(r.IPv4Address))
	}
	for _, r := range p.AaaaRecords {
		values = append(values, value(r.IPv6Address))
	}
	for _, r := range p.CaaRecords {
		values = append(values, fmt.Sprintf("%d %s %s", value(r.Flags), value(r.Tag), record.TextTarget(value(r.Value)).Value))
	}
	if r := p.CnameRecord; r != nil {
		values = append(values, value(r.Cname))
	}
	for _, r := range p.MxRecords {
		values = append(values, fmt.Sprintf("%d %s", value(r.Preference), value(r.Exchange)))
	}
	for _, r := range p.NsRecords {
		values = append(values, value(r.Nsdname))
	}
	for _, r := range p.PtrRecords {
		values = append(values, value(r.Ptrdname))
	}
	for _, r := range p.SrvRecords {
		values = append(values, fmt.Sprintf("%d %d %d %s", value(r.Priority), value(r.Weight), value(r.Port), value(r.Target)))
	}
	for _, r := range p.TxtRecords {
		values = append(values, textOf(each(r.Value, value)))
	}
	return values
}

// textOf spells a TXT record. ExternalDNS stores its markers with their quotes as a
// part of the text, and they must read as markers.
func textOf(texts []string) string {
	if whole := strings.Join(texts, ""); quoted(whole) {
		return record.TextTarget(whole[1 : len(whole)-1]).Value
	}
	return record.TextTarget(texts...).Value
}

func quoted(text string) bool {
	return strings.HasPrefix(text, `"`) && strings.HasSuffix(text, `"`) && strings.Count(text, `"`) == 2
}

func propertiesOf(set record.Set) (*armdns.RecordSetProperties, error) {
	rrs, err := set.RRs()
	if err != nil {
		return nil, err
	}
	p := &armdns.RecordSetProperties{TTL: new(int64(set.TTL))}
	if set.Settings.Get().Metadata != "" {
		p.Metadata = map[string]*string{}
		for key, text := range set.Settings.Get().Metadata.Map() {
			p.Metadata[key] = &text
		}
	}
	host := func(name string) *string { return new(record.Undotted(name)) }
	number := func(n uint16) *int32 { return new(int32(n)) }
	for i, rr := range rrs {
		switch target := set.Targets[i]; rr := rr.(type) {
		case *dns.A:
			p.ARecords = append(p.ARecords, &armdns.ARecord{IPv4Address: &target.Value})
		case *dns.AAAA:
			p.AaaaRecords = append(p.AaaaRecords, &armdns.AaaaRecord{IPv6Address: &target.Value})
		case *dns.CAA:
			p.CaaRecords = append(p.CaaRecords, &armdns.CaaRecord{Flags: new(int32(rr.Flag)), Tag: &rr.Tag, Value: new(strings.Join(target.Texts(), ""))})
		case *dns.CNAME:
			p.CnameRecord = &armdns.CnameRecord{Cname: host(rr.Target)}
		case *dns.MX:
			p.MxRecords = append(p.MxRecords, &armdns.MxRecord{Preference: number(rr.Preference), Exchange: host(rr.Mx)})
		case *dns.NS:
			p.NsRecords = append(p.NsRecords, &armdns.NsRecord{Nsdname: host(rr.Ns)})
		case *dns.PTR:
			p.PtrRecords = append(p.PtrRecords, &armdns.PtrRecord{Ptrdname: host(rr.Ptr)})
		case *dns.SRV:
			p.SrvRecords = append(p.SrvRecords, &armdns.SrvRecord{
				Priority: number(rr.Priority), Weight: number(rr.Weight), Port: number(rr.Port), Target: host(rr.Target),
			})
		case *dns.TXT:
			p.TxtRecords = append(p.TxtRecords, &armdns.TxtRecord{Value: each(target.Texts(), ptr.To)})
		default:
			return nil, fmt.Errorf("there are no %s records in Azure", set.Type)
		}
	}
	return p, nil
}

func value[T any](p *T) (zero T) { return ptr.Deref(p, zero) }

func each[From, To any](from []From, convert func(From) To) (to []To) {
	for _, item := range from {
		to = append(to, convert(item))
	}
	return to
}
