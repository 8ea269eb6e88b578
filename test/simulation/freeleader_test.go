package simulation

import (
	"context"
	"log/slog"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/core/ledger"
	"github.com/zonesmith/zonesmith/internal/core/policy"
	"github.com/zonesmith/zonesmith/internal/core/zoneset"
	"github.com/zonesmith/zonesmith/internal/engine"
	"github.com/zonesmith/zonesmith/internal/publisher"
)

// runLeader starts a leader whose publisher does not wait for turns, for the histories of one zone and
// of the namespace shop. Load gives it the claims before it publishes.
func runLeader(t *testing.T, object *v1alpha1.DNSZone, ownerID string, b backend.Backend, load func(*engine.Engine)) (_ *engine.Engine, stop func()) {
	zone, err := policy.Parse(object, ownerID)
	if err != nil {
		t.Fatal(err)
	}
	var p *publisher.Publisher
	e := engine.New(engine.Config{Notify: func(effects ledger.Effects) {
		if p != nil && len(effects.Zones) > 0 {
			p.Wake()
		}
	}})
	e.Update(func(tx engine.Tx) {
		tx.SetZones([]zoneset.Zone{{Zone: zone, Object: object}})
		tx.SetNamespace(&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "shop"}})
		tx.SetSynced("Service", true)
	})
	load(e)
	p = publisher.New(publisher.Config{
		Outbox: e.Outbox(zone.Name), Backend: b, Accounts: &publisher.Accounts{}, Brake: e.Brake(zone.Name),
		Resync: resync, Log: slog.New(slog.DiscardHandler), Notify: func() {}, Jitter: func(time.Duration) time.Duration { return 0 },
	})
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() { p.Run(ctx) })
	return e, func() {
		cancel()
		running.Wait()
		e.Stop()
	}
}
