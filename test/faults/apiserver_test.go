package faults

import (
	"net/http"
	"testing"

	"github.com/zonesmith/zonesmith/test/rig"
)

func TestAPIServerRestarts(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	a := w.launch("a", w.cluster.Kubeconfig)
	w.launch("b", w.cluster.Kubeconfig)
	w.begin()

	w.run(t, "after longer than the leader may write", func() {
		must(w.t, w.cluster.Halt(w.ctx))
		w.logs(a, following, 1)
		for _, r := range w.replicas {
			w.judge(r.name+", without the API server", r.prober)
			for _, path := range []string{"/healthz", "/readyz"} {
				response, err := http.Get("http://" + r.addresses.Health.String() + path)
				must(w.t, err)
				must(w.t, response.Body.Close())
				if response.StatusCode != http.StatusOK {
					w.t.Errorf("%s of %s answers %s", path, r.name, response.Status)
				}
			}
		}
		must(w.t, w.cluster.Resume(w.ctx))
	})
}

func TestWatchesExpire(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	// With no lease to lose, it has to mend its caches in the middle of a term.
	a := w.start("a", "--leader-elect=false")
	w.begin()

	w.run(t, "with a deletion missed", func() {
		a.line.withoutWatches(func() {
			missed := service("shop", "shop-0")
			w.set(missed, absent)
			w.churnAWhile()
			// The new API server remembers no change from before it started.
			must(w.t, w.cluster.Halt(w.ctx))
			must(w.t, w.cluster.Resume(w.ctx))
			if ask(w.bind.Addr, missed.name) == absent {
				w.t.Fatal("the deletion was not missed")
			}
		})
		w.counts("watches of Services that got 410 Gone", a.line.gone.Load, 1)
	})
}

func TestEtcdIsRestored(t *testing.T) {
	t.Parallel()
	// Behind a line, a replica never fails to dial, so only the resource versions give the restore away.
	for name, start := range map[string]func(*world){
		"behind a proxy": func(w *world) { w.start("a", "--leader-elect=false") },
		"with a standby": func(w *world) {
			w.launch("a", w.cluster.Kubeconfig)
			w.launch("b", w.cluster.Kubeconfig)
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			start(w)
			kept, lost := service("shop", "kept"), dnsName("lost")
			then := w.addresses.next()
			w.set(kept, then)
			w.converge()
			snapshot := t.TempDir()
			must(t, w.cluster.Snapshot(w.ctx, snapshot))

			// Enough changes that the restored cluster does not get as far by itself.
			for i := range 300 {
				w.apply(`{apiVersion: v1, kind: ConfigMap, metadata: {name: filler}, data: {count: "%d"}}`, i)
			}
			w.set(kept, w.addresses.next())
			w.set(lost, w.addresses.next())
			w.converge()

			w.history.expect(kept.name, then)
			w.history.expect(lost.name, absent)
			restore := func() { must(t, w.cluster.Restore(w.ctx, snapshot)) }
			if line := w.replicas[0].line; line != nil {
				// A watch that met an API server which is half up would list again by chance.
				line.withoutWatches(restore)
			} else {
				restore()
			}
			w.set(service("blog", "new"), w.addresses.next())
			w.converge()
			w.zoneIs(rig.Condition{Type: "Watching", Status: "True", Reason: "ClusterRewound"})
		})
	}
}
