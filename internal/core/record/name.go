// Package record has the values that all other packages share: names, record
// sets, their owners, and changes to them.
//
// Values are parsed once, here, into a single canonical spelling, so that two
// of them mean the same exactly when they are equal. They are never modified
// afterwards and may be shared freely.
package record

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/miekg/dns"
	"golang.org/x/net/idna"
)

// The limits of RFC 1035, for a name written without its final dot.
const (
	MaxLabelLength = 63
	MaxNameLength  = 253
)

// Name is an absolute domain name in lower-case ASCII, without the final dot.
// The empty Name is the root.
type Name string

// lookup is IDNA's lookup profile, except that it leaves underscores and wildcards
// to checkLabel.
var lookup = idna.New(idna.MapForLookup(), idna.BidiRule(), idna.StrictDomainName(false), idna.CheckHyphens(false))

// ParseName reads a name as a person types it: in any letter case, with or
// without the final dot, in Unicode or in A-labels.
func ParseName(text string) (Name, error) {
	switch {
	case len(text) > utf8.UTFMax*MaxNameLength:
		return "", fmt.Errorf("it is longer than %d bytes", MaxNameLength)
	case strings.Contains(text, "://"):
		return "", errors.New("it is a URL; give only the host name")
	case strings.Contains(text, ":"):
		return "", errors.New(`it contains ":"; give only the host name, with no port`)
	case !utf8.ValidString(text):
		return "", errors.New("it is not valid UTF-8")
	}
	ascii, err := toASCII(text)
	if err != nil {
		return "", errors.New("it is not a valid international domain name")
	}
	ascii = strings.TrimSuffix(ascii, ".")
	if len(ascii) > MaxNameLength {
		return "", fmt.Errorf("it is longer than %d bytes", MaxNameLength)
	}
	reverse := strings.HasSuffix(ascii, ".in-addr.arpa")
	for label := range strings.SplitSeq(strings.TrimPrefix(ascii, "*."), ".") {
		if err := checkLabel(label, reverse); err != nil {
			return "", err
		}
	}
	return Name(ascii), nil
}

// toASCII spares the usual name IDNA's tables, which would leave it as it is.
func toASCII(text string) (string, error) {
	if strings.Contains(text, "xn--") || strings.ContainsFunc(text, func(c rune) bool { return c >= utf8.RuneSelf || 'A' <= c && c <= 'Z' }) {
		return lookup.ToASCII(text)
	}
	return text, nil
}

// checkLabel allows a slash inside the labels of a reverse name, as in 0/25.2.0.192.in-addr.arpa
// (RFC 2317).
func checkLabel(label string, reverse bool) error {
	switch {
	case label == "":
		return errors.New("it has an empty label; remove the extra dot")
	case len(label) > MaxLabelLength:
		return fmt.Errorf("it has a label of %d bytes; the limit is %d", len(label), MaxLabelLength)
	case label[0] == '-' || label[len(label)-1] == '-':
		return fmt.Errorf("its label %q starts or ends with a hyphen", label)
	}
	for i, c := range label {
		switch {
		case 'a' <= c && c <= 'z', '0' <= c && c <= '9', c == '-', c == '_':
		case c == '/' && reverse && 0 < i && i < len(label)-1:
		case c == '*':
			return errors.New(`"*" can only be the whole first label`)
		default:
			return fmt.Errorf("it contains %q; use letters, digits, hyphens and underscores", c)
		}
	}
	return nil
}

// StoredName is the Name of something a backend or a query spelled in zone
// file syntax. It refuses nothing, because other people's names need not be
// valid; their escapes are kept.
func StoredName(text string) Name {
	return Name(strings.TrimSuffix(dns.CanonicalName(text), "."))
}

// FQDN returns the name with its final dot.
func (n Name) FQDN() string { return string(n) + "." }

// Cut splits off the first label.
func (n Name) Cut() (label string, parent Name) {
	for i := 0; i < len(n); i++ {
		switch n[i] {
		case '\\':
			i++
		case '.':
			return string(n[:i]), n[i+1:]
		}
	}
	return string(n), ""
}

// Parent returns the name without its first label.
func (n Name) Parent() Name {
	_, parent := n.Cut()
	return parent
}

// Within reports whether n is domain or lies below it.
func (n Name) Within(domain Name) bool {
	for len(n) > len(domain) {
		n = n.Parent()
	}
	return n == domain
}

// IsWildcard reports whether the first label is "*".
func (n Name) IsWildcard() bool { return strings.HasPrefix(string(n), "*.") }

// Base returns the base name of an underscore name within zone, which is the name that
// its records describe: shop.example.com for s1._domainkey.shop.example.com. Any other
// name is its own base name.
func (n Name) Base(zone Name) Name {
	base := n
	for len(n) > len(zone) {
		underscore := n[0] == '_'
		if n = n.Parent(); underscore {
			base = n
		}
	}
	return base
}
