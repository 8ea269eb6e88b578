package nameserver

import (
	"sync/atomic"

	"github.com/miekg/dns"
)

// Counts say what a Server has done.
type Counts struct {
	// Answered counts the queries that got a reply, by its code.
	Answered [dns.RcodeBadCookie + 1]uint64
	// Truncated counts the replies that the rate limit cut short. Dropped counts those
	// that it held back, and the datagrams that the Handler had no slot for.
	Truncated, Dropped uint64
}

// counters is the Counts of one UDP socket, or of all the rest, so that cores do not
// contend for a counter.
type counters struct {
	codes              [dns.RcodeBadCookie + 1]atomic.Uint64
	truncated, dropped atomic.Uint64
	_                  [64]byte // keeps the next counters out of this one's cache lines
}

// Counts may be called at any time.
func (s *Server) Counts() (counts Counts) {
	for i := range s.socketCounters {
		t := &s.socketCounters[i]
		for code := range t.codes {
			counts.Answered[code] += t.codes[code].Load()
		}
		counts.Truncated += t.truncated.Load()
		counts.Dropped += t.dropped.Load()
	}
	return counts
}
