package publisher_test

import (
	"context"
	"fmt"
	"testing"
	"time"
)

func TestTheBackendTidiesOnlyInAPauseAfterWrites(t *testing.T) {
	test(t, func(f *fixture) {
		calls := 0
		f.traits.Tidy = func(context.Context) bool {
			calls++
			return calls < 3
		}
		f.start()
		f.pass(time.Minute)
		expect(f, "calls before any write", calls, 0)
		for i := range 20 {
			f.claim(fmt.Sprint("192.0.2.", 1+i), "web")
			f.pass(50 * time.Millisecond)
		}
		expect(f, "calls while changes keep coming", calls, 0)
		f.pass(time.Hour)
		expect(f, "calls until nothing is left", calls, 3)
	})
}
