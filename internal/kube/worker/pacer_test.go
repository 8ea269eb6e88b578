package worker

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestPacerBoundsEachKeyByItself(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, start := NewPacer[string](10*time.Second), time.Now()
		for range 100 {
			time.Sleep(p.Wait("busy"))
			p.Spend("busy", time.Second)
		}
		if took := time.Since(start); took != 89*time.Second {
			t.Errorf("100 writes took %s, want 11 at once and then one a second", took)
		}
		if wait := p.Wait("quiet"); wait != 0 {
			t.Errorf("another key waits for %s", wait)
		}
		time.Sleep(time.Minute)
		p.mu.Lock()
		defer p.mu.Unlock()
		if p.paidOff != nil {
			t.Errorf("at rest it remembers %v", p.paidOff)
		}
	})
}
