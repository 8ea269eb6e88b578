package marker

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/zonesmith/zonesmith/internal/core/record"
)

// typeTemplate in an affix stands for the record's type.
const typeTemplate = "%{record_type}"

// The default naming puts a marker below its record, which works for the apex,
// for wildcards and for labels of any length.
const (
	defaultPrefix   = "_zs-" + typeTemplate + "."
	defaultWildcard = "_wildcard"
)

// oldForm stands in for the type of a marker whose name has no type in it, as ExternalDNS
// wrote them before v0.18.
const oldForm record.Type = ""

// markedTypes are the types that we or ExternalDNS mark. AAAA comes before A
// because one spelling begins with the other.
var markedTypes = []record.Type{
	record.AAAA, record.A, record.CAA, record.CNAME, record.DNAME, record.DS, record.HTTPS, record.MX,
	record.NAPTR, record.NS, record.PTR, record.SRV, record.SVCB, record.TLSA, record.TXT,
}

var (
	validLabel = regexp.MustCompile(`^[a-z0-9_-]{0,63}$`)
	validName  = regexp.MustCompile(`^([a-z0-9_-]{1,63}\.)+$`)
)

// Naming says how a marker's name is made from its record's. The zero Naming is the default.
type Naming struct {
	prefix, suffix, wildcard string
	parsed                   bool
}

// ParseNaming takes ExternalDNS's --txt-prefix, --txt-suffix and
// --txt-wildcard-replacement. With neither affix it gives the default naming;
// with either, even an empty one, it gives ExternalDNS's.
func ParseNaming(prefix, suffix, wildcardReplacement *string) (Naming, error) {
	n := Naming{prefix: lower(prefix), suffix: lower(suffix), parsed: true}
	if prefix == nil && suffix == nil {
		n.prefix, n.wildcard = defaultPrefix, defaultWildcard
	}
	if wildcardReplacement != nil {
		n.wildcard = lower(wildcardReplacement)
	}
	sample := n.form(record.A)
	switch {
	case n.prefix != "" && n.suffix != "":
		return Naming{}, errors.New("prefix and suffix exclude each other; set only one")
	case !validName.MatchString(sample.prefix + "x" + sample.suffix + "."):
		return Naming{}, fmt.Errorf("%q cannot be part of a name; use labels of letters, digits, hyphens, underscores and %s",
			n.prefix+n.suffix, typeTemplate)
	case !validLabel.MatchString(n.wildcard):
		return Naming{}, fmt.Errorf("the wildcard replacement %q is not a label; use up to %d letters, digits, hyphens and underscores",
			n.wildcard, record.MaxLabelLength)
	}
	return n, nil
}

func lower(text *string) string {
	if text == nil {
		return ""
	}
	return strings.ToLower(*text)
}

// form is what goes around the first label of a name, for one type.
type form struct {
	typ            record.Type
	prefix, suffix string
	// fallback says that the form is only for the records that the zone's own naming cannot mark.
	fallback bool
}

// fallbackForm is the default form of a type. It serves where ExternalDNS's naming would put a marker
// outside the zone, as at the apex, or would make a label too long.
func fallbackForm(t record.Type) form {
	return form{typ: t, prefix: strings.ReplaceAll(defaultPrefix, typeTemplate, strings.ToLower(string(t))), fallback: true}
}

func (n Naming) form(t record.Type) form {
	if t == record.DS || t == record.TLSA {
		// ExternalDNS marks neither. In its naming they would reserve names such as
		// ds-api.example.com, which zones already have.
		n = Naming{prefix: defaultPrefix}
	}
	word := strings.ToLower(string(t))
	f := form{typ: t, prefix: strings.ReplaceAll(n.prefix, typeTemplate, word), suffix: strings.ReplaceAll(n.suffix, typeTemplate, word)}
	if t != oldForm && !strings.Contains(n.prefix+n.suffix, typeTemplate) {
		f.prefix += word + "-"
	}
	return f
}

// besideDNAME is the default form for a DNAME below the apex: the marker of old.example.com is
// old._zs-dname.example.com. No name may exist below a DNAME (RFC 6672, section 2.4).
var besideDNAME = form{typ: record.DNAME, suffix: "._zs-dname"}

// layout is a Naming applied to one zone.
type layout struct {
	domain record.Name
	naming Naming
	forms  []form // those of the marked types, their fallbacks, then the old form
}

func newLayout(domain record.Name, naming Naming) layout {
	if !naming.parsed {
		naming = Naming{prefix: defaultPrefix, wildcard: defaultWildcard}
	}
	l := layout{domain: domain, naming: naming}
	for _, t := range markedTypes {
		l.forms = append(l.forms, naming.form(t))
	}
	if naming.prefix == defaultPrefix {
		l.forms = append(l.forms, besideDNAME)
	} else {
		for _, t := range markedTypes {
			l.forms = append(l.forms, fallbackForm(t))
		}
	}
	l.forms = append(l.forms, naming.form(oldForm))
	return l
}

// recordKey is the name and type of the records that a marker may belong to.
type recordKey struct {
	name record.Name
	typ  record.Type
}

// markerName returns the name of a record's marker. It may be too long, and in the old form it may lie
// outside the zone. For a type that is never marked it is empty.
func (l layout) markerName(key recordKey) record.Name {
	if f, marked := l.formOf(key); marked {
		return l.apply(f, key.name)
	}
	return ""
}

func (l layout) formOf(key recordKey) (_ form, marked bool) {
	i := slices.IndexFunc(l.forms, func(f form) bool { return f.typ == key.typ })
	switch isDefault := l.naming.prefix == defaultPrefix; {
	case i < 0:
		return form{}, false
	case isDefault && key.typ == record.DNAME && key.name != l.domain:
		return besideDNAME, true
	case !isDefault && key.typ != oldForm && !l.canHold(l.apply(l.forms[i], key.name)):
		return fallbackForm(key.typ), true
	}
	return l.forms[i], true
}

func (l layout) apply(f form, name record.Name) record.Name {
	label, parent := name.Cut()
	if label == "*" && l.naming.wildcard != "" {
		label = l.naming.wildcard
	}
	return record.Name(strings.TrimSuffix(f.prefix+label+f.suffix+"."+string(parent), "."))
}

// canHold reports whether a marker's name lies in the zone, and has no label that is too long.
func (l layout) canHold(at record.Name) bool {
	for label := range strings.SplitSeq(string(at), ".") {
		if len(label) > record.MaxLabelLength {
			return false
		}
	}
	return at.Within(l.domain)
}

// candidates is the inverse of markerName: every name and type in the zone whose marker would
// have this name. We write that marker only for the first.
func (l layout) candidates(at record.Name) (keys []recordKey) {
	for _, f := range l.forms {
		rest, ok := strings.CutPrefix(string(at), f.prefix)
		if !ok {
			continue
		}
		label, parent, ok := strings.Cut(rest+".", f.suffix+".")
		if !ok || label == "" || strings.Contains(label, ".") {
			continue
		}
		labels := []string{label}
		switch {
		case label == l.naming.wildcard:
			labels = []string{"*", label}
		case label == "*" && l.naming.wildcard != "":
			continue
		}
		for _, label := range labels {
			key := recordKey{record.Name(strings.TrimSuffix(label+"."+parent, ".")), f.typ}
			if used, _ := l.formOf(key); key.name.Within(l.domain) && used.fallback == f.fallback {
				keys = append(keys, key)
			}
		}
	}
	return keys
}
