package plan

import (
	"errors"
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/testkit/dnstest"
	"github.com/zonesmith/zonesmith/internal/testkit/sandbox"
	"github.com/zonesmith/zonesmith/internal/testkit/sandbox/sandboxtest"
	"github.com/zonesmith/zonesmith/test/rig"
)

var (
	firstSeed  = flag.Uint64("seed", 100, "seed of the first world")
	worldCount = flag.Uint64("worlds", 24, "number of worlds, each with the next seed")
	rounds     = flag.Int("rounds", 2, "how often the worlds are changed and edited")
	binaryPath = flag.String("binary", "", "zonesmith to test (default: one built from this checkout)")
)

func TestLeaderDoesWhatPlanSays(t *testing.T) {
	c := newCluster(t)
	for round := range *rounds {
		var flags []string
		if round%2 == 1 {
			flags = []string{"--address-hold=0s"}
		}
		c.planAndStart(flags)
		c.stop()
		for _, w := range c.worlds {
			c.changeUnwatched(w, *c.last[w.name])
		}
		c.planAndStart(flags)
		c.stop()
		// plan cannot see what a leader remembers, such as reservations. A new one remembers nothing.
		c.planAndStart(flags)
		c.planAndEdit(flags)
		c.stop()
	}
	t.Logf("what plan foretold, and how often: %v", c.foretold)
}

// cluster is an API server and a BIND that hold all the worlds.
type cluster struct {
	*sandbox.Cluster
	t      *testing.T
	binary rig.Binary
	bind   *dnstest.Server
	worlds []*world
	// history is what has been done to each world, for the report of a failure.
	history map[*world][]string

	leader   *rig.Process
	listen   rig.Addresses
	barriers int
	// last is what the last step ended with.
	last     outcomes
	foretold map[string]int
}

func newCluster(t *testing.T) *cluster {
	c := &cluster{t: t, binary: rig.Binary(*binaryPath), history: map[*world][]string{}, foretold: map[string]int{}}
	zones := map[record.Name]string{}
	for i := range *worldCount {
		zones[record.Name(domainOf(worldName(*firstSeed+i)))] = ""
	}
	c.bind = dnstest.BIND(t).Run(t, dnstest.Options{Zones: zones})
	if c.binary == "" {
		var err error
		c.binary, err = rig.Build(t.Context(), t.TempDir())
		c.check(err)
	}
	c.Cluster = sandboxtest.Start(t)
	c.check(c.binary.Install(t.Context(), c.Cluster))
	c.check(c.Apply(t.Context(), fmt.Appendf(nil, secretManifest, rig.SystemNamespace, c.bind.Key.Secret)))
	t.Cleanup(func() {
		if c.leader != nil {
			c.check(c.leader.Stop())
		}
	})

	for i := range *worldCount {
		w := newWorld(*firstSeed+i, c.bind.Addr.String())
		c.worlds = append(c.worlds, w)
		c.apply(w, w.populate()...)
		if updates := w.inheritedRecords(); w.bind != "" && len(updates) > 0 {
			c.note(w, strings.Join(updates, "\n"))
			c.check(c.bind.Edit(t.Context(), record.Name(w.domain), updates...))
		}
	}
	return c
}

const secretManifest = `
apiVersion: v1
kind: Secret
metadata: {name: tsig, namespace: %s}
stringData: {secret: %q}
`

func (c *cluster) check(err error) {
	c.t.Helper()
	if err != nil {
		c.t.Fatal(err)
	}
}

func (c *cluster) note(w *world, step string) { c.history[w] = append(c.history[w], step) }

func (c *cluster) apply(w *world, manifests ...manifest) {
	for _, m := range manifests {
		c.note(w, m.String())
		c.check(rig.ApplyWithStatus(c.t.Context(), c.Cluster, []byte(m.String())))
	}
}

// planAndStart asks plan what a leader would do, and then starts one.
func (c *cluster) planAndStart(flags []string) {
	r := c.plan("", flags...)
	want := c.foretell(r)
	var err error
	c.listen, err = rig.FreeAddresses()
	c.check(err)
	c.leader, err = c.binary.Start(c.Kubeconfig, c.listen, slices.Concat([]string{"--owner-id=" + ownerID}, flags)...)
	c.check(err)
	c.check(c.leader.WaitUntilReady(c.t.Context()))
	c.expect(fmt.Sprint("a leader starts ", flags), r, want)
}

