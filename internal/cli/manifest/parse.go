package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	yamlnode "go.yaml.in/yaml/v3"
	"sigs.k8s.io/yaml"
)

// document is one YAML document or JSON value of a file.
type document struct {
	file string
	// line is the one that the text starts on.
	line   int
	text   []byte
	isJSON bool
	// mayRepeatKeys is false for YAML that is known to give no key twice.
	mayRepeatKeys bool
	// tree is parsed only to find the line of a key.
	tree *yamlnode.Node
}

func (d *document) where() string { return fmt.Sprintf("%s:%d", d.file, d.line) }

// errorAt takes a line of the document, counted from 1.
func (d *document) errorAt(line int, message string) error {
	return fmt.Errorf("%s:%d: %s", d.file, d.line+line-1, message)
}

// split cuts a file at YAML's document markers, and drops what precedes a document's
// content. No scalar can have a marker at the start of a line.
func (l *loader) split(name string, r io.Reader) (documents []*document, _ error) {
	text, err := decodeText(name, r)
	if err != nil {
		return nil, err
	}
	if err := l.countSize(name, len(text)); err != nil {
		return nil, err
	}
	var open *document
	number := 0
	for line := range bytes.Lines(text) {
		number++
		// Files that were joined have a mark each.
		line = bytes.TrimPrefix(line, []byte(byteOrderMark))
		if isMarker(line) {
			open, line = nil, bytes.TrimLeft(line[3:], " \t")
		}
		if open == nil {
			if content := bytes.TrimSpace(line); len(content) == 0 || content[0] == '#' || line[0] == '%' {
				continue
			}
			if err := l.countDocuments(name, 1); err != nil {
				return nil, err
			}
			open = &document{file: name, line: number}
			documents = append(documents, open)
		}
		open.text = append(open.text, line...)
	}

	var values []*document
	for _, d := range documents {
		if values, err = l.appendValues(values, d); err != nil {
			return nil, err
		}
	}
	return values, nil
}

func isMarker(line []byte) bool {
	return (bytes.HasPrefix(line, []byte("---")) || bytes.HasPrefix(line, []byte("..."))) &&
		(len(line) == 3 || line[3] == ' ' || line[3] == '\t' || line[3] == '\n')
}

// appendValues appends the JSON values that a document starts with, one by one, and then
// the rest of it, which is taken for YAML.
func (l *loader) appendValues(values []*document, d *document) ([]*document, error) {
	rest, line := d.text, d.line
	for n := 0; bytes.HasPrefix(bytes.TrimLeft(rest, " \t\n"), []byte("{")); n++ {
		var value json.RawMessage
		decoder := json.NewDecoder(bytes.NewReader(rest))
		if decoder.Decode(&value) != nil {
			break
		}
		if err := l.countDocuments(d.file, min(n, 1)); err != nil {
			return nil, err
		}
		end := int(decoder.InputOffset())
		start := end - len(value)
		values = append(values, &document{file: d.file, line: line + lineEnds(rest[:start]), text: rest[start:end], isJSON: true, mayRepeatKeys: true})
		next := bytes.TrimLeft(rest[end:], " \t\n")
		rest, line = next, line+lineEnds(rest[:len(rest)-len(next)])
	}
	if len(rest) > 0 {
		values = append(values, &document{file: d.file, line: line, text: rest})
	}
	return values, nil
}

// toJSON lets the later of two equal keys count, as kubectl does.
func (l *loader) toJSON(d *document) ([]byte, error) {
	if err := checkEntries(d); err != nil || d.isJSON {
		return d.text, err
	}
	if bytes.IndexByte(d.text, '&') >= 0 && bytes.IndexByte(d.text, '*') >= 0 {
		var root yamlnode.Node
		if err := yamlnode.Unmarshal(d.text, &root); err != nil {
			return nil, d.syntaxError(err)
		}
		if err := l.countExpansion(d, &root); err != nil {
			return nil, err
		}
	}
	data, err := yaml.YAMLToJSONStrict(d.text)
	if err != nil {
		d.mayRepeatKeys = true
		data, err = yaml.YAMLToJSON(d.text)
	}
	if err != nil {
		return nil, d.syntaxError(err)
	}
	return data, nil
}

