package lease

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/zonesmith/zonesmith/internal/kube"

	"github.com/go-logr/logr"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
	"k8s.io/klog/v2"
)

// memoryLock is a lease that one replica, "us", writes. The tests in test/faults have
// real ones.
type memoryLock struct {
	mu     sync.Mutex
	record resourcelock.LeaderElectionRecord
	err    error
	// stale says that someone else has written since the last read.
	stale bool
	reads int
}

func (m *memoryLock) Get(context.Context) (*resourcelock.LeaderElectionRecord, []byte, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.stale = m.stale && m.err != nil
	m.reads++
	return new(m.record), fmt.Append(nil, m.record), m.err
}

func (m *memoryLock) Update(ctx context.Context, record resourcelock.LeaderElectionRecord) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if ctx.Err() == nil && m.err == nil {
		if m.stale {
			return apierrors.NewConflict(schema.GroupResource{Resource: "leases"}, "memory", errors.New("it has changed"))
		}
		m.record = record
	}
	return errors.Join(ctx.Err(), m.err)
}

func (m *memoryLock) Create(context.Context, resourcelock.LeaderElectionRecord) error {
	return errors.New("it exists")
}
func (m *memoryLock) RecordEvent(string) {}
func (m *memoryLock) Identity() string   { return "us" }
func (m *memoryLock) Describe() string   { return "memory" }

func (m *memoryLock) set(holder string, err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.record.HolderIdentity, m.err, m.stale = holder, err, true
}

func TestCampaign(t *testing.T) {
	for name, c := range map[string]struct {
		// fault comes just after a renewal.
		fault  func(lock *memoryLock, stop func())
		lasts  time.Duration
		holder string
	}{
		"a stop gives the lease up":           {func(_ *memoryLock, stop func()) { stop() }, 0, ""},
		"a lease that is taken is left alone": {func(lock *memoryLock, _ func()) { lock.set("them", nil) }, renewPeriod, "them"},
		"writes end before the lease does":    {func(lock *memoryLock, _ func()) { lock.set("us", errors.New("away")) }, writeWindow, "us"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				lock := &memoryLock{}
				lease := &Lease{lock: lock, log: slog.New(slog.DiscardHandler)}
				ctx, stop := context.WithCancel(klog.NewContext(t.Context(), logr.Discard()))
				defer stop()
				err := lease.Campaign(ctx, func(term context.Context) error {
					defer stop()
					reads := lock.reads
					lock.set("us", nil) // As when someone labels it.
					time.Sleep(30 * renewPeriod)
					if synctest.Wait(); !lease.Held() {
						t.Error("the lease was not kept")
					}
					if reads = lock.reads - reads; reads != 1 {
						t.Errorf("the lease was read %d times for one edit by someone else", reads)
					}
					start := time.Now()
					c.fault(lock, stop)
					if <-term.Done(); time.Since(start) != c.lasts || lease.Held() {
						t.Errorf("the term went on for %s, want %s", time.Since(start), c.lasts)
					}
					return nil
				})
				if err != nil || lock.record.HolderIdentity != c.holder {
					t.Errorf("the lease is left to %q, want %q; the error is %v", lock.record.HolderIdentity, c.holder, err)
				}
			})
		})
	}
}

func TestFencesNeedNoTimer(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer server.Close()
	send := func(ctx context.Context, client *http.Client, method string) error {
		request, err := http.NewRequestWithContext(ctx, method, server.URL, nil)
		if err != nil {
			return err
		}
		response, err := client.Do(request)
		if err != nil {
			return err
		}
		return response.Body.Close()
	}
	fence := func(lease *Lease) FencedClient {
		plain, err := kube.NewClient(&rest.Config{Host: server.URL}, "test", false)
		if err != nil {
			t.Fatal(err)
		}
		fenced, err := lease.Fence(plain)
		if err != nil {
			t.Fatal(err)
		}
		return fenced
	}

	for name, write := range map[string]func(context.Context, *Lease) error{
		"a Kubernetes client": func(_ context.Context, lease *Lease) error {
			client, err := rest.HTTPClientFor(fence(lease).REST)
			if err == nil {
				err = send(t.Context(), client, http.MethodGet)
			}
			if err != nil {
				t.Fatal("a read is not fenced, but gave", err)
			}
			return send(t.Context(), client, http.MethodPatch)
		},
		"any client with the context": func(term context.Context, lease *Lease) error {
			call, cancel := context.WithTimeout(fence(lease).FenceContext(term), time.Minute)
			defer cancel()
			return send(call, server.Client(), http.MethodPost)
		},
	} {
		lease := &Lease{}
		ctx, term := newTerm(t.Context(), time.Now().Add(time.Hour))
		lease.term.Store(term)
		if err := write(ctx, lease); err != nil {
			t.Errorf("%s cannot write during the term: %v", name, err)
		}
		// So it is when a frozen process wakes: time is up, and the timer has yet to run.
		term.deadline.Store(new(time.Now()))
		if write(ctx, lease) == nil {
			t.Errorf("%s writes after the deadline", name)
		}
		if term.extend(time.Now().Add(time.Hour)); lease.Held() {
			t.Error("a late renewal revives the term")
		}
	}
}
