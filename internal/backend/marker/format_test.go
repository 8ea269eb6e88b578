package marker

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/zonesmith/zonesmith/internal/core/record"
)

const (
	goldenKey  = "a key of exactly thirty-two byte"
	goldenText = "heritage=external-dns,external-dns/owner=default,external-dns/resource=service/shop/web"
	// goldenSealed is what ExternalDNS makes of those two, with the nonce "twelve bytes".
	goldenSealed = "dHdlbHZlIGJ5dGVzR1IptZr8xZOyhTx17hvs8TDYe/MnoafG3UqCn37XD6nq9ZiGY2/e2Ass+LACJ9zzuv1rT8dtrzkpQJQE" +
		"u1bN7JEDtw1cHUFtHcc1Tv+awyXk2k6W0b4GNExz0FMsgeczGFrwS6utQrnjdtRpbA=="
)

func TestMarkerNames(t *testing.T) {
	tests := []struct {
		prefix, suffix, wildcard *string
		name                     record.Name
		typ                      record.Type
		want                     record.Name
	}{
		{nil, nil, nil, "www.ex.com", record.A, "_zs-a.www.ex.com"},
		{nil, nil, nil, "ex.com", record.AAAA, "_zs-aaaa.ex.com"},
		{nil, nil, nil, "*.ex.com", record.CNAME, "_zs-cname._wildcard.ex.com"},
		{nil, nil, new("star"), "*.ex.com", record.A, "_zs-a.star.ex.com"},
		{new(""), nil, nil, "www.ex.com", record.A, "a-www.ex.com"},
		{new(""), nil, nil, "www.ex.com", oldForm, "www.ex.com"},
		{new(""), nil, nil, "*.ex.com", record.A, "a-*.ex.com"},
		{nil, new(""), new("ANY"), "*.ex.com", record.A, "a-any.ex.com"},
		{new("TXT."), nil, nil, "www.ex.com", record.A, "txt.a-www.ex.com"},
		{new("txt."), new(""), nil, "www.ex.com", oldForm, "txt.www.ex.com"},
		{nil, new("-o"), nil, "www.ex.com", record.A, "a-www-o.ex.com"},
		{nil, new("-o.own"), nil, "www.shop.ex.com", record.MX, "mx-www-o.own.shop.ex.com"},
		{new("%{record_type}-o."), nil, nil, "www.ex.com", record.A, "a-o.www.ex.com"},
		{new("o-%{record_type}-"), nil, nil, "www.ex.com", oldForm, "o--www.ex.com"},
		{nil, new(".%{record_type}"), nil, "www.ex.com", record.SRV, "www.srv.ex.com"},
	}
	for _, test := range tests {
		naming, err := ParseNaming(test.prefix, test.suffix, test.wildcard)
		if err != nil {
			t.Fatal(err)
		}
		l, s := newLayout("ex.com", naming), recordKey{test.name, test.typ}
		if got := l.markerName(s); got != test.want {
			t.Errorf("the marker of %v is %s, want %s", s, got, test.want)
		}
		if got := l.candidates(test.want); len(got) == 0 || got[0] != s {
			t.Errorf("%s reads as %v, want %v first", test.want, got, s)
		}
	}
}

func TestBadNamings(t *testing.T) {
	tests := []struct {
		prefix, suffix, wildcard *string
		want                     string
	}{
		{new("a"), new("b"), nil, "set only one"},
		{new("%{type}."), nil, nil, "cannot be part of a name"},
		{new(".txt"), nil, nil, "cannot be part of a name"},
		{nil, new("-txt."), nil, "cannot be part of a name"},
		{new(strings.Repeat("p", 63)), nil, nil, "cannot be part of a name"},
		{nil, nil, new("a.b"), "is not a label"},
	}
	for i, test := range tests {
		if _, err := ParseNaming(test.prefix, test.suffix, test.wildcard); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("naming %d: got %v, want %q", i, err, test.want)
		}
	}
}

// The words are stored in zones, so none may ever change.
func TestHoldersRoundTrip(t *testing.T) {
	for resource, kind := range map[string]record.Kind{
		"service/shop/web":   "Service",
		"ingress/shop/web":   "Ingress",
		"httproute/shop/web": "HTTPRoute",
		"grpcroute/shop/web": "GRPCRoute",
		"tlsroute/shop/web":  "TLSRoute",
		"tcproute/shop/web":  "TCPRoute",
		"udproute/shop/web":  "UDPRoute",
		"pod/shop/web":       "Pod",
		"crd/shop/web":       "DNSEndpoint",
		"dnsname/shop/web":   "DNSName",
		"node/web":           "Node",
		"gateway/shop/web":   "Gateway.networking.istio.io",
		"HTTPProxy/shop/web": "HTTPProxy.projectcontour.io",
		"widget/shop/web":    "widget",

		"gateway.gateway.networking.k8s.io/shop/web": "Gateway",
		"Widget.example.org/shop/web":                "Widget.example.org",
	} {
		text := "heritage=external-dns,external-dns/owner=default,external-dns/resource=" + resource
		read, _ := parseLabels(text)
		if got := read.owner().Holder; got.Kind != kind || got.Name != "web" {
			t.Errorf("%s reads as %v, want a %s named web", resource, got, kind)
		}
		if got := (labels{}).ownedBy(read.owner()).String(); got != text {
			t.Errorf("wrote %s, want %s", got, text)
		}
	}
}

