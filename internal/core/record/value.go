package record

import (
	"errors"
	"fmt"
	"net/netip"
	"regexp"
	"strings"
	"unicode"
)

// syntax is how people type the values of a record type.
type syntax uint8

const (
	zoneFileSyntax syntax = iota
	addressSyntax
	hostSyntax
	// textSyntax is plain text, or strings in quotes as in a zone file.
	textSyntax
)

// ParseValue reads the data of one record as a person types it in a manifest.
func ParseValue(t Type, text string) (Target, error) {
	trimmed := strings.TrimSpace(text)
	row := t.facts()
	switch row.syntax {
	case addressSyntax:
		if got, target, _ := ParseDestination(trimmed); got == t {
			return target, nil
		}
		return Target{}, errors.New("it is not an address of that type; A takes IPv4, AAAA takes IPv6, and CNAME a host name")
	case hostSyntax:
		got, target, err := ParseDestination(trimmed)
		if err == nil && got != CNAME {
			err = errors.New("it is an address; give a host name, or use A or AAAA")
		}
		return target, err
	case textSyntax:
		if !strings.HasPrefix(trimmed, `"`) || !strings.HasSuffix(trimmed, `"`) {
			trimmed = TextTarget(lineEndsAround.ReplaceAllString(text, "")).Value
		}
	case zoneFileSyntax:
		var err error
		if trimmed, err = hostToASCII(trimmed, row.hostField); err != nil {
			return Target{}, err
		}
	}
	target, err := ParseTarget(t, trimmed)
	if err == nil {
		err = t.CheckValue(target)
	}
	return target, err
}

// lineEndsAround matches what a YAML block or a file adds around a text. Blanks with no line
// end among them were typed, and are part of the text.
var lineEndsAround = regexp.MustCompile(`^\s*[\r\n]|\s*[\r\n]\s*$`)

// hostToASCII spells the host name in one field of a value in A-labels, if it is in Unicode.
// Zone file syntax would take its bytes as they are, and name a host that nobody has.
func hostToASCII(value string, hostField int) (string, error) {
	spans := field.FindAllStringIndex(value, hostField)
	if hostField == 0 || len(spans) < hostField {
		return value, nil
	}
	start, end := spans[hostField-1][0], spans[hostField-1][1]
	if !strings.ContainsFunc(value[start:end], func(c rune) bool { return c > unicode.MaxASCII }) {
		return value, nil
	}
	host, err := ParseName(value[start:end])
	if err != nil {
		return "", fmt.Errorf("its host name is not valid: %w", err)
	}
	return value[:start] + host.FQDN() + value[end:], nil
}

// ParseDestination reads an address or a host name, and returns the type of record that
// points at it: A, AAAA or CNAME.
func ParseDestination(text string) (Type, Target, error) {
	undotted := strings.TrimSuffix(text, ".")
	if addr, err := netip.ParseAddr(undotted); err == nil && addr.Zone() == "" {
		if addr.Is4() {
			return A, Target{Value: undotted}, nil // An IPv4 address has only one spelling, so the text is canonical.
		}
		typ, target := AddressTarget(addr)
		return typ, target, nil
	}
	host, err := ParseName(text)
	lastLabel := string(host[strings.LastIndexByte(string(host), '.')+1:])
	switch {
	case err != nil:
		return "", Target{}, err
	case host.IsWildcard():
		return "", Target{}, errors.New("it is a wildcard")
	case strings.Trim(lastLabel, "0123456789") == "":
		return "", Target{}, errors.New("it looks like a mistyped IPv4 address")
	}
	return CNAME, HostTarget(host), nil
}

// field is a run of escaped characters, quoted strings, and characters other than blanks.
var field = regexp.MustCompile(`(?:\\.|"(?:\\.|[^"\\])*"|\S)+`)

// splitFields splits a value in zone file syntax at the blanks that are neither escaped
// nor in quotes.
func splitFields(value string) []string { return field.FindAllString(value, -1) }
