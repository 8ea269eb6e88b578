package zonefile

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/miekg/dns"

	"github.com/zonesmith/zonesmith/internal/core/record"
)

// MaxRecords bounds a file's records, those of $GENERATE included.
const MaxRecords = 200_000

const (
	// noTTL is the TTL of a record for which the file gives none.
	noTTL = math.MaxInt32
	// providerType stands in for the types that providers have made up. It is in the
	// range for private use.
	providerType record.Type = "TYPE65280"
)

var (
	soaOwner     = regexp.MustCompile(`(?im)^([\w/-]+(?:\.[\w/-]+)+)\.?([ \t]+(?:(?:\d\w*|IN)[ \t]+)*SOA\s)`)
	providerLine = regexp.MustCompile(`(?im)^([^\s;$]*[ \t]+(?:\d\w*[ \t]+)?)(?:IN[ \t]+|AWS[ \t]+)?(?:\d\w*[ \t]+)?(?:ALIAS|ANAME|LUA|URL)[ \t].*$`)
	ttlLine      = regexp.MustCompile(`(?i)^\$TTL[ \t]+(\w+)`)
	generateLine = regexp.MustCompile(`(?i)^(\$GENERATE[ \t]+\S+[ \t]+\S+[ \t]+)(?:IN[ \t]+)?(\S)`)
	parseFault   = regexp.MustCompile(`(?s)^dns: (.*) at line: (\d+):\d+$`)
)

// Zone is what a zone file holds.
type Zone struct {
	// Domain is empty if neither the file nor the caller says which it is.
	Domain record.Name
	Sets   []record.Set
}

// Parse reads a zone file, which errors call by a name. The origin is needed only if
// the file has relative names and does not state one.
func Parse(name, text string, origin record.Name) (Zone, error) {
	text = strings.ReplaceAll(text, "\uFEFF", "")
	if m := soaOwner.FindStringSubmatch(text); m != nil && (origin == "" || origin == record.StoredName(m[1])) {
		// Some exports leave the final dot off this one name.
		origin, text = record.StoredName(m[1]), strings.Replace(text, m[0], m[1]+"."+m[2], 1)
	}
	// The owner stays, since the next line may inherit it.
	text = providerLine.ReplaceAllString(text, "${1}"+string(providerType)+` \# 1 00`)

	start := ""
	if origin != "" {
		start = origin.FQDN()
	}
	parser := dns.NewZoneParser(strings.NewReader(spellGeneratedTTLs(text)+"\n"), start, "")
	parser.SetDefaultTTL(noTTL)
	zone := Zone{Domain: origin}
	var rrs []dns.RR
	for rr, ok := parser.Next(); ok; rr, ok = parser.Next() {
		if h := rr.Header(); h.Class != dns.ClassINET {
			return Zone{}, fmt.Errorf("%s: %s has a record of class %s; only IN can be published, so remove it", name, h.Name, dns.Class(h.Class))
		}
		if soa, isSOA := rr.(*dns.SOA); isSOA {
			zone.Domain = record.StoredName(soa.Hdr.Name)
		}
		if rrs = append(rrs, rr); len(rrs) > MaxRecords {
			return Zone{}, fmt.Errorf("%s has more than %d records; split it", name, MaxRecords)
		}
	}
	if err := parser.Err(); err != nil {
		return Zone{}, locate(name, text, err, origin)
	}
	if len(rrs) == 0 {
		return Zone{}, errors.New(name + " has no records")
	}
	zone.Sets = record.FromRRs(rrs)
	return zone, nil
}

// spellGeneratedTTLs gives the file's $TTL to each $GENERATE that has none of its own.
// The library would give it an hour.
func spellGeneratedTTLs(text string) string {
	var spelled strings.Builder
	ttl := strconv.Itoa(noTTL)
	for line := range strings.Lines(text) {
		if m := ttlLine.FindStringSubmatch(line); m != nil {
			ttl = m[1]
		} else if m := generateLine.FindStringSubmatch(line); m != nil && !strings.ContainsAny(m[2], "0123456789") {
			line = m[1] + ttl + " " + line[len(m[1]):]
		}
		spelled.WriteString(line)
	}
	return spelled.String()
}

// locate puts the line first. The library has it only in its text.
func locate(name, text string, err error, origin record.Name) error {
	m := parseFault.FindStringSubmatch(err.Error())
	if m == nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	advice := ""
	switch {
	case strings.Contains(m[1], "$INCLUDE"):
		advice = "; put the included file's text in its place"
	case strings.Contains(text, "\u00a0"):
		advice = "; the file has a no-break space, which does not part fields"
	case origin == "":
		advice = "; if the file has relative names and no $ORIGIN, give its domain with --origin"
	}
	return fmt.Errorf("%s:%s: %.300s%s", name, m[2], m[1], advice)
}
