package marker_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/backend/marker"
	"github.com/zonesmith/zonesmith/internal/backend/memory"
	"github.com/zonesmith/zonesmith/internal/cli/cleanup"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/ledger"
	"github.com/zonesmith/zonesmith/internal/core/policy"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// Three clusters edit, write, lose replies, restart and die in random order, each with
// the real ledger. Every write is judged by the records that it leaves.
func TestInterleavedClustersLoseNothing(t *testing.T) {
	pooled := 0
	for seed := range uint64(150) {
		f := &fleet{t: t, seed: seed, Rand: rand.New(rand.NewPCG(seed, 0)), zone: memory.NewZone(domain), traits: plainServer()}
		if seed%2 == 1 { // Like Route 53.
			f.traits.Guarantee = backend.AtomicSets
		}
		for _, id := range []string{"east", "north", "west"} {
			f.clusters = append(f.clusters, &cluster{fleet: f, id: id, claims: map[record.Object]claim.Claim{}})
			f.clusters[len(f.clusters)-1].restart()
		}
		for range 120 {
			f.clusters[f.IntN(len(f.clusters))].anyStep()
		}
		f.comeToRest()
		pooled += f.pooled
	}
	if pooled < 1000 {
		t.Errorf("only %d writes were to a name that other clusters share", pooled)
	}
}

var contested = []record.Name{"web." + domain, "*." + domain}

type fleet struct {
	*rand.Rand
	t        *testing.T
	seed     uint64
	zone     *memory.Zone
	traits   backend.Traits
	clusters []*cluster
	pooled   int
}

type cluster struct {
	*fleet
	id      string
	claims  map[record.Object]claim.Claim
	book    *ledger.Ledger
	outbox  ledger.Outbox
	backend backend.Backend
}

func (f *fleet) must(holds bool, format string, args ...any) {
	f.t.Helper()
	if !holds {
		f.t.Fatalf("seed %d: %s; the zone has %v", f.seed, fmt.Sprintf(format, args...), f.zone.Sets())
	}
}

func (c *cluster) anyStep() {
	switch n := c.IntN(100); {
	case n < 35:
		c.edit()
	case n < 85:
		c.write(false)
	case n < 90:
		c.write(true)
	case n < 94:
		c.read()
	case n < 98:
		c.restart()
	default:
		c.die()
	}
}

// edit draws from so few addresses that clusters often list the same one.
func (c *cluster) edit() {
	object := record.Object{Kind: "Service", Namespace: "shop", Name: fmt.Sprint(c.IntN(2))}
	if c.IntN(8) == 0 {
		object.Namespace = "blog"
	}
	name := contested[c.IntN(len(contested))]
	set := func(t record.Type, values ...string) record.Set {
		s := record.Set{Name: name, Type: t}
		for _, value := range values {
			s.Targets = record.SortTargets(append(s.Targets, record.Target{Value: value}))
		}
		return s
	}
	a := set(record.A, fmt.Sprint("192.0.2.", c.IntN(4)), fmt.Sprint("192.0.2.", c.IntN(4)))
	aaaa := set(record.AAAA, fmt.Sprint("2001:db8::", 1+c.IntN(2)))
	choices := [][]record.Set{{a}, {a}, {a}, {a, aaaa}, {a, aaaa}, {set(record.CNAME, "lb.example.net.")}}
	if c.traits.Guarantee == backend.AtomicNames {
		// Elsewhere an AAAA that is not shared may join an A that is made at the same time.
		choices = append(choices, []record.Set{aaaa})
	}
	next := claim.Claim{Object: object, Shared: c.IntN(8) > 0}
	if c.IntN(5) > 0 {
		next.Requests = []claim.Request{{Name: name, TTL: new(uint32(60 << c.IntN(2))), Sets: choices[c.IntN(len(choices))]}}
	}
	c.claims[object] = next
	c.book.SetClaim(next)
}

func (c *cluster) open() backend.Backend {
	return marker.Wrap(c.zone.Open(c.traits), marker.Config{Domain: domain, OwnerID: c.id})
}

