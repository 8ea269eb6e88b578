package zoneset

import (
	"slices"
	"time"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/policy"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// Reservation returns the item of a zone's status that keeps a name, and when it ends. It is nil if there
// is none or its time is up, since the leader does not write a status only to drop such an item. It may be Released.
func Reservation(zone *v1alpha1.DNSZone, name record.Name, now time.Time) (_ *v1alpha1.Reservation, until time.Time) {
	i := slices.IndexFunc(zone.Status.Reservations, func(r v1alpha1.Reservation) bool { return r.Name == string(name) })
	if i < 0 {
		return nil, time.Time{}
	}
	r := &zone.Status.Reservations[i]
	rules, _ := policy.Parse(zone, "") // A faulty rule has no bearing on reserveFor.
	if until = r.Since.Add(rules.ReserveFor); until.Before(now) {
		return nil, time.Time{}
	}
	return r, until
}
