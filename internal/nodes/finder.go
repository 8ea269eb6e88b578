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
	// gather is how long a look-up waits for company.
	gather = 100 * time.Millisecond
	// A quiet cloud is asked at once, up to burst times, and a busy one once a pace:
	// the faster Nodes come, the larger the batches.
	burst, defaultPace = 5, 4 * time.Second
	maxBatch           = 1000
	lookupTimeout      = 3 * time.Minute
	// recheck is the longest that a Node in doubt waits for another look-up.
	recheck = 30 * time.Second
)

// question is a query for one Node, which a later Node of its name does not inherit.
type question struct {
	cloud.Query
	uid types.UID
	// ready is what the Node was when it asked.
	ready bool
}

type answer struct {
	question question
	cloud.Instance
	at time.Time
	// The last streak look-ups all found this state, the first of them at since.
	streak int
	since  time.Time
}

// about reports whether the answer is to the same question. One that was found by
// name still is when the Node has been given its providerID.
func (a answer) about(q question) bool {
	sameID := q.ProviderID != "" && q.ProviderID == cmp.Or(a.question.ProviderID, a.ProviderID)
	return a.question.uid == q.uid && (sameID || a.question.Query == q.Query)
}

// expiry is when to ask again. Long waits end on the clock's own beat, so that
// Nodes that came one by one are refreshed together.
func (a answer) expiry(ready, waiting bool, refresh time.Duration) time.Time {
	if ready != a.question.ready && (!ready || a.State != cloud.Running) {
		return a.at
	}
	period := min(recheck, refresh)
	if ready && !waiting && a.State == cloud.Running {
		period = refresh
	}
	// An instance that is a moment late should cost its Node only a moment.
	if backoff := time.Second << min(a.streak-1, 10); waiting && backoff < period {
		return a.at.Add(backoff)
	}
	// An answer that comes just before a beat must last long enough to be acted on.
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
	// proven is set once the credentials have shown any Node's instance.
	proven atomic.Bool

	wake chan struct{}
	mu   sync.Mutex
	// A question stays in asked while it is being answered. Both are by Node name.
	asked   map[string]question
	answers map[string]answer
}

func newFinder(c config.Cloud, opened cloud.Cloud, pace time.Duration, log *slog.Logger, lookups *prometheus.CounterVec, answered func(string)) *finder {
	return &finder{
		config: c, cloud: opened, log: log.With("cloud", c.Name), lookups: lookups, answered: answered,
		pace: rate.NewLimiter(rate.Every(cmp.Or(pace, defaultPace)), burst),
		wake: make(chan struct{}, 1), asked: map[string]question{}, answers: map[string]answer{},
	}
}

// last returns the latest answer to a question, however old.
func (f *finder) last(q question) (answer, bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	a, ok := f.answers[q.Name]
	return a, ok && a.about(q)
}

func (f *finder) ask(q question) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.asked[q.Name] = q
	f.rouse()
}

func (f *finder) rouse() {
	select {
	case f.wake <- struct{}{}:
	default:
	}
}

func (f *finder) forget(node string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	delete(f.asked, node)
	delete(f.answers, node)
}

func (f *finder) run(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-f.wake:
		}
		if !worker.Sleep(ctx, max(gather, f.pace.Reserve().Delay())) {
			return
		}
		if batch := f.batch(); len(batch) > 0 {
			f.store(batch, f.lookUp(ctx, batch))
		}
	}
}

func (f *finder) batch() []question {
	f.mu.Lock()
	defer f.mu.Unlock()
	var batch []question
	for _, q := range f.asked {
		if batch = append(batch, q); len(batch) == maxBatch {
			break
		}
	}
	return batch
}

// lookUp turns an error into an unknown state for each question.
func (f *finder) lookUp(ctx context.Context, batch []question) []cloud.Instance {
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

func (f *finder) store(batch []question, instances []cloud.Instance) {
	f.mu.Lock()
	defer f.mu.Unlock()
	now := time.Now()
	for i, q := range batch {
		f.lookups.WithLabelValues(f.config.Name, instances[i].State.String()).Inc()
		if instances[i].State.Exists() {
			f.proven.Store(true)
		}
		if _, wanted := f.asked[q.Name]; !wanted {
			continue
		}
		a := answer{question: q, Instance: instances[i], at: now, streak: 1, since: now}
		// Days of "gone" that a ready Node belied must not delete it at its next reboot.
		if before := f.answers[q.Name]; before.about(q) && before.State == a.State && before.question.ready == q.ready {
			a.streak, a.since = before.streak+1, before.since
		}
		f.answers[q.Name] = a
		delete(f.asked, q.Name)
		f.answered(q.Name)
	}
	// A wake-up for a question that has been answered meanwhile would waste a turn.
	select {
	case <-f.wake:
	default:
	}
	if len(f.asked) > 0 {
		f.rouse()
	}
}
