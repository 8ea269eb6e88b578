package publisher

import (
	"cmp"
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/kube/metrics"
)

// The operations of a backend that are measured. Normalize is not: it is called for
// each name, and seldom does I/O.
const (
	operationRead      = "read"
	operationWrite     = "write"
	operationCheck     = "check"
	operationHeartbeat = "heartbeat"
)

// Meter counts what one zone's publishers do. Like the brake it outlives them, so
// that a new key resets no counter. It is safe for concurrent use.
type Meter struct {
	zone                       string
	calls, failures, changes   *prometheus.CounterVec
	callDuration, publishDelay *prometheus.HistogramVec
	lastRead                   atomic.Pointer[time.Time]
}

// NewMeter returns a meter at zero.
func NewMeter(zone string) *Meter {
	m := &Meter{
		zone:         zone,
		calls:        metrics.BackendCalls.Counters(zone),
		failures:     metrics.BackendErrors.Counters(zone),
		changes:      metrics.Changes.Counters(zone),
		callDuration: metrics.BackendDuration.Histograms(zone),
		publishDelay: metrics.PublishDuration.Histograms(zone),
	}
	// Prometheus sees no increase in a series that starts at 1.
	m.publishDelay.WithLabelValues()
	for _, operation := range []string{operationRead, operationWrite} {
		m.calls.WithLabelValues(operation)
		m.callDuration.WithLabelValues(operation)
	}
	for _, a := range []action{actionCreate, actionUpdate, actionDelete} {
		m.changes.WithLabelValues(string(a))
	}
	return m
}

// Collect gives a scrape the zone's series.
func (m *Meter) Collect(out metrics.Samples) {
	for _, c := range []prometheus.Collector{m.calls, m.failures, m.changes, m.callDuration, m.publishDelay} {
		c.Collect(out)
	}
	if at := m.lastRead.Load(); at != nil {
		out.Add(metrics.LastRead, float64(at.UnixMilli())/1000, m.zone)
	}
}

func (m *Meter) changed(a action, took time.Duration) {
	m.changes.WithLabelValues(string(a)).Inc()
	m.publishDelay.WithLabelValues().Observe(took.Seconds())
}

func (m *Meter) called(ctx context.Context, operation string, start time.Time, err error) {
	if ctx.Err() != nil {
		return // It was we who cut the call short.
	}
	m.calls.WithLabelValues(operation).Inc()
	m.callDuration.WithLabelValues(operation).Observe(time.Since(start).Seconds())
	switch _, overtaken := errors.AsType[*backend.OvertakenError](err); {
	case err == nil:
	case errors.Is(err, backend.ErrRefused):
		m.failures.WithLabelValues(operation, "Refused").Inc()
	case errors.Is(err, backend.ErrStale), overtaken:
		m.failures.WithLabelValues(operation, "Stale").Inc()
	default:
		m.failures.WithLabelValues(operation, Reason(err)).Inc()
	}
}

// applied counts a batch as one call.
func (m *Meter) applied(ctx context.Context, start time.Time, err error) {
	if separate, ok := errors.AsType[*backend.SeparateError](err); ok {
		err = cmp.Or(separate.Errs...)
	}
	m.called(ctx, operationWrite, start, err)
}

// metered is a backend whose calls are counted.
type metered struct {
	backend.Backend
	meter *Meter
}

func (b metered) Read(ctx context.Context, since backend.Version) (backend.Contents, error) {
	start := time.Now()
	contents, err := b.Backend.Read(ctx, since)
	failure := err
	if err == nil || errors.Is(err, backend.ErrUnchanged) {
		failure = nil
		b.meter.lastRead.Store(new(time.Now()))
	}
	b.meter.called(ctx, operationRead, start, failure)
	return contents, err
}

func (b metered) Apply(ctx context.Context, changes []record.Change) error {
	start := time.Now()
	err := b.Backend.Apply(ctx, changes)
	b.meter.applied(ctx, start, err)
	return err
}
