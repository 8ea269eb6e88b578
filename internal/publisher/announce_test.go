package publisher_test

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/zonesmith/zonesmith/internal/backend/memory"
)

func TestAChangeIsLoggedOnceWhetherOrNotItsFailedWriteWasMade(t *testing.T) {
	for _, made := range []bool{true, false} {
		test(t, func(f *fixture) {
			var log strings.Builder
			f.config.Log = slog.New(slog.NewTextHandler(&log, nil))
			f.start()
			failed := false
			f.onWrite(func(call memory.Call) (err error) {
				if failed || made {
					err = call.Proceed()
				}
				if !failed {
					failed, err = true, errors.Join(err, context.DeadlineExceeded)
				}
				return err
			})
			f.claim("192.0.2.1", "web")
			f.pass(resync + time.Minute)
			expect(f, "lines", strings.Count(log.String(), `name=web.example.com action=create holder="Service shop/web"`), 1)
		})
	}
}
