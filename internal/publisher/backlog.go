package publisher

import (
	"slices"
	"time"
)

// yieldFor is how long after another namespace's write a backlog goes on yielding.
const yieldFor = 250 * time.Millisecond

// yieldBacklog cuts a batch that one namespace's backlog has mostly filled down to one of that namespace's
// writes, while others are writing too. Where each write is a call of its own, full batches would keep the
// backend as busy as it can be, and the others' changes would take several times as long.
func (p *Publisher) yieldBacklog(batch []job) []job {
	if !p.traits.Unbatched || len(batch) == 0 {
		return batch
	}
	// Namespaces take turns, so the one with the most writes has the last.
	last := batch[len(batch)-1].write.Namespace
	ofLast := func(j job) bool { return j.write.Namespace == last }
	others := slices.DeleteFunc(slices.Clone(batch), ofLast)
	backlog := len(batch) == p.traits.MaxChanges && len(others) < len(batch)/2
	if !backlog || len(others) > 0 {
		p.yieldUntil = time.Now().Add(yieldFor)
	}
	if !backlog || !time.Now().Before(p.yieldUntil) {
		return batch
	}
	return append(others, batch[slices.IndexFunc(batch, ofLast)])
}
