package record

import (
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/miekg/dns"
)

// samples has a value of each type, with a name or an address in every field that takes one.
var samples = map[Type]string{
	A:     "192.0.2.1",
	AAAA:  "2001:db8::1",
	CAA:   `0 issue "CA.example.net"`,
	CNAME: "Host.example.net.",
	DNAME: "Host.example.net.",
	DS:    "1 13 2 " + strings.Repeat("aB", 32),
	NAPTR: `10 50 "S" "SIP+D2T" "" Host.example.net.`,
	TLSA:  "3 1 1 " + strings.Repeat("aB", 32),
	HTTPS: "1 Host.example.net. ipv4hint=192.0.2.1",
	MX:    "10 Host.example.net.",
	NS:    "Host.example.net.",
	PTR:   "Host.example.net.",
	SRV:   "0 50 80 Host.example.net.",
	SVCB:  "1 Host.example.net. ipv4hint=192.0.2.1",
	TXT:   `"Host.example.net"`,
}

// The DNS library knows, independently of the table, which fields of a type hold a name or
// an address. A row that leaves one out would let the type escape a zone's target policy.
func TestEveryTypeStatesWhereItPoints(t *testing.T) {
	for _, typ := range Types() {
		target, err := ParseValue(typ, samples[typ])
		if err != nil {
			t.Fatalf("the type %s needs a sample: %v", typ, err)
		}
		set := Set{Type: typ, Targets: []Target{target}}
		rrs, err := set.RRs()
		if err != nil {
			t.Fatal(err)
		}
		var wantHosts []Name
		wantAddrs := 0
		rr := reflect.ValueOf(rrs[0]).Elem()
		for _, field := range reflect.VisibleFields(rr.Type()) {
			switch field.Tag.Get("dns") {
			case "domain-name", "cdomain-name":
				// Not StoredName: the value must be in lower case already.
				wantHosts = append(wantHosts, Name(strings.TrimSuffix(rr.FieldByIndex(field.Index).String(), ".")))
			case "a", "aaaa", "pairs":
				wantAddrs++
			}
		}
		addrs, hosts := set.Destinations()
		if len(addrs) != wantAddrs || !slices.Equal(hosts, wantHosts) {
			t.Errorf("%s %s points at %v and %v, want %d addresses and %v", typ, target.Value, addrs, hosts, wantAddrs, wantHosts)
		}
	}
}

func TestOtherTypesLieInNoRange(t *testing.T) {
	for _, name := range dns.TypeToString {
		if typ := Type(name); !slices.Contains(Types(), typ) {
			addrs, _ := Set{Type: typ, Targets: []Target{{Value: "x"}}}.Destinations()
			if len(addrs) != 1 || addrs[0].IsValid() {
				t.Errorf("%s is not in the table, yet points at %v, which a target policy might admit", typ, addrs)
			}
		}
	}
}

func TestTheCRDsListTheTypesOfTheTable(t *testing.T) {
	files, err := filepath.Glob("../../kube/crds/*.yaml")
	if err != nil {
		t.Fatal(err)
	}
	enum, found := regexp.MustCompile(`enum:((?:\s+- A\n)(?:\s+- [A-Z]+\n)+)`), 0
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, match := range enum.FindAllStringSubmatch(string(text), -1) {
			var listed []Type
			for _, word := range strings.Fields(strings.ReplaceAll(match[1], "-", "")) {
				listed = append(listed, Type(word))
			}
			if found++; !slices.Equal(listed, Types()) {
				t.Errorf("%s lists %v, want %v", file, listed, Types())
			}
		}
	}
	if found == 0 {
		t.Error("no CRD lists record types")
	}
}
