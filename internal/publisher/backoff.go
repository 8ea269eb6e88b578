package publisher

import "time"

// backoff gives delays that double from first to most.
type backoff struct {
	first, most time.Duration
	jitter      func(time.Duration) time.Duration
	current     time.Duration
}

// next returns between half of the current delay and all of it, so that zones
// which failed together do not return together.
func (b *backoff) next() time.Duration {
	b.current = min(max(2*b.current, b.first), b.most)
	return b.current - b.jitter(b.current/2+1)
}

func (b *backoff) reset() { b.current = 0 }
