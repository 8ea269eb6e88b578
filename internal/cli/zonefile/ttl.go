package zonefile

import (
	"maps"
	"math"
	"strings"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// ttl is seconds, or noTTL.
type ttl int64

// noTTL leaves a record's TTL to the DNSZone.
const noTTL ttl = -1

var ttlUnits = map[rune]ttl{'s': 1, 'm': 60, 'h': 3600, 'd': 24 * 3600, 'w': 7 * 24 * 3600}

// parseTTL reads seconds, or numbers that each have a unit, as in 1h30m.
func parseTTL(text string) (_ ttl, valid bool) {
	var total, n ttl
	digits, units := 0, 0
	for _, c := range strings.ToLower(text) {
		switch {
		case '0' <= c && c <= '9':
			n, digits = 10*n+ttl(c-'0'), digits+1
		case digits > 0 && ttlUnits[c] > 0:
			total, n, digits, units = total+n*ttlUnits[c], 0, 0, units+1
		default:
			return 0, false
		}
		if total+n > math.MaxUint32 {
			return 0, false
		}
	}
	return total + n, (digits > 0) != (units > 0)
}

// setKey tells apart the sets of a file. Route 53 has an alias for each address family.
type setKey struct {
	record.Key
	alias string
}

func (r *fileRecord) key() setKey {
	return setKey{record.Key{Name: r.name, Type: r.typ, ID: r.annotations[v1alpha1.AnnotationSetIdentifier]}, r.annotations.alias()}
}

// ttlState follows BIND's rules for TTLs.
//
// A record that states none gets that of $TTL, or else the last one stated. If there is
// neither when the SOA is read, the SOA's last field serves as $TTL.
//
// All records of a set get one TTL. BIND stores a run of consecutive records of one name at
// once, with the first TTL that the run gives each set, and a later run replaces that. The
// addresses of a name server do not end the run that has its NS record.
type ttlState struct {
	// fallback is that of $TTL.
	fallback, last ttl
	run, glueRun   run
	stored         map[setKey]ttl
}

type run struct {
	owner       string
	ttls        map[setKey]ttl
	nameServers map[string]bool
}

func newTTLState() ttlState {
	return ttlState{fallback: noTTL, last: noTTL, stored: map[setKey]ttl{}}
}

func (t *ttlState) resolve(stated ttl) ttl {
	switch {
	case stated != noTTL:
		return stated
	case t.fallback != noTTL:
		return t.fallback
	}
	return t.last
}

// takeMinimum is given the SOA's last field. For Windows that is always the default.
func (t *ttlState) takeMinimum(minimum, stated ttl, always bool) {
	if t.fallback == noTTL && (always || t.resolve(stated) == noTTL) {
		t.fallback = min(minimum, record.MaxTTL)
	}
}

// joinRun takes the record's name in the letter case of the file, since BIND ends a run
// where that changes.
func (t *ttlState) joinRun(rec *fileRecord, owner string) {
	if owner != t.glueRun.owner {
		t.store(&t.glueRun)
	}
	current := &t.run
	switch {
	case owner == t.run.owner:
	case t.run.nameServers[rec.name.FQDN()]:
		current = &t.glueRun
	default:
		t.store(&t.run)
	}
	if current.ttls == nil {
		*current = run{owner: owner, ttls: map[setKey]ttl{}, nameServers: map[string]bool{}}
	}
	if rec.fault != nil {
		return
	}
	if rec.typ == record.NS {
		current.nameServers[rec.value] = true
	}
	if first, found := current.ttls[rec.key()]; found && first != noTTL {
		t.last = first
	} else {
		current.ttls[rec.key()] = rec.ttl
	}
}

func (t *ttlState) endRun() {
	t.store(&t.run)
	t.store(&t.glueRun)
}

func (t *ttlState) store(r *run) {
	maps.Copy(t.stored, r.ttls)
	*r = run{}
}

// storeAlone is for a record that belongs to no run: one of a $GENERATE, or of Route 53's JSON.
func (t *ttlState) storeAlone(rec *fileRecord) {
	if rec.fault == nil {
		t.stored[rec.key()] = rec.ttl
	}
}

// recordTTL returns the TTL of the record that is being read.
func (r *reader) recordTTL(stated ttl) ttl {
	r.ttls.last = r.ttls.resolve(r.limitTTL(stated))
	return r.ttls.last
}

func (r *reader) limitTTL(seconds ttl) ttl {
	if seconds > record.MaxTTL {
		r.notes.add(r.at, "Read the TTL %d as 0, as servers do with any above %d", seconds, record.MaxTTL)
		return 0
	}
	return seconds
}

// settleTTLs gives each record the TTL of its set.
func (r *reader) settleTTLs() {
	var without []*fileRecord
	for _, rec := range r.zone.records {
		if rec.fault != nil || rec.value == "" {
			continue
		}
		if ofSet := r.ttls.stored[rec.key()]; ofSet != rec.ttl && ofSet != noTTL {
			r.notes.add(rec.at, "Changed %s: the records of one type have one TTL, and BIND would give these %d", rec, ofSet)
			rec.ttl = ofSet
		}
		if rec.ttl == noTTL && rec.annotations.alias() == "" {
			without = append(without, rec)
		}
		if rec.ttl == cloudflareAutomaticTTL && (r.dialect.cloudflare || rec.annotations[v1alpha1.AnnotationCloudflareProxied] != "") {
			rec.ttl = noTTL
		}
	}
	if len(without) > 0 {
		r.notes.addRoutine(without[0].at, "Read the records that have no TTL, %d from this line on, as asking for the zone's default", len(without))
	}
}
