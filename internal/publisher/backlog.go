package publisher

import (
	"slices"
	"time"
)

const (
	// One namespace gets at most 1/batchParts of a batch. With more writes than that it has a backlog.
	batchParts = 4
	// yieldFor is how long after another namespace's write a backlog goes on yielding.
	yieldFor = 250 * time.Millisecond
)

// lastWriter is the last namespace that wrote with no backlog.
type lastWriter struct {
	namespace string
	at        time.Time
}

// yieldBacklog cuts a namespace's backlog down to its part of a batch, or to one write while others are
// writing too. Where each write is a call of its own, full batches would keep the backend as busy as it
// can be, and the others' changes would take several times as long.
func (p *Publisher) yieldBacklog(batch []job) []job {
	if !p.traits.Unbatched {
		return batch
	}
	part, pending := max(p.traits.MaxChanges/batchParts, 1), map[string]int{}
	for _, j := range batch {
		pending[j.write.Namespace]++
	}
	for _, j := range batch {
		if pending[j.write.Namespace] <= part {
			p.lastWriter = lastWriter{j.write.Namespace, time.Now()}
		}
	}
	taken := map[string]int{}
	return slices.DeleteFunc(batch, func(j job) bool {
		namespace, limit := j.write.Namespace, part
		if pending[namespace] > part && namespace != p.lastWriter.namespace && time.Since(p.lastWriter.at) < yieldFor {
			limit = 1
		}
		taken[namespace]++
		return taken[namespace] > limit
	})
}
