package record

import (
	"strings"
	"testing"
)

func TestParseName(t *testing.T) {
	longest := strings.Repeat(strings.Repeat("a", 63)+".", 3) + strings.Repeat("a", 61)
	for text, want := range map[string]Name{
		"web.example.com":            "web.example.com",
		"App.Example.COM.":           "app.example.com",
		"a.bücher.example":           "a.xn--bcher-kva.example",
		"a.BÜCHER.example":           "a.xn--bcher-kva.example",
		"a.XN--BCHER-KVA.example":    "a.xn--bcher-kva.example",
		"faß.example":                "xn--fa-hia.example",
		"ｗｅｂ。example。com。":           "web.example.com",
		"\ufeffweb.example.com":      "web.example.com",
		"*.apps.example.com":         "*.apps.example.com",
		"*.bücher.example":           "*.xn--bcher-kva.example",
		"_sip._TCP.example.com":      "_sip._tcp.example.com",
		"my_app.example.com":         "my_app.example.com",
		"r3--cache.example.com":      "r3--cache.example.com",
		"zookeeper-headless.single.": "zookeeper-headless.single",
		longest + ".":                Name(longest),
	} {
		if got, err := ParseName(text); got != want || err != nil {
			t.Errorf("ParseName(%q) = %q, %v; want %q", text, got, err, want)
		}
	}

	for text, want := range map[string]string{
		"":                                       "empty label",
		".":                                      "empty label",
		".a.example.com":                         "empty label",
		"a..example.com":                         "empty label",
		"a.example.com..":                        "empty label",
		"https://web.example.com":                "URL",
		"web.example.com:8080":                   "port",
		"web.example.com/path":                   `'/'`,
		`"web.example.com"`:                      `'"'`,
		`a\.b.example.com`:                       `'\\'`,
		"web\x1b[2J.example.com":                 `'\x1b'`,
		"\xff.example.com":                       "UTF-8",
		"-web.example.com":                       "hyphen",
		"*":                                      "first label",
		"a.*.example.com":                        "first label",
		"web*.example.com":                       "first label",
		"xn--a.example.com":                      "international",
		strings.Repeat("a", 64) + ".example.com": "label of 64 bytes",
		longest + "a":                            "longer than 253",
		strings.Repeat("ü", 100_000):             "longer than 253",
	} {
		if got, err := ParseName(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("ParseName(%.70q) = %q, %v; want an error about %s", text, got, err, want)
		}
	}
}

func FuzzParseName(f *testing.F) {
	for _, seed := range []string{"Web.Example.com.", "*.bücher.example", "_a._b.c", "xn--bcher-kva.example"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		name, err := ParseName(text)
		if err != nil {
			return
		}
		if again, err := ParseName(string(name)); again != name || StoredName(name.FQDN()) != name {
			t.Errorf("%q gives %q, which is not canonical: it gives %q, %v", text, name, again, err)
		}
	})
}

func TestWithinKeepsToLabelBoundaries(t *testing.T) {
	for name, want := range map[Name]bool{
		"example.com": true, "a.b.example.com": true, "myexample.com": false, "com": false, `a\.example.com`: false,
	} {
		if got := name.Within("example.com"); got != want {
			t.Errorf("%q within example.com: %t", name, got)
		}
	}
}

func TestSubject(t *testing.T) {
	for _, test := range []struct{ name, zone, want Name }{
		{"shop.example.com", "example.com", "shop.example.com"},
		{"my_app.example.com", "example.com", "my_app.example.com"},
		{"_acme-challenge.shop.example.com", "example.com", "shop.example.com"},
		{"s1._domainkey.shop.example.com", "example.com", "shop.example.com"},
		{"_sip._tcp.example.com", "example.com", "example.com"},
		{"dc._msdcs.example.com", "_msdcs.example.com", "dc._msdcs.example.com"},
	} {
		if got := test.name.Base(test.zone); got != test.want {
			t.Errorf("the subject of %s in %s is %s, want %s", test.name, test.zone, got, test.want)
		}
	}
}
