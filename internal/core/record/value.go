package record

import (
	"errors"
	"net/netip"
	"regexp"
	"strings"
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
	switch t.facts().syntax {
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
			trimmed = TextTarget(text).Value
		}
	case zoneFileSyntax:
	}
	return ParseTarget(t, trimmed)
}

// ParseDestination reads an address or a host name, and returns the type of record that
// points at it: A, AAAA or CNAME.
func ParseDestination(text string) (Type, Target, error) {
	if addr, err := netip.ParseAddr(strings.TrimSuffix(text, ".")); err == nil && addr.Zone() == "" {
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
