package publisher_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/backend/memory"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/engine"
	"github.com/zonesmith/zonesmith/internal/publisher"
)

// listen returns a function that checks what the holders have been told since its last call.
func (f *fixture) listen() func(trigger claim.TriggerKind, want ...string) {
	told := make(chan publisher.Applied, 100)
	f.config.Applied = func(batch ...publisher.Applied) {
		for _, a := range batch {
			told <- a
		}
	}
	return func(trigger claim.TriggerKind, want ...string) {
		f.t.Helper()
		var got []string
		for len(told) > 0 {
			a := <-told
			got = append(got, fmt.Sprint(a.Holder.Namespace, "/", a.Holder.Name, " ", addresses(a.Old), " ", addresses(a.New)))
			expect(f, "trigger", a.Trigger.Kind, trigger)
		}
		expect(f, "changes", strings.Join(got, "; "), strings.Join(want, "; "))
	}
}

func addresses(sets []record.Set) (values []string) {
	for _, s := range sets {
		values = append(values, s.Values()...)
	}
	return values
}

// askForWeb is a watched edit that has an object ask for the name web, or with no address give it up.
func (f *fixture) askForWeb(object record.Object, address string) {
	c := claim.Claim{Object: object}
	if s := addressSet("web", address); address != "" {
		c.Requests = []claim.Request{{Name: s.Name, Sets: []record.Set{s}}}
	}
	f.update(func(tx engine.Tx) {
		tx.Because(claim.Trigger{Kind: claim.ObjectEdited})
		tx.SetClaims(edit(c))
	})
}

func TestAChangeKeepsItsTriggerThroughFailuresAndRefusals(t *testing.T) {
	for _, failure := range []error{backend.ErrUnreachable, backend.ErrStale, backend.ErrRefused} {
		test(t, func(f *fixture) {
			f.Plant(ownedSet("web"))
			told := f.listen()
			f.askForWeb(service("web"), "192.0.2.1")
			f.start()
			told(0)

			f.onWrite(func(memory.Call) error { return failure })
			f.askForWeb(service("web"), "192.0.2.2")
			f.pass(time.Second)
			told(0)
			f.Intercept(nil)
			f.pass(time.Minute)
			told(claim.ObjectEdited, "shop/web [192.0.2.1] [192.0.2.2]")

			f.Plant(ownedSet("web"))
			f.pass(resync)
			told(claim.Drift, "shop/web [192.0.2.1] [192.0.2.2]")
		})
	}
}

func TestAHandoverShowsOldValuesOnlyToTheirNamespace(t *testing.T) {
	test(t, func(f *fixture) {
		f.policy.ReserveFor = 0
		f.setZone()
		f.addNamespace("noisy")
		told := f.listen()
		f.start()
		f.askForWeb(service("web"), "192.0.2.1")
		f.askForWeb(service("next"), "192.0.2.2")
		f.askForWeb(record.Object{Kind: "Service", Namespace: "noisy", Name: "rival"}, "192.0.2.3")
		told(claim.ObjectEdited, "shop/web [] [192.0.2.1]")

		f.askForWeb(service("web"), "")
		told(claim.ObjectEdited, "shop/next [192.0.2.1] [192.0.2.2]")
		f.askForWeb(service("next"), "")
		told(claim.ObjectEdited, "noisy/rival [] [192.0.2.3]", "shop/next [192.0.2.2] []")
	})
}
