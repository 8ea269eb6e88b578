package publisher_test

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/backend/memory"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/ledger"
	"github.com/zonesmith/zonesmith/internal/core/policy"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/core/source"
	"github.com/zonesmith/zonesmith/internal/core/zoneset"
	"github.com/zonesmith/zonesmith/internal/engine"
	"github.com/zonesmith/zonesmith/internal/publisher"
)

const resync = 10 * time.Minute

// fixture is the real ledger and publisher around a zone in memory. It lives in a
// synctest bubble, where time passes only when asked to.
type fixture struct {
	t *testing.T
	*memory.Zone
	policy    policy.Zone
	traits    backend.Traits
	engine    *engine.Engine
	config    publisher.Config
	publisher *publisher.Publisher
}

func test(t *testing.T, body func(*fixture)) {
	synctest.Test(t, func(t *testing.T) { body(newFixture(t)) })
}

func newFixture(t *testing.T) *fixture {
	zone, err := policy.Parse(&v1alpha1.DNSZone{Spec: v1alpha1.DNSZoneSpec{
		Domain: "example.com",
		Allow:  []v1alpha1.AllowRule{{Namespaces: append(labels("noisy", 4), "shop", "noisy")}},
	}}, "us")
	if err != nil {
		t.Fatal(err)
	}
	f := &fixture{t: t, Zone: memory.NewZone(zone.Domain), policy: zone, traits: memory.Traits()}
	f.engine = engine.New(engine.Config{AddressHold: time.Minute, Notify: func(effects ledger.Effects) {
		if f.publisher != nil && len(effects.Zones) > 0 {
			f.publisher.Wake()
		}
	}})
	f.setZone()
	f.addNamespace("shop")
	f.update(func(tx engine.Tx) { tx.SetSynced("Service", true) })
	f.config = publisher.Config{
		Outbox:   f.engine.Outbox(zone.Name),
		Accounts: &publisher.Accounts{},
		Brake:    f.engine.Brake(zone.Name),
		Resync:   resync,
		Log:      slog.New(slog.DiscardHandler),
		Notify:   func() {},
	}
	return f
}

func (f *fixture) start() {
	f.config.Backend = f.Open(f.traits)
	f.publisher = publisher.New(f.config)
	ctx, cancel := context.WithCancel(f.t.Context())
	var running sync.WaitGroup
	running.Go(func() { f.publisher.Run(ctx) })
	f.t.Cleanup(func() {
		cancel()
		running.Wait()
		f.engine.Stop()
	})
	synctest.Wait()
}

// pass lets fake time go by.
func (f *fixture) pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

// setZone gives the engine the policy, as that of a zone which has worked before.
func (f *fixture) setZone() {
	worked := &v1alpha1.DNSZone{Status: v1alpha1.DNSZoneStatus{Names: 1}}
	f.update(func(tx engine.Tx) { tx.SetZones([]zoneset.Zone{{Zone: f.policy, Object: worked}}) })
}

func (f *fixture) addNamespace(name string) {
	f.update(func(tx engine.Tx) { tx.SetNamespace(&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}) })
}

// edit is a claim that a watched edit has made.
func edit(c claim.Claim) source.Update { return source.Update{Claim: c, Explained: true} }

func (f *fixture) update(change func(engine.Tx)) {
	f.engine.Update(change)
	synctest.Wait()
}

func service(label string) record.Object {
	return record.Object{Kind: "Service", Namespace: "shop", Name: label}
}

func addressSet(label, address string) record.Set {
	return record.Set{Name: record.Name(label + ".example.com"), Type: record.A, Targets: []record.Target{{Value: address}}}
}

func ownedSet(label string) record.Set {
	s := addressSet(label, "192.0.2.1")
	s.TTL, s.Owner = 300, record.Owner{ID: "us", Holder: service(label)}
	return s
}

func labels(prefix string, n int) []string {
	all := make([]string, n)
	for i := range all {
		all[i] = fmt.Sprint(prefix, i)
	}
	return all
}

// claim has a Service of each label ask for the name of that label, in one step.
func (f *fixture) claim(address string, labels ...string) {
	f.update(func(tx engine.Tx) {
		for _, label := range labels {
			s := addressSet(label, address)
			tx.SetClaims(edit(claim.Claim{Object: service(label), Requests: []claim.Request{{Name: s.Name, Sets: []record.Set{s}}}}))
		}
	})
}

// address returns what the backend has at a name.
func (f *fixture) address(label string) string {
	sets := f.Sets()
	if i := slices.IndexFunc(sets, func(s record.Set) bool { return s.Name == addressSet(label, "").Name }); i >= 0 {
		return strings.Join(sets[i].Values(), " ")
	}
	return ""
}

func (f *fixture) cause(label string) (cause v1alpha1.Cause) {
	f.engine.View(func(l ledger.Reader) { cause = l.Report(service(label)).Summary().Cause })
	return cause
}

func (f *fixture) reason() string { return publisher.Reason(f.publisher.Status().Err) }

// onWrite intercepts writes, and lets reads by.
func (f *fixture) onWrite(hook func(memory.Call) error) {
	f.Intercept(func(_ context.Context, call memory.Call) error {
		if call.IsRead() {
			return call.Proceed()
		}
		return hook(call)
	})
}

func (f *fixture) failReads(err error) {
	f.Intercept(func(_ context.Context, call memory.Call) error {
		if call.IsRead() {
			return err
		}
		return call.Proceed()
	})
}

func touches(call memory.Call, label string) bool {
	return slices.ContainsFunc(call.Changes, func(c record.Change) bool { return c.Name == addressSet(label, "").Name })
}

func expect[T comparable](f *fixture, what string, got, want T) {
	f.t.Helper()
	if got != want {
		f.t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}