// checkEnd returns an error if text follows the document's first value. The YAML library stops
// there in silence: after a closing brace, or at a line that is indented less than the first.
func (d *document) checkEnd() error {
	// Neither can happen if the first line starts with a key, which spares most documents a second parse.
	if d.isJSON || unicode.IsLetter(rune(d.text[0])) {
		return nil
	}
	decoder := yamlnode.NewDecoder(bytes.NewReader(d.text))
	if decoder.Decode(new(yamlnode.Node)) == nil {
		if err := decoder.Decode(new(yamlnode.Node)); err != nil && !errors.Is(err, io.EOF) {
			return d.errorAt(1, `only the start of this document is read; indent no line less than this one, and put "---" between two objects`)
		}
	}
	return nil
}

// templateAction matches the start of an action of Go's templates, or of Jinja's, outside
// quotes and comments.
var templateAction = regexp.MustCompile(`(?m)^[^"'#\n]*\{[{%]`)

// commonMistakes come from pasting and from editors. The YAML library's own errors for them are obscure.
var commonMistakes = []struct {
	pattern *regexp.Regexp
	advice  string
}{
	{regexp.MustCompile(`\x00`), notUTF8},
	{regexp.MustCompile(`(?m)^(<<<<<<<|>>>>>>>) `), "resolve the merge conflict"},
	{regexp.MustCompile(`(?m)^ *\t+[\w-]`), "indent with spaces, not tabs"},
	{regexp.MustCompile(`(?m)^[\w -]*:?\x{A0}`), "replace the no-break space by a plain one"},
	{regexp.MustCompile("(?m)^```"), "remove the Markdown fence"},
	{regexp.MustCompile(`(?m)(: |- |\[|, )\*\.\w`), `a value cannot start with *; quote it, as in "*.example.com"`},
	{templateAction, "this is a template; render it first, as `helm template` does, and give the result"},
}

var (
	errorLine     = regexp.MustCompile(`line (\d+): (.*)`)
	unknownAnchor = regexp.MustCompile(`unknown anchor '(.*)' referenced`)
)

// syntaxError puts an error of the YAML library in the user's terms.
func (d *document) syntaxError(err error) error {
	lineAt := func(offset int) int { return 1 + lineEnds(d.text[:offset]) }
	for _, mistake := range commonMistakes {
		if at := mistake.pattern.FindIndex(d.text); at != nil {
			return d.errorAt(lineAt(at[0]), mistake.advice)
		}
	}
	if strings.HasSuffix(d.file, ".json") {
		if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(d.text, new(json.RawMessage))); ok {
			return d.errorAt(lineAt(max(0, int(syntax.Offset)-1)), syntax.Error()+"; check the commas, quotes and brackets")
		}
	}
	message := strings.TrimPrefix(err.Error(), "yaml: ")
	if m := unknownAnchor.FindStringSubmatch(message); m != nil {
		return d.errorAt(lineAt(max(0, bytes.Index(d.text, []byte("*"+m[1])))),
			fmt.Sprintf("*%.100s refers to no anchor; define it earlier in the same document, or quote the value", m[1]))
	}
	// The library has the line only in its text, and counts from the document's start.
	line := 1
	if m := errorLine.FindStringSubmatch(message); m != nil {
		line, _ = strconv.Atoi(m[1]) // The pattern has matched a line's number.
		message = m[2]
	} else if strings.Contains(message, "map key") {
		message = "a key is a list, a map or null"
	} else if strings.HasPrefix(message, "json: unsupported value") {
		message = "a value is .inf or .nan"
	}
	return d.errorAt(line, fmt.Sprintf("%.200s; check the indentation, colons and quotes on this line and the next", message))
}
