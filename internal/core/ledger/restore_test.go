package ledger

import (
	"fmt"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/zonesmith/zonesmith/internal/core/policy"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// rebuild leaves only the backend, and the namespaces.
func (w *world) rebuild() {
	clear(w.claims)
	clear(w.zones)
	w.braked = true
	w.restart()
}

// restoreZone brings z back with no status.
func (w *world) restoreZone(spec string) {
	w.setZone("z", spec)
	w.l.ExpectRestore("z", Wait{})
	w.read("z")
	w.sweep()
}

// sweep does as a brake would whose limits are never reached.
func (w *world) sweep() {
	if w.settle(); len(w.zones) > 0 && !w.outbox("z").SweepAwaits() {
		w.outbox("z").AllowSweep()
	}
	w.publish()
}

func (w *world) awaits(want int) {
	w.t.Helper()
	if got, _ := w.l.Restore("z"); got.Awaited != want {
		w.t.Fatalf("%d names are awaited, want %d", got.Awaited, want)
	}
}

func rebuilt(t *testing.T) *world {
	w := newWorld(t, open)
	w.claim("a/holder", "web", ".1")
	w.rebuild()
	w.restoreZone(open)
	w.awaits(1)
	return w
}

func TestRestore(t *testing.T) {
	t.Run("a rival that comes first waits for the stored holder", func(t *testing.T) {
		w := rebuilt(t)
		w.costs(0, func() {
			w.claim("a/rival", "web", ".2")
			w.claim("b/rival", "web", ".3")
			w.hears("a/rival", "NameReserved", "kept for Service a/holder", "2001-09-09T01:56:40Z")
			w.hears("b/rival", "NameReserved", "kept for another namespace", "!holder")
			w.claim("a/holder", "web", ".1")
		})
		w.hears("a/rival", "NameTaken")
		w.awaits(0)
	})

	t.Run("the wait ends", func(t *testing.T) {
		for rival, want := range map[string][]string{"": nil, "web": {"web .2 a/rival"}} {
			w := rebuilt(t)
			w.claim("a/rival", rival, ".2")
			w.wait(10*time.Minute - time.Second)
			w.sweep()
			w.has("web .1 a/holder")
			w.wait(time.Second)
			w.sweep()
			w.has(want...)
			w.awaits(0)
		}
	})

	t.Run("at its end the holder's namespace goes first", func(t *testing.T) {
		w := rebuilt(t)
		w.claim("b/older", "web", ".2")
		w.claim("a/younger", "web", ".3")
		w.wait(10 * time.Minute)
		w.has("web .3 a/younger")
	})

	t.Run("at its end a member of the pool has the name, whatever its address", func(t *testing.T) {
		w := rebuilt(t)
		w.claim("b/copy", "web taken", ".1", oneByOne)
		w.claim("a/member", "web taken", ".3", shared)
		w.wait(10 * time.Minute)
		w.has("taken .1 b/copy", "web .3 a/member")
	})

	t.Run("a shorter reserveFor ends it", func(t *testing.T) {
		w := rebuilt(t)
		w.setZone("z", open+"reserveFor: 0s")
		w.sweep()
		w.has()
	})

	t.Run("a new leader does not start it again", func(t *testing.T) {
		w := rebuilt(t)
		begun, _ := w.l.Restore("z")
		w.wait(9 * time.Minute)
		w.boot()
		w.l.Synced("Service")
		w.l.ExpectRestore("z", begun.Wait)
		w.read("z")
		w.sweep()
		w.awaits(1)
		w.wait(time.Minute)
		w.awaits(0)
	})

	t.Run("a holder may get its address after the address hold", func(t *testing.T) {
		w := rebuilt(t)
		w.claim("a/holder", "web", "")
		w.claim("a/rival", "web", ".2")
		w.wait(2 * addressHold)
		w.sweep()
		w.has("web .1 a/holder")
		w.claim("a/holder", "web", ".3")
		w.has("web .3 a/holder")
	})

	t.Run("a holder that is deleted is not waited for", func(t *testing.T) {
		w := rebuilt(t)
		w.claim("a/holder", "web", "")
		w.remove("a/holder")
		w.has()
		w.awaits(0)
	})

	t.Run("the holder's CRD may come late", func(t *testing.T) {
		w := newWorld(t, open)
		w.put("web", ".1", "us HTTPRoute:a/holder")
		w.rebuild()
		w.restoreZone(open)
		w.awaits(0)
		w.l.Synced("HTTPRoute")
		w.sweep()
		w.has("web .1 a/holder")
		w.awaits(1)
	})

	t.Run("a previous owner's names wait too, and hold up no sweep", func(t *testing.T) {
		w := newWorld(t, open)
		w.put("web", ".1", "old a/holder")
		w.put("own", ".2", "us a/own")
		w.rebuild()
		w.restoreZone(open + "markers: {previousOwnerIDs: [old]}")
		w.claim("a/rival", "web", ".3")
		w.claim("a/own", "own", ".2")
		left, _ := w.l.Restore("z")

		w.edit("a/own", "", "")
		w.boot()
		w.l.Synced("Service")
		w.l.ExpectRestore("z", left.Wait)
		w.read("z")
		w.sweep()
		w.has("web .1")
		w.hears("a/rival", "NameReserved")
	})

	t.Run("a built-in record may come after the zone and a rival", func(t *testing.T) {
		w := newWorld(t, open)
		w.abilities.Private = true
		w.rebuild()
		w.restoreZone(open)
		w.l.SetClaim(w.edit("a/rival", "web", ".2"))
		w.settle()
		w.plant("web", ".1", "us a/holder")
		w.sweep()
		w.has("web .1 a/holder")
		w.hears("a/rival", "NameReserved")
	})
}

func TestRestoreInAnyOrderWritesNothing(t *testing.T) {
	const tenants = "{domain: example.com, allow: [{namespaceSelector: {matchLabels: {tier: tenant}}}]}"
	rapid.Check(t, func(t *rapid.T) {
		w := newWorld(t, tenants)
		steps := []func(){func() { w.restoreZone(tenants) }}
		for i, namespace := range []string{"a", "b"} {
			w.label(namespace, "tenant")
			steps = append(steps, func() { w.label(namespace, "tenant") })
			for j, name := range []string{"one", "two"} {
				// Each name has a holder in a, a rival beside it, and two rivals in b.
				for k, role := range []string{"first", "second"} {
					restore := func() { w.claim(namespace+"/"+name+role, name, fmt.Sprint(".", 100*i+10*j+k+1)) }
					restore()
					steps = append(steps, restore)
				}
			}
		}
		before := w.dump("z")

		w.namespaces, w.born = map[string]policy.Namespace{"a": {Name: "a"}}, map[record.Object]time.Time{}
		w.rebuild()
		w.costs(0, func() {
			for _, step := range rapid.Permutation(steps).Draw(t, "order") {
				step()
				w.sweep()
			}
			w.awaits(0)
			w.wait(time.Hour)
			w.sweep()
		})
		w.has(before...)
	})
}

func TestHoldDoesNotReviveADeletedName(t *testing.T) {
	w := newWorld(t, open)
	w.claim("a/holder", "web", ".1")
	w.rebuild()
	w.zone("z", open)
	w.outbox("z").AllowSweep()
	deletion := w.outbox("z").Writes(1)

	w.l.SetClaim(w.edit("a/holder", "web", ""))
	w.settle()
	w.fulfil("z", deletion)
	w.publish()
	w.has()
	w.hears("a/holder", "NoAddress")
}
