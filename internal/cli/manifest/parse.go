package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"sigs.k8s.io/yaml"
)

// document is a part of a file, and the line that it starts on.
type document struct {
	line int
	data []byte
}

type fault struct {
	line    int
	message string
}

// parse returns a file's documents in JSON.
func parse(text []byte) ([]document, *fault) {
	var documents []document
	for _, d := range split(text) {
		values, bad := d.values()
		if bad != nil {
			return nil, bad
		}
		documents = append(documents, values...)
	}
	return documents, nil
}

var (
	lineEnd       = regexp.MustCompile(`\r\n?`)
	byteOrderMark = []byte("\uFEFF")
)

func toUTF8(data []byte) ([]byte, *fault) {
	// A mark of UTF-8 is left for later: the decoder would mend bad bytes silently.
	text := data
	if !bytes.HasPrefix(data, byteOrderMark) {
		var err error
		if text, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data); err != nil {
			return nil, &fault{1, err.Error()}
		}
	}
	if bytes.IndexByte(text, '\r') >= 0 {
		text = lineEnd.ReplaceAll(text, []byte("\n"))
	}
	number := 0
	for line := range bytes.Lines(text) {
		if number++; !utf8.Valid(line) || bytes.IndexByte(line, 0) >= 0 {
			return nil, &fault{number, "this is not UTF-8, nor UTF-16 with a byte order mark; save the file as UTF-8"}
		}
	}
	return text, nil
}

// split cuts a text at YAML's document markers, and drops what precedes a
// document's content. No scalar can have a marker at the start of a line.
func split(text []byte) []document {
	var documents []document
	number, open := 0, false
	for line := range bytes.Lines(text) {
		number++
		// Files that were joined have a mark each.
		line = bytes.TrimPrefix(line, byteOrderMark)
		if isMarker(line) {
			open, line = false, bytes.TrimLeft(line[3:], " \t")
		}
		if !open {
			if content := bytes.TrimSpace(line); len(content) == 0 || content[0] == '#' || line[0] == '%' {
				continue
			}
			open, documents = true, append(documents, document{line: number})
		}
		d := &documents[len(documents)-1]
		d.data = append(d.data, line...)
	}
	return documents
}

func isMarker(line []byte) bool {
	return (bytes.HasPrefix(line, []byte("---")) || bytes.HasPrefix(line, []byte("..."))) &&
		(len(line) == 3 || line[3] == ' ' || line[3] == '\t' || line[3] == '\n')
}

// values returns one value for YAML. JSON may have several, one after another.
func (d document) values() ([]document, *fault) {
	if !bytes.HasPrefix(bytes.TrimSpace(d.data), []byte("{")) {
		return d.yaml()
	}
	var values []document
	decoder, line, counted := json.NewDecoder(bytes.NewReader(d.data)), d.line, 0
	lineAt := func(offset int) int {
		line, counted = line+bytes.Count(d.data[counted:offset], []byte("\n")), offset
		return line
	}
	for {
		var value json.RawMessage
		err := decoder.Decode(&value)
		end := int(decoder.InputOffset())
		switch {
		case err == nil:
			values = append(values, document{lineAt(end - len(value)), value})
		case errors.Is(err, io.EOF), len(values) > 0 && len(split(d.data[end:])) == 0:
			return values, nil
		case len(values) == 0:
			return d.yaml() // YAML can be in braces too.
		default:
			return nil, &fault{lineAt(len(d.data) - len(bytes.TrimLeft(d.data[end:], " \t\n"))), err.Error()}
		}
	}
}

var yamlFault = regexp.MustCompile(`line (\d+): (.*)`)

// slips are what pasting and editors leave, and the library has obscure words for.
var slips = []struct {
	pattern *regexp.Regexp
	advice  string
}{
	{regexp.MustCompile(`(?m)^\t+[\w-]`), "indent with spaces, not tabs"},
	{regexp.MustCompile(`(?m)^[\w -]*:?\x{A0}`), "replace the no-break space by a plain one"},
	{regexp.MustCompile("(?m)^```"), "remove the Markdown fence"},
}

func (d document) yaml() ([]document, *fault) {
	value, err := yaml.YAMLToJSONStrict(d.data)
	if err == nil {
		return []document{{d.line, value}}, nil
	}
	for _, slip := range slips {
		if at := slip.pattern.FindIndex(d.data); at != nil {
			return nil, &fault{d.line + bytes.Count(d.data[:at[0]], []byte("\n")), fmt.Sprintf("%s (%v)", slip.advice, err)}
		}
	}
	// The library has the line only in its text, and counts from the document's start.
	if m := yamlFault.FindStringSubmatch(err.Error()); m != nil {
		if line, err := strconv.Atoi(m[1]); err == nil {
			return nil, &fault{d.line + line - 1, m[2]}
		}
	}
	return nil, &fault{d.line, err.Error()}
}
