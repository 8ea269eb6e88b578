package simulation

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing/synctest"
	"time"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/backend/marker"
	"github.com/zonesmith/zonesmith/internal/backend/memory"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

const stepsPerSeed = 200

// history is one seed's run.
type history struct {
	*rand.Rand
	source *rand.PCG
	// draws has one for each random step so far. If script is set, the steps are made from that instead.
	draws, script []draw
	world
	without       safeguard
	parent, child *server
	traits        backend.Traits
	naming        marker.Naming
	clusters      []*cluster
	judge         *judge
	// late are the writes that timed out and may yet arrive.
	late []lateWrite
	// turnWanted tells the history, while time passes, that a publisher waits for its turn.
	turnWanted chan struct{}
	// targets counts those made up so far, and edits the changes that people have made.
	targets, edits int
	// steps are put into words only if someone will read them.
	steps        []func() string
	lastVerdicts []string
}

func newHistory(seed uint64, without safeguard) (*history, error) {
	source := rand.NewPCG(seed, 0)
	h := &history{
		Rand: rand.New(source), source: source, without: without,
		parent: newServer(parentDomain), child: newServer(childDomain), traits: memory.Traits(),
	}
	h.world = newWorld(h.Rand)
	h.adoption = seed%4 == 0 && !h.childZone
	h.transfers = seed%4 == 1 && len(h.owners) == 1 && !h.childZone && !h.merge && !h.takeOver && !h.delegations
	h.pauses = seed%4 == 2 && !h.childZone && !h.takeOver
	h.judge = newJudge(h)
	h.traits.Owners, h.traits.Aliases, h.traits.MaxChanges = h.storedOwners, h.aliases, pick(h, 6, 100)
	if h.severalTypes {
		// A name's change grows by a marker for each type, and by its shares.
		h.traits.MaxChanges = max(h.traits.MaxChanges, 8)
	}
	for _, owner := range h.owners {
		c := &cluster{ownerID: owner, objects: map[record.Object]spec{}, zones: []*dnsZone{{server: h.parent}}}
		c.rules.parent.upsertOnly = h.upsertOnly
		if h.ruleEdits && h.oneIn(2) {
			c.rules.parent.grants[0] = h.narrowGrant()
		}
		if h.adoption {
			c.rules.adopts[h.IntN(len(namespaces))] = !h.oneIn(4)
		}
		h.clusters = append(h.clusters, c)
	}
	var err error
	if h.takeOver {
		h.naming, err = marker.ParseNaming(new(""), nil, new("_wildcard"))
	}
	return h, err
}

func (h *history) serverOf(domain record.Name) *server {
	if domain == childDomain {
		return h.child
	}
	return h.parent
}

// run stops at the first breach of the promise.
func (h *history) run() {
	defer func() {
		for _, c := range h.clusters {
			if c.leader != nil && h.judge.breach != nil {
				h.noteLastVerdicts(c.leader)
			}
			c.stop()
		}
	}()
	defer h.judge.catchPanic()
	h.turnWanted = make(chan struct{}, 1)
	for _, c := range h.clusters {
		h.step(func() {}, "%s begins with the rules %+v", c, c.rules)
	}
	if h.takeOver {
		h.runExternalDNS(h.clusters[0])
	}
	for h.judge.breach == nil && h.nextDraw() {
		h.anyStep(pick(h, h.clusters...))
	}
	h.end()
}

// anyStep favours the ordinary work, so that faults strike a zone with names in it.
func (h *history) anyStep(c *cluster) {
	switch n := h.IntN(200); {
	case n < 24:
		h.editObject(c)
	case n < 28:
		h.editByHand()
	case n < 40:
		h.pass(pick(h, time.Second, time.Second, time.Second, 30*time.Second, addressHold, resync))
	case n < 44:
		h.arrive()
	case n < 48 && h.ruleEdits:
		h.editRules(c)
	case n >= 48 && n < 50 && h.childZone:
		h.toggleChildZone(c)
	case n >= 190 && h.adoption:
		h.adoptionStep(c)
	case n >= 188 && h.transfers:
		h.transferStep(c)
	case n >= 192 && h.pauses:
		h.pauseStep(c)
	case c.leader == nil:
		if n < 120 {
			h.start(c, h.oneIn(5), h.slowKinds && h.oneIn(2))
		}
	case n >= 50 && n < 56:
		h.fault(c, pick(h, c.leader.runs...))
		h.step(c.stop, "%s crashes", c)
	case n < 58:
		h.releaseBrake(c, pick(h, c.leader.runs...))
	case n < 122:
		h.deliver(c, pick(h, kinds...))
	case n < 138:
		h.fault(c, pick(h, c.leader.runs...))
	default:
		h.serve(c, pick(h, c.leader.runs...), served)
	}
}

