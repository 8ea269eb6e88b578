// Package tracker keeps the names of a cluster current, for `status --watch` and the web view. It
// lists the cluster once, with the user's rights, and from then on passes what the watches say
// through the controller's own engine. It writes nothing.
package tracker

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zonesmith/zonesmith/internal/cli/inspect"
	"github.com/zonesmith/zonesmith/internal/cli/plan"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/kube"
	"github.com/zonesmith/zonesmith/internal/kube/worker"
)

// relistPause is the least time between two listings. To spare the API server, the pause is also
// at least four times as long as the last listing took.
const relistPause = time.Second

// Config is what a Tracker uses.
type Config struct {
	REST *rest.Config
	// Reload, if set, reads the kubeconfig again before each listing, since a new login may have replaced its token.
	Reload          func() (*rest.Config, error)
	SystemNamespace string
	// Namespace is empty for all. Fallback, if set, is tracked when the user may not list all.
	Namespace, Fallback string
	// Settings is called before each listing.
	Settings func(context.Context, client.Client) (plan.Settings, error)
	// Progress, if set, is told what the first listing reads.
	Progress func(what string)
}

// State is what is known at one moment.
type State struct {
	// Snapshot is nil until the cluster has been listed. It is out of date while there is a Problem.
	Snapshot *Snapshot
	// Problem is why the last listing failed, and Since is when listings began to fail.
	Problem error
	Since   time.Time
	// Outdated is closed when there is a newer state.
	Outdated <-chan struct{}
}

// Tracker is safe for concurrent use.
type Tracker struct {
	config Config
	state  atomic.Pointer[State]
	// outdate closes the channel of the present state. Only Run uses it.
	outdate chan struct{}

	mu sync.Mutex
	// model and cluster are those of the last listing that succeeded.
	model   *Model
	cluster plan.Cluster
}

// New does no I/O.
func New(config Config) *Tracker {
	t := &Tracker{config: config, outdate: make(chan struct{})}
	t.publish(State{})
	return t
}

// State never waits.
func (t *Tracker) State() State { return *t.state.Load() }

func (t *Tracker) publish(next State) {
	old := t.outdate
	t.outdate = make(chan struct{})
	next.Outdated = t.outdate
	t.state.Store(&next)
	close(old)
}

// Run tracks the cluster until the context ends. Whenever a watch cannot go on, it lists again.
func (t *Tracker) Run(ctx context.Context) {
	for {
		start := time.Now()
		s, err := t.list(ctx)
		next := time.Now().Add(max(relistPause, 4*time.Since(start)))
		if err == nil {
			err = s.follow(ctx)
		} else {
			next = time.Now().Add(min(time.Until(next), probeInterval)) // A timeout is no measure of the load.
		}
		if err != nil && ctx.Err() == nil {
			t.fail(err)
		}
		if !worker.Sleep(ctx, time.Until(next)) || ctx.Err() != nil {
			return
		}
	}
}

func (t *Tracker) fail(err error) {
	state := t.State()
	if state.Problem == nil {
		state.Since = time.Now()
	}
	// What the user may no longer list, or what is gone, must not stay on show.
	if errors.Is(err, inspect.ErrForbidden) || errors.Is(err, inspect.ErrNotInstalled) {
		state.Snapshot = nil
	}
	state.Problem = err
	t.publish(state)
}

// currentREST stays with the first cluster, even if the kubeconfig's current context has moved to another.
func (t *Tracker) currentREST() *rest.Config {
	if t.config.Reload != nil {
		if now, err := t.config.Reload(); err == nil && now.Host == t.config.REST.Host {
			return now
		}
	}
	return t.config.REST
}

func (t *Tracker) list(ctx context.Context) (*session, error) {
	// A new client, because an old one remembers kinds that may be gone.
	c, err := kube.NewClient(t.currentREST(), kube.Component, false)
	if err != nil {
		return nil, err
	}
	cluster := plan.Cluster{Client: c, SystemNamespace: t.config.SystemNamespace, Progress: func(string) {}}
	listing := cluster
	if t.config.Progress != nil && t.State().Snapshot == nil {
		listing.Progress = t.config.Progress
	}
	settings, err := t.config.Settings(ctx, c)
	if err != nil {
		return nil, err
	}
	namespace := t.config.Namespace
	world, err := listing.List(ctx, namespace, settings)
	if err == nil && namespace == "" && t.config.Fallback != "" && slices.Contains(world.Forbidden, plan.KindAccess) {
		namespace = t.config.Fallback
		world, err = listing.List(ctx, namespace, settings)
	}
	if listing.Progress(""); err != nil {
		return nil, err
	}
	model, err := NewModel(ctx, world, namespace, settings)
	if err != nil {
		return nil, err
	}
	t.mu.Lock()
	t.model, t.cluster = model, cluster
	t.mu.Unlock()
	t.publish(State{Snapshot: model.Snapshot()})
	return &session{tracker: t, model: model, cluster: cluster, rest: c.REST}, nil
}

// Explain does what `zonesmith explain` does, without listing the cluster. The server is empty for the zone's own.
func (t *Tracker) Explain(ctx context.Context, name record.Name, server string) (*inspect.Explanation, error) {
	t.mu.Lock()
	model, cluster := t.model, t.cluster
	if model == nil {
		t.mu.Unlock()
		return nil, errors.New("the cluster has not been listed yet")
	}
	world, result := model.excerpt(name)
	t.mu.Unlock()
	return inspect.ExplainReported(ctx, cluster, world, model.settings, result, inspect.Question{Name: name, Namespace: model.namespace, Server: server})
}
