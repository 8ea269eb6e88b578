package sourcewatch

import (
	"context"
	"net/netip"
	"time"

	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/core/source"
	"github.com/zonesmith/zonesmith/internal/engine/lookup"
)

// lookupInterval is how often the host names of load balancers are looked up again.
const lookupInterval = 30 * time.Second

// followHostnames looks up each new host name at once, and all of them now and then. It sets no
// timer while no claim has one.
func (w *Watcher) followHostnames(ctx context.Context) {
	var due <-chan time.Time
	for {
		var all bool
		select {
		case <-ctx.Done():
			return
		case <-w.newHostnames:
		case <-due:
			all, due = true, nil
		}
		w.mu.Lock()
		known, hosts := w.inventory.Hostnames()
		w.mu.Unlock()
		if due == nil && len(known)+len(hosts) > 0 {
			due = time.After(lookupInterval)
		}
		if all {
			hosts = append(hosts, known...)
		}
		lookup.Addresses(ctx, w.config.Options.Resolver, hosts, func(host record.Name, addresses []netip.Addr) {
			w.change(func() []source.Update { return w.inventory.SetAddresses(host, addresses) })
		})
	}
}
