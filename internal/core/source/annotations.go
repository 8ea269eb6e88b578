package source

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/claim"
)

// annotations reads an object's annotations by our keys, under whichever prefix
// they were written. Of several objects' annotations the first to have a key counts.
type annotations []map[string]string

// Prefixes returns those that an annotation's key is read under, in order of precedence.
func Prefixes(key string) []string {
	const ours, current, alpha = v1alpha1.Prefix, v1alpha1.PrefixExternalDNS, v1alpha1.PrefixExternalDNSAlpha
	switch key {
	case v1alpha1.AnnotationView, v1alpha1.AnnotationShared, v1alpha1.AnnotationSharedWith, v1alpha1.AnnotationTopology,
		v1alpha1.AnnotationTransferTo, v1alpha1.AnnotationPaused, v1alpha1.AnnotationHealth, v1alpha1.AnnotationHealthPort,
		v1alpha1.AnnotationHealthPath, v1alpha1.AnnotationPriority, v1alpha1.AnnotationWeight:
		return []string{ours}
	case v1alpha1.AnnotationHostname, v1alpha1.AnnotationGatewayHostnameSource:
		return []string{ours, v1alpha1.PrefixNSX, current, alpha}
	case v1alpha1.AnnotationSkip:
		return []string{ours, v1alpha1.PrefixNSX, v1alpha1.PrefixNSXDNS, current, alpha}
	}
	return []string{ours, current, alpha}
}

// withOurPrefixes returns those of an object's annotations that some key could be read from.
func withOurPrefixes(all map[string]string) map[string]string {
	ours := map[string]string{}
	for key, value := range all {
		// The skip key has every prefix.
		if prefix, _, _ := strings.Cut(key, "/"); slices.Contains(Prefixes(v1alpha1.AnnotationSkip), prefix+"/") {
			ours[key] = value
		}
	}
	return ours
}

// lookup returns a key's value, trimmed, and the prefix it was found under. The
// prefix is empty if the key is absent.
func (a annotations) lookup(key string) (value, prefix string) {
	var buffer [128]byte // Each object is asked for dozens of keys.
	for _, layer := range a {
		if len(layer) == 0 {
			continue
		}
		for _, prefix := range Prefixes(key) {
			spelled := append(append(buffer[:0], prefix...), strings.TrimPrefix(key, v1alpha1.Prefix)...)
			if value, ok := layer[string(spelled)]; ok {
				return strings.TrimSpace(value), prefix
			}
		}
	}
	return "", ""
}

func (a annotations) value(key string) string {
	value, _ := a.lookup(key)
	return value
}

// split reads a list as people type one.
func split(list string) []string {
	return strings.FieldsFunc(list, func(c rune) bool { return c == ',' || c == ';' || unicode.IsSpace(c) })
}

// words returns a list's items in lower case.
func (a annotations) words(key string) []string {
	value := a.value(key)
	if value == "" {
		return nil
	}
	return split(strings.ToLower(value))
}

// choice returns which of two words an annotation has, in any letter case, or "".
func (b *builder) choice(key, one, other string) string {
	value := b.annotations.value(key)
	switch {
	case strings.EqualFold(value, one):
		return one
	case strings.EqualFold(value, other):
		return other
	case value != "":
		b.ignore(key, "write %q or %q", one, other)
	}
	return ""
}

// optsOut reports whether the object has the skip annotation.
func (a annotations) optsOut() bool {
	value, prefix := a.lookup(v1alpha1.AnnotationSkip)
	return prefix != "" && !strings.EqualFold(value, "false")
}

// skipped reports whether the object opts out, or is meant for another controller.
func (a annotations) skipped() bool {
	controller, prefix := a.lookup(v1alpha1.AnnotationController)
	return a.optsOut() || prefix != "" && controller != "dns-controller" && controller != "zonesmith"
}

// readTTL returns nil for the zone's default.
func (b *builder) readTTL(value string) *uint32 {
	if value == "" {
		return nil
	}
	seconds, err := strconv.ParseInt(value, 10, 64)
	if err != nil {
		duration, _ := time.ParseDuration(strings.ToLower(value))
		seconds = int64(duration / time.Second)
	}
	if seconds >= 1 && seconds <= math.MaxInt32 {
		return new(uint32(seconds))
	}
	b.settingWarnings = append(b.settingWarnings, claim.Problemf(v1alpha1.CauseInvalidTTL,
		"ttl %s is ignored and the zone's default is used; give seconds from 1 to %d, or a duration such as 1m",
		claim.Quote(value), math.MaxInt32))
	return nil
}
