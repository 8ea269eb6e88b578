package nodes

import (
	"cmp"
	"context"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"golang.org/x/time/rate"
	"k8s.io/apimachinery/pkg/types"

	"github.com/zonesmith/zonesmith/internal/kube/worker"
	"github.com/zonesmith/zonesmith/internal/nodes/cloud"
	"github.com/zonesmith/zonesmith/internal/nodes/config"
)

const (
	// batchDelay is how long a look-up waits for more queries to join its batch.
	batchDelay = 100 * time.Millisecond
	// Up to burst look-ups start at once, and after that one in each defaultPace. So the
	// faster Nodes are created, the larger the batches.
	burst, defaultPace = 5, 4 * time.Second
	maxBatch           = 1000
	lookupTimeout      = 3 * time.Minute
	// recheck is the longest wait between look-ups for a Node that is not ready or not
	// initialized, or whose instance is not known to run.
	recheck = 30 * time.Second
)

// request is a query for one Node. The UID keeps a later Node of the same name from getting
// its answer.
type request struct {
	cloud.Query
	uid types.UID
	// ready says whether the Node was ready at the time of the request.
	ready bool
}

type answer struct {
	request request
	cloud.Instance
	at time.Time
	// The last streak look-ups all found this state, the first of them at since.
	streak int
	since  time.Time
}

// answers reports whether a is the answer to q. An instance that was found by name remains the
// answer after the Node has been given that instance's providerID.
func (a answer) answers(q request) bool {
	sameID := q.ProviderID != "" && q.ProviderID == cmp.Or(a.request.ProviderID, a.ProviderID)
	return a.request.uid == q.uid && (sameID || a.request.Query == q.Query)
}

// expiry returns when to look the instance up again. Long waits end at a multiple of the
// period, so that Nodes that were created at different times are refreshed in one batch.
func (a answer) expiry(ready, waiting bool, refresh time.Duration) time.Time {
	if ready != a.request.ready && (!ready || a.State != cloud.Running) {
		return a.at
	}
	period := min(recheck, refresh)
	if ready && !waiting && a.State == cloud.Running {
		period = refresh
	}
	// A new Node is retried soon, since the cloud may list its instance only a moment late.
	if backoff := time.Second << min(a.streak-1, 10); waiting && backoff < period {
		return a.at.Add(backoff)
	}
	// The quarter keeps an answer that comes just before a multiple from expiring before it is
	// used.
	return a.at.Add(period / 4).Truncate(period).Add(period)
}

// finder batches and caches the look-ups of one cloud.
type finder struct {
	config config.Cloud
	cloud  cloud.Cloud
	pace   *rate.Limiter
	log    *slog.Logger
	// lookups is shared by all finders, and outlives them.
	lookups *prometheus.CounterVec
	// answered is called with the name of each Node that has a new answer.
	answered func(node string)
	// foundAny is set once a look-up has found any Node's instance.
	foundAny atomic.Bool

	wake chan struct{}
	mu   sync.Mutex
	// A request stays in pending while it is being answered. Both maps are by Node name.
	pending map[string]request
	answers map[string]answer
}

func newFinder(c config.Cloud, opened cloud.Cloud, pace time.Duration, log *slog.Logger, lookups *prometheus.CounterVec, answered func(string)) *finder {
	return &finder{
		config: c, cloud: opened, log: log.With("cloud", c.Name), lookups: lookups, answered: answered,
		pace: rate.NewLimiter(rate.Every(cmp.Or(pace, defaultPace)), burst),
		wake: make(chan struct{}, 1), pending: map[string]request{}, answers: map[string]answer{},
	}
}

// last returns the latest answer to a request, however old.
func (f *finder) last(q request) (answer, bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	a, ok := f.answers[q.Name]
	return a, ok && a.answers(q)
}

func (f *finder) ask(q request) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.pending[q.Name] = q
	f.wakeUp()
}

func (f *finder) wakeUp() {
	select {
	case f.wake <- struct{}{}:
	default:
	}
}

func (f *finder) forget(node string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	delete(f.pending, node)
	delete(f.answers, node)
}

func (f *finder) run(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-f.wake:
		}
		if !worker.Sleep(ctx, max(batchDelay, f.pace.Reserve().Delay())) {
			return
		}
		if batch := f.batch(); len(batch) > 0 {
			f.store(batch, f.lookUp(ctx, batch))
		}
	}
}

func (f *finder) batch() []request {
	f.mu.Lock()
	defer f.mu.Unlock()
	var batch []request
	for _, q := range f.pending {
		if batch = append(batch, q); len(batch) == maxBatch {
			break
		}
	}
	return batch
}

// lookUp turns an error into an unknown state for each request.
func (f *finder) lookUp(ctx context.Context, batch []request) []cloud.Instance {
	queries := make([]cloud.Query, len(batch))
	for i, q := range batch {
		queries[i] = q.Query
	}
	bounded, cancel := context.WithTimeout(ctx, lookupTimeout)
	defer cancel()
	instances, err := f.cloud.Instances(bounded, queries)
	if err != nil {
		if ctx.Err() == nil {
			f.log.Error("A look-up failed, and will be tried again", "nodes", len(batch), "error", err)
		}
		return slices.Repeat([]cloud.Instance{{Why: err}}, len(batch))
	}
	return instances
}

func (f *finder) store(batch []request, instances []cloud.Instance) {
	f.mu.Lock()
	defer f.mu.Unlock()
	now := time.Now()
	for i, q := range batch {
		f.lookups.WithLabelValues(f.config.Name, instances[i].State.String()).Inc()
		if instances[i].State.Exists() {
			f.foundAny.Store(true)
		}
		if _, wanted := f.pending[q.Name]; !wanted {
			continue
		}
		a := answer{request: q, Instance: instances[i], at: now, streak: 1, since: now}
		// The streak starts again when readiness changes. Otherwise a ready Node that the
		// cloud has wrongly called gone for days would be deleted at its next reboot.
		if before := f.answers[q.Name]; before.answers(q) && before.State == a.State && before.request.ready == q.ready {
			a.streak, a.since = before.streak+1, before.since
		}
		f.answers[q.Name] = a
		delete(f.pending, q.Name)
		f.answered(q.Name)
	}
	// Drop a wake-up for a request that this batch has answered: it would use up the rate
	// limit.
	select {
	case <-f.wake:
	default:
	}
	if len(f.pending) > 0 {
		f.wakeUp()
	}
}
