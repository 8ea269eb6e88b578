package faults

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/testkit/dnstest"
	"github.com/zonesmith/zonesmith/internal/testkit/sandbox"
	"github.com/zonesmith/zonesmith/internal/testkit/sandbox/sandboxtest"
	"github.com/zonesmith/zonesmith/test/rig"
)

// binary is built once, by TestMain.
var binary rig.Binary

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "zonesmith-faults-")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()
	// The tests mostly wait, so more of them run at once than there may be cores.
	if err = flag.Set("test.parallel", "8"); err == nil {
		binary, err = rig.Build(context.Background(), dir)
	}
	if err != nil {
		log.Panic(err)
	}
	m.Run()
}

// world is a cluster, BIND, the replicas between them, and what they should answer.
type world struct {
	// t is the test or subtest that is running, and owner the one that the world lasts for.
	t, owner testing.TB
	ctx      context.Context
	cluster  *sandbox.Cluster
	bind     *dnstest.Server
	tap      *tap
	replicas []*replica
	// builtin says that the replicas answer for the names too.
	builtin bool

	addresses addresses
	history   *history
	// holders has the claimant of each name in the history.
	holders sync.Map
	churned []claimant
	churn   churn
	// prober is BIND's.
	prober  *prober
	probing sync.WaitGroup
}

// newWorld returns a world with both zones, and no replica or name yet.
func newWorld(t testing.TB) *world {
	foreign, _ := foreignRecords()
	w := &world{t: t, owner: t, ctx: t.Context(), history: newHistory(), builtin: true}
	w.bind = dnstest.BIND(t).Run(t, dnstest.Options{Zones: map[record.Name]string{domain: foreign}})
	w.tap = newTap(t, w.bind.Addr)
	w.newCluster()
	w.apply(namespace, "shop")
	w.apply(namespace, "blog")
	w.apply(secret, w.bind.Key.Secret)
	w.apply(bindZone, w.tap.Addr())
	w.apply(builtinZone)

	w.prober = newProber(w.bind.Addr, w.history)
	w.probing.Go(func() { w.prober.run(w.ctx) })
	// With a pass after each update, no state of the zone goes unseen, however brief.
	w.tap.onUpdate(w.prober.pass)
	t.Cleanup(func() {
		w.probing.Wait()
		if _, complaints := w.prober.take(); t.Failed() && len(complaints) > 0 {
			t.Logf("BIND's prober was also told:\n%s", strings.Join(complaints, "\n"))
		}
	})
	return w
}

func (w *world) newCluster() {
	w.cluster = sandboxtest.Start(w.owner, fmt.Appendf(nil, account, allGroups))
	must(w.t, binary.Install(w.ctx, w.cluster))
}

// begin populates the world once a replica runs, and sets the churn going.
func (w *world) begin() {
	w.populate()
	w.converge()
	w.startChurn()
}

// run runs a subtest, after which the world must recover.
func (w *world) run(t *testing.T, name string, fault func()) {
	defer func() { w.t = t }()
	if !t.Run(name, func(t *testing.T) {
		w.t = t
		fault()
		w.recover()
	}) {
		t.FailNow()
	}
}

func (w *world) apply(format string, args ...any) {
	w.t.Helper()
	must(w.t, w.cluster.Apply(w.ctx, fmt.Appendf(nil, format, args...)))
}

func (w *world) eventually(check func() error) {
	w.t.Helper()
	must(w.t, rig.Eventually(w.ctx, check))
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
