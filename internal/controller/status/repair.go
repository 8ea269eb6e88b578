package status

import "time"

const (
	// repairInterval is the least time between two writes of the same condition, which lets the
	// cache catch up. It doubles while another controller keeps removing the condition.
	repairInterval = 5 * time.Second
	// maxRepairs brings that to about 20 minutes.
	maxRepairs           = 8
	repairsWorthAWarning = 3
)

// lastWrite is the status that was last written to an object.
type lastWrite struct {
	written   hash
	writtenAt time.Time
	// repairs counts the times in a row that the same status had to be written again.
	repairs uint8
}

func (w *lastWrite) interval() time.Duration { return repairInterval << w.repairs }

// untilRepair returns how long it is until the same status may be written again.
func (w *lastWrite) untilRepair(now time.Time) time.Duration {
	return w.writtenAt.Add(w.interval()).Sub(now)
}

func (w *lastWrite) note(written hash, now time.Time) {
	switch {
	case now.Sub(w.writtenAt) > 2*w.interval():
		w.repairs = 0 // The last one has been left alone.
	case written == w.written:
		w.repairs = min(w.repairs+1, maxRepairs)
	}
	w.written, w.writtenAt = written, now
}
