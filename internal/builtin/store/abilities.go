package store

import (
	"cmp"
	"fmt"

	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/nameserver"
	"github.com/zonesmith/zonesmith/internal/nameserver/challenge"
)

func abilities(config Config) record.Abilities {
	apex := config.Apex
	return record.Abilities{
		Types: []record.Type{
			record.A, record.AAAA, record.CAA, record.CNAME, record.DNAME, record.DS, record.HTTPS, record.MX,
			record.NAPTR, record.NS, record.PTR, record.SRV, record.SVCB, record.TLSA, record.TXT,
		},
		Private:    true,
		Weights:    true,
		MaxTargets: config.MaxTargets,
		Check: func(set record.Set) error {
			return cmp.Or(nameserver.Check(apex.Domain, set), apex.guard(set, true), checkRoomForChallenges(set, config.MaxTargets))
		},
		// A name server with no glue keeps the addresses that an object has given it.
		CheckNew: func(set record.Set) error { return apex.guard(set, false) },
	}
}

// checkRoomForChallenges refuses a TXT set that the ACME challenges at its name, which are served
// as part of it, could take beyond the zone's limit.
func checkRoomForChallenges(set record.Set, limit int) error {
	most := max(1, limit-challenge.MaxPerName)
	if limit > 0 && set.Type == record.TXT && len(set.Targets) > most && challenge.IsName(set.Name) {
		return fmt.Errorf("a name can have %d TXT records, and ACME challenges need room among them; give at most %d values", limit, most)
	}
	return nil
}
