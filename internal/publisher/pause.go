package publisher

import "github.com/zonesmith/zonesmith/internal/core/ledger"

// hold hands jobs back to the ledger if the zone is paused, and reports whether it is.
func (p *Publisher) hold(jobs []job) (paused bool) {
	p.Outbox(func(outbox ledger.Outbox) {
		if paused = outbox.Paused(); paused {
			for _, j := range jobs {
				outbox.Hold(j.write, j.change)
			}
		}
	})
	return paused
}