func TestEveryPublishableTypeIsMarked(t *testing.T) {
	for _, typ := range record.Types() {
		if !slices.Contains(markedTypes, typ) {
			t.Errorf("%s can be published, but is not among markedTypes", typ)
		}
	}
}

// These names are stored in zones, so none may ever change.
func TestMarkerNamesOfDNAMEDSAndTLSA(t *testing.T) {
	externalDNS, err := ParseNaming(new(""), nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, test := range []struct {
		naming Naming
		key    recordKey
		want   record.Name
	}{
		{Naming{}, recordKey{"old.example.com", record.DNAME}, "old._zs-dname.example.com"},
		{Naming{}, recordKey{"example.com", record.DNAME}, "_zs-dname.example.com"},
		{externalDNS, recordKey{"old.example.com", record.DNAME}, "dname-old.example.com"},
		{externalDNS, recordKey{"child.example.com", record.DS}, "_zs-ds.child.example.com"},
		{externalDNS, recordKey{"_25._tcp.example.com", record.TLSA}, "_zs-tlsa._25._tcp.example.com"},
	} {
		l := newLayout("example.com", test.naming)
		if got := l.markerName(test.key); got != test.want || l.candidates(got)[0] != test.key {
			t.Errorf("the marker of %v is %s, which reads as %v; want %s", test.key, got, l.candidates(got), test.want)
		}
	}
}

func TestReadingValues(t *testing.T) {
	const notAMarker = "not a marker"
	for text, want := range map[string]string{
		`"heritage=external-dns,external-dns/owner=a"`:                                 "a",
		"external-dns/owner=a=b,junk,other=1,heritage=external-dns":                    "a=b",
		"heritage=external-dns,external-dns/owner=a,external-dns/resource=service":     "a",
		"heritage=external-dns,external-dns/owner=a,external-dns/resource=Gateway/x/y": "a",
		"heritage=external-dns,external-dns/resource=service/shop/web":                 "",
		"heritage=external-dns,heritage=mate,external-dns/owner=a":                     notAMarker,
		"heritage=external-dns-2,external-dns/owner=a":                                 notAMarker,
		"v=spf1 -all": notAMarker,
	} {
		got := record.Owner{ID: notAMarker}
		if read, ok := parseLabels(text); ok {
			got = read.owner()
		}
		if got != (record.Owner{ID: want}) {
			t.Errorf("%s reads as %+v, want the ID %q and no holder", text, got, want)
		}
	}
}

func TestQuotingAgreesWithTheRecordPackage(t *testing.T) {
	texts := rapid.SliceOfN(rapid.Byte(), 1, 600)
	for seed := range 200 {
		text := strings.Repeat(string(texts.Example(seed)), 1+seed%40)
		value := record.TextTarget(text).Value
		if target, err := record.ParseTarget(record.TXT, value); err != nil || target.Value != value {
			t.Fatalf("%s is spelled %s (%v)", value, target.Value, err)
		}
		parts := record.Target{Value: value}.Texts()
		if strings.Join(parts, "") != text || slices.ContainsFunc(parts[:len(parts)-1], func(p string) bool { return len(p) != 255 }) {
			t.Fatalf("%q came back as %q", text, parts)
		}
	}
}

func TestEncryptionIsExternalDNSs(t *testing.T) {
	encoded := base64.StdEncoding.EncodeToString([]byte(goldenKey))
	for _, text := range []string{goldenKey, goldenKey + "\n", goldenKey + "\r\n", encoded, " " + encoded + "\n"} {
		key, err := ParseKey([]byte(text))
		if err != nil {
			t.Fatalf("key %q: %v", text, err)
		}
		// The second round takes a used compressor.
		for range 2 {
			if got := key.seal(goldenText, [nonceSize]byte([]byte("twelve bytes"))); got != goldenSealed {
				t.Errorf("sealed as %s, want %s", got, goldenSealed)
			}
		}
		if got := key.decrypt(goldenSealed); got != goldenText {
			t.Errorf("decrypted to %s", got)
		}
		if got := key.decrypt(goldenText); got != goldenText {
			t.Errorf("plain text became %s", got)
		}
		if first, second := key.encrypt(goldenText), key.encrypt(goldenText); first == second {
			t.Error("a nonce was used twice")
		}
	}
}

func TestKeysStaySecret(t *testing.T) {
	for _, text := range []string{"", "hunter2", "aHVudGVyMg==", strings.Repeat("hunter2!", 5)} {
		if _, err := ParseKey([]byte(text)); err == nil || strings.Contains(err.Error(), "unter") {
			t.Errorf("key %q: got %v, want an error without the key", text, err)
		}
	}
	key, err := ParseKey([]byte(goldenKey))
	if err != nil {
		t.Fatal(err)
	}
	if printed := fmt.Sprintf("%+v", Config{Key: key}); !strings.Contains(printed, "Key:{sealer:0x") {
		t.Errorf("a key prints as more than an address: %s", printed)
	}
}
