package zonefile

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/zonesmith/zonesmith/internal/core/record"
)

func set(name record.Name, t record.Type, values ...string) record.Set {
	s := record.Set{Name: name, Type: t, TTL: 60}
	for _, value := range values {
		s.Targets = append(s.Targets, record.Target{Value: value})
	}
	s.Targets = record.SortTargets(s.Targets)
	return s
}

// randomSets has what backends can hold, whether or not BIND takes it.
func randomSets(r *rand.Rand, domain record.Name) (sets []record.Set) {
	seen := map[record.Key]bool{}
	for range 25 {
		name := pick[record.Name](r, "", "", "a.", "b.", "c.", "ns.", "my_app.", "*.", "*.x_y.", "_s._tcp.", "gc._msdcs.", "ns.b.", `a\;b.`) + domain
		host := func() string {
			return pick(r, "a."+domain.FQDN(), "ns."+domain.FQDN(), "ns.b."+domain.FQDN(), "x.example.net.", "_x.example.net.", "192.0.2.1.")
		}
		var many []string
		for i := range 101 {
			many = append(many, fmt.Sprint("192.0.2.", i))
		}
		s := pick(r,
			set(name, record.A, "192.0.2.1"), set(name, record.A, many...), set(name, record.AAAA, "2001:db8::1"),
			set(name, record.CNAME, host(), host()), set(name, record.DNAME, host()), set(name, record.NS, host(), host()),
			set(name, record.MX, "1 "+host(), "2 "+host()), set(name, record.SRV, "1 1 1 "+host()), set(name, record.PTR, host()),
			set(name, record.HTTPS, "1 "+host()), set(name, record.TXT, `"a\010$INCLUDE x; \"b\" \027[2J"`),
			set(name, record.CAA, `0 issue "x.org"`, `0 issue-wild "x.org"`), set(name, record.DS, "1 13 2 "+strings.Repeat("AB", pick(r, 32, 5))),
		)
		if !seen[s.Key()] {
			seen[s.Key()], sets = true, append(sets, s)
		}
	}
	return sets
}

func TestBINDLoadsAnExportThatSaysWhatItLeftOut(t *testing.T) {
	for seed := range uint64(60) {
		r := rand.New(rand.NewPCG(seed, 0))
		domain := pick[record.Name](r, "example.com", "example.com", "_acme-challenge.example.com", "0/25.2.0.192.in-addr.arpa")
		sets := randomSets(r, domain)
		sets[0].Owner.Holder = record.Object{Kind: "Service", Name: "x\nsmuggled A 192.0.2.66"}
		text, leftOut := Format(Export{Domain: domain, Sets: sets})

		loaded := folder{"db": text}.compile(t, domain, "-k", "fail")
		for _, s := range sets {
			whole := slices.ContainsFunc(loaded, s.SameRecords)
			named := slices.ContainsFunc(leftOut, func(line string) bool {
				what := fmt.Sprintf("%+q", fmt.Sprintf("%s 60 %s ", s.Name, s.Type))
				return strings.Contains(line, strings.TrimSuffix(what, `"`)) || s.Type == record.NS && s.Name == domain && strings.Contains(line, `"NS `)
			})
			if whole == named {
				t.Fatalf("seed %d: %s is loaded: %v, and named as left out: %v\n%s", seed, s, whole, named, text)
			}
		}
		for _, s := range loaded {
			if s.Name != domain && !slices.ContainsFunc(sets, func(o record.Set) bool { return o.Key() == s.Key() }) || len(s.Targets) > 100 {
				t.Fatalf("seed %d: BIND has %s\n%s", seed, s, text)
			}
		}
	}
}

func TestAnExportHasEveryAddressOfAWeightedPoolAndNamesItsWeights(t *testing.T) {
	pool := set("www.example.com", record.A, "192.0.2.1", "192.0.2.2")
	pool.Settings = pool.Settings.WithWeights("1=192.0.2.1;9=192.0.2.2")
	text, leftOut := Format(Export{Domain: "example.com", Sets: []record.Set{pool}})
	want := []string{`Left out, as a zone file has no weights: "www.example.com A 1=192.0.2.1;9=192.0.2.2"`}
	if !slices.Equal(leftOut, want) || strings.Count(text, "\nwww.example.com.") != 2 {
		t.Errorf("the notes are %q, and the file is\n%s", leftOut, text)
	}
}

