package exposure

import (
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/expose"
)

const (
	// freeRepairs is how many edits in a row are put back at once: people make a few.
	freeRepairs = 10
	// After those the pause between two repairs doubles, from firstPause to maxPause.
	firstPause = time.Second
	maxPause   = 5 * time.Minute
	// truce is how long a Service must stay as we left it for the count to start anew.
	truce = time.Minute
)

// fight counts how often a Service has had to be put back, and says when to stop.
type fight struct {
	want *corev1.Service
	// applied is true once the Service has been as wanted, so that a change to it
	// is a repair.
	applied    bool
	repairs    int
	repairedAt time.Time
	// waiting is true while a repair is due.
	waiting bool
	rivals  []string
}

// over returns the fight over a wanted Service. That is a new one if f is nil or what
// is wanted has changed, so that an edit to the exposure never waits.
func (f *fight) over(want *corev1.Service) *fight {
	if f == nil || !equality.Semantic.DeepEqual(f.want, want) {
		return &fight{want: want}
	}
	return f
}

// synced notes that the Service is as wanted.
func (f *fight) synced(now time.Time, result expose.Result) {
	if f.calm(now) {
		f.repairs, f.rivals = 0, nil
	}
	if f.applied && result.Changed {
		f.repairs, f.repairedAt = f.repairs+1, now
	}
	f.applied, f.waiting = true, false
}

// drifted notes that the Service needs a repair that it does not get yet. The
// Service is nil if it has been deleted.
func (f *fight) drifted(svc *corev1.Service) {
	f.waiting = true
	if svc == nil {
		return
	}
	// Whoever wrote last is the likeliest rival. The times are in whole seconds.
	var last time.Time
	for _, entry := range svc.ManagedFields {
		switch {
		case entry.Manager == fieldManager || entry.Subresource != "" || entry.Time == nil:
		case entry.Time.After(last):
			last, f.rivals = entry.Time.Time, []string{entry.Manager}
		case entry.Time.Time.Equal(last):
			f.rivals = append(f.rivals, entry.Manager)
		}
	}
	slices.Sort(f.rivals)
}

// raging reports whether it is a fight by now, and still is.
func (f *fight) raging(now time.Time) bool {
	return f.repairs >= freeRepairs && !f.calm(now)
}

func (f *fight) calm(now time.Time) bool { return !f.waiting && now.Sub(f.repairedAt) >= truce }

func (f *fight) backsOff(now time.Time) bool { return f.raging(now) && now.Before(f.nextRepair()) }

func (f *fight) nextRepair() time.Time {
	return f.repairedAt.Add(min(firstPause<<min(f.repairs-freeRepairs, 16), maxPause))
}

// nextLook returns the time until the next repair, or else until the fight is over.
func (f *fight) nextLook(now time.Time) time.Duration {
	if f.waiting {
		return f.nextRepair().Sub(now)
	}
	return f.repairedAt.Add(truce).Sub(now)
}

func (f *fight) fault() *fault {
	suspects := ""
	if len(f.rivals) > 0 {
		suspects = " (its last other writer is " + strings.Join(f.rivals, " or ") + ")"
	}
	return faultf(v1alpha1.ReasonContested,
		"something keeps changing the exposure's fields of Service %s%s, so they are put back less and less often; "+
			"stop it, or take the field out of the template", f.want.Name, suspects)
}
