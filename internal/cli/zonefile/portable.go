package zonefile

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/miekg/dns"
)

var (
	// emptyParameter matches an SVCB parameter with an empty value, which Knot takes only as a bare key.
	emptyParameter = regexp.MustCompile(`( no-default-alpn| key\d+)=""`)
	// portableName matches the names that Knot reads: any other character needs an escape.
	portableName = regexp.MustCompile(`^([\w./*-]|\\.)*$`)
)

// portable spells a record so that both BIND 9.18 and Knot 3.2 read it. One whose usual text
// they might refuse is in the generic form of RFC 3597, after a comment with that text.
func portable(rr dns.RR) string {
	text, usual := rr.String(), true
	switch rr := rr.(type) {
	case *dns.SVCB:
		text, usual = emptyParameter.ReplaceAllString(text, "$1"), portableBinding(rr)
	case *dns.HTTPS:
		text, usual = emptyParameter.ReplaceAllString(text, "$1"), portableBinding(&rr.SVCB)
	case *dns.NAPTR:
		usual = portableName.MatchString(rr.Replacement)
	}
	var generic dns.RFC3597
	if usual || generic.ToRFC3597(rr) != nil {
		return text
	}
	return fmt.Sprintf("; %s\n%s\\# %d %s", rr, rr.Header(), len(generic.Rdata)/2, generic.Rdata)
}

func portableBinding(rr *dns.SVCB) bool {
	return !slices.ContainsFunc(rr.Value, func(p dns.SVCBKeyValue) bool {
		switch p := p.(type) {
		case *dns.SVCBAlpn:
			return strings.Contains(p.String(), `\`)
		case *dns.SVCBECHConfig:
			return len(p.ECH) == 0
		default:
			// The servers lack the names of parameters that came after RFC 9460, such as ohttp.
			return p.Key() > dns.SVCB_IPV6HINT && !strings.HasPrefix(p.Key().String(), "key")
		}
	})
}