func TestImportReadsWhatAnExportHidesFromBIND(t *testing.T) {
	routed := func(s record.Set, id string, routing record.Routing) record.Set {
		s.ID, s.Settings = id, record.Settings{Routing: routing}.Ref()
		return s
	}
	alias := func(name record.Name, t record.Type, target string) record.Set {
		s := set(name, t, target)
		s.TTL, s.Alias, s.Settings = 0, true, record.Settings{AliasZone: "Z1", EvaluateTargetHealth: record.On}.Ref()
		return s
	}
	forged := set("my_app.example.com", record.A, "192.0.2.1")
	forged.Owner.Holder = record.Object{Kind: "Service", Name: `x zonesmith.dev/cloudflare-proxied="true"`}
	text, _ := Format(Export{Domain: "example.com", Sets: []record.Set{
		forged,
		alias("example.com", record.A, "lb.example.net."), alias("example.com", record.AAAA, "lb.example.net."), alias("in.example.com", record.A, "example.com."),
		routed(set("web.example.com", record.CNAME, "a.example.net."), "a", record.Routing{Policy: record.Weighted}),
		routed(set("web.example.com", record.CNAME, "b.example.net."), `b "2"`, record.Routing{Policy: record.Weighted, Weight: 9, HealthCheckID: "h"}),
		{Name: "gone.example.com", Type: record.A},
	}})
	if loaded := (folder{"db": text}).compile(t, "example.com", "-k", "fail"); len(loaded) != 3 {
		t.Errorf("BIND has %v, want the SOA, the NS and one CNAME", loaded)
	}
	want := []string{
		`example.com CNAME lb.example.net. alias="true" aws-evaluate-target-health="true" aws-target-hosted-zone="Z1"`,
		`in CNAME example.com. alias="A" aws-evaluate-target-health="true"`,
		"my_app 60 A 192.0.2.1",
		`web 60 CNAME a.example.net. aws-weight="0" set-identifier="a"`,
		`web 60 CNAME b.example.net. aws-health-check-id="h" aws-weight="9" set-identifier="b \"2\""`,
	}
	if diff := cmp.Diff(want, summary(folder{"db": text}.manifests(t, ""))); diff != "" {
		t.Errorf("read back (-want +got):\n%s\n%s", diff, text)
	}
}

func TestImportReadsParametersThatAnExportRespells(t *testing.T) {
	values := []string{`1 . alpn="h2" dohpath="/q{?dns}" ohttp=""`, `2 . alpn="h2" no-default-alpn="" key9=""`}
	text, _ := Format(Export{Domain: "example.com", Sets: []record.Set{set("doh.example.com", record.SVCB, values...)}})
	got := strings.Join(summary(folder{"db": text}.manifests(t, "")), "\n")
	for _, value := range values {
		if !strings.Contains(got, value) {
			t.Errorf("%s is not among\n%s\nwhich was read from\n%s", value, got, text)
		}
	}
}

func TestACloudflareZoneGoesOutAndComesIn(t *testing.T) {
	apex, www := set("example.com", record.CNAME, "lb.example.net."), set("www.example.com", record.A, "192.0.2.1")
	apex.Alias, www.TTL, www.Settings = true, 1, record.Settings{Proxied: record.On, Comment: "a; b", Tags: record.NewList("team:a")}.Ref()
	text, _ := Format(Export{Domain: "example.com", Sets: FromCloudflare([]record.Set{apex, www})})
	m := folder{"db": text}.manifests(t, "")
	want := []string{
		`example.com 60 CNAME lb.example.net. alias="true" cloudflare-proxied="false"`,
		`www 300 A 192.0.2.1 cloudflare-proxied="true" cloudflare-record-comment="a; b" cloudflare-tags="team:a"`,
	}
	if diff := cmp.Diff(want, summary(m)); diff != "" || m.Zone.Spec.Backend.Cloudflare == nil {
		t.Errorf("read back (-want +got):\n%s\n%s", diff, text)
	}
}
