package challenge_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/miekg/dns"

	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/nameserver/challenge"
)

const shop = "_acme-challenge.shop.example.com."

var (
	now    = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	grants = []challenge.Grant{{Subdomains: []record.Name{"shop.example.com"}, Lifetime: time.Hour}}
)

// wire packs an update of lines such as "add NAME TXT value", "delete NAME TXT" or "require NAME TXT".
func wire(t testing.TB, lines ...string) []byte {
	t.Helper()
	message := new(dns.Msg).SetUpdate("example.com.")
	for _, line := range lines {
		verb, text, _ := strings.Cut(line, " ")
		fields := strings.Fields(text)
		if bare := []dns.RR{&dns.ANY{Hdr: dns.RR_Header{Name: fields[0], Rrtype: dns.StringToType[fields[1]]}}}; verb == "require" {
			message.RRsetUsed(bare)
			continue
		} else if len(fields) == 2 {
			message.RemoveRRset(bare)
			continue
		}
		rr, err := dns.NewRR(text)
		if err != nil {
			t.Fatal(err)
		}
		map[string]func([]dns.RR){"add": message.Insert, "delete": message.Remove}[verb]([]dns.RR{rr})
	}
	packed, err := message.Pack()
	if err != nil {
		t.Fatal(err)
	}
	return packed
}

func apply(packed []byte, stored []challenge.Challenge) ([]challenge.Challenge, error) {
	var message dns.Msg
	if err := message.Unpack(packed); err != nil {
		return nil, err
	}
	update, err := challenge.Parse(&message, "example.com", "ours", grants)
	if err != nil {
		return nil, err
	}
	return update.Apply(stored, now)
}

func stored(key record.Name, value string, left time.Duration) challenge.Challenge {
	return challenge.Challenge{Name: record.StoredName(shop), Value: `"` + value + `"`, Key: key, Expires: now.Add(left)}
}

func outcome(challenges []challenge.Challenge, err error) string {
	if refusal, ok := errors.AsType[*challenge.Refusal](err); ok {
		return dns.RcodeToString[refusal.Rcode]
	} else if err != nil {
		return err.Error()
	}
	var words []string
	for _, c := range challenges {
		words = append(words, fmt.Sprint(strings.Trim(c.Value, `"`), ":", int(c.Expires.Sub(now).Minutes())))
	}
	return strings.Join(words, " ")
}

func TestUpdates(t *testing.T) {
	before := []challenge.Challenge{stored("ours", "old", time.Minute), stored("theirs", "other", time.Minute), stored("ours", "expired", 0)}
	for name, tc := range map[string]struct {
		lines []string
		want  string
	}{
		"an addition joins":                 {[]string{"add " + shop + " TXT new"}, "old:1 other:1 new:60"},
		"a repeat renews":                   {[]string{"add " + strings.ToUpper(shop) + " TXT old"}, "other:1 old:60"},
		"a removal takes one":               {[]string{"add " + shop + " TXT new", "delete " + shop + " TXT old"}, "other:1 new:60"},
		"another key's is not removed":      {[]string{"delete " + shop + " TXT other"}, "old:1 other:1"},
		"removing the set takes only ours":  {[]string{"delete " + shop + " TXT", "add " + shop + " TXT new"}, "other:1 new:60"},
		"removing the name takes only ours": {[]string{"delete " + shop + " ANY"}, "other:1"},
		"a name below the subdomain":        {[]string{"add _acme-challenge.a.b.shop.example.com. TXT new"}, "old:1 other:1 new:60"},
		"a name that only ends alike":       {[]string{"add _acme-challenge.myshop.example.com. TXT x"}, "REFUSED"},
		"the subdomain's parent":            {[]string{"add _acme-challenge.example.com. TXT x"}, "REFUSED"},
		"another label":                     {[]string{"add _dmarc.shop.example.com. TXT x"}, "REFUSED"},
		"a name below the label":            {[]string{"add x." + shop + " TXT x"}, "REFUSED"},
		"a wildcard":                        {[]string{"add _acme-challenge.*.shop.example.com. TXT x"}, "REFUSED"},
		"a dot within a label":              {[]string{`add _acme-challenge.a\.shop.example.com. TXT x`}, "REFUSED"},
		"another zone":                      {[]string{"add _acme-challenge.example.net. TXT x"}, "NOTZONE"},
		"another type":                      {[]string{"add " + shop + " TXT x", "add " + shop + " A 192.0.2.1"}, "REFUSED"},
		"a long value":                      {[]string{"add " + shop + " TXT " + strings.Repeat("x", 256)}, "REFUSED"},
		"a prerequisite":                    {[]string{"require " + shop + " TXT"}, "NOTIMP"},
	} {
		if got := outcome(apply(wire(t, tc.lines...), before)); got != tc.want {
			t.Errorf("%s: got %s, want %s", name, got, tc.want)
		}
	}
}

func TestLimits(t *testing.T) {
	for limit, vary := range map[int]func(*challenge.Challenge){
		challenge.MaxPerName: func(c *challenge.Challenge) { c.Key = "theirs" },
		challenge.MaxPerKey:  func(c *challenge.Challenge) { c.Name = "elsewhere" },
		challenge.MaxPerZone: func(c *challenge.Challenge) { c.Key, c.Name = "theirs", "elsewhere" },
	} {
		full := make([]challenge.Challenge, limit)
		for i := range full {
			full[i] = stored("ours", fmt.Sprint(i), time.Minute)
			vary(&full[i])
		}
		add := wire(t, "add "+shop+" TXT new")
		if got := outcome(apply(add, full)); got != "REFUSED" {
			t.Errorf("challenge %d was not refused", limit+1)
		}
		full[0].Expires = now
		if after, err := apply(add, full); len(after) != limit {
			t.Errorf("with one of %d expired there are %d (error: %v)", limit, len(after), err)
		}
	}
}

func FuzzUpdate(f *testing.F) {
	f.Add(wire(f, "delete "+shop+" TXT", "add "+shop+` TXT "a\"b" "\000"`))
	f.Add(wire(f, "delete "+shop+" ANY", "delete "+shop+" TXT x", "add "+shop+` TXT ""`))
	f.Fuzz(func(t *testing.T, packed []byte) {
		theirs := stored("theirs", "other", time.Minute)
		after, err := apply(packed, []challenge.Challenge{theirs})
		if err != nil {
			return
		}
		if len(after) == 0 || after[0] != theirs {
			t.Fatalf("another key's challenge is gone from %v", after)
		}
		for _, c := range after {
			if target, err := record.ParseTarget(record.TXT, c.Value); err != nil || target.Value != c.Value ||
				!challenge.IsName(c.Name) || !c.Name.Within("shop.example.com") {
				t.Fatalf("%+v was stored (error: %v)", c, err)
			}
		}
	})
}
