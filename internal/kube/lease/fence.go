package lease

import (
	"context"
	"errors"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/zonesmith/zonesmith/internal/kube"
)

var (
	errLeaseLapsed = errors.New("the lease was not renewed in time")
	errNotLeading  = errors.New("this replica does not have the lease")
)

// term is one period of leadership. It ends for good at its deadline.
//
// A timer is not enough for that. When a frozen process wakes, the timer is only one
// of many goroutines that are due, so whatever is about to write reads the clock itself.
type term struct {
	end context.CancelCauseFunc
	// ended is the Err method of the term's context.
	ended    func() error
	deadline atomic.Pointer[time.Time]
	timer    *time.Timer
}

// newTerm returns a term, and the context that ends with it.
func newTerm(ctx context.Context, deadline time.Time) (context.Context, *term) {
	ctx, end := context.WithCancelCause(ctx)
	t := &term{end: end, ended: ctx.Err}
	t.deadline.Store(&deadline)
	t.timer = time.AfterFunc(time.Until(deadline), func() { end(errLeaseLapsed) })
	return ctx, t
}

// active reports whether the term is still running. If not, its context has ended on return.
func (t *term) active() bool {
	// The monotonic clock stands still while a machine is suspended, and the wall clock
	// can be set back. Either is believed when it says that time is up.
	now, deadline := time.Now(), *t.deadline.Load()
	if !now.Before(deadline) || !now.Round(0).Before(deadline) {
		t.end(errLeaseLapsed)
	}
	return t.ended() == nil
}

func (t *term) extend(deadline time.Time) {
	if t.active() {
		t.deadline.Store(&deadline)
		t.timer.Reset(time.Until(deadline))
	}
}

// Held reports whether this replica may write, by the clock.
func (l *Lease) Held() bool {
	if l == nil {
		return true
	}
	t := l.term.Load()
	return t != nil && t.active()
}

// FencedClient sends no write unless the lease is held at that moment, and nor does any client
// made from its REST configuration. Whatever writes as the leader takes this type, and only
// Fence can make one.
type FencedClient struct {
	*kubeClient
	lease *Lease
}

// kubeClient keeps the embedded field unexported.
type kubeClient = kube.Client

// Fence returns a client like c whose writes are fenced by the lease.
func (l *Lease) Fence(c *kube.Client) (_ FencedClient, err error) {
	if l != nil {
		c, err = c.WithTransport(func(next http.RoundTripper) http.RoundTripper { return fencedTransport{next, l} })
	}
	return FencedClient{c, l}, err
}

type fencedTransport struct {
	next  http.RoundTripper
	lease *Lease
}

func (t fencedTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Method == http.MethodGet || t.lease.Held() {
		return t.next.RoundTrip(request)
	}
	if request.Body != nil {
		_ = request.Body.Close() // It is in memory.
	}
	return nil, errNotLeading
}

// WrappedRoundTripper lets client-go reach the connections.
func (t fencedTransport) WrappedRoundTripper() http.RoundTripper { return t.next }

// FenceContext takes a context of the present term, and returns one that reads the
// clock whenever it is asked whether it has ended. So each request made with it is
// fenced, whichever library makes it.
func (c FencedClient) FenceContext(ctx context.Context) context.Context {
	if c.lease == nil {
		return ctx
	}
	return fencedContext{ctx, c.lease.term.Load()}
}

type fencedContext struct {
	context.Context
	term *term
}

func (c fencedContext) Done() <-chan struct{} {
	c.term.active()
	return c.Context.Done()
}

func (c fencedContext) Err() error {
	c.term.active()
	return c.Context.Err()
}
