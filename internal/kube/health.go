package kube

import (
	"log/slog"
	"maps"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/zonesmith/zonesmith/internal/kube/metrics"
)

const (
	// steadyAfter is how long a watch must stay open to count as working. One that opens and then
	// fails on its first objects does not.
	steadyAfter = 2 * time.Second
	// WatchFailingAfter is how long a watch must be down to be reported. Listing again takes a moment.
	WatchFailingAfter = 10 * time.Second
)

// WatchFault is why a watch is down.
type WatchFault string

// The faults.
const (
	WatchForbidden   WatchFault = "Zonesmith's account may not list and watch it"
	WatchUnreachable WatchFault = "the API server cannot be reached"
	WatchFails       WatchFault = "its list or watch keeps failing"
)

// Watches knows the health of every watch that is made with its [Watches.Config], whichever
// library runs the watch. It is safe for concurrent use.
type Watches struct {
	log *slog.Logger

	mu     sync.Mutex
	states map[watchKey]*watchState
	// rewinds counts the watches that were found ahead of the API server, and rewoundAt is when the last was.
	rewinds   int
	rewoundAt time.Time
}

// watchKey is the same for all the requests of one reflector.
type watchKey struct {
	resource string
	// variant tells apart watches of one resource.
	variant string
	// stopped is closed when the reflector is stopped.
	stopped <-chan struct{}
}

type watchState struct {
	// opened is when the present request was answered, and zero while there is none.
	opened time.Time
	// fault has lasted since downSince. Neither means anything once the watch is steady.
	fault     WatchFault
	downSince time.Time
	// disconnected says that the API server has been unreachable since the last list.
	disconnected bool
	// rewoundFrom is the last resource version at which the watch was found ahead.
	rewoundFrom string
}

func (s *watchState) steady() bool { return !s.opened.IsZero() && time.Since(s.opened) >= steadyAfter }

// fail notes that a request has failed or ended.
func (s *watchState) fail(fault WatchFault) {
	if s.steady() {
		s.downSince = time.Now()
	}
	s.opened = time.Time{}
	s.setFault(fault)
}

func (s *watchState) open() {
	s.opened = time.Now()
	s.setFault(WatchFails)
}

func (s *watchState) setFault(fault WatchFault) {
	// An API server that is back needs a moment, in which it may even refuse what it should allow.
	if s.fault == WatchUnreachable && fault != WatchUnreachable {
		s.downSince = time.Now()
	}
	s.fault = fault
}

// NewWatches returns one that knows of no watch yet.
func NewWatches(log *slog.Logger) *Watches {
	return &Watches{log: log, states: map[watchKey]*watchState{}}
}

func keyOf(request *http.Request) watchKey {
	// The path is /api/VERSION/.../RESOURCE or /apis/GROUP/VERSION/.../RESOURCE, perhaps after a proxy's prefix.
	path, query := request.URL.Path, request.URL.Query()
	resource := path[strings.LastIndexByte(path, '/')+1:]
	if _, rest, grouped := strings.Cut(path, "/apis/"); grouped {
		group, _, _ := strings.Cut(rest, "/")
		resource += "." + group
	}
	return watchKey{resource, path + query.Get("labelSelector") + request.Header.Get("Accept"), request.Context().Done()}
}

func (w *Watches) update(key watchKey, edit func(*watchState)) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.states[key] == nil {
		w.forgetStopped()
		w.states[key] = &watchState{fault: WatchFails, downSince: time.Now()}
	}
	edit(w.states[key])
}

func (w *Watches) forgetStopped() {
	maps.DeleteFunc(w.states, func(key watchKey, _ *watchState) bool {
		select {
		case <-key.stopped:
			return true
		default:
			return false
		}
	})
}

// noteRewind takes in that a watch is at a later resource version than the API server.
func (w *Watches) noteRewind(key watchKey, version, current string) {
	w.update(key, func(s *watchState) {
		if s.rewoundFrom == version {
			return
		}
		// All the watches find out at about the same time, which is worth one line.
		if time.Since(w.rewoundAt) > time.Minute {
			w.log.Warn("The API server is behind what it has sent before, as after a restore of etcd, so everything is listed again",
				"resource", key.resource, "seen", version, "current", current)
		}
		s.rewoundFrom, w.rewoundAt = version, time.Now()
		w.rewinds++
	})
}

// WatchHealth is the health of all watches at one moment.
type WatchHealth struct {
	// Faults has each watched resource, such as ingresses.networking.k8s.io. The fault of a working one is empty.
	Faults map[string]WatchFault
	// RewoundAt is when a watch was last found ahead of the API server, or zero.
	RewoundAt time.Time
	rewinds   int
}

// Health returns the health of the watches that have not been stopped.
func (w *Watches) Health() WatchHealth {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.forgetStopped()
	health := WatchHealth{Faults: map[string]WatchFault{}, RewoundAt: w.rewoundAt, rewinds: w.rewinds}
	for key, s := range w.states {
		var fault WatchFault
		if !s.steady() && time.Since(s.downSince) >= WatchFailingAfter {
			fault = s.fault
		}
		health.Faults[key.resource] = max(health.Faults[key.resource], fault)
	}
	return health
}

// Collect answers a scrape.
func (w *Watches) Collect(out metrics.Samples) {
	health := w.Health()
	for resource, fault := range health.Faults {
		out.Add(metrics.WatchUp, metrics.Bool(fault == ""), resource)
	}
	out.Add(metrics.WatchRewinds, float64(health.rewinds))
}
