package record

import (
	"fmt"
	"strconv"
	"strings"
)

// maxString is the most bytes in one string of a TXT record.
const maxString = 255

// TextTarget returns the TXT record that holds these strings. One that is too long
// is split.
func TextTarget(texts ...string) Target {
	var parts []string
	for _, text := range texts {
		for ; len(text) > maxString; text = text[maxString:] {
			parts = append(parts, quote(text[:maxString]))
		}
		parts = append(parts, quote(text))
	}
	return Target{Value: strings.Join(parts, " ")}
}

// quote spells one string as ParseTarget would.
func quote(text string) string {
	var value strings.Builder
	value.Grow(len(text))
	for _, c := range []byte(text) {
		switch {
		case c == '"', c == '\\':
			value.Write([]byte{'\\', c})
		case c < ' ', c > '~':
			fmt.Fprintf(&value, `\%03d`, c)
		default:
			value.WriteByte(c)
		}
	}
	return `"` + value.String() + `"`
}

// Texts returns what stands between quotes in the value: the strings of a TXT record.
func (t Target) Texts() (parts []string) {
	value := t.Value
	if last := len(value) - 1; last > 0 && value[0] == '"' && value[last] == '"' && !strings.ContainsAny(value[1:last], `"\`) {
		// Most values are one plain string, and a zone's markers are kept: this shares its bytes.
		return []string{value[1:last]}
	}
	part, inside := make([]byte, 0, len(value)), false
	for i := 0; i < len(value); i++ {
		switch c := value[i]; {
		case c == '"':
			if inside {
				parts, part = append(parts, string(part)), part[:0]
			}
			inside = !inside
		case !inside:
		case c == '\\' && i+1 < len(value):
			if n, err := strconv.ParseUint(value[i+1:min(i+4, len(value))], 10, 8); err == nil {
				part, i = append(part, byte(n)), i+3
			} else {
				part, i = append(part, value[i+1]), i+1
			}
		default:
			part = append(part, c)
		}
	}
	return parts
}
