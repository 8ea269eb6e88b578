package program

import (
	"context"
	"fmt"
	"os"
	"time"

	"k8s.io/apimachinery/pkg/util/uuid"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/leaderelection"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
)

// The timing of a lease.
const (
	leaseDuration = 15 * time.Second
	// Failing to renew, and then to release, must take less than the lease lasts.
	renewDeadline = 8 * time.Second
	retryPeriod   = time.Second
)

// Campaign calls lead whenever this replica has the named lease. Losing it ends
// lead's context but not the campaign: the process may have queries to answer.
func Campaign(ctx context.Context, config *rest.Config, namespace, name string, lead func(context.Context) error) error {
	host, _ := os.Hostname() // It only helps people to tell who leads.
	identity := resourcelock.ResourceLockConfig{Identity: host + "_" + string(uuid.NewUUID())}
	lock, err := resourcelock.NewFromKubeconfig(resourcelock.LeasesResourceLock,
		namespace, name, identity, config, renewDeadline)
	if err != nil {
		return fmt.Errorf("set up the lease: %w", err)
	}
	for ctx.Err() == nil {
		if err := term(ctx, lock, lead); err != nil {
			return err
		}
	}
	return nil
}

// term waits for the lease, and leads until it is lost or the context ends.
func term(ctx context.Context, lock resourcelock.Interface, lead func(context.Context) error) error {
	elected := make(chan context.Context, 1)
	elector, err := leaderelection.NewLeaderElector(leaderelection.LeaderElectionConfig{
		Lock:            lock,
		LeaseDuration:   leaseDuration,
		RenewDeadline:   renewDeadline,
		RetryPeriod:     retryPeriod,
		ReleaseOnCancel: true,
		Callbacks: leaderelection.LeaderCallbacks{
			OnStartedLeading: func(lease context.Context) { elected <- lease },
			OnStoppedLeading: func() {},
		},
	})
	if err != nil {
		return fmt.Errorf("set up the election: %w", err)
	}

	// The lease is given up only after the last write, so it outlives ctx.
	election, resign := context.WithCancel(context.WithoutCancel(ctx))
	resigned := make(chan struct{})
	go func() {
		defer close(resigned)
		elector.Run(election)
	}()
	defer func() {
		resign()
		<-resigned
	}()

	select {
	case <-ctx.Done():
		return nil
	case lease := <-elected:
		lease, end := context.WithCancel(lease)
		defer end()
		defer context.AfterFunc(ctx, end)()
		return lead(lease)
	}
}
