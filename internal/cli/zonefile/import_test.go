package zonefile

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// anyBackend stores all types, and aliases and routing policies unless it is the built-in one.
func anyBackend(zone v1alpha1.DNSZone) (record.Abilities, error) {
	provider := zone.Spec.Backend.Builtin == nil
	return record.Abilities{Types: record.Types(), Aliases: provider, SetIDs: provider}, nil
}

func (f folder) manifests(t testing.TB, origin record.Name) Manifests {
	t.Helper()
	zone, err := f.read(origin)
	if err != nil {
		t.Fatal(err)
	}
	m, err := zone.Import("dns", anyBackend)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// summary has a line for each DNSName, without the domain and our prefix.
func summary(m Manifests) (lines []string) {
	for _, obj := range m.Names {
		line := strings.TrimSuffix(obj.Spec.Hostnames[0], ".example.com")
		if obj.Spec.TTL != nil {
			line += " " + obj.Spec.TTL.String()
		}
		for _, r := range obj.Spec.Records {
			line += fmt.Sprintf(" %s %s", r.Type, strings.Join(r.Values, ", "))
		}
		lines = append(lines, strings.TrimSpace(line+" "+strings.ReplaceAll(annotations(obj.Annotations).String(), v1alpha1.Prefix, "")))
	}
	return lines
}

func TestImport(t *testing.T) {
	const soa = "@ SOA ns.example.net. hostmaster 1 2 3 4 50\n"
	digest := strings.Repeat("AB", 32)
	for name, c := range map[string]struct {
		text  string
		names []string
		// notes has the start of each note that is not routine, without "db:".
		notes []string
	}{
		"a file with no TTL leaves it to the zone": {text: "a A 192.0.2.1", names: []string{"a A 192.0.2.1"}},
		"each type keeps its TTL, but for the addresses": {
			text:  "a 60 A 192.0.2.1\n 90 AAAA 2001:db8::1\n 60 MX 1 a\n 70 TXT x\nb 0 TXT x",
			names: []string{"a 60 A 192.0.2.1 AAAA 2001:db8::1 MX 1 a.example.com.", `a 70 TXT "x"`, `b 1 TXT "x"`},
			notes: []string{"2: Changed a.example.com: its A, AAAA", "5: Changed b.example.com TXT: a DNSName cannot have the TTL 0"},
		},
		"a set has one TTL": {
			text: "a 90 A 192.0.2.1\na 60 A 192.0.2.2", names: []string{"a 90 A 192.0.2.1, 192.0.2.2"}, notes: []string{"2: Changed a.example.com A"},
		},
		"a faulty line takes no other with it": {
			text: "a A 192.0.2.999\n TXT x\nb CH TXT x\nc FOO x\n TXT y\nd TXT \"open\ne MX mail\nf A\n# text\ng.example.org. A 192.0.2.1\nh..i A 192.0.2.1\n TXT z\n" +
				"$GENERATE 3-1 n$ A 192.0.2.$\n$GENERATE 255-259 n$ A 192.0.2.$\nj TXT \"\\999\"\nk\u00a0A\u00a0192.0.2.1\nl A 192.0.2.1 192.0.2.2",
			names: []string{`a TXT "x"`, `c TXT "y"`, "n255 A 192.0.2.255"},
			notes: []string{
				"1: Left out a.example.com A: the value", "3: Left out b.example.com TXT: b.example.com. has a record of class CH", `4: Left out the line "c FOO x"`,
				"6: Left out d.example.com TXT: a quote", "7: Left out e.example.com MX", "8: Left out f.example.com A", `9: Left out the line "# text"`,
				"10: Left out g.example.org A: it lies outside", "11: Left out the line", "12: Left out the line", "13: Left out this $GENERATE",
				`14: Left out n256.example.com A: the value "192.0.2.256" is faulty: it is not an address (and 3 more`,
				"15: Left out j.example.com TXT", "16: Left out the line", "17: Left out l.example.com A",
			},
		},
		"the lines after an indented name do not go to the name before": {
			text: "a A 192.0.2.1\n b A 192.0.2.2\n A 192.0.2.3", names: []string{"a A 192.0.2.1"}, notes: []string{"2: Left out the line", "3: Left out the line"},
		},
		"a missing final dot is read as BIND does, with a note": {
			text: soa + "a CNAME web.example.com\nb MX 1 mx.example.net\nc.example.com A 192.0.2.1\nd CNAME e.f\ne.f A 192.0.2.1\n$ORIGIN sub.example.com\ng TXT x\n$ORIGIN example.com.\nh CNAME c.example.com",
			names: []string{
				"a 50 CNAME web.example.com.example.com.", "b 50 MX 1 mx.example.net.example.com.", "c.example.com 50 A 192.0.2.1",
				"d 50 CNAME e.f.example.com.", "e.f 50 A 192.0.2.1", `g.sub.example.com 50 TXT "x"`, "h 50 CNAME c.example.com.example.com.",
			},
			notes: []string{"2: Check a.example.com CNAME", "3: Check b.example.com MX", "4: Check c.example.com.example.com", "7: Check the origin", "10: Check h.example.com CNAME"},
		},
		"the zone's own origin needs no final dot": {
			text: "$ORIGIN example.com\n" + soa + "a TXT x", names: []string{`a 50 TXT "x"`}, notes: []string{"1: Read the origin as example.com."},
		},
		"text without quotes": {
			text:  "a TXT v=DMARC1; p=reject\nb TXT v=spf1 -all\nc TXT 'x'\nd TXT \"x\" ; fine",
			names: []string{`a TXT "v=DMARC1"`, `b TXT "v=spf1" "-all"`, `c TXT "'x'"`, `d TXT "x"`},
			notes: []string{`1: Check a.example.com TXT: a ";"`, "2: Check b.example.com TXT: outside quotes", `3: Check c.example.com TXT: only "`},
		},
		"a long string is split": {
			text: `a TXT "` + strings.Repeat("x", 256) + `"`, names: []string{`a TXT "` + strings.Repeat("x", 255) + `" "x"`},
		},
		"names are read as their authors mean them": {
			text:  "_sip._tls.@ SRV 1 1 1 @\n\\052.apps A 192.0.2.1\nbücher CNAME bücher.example.net.",
			names: []string{"*.apps A 192.0.2.1", "_sip._tls SRV 1 1 1 example.com.", "xn--bcher-kva CNAME xn--bcher-kva.example.net."},
			notes: []string{"1: Read the name", "2: Read the name", "3: Read the name", "3: Read the value"},
		},
		"what the old server hid stays hidden": {
			text: "@ DS 1 13 2 " + digest + "\nold DNAME example.net.\n MX 1 a\nx.old A 192.0.2.1\nsub NS ns.sub\n DS 1 13 2 " + digest + "\n TXT x\nns.sub A 192.0.2.53\n TXT x\n" +
				"www.sub A 192.0.2.2\nlone DS 1 13 2 " + digest + "\nbad NS 192.0.2.1.\nx.bad A 192.0.2.1",
			names: []string{"ns.sub A 192.0.2.53", "old DNAME example.net. MX 1 a.example.com.", "sub DS 1 13 2 " + digest + " NS ns.sub.example.com."},
			notes: []string{"1: Left out", "4: Left out x.old", "7: Left out", "9: Left out", "10: Left out", "11: Left out lone", "12: Left out bad", "13: Left out x.bad"},
		},
		"a CNAME is alone": {
			text:  "@ CNAME a\na CNAME z\na CNAME y\nb CNAME z\nb TXT x",
			names: []string{"a CNAME z.example.com.", `b TXT "x"`},
			notes: []string{"1: Left out example.com CNAME", "3: Left out a.example.com CNAME", "4: Left out b.example.com CNAME"},
		},
		"a TTL of 1 is a second outside Cloudflare, and a comment is only that": {text: "a 1 A 192.0.2.1 ; web", names: []string{"a 1 A 192.0.2.1"}},
		"Cloudflare's comments": {
			text: "@ 1 MX 1 a\na 1 A 192.0.2.1 ; cf_tags=cf-proxied:false\na 1 AAAA 2001:db8::1 ; cf_tags=cf-proxied:true\n" +
				`b 120 CNAME a ; has cf_tags= in it cf_tags=z,team:"a b",list:"a,b",cf-flatten-cname` + "\nc 1 TXT \"x\" ; why\nd 1 A 192.0.2.1 ; cf_tags=cf-proxied:maybe",
			names: []string{
				`a A 192.0.2.1 AAAA 2001:db8::1 cloudflare-proxied="true"`,
				`b 120 CNAME a.example.com. cloudflare-record-comment="has cf_tags= in it" cloudflare-tags="team:a b,z"`,
				`c TXT "x" cloudflare-record-comment="why"`, "example.com MX 1 a.example.com.",
			},
			notes: []string{"2: Changed a.example.com A", "4: Left out the tag", "4: Changed b.example.com CNAME", "6: Left out d.example.com A"},
		},
		"sets that cannot stand side by side": {
			text: `a 60 A 192.0.2.1 ; AWS routing="LATENCY" region="eu-west-1" identifier="v4"
a 60 AAAA 2001:db8::1 ; AWS routing="LATENCY" region="eu-west-1" identifier="v6"
a 60 A 192.0.2.2 ; AWS routing="WEIGHTED" weight=1 identifier="other"
b 60 A 192.0.2.1 ; AWS routing="WEIGHTED" weight=999 identifier="heavy"
c 60 AWS ALIAS A x.example.net. Z1 false
c 60 AAAA 2001:db8::1
d 60 AWS ALIAS TXT a $self false`,
			names: []string{
				`a 60 A 192.0.2.1 AAAA 2001:db8::1 aws-region="eu-west-1" set-identifier="v4"`,
				`c CNAME x.example.net. alias="A" aws-evaluate-target-health="false" aws-target-hosted-zone="Z1"`,
			},
			notes: []string{"2: Changed a.example.com AAAA", "3: Left out a.example.com A", "4: Left out b.example.com A", "6: Left out c.example.com AAAA", "7: Left out d.example.com TXT"},
		},
		"a CNAME at the apex is an alias already": {
			text:  "@ CNAME a\n@ AWS ALIAS A a $self true",
			names: []string{`example.com CNAME a.example.com. alias="true"`}, notes: []string{"2: Changed example.com alias"},
		},
		"a comment cannot share a name": {text: `a A 192.0.2.1 ; zonesmith.dev/shared-with="all"`, names: []string{"a A 192.0.2.1"}},
		"a transfer that was cut short": {
			text: "; <<>> DiG 9.18 <<>> example.com AXFR\n" + soa + "a TXT x", names: []string{`a 50 TXT "x"`}, notes: []string{"3: Check the end of the file"},
		},
		"a listing that was cut short, with faulty items": {
			text: `{"ResourceRecordSets": [
{"Name": "a.example.com", "Type": "TXT", "TTL": "5.0", "ResourceRecords": [{"Value": "\"\\351\""}]},
{"Name": "b.example.com.", "Type": "A", "TTL": "soon"},
{"Name": "c.example.com.", "Type": "A", "TTL": 5, "SetIdentifier": "x", "CidrRoutingConfig": {}, "ResourceRecords": [{"Value": "192.0.2.1"}]}
], "NextToken": "abc"}`,
			names: []string{`a 5 TXT "\233"`},
			notes: []string{"3: Left out a record set: its TTL", "4: Check the end of the file", "4: Left out c.example.com A: no annotation"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			m := folder{"db": c.text}.manifests(t, "example.com")
			if diff := cmp.Diff(c.names, summary(m)); diff != "" {
				t.Errorf("names (-want +got):\n%s", diff)
			}
			notes := slices.DeleteFunc(m.Notes, func(n Note) bool { return n.Routine })
			if !slices.EqualFunc(notes, c.notes, func(n Note, start string) bool { return strings.HasPrefix(n.String(), "db:"+start) }) {
				t.Errorf("the notes are %q, want %q", notes, c.notes)
			}
		})
	}
}

func TestTheZonesOwnServersBecomeSettings(t *testing.T) {
	m := folder{"db": `$TTL 600
@ 40 SOA ns2 dns\.admin 1 2h 3m 4w 50
  NS ns1
  NS ns2
  NS lame
  NS ns.example.net.
ns1 A 192.0.2.1
    AAAA 2001:db8::1
ns2 A 192.0.2.2
_dmarc TXT x
*.a A 192.0.2.3`}.manifests(t, "example.com")
	want := v1alpha1.DNSZoneSpec{
		Domain: "example.com",
		Allow:  []v1alpha1.AllowRule{{Namespaces: []string{"dns"}, Apex: true, Wildcards: true, RecordTypes: []v1alpha1.RecordType{"A", "TXT"}}},
		Backend: &v1alpha1.Backend{Builtin: &v1alpha1.BuiltinBackend{
			NameServers: []string{"ns2.example.com", "ns1.example.com", "ns.example.net"}, NameServerTTL: new(int32(600)),
			Glue: []v1alpha1.Glue{{Name: "ns2.example.com", Addresses: []string{"192.0.2.2"}}, {Name: "ns1.example.com", Addresses: []string{"192.0.2.1", "2001:db8::1"}}},
			SOA: &v1alpha1.SOA{
				Mailbox: "dns.admin@example.com", Refresh: new(int32(7200)), Retry: new(int32(180)), Expire: new(int32(2419200)), NegativeTTL: new(int32(40)),
			},
		}},
	}
	if diff := cmp.Diff(want, m.Zone.Spec); diff != "" || len(m.Names) != 2 {
		t.Errorf("%q, and the zone (-want +got):\n%s", summary(m), diff)
	}
}

func TestTheDomainIsFoundWithoutOrigin(t *testing.T) {
	for text, want := range map[string]record.Name{
		"example.com 1 SOA a. b. 1 2 3 4 5\nwww A 192.0.2.1":                            "example.com",
		"$ORIGIN .\nexample.com SOA a. b. 1 2 3 4 5\n$ORIGIN example.com.\nwww TXT x":   "example.com",
		"; Domain: example.com\nwww A 192.0.2.1":                                        "example.com",
		";  Database file x.dns for example.com zone.\nwww A 192.0.2.1":                 "example.com",
		"$ORIGIN example.com\nwww A 192.0.2.1":                                          "example.com",
		"example.com. NS ns.example.net.\nwww.example.com. A 192.0.2.1":                 "example.com",
		"www.example.com. A 192.0.2.1":                                                  "",
		"$ORIGIN a.example.com.\n@ SSHFP 1 1 ab\n$ORIGIN example.com.\nwww A 192.0.2.1": "",
	} {
		m := folder{"db": text}.manifests(t, "")
		if len(m.Names) != 1 || m.Names[0].Name != "www.example.com" || (m.Zone == nil) != (want == "") || m.Zone != nil && m.Zone.Spec.Domain != string(want) {
			t.Errorf("%q gives %q in the zone %+v", text, summary(m), m.Zone)
		}
	}
}

func TestObjectsHaveNamesOfTheirOwn(t *testing.T) {
	m := folder{"db": `a. 1 A 192.0.2.1
a. 2 TXT x
a. 3 MX 1 a.
a-txt. 1 A 192.0.2.1
b. 1 A 192.0.2.1 ; AWS routing="WEIGHTED" weight=1 identifier="Blue"
b. 1 A 192.0.2.2 ; AWS routing="WEIGHTED" weight=1 identifier="blue"
b. 1 A 192.0.2.3 ; AWS routing="WEIGHTED" weight=1 identifier="No. 3"`}.manifests(t, "")
	var names []string
	for _, obj := range m.Names {
		names = append(names, obj.Name)
	}
	if want := []string{"a", "a-mx", "a-txt-", "a-txt", "b-blue", "b-a-blue-", "b-a-no-3-"}; !slices.EqualFunc(names, want, func(name, want string) bool {
		return name == want || strings.HasSuffix(want, "-") && strings.HasPrefix(name, want)
	}) {
		t.Errorf("got %q, want %q with a digest after a final hyphen", names, want)
	}
}

// allocated returns the bytes that a function allocates. They stand for its cost, and unlike
// its time do not depend on the machine.
func allocated(f func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestRefusalsNameTheLineAndCostLittle(t *testing.T) {
	doubling, deep := folder{"db": "$INCLUDE f0", "f15": "; nothing"}, folder{"db": "$INCLUDE f0"}
	for i := range 15 {
		doubling[fmt.Sprint("f", i)] = strings.Repeat(fmt.Sprintf("$INCLUDE f%d\n", i+1), 4)
	}
	for i := range 20 {
		deep[fmt.Sprint("f", i)] = fmt.Sprint("$INCLUDE f", i+1)
	}
	for want, files := range map[string]folder{
		"db:2: with this $GENERATE the zone's names and values come to more than 32 MiB": {"db": "\n$GENERATE 1-65000 n$ TXT " + strings.Repeat("x", 600)},
		"db:1: with this $GENERATE the zone's names":                                     {"db": "$GENERATE 1-9000 n$ TXT " + strings.Repeat("${0,127}", 40)},
		"db:1: with this $GENERATE the zone has more than 200000 records":                {"db": "$GENERATE 0-2147483647 n$ A 192.0.2.1"},
		"db:2: with this $GENERATE the zone's names and values":                          {"db": strings.Repeat("$GENERATE 1-50 n$ SSHFP "+strings.Repeat("x", 400_000)+"\n", 9)},
		"db:1: the record is longer than 512 KiB":                                        {"db": "a TXT " + strings.Repeat("x ", 4<<20)},
		"db:64: the included files come to more than 64 MiB":                             {"db": strings.Repeat("$INCLUDE big\n", 99), "big": ";" + strings.Repeat("x", 1<<20)},
		"more than 1000 $INCLUDEs":                                                       doubling,
		"f15:1: $INCLUDEs are nested more than 16 deep":                                  deep,
		"other:1: db includes itself":                                                    {"db": "$INCLUDE other", "other": "$INCLUDE db"},
		`db:1: $INCLUDE "absent": file does not exist`:                                   {"db": "$INCLUDE absent"},
		`db:2: a "(" is never closed`:                                                    {"db": "a TXT x\nb TXT ( x\nc TXT x"},
		`db:1: a ")" has no "("`:                                                         {"db": "a TXT x )"},
		`db:1: $TTL "1h30" is not a TTL`:                                                 {"db": "$TTL 1h30"},
		`db:1: "$ORIGN x." is not a directive`:                                           {"db": "$ORIGN x."},
		"db:2: a second SOA has another serial":                                          {"db": "@ SOA a. b. 1 2 3 4 5\n@ SOA a. b. 2 2 3 4 5"},
		`db:1: Left out the line "name,type,value"`:                                      {"db": "name,type,value\nwww,A,192.0.2.1"},
		"db has no records":                                                              {"db": "; nothing"},
		"db:1: this JSON does not list record sets":                                      {"db": `{"result": []}`},
		"db:2: the JSON is faulty or cut short":                                          {"db": "{\"ResourceRecordSets\": [\n{\"Name\": "},
	} {
		var err error
		cost := allocated(func() { _, err = files.read("example.com") })
		if err == nil || !strings.Contains(err.Error(), want) || cost > 100<<20 {
			t.Errorf("got %v after %d MiB, want %q", err, cost>>20, want)
		}
	}
}

func TestLinesThatAreNoRecordsCountTowardsTheLimit(t *testing.T) {
	_, err := folder{"db": strings.Repeat("x\n", MaxRecords+1)}.read("example.com")
	if err == nil || !strings.HasPrefix(err.Error(), "db:200001: the zone has more than") {
		t.Errorf("got %v, want a refusal", err)
	}
}

// shapes are ways to spread records over a file. Each gives the line with a number.
var shapes = map[string]func(int) string{
	"names":       func(i int) string { return fmt.Sprintf("n%d 60 A 192.0.2.1\n", i) },
	"one set":     func(i int) string { return fmt.Sprintf("a %d TXT \"%d\"\n", i, i) },
	"delegations": func(i int) string { return fmt.Sprintf("d%d 60 NS ns.d%[1]d\nns.d%[1]d 60 A 192.0.2.1\n", i) },
	"faults":      func(i int) string { return fmt.Sprintf("n%d 60 MX mail\n", i) },
	"one policy": func(i int) string {
		return fmt.Sprintf("a 60 A 192.0.2.1 ; AWS routing=\"WEIGHTED\" weight=1 identifier=\"%d\"\n", i)
	},
}

func shaped(line func(int) string, n int) folder {
	var text strings.Builder
	text.WriteString("@ 60 TXT x\n")
	for i := range n {
		text.WriteString(line(i))
	}
	return folder{"db": text.String()}
}

func TestTenTimesTheRecordsTakeTenTimesTheMemory(t *testing.T) {
	for name, line := range shapes {
		cost := func(n int) uint64 {
			files := shaped(line, n)
			return allocated(func() { files.manifests(t, "example.com") })
		}
		// Long slices grow in smaller steps, and so are copied more often. Quadratic work would take a hundred times.
		if small, large := cost(500), cost(5000); large > 20*small {
			t.Errorf("%s: 500 lines take %d bytes, and 5000 take %d", name, small, large)
		}
	}
}

func BenchmarkImport(b *testing.B) {
	for name, line := range shapes {
		for _, n := range []int{5000, 50_000} {
			b.Run(fmt.Sprintf("%s/%d", name, n), func(b *testing.B) {
				files := shaped(line, n)
				b.ReportAllocs()
				for b.Loop() {
					files.manifests(b, "example.com")
				}
			})
		}
	}
}

func FuzzImport(f *testing.F) {
	f.Add("@ SOA a b 1 2 3 4 5\n NS a\na A 192.0.2.1 ; cf_tags=cf-proxied:true,a:\"b\"\n$GENERATE 1-2 n${0,3,n} TXT \"\\\"$\\\"\"")
	f.Add("a AWS ALIAS A b $self true ; AWS routing=\"WEIGHTED\" weight=1 identifier=\"a\"\nb ( 1h NAPTR 1 1 s x \"\" . )")
	f.Add(`[{"Name": "\\052.example.com", "Type": "MX", "TTL": 1, "ResourceRecords": [{"Value": "1 a"}]}]`)
	f.Fuzz(func(t *testing.T, text string) {
		zone, err := folder{"db": text}.read("example.com")
		if err != nil {
			return
		}
		m, _ := zone.Import("dns", anyBackend) // After an error there are no names.
		for _, obj := range m.Names {
			for _, r := range obj.Spec.Records {
				for _, value := range r.Values {
					if target, err := record.ParseValue(record.Type(r.Type), value); err != nil || target.Value != value {
						t.Errorf("the controller reads %s %q as %q: %v", r.Type, value, target.Value, err)
					}
				}
			}
		}
	})
}
