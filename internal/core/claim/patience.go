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

// Patience remembers since when one object's names are being read or written.
type Patience struct {
	// Listed says that nobody has touched the object since it was first listed. Its
	// names may be in a first fill, whose writing is part of the start.
	Listed    bool
	busySince time.Time
}

// Left returns how much longer to wait before reporting work under way. The wait
// starts again after each report, or an object with a thousand names would have its
// status written for each.
func (p *Patience) Left(report Report, now time.Time) time.Duration {
	grace := writingGrace
	switch {
	case report.Awaits(v1alpha1.CauseSyncing), p.Listed && report.Awaits(v1alpha1.CauseWriting):
		grace = syncingGrace
	case !report.Awaits(v1alpha1.CauseWriting):
		p.busySince = time.Time{}
		return 0
	}
	if p.busySince.IsZero() {
		p.busySince = now
	}
	wait := grace - now.Sub(p.busySince)
	if wait <= 0 {
		p.busySince = now
	}
	return wait
}
