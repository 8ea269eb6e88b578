package publisher_test

import (
	"context"
	"fmt"
	"sync/atomic"
	"testing"
	"time"
)

func TestTheBackendTidiesOnlyInAPauseAfterWrites(t *testing.T) {
	test(t, func(f *fixture) {
		var calls atomic.Int32
		f.traits.Tidy = func(context.Context) bool {
			return calls.Add(1) < 3
		}
		f.start()
		f.pass(time.Minute)
		expect(f, "calls before any write", calls.Load(), 0)
		for i := range 20 {
			f.claim(fmt.Sprint("192.0.2.", 1+i), "web")
			f.pass(50 * time.Millisecond)
		}
		expect(f, "calls while changes keep coming", calls.Load(), 0)
		f.pass(time.Hour)
		expect(f, "calls until nothing is left", calls.Load(), 3)
	})
}