// planAndEdit asks plan about an edit in each world, and then applies them under the running leader.
func (c *cluster) planAndEdit(flags []string) {
	edits, files := map[*world]manifest{}, ""
	edited := map[v1alpha1.ObjectRef]bool{}
	for _, w := range c.worlds {
		edits[w] = w.newEdit(*c.last[w.name])
		files += edits[w].String()
		object := reference(edits[w])
		edited[v1alpha1.ObjectRef{Kind: object.GetKind(), Namespace: object.GetNamespace(), Name: object.GetName()}] = true
	}
	// With -f, plan lists the files' objects and the verdicts that change. The others stand, though
	// their messages may change.
	before, r := c.plan("", flags...), c.plan(files, flags...)
	for _, old := range before.Names {
		if !edited[old.Object] && !slices.ContainsFunc(r.Names, func(v verdict) bool { return v.Object == old.Object && v.Name == old.Name }) {
			old.Message = anyMessage
			r.Names = append(r.Names, old)
		}
	}
	want := c.foretell(r)
	for _, w := range c.worlds {
		c.apply(w, edits[w])
	}
	c.waitUntilEditsAreSeen()
	c.expect("the last manifest was given with -f, and applied under the leader", r, want)
}

// expect waits for the leader to come to rest where plan said that it would.
func (c *cluster) expect(step string, r report, want outcomes) {
	verdicts := map[string]float64{}
	for _, v := range r.Names {
		verdicts[strings.ToLower(string(v.Outcome))]++
		c.foretold[string(v.Outcome)+" "+string(v.Cause)]++
	}
	for _, change := range r.Changes {
		c.foretold[fmt.Sprintf("change (removes: %t, adds: %t, braked: %t)", len(change.Old) > 0, len(change.New) > 0, change.Braked)]++
	}
	for _, w := range c.worlds {
		c.note(w, "# "+step)
	}
	c.check(rig.Eventually(c.t.Context(), func() error {
		metrics, err := c.scrapeAtRest()
		if err != nil {
			return err
		}
		c.last = c.observe()
		var differences []error
		for _, w := range c.worlds {
			if diff := difference(want[w.name], c.last[w.name]); diff != "" {
				differences = append(differences, fmt.Errorf("\nin the world %s:\n%s%s", w.name, diff, c.describe(w)))
			}
		}
		// A DNSAccess lists no published name, and could be that of the last leader.
		for _, outcome := range []string{"published", "pending", "refused", "skipped"} {
			if got := metrics.Sum("zonesmith_names", fmt.Sprintf("verdict=%q", outcome)); got != verdicts[outcome] {
				differences = append(differences, fmt.Errorf("plan has %v %s names, and the leader %v", verdicts[outcome], outcome, got))
			}
		}
		if len(differences) > 0 {
			return fmt.Errorf("%s: %w", step, errors.Join(differences...))
		}
		return nil
	}))
}

// describe returns a world's history, with -v.
func (c *cluster) describe(w *world) string {
	if !testing.Verbose() {
		return fmt.Sprintf("For its history, run: go test ./test/plan -v -seed %s -worlds 1 -rounds %d", w.name[1:], *rounds)
	}
	return "Its history:\n" + strings.Join(c.history[w], "\n")
}

// scrapeAtRest returns an error unless the leader has read every zone, and has nothing left to write.
func (c *cluster) scrapeAtRest() (rig.Metrics, error) {
	metrics, err := rig.Scrape(c.listen.Metrics)
	if err != nil {
		return nil, err
	}
	for _, w := range c.worlds {
		if metrics.Sum("zonesmith_zone_last_read_timestamp_seconds", fmt.Sprintf("zone=%q", w.name)) == 0 {
			return nil, fmt.Errorf("the leader has not read the zone %s", w.name)
		}
	}
	if queued := metrics.Sum("zonesmith_zone_queued_names") + metrics.Sum("zonesmith_status_queue_depth"); queued > 0 {
		return nil, fmt.Errorf("the leader has %v writes queued", queued)
	}
	return metrics, nil
}

// stop ends the leader, which must have written nothing since it seemed to be at rest.
func (c *cluster) stop() {
	leader := c.leader
	c.leader = nil
	c.check(leader.Stop())
	final := c.observe()
	for _, w := range c.worlds {
		if diff := difference(c.last[w.name], final[w.name]); diff != "" {
			c.t.Fatalf("in the world %s the leader went on beyond what plan said:\n%s%s", w.name, diff, c.describe(w))
		}
	}
}
