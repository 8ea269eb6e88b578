package ratelimit_test

import (
	"net/netip"
	"testing"
	"time"

	"github.com/zonesmith/zonesmith/internal/nameserver/ratelimit"
)

// flood counts the verdicts on n replies at one moment.
func flood(l *ratelimit.Limiter, n int, client string, topic ratelimit.Topic, now time.Time) map[ratelimit.Verdict]int {
	verdicts := map[ratelimit.Verdict]int{}
	for range n {
		verdicts[l.Judge(netip.MustParseAddr(client), topic, now)]++
	}
	return verdicts
}

func TestRate(t *testing.T) {
	l, now := ratelimit.New(ratelimit.Config{PerSecond: 10}), time.Now()
	for _, step := range []struct {
		pause time.Duration
		sent  int
	}{{0, 10}, {99 * time.Millisecond, 0}, {time.Millisecond, 1}, {500 * time.Millisecond, 5}, {time.Hour, 10}} {
		now = now.Add(step.pause)
		if got := flood(l, 100, "192.0.2.1", ratelimit.Topic{}, now); got[ratelimit.Send] != step.sent || got[ratelimit.Truncate] > 0 {
			t.Errorf("%+v: got %v", step, got)
		}
	}
}

func TestWhatSharesARate(t *testing.T) {
	web := ratelimit.Topic{Name: []byte("web"), Type: 1}
	for _, tc := range []struct {
		first, second string
		topic         ratelimit.Topic
		shared        bool
	}{
		{"192.0.2.1", "192.0.2.255", web, true},
		{"192.0.2.1", "192.0.3.1", web, false},
		{"2001:db8::1", "2001:db8:0:ff::2", web, true},
		{"2001:db8::1", "2001:db8:0:100::1", web, false},
		{"192.0.2.1", "192.0.2.1", ratelimit.Topic{Name: []byte("www"), Type: 1}, false},
		{"192.0.2.1", "192.0.2.1", ratelimit.Topic{Name: []byte("web"), Type: 28}, false},
		{"10.0.0.1", "10.0.0.1", web, false},
	} {
		// Any two streams meet in one limiter of 262,144, but not in three running.
		shared := true
		for range 3 {
			l, now := ratelimit.New(ratelimit.Config{PerSecond: 1, Exempt: []netip.Prefix{netip.MustParsePrefix("10.0.0.0/8")}}), time.Now()
			flood(l, 1, tc.first, web, now)
			shared = shared && flood(l, 1, tc.second, tc.topic, now)[ratelimit.Drop] == 1
		}
		if shared != tc.shared {
			t.Errorf("%+v: shared is %t", tc, shared)
		}
	}
}

func TestSlip(t *testing.T) {
	got := flood(ratelimit.New(ratelimit.Config{PerSecond: 1, Slip: 4}), 10_001, "192.0.2.1", ratelimit.Topic{}, time.Now())
	// The bounds are eleven standard deviations from 2,500.
	if n := got[ratelimit.Truncate]; n < 2000 || n > 3000 {
		t.Errorf("got %v, want about a quarter truncated", got)
	}
}
