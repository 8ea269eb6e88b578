package nameserver

import (
	"errors"
	"fmt"

	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/nameserver/wire"
)

const (
	// maxSetBytes leaves room in a message of 65,535 bytes for the question, the
	// longest chain of CNAMEs and a signature.
	maxSetBytes = 60_000
	// ownerSize is that of a compressed name.
	ownerSize = 2
)

// Check returns why a set cannot be served in the zone of domain, in words for
// whoever asked for it.
func Check(domain record.Name, set record.Set) error {
	_, err := compile(domain, set)
	return err
}

// compile returns a set's records, if they can be served.
func compile(domain record.Name, set record.Set) (wire.Records, error) {
	switch apex := set.Name == domain; {
	case !set.Name.Within(domain):
		return nil, fmt.Errorf("it is outside %s", domain)
	case set.Type == record.NS && apex:
		return nil, errors.New("the NS records at the apex come from the DNSZone; set spec.backend.builtin.nameServers")
	case set.Type == record.CNAME && apex:
		return nil, errors.New("a CNAME cannot stand at the apex; give addresses")
	case set.Type == record.CNAME && len(set.Targets) > 1:
		return nil, errors.New("a CNAME has only one target")
	}
	if err := set.CheckPlacement(domain); err != nil {
		return nil, err
	}
	rrs, err := set.RRs()
	if err != nil {
		return nil, err
	}
	records, err := wire.Pack(rrs...)
	if err != nil {
		return nil, fmt.Errorf("a value does not fit in a %s record: %w", set.Type, err)
	}
	if size := len(records) + ownerSize*len(rrs); size > maxSetBytes {
		return nil, fmt.Errorf("its %s records take %d bytes, and a DNS message has room for %d; give fewer or shorter values",
			set.Type, size, maxSetBytes)
	}
	return records, nil
}
