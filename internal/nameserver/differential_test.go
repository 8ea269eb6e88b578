package nameserver_test

import (
	"fmt"
	"log/slog"
	"maps"
	"math/rand/v2"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/miekg/dns"

	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/nameserver"
	"github.com/zonesmith/zonesmith/internal/nameserver/authz"
	"github.com/zonesmith/zonesmith/internal/nameserver/transfer"
	"github.com/zonesmith/zonesmith/internal/nameserver/tsig"
	"github.com/zonesmith/zonesmith/internal/nameserver/wire"
	"github.com/zonesmith/zonesmith/internal/testkit/dnstest"
)

// dice makes zones and questions from so few labels that they meet all the time.
type dice struct{ *rand.Rand }

func pick[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }

// name is relative to the zone.
func (d dice) name(depth int, labels ...string) string {
	name := pick(d, labels...)
	for range d.IntN(depth) {
		name += "." + pick(d, labels...)
	}
	return name
}

func (d dice) host() string { return d.name(3, "a", "b", "c") }

// zone returns zone file text by owner.
func (d dice) zone() map[string]string {
	zone := map[string]string{}
	hosts := []string{"elsewhere.invalid.", d.host(), d.host(), "x." + d.host()}
	for range 4 + d.IntN(16) {
		owner := pick(d, d.host(), d.host(), d.host(), d.host(), "*."+d.name(2, "a", "b", "c"), pick(d, "*", "@"))
		zone[owner] = ""
		if !strings.ContainsAny(owner, "*@") {
			hosts = append(hosts, owner)
		}
	}
	for _, owner := range slices.Sorted(maps.Keys(zone)) {
		var data []string
		switch kind := d.IntN(10); {
		case kind < 3 && owner != "@":
			data = []string{"CNAME " + pick(d, hosts...)}
		case kind == 3 && !strings.ContainsAny(owner, "*@"):
			data = []string{"NS " + pick(d, hosts...), "NS " + pick(d, hosts...)}
			data = append(data, pick(d, nil, []string{"A 192.0.2.53"})...)
			data = append(data, pick(d, nil, []string{fmt.Sprint("DS ", d.IntN(99), " 13 2 ", strings.Repeat("ab", 32))})...)
			if d.IntN(2) == 0 {
				data = append(data, "NS ns."+owner)
				zone["ns."+owner] = "ns." + owner + " 60 A 192.0.2.54\nns." + owner + " 60 AAAA 2001:db8::54\n"
			}
		case kind == 4 && !strings.Contains(owner, "*"):
			// The longest target leaves no room for some of the names below the owner.
			longest := strings.Repeat(strings.Repeat("x", 60)+".", 4) + "invalid."
			data = []string{"DNAME " + pick(d, pick(d, hosts...), pick(d, hosts...), pick(d, hosts...), "@", longest)}
			data = append(data, pick(d, nil, []string{"A 192.0.2.39"})...)
		default:
			for range 1 + d.IntN(4) {
				data = append(data, pick(d,
					fmt.Sprint("A 192.0.2.", d.IntN(256)), fmt.Sprint("A 198.51.100.", d.IntN(256)), fmt.Sprint("AAAA 2001:db8::", 1+d.IntN(99)),
					fmt.Sprint("TXT text", d.IntN(99)), fmt.Sprint("MX ", d.IntN(99), " ", pick(d, hosts...)),
					fmt.Sprint("SRV 1 2 ", d.IntN(99), " ", pick(d, hosts...)),
					fmt.Sprint("NAPTR 1 ", d.IntN(99), ` "u" "E2U+sip" "!^(.*)$!sip:\\1@x!" .`), fmt.Sprint("TLSA 3 1 0 ab", 10+d.IntN(89))))
			}
		}
		for _, value := range data {
			zone[owner] += owner + " 60 " + value + "\n"
		}
	}
	return zone
}

func (d dice) question(domain record.Name, owners []string) *dns.Msg {
	owner := strings.Replace(pick(d, owners...), "*", pick(d, "*", "x", "x.y"), 1)
	name := pick(d, d.name(4, "a", "b", "c", "x", "*"), owner, owner, strings.TrimSuffix(d.host()+"."+owner, ".@")) + "." + domain.FQDN()
	letters := []byte(strings.TrimPrefix(name, "@."))
	for i, c := range letters {
		if 'a' <= c && c <= 'z' && d.IntN(4) == 0 {
			letters[i] -= 'a' - 'A'
		}
	}
	// With RD, BIND too leaves the apex's NS records out of a positive answer.
	return query(string(letters)+" "+pick(d, "A", "A", "AAAA", "TXT", "MX", "SRV", "NS", "CNAME", "SOA", "DS", "DS", "DNAME", "NAPTR", "TLSA")).SetEdns0(1232, false)
}

