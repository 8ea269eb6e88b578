package claim

import (
	"time"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
)

// Work under way is reported only if it lasts. Otherwise every edit would cost two
// status writes, and every restart one for each object.
const (
	writingGrace = 2 * time.Second
	syncingGrace = 15 * time.Second
)

// ReportDelay holds back the report that one object's names are being read or written,
// until that has lasted for a grace period.
type ReportDelay struct {
	// Listed says that nobody has touched the object since it was first listed. Its
	// names may be among all those that a start writes, so they get the longer grace period.
	Listed    bool
	busySince time.Time
}

// Remaining returns how much longer to wait before reporting work under way. The wait
// starts again after each report, or an object with a thousand names would have its
// status written for each.
func (d *ReportDelay) Remaining(report Report, now time.Time) time.Duration {
	grace := writingGrace
	switch {
	case report.Awaits(v1alpha1.CauseSyncing), d.Listed && report.Awaits(v1alpha1.CauseWriting):
		grace = syncingGrace
	case !report.Awaits(v1alpha1.CauseWriting):
		d.busySince = time.Time{}
		return 0
	}
	if d.busySince.IsZero() {
		d.busySince = now
	}
	wait := grace - now.Sub(d.busySince)
	if wait <= 0 {
		d.busySince = now
	}
	return wait
}
