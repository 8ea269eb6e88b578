package nameserver

import (
	"errors"
	"fmt"

	"github.com/miekg/dns"

	"github.com/zonesmith/zonesmith/internal/record"
)

const (
	// maxSetBytes leaves room in a message of 65,535 bytes for the question, the
	// longest chain of CNAMEs and a signature.
	maxSetBytes = 60_000
	// recordOverhead is a compressed name, the type, class, TTL and length.
	recordOverhead = 12
)

// Check returns why a set cannot be served in the zone of domain, in words for
// whoever asked for it.
func Check(domain record.Name, set record.Set) error {
	_, err := compile(domain, set)
	return err
}

// compile returns a set's records, if they can be served.
func compile(domain record.Name, set record.Set) ([]dns.RR, error) {
	switch apex := set.Name == domain; {
	case !set.Name.Within(domain):
		return nil, fmt.Errorf("it is outside %s", domain)
	case set.Type == record.NS && apex:
		return nil, errors.New("the NS records at the apex come from the DNSZone; set spec.backend.builtin.nameServers")
	case set.Type == record.NS && set.Name.IsWildcard():
		return nil, errors.New("a wildcard cannot be delegated")
	case set.Type == record.CNAME && apex:
		return nil, errors.New("a CNAME cannot stand at the apex; give addresses")
	case set.Type == record.CNAME && len(set.Targets) > 1:
		return nil, errors.New("a CNAME has only one target")
	}
	rrs, err := set.RRs()
	if err != nil {
		return nil, err
	}
	size := 0
	for _, rr := range rrs {
		// Only packing gives the true length of data that has escapes.
		if _, err := dns.PackRR(rr, make([]byte, dns.Len(rr)+1), 0, nil, false); err != nil {
			return nil, fmt.Errorf("a value does not fit in a %s record: %w", set.Type, err)
		}
		size += recordOverhead + int(rr.Header().Rdlength)
	}
	if size > maxSetBytes {
		return nil, fmt.Errorf("its %s records take %d bytes, and a DNS message has room for %d; give fewer or shorter values",
			set.Type, size, maxSetBytes)
	}
	return rrs, nil
}
