package faults

import (
	"context"
	"fmt"
	"net/netip"
	"slices"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zonesmith/zonesmith/test/rig"
)

var ready = rig.Condition{Type: "Ready", Status: "True"}

func notReady(reason string) rig.Condition {
	return rig.Condition{Type: "Ready", Status: "False", Reason: reason}
}

// recover lets the churn go on a while, checks that everything converges and that no
// prober has a complaint, and starts the churn again.
func (w *world) recover() {
	w.t.Helper()
	w.churnAWhile()
	w.stopChurn()
	w.converge()
	w.judge("BIND", w.prober)
	for _, r := range w.replicas {
		if r.prober != nil {
			w.judge(r.name, r.prober)
		}
	}
	w.startChurn()
}

// judge fails the test unless a prober has counted only right answers since last time.
func (w *world) judge(server string, p *prober) {
	w.t.Helper()
	p.pass()
	counted, complaints := p.take()
	w.t.Logf("%s: %d right answers, %d wrong, %d missing", server, counted.right, counted.wrong, counted.missing)
	if counted.right == 0 {
		w.t.Errorf("%s has given no right answer", server)
	}
	for _, complaint := range complaints {
		w.t.Errorf("%s: %s", server, complaint)
	}
}

// converge waits until every server and every holder's condition is up to date. The
// churn must not run. Replicas that are new get their probers.
func (w *world) converge() {
	w.t.Helper()
	w.eventually(w.bindHoldsAll)
	w.zoneIs(ready)
	for _, r := range w.replicas {
		if !w.builtin {
			break
		}
		w.answersAll(r.addresses.DNS)
		if r.prober == nil {
			var ctx context.Context
			ctx, r.stopProbing = context.WithCancel(w.ctx)
			r.prober = newProber(r.addresses.DNS, w.history)
			w.probing.Go(func() { r.prober.run(ctx) })
		}
	}
	for _, c := range w.published() {
		if c.kind != ingressKind {
			w.has(c.reference(), ready)
		}
	}
}

// published returns the holders of the names that should exist.
func (w *world) published() (holders []claimant) {
	for _, name := range w.history.names() {
		if c, ok := w.holders.Load(name); ok && w.history.latest(name) != absent {
			holders = append(holders, c.(claimant))
		}
	}
	return holders
}

// bindHoldsAll returns nil if BIND has the wanted records, markers that name their holders,
// the foreign records, and nothing else.
func (w *world) bindHoldsAll() error {
	_, want := foreignRecords()
	for _, c := range w.published() {
		want = append(want,
			fmt.Sprintf("%s.%s 300 A %s", c.name, domain, w.history.latest(c.name)),
			fmt.Sprintf(`_zs-a.%s.%s 300 TXT "heritage=external-dns,external-dns/owner=%s,external-dns/resource=%s"`, c.name, domain, ownerID, c))
	}
	slices.Sort(want)
	got, err := w.bind.Dump(w.ctx, domain)
	if err == nil && !slices.Equal(want, got) {
		err = fmt.Errorf("BIND's zone (-want +got):\n%s", cmp.Diff(want, got))
	}
	return err
}

// answers waits until a server gives a name's latest answer.
func (w *world) answers(server netip.AddrPort, name string) {
	w.t.Helper()
	w.eventually(func() error {
		if got, want := ask(server, name), w.history.latest(name); got != want {
			return fmt.Errorf("%s answers %s for %s, want %s", server, got, name, want)
		}
		return nil
	})
}

func (w *world) answersAll(server netip.AddrPort) {
	w.t.Helper()
	for _, name := range w.history.names() {
		w.answers(server, name)
	}
}

func (w *world) has(object *unstructured.Unstructured, want rig.Condition) {
	w.t.Helper()
	w.eventually(func() error {
		err := w.cluster.Client.Get(w.ctx, client.ObjectKeyFromObject(object), object)
		if err == nil {
			_, err = want.Check(object)
		}
		return err
	})
}

// zoneIs waits for a condition of the zone in BIND.
func (w *world) zoneIs(want rig.Condition) {
	w.t.Helper()
	w.has(reference(zoneKind, "", "bind"), want)
}

// counts waits until a counter has reached a number.
func (w *world) counts(what string, counter func() int64, least int64) {
	w.t.Helper()
	w.eventually(func() error {
		if got := counter(); got < least {
			return fmt.Errorf("there were %d %s, want at least %d", got, what, least)
		}
		return nil
	})
}
