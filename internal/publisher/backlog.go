package publisher

import (
	"slices"
	"time"

	"github.com/zonesmith/zonesmith/internal/core/ledger"
)

const (
	// One namespace gets at most 1/batchParts of a batch. With more writes than that it has a backlog.
	batchParts = 4
	// yieldFor is how long after another namespace's write a backlog goes on yielding.
	yieldFor = 250 * time.Millisecond
	// yieldGap is the least time between two writes of a backlog that yields.
	yieldGap = 20 * time.Millisecond
)

// backlogs is what decides whether a namespace with many writes has to yield.
type backlogs struct {
	// pending counts all the writes of the namespaces that had one in the last fetch.
	pending map[string]int
	// lastWriter is the last namespace that wrote with no backlog, at wroteAt.
	lastWriter string
	wroteAt    time.Time
	// nextTurn is when the namespaces that yield may write again.
	nextTurn time.Time
}

func (b *backlogs) count(outbox ledger.Outbox, fetched []*ledger.Write) {
	b.pending = map[string]int{}
	for _, w := range fetched {
		b.pending[w.Namespace] = outbox.Pending(w.Namespace)
	}
}

// partOfBatch is the most writes that one namespace gets.
func (p *Publisher) partOfBatch() int { return max(p.traits.MaxChanges/batchParts, 1) }

func (p *Publisher) hasBacklog(namespace string) bool {
	return p.backlogs.pending[namespace] > p.partOfBatch()
}

// noteWriters remembers that a namespace with no backlog has written, which those that have one then yield to.
func (p *Publisher) noteWriters(jobs []job, now time.Time) {
	for _, j := range jobs {
		if !p.hasBacklog(j.write.Namespace) {
			p.backlogs.lastWriter, p.backlogs.wroteAt = j.write.Namespace, now
		}
	}
}

// yieldBacklog cuts a namespace's backlog down to its part of a batch, or to one write each yieldGap while
// others are writing too. Where each write is a call of its own, even single writes one after the other would
// keep the backend busy, and the others' changes would take several times as long. It may return no job.
func (p *Publisher) yieldBacklog(batch []job) []job {
	if !p.traits.Unbatched {
		return batch
	}
	b, now := &p.backlogs, time.Now()
	p.noteWriters(batch, now)
	taken, turnDue := map[string]int{}, !now.Before(b.nextTurn)
	return slices.DeleteFunc(batch, func(j job) bool {
		namespace, limit := j.write.Namespace, p.partOfBatch()
		if p.hasBacklog(namespace) && namespace != b.lastWriter && now.Sub(b.wroteAt) < yieldFor {
			if !turnDue {
				return true
			}
			limit, b.nextTurn = 1, now.Add(yieldGap)
		}
		taken[namespace]++
		return taken[namespace] > limit
	})
}
