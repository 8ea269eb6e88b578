package record

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
)

// A secondary that meets one of the records refused here gives up the whole transfer, so
// one tenant's typing error would freeze the zone for all.

// CheckPlacement returns why a DNAME, DS or NS set cannot be at its name in a zone.
func (s Set) CheckPlacement(zone Name) error {
	switch {
	case (s.Type == DNAME || s.Type == DS) && s.Name.IsWildcard():
		return fmt.Errorf("a wildcard cannot have a %s record; choose another name", s.Type)
	case s.Type == NS && s.Name.IsWildcard():
		return errors.New("a wildcard cannot be delegated; choose another name")
	case s.Type == DS && s.Name == zone:
		return errors.New("a zone's own DS records belong in its parent zone; publish them there")
	case s.Type == DNAME && len(s.Targets) > 1:
		return errors.New("a DNAME has only one target; choose one")
	}
	return nil
}

// CheckValue returns why DNS servers would not load a well-formed value. [ParseValue] refuses such
// values, but a zone may hold them from before it did.
func (t Type) CheckValue(target Target) error {
	if check := t.facts().check; check != nil {
		return check(target)
	}
	return nil
}

var caaTag = regexp.MustCompile(`^\d+ [A-Za-z0-9]+ "`)

// checkCAA follows RFC 8659, section 4.1.
func checkCAA(t Target) error {
	if !caaTag.MatchString(t.Value) {
		return errors.New("its tag can only be letters and digits, such as issue, issuewild or iodef")
	}
	return nil
}

// checkDS knows the digest types SHA-1, SHA-256, GOST and SHA-384.
func checkDS(t Target) error {
	return checkDigest(t, map[string]int{"1": 40, "2": 64, "3": 64, "4": 96})
}

// checkTLSA knows the matching types SHA-256 and SHA-512.
func checkTLSA(t Target) error { return checkDigest(t, map[string]int{"1": 64, "2": 128}) }

// checkDigest takes a value of three numbers and hexadecimal data, whose length follows from
// the third number.
func checkDigest(t Target, digits map[string]int) error {
	fields := strings.Fields(t.Value)
	if len(fields) < 4 {
		return errors.New("it has no data; give three numbers, and then hexadecimal digits")
	}
	if want, known := digits[fields[2]]; known && len(fields[3]) != want {
		return fmt.Errorf("its digest has %d hexadecimal digits, and one of type %s has %d; copy all of it", len(fields[3]), fields[2], want)
	}
	return nil
}

// checkNAPTR follows RFC 3403, section 4.1.
func checkNAPTR(t Target) error {
	texts := t.Texts()
	flags, rule := texts[0], texts[2]
	switch {
	case !naptrFlags.MatchString(flags):
		return errors.New("its flags can only be letters and digits")
	case rule == "":
		return nil
	case !strings.HasSuffix(t.Value, " ."):
		return errors.New(`it has both a regexp and a replacement; empty the one, or write "." for the other`)
	case !validRewrite(rule):
		return errors.New(`its regexp is not valid; write it as !pattern!replacement! with a POSIX extended pattern, and double each backslash`)
	}
	return nil
}

var (
	naptrFlags = regexp.MustCompile(`^[A-Za-z0-9]*$`)
	escape     = regexp.MustCompile(`\\.`)
	// bracket matches the bracket expressions that every implementation reads alike.
	bracket = regexp.MustCompile(`\[\^?(\[:[a-z]+:\]|\w-\w|[^][\\^\x00-])+-?\]`)
	// bound matches a repetition count below 100.
	bound = regexp.MustCompile(`\{[1-9]?[0-9](,([1-9]?[0-9])?)?\}`)
	// unportable matches what Go takes and BIND may not, once brackets are replaced by a
	// letter and bounds by a star: an empty alternative, a repeated repetition or anchor, and
	// any other bracket, brace or escape.
	unportable = regexp.MustCompile(`^$|(^|[(|])\||\|($|\))|[*+?^$][*+?]|[][{}\\]`)
)

// validRewrite reports whether text is a substitution expression (RFC 3402, section 3.2).
func validRewrite(text string) bool {
	delimiter := text[:1]
	if strings.Contains(`0123456789\i`, delimiter) || strings.ContainsFunc(text, func(c rune) bool { return c < ' ' }) {
		return false
	}
	// Every escape but a back reference stands for one literal character. A zero byte takes
	// its place, so that an escaped delimiter does not split the text.
	parts := strings.Split(escape.ReplaceAllStringFunc(text[1:], func(escaped string) string {
		if '0' <= escaped[1] && escaped[1] <= '9' {
			return escaped
		}
		return "\x00"
	}), delimiter)
	if len(parts) != 3 || parts[2] != "" && parts[2] != "i" {
		return false
	}
	pattern, err := regexp.CompilePOSIX(parts[0])
	outline := bound.ReplaceAllString(bracket.ReplaceAllString(parts[0], "x"), "*")
	if err != nil || unportable.MatchString(outline) {
		return false
	}
	for _, escaped := range escape.FindAllString(parts[1], -1) {
		if group := int(escaped[1]) - '0'; group == 0 || group > pattern.NumSubexp() {
			return false
		}
	}
	return true
}
