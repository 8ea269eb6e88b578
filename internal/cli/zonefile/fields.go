package zonefile

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/miekg/dns"

	"github.com/zonesmith/zonesmith/internal/core/record"
)

// This file reads the fields of one record: its name, its type and its data.

var (
	publishable = record.Types()
	// aliasTypes are those that providers have made up for aliases, redirects and scripts.
	aliasTypes = []record.Type{"ALIAS", "ANAME", "LUA", "URL"}
	// otherTypes are those that BIND or Windows knows, and the DNS library does not.
	otherTypes = []record.Type{"A6", "DOA", "DSYNC", "NSAP", "SINK", "WALLET", "WINS", "WINSR", "WKS"}
)

// parseType takes a word in upper case.
func parseType(word string) (record.Type, bool) {
	if digits, generic := strings.CutPrefix(word, "TYPE"); generic {
		code, err := strconv.ParseUint(digits, 10, 16)
		return record.Type(dns.Type(code).String()), err == nil
	}
	_, known := dns.StringToType[word]
	typ := record.Type(word)
	// ANY is also the class of a TSIG line, and no record has it as its type.
	return typ, known && word != "ANY" || slices.Contains(aliasTypes, typ) || slices.Contains(otherTypes, typ)
}

func isAbsolute(name string) bool { return dns.IsFqdn(name) }

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(c rune) bool { return c > unicode.MaxASCII })
}

// qualify returns the absolute name that a text stands for. Its escapes are spelled
// canonically, and its letter case is kept.
func qualify(text, origin string) (string, error) {
	switch {
	case text == "":
		return "", errors.New("its name is empty")
	case isAbsolute(text):
	case origin == "":
		return "", errNoOrigin
	case text == "@":
		text = origin
	default:
		text += "." + strings.TrimPrefix(origin, ".")
	}
	if !isASCII(text) {
		if name, err := record.ParseName(text); err == nil {
			return name.FQDN(), nil
		}
	}
	var wire [record.MaxNameLength + 2]byte
	length, err := dns.PackDomainName(text, wire[:], 0, nil, false)
	if err == nil {
		text, _, err = dns.UnpackDomainName(wire[:length], 0)
	}
	if err != nil {
		return "", errors.New("its name has an empty label, or is too long for DNS")
	}
	return text, nil
}

