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
		"Latin-1 comment":    {a + "# caf\xe9\n", "[f:1 a]"},
		"repeated key":       {b + "  name: a\n", "[f:1 a]"},
		"repeated JSON key":  {`{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}, "metadata": {}}`, "[f:1 ]"},
		"merged anchor":      {a + "data: &d {a: b}\nbinaryData: {<<: *d, a: Yg==}\n", "[f:1 a]"},
		"empty List":         {"apiVersion: v1\nkind: List\nitems:\n", "[]"},
		"typed List":         {"apiVersion: v1\nkind: ConfigMapList\nitems: [{metadata: {name: a}}]", "[f:1: item 1 a]"},

		"tab":              {two + "\tx: y\n", "f:9: indent with spaces"},
		"no-break space":   {"apiVersion:\u00a0v1\nkind: ConfigMap\n", "f:1: replace the no-break space"},
		"Markdown":         {"```yaml\n" + a + "```\n", "f:1: remove the Markdown fence"},
		"bad indent":       {two + " x: y\n", "f:8: did not find expected key"},
		"merge conflict":   {two + "<<<<<<< HEAD\n  x: y\n=======\n", "f:9: resolve the merge conflict"},
		"bare wildcard":    {two + "data:\n  host: *.example.com\n", "f:10: a value cannot start with *; quote it"},
		"no anchor":        {two + "data:\n  host: *host\n", "f:10: *host refers to no anchor"},
		"template":         {two + "data:\n  host: {{ .Values.host }}\n", "f:10: this is a template; render it first"},
		"no kind":          {a + "---\nname: x\n", "f:5: this is not a Kubernetes object"},
		"text":             {"hello", "f:1: this is not a Kubernetes object"},
		"bad item":         {"apiVersion: v1\nkind: List\nitems: [{a: b}]", "f:1: item 1: this is not a Kubernetes object"},
		"unknown field":    {two + "  nmae: x\n", `f:9: ConfigMap: unknown field "metadata.nmae"; did you mean "name"?`},
		"wrong type":       {two + "data: 3\n", "f:9: ConfigMap: data is the number 3; write a map"},
		"bare number":      {two + "  annotations:\n    a: b\n    zonesmith.dev/ttl: 60\n", "f:11: ConfigMap: metadata.annotations[zonesmith.dev/ttl] is read as the number 60, and must be text; quote it"},
		"bare yes":         {two + "data:\n  a: yes\n", "f:10: ConfigMap: data.a is read as the boolean true, and must be text; quote it"},
		"list for text":    {two + "data:\n  a:\n  - b\n", "f:10: ConfigMap: data.a is a list, and must be text"},
		"text for list":    {two + "  finalizers: x\n", `f:9: ConfigMap: metadata.finalizers is the text "x"; write a list`},
		"quoted boolean":   {two + "immutable: 'true'\n", `f:9: ConfigMap: immutable is the text "true"; write true or false, without quotes`},
		"bad time":         {two + "  creationTimestamp: today\n", `f:9: ConfigMap: metadata.creationTimestamp is the text "today"; write a time`},
		"in a list's item": {two + "  finalizers:\n  - a\n  - 2\n", "f:11: ConfigMap: metadata.finalizers[1] is read as the number 2"},
		"in a List":        {"apiVersion: v1\nkind: ConfigMapList\nitems:\n- metadata: {name: a}\n- metadata:\n    name: 1\n", "f:6: ConfigMap: metadata.name is read as the number 1"},
		"in JSON":          {aJSON + "\n{\"apiVersion\": \"v1\", \"kind\": \"ConfigMap\",\n\t\"data\": {\n\t\t\"a\": 1}}", "f:4: ConfigMap: data.a is read as the number 1"},
		"cut JSON":         {aJSON + "\n" + aJSON[:20], "f:2: "},
		"unmarked UTF16":   {utf16(unicode.LittleEndian, unicode.IgnoreBOM), "f:1: this is not UTF-8"},
		"deep Lists":       {strings.Repeat(`{"apiVersion":"v1","kind":"List","items":[`, 5) + strings.Repeat("]}", 5), "f:1: item 1: item 1: item 1: item 1: items must"},
	} {
		if got := describe(strings.NewReader(test.text)); !strings.HasPrefix(got, test.want) {
			t.Errorf("%s: got %s, want %s", name, got, test.want)
		}
	}
}

func TestReadTextRefusesOtherEncodings(t *testing.T) {
	for _, text := range []string{"a\ncaf\xe9\n", "\uFEFFa\ncaf\xe9\n", "a\nb\x00"} {
		if _, err := ReadText("f", strings.NewReader(text)); err == nil || !strings.HasPrefix(err.Error(), "f:2: this is not UTF-8") {
			t.Errorf("%q: got %v", text, err)
		}
	}
}

func TestPatterns(t *testing.T) {
	const path = "apps/shop/test/values-prod.yaml"
	for text, want := range map[string]bool{
		"test": true, "test/": true, "./apps/shop": true, "values*.yaml": true, "shop/*": true, "apps/**/*.yaml": true, "**/test/**": true,
		"tes": false, "apps/test": false, "*.json": false, "/apps": false,
	} {
		if pattern, err := ParsePattern(text); err != nil || pattern.matches(path) != want {
			t.Errorf("%s: want %t, and the error is %v", text, want, err)
		}
	}
}
