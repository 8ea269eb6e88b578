package worker

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestAPulseTicksDuringWorkAndOnceAfter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newPulse()
		ticker := p.NewTicker(time.Second)
		defer ticker.Stop()
		expect := func(when string, want int) {
			t.Helper()
			ticks := 0
			for end := time.After(10*time.Second + time.Millisecond); end != nil; {
				select {
				case <-ticker.C():
					ticks++
				case <-end:
					end = nil
				}
			}
			if ticks != want {
				t.Errorf("%s: %d ticks in ten seconds, want %d", when, ticks, want)
			}
		}
		for range 2 {
			expect("at rest", 0)
			p.count(2)
			expect("with two keys", 10)
			p.count(-1)
			expect("with one", 10)
			p.count(-1)
			expect("after the last", 1)
		}
	})
}
