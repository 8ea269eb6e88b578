package marker

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// maxString is the most bytes in one string of a TXT record.
const maxString = 255

// quote returns the value of a TXT record that holds text, spelled as
// record.ParseTarget would.
func quote(text string) string {
	var value strings.Builder
	for part := range slices.Chunk([]byte(text), maxString) {
		value.WriteString(` "`)
		for _, c := range part {
			switch {
			case c == '"', c == '\\':
				value.Write([]byte{'\\', c})
			case c < ' ', c > '~':
				fmt.Fprintf(&value, `\%03d`, c)
			default:
				value.WriteByte(c)
			}
		}
		value.WriteByte('"')
	}
	return strings.TrimPrefix(value.String(), " ")
}

// unquote returns the strings in the value of a TXT record.
func unquote(value string) (parts []string) {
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