// step does one thing, lets the leaders go as far as they can, and has it judged.
func (h *history) step(do func(), format string, args ...any) {
	if h.judge.breach != nil {
		return
	}
	h.steps = append(h.steps, func() string { return fmt.Sprintf(format, args...) })
	do()
	h.settle()
	for _, c := range h.clusters {
		if c.leader != nil {
			c.leader.writeStatuses()
		}
	}
	h.judge.afterStep()
}

// edit is a step in which a person changes an object, the rules or a zone's records.
func (h *history) edit(do func(), format string, args ...any) {
	h.edits++
	h.step(do, format, args...)
}

// settle gives the publishers turns, in a fixed order, until each waits for its backend or for time.
func (h *history) settle() {
	synctest.Wait()
	for again := true; again; {
		again = false
		for _, c := range h.clusters {
			if c.leader == nil {
				continue
			}
			for _, run := range c.leader.runs {
				if run.wantsTurn {
					run.wantsTurn, again = false, true
					run.turn <- struct{}{}
					synctest.Wait()
				}
			}
		}
	}
}

func (h *history) pass(d time.Duration) {
	h.step(func() {
		for over := time.After(d); ; {
			select {
			case <-h.turnWanted:
				h.settle()
				h.judge.noteCalls()
			case <-over:
				return
			}
		}
	}, "%s pass", d)
}

// start runs a leader. Zones that were restored from a backup have no status.
func (h *history) start(c *cluster, restored, slow bool) {
	var slowKind record.Kind
	if slow {
		slowKind = pick(h, kinds...)
	}
	h.step(func() {
		if restored {
			for _, z := range c.zones {
				z.status, z.brake.held = v1alpha1.DNSZoneStatus{}, nil
			}
			h.judge.restored(c)
		}
		h.judge.started(c)
		h.startLeader(c, slowKind)
	}, "%s starts (restored: %t, cannot list: %q)", c, restored, slowKind)
}

func (h *history) deliver(c *cluster, kind record.Kind) {
	switch events := c.leader.watches[kind]; {
	case len(events) == 0 || kind == c.leader.slowKind:
	case events[0].synced:
		h.step(func() { c.leader.deliver(kind) }, "%s has listed every %s", c, kind)
	default:
		h.step(func() { c.leader.deliver(kind) }, "%s hears that %s asks for %v", c, events[0].object, events[0].spec)
	}
}

// end stops the faults, and has the zones judged at rest: first as far as the leaders can list,
// then with every kind listed, and then after a restart.
func (h *history) end() {
	for len(h.late) > 0 && h.judge.breach == nil {
		h.arrive()
	}
	for _, c := range h.clusters {
		h.resumeAll(c)
	}
	for _, c := range h.clusters {
		if l := c.leader; l != nil && l.slowKind != "" {
			h.rest(1)
			h.judge.checkFollowing(c)
			l.slowKind = ""
		}
	}
	// One cluster's move can wait for a resync of the other's, and that for a reservation.
	h.rest(3)
	h.judge.atRest()

	writes := h.writes()
	h.pass(resync)
	h.calm()
	if h.writes() != writes {
		h.judge.fail(errUnrest, "the zone was written to at rest")
	}
	parent, child := h.parent.contents(), h.child.contents()
	for _, c := range h.clusters {
		h.step(c.stop, "%s is restarted", c)
	}
	h.calm()
	if h.writes() != writes {
		h.judge.checkRestartWrites(parent, child)
	}
	if h.writes() != writes || slices.ContainsFunc(h.names, h.judge.mayKeepLastGood) && h.judge.holdsAddress() {
		h.rest(3)
	}
	h.judge.atRest()
}

// rest gives the leaders time for every hold and reservation, until some resyncs in a row write nothing.
func (h *history) rest(quietResyncs int) {
	const most = 12
	h.calm()
	for round, quiet := 0, 0; round < most && quiet < quietResyncs; round++ {
		writes := h.writes()
		h.pass(resync)
		h.calm()
		if quiet++; h.writes() != writes {
			quiet = 0
		}
	}
}

func (h *history) writes() int { return h.parent.Writes() + h.child.Writes() }

// calm delivers all events and serves all calls, and has an admin release the brake.
func (h *history) calm() {
	const patience = 1000
	for start, before := len(h.steps), -1; before != len(h.steps) && h.judge.breach == nil; {
		if before = len(h.steps); before > start+patience {
			h.judge.fail(errUnrest, "the leaders never come to rest")
		}
		for _, c := range h.clusters {
			if c.leader == nil {
				h.start(c, false, false)
				continue
			}
			for _, kind := range kinds {
				h.deliver(c, kind)
			}
			for _, run := range c.leader.runs {
				if c.leader.caughtUp() {
					h.serve(c, run, served)
				}
				if c.leader.current() && run.idle() {
					h.releaseBrake(c, run)
				}
			}
		}
	}
}

func (h *history) oneIn(n int) bool { return h.IntN(n) == 0 }

func pick[T any](h *history, choices ...T) T { return choices[h.IntN(len(choices))] }
