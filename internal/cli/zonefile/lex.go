package zonefile

import (
	"errors"
	"fmt"
	"strings"
)

const byteOrderMark = "\uFEFF"

// entry is a record or a directive. Parentheses let it span lines.
type entry struct {
	line int
	// indented says that the entry has no name, and takes that of the one before.
	indented bool
	fields   []field
	// comment is the text after the last semicolon that starts one.
	comment    string
	hasComment bool
	// fault is set if the fields could not all be told apart.
	fault error
}

// field keeps its escapes, but not its quotes.
type field struct {
	text   string
	quoted bool
}

// joinFields spells fields as a line has them.
func joinFields(fields []field) string {
	var text strings.Builder
	for i, f := range fields {
		// A parameter of a service binding, such as alpn="h2", is two fields with no blank.
		if i > 0 && (!f.quoted || fields[i-1].quoted || !strings.HasSuffix(fields[i-1].text, "=")) {
			text.WriteByte(' ')
		}
		if f.quoted {
			text.WriteString(`"` + f.text + `"`)
		} else {
			text.WriteString(f.text)
		}
	}
	return text.String()
}

// lexer cuts a text into entries.
type lexer struct {
	rest string
	line int
}

func newLexer(text string) *lexer { return &lexer{rest: text, line: 1} }

// next passes over lines that have no fields, and returns an entry with none at the end of
// the text. After an error it cannot be told where the next entry begins.
func (l *lexer) next() (e entry, err error) {
	for err == nil && len(e.fields) == 0 && l.rest != "" {
		e, err = l.readEntry()
	}
	return e, err
}

func (l *lexer) readEntry() (entry, error) {
	// Files that were joined have a byte order mark each.
	l.rest = strings.TrimPrefix(strings.TrimPrefix(l.rest, byteOrderMark), hiddenPrefix)
	e := entry{line: l.line, indented: l.rest != "" && (l.rest[0] == ' ' || l.rest[0] == '\t')}
	depth, size := 0, 0
	for l.rest != "" {
		length := 1
		switch l.rest[0] {
		case ' ', '\t', '\r':
		case '\n':
			l.line++
			if depth == 0 {
				l.rest = l.rest[1:]
				return e, nil
			}
		case ';':
			comment, _, _ := strings.Cut(l.rest[1:], "\n")
			e.comment, e.hasComment = strings.TrimSpace(comment), true
			length += len(comment)
		case '(':
			depth++
		case ')':
			if depth--; depth < 0 {
				return e, errors.New(`a ")" has no "(" before it; remove it, or put the text in quotes`)
			}
		case '"':
			length += fieldLength(l.rest[1:], "\"\n")
			e.fields = append(e.fields, field{text: l.rest[1:length], quoted: true})
			size += length
			l.line += strings.Count(l.rest[:length], "\n")
			switch {
			case strings.HasPrefix(l.rest[length:], `"`):
				length++
			case depth > 0:
				return e, errors.New("a quote is not closed on its line; close it")
			default:
				e.fault = errors.New("a quote is not closed on its line; close it")
			}
		default:
			length = fieldLength(l.rest, " \t\r\n;()\"")
			e.fields = append(e.fields, field{text: l.rest[:length]})
			size += length + 1
			l.line += strings.Count(l.rest[:length], "\n")
		}
		if l.rest = l.rest[length:]; len(e.fields) > 0 && size+len(e.comment) > maxEntryBytes {
			return e, fmt.Errorf("the record is longer than %d KiB, which no DNS message can hold; remove it", maxEntryBytes>>10)
		}
	}
	if depth > 0 {
		return e, errors.New(`a "(" is never closed; add the ")"`)
	}
	return e, nil
}

// fieldLength returns the number of bytes before the first of ends that is not escaped.
func fieldLength(text, ends string) int {
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && (!strings.HasPrefix(text[i+1:], "\n") || ends[0] == '"'):
			// Only between quotes can a line end be escaped.
			i++
		case strings.IndexByte(ends, c) >= 0:
			return i
		}
	}
	return len(text)
}
