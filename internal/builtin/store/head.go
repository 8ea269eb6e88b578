package store

import (
	"math"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/nameserver/challenge"
)

// This file, like format.go, is the stored format.

// head is what a zone's head says. A zone has one from when it first needs it.
type head struct {
	serial, base int64
	totals       totals
	// settings has only the fields that a DNSZone has too, and apex is what it comes to.
	settings   v1alpha1.ZoneHead
	apex       Apex
	challenges []challenge.Challenge
}

// totals sums up a zone's names.
type totals struct {
	// writes counts those to names, as [lastBatch] does, and names counts those that are no tombstones.
	writes, names int64
}

// follows reports whether a Backend can have led from earlier totals to c.
func (c totals) follows(earlier totals) bool { return c == earlier || c.writes > earlier.writes }

func (h head) encode(zone record.ZoneKey, namespace, version string) *v1alpha1.DNSRecord {
	object := entry{zone: zone, name: zone.Domain, serial: h.serial}.encode(namespace)
	object.Name, object.ResourceVersion = headName(zone), version
	stored := h.settings.DeepCopy()
	stored.BaseSerial, stored.NamesSerial, stored.Names = h.base, h.totals.writes, h.totals.names
	for _, c := range h.challenges {
		stored.Challenges = append(stored.Challenges, v1alpha1.Challenge{
			Name: string(c.Name), Value: c.Value, TTL: int32(min(c.TTL, math.MaxInt32)), Key: string(c.Key), Expires: metav1.NewTime(c.Expires),
		})
	}
	object.Spec.Head = stored
	return object
}

// decodeHead leaves out what cannot be served. It returns nil for an object that
// has been emptied.
func decodeHead(zone record.ZoneKey, object *v1alpha1.DNSRecord) *head {
	stored := object.Spec.Head
	if stored == nil || object.Spec.Serial > maxSerial/2 || stored.NamesSerial > maxSerial {
		return nil
	}
	h := &head{serial: object.Spec.Serial, base: stored.BaseSerial, totals: totals{stored.NamesSerial, stored.Names}, settings: *stored}
	h.settings.Challenges, h.settings.BaseSerial, h.settings.NamesSerial, h.settings.Names = nil, 0, 0, 0
	h.apex, _ = parseApex(zone, h.settings) // The leader writes the DNSZone's settings again.
	for _, c := range stored.Challenges {
		name := record.Name(c.Name)
		if target, err := record.ParseTarget(record.TXT, c.Value); err == nil && challenge.IsName(name) && name.Within(zone.Domain) {
			h.challenges = append(h.challenges, challenge.Challenge{
				Name: name, Value: target.Value, TTL: uint32(max(c.TTL, 0)), Key: record.Name(c.Key), Expires: c.Expires.Time,
			})
		}
	}
	return h
}

// sets returns the head's records but for the SOA, by name.
func (h *head) sets() map[record.Name][]record.Set {
	byName := record.ByName(append(record.FromRRs(h.apex.NS()), h.apex.Glue()...))
	for _, c := range h.challenges {
		text := record.Set{Name: c.Name, Type: record.TXT, TTL: c.TTL, Targets: []record.Target{{Value: c.Value}}}
		byName[c.Name] = record.Sort(join(byName[c.Name], text))
	}
	return byName
}

// overlay returns what a name answers with, given its own sets and the head's. Glue
// displaces whatever would lead elsewhere. A challenge joins the name's own TXT
// records, but yields to a CNAME or a delegation: the holder has sent it elsewhere.
func overlay(own, heads []record.Set) []record.Set {
	if len(heads) == 0 {
		return own
	}
	sets := slices.DeleteFunc(slices.Clone(own), func(s record.Set) bool { return !s.Live() })
	if slices.ContainsFunc(heads, func(s record.Set) bool { return s.Type.DirectsTraffic() }) {
		sets = slices.DeleteFunc(sets, func(s record.Set) bool { return s.Type.DirectsTraffic() || s.Type == record.NS || s.Type == record.DS })
	}
	// The head's own NS records are the apex's, and lead nowhere else.
	sentElsewhere := slices.ContainsFunc(sets, leadsAway)
	for _, added := range heads {
		if added.Type != record.TXT || !sentElsewhere {
			sets = join(sets, added)
		}
	}
	return record.Sort(sets)
}

// join adds a set to those of its name, or its records to the one of its type. It modifies sets.
func join(sets []record.Set, added record.Set) []record.Set {
	i := slices.IndexFunc(sets, func(s record.Set) bool { return s.Type == added.Type })
	if i < 0 {
		return append(sets, added)
	}
	sets[i].TTL = min(sets[i].TTL, added.TTL)
	sets[i].Targets = record.SortTargets(slices.Concat(sets[i].Targets, added.Targets))
	return sets
}

func leadsAway(s record.Set) bool { return s.Live() && (s.Type == record.CNAME || s.Type == record.NS) }