// gist is a reply without what two right servers may differ in: letter case, the order
// of records, the values in the SOA, a referral's addresses that are not glue,
// which BIND leaves out, and the TLSA records that BIND offers beside MX and SRV records.
func gist(reply *dns.Msg, zone []record.Set) []string {
	if strings.Contains(kindOf(reply), "referral") {
		reply.Extra = slices.DeleteFunc(reply.Extra, func(rr dns.RR) bool {
			return !slices.ContainsFunc(zone, func(set record.Set) bool {
				return set.Type == record.NS && record.StoredName(rr.Header().Name).Within(set.Name)
			})
		})
	}
	reply.Extra = slices.DeleteFunc(reply.Extra, func(rr dns.RR) bool { return rr.Header().Rrtype == dns.TypeTLSA })
	for _, rr := range slices.Concat(reply.Answer, reply.Ns) {
		if soa, ok := rr.(*dns.SOA); ok {
			*soa = dns.SOA{Hdr: soa.Hdr}
			soa.Hdr.Ttl = 0
		}
	}
	lines := strings.Split(strings.ToLower(show(reply)), "\n")
	slices.Sort(lines[1:])
	return lines
}

func TestSameAnswersAsBIND(t *testing.T) {
	const seeds, questions = 80, 100
	files, owners := map[record.Name]string{}, map[record.Name][]string{}
	domainOf := func(seed uint64) record.Name { return record.Name(fmt.Sprintf("seed%d.test", seed)) }
	var zones []nameserver.Zone
	catalog := serving()
	for seed := range uint64(seeds) {
		d, domain := dice{rand.New(rand.NewPCG(seed, 0))}, domainOf(seed)
		zones = append(zones, nameserver.Zone{Domain: domain, NameServers: []record.Name{"ns.example.net"}})
		// Ours comes to the zone by way of another, which must leave no trace.
		before, zone := strings.Join(slices.Collect(maps.Values(d.zone())), ""), d.zone()
		files[domain], owners[domain] = strings.Join(slices.Sorted(maps.Values(zone)), ""), slices.Sorted(maps.Keys(zone))
		put(t, catalog, domain, "", before)
		put(t, catalog, domain, "", files[domain])
		kept := record.ByName(parse(t, domain, files[domain]))
		for name := range record.ByName(parse(t, domain, before)) {
			if kept[name] == nil {
				catalog.Put(record.ZoneKey{Domain: domain}, name, nil, 7)
			}
		}
	}
	catalog.SetZones(zones)
	bind := dial(t, "tcp", dnstest.BIND(t).Run(t, dnstest.Options{Zones: files}).Addr.String())
	address, _ := run(t, catalog)
	ours := dial(t, "udp", address)

	kinds := map[string]int{}
	for seed := range uint64(seeds) {
		d, domain := dice{rand.New(rand.NewPCG(seed, 1))}, domainOf(seed)
		zone := parse(t, domain, files[domain])
		for range questions {
			tuned := d.question(domain, owners[domain])
			general := tuned.Copy()
			general.IsEdns0().Option = []dns.EDNS0{&dns.EDNS0_LOCAL{Code: dns.EDNS0LOCALSTART}}
			theirs := exchange(t, bind, tuned)
			kinds[kindOf(theirs)]++
			gaveUp := theirs.Rcode == dns.RcodeServerFailure && len(theirs.Answer) > 0
			if gaveUp {
				// BIND shows a loop as we do, and then calls it a failure.
				theirs.Rcode = dns.RcodeSuccess
			}
			want := gist(theirs, zone)
			for path, q := range map[string]*dns.Msg{"tuned": tuned, "general": general} {
				if new(wire.Query).ParseCommon(packed(t, q)) != (path == "tuned") {
					t.Fatalf("%v does not take the %s path", q, path)
				}
				reply := exchange(t, ours, q)
				if gaveUp && kindOf(theirs) == "DNAME, answer" && len(reply.Answer) > len(theirs.Answer) {
					// A DNAME that points below itself makes a chain without end, which BIND cuts sooner.
					reply.Answer, reply.Rcode = reply.Answer[:len(theirs.Answer)], dns.RcodeSuccess
				}
				if diff := cmp.Diff(want, gist(reply, zone)); diff != "" {
					t.Fatalf("%v on the %s path (-BIND +ours):\n%s\nin the zone:\n%s", &q.Question[0], path, diff, files[domain])
				}
			}
		}
	}
	t.Log(kinds)
	for _, kind := range []string{
		"answer", "additional", "NODATA", "NXDOMAIN", "referral", "chain, answer", "chain, NODATA", "chain, NXDOMAIN", "chain, referral",
		"DS", "referral with glue", "DNAME, answer", "DNAME, NODATA", "DNAME, NXDOMAIN", "DNAME, YXDOMAIN",
	} {
		if kinds[kind] < 20 {
			t.Errorf("only %d replies were of the kind %q", kinds[kind], kind)
		}
	}
}

