package record

import "testing"

func TestListedValuesAreNeverLost(t *testing.T) {
	for _, c := range []struct {
		typ        Type
		text, want string
	}{
		{CNAME, "LB.example.net", "lb.example.net."},
		{TXT, `v=spf1 -all; x`, `"v=spf1 -all; x"`},
		{TXT, `"a" "b"`, `"a" "b"`},
		{TXT, `"a" said b`, `"\"a\" said b"`},
		{TXT, "", `""`},
		{A, "lb.example.net", `"lb.example.net"`},
		{"URL301", "two\nlines", `"two\010lines"`},
	} {
		if got := LooseTarget(c.typ, c.text).Value; got != c.want {
			t.Errorf("%s %q reads as %s, want %s", c.typ, c.text, got, c.want)
		}
	}
}

func TestTheRootKeepsItsDot(t *testing.T) {
	for value, want := range map[string]string{"10 mx.example.net.": "10 mx.example.net", "0 .": "0 .", ".": "."} {
		if got := Undotted(value); got != want {
			t.Errorf("Undotted(%q) = %q, want %q", value, got, want)
		}
	}
}
