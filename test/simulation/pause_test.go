package simulation

import (
	"slices"

	"github.com/zonesmith/zonesmith/internal/core/record"
)

// A paused zone gets no write that was decided during the pause. A paused holder keeps its rights,
// with the targets that it had, whatever it comes to ask for.

// pauseStep pauses or resumes an object, or more rarely the zone.
func (h *history) pauseStep(c *cluster) {
	if next := c.rules; next.paused || h.oneIn(4) {
		next.paused = !next.paused
		h.edit(func() { h.setRules(c, next) }, "%s's admin changes the rules to %+v", c, next)
		return
	}
	object := pick(h, objects...)
	if s := c.objects[object]; s.names != nil {
		s.paused = !s.paused
		h.setSpec(c, object, s)
	}
}

// resumeAll ends every pause, so that the zones can be judged at rest.
func (h *history) resumeAll(c *cluster) {
	for _, object := range objects {
		if s := c.objects[object]; s.paused {
			s.paused = false
			h.setSpec(c, object, s)
		}
	}
	if c.rules.paused {
		h.pauseStep(c)
	}
}

func (j *judge) checkZonePause(w write) {
	if !slices.ContainsFunc(w.views[w.decidedFrom:], func(v view) bool { return !v.rules.paused }) {
		j.fail(errPaused, "%s wrote to %s", w.cluster, w.run.domain)
	}
}

// editedWhilePaused takes the place of edited for an object that is paused, or was until now.
func (j *judge) editedWhilePaused(c *cluster, object record.Object, next spec) {
	j.endRights(func(r *right) bool {
		if r.cluster != c || r.object != object {
			return j.breaksPool(r, object, next)
		}
		if next.paused && !slices.Equal(next.items, c.objects[object].items) {
			j.note(editedInPause)
		}
		// A new leader cannot know what a member of a pool had, and the pool's terms are not paused.
		return !next.paused || !r.holds || !next.shared && len(j.history.clusters) > 1
	})
}
