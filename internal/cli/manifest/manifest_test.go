package manifest

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	corev1 "k8s.io/api/core/v1"
)

const (
	a     = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n"
	b     = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: bü\n"
	aJSON = `{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}}`
)

// describe lists where each object is and its name, or else gives the error.
func describe(r io.Reader) string {
	objects, err := Read("f", r)
	if err != nil {
		return err.Error()
	}
	var found []string
	for _, o := range objects {
		decoded, err := Decode[corev1.ConfigMap](o)
		if err != nil {
			return err.Error()
		}
		found = append(found, o.Where+" "+decoded.Name)
	}
	return fmt.Sprint(found)
}

func TestRead(t *testing.T) {
	const two = a + "---\n" + b
	utf16 := func(order unicode.Endianness, mark unicode.BOMPolicy) string {
		text, err := unicode.UTF16(order, mark).NewEncoder().String(strings.ReplaceAll(two, "\n", "\r\n"))
		if err != nil {
			t.Fatal(err)
		}
		return text
	}
	for name, test := range map[string]struct{ text, want string }{
		"documents":          {two, "[f:1 a f:5 bü]"},
		"nothing":            {"", "[]"},
		"empty documents":    {"%YAML 1.1\n---\n# none\n--- # a\n\n" + a + "...\n" + b + "---\nnull\n---", "[f:6 a f:10 bü]"},
		"content on marker":  {"--- {apiVersion: v1, kind: ConfigMap, metadata: {name: a}}", "[f:1 a]"},
		"marker in a scalar": {a + "data:\n  x: |\n    ---\n    y\n", "[f:1 a]"},
		"CRLF":               {strings.ReplaceAll(two, "\n", "\r\n"), "[f:1 a f:5 bü]"},
		"CR":                 {strings.ReplaceAll(two, "\n", "\r"), "[f:1 a f:5 bü]"},
		"byte order marks":   {"\uFEFF" + a + "\uFEFF---\n" + b, "[f:1 a f:5 bü]"},
		"UTF-16LE":           {utf16(unicode.LittleEndian, unicode.UseBOM), "[f:1 a f:5 bü]"},
		"UTF-16BE":           {utf16(unicode.BigEndian, unicode.UseBOM), "[f:1 a f:5 bü]"},
		"JSON":               {"\n" + strings.ReplaceAll(aJSON, " ", "\n\t") + "\n# done", "[f:2 a]"},
		"JSON stream":        {aJSON + "\n\n" + aJSON + aJSON, "[f:1 a f:3 a f:3 a]"},
		"List":               {"apiVersion: v1\nkind: List\nitems:\n- " + aJSON + "\n- " + aJSON, "[f:1: item 1 a f:1: item 2 a]"},
		"empty List":         {"apiVersion: v1\nkind: List\nitems:\n", "[]"},
		"typed List":         {"apiVersion: v1\nkind: ConfigMapList\nitems: [{metadata: {name: a}}]", "[f:1: item 1 a]"},

		"tab":            {two + "\tx: y\n", "f:9: indent with spaces"},
		"no-break space": {"apiVersion:\u00a0v1\nkind: ConfigMap\n", "f:1: replace the no-break space"},
		"Markdown":       {"```yaml\n" + a + "```\n", "f:1: remove the Markdown fence"},
		"bad indent":     {two + " x: y\n", "f:8: did not find expected key"},
		"repeated key":   {two + "kind: Secret\n", `f:9: key "kind" already set`},
		"no kind":        {a + "---\nname: x\n", "f:5: this is not a Kubernetes object"},
		"text":           {"hello", "f:1: this is not a Kubernetes object"},
		"bad item":       {"apiVersion: v1\nkind: List\nitems: [{a: b}]", "f:1: item 1: this is not a Kubernetes object"},
		"unknown field":  {two + "  nmae: x\n", `f:5: ConfigMap: unknown field "metadata.nmae"`},
		"wrong type":     {two + "data: 3\n", "f:5: ConfigMap: json: cannot unmarshal number"},
		"cut JSON":       {aJSON + "\n" + aJSON[:20], "f:2: unexpected EOF"},
		"Latin-1":        {"\uFEFF" + a + "# caf\xe9\n", "f:4: this is not UTF-8"},
		"unmarked UTF16": {utf16(unicode.LittleEndian, unicode.IgnoreBOM), "f:1: this is not UTF-8"},
		"deep Lists":     {strings.Repeat(`{"apiVersion":"v1","kind":"List","items":[`, 5) + strings.Repeat("]}", 5), "f:1: item 1: item 1: item 1: item 1: items must"},
	} {
		if got := describe(strings.NewReader(test.text)); !strings.HasPrefix(got, test.want) {
			t.Errorf("%s: got %s, want %s", name, got, test.want)
		}
	}
}

type endless struct{}

func (endless) Read(p []byte) (int, error) { return len(p), nil }

func TestSizeLimit(t *testing.T) {
	if got := describe(endless{}); got != "f is larger than 64 MiB; split it" {
		t.Errorf("got %s", got)
	}
}
