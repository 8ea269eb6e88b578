package zonefile

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/miekg/dns"

	"github.com/zonesmith/zonesmith/internal/core/record"
)

const (
	exportHeader = "; Exported by Zonesmith"
	// hiddenPrefix makes a record a comment to BIND. [Read] takes the line without it.
	hiddenPrefix = ";zonesmith: "
	// placeholderServer stands in for the name servers of a zone that has none which BIND would accept.
	placeholderServer = "ns.zonesmith.invalid."
)

// Export is a zone's contents.
type Export struct {
	Domain record.Name
	Sets   []record.Set
	// SOA is nil if the backend does not give its own.
	SOA *dns.SOA
}

// Format returns a zone file that BIND loads as a primary with its default checks. The records
// that BIND would refuse, or that a zone file cannot express, become comments, and leftOut has
// a line about each such set.
func Format(e Export) (text string, leftOut []string) {
	sets := record.Sort(slices.DeleteFunc(slices.Clone(e.Sets), func(s record.Set) bool {
		return !s.Live() || !s.Name.Within(e.Domain) || s.Type == record.SOA
	}))
	w := &writer{domain: e.Domain, byName: record.ByName(sets)}
	fmt.Fprintf(&w.text, "%s, without markers. The SOA is not the backend's.\n$ORIGIN %s\n", exportHeader, e.Domain.FQDN())

	apex := record.Set{Name: e.Domain, Type: record.NS, TTL: 3600}
	if i := slices.IndexFunc(sets, func(s record.Set) bool { return s.Name == e.Domain && s.Type == record.NS }); i >= 0 {
		apex = sets[i]
		sets = slices.Delete(sets, i, i+1)
	}
	apex.Targets = w.loadableServers(apex.Targets)
	fmt.Fprintln(&w.text, loadableSOA(e.SOA, apex))
	for _, s := range slices.Insert(sets, 0, apex) {
		w.writeSet(s)
	}
	return w.text.String(), w.leftOut
}

type writer struct {
	domain  record.Name
	byName  map[record.Name][]record.Set
	text    strings.Builder
	leftOut []string
	// last is the latest set that BIND is given.
	last record.Set
}

func (w *writer) leaveOut(why, what string) {
	line := fmt.Sprintf("Left out, as %s: %+.300q", why, what)
	w.leftOut = append(w.leftOut, line)
	w.text.WriteString("; " + line + "\n")
}

// loadableServers returns the targets of the apex's NS records that BIND accepts, and at least one.
func (w *writer) loadableServers(targets []record.Target) (loadable []record.Target) {
	for _, t := range targets {
		host := record.StoredName(t.Value)
		hasAddress := slices.ContainsFunc(w.byName[host], func(s record.Set) bool { return isAddress(s.Type) && !s.Alias })
		switch {
		case !isHostName(host) || looksLikeAddress(host):
			w.leaveOut(notAHostName, "NS "+t.Value)
		case host.Within(w.domain) && (!hasAddress || w.redirected(host)):
			w.leaveOut("it has no address in the zone", "NS "+t.Value)
		default:
			loadable = append(loadable, t)
		}
	}
	if len(loadable) == 0 {
		return []record.Target{{Value: placeholderServer}}
	}
	return loadable
}

func (w *writer) redirected(name record.Name) bool {
	for name != w.domain {
		if name = name.Parent(); slices.ContainsFunc(w.byName[name], func(s record.Set) bool { return s.Type == record.DNAME }) {
			return true
		}
	}
	return false
}

func loadableSOA(given *dns.SOA, apex record.Set) *dns.SOA {
	soa := *cmp.Or(given, &dns.SOA{
		Hdr:     dns.RR_Header{Name: apex.Name.FQDN(), Rrtype: dns.TypeSOA, Class: dns.ClassINET, Ttl: apex.TTL},
		Mbox:    "hostmaster." + apex.Name.FQDN(),
		Refresh: 3600, Retry: 600, Expire: 1209600, Minttl: 60,
	})
	if soa.Serial = 1; !slices.Contains(apex.Values(), soa.Ns) {
		soa.Ns = apex.Targets[0].Value
	}
	if mailbox := record.StoredName(soa.Mbox); !isHostName(mailbox.Parent()) || len(mailbox) > record.MaxNameLength {
		soa.Mbox = "hostmaster.zonesmith.invalid."
	}
	return &soa
}

