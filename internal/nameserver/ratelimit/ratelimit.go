// Package ratelimit keeps a name server from being used to flood a third party.
//
// A forger can ask in any address's name. So what is limited is how often one network
// is sent the same reply, which a real resolver would have cached.
package ratelimit

import (
	"hash/maphash"
	"math/rand/v2"
	"net/netip"
	"slices"
	"sync/atomic"
	"time"
)

const (
	// Clients are grouped into networks of the size that one victim is likely to have.
	ipv4Bits, ipv6Bits = 24, 56
	// buckets is fixed, so that no flood can use up memory. Streams of replies that
	// fall in one bucket share its rate.
	buckets = 1 << 18
)

// Config says how much is allowed.
type Config struct {
	// PerSecond is how many like replies a network gets each second, and in a burst.
	// With 0 there is no limit.
	PerSecond int
	// Slip has one in so many of the other replies sent truncated, so that a real
	// client can turn to TCP. With 0 all are dropped.
	Slip int
	// Exempt are the clients that are never limited.
	Exempt []netip.Prefix
}

// Verdict is what becomes of a reply.
type Verdict int

// The verdicts.
const (
	Send Verdict = iota
	Truncate
	Drop
)

// Topic is what like replies have in common. The zero Topic is that of errors.
type Topic struct {
	Name []byte
	Type uint16
}

// Limiter is safe for concurrent use, and takes no lock.
type Limiter struct {
	config   Config
	interval time.Duration
	seed     maphash.Seed
	start    time.Time
	// paidUntil is, for each bucket, when its replies so far would all have been sent
	// at an even pace. It counts from start.
	paidUntil [buckets]atomic.Int64
}

// New returns nil if there is no limit.
func New(config Config) *Limiter {
	if config.PerSecond <= 0 {
		return nil
	}
	return &Limiter{config: config, interval: time.Second / time.Duration(config.PerSecond), seed: maphash.MakeSeed(), start: time.Now()}
}

// Judge counts a reply to a client.
func (l *Limiter) Judge(client netip.Addr, topic Topic, now time.Time) Verdict {
	if slices.ContainsFunc(l.config.Exempt, func(p netip.Prefix) bool { return p.Contains(client) }) {
		return Send
	}
	bucket, elapsed := &l.paidUntil[l.hash(client, topic)%buckets], now.Sub(l.start)
	for {
		paid := bucket.Load()
		next := max(time.Duration(paid), elapsed) + l.interval
		if next > elapsed+time.Second {
			break
		}
		if bucket.CompareAndSwap(paid, int64(next)) {
			return Send
		}
	}
	// Choose at random. Taking every nth reply could always drop the same one of two alternating queries.
	if l.config.Slip > 0 && rand.N(l.config.Slip) == 0 {
		return Truncate
	}
	return Drop
}

func (l *Limiter) hash(client netip.Addr, topic Topic) uint64 {
	kept := ipv6Bits / 8
	if client.Is4() {
		kept = (96 + ipv4Bits) / 8
	}
	var buffer [16 + 2 + 255]byte
	network := client.As16()
	clear(network[kept:])
	key := append(append(buffer[:0], network[:]...), byte(topic.Type>>8), byte(topic.Type))
	return maphash.Bytes(l.seed, append(key, topic.Name...))
}