func (c *cluster) restart() {
	zone, err := policy.Parse(&v1alpha1.DNSZone{Spec: v1alpha1.DNSZoneSpec{
		Domain: domain, Allow: []v1alpha1.AllowRule{{Namespaces: []string{"shop", "blog"}, Wildcards: true}},
	}}, c.id)
	c.must(err == nil, "%v", err)
	zone.ReserveFor = 0
	c.book, c.backend = ledger.New(0), c.open()
	c.book.SetZone(zone)
	c.outbox, _ = c.book.Outbox(zone.Name)
	c.book.SetNamespace(policy.Namespace{Name: "shop"})
	c.book.SetNamespace(policy.Namespace{Name: "blog"})
	for _, object := range slices.SortedFunc(maps.Keys(c.claims), record.Object.Compare) {
		c.book.SetClaim(c.claims[object])
	}
	c.book.Synced("Service")
	c.read()
}

// die has an admin clean up after the cluster, which then comes back empty.
func (c *cluster) die() {
	b, before := c.open(), c.observe()
	contents, err := b.Read(c.t.Context(), "")
	if err == nil {
		_, err = cleanup.NewPlan(contents.Sets, cleanup.Scope{Domain: domain, OwnerIDs: []string{c.id}}).Apply(c.t.Context(), b)
	}
	c.must(err == nil && !strings.Contains(fmt.Sprint(c.zone.Sets()), c.id), "cleaning up after %s: %v", c.id, err)
	c.judge(before)
	clear(c.claims)
	c.restart()
}

func (c *cluster) read() {
	contents, err := c.backend.Read(c.t.Context(), "")
	c.must(err == nil, "%v", err)
	c.outbox.Observe(c.backend.Traits().Abilities, record.ByName(contents.Sets))
	c.book.Settle(time.Unix(1, 0))
}

// write does a publisher's work for one want, and reports whether there was one.
func (c *cluster) write(loseReply bool) bool {
	c.book.Settle(time.Unix(1, 0))
	c.outbox.AllowSweep()
	wants := c.outbox.Writes(1)
	if len(wants) == 0 {
		return false
	}
	var err error
	change, before := wants[0].Change(wants[0].Sets), c.observe()
	if loseReply {
		c.zone.Intercept(func(_ context.Context, call memory.Call) error {
			_ = call.Proceed() // Whatever the answer was, it is lost.
			return context.DeadlineExceeded
		})
	}
	if !change.Empty() {
		err = c.backend.Apply(c.t.Context(), []record.Change{change})
	}
	c.zone.Intercept(nil)
	c.judge(before)

	switch overtaken, cheap := errors.AsType[*backend.OvertakenError](err); {
	case err == nil:
		c.outbox.Accept(wants[0], change.New)
	case cheap:
		for name, sets := range overtaken.Sets {
			c.outbox.ObserveName(name, sets)
		}
	default:
		c.must(!errors.Is(err, backend.ErrRefused) || c.traits.Guarantee != backend.AtomicNames, "%s is refused: %v", c.id, err)
		c.read()
	}
	return true
}

// comeToRest checks that the clusters stop writing, and that the zone then has just what
// they call published.
func (f *fleet) comeToRest() {
	for round, writes := 0, -1; writes != f.zone.Writes(); round++ {
		f.must(round < 10, "the clusters never come to rest")
		writes = f.zone.Writes()
		for _, c := range f.clusters {
			c.restart()
			for steps := 0; c.write(false); steps++ {
				f.must(steps < 20, "%s never comes to rest", c.id)
			}
		}
	}
	states := f.observe()
	published := map[record.Name][]string{}
	for _, c := range f.clusters {
		for object, asked := range c.claims {
			for _, v := range c.book.Report(object).Verdicts {
				request, s := asked.Requests[0], states[v.Name]
				if v.None() {
					for _, set := range request.Sets {
						published[v.Name] = append(published[v.Name], set.Values()...)
					}
				}
				welcome := len(s.shares) > 0 && s.namespace == object.Namespace && asked.Shared && request.Sets[0].Type != record.CNAME
				f.must(v.None() || len(s.targets) > 0 && !welcome, "%s's %s is told: %s", c.id, object, v.Message)
			}
		}
	}
	for _, name := range contested {
		f.must(slices.Equal(distinct(published[name]), states[name].targets), "%s should have %v", name, published[name])
	}
}
