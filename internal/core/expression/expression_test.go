package expression

import (
	"fmt"
	"strings"
	"testing"
)

func TestTexts(t *testing.T) {
	object := Object{"spec": map[string]any{"hosts": []any{"a", " b ", ""}, "port": int64(80), "many": make([]any, 1000)}}
	for text, want := range map[string]string{
		``:                  "[]",
		`object.spec.hosts`: "[a b]",
		`[object.spec.?host, [object.spec.hosts], null]`: "[a b]",
		`object.spec.host`:   "no such key: host",
		`object.spec.port`:   "it gives int, and must give a text",
		`1 + 1`:              "it gives int, and must give a text",
		`object.spec.hosts[`: "1:19: Syntax error",
		`secrets`:            "undeclared reference",
		`object.spec.many.map(a, object.spec.many.map(b, 'x'))`: "it passes the cost limit",
	} {
		compiled, err := CompileTexts(text)
		var texts []string
		if err == nil {
			texts, err = compiled.Of(object)
		}
		if got := fmt.Sprint(texts, err); !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestAConditionMustGiveTrueOrFalse(t *testing.T) {
	condition, err := CompileCondition(`object.on`)
	if err != nil {
		t.Fatal(err)
	}
	if holds, err := condition.Holds(Object{"on": true}); !holds || err != nil {
		t.Errorf("got %t, %v", holds, err)
	}
	if _, err := condition.Holds(Object{"on": "yes"}); err == nil {
		t.Error("a text was taken for true or false")
	}
}

func TestTraefikHosts(t *testing.T) {
	for rule, want := range map[string]string{
		"Host(`a`) || Host(\"b\") && PathPrefix(`/c`)": "[a b]",
		"Host(`a`, `b`)":                   "[a b]",
		"HostSNI(`*`) || HostRegexp(`.+`)": "[]",
		"Host(`a`) && !Host(`b`)":          "[a]",
		"!(Host(`a`) || !HostHeader(`b`))": "[b]",
		"Header(`X-Was`, `Host(a)`)":       "[]",
		"Host(`a`) ||\n  Host(`b`)":        "[a b]",
		"Host(`a`)\n  || Host(`b`)":        "cannot be read",
		"Host(a)":                          "back quotes",
		"Host(`a`) + Host(`b`)":            "with the operators",
		strings.Repeat("(", maxRule+1):     "longer than",
	} {
		if hosts, err := traefikHosts(rule); !strings.Contains(fmt.Sprint(hosts, err), want) {
			t.Errorf("%.50q: got %v, %v, want %s", rule, hosts, err, want)
		}
	}
}