// readOwner returns a record's absolute name. The type is empty if the line has none.
func (r *reader) readOwner(written string, typ record.Type, origin string) (string, error) {
	text := r.dialect.respellName(written)
	if typ == record.SOA && strings.EqualFold(text+".", origin) {
		text = origin // Cloudflare leaves the final dot off this one name.
	}
	owner, err := qualify(text, origin)
	switch name := record.StoredName(owner); {
	case err != nil, typ == "", typ == record.SOA && text == origin:
	case text != written, !isASCII(text) && !strings.Contains(string(name), `\`):
		r.notes.add(r.at, "Read the name %.300s as %s, as its author meant and BIND would not", written, name)
	case text != "@" && !isAbsolute(text) && r.repeatsDomain(text, origin):
		r.notes.add(r.at, "Check %s: its name has no final dot, so the origin is added to it; add the dot if the name was whole", name)
	case text == "IN":
		r.notes.add(r.at, "Check %s: IN starts the line, so it is the record's name; indent the line if it is the class", name)
	}
	return owner, err
}

// readValue gives a record of a type that can be published its value.
func (r *reader) readValue(rec *fileRecord, written []field, origin string) error {
	data := slices.Clone(written)
	for i, f := range data {
		data[i].text = r.dialect.respell(f.text)
		if rec.typ != record.TXT && !f.quoted && !isASCII(f.text) {
			if host, err := qualify(f.text, origin); err == nil {
				data[i].text = host
			}
		}
	}
	value, relativeHost, err := parseValue(rec.typ, data, origin)
	if err != nil {
		return fmt.Errorf("the value %.100q is faulty: %w", joinFields(written), err)
	}
	if !slices.Equal(data, written) && !r.dialect.listing {
		r.notes.add(r.at, "Read the value of %s as %.300s, as its author meant and BIND would not", rec, value)
	}
	rec.value, rec.relativeHost = value, relativeHost
	return nil
}

// parseValue returns a value as a DNSName takes it.
func parseValue(typ record.Type, data []field, origin string) (value string, relativeHost record.Name, err error) {
	generic := len(data) > 0 && data[0] == field{text: `\#`}
	switch {
	case len(data) == 0:
		return "", "", errors.New("it is empty")
	case typ == record.TXT && !generic:
		value, err = parseText(data)
		return value, "", err
	case len(data) == 1 && (typ == record.A || typ == record.AAAA):
		// Most records are these, and they need no zone parser.
		if _, err := netip.ParseAddr(data[0].text); err != nil {
			return "", "", errors.New("it is not an address")
		}
		value = data[0].text
	default:
		var rr dns.RR
		if rr, relativeHost, err = parseData(typ, data, origin); err != nil {
			return "", "", err
		}
		if value = record.FromRRs([]dns.RR{rr})[0].Targets[0].Value; strings.Contains(value, `\`) {
			value = record.StoredTarget(typ, value).Value // It resolves needless escapes.
		}
	}
	target, err := record.ParseValue(typ, value)
	return target.Value, relativeHost, err
}

// unknownOrigin stands in for an origin that is not known, to find the names that need one.
const unknownOrigin record.Name = "unknown-origin.invalid"

// parseData has the DNS library read a record's data. It also returns the host name in it,
// if that was written with dots but no final one.
func parseData(typ record.Type, data []field, origin string) (_ dns.RR, relativeHost record.Name, _ error) {
	if typ == record.NAPTR && len(data) == 6 && data[0].text != `\#` {
		// BIND takes these three without quotes, and the library does not.
		data = slices.Clone(data)
		data[2].quoted, data[3].quoted, data[4].quoted = true, true, true
	}
	origin = cmp.Or(origin, unknownOrigin.FQDN())
	parser := dns.NewZoneParser(strings.NewReader(". 0 IN "+string(typ)+" "+joinFields(data)+"\n"), origin, "")
	rr, ok := parser.Next()
	if !ok || len(data) == 0 {
		return nil, "", fmt.Errorf("it is not the data of a %s record", typ)
	}
	_, hosts := record.FromRRs([]dns.RR{rr})[0].Destinations()
	for _, host := range hosts {
		if host.Within(unknownOrigin) {
			return nil, "", errNoOrigin
		}
		if slices.ContainsFunc(data, func(f field) bool {
			return strings.Contains(f.text, ".") && strings.EqualFold(f.text+"."+origin, host.FQDN())
		}) {
			relativeHost = host
		}
	}
	return rr, relativeHost, nil
}

// parseText splits a string that is too long for DNS. BIND refuses one, but providers export them.
func parseText(data []field) (string, error) {
	texts := make([]string, len(data))
	for i, f := range data {
		var valid bool
		if texts[i], valid = unescape(f.text); !valid {
			return "", errors.New(`a backslash needs one character after it, or three digits up to 255`)
		}
	}
	return record.TextTarget(texts...).Value, nil
}

func unescape(text string) (_ string, valid bool) {
	var plain strings.Builder
	for {
		before, after, found := strings.Cut(text, `\`)
		plain.WriteString(before)
		switch {
		case !found:
			return plain.String(), true
		case after == "":
			return "", false
		case after[0] < '0' || after[0] > '9':
			plain.WriteByte(after[0])
			text = after[1:]
		default:
			code, err := strconv.ParseUint(after[:min(3, len(after))], 10, 8)
			if err != nil || len(after) < 3 {
				return "", false
			}
			plain.WriteByte(byte(code))
			text = after[3:]
		}
	}
}

// noteUnquotedText warns of the ways in which a text without quotes falls apart.
func (r *reader) noteUnquotedText(rec *fileRecord, data []field, e entry) {
	if rec.typ != record.TXT || rec.fault != nil || data[0].text == `\#` {
		return
	}
	switch unquoted := slices.ContainsFunc(data, func(f field) bool { return !f.quoted }); {
	case !data[len(data)-1].quoted && e.hasComment:
		r.notes.add(r.at, `Check %s: a ";" outside quotes starts a comment, so the text is only %.100s; put it in quotes`, rec, rec.value)
	case unquoted && len(data) > 1:
		r.notes.add(r.at, "Check %s: outside quotes each word is a string of its own, so the text is %.100s; put it in one pair of quotes", rec, rec.value)
	case unquoted && strings.IndexAny(data[0].text, "'‘“„") == 0:
		r.notes.add(r.at, `Check %s: only " is a quote, so other marks are part of the text %.100s`, rec, rec.value)
	}
}
