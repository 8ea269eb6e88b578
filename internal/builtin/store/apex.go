package store

import (
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"k8s.io/utils/ptr"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/policy"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/nameserver"
)

// Apex is a zone's SOA, NS records and glue.
type Apex struct {
	nameserver.Zone
	// glue has the address sets of each name server that is given any. They are empty
	// while the addresses are still a reference.
	glue map[record.Name][]record.Set
}

// settingsOf returns the part of a spec that goes into the head.
func settingsOf(spec *v1alpha1.BuiltinBackend) v1alpha1.ZoneHead {
	return v1alpha1.ZoneHead{NameServers: spec.NameServers, Glue: spec.Glue, NameServerTTL: spec.NameServerTTL, SOA: spec.SOA}
}

// ParseApex reads a zone's settings. Its error starts with the field at fault, and
// comes with an Apex that lacks only that.
func ParseApex(zone record.ZoneKey, spec *v1alpha1.BuiltinBackend) (Apex, error) {
	return parseApex(zone, settingsOf(spec))
}

func parseApex(zone record.ZoneKey, settings v1alpha1.ZoneHead) (Apex, error) {
	a := Apex{Zone: nameserver.Zone{Domain: zone.Domain, View: zone.View, Timers: nameserver.DefaultTimers()}, glue: map[record.Name][]record.Set{}}
	var first error
	fault := func(field string, err error) {
		if first == nil && err != nil {
			first = fmt.Errorf("%s: %w", field, err)
		}
	}
	soa, t := ptr.Deref(settings.SOA, v1alpha1.SOA{}), &a.Timers
	for timer, seconds := range map[*uint32]*int32{
		&t.Refresh: soa.Refresh, &t.Retry: soa.Retry, &t.Expire: soa.Expire,
		&t.NegativeTTL: soa.NegativeTTL, &t.NameServerTTL: settings.NameServerTTL,
	} {
		if seconds != nil {
			*timer = uint32(max(*seconds, 0))
		}
	}
	for _, text := range settings.NameServers {
		name, err := policy.ParseDomain(text)
		if fault("nameServers", err); err == nil {
			a.NameServers = append(a.NameServers, name)
		}
	}
	for i, glue := range settings.Glue {
		fault(fmt.Sprintf("glue[%d]", i), a.addGlue(glue))
	}
	if soa.Mailbox != "" {
		var err error
		a.Mailbox, err = parseMailbox(soa.Mailbox)
		fault("soa.mailbox", err)
	}
	return a, first
}

func (a *Apex) addGlue(glue v1alpha1.Glue) error {
	name, err := policy.ParseDomain(glue.Name)
	switch _, repeated := a.glue[name]; {
	case err != nil:
		return err
	case !slices.Contains(a.NameServers, name):
		return fmt.Errorf("%s is not one of nameServers; add it there", name)
	case !name.Within(a.Domain):
		return fmt.Errorf("%s is outside %s; give it its addresses in its own zone", name, a.Domain)
	case repeated:
		return fmt.Errorf("%s is listed twice; give all its addresses at once", name)
	}
	targets := map[record.Type][]record.Target{}
	for _, text := range glue.Addresses {
		addr, err := netip.ParseAddr(strings.TrimSpace(text))
		if err != nil {
			return fmt.Errorf("%q is not an address such as 192.0.2.53", text)
		}
		typ, target := record.AddressTarget(addr)
		targets[typ] = append(targets[typ], target)
	}
	var sets []record.Set
	for typ, targets := range targets {
		sets = append(sets, record.Set{Name: name, Type: typ, TTL: a.Timers.NameServerTTL, Targets: record.SortTargets(targets)})
	}
	a.glue[name] = record.Sort(sets)
	return nil
}

// parseMailbox spells an e-mail address as a name, in which the part before the @
// is one label.
func parseMailbox(text string) (record.Name, error) {
	local, host, _ := strings.Cut(text, "@")
	domain, err := policy.ParseDomain(host)
	odd := strings.Trim(strings.ToLower(local), "abcdefghijklmnopqrstuvwxyz0123456789-+._") != ""
	if err != nil || odd || local == "" || len(local) > record.MaxLabelLength || len(local)+1+len(domain) > record.MaxNameLength {
		return "", fmt.Errorf("%q is not an e-mail address such as hostmaster@example.com", text)
	}
	return record.StoredName(strings.ReplaceAll(local, ".", `\.`) + "." + domain.FQDN()), nil
}

// Delegation returns the records that the parent zone needs, as lines of a zone file.
func (a Apex) Delegation() (lines []string) {
	if len(a.NameServers) == 0 {
		return nil
	}
	for _, set := range append(record.FromRRs(a.NS()), a.Glue()...) {
		for _, value := range set.Values() {
			lines = append(lines, fmt.Sprintf("%s %d IN %s %s", set.Name.FQDN(), set.TTL, set.Type, value))
		}
	}
	return lines
}

// Glue returns the name servers' address sets.
func (a Apex) Glue() (sets []record.Set) {
	for _, glue := range a.glue {
		sets = append(sets, glue...)
	}
	return record.Sort(sets)
}

// guard refuses a set that would stand for a name server, speak for one, or hide one:
// whoever has a name server's name has the whole zone. With onlyGlued it guards only
// those that the DNSZone gives addresses.
func (a Apex) guard(set record.Set, onlyGlued bool) error {
	for _, server := range a.NameServers {
		_, glued := a.glue[server]
		if onlyGlued && !glued {
			continue
		}
		switch {
		case server == a.Domain && !set.Type.DirectsTraffic():
		case set.Name == server:
			return errors.New("it is one of the zone's name servers, which get their addresses from spec.backend.builtin.glue; choose another name")
		case server != a.Domain && set.Name.Base(a.Domain) == server:
			return fmt.Errorf("it is an underscore name of the name server %s; choose another name", server)
		case set.Type == record.NS && server.Within(set.Name):
			return fmt.Errorf("a delegation here would hide the name server %s", server)
		case set.Type == record.DNAME && server.Within(set.Name):
			return fmt.Errorf("a DNAME here would hide the name server %s", server)
		case !glued && set.Type.DirectsTraffic() && set.Name.IsWildcard() && server.Parent().Within(set.Name.Parent()):
			return fmt.Errorf("it could answer for the name server %s; have that given its addresses in spec.backend.builtin.glue", server)
		}
	}
	return nil
}
