// Package lease elects the leader among the replicas, and fences its writes.
package lease

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"sync"
	"sync/atomic"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/uuid"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/leaderelection"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zonesmith/zonesmith/internal/kube/worker"
)

// The timing of a lease.
const (
	// leaseDuration is how long a standby waits after the last renewal that it saw.
	leaseDuration = 15 * time.Second
	// writeWindow is how long a leader writes after it set out to renew. The rest of
	// the lease is for writes on their way, and for clocks that run at different rates.
	writeWindow = 10 * time.Second
	// renewPeriod is a quarter of the lease, as a kubelet's is. Renewing is most of what an idle leader does.
	renewPeriod = leaseDuration / 4
	// retryPeriod, with up to 120% of jitter, is how often a standby tries for the lease.
	retryPeriod = 400 * time.Millisecond
	// releaseTimeout bounds the wait for an API server that is unreachable.
	releaseTimeout = 2 * time.Second
)

var errLeaseLost = errors.New("the lease was taken over or deleted")

// Lease is one replica's part in an election. The nil Lease is that of a replica
// that runs alone: it always leads.
type Lease struct {
	// lock is used by one goroutine at a time.
	lock resourcelock.Interface
	// written is set while the lock's last request was a successful amendment.
	written *resourcelock.LeaderElectionRecord
	log     *slog.Logger
	// term is nil while the replica stands by.
	term atomic.Pointer[term]
}

// New does no I/O.
func New(config *rest.Config, namespace, name string, log *slog.Logger) (*Lease, error) {
	host, _ := os.Hostname() // It only helps people to tell who leads.
	identity := resourcelock.ResourceLockConfig{Identity: host + "_" + string(uuid.NewUUID())}
	// A request gets half of the time given here, so one that hangs leaves room for another.
	lock, err := resourcelock.NewFromKubeconfig(resourcelock.LeasesResourceLock,
		namespace, name, identity, config, writeWindow-renewPeriod)
	if err != nil {
		return nil, fmt.Errorf("set up the lease: %w", err)
	}
	return &Lease{lock: lock, log: log}, nil
}

// Taken reports whether the named Lease is seen to have a holder who renews it.
func Taken(ctx context.Context, reader client.Reader, namespace, name string) bool {
	var lease coordinationv1.Lease
	err := reader.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, &lease)
	return err == nil && ptr.Deref(lease.Spec.HolderIdentity, "") != "" &&
		lease.Spec.RenewTime != nil && time.Since(lease.Spec.RenewTime.Time) < time.Duration(ptr.Deref(lease.Spec.LeaseDurationSeconds, 0))*time.Second
}

// Campaign calls lead whenever this replica has the lease. Losing it ends lead's
// context but not the campaign: the process may have queries to answer.
func (l *Lease) Campaign(ctx context.Context, lead func(context.Context) error) error {
	if l == nil {
		return lead(ctx)
	}
	for ctx.Err() == nil {
		err := l.acquire(ctx)
		if err == nil {
			err = l.hold(ctx, lead)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// acquire returns once the lease names this replica, or the context ends.
//
// The elector does no more than that. It would notice a loss only after failing to
// renew for some time, and it releases a lease that has passed to another replica.
func (l *Lease) acquire(ctx context.Context) error {
	ctx, elected := context.WithCancel(ctx)
	defer elected()
	l.written = nil
	elector, err := leaderelection.NewLeaderElector(leaderelection.LeaderElectionConfig{
		Lock:          firstWrite{l.lock, elected},
		LeaseDuration: leaseDuration,
		RenewDeadline: writeWindow,
		RetryPeriod:   retryPeriod,
		Callbacks: leaderelection.LeaderCallbacks{
			OnStartedLeading: func(context.Context) {},
			OnStoppedLeading: func() {},
		},
	})
	if err != nil {
		return fmt.Errorf("set up the election: %w", err)
	}
	elector.Run(ctx)
	return nil
}

// firstWrite ends an election as soon as it is won, before the elector starts to renew.
type firstWrite struct {
	resourcelock.Interface
	made func()
}

func (w firstWrite) Create(ctx context.Context, record resourcelock.LeaderElectionRecord) error {
	return w.note(w.Interface.Create(ctx, record))
}

func (w firstWrite) Update(ctx context.Context, record resourcelock.LeaderElectionRecord) error {
	return w.note(w.Interface.Update(ctx, record))
}

func (w firstWrite) note(err error) error {
	if err == nil {
		w.made()
	}
	return err
}

// hold leads until the lease is lost or the context ends, and gives the lease up
// after the last write.
func (l *Lease) hold(ctx context.Context, lead func(context.Context) error) error {
	defer l.release(ctx)
	deadline, err := l.renew(ctx)
	if err != nil {
		if ctx.Err() == nil {
			l.log.Warn("Cannot confirm the lease", "error", err)
			worker.Sleep(ctx, renewPeriod)
		}
		return nil
	}

	leading, t := newTerm(ctx, deadline)
	l.term.Store(t)
	var renewing sync.WaitGroup
	renewing.Go(func() {
		l.keep(leading, t)
		if ctx.Err() == nil && !errors.Is(context.Cause(leading), context.Canceled) {
			l.log.Warn("No longer the leader", "reason", context.Cause(leading))
		}
	})
	err = lead(leading)
	t.end(nil)
	renewing.Wait()
	l.term.Store(nil)
	return err
}

// keep renews the lease for as long as the term lasts.
func (l *Lease) keep(ctx context.Context, t *term) {
	for period := renewPeriod; worker.Sleep(ctx, period); {
		switch deadline, err := l.renew(ctx); {
		case err == nil:
			t.extend(deadline)
			period = renewPeriod
		case errors.Is(err, errLeaseLost):
			t.end(err)
		case ctx.Err() == nil:
			if period == renewPeriod {
				l.log.Warn("Cannot renew the lease, and will try again", "error", err)
			}
			period = retryPeriod
		}
	}
}

// renew returns until when this replica may write.
func (l *Lease) renew(ctx context.Context) (time.Time, error) {
	// No standby can see this renewal, and so start to count, before it is sent.
	now := time.Now()
	return now.Add(writeWindow), l.amend(ctx, func(r *resourcelock.LeaderElectionRecord) { r.RenewTime = metav1.NewTime(now) })
}

// release is best effort: a lease that is not given up lapses.
func (l *Lease) release(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), releaseTimeout)
	defer cancel()
	vacate := func(r *resourcelock.LeaderElectionRecord) { r.HolderIdentity = "" }
	if apierrors.IsConflict(l.amend(ctx, vacate)) {
		_ = l.amend(ctx, vacate) // A renewal that was cut short has arrived after all.
	}
}

// amend edits the lease, on condition that it still names this replica. The lock updates
// only the version that it saw last, so a lease that we wrote need not be read first.
func (l *Lease) amend(ctx context.Context, edit func(*resourcelock.LeaderElectionRecord)) error {
	write := func(record *resourcelock.LeaderElectionRecord) error {
		edit(record)
		l.written = nil
		err := l.lock.Update(ctx, *record)
		if err == nil {
			l.written = record
		}
		return err
	}
	if l.written != nil {
		if err := write(l.written); !apierrors.IsConflict(err) && !apierrors.IsNotFound(err) {
			return err
		}
	}
	record, _, err := l.lock.Get(ctx)
	switch {
	case apierrors.IsNotFound(err), err == nil && record.HolderIdentity != l.lock.Identity():
		return errLeaseLost
	case err != nil:
		return err
	}
	return write(record)
}
