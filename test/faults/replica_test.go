package faults

import (
	"context"
	"fmt"
	"slices"
	"strings"

	coordinationv1 "k8s.io/api/coordination/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zonesmith/zonesmith/internal/testkit/loopback"
	"github.com/zonesmith/zonesmith/test/rig"
)

// What a replica logs when a term begins and ends.
const (
	leading   = "msg=Publishing"
	following = `msg="Stopped publishing"`
)

// replica is one run of zonesmith.
type replica struct {
	*rig.Process
	name      string
	addresses rig.Addresses
	// line is nil for a replica that reaches the API server directly.
	line *line
	// prober is nil until its name server has been seen to catch up.
	prober      *prober
	stopProbing context.CancelFunc
}

// start runs a replica behind a line. The first that runs is the leader on return.
func (w *world) start(name string, flags ...string) *replica {
	w.t.Helper()
	l := newLine(w.owner, w.cluster.Config)
	r := w.launch(name, l.kubeconfig, flags...)
	r.line = l
	return r
}

// standBy adds a replica to a world that has begun, and returns once it is probed.
func (w *world) standBy(name string) *replica {
	w.t.Helper()
	r := w.start(name)
	w.stopChurn()
	w.converge()
	w.startChurn()
	return r
}

func (w *world) launch(name, kubeconfig string, flags ...string) *replica {
	w.t.Helper()
	var ports loopback.Ports
	w.owner.Cleanup(ports.Release)
	addresses, err := rig.ReserveAddresses(&ports)
	must(w.t, err)
	process, err := binary.Start(kubeconfig, addresses, append([]string{"--leader-elect=true", "--owner-id=" + ownerID}, flags...)...)
	must(w.t, err)
	r := &replica{Process: process, name: name, addresses: addresses, stopProbing: func() {}}
	w.replicas = append(w.replicas, r)
	w.owner.Cleanup(func() {
		// One that was meant to run must still do so, and stop cleanly.
		if slices.Contains(w.replicas, r) {
			r.stopProbing()
			_ = r.Thaw() // Stop says so if it has exited.
			if err := r.Stop(); err != nil {
				w.owner.Errorf("%s: %v", name, err)
			}
		}
		if w.owner.Failed() {
			w.owner.Logf("the log of %s:\n%s", name, r.Log())
		}
	})
	must(w.t, r.WaitUntilReady(w.ctx))
	if len(w.replicas) == 1 {
		w.logs(r, leading, 1)
	}
	return r
}

// end stops or kills a replica.
func (w *world) end(r *replica, how func(*rig.Process) error) {
	w.t.Helper()
	r.stopProbing()
	if r.prober != nil {
		w.judge(r.name, r.prober)
	}
	w.replicas = slices.DeleteFunc(w.replicas, func(other *replica) bool { return other == r })
	must(w.t, how(r.Process))
}

// logs waits until a replica has logged a phrase so many times.
func (w *world) logs(r *replica, phrase string, times int) {
	w.t.Helper()
	w.eventually(func() error {
		if got := strings.Count(r.Log(), phrase); got < times {
			return fmt.Errorf("%s has logged %s %d times, want %d", r.name, phrase, got, times)
		}
		return nil
	})
}

// lease says who has the lease, and how often it has changed hands.
func (w *world) lease() string {
	w.t.Helper()
	var lease coordinationv1.Lease
	must(w.t, w.cluster.Client.Get(w.ctx, client.ObjectKey{Namespace: rig.SystemNamespace, Name: "zonesmith"}, &lease))
	return fmt.Sprint(ptr.Deref(lease.Spec.HolderIdentity, ""), " after ", ptr.Deref(lease.Spec.LeaseTransitions, 0), " transitions")
}
