package balancer

import (
	"context"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
)

const maxRetryDelay = 30 * time.Second

// schedule says when each Service is next handled. A work queue would not do, because it hands
// out one key at a time, and a batch needs all that are due.
type schedule struct {
	mu      sync.Mutex
	entries map[types.NamespacedName]*entry
	wake    chan struct{}
}

type entry struct {
	// due is zero while the Service is in a batch. A change during the batch sets it again.
	due     time.Time
	retries int
}

func newSchedule() *schedule {
	return &schedule{entries: map[types.NamespacedName]*entry{}, wake: make(chan struct{}, 1)}
}

// by makes the entry due at a time, unless it is due sooner.
func (e *entry) by(due time.Time) {
	if e.due.IsZero() || due.Before(e.due) {
		e.due = due
	}
}

// edit changes the entries, and has wait look at them again.
func (s *schedule) edit(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

// now adds a Service that has changed.
func (s *schedule) now(key types.NamespacedName) {
	s.edit(func() {
		if s.entries[key] == nil {
			s.entries[key] = &entry{}
		}
		s.entries[key].retries = 0
		s.entries[key].by(time.Now())
	})
}

func (s *schedule) allNow() {
	s.edit(func() {
		for _, e := range s.entries {
			e.by(time.Now())
		}
	})
}

func (s *schedule) forget(key types.NamespacedName) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.entries, key)
}

// update does nothing for a Service that was forgotten during its batch.
func (s *schedule) update(key types.NamespacedName, change func(*entry)) {
	s.edit(func() {
		if e := s.entries[key]; e != nil {
			change(e)
		}
	})
}

// refresh waits until a multiple of the period, so that all Services share one batch.
func (s *schedule) refresh(key types.NamespacedName, now time.Time, period time.Duration) {
	s.update(key, func(e *entry) {
		e.retries = 0
		e.by(now.Add(period / 4).Truncate(period).Add(period))
	})
}

func (s *schedule) retry(key types.NamespacedName, now time.Time) {
	s.update(key, func(e *entry) {
		e.by(now.Add(min(500*time.Millisecond<<min(e.retries, 10), maxRetryDelay)))
		e.retries++
	})
}

// putBack makes Services due in the given order and ahead of all others, so that a throttle
// cannot starve the end of a batch.
func (s *schedule) putBack(keys []types.NamespacedName) {
	for i, key := range keys {
		s.update(key, func(e *entry) { e.by(time.Unix(int64(i), 0)) })
	}
}

// take returns the Services that are due, the longest waiting first. Each must then be passed
// to refresh, retry or putBack.
func (s *schedule) take(now time.Time) (keys []types.NamespacedName) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for key, e := range s.entries {
		if !e.due.After(now) {
			keys = append(keys, key)
		}
	}
	slices.SortFunc(keys, func(a, b types.NamespacedName) int { return s.entries[a].due.Compare(s.entries[b].due) })
	for _, key := range keys {
		s.entries[key].due = time.Time{}
	}
	return keys
}

// wait returns when some Service is due, or false when the context ends.
func (s *schedule) wait(ctx context.Context) bool {
	for {
		var first entry
		s.mu.Lock()
		for _, e := range s.entries {
			first.by(e.due)
		}
		s.mu.Unlock()
		var timer <-chan time.Time
		if !first.due.IsZero() {
			timer = time.After(time.Until(first.due))
		}
		select {
		case <-ctx.Done():
			return false
		case <-timer:
			return true
		case <-s.wake:
		}
	}
}