func (w *writer) writeSet(s record.Set) {
	comment := holderComment(s)
	if a := annotationsOf(s, w.domain); len(a) > 0 {
		comment += " ; " + a.String()
	}
	spelled := s
	if s.Alias {
		spelled.Type = record.CNAME
	}
	rrs, err := spelled.RRs()
	if err != nil {
		w.leaveOut("zone files cannot spell it", s.String())
		return
	}

	hidden := map[string][]dns.RR{}
	var reasons []string
	written := 0
	whole := w.whySetIsRefused(s)
	for i, rr := range rrs {
		why := cmp.Or(whole, whyRecordIsRefused(s, s.Targets[i], written))
		if why == "" {
			fmt.Fprintf(&w.text, "%s%s\n", portable(rr), comment)
			written++
			continue
		}
		if hidden[why] == nil {
			reasons = append(reasons, why)
		}
		hidden[why] = append(hidden[why], rr)
	}
	if written > 0 {
		w.last = s
	}
	if weights := s.Settings.Get().Weights; weights != "" {
		w.leaveOut("a zone file has no weights", fmt.Sprintf("%s %s %s", s.Name, s.Type, weights))
	}
	for _, why := range reasons {
		part := s
		part.Targets = record.FromRRs(hidden[why])[0].Targets
		w.leaveOut(why, part.String())
		for _, rr := range hidden[why] {
			fmt.Fprintf(&w.text, "%s%s%s\n", hiddenPrefix, rr, comment)
		}
	}
}

const notAHostName = "BIND takes only letters, digits and hyphens in a host name"

func (w *writer) whySetIsRefused(s record.Set) string {
	// DNSSEC's records are the only ones that can stand beside a CNAME.
	excludesCNAME := func(o record.Set) bool {
		return !o.Alias && !slices.Contains([]record.Type{record.CNAME, "RRSIG", "NSEC"}, o.Type)
	}
	switch {
	case s.Alias:
		return "an alias"
	case s.Name == w.last.Name && s.Type == w.last.Type:
		return "one more set of a routing policy"
	case w.redirected(s.Name):
		return "a DNAME hides it"
	case s.Type == record.CNAME && (s.Name == w.domain || slices.ContainsFunc(w.byName[s.Name], excludesCNAME)):
		return "a CNAME cannot stand beside other records"
	case s.Type == record.NS && s.Name.IsWildcard(), s.Type == record.DS && s.Name == w.domain:
		return "BIND takes no such record at this name"
	case s.Type == record.MX && !isHostName(unwildcarded(s.Name)):
		return notAHostName
	case isAddress(s.Type) && !isHostName(record.Name(strings.TrimPrefix(string(unwildcarded(s.Name)), "gc._msdcs."))):
		// BIND makes that exception for Active Directory.
		return notAHostName
	}
	return ""
}

// bindMaxRecordsPerType is the default of BIND's max-records-per-type.
const bindMaxRecordsPerType = 100

// whyRecordIsRefused judges one target of a set, of which some have been written.
func whyRecordIsRefused(s record.Set, t record.Target, written int) string {
	s.Targets = []record.Target{t}
	_, hosts := s.Destinations()
	reverse := s.Name.Within("in-addr.arpa") || s.Name.Within("ip6.arpa")
	needsHostName := slices.Contains([]record.Type{record.MX, record.NS, record.SRV, record.HTTPS, record.SVCB}, s.Type) || s.Type == record.PTR && reverse
	switch {
	case written == bindMaxRecordsPerType:
		return fmt.Sprintf("BIND takes %d records of one type at a name", bindMaxRecordsPerType)
	case written == 1 && (s.Type == record.CNAME || s.Type == record.DNAME):
		return fmt.Sprintf("a name can have only one %s", s.Type)
	case needsHostName && len(hosts) > 0 && (!isHostName(hosts[0]) || s.Type == record.NS && looksLikeAddress(hosts[0])):
		return notAHostName
	case s.Type == record.CAA && s.Type.CheckValue(t) != nil:
		return "BIND takes only letters and digits in the tag of a CAA record"
	case slices.Contains([]record.Type{record.DS, record.NAPTR, record.TLSA, record.HTTPS, record.SVCB}, s.Type):
		if _, err := record.ParseValue(s.Type, t.Value); err != nil {
			return "its value is not valid"
		}
	}
	return ""
}

var hostName = regexp.MustCompile(`^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.|$))*$`)

// isHostName follows RFC 952 and RFC 1123, as BIND's check-names does.
func isHostName(name record.Name) bool { return hostName.MatchString(string(name)) }

func looksLikeAddress(host record.Name) bool {
	typ, _, _ := record.ParseDestination(string(host))
	return isAddress(typ)
}

func unwildcarded(name record.Name) record.Name {
	if name.IsWildcard() {
		return name.Parent()
	}
	return name
}

func holderComment(s record.Set) string {
	if s.Owner.Holder == (record.Object{}) {
		return ""
	}
	holders := s.Owner.Holder.String()
	if s.Shared() {
		shares := make([]string, len(s.Shares))
		for i, share := range s.Shares {
			shares[i] = fmt.Sprintf("%s (owner %s)", share.Owner.Holder, share.Owner.ID)
		}
		holders = "shared by " + strings.Join(shares, ", ")
	}
	// Whoever can write to the zone can write a marker.
	return " ; " + strings.Trim(strconv.QuoteToASCII(holders), `"`)
}
