package record

import (
	"math"
	"strings"
)

// MaxTTL is the largest that servers do not read as 0 (RFC 2181, section 8).
const MaxTTL = math.MaxInt32

// ProviderName is the Name of something that a provider's API lists, in Unicode or
// in zone file syntax.
func ProviderName(text string) Name {
	if name, err := ParseName(text); err == nil {
		return name
	}
	return StoredName(text)
}

// StoredTarget is the Target of a value that a provider's API lists. It refuses
// nothing, because other people's records need not be valid, yet take up their name.
func StoredTarget(t Type, text string) Target {
	if target, err := ParseTarget(t, text); err == nil {
		return target
	}
	return TextTarget(text)
}

// LooseTarget is StoredTarget for an API that lists a TXT record with its quotes or
// without, as it was given.
func LooseTarget(t Type, text string) Target {
	if t == TXT && (!strings.HasPrefix(text, `"`) || !strings.HasSuffix(text, `"`)) {
		return TextTarget(text)
	}
	return StoredTarget(t, text)
}

// Undotted returns a value without the final dot of its host name, as many APIs
// want it. The root keeps its dot.
func Undotted(value string) string {
	if value == "." || strings.HasSuffix(value, " .") {
		return value
	}
	return strings.TrimSuffix(value, ".")
}

// Bare returns a copy of the set with only what every DNS server stores, and its owner.
func (s Set) Bare() Set {
	targets := make([]Target, len(s.Targets))
	for i, t := range s.Targets {
		targets[i] = Target{Value: t.Value}
	}
	return Set{Name: s.Name, Type: s.Type, TTL: min(s.TTL, MaxTTL), Targets: targets, Owner: s.Owner}
}
