package faults

import (
	"net/http"
	"testing"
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