// wholeZones is a store that has no journal.
type wholeZones struct {
	authz.Store
	sets []record.Set
}

func (wholeZones) SOA(zone record.ZoneKey) *dns.SOA {
	return nameserver.Zone{Domain: zone.Domain}.SOA(7)
}

func (z wholeZones) Whole(zone record.ZoneKey) (transfer.Transfer, bool) {
	return transfer.Whole(z.SOA(zone), slices.Collect(maps.Values(record.ByName(z.sets)))), true
}

// A secondary must end up with what BIND makes of the zone file, glue and hidden names included.
func TestSameTransfersAsBIND(t *testing.T) {
	key := dnstest.NewKey()
	ourKey, err := tsig.ParseKey(key.Name, key.Algorithm, []byte(key.Secret))
	if err != nil {
		t.Fatal(err)
	}
	const domain = "transfer.test"
	var file string
	for seed := range uint64(30) {
		// Each random zone becomes one subtree.
		zone := dice{rand.New(rand.NewPCG(seed, 0))}.zone()
		file += fmt.Sprintf("$ORIGIN seed%d.%s.\n%s", seed, domain, strings.Join(slices.Sorted(maps.Values(zone)), ""))
	}
	for _, typ := range []string{" DNAME ", " DS ", " NAPTR ", " TLSA ", " NS ns."} {
		if !strings.Contains(file, typ) {
			t.Fatalf("the zone has no%s", typ)
		}
	}
	catalog := serving(nameserver.Zone{Domain: domain})
	sets := append(parse(t, domain, file), record.FromRRs(nameserver.Zone{Domain: domain}.NS())...)
	handler := authz.New(catalog, wholeZones{sets: sets}, slog.New(slog.DiscardHandler))
	handler.SetViews(domain, []authz.Zone{{ZoneKey: record.ZoneKey{Domain: domain}, Secondaries: []authz.Secondary{{Key: ourKey}}}})
	handler.SetLoaded()
	address, _ := run(t, catalog, func(s *nameserver.Server) { s.Handler = handler })

	dump := func(program dnstest.Program) []string {
		server := program.Run(t, dnstest.Options{Zones: map[record.Name]string{domain: file}, Access: dnstest.Access{Key: key}})
		lines, err := server.Dump(t.Context(), domain)
		if err != nil {
			t.Fatal(err)
		}
		return lines
	}
	if diff := cmp.Diff(dump(dnstest.BIND(t)), dump(dnstest.BINDSecondary(t, netip.MustParseAddrPort(address)))); diff != "" {
		t.Errorf("(-BIND as the primary +BIND as our secondary):\n%s", diff)
	}
}

func kindOf(reply *dns.Msg) (kind string) {
	if len(reply.Answer) > 0 && reply.Answer[0].Header().Rrtype != reply.Question[0].Qtype {
		kind = "chain, "
	}
	if slices.ContainsFunc(reply.Answer, func(rr dns.RR) bool {
		return rr.Header().Rrtype == dns.TypeDNAME && !strings.EqualFold(rr.Header().Name, reply.Question[0].Name)
	}) {
		kind = "DNAME, "
	}
	switch {
	case reply.Rcode != dns.RcodeSuccess:
		return kind + dns.RcodeToString[reply.Rcode]
	case kind == "" && len(reply.Answer) > 0 && reply.Question[0].Qtype == dns.TypeDS:
		return "DS"
	case kind == "" && len(reply.Ns) > 0 && len(reply.Extra) > 1:
		return "referral with glue"
	case len(reply.Ns) > 0 && reply.Ns[0].Header().Rrtype == dns.TypeNS:
		return kind + "referral"
	case len(reply.Ns) > 0:
		return kind + "NODATA"
	case len(reply.Extra) > 1:
		return kind + "additional"
	}
	return kind + "answer"
}
