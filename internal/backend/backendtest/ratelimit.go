package backendtest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// LargeZone is how many sets every backend must be able to read under its vendor's rate limit.
const LargeZone = 20_000

// LargeZoneSet returns the i-th of them.
func LargeZoneSet(i int) record.Set {
	return record.Set{Name: record.Name(fmt.Sprintf("host-%05d.%s", i, Domain)), Type: record.A, TTL: 300, Targets: []record.Target{{Value: "192.0.2.1"}}}
}

// RateLimit is what a vendor publishes.
type RateLimit struct {
	Requests int
	Per      time.Duration
	// Block is how long all requests are turned down once the limit is passed.
	Block time.Duration
	// Status and Body are the answer then. The default is a bare 429.
	Status int
	Body   string
}

// ReadLargeZone has a backend read a LargeZone on a fake clock, while another program uses nine tenths of
// the limit. Open gets a function that puts the limit in front of a transport, which must keep no
// connection open: the clock stands still while one is read.
func ReadLargeZone(t *testing.T, limit RateLimit, open func(limited func(http.RoundTripper) http.RoundTripper) backend.Backend) {
	synctest.Test(t, func(t *testing.T) {
		limit.Requests = max(1, limit.Requests/10)
		l := &limiter{RateLimit: limit}
		b := open(func(next http.RoundTripper) http.RoundTripper {
			l.next = next
			return l
		})
		start := time.Now()
		ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
		defer cancel()
		contents, err := read(ctx, b, "")
		Expect(t, errors.Join(err, b.Close()), nil)
		if len(contents.Sets) < LargeZone || l.throttled == 0 {
			t.Fatalf("read %d sets of %d, and met the limit %d times", len(contents.Sets), LargeZone, l.throttled)
		}
		t.Logf("the read took %s and was throttled %d times", time.Since(start), l.throttled)
	})
}

type limiter struct {
	RateLimit
	next      http.RoundTripper
	served    []time.Time
	blocked   time.Time
	throttled int
}

func (l *limiter) RoundTrip(r *http.Request) (*http.Response, error) {
	now := time.Now()
	l.served = slices.DeleteFunc(l.served, func(at time.Time) bool { return now.Sub(at) >= l.Per })
	if !now.Before(l.blocked) {
		if len(l.served) < l.Requests {
			l.served = append(l.served, now)
			return l.next.RoundTrip(r)
		}
		l.blocked = now.Add(l.Block)
	}
	l.throttled++
	return &http.Response{
		StatusCode: cmp.Or(l.Status, http.StatusTooManyRequests), Request: r, Header: http.Header{}, Body: io.NopCloser(strings.NewReader(l.Body)),
	}, nil
}
