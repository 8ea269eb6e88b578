package zonefile

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/zonesmith/zonesmith/internal/core/record"
)

// header is the fields between a record's name and its data.
type header struct {
	ttl   ttl
	class string
	typ   record.Type
	aged  bool
}

var (
	classWord = regexp.MustCompile(`^(IN|CH|CHAOS|HS|HESIOD|ANY|NONE|AWS|CLASS\d+)$`)
	// ageWord is the time stamp that Windows gives a record that a host has registered.
	ageWord = regexp.MustCompile(`^\[(AGE|AGING):\d+\]$`)
)

// parseHeader also returns the fields of the data.
func parseHeader(fields []field) (header, []field, error) {
	h := header{ttl: noTTL}
	for i, f := range fields {
		word := strings.ToUpper(f.text)
		typ, isType := parseType(word)
		seconds, isTTL := parseTTL(word)
		switch {
		case isType && !f.quoted:
			h.typ = typ
			return h, fields[i+1:], nil
		case isTTL && h.ttl == noTTL:
			h.ttl = seconds
		case h.class == "" && classWord.MatchString(word):
			h.class = word
		case ageWord.MatchString(word):
			h.aged = true
		default:
			return h, nil, fmt.Errorf("%.40q is not a TTL, a class or a type", f.text)
		}
	}
	return h, nil, errors.New("it has no type")
}
