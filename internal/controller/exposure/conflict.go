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
	// quietPeriod is how long a Service must stay as we left it for the count to start anew.
	quietPeriod = time.Minute
)

// conflict counts how often a Service has had to be repaired after someone else's edit, and says when to back off.
type conflict struct {
	want *corev1.Service
	// applied is true once the Service has been as wanted, so that a change to it
	// is a repair.
	applied    bool
	repairs    int
	repairedAt time.Time
	// waiting is true while a repair is due.
	waiting bool
	writers []string
}

// forDesired returns the conflict over a wanted Service. That is a new one if c is nil or what
// is wanted has changed, so that an edit to the exposure never waits.
func (c *conflict) forDesired(want *corev1.Service) *conflict {
	if c == nil || !equality.Semantic.DeepEqual(c.want, want) {
		return &conflict{want: want}
	}
	return c
}

// synced notes that the Service is as wanted.
func (c *conflict) synced(now time.Time, result expose.Result) {
	if c.quiet(now) {
		c.repairs, c.writers = 0, nil
	}
	if c.applied && result.Changed {
		c.repairs, c.repairedAt = c.repairs+1, now
	}
	c.applied, c.waiting = true, false
}

// drifted notes that the Service needs a repair that it does not get yet. The
// Service is nil if it has been deleted.
func (c *conflict) drifted(svc *corev1.Service) {
	c.waiting = true
	if svc == nil {
		return
	}
	// Whoever wrote last is the likeliest cause. The times are in whole seconds.
	var last time.Time
	for _, entry := range svc.ManagedFields {
		switch {
		case entry.Manager == fieldManager || entry.Subresource != "" || entry.Time == nil:
		case entry.Time.After(last):
			last, c.writers = entry.Time.Time, []string{entry.Manager}
		case entry.Time.Time.Equal(last):
			c.writers = append(c.writers, entry.Manager)
		}
	}
	slices.Sort(c.writers)
}

// contested reports whether the free repairs are used up, and the edits go on.
func (c *conflict) contested(now time.Time) bool {
	return c.repairs >= freeRepairs && !c.quiet(now)
}

func (c *conflict) quiet(now time.Time) bool {
	return !c.waiting && now.Sub(c.repairedAt) >= quietPeriod
}

func (c *conflict) backsOff(now time.Time) bool {
	return c.contested(now) && now.Before(c.nextRepair())
}

func (c *conflict) nextRepair() time.Time {
	return c.repairedAt.Add(min(firstPause<<min(c.repairs-freeRepairs, 16), maxPause))
}

// nextCheck returns the time until the next repair, or else until the conflict is over.
func (c *conflict) nextCheck(now time.Time) time.Duration {
	if c.waiting {
		return c.nextRepair().Sub(now)
	}
	return c.repairedAt.Add(quietPeriod).Sub(now)
}

func (c *conflict) fault() *fault {
	lastWriter := ""
	if len(c.writers) > 0 {
		lastWriter = " (its last other writer is " + strings.Join(c.writers, " or ") + ")"
	}
	return faultf(v1alpha1.ReasonContested,
		"something keeps changing the exposure's fields of Service %s%s, so they are put back less and less often; "+
			"stop it, or take the field out of the template", c.want.Name, lastWriter)
}
