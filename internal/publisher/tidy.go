package publisher

import (
	"context"
	"time"
)

// tidyDelay is how long after a write the backend tidies up, unless another write has come by then.
const tidyDelay = 100 * time.Millisecond

// planTidying follows a write.
func (p *Publisher) planTidying() {
	if p.traits.Tidy != nil && !p.DryRun {
		p.tidyAt = time.Now().Add(tidyDelay)
	}
}

// tidy does one part of the backend's tidying if that is due. The next part is then due at once.
func (p *Publisher) tidy(ctx context.Context) {
	if !p.tidyAt.IsZero() && !time.Now().Before(p.tidyAt) && (p.paused || !p.traits.Tidy(ctx)) {
		p.tidyAt = time.Time{}
	}
}
