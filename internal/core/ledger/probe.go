package ledger

import (
	"container/list"
	"fmt"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/policy"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// The ledger says which probes are wanted, and is told what they find. It sends none.

// Probe is a check of one target, to be repeated for as long as the ledger wants it.
type Probe struct {
	Zone, Namespace string
	Check           claim.Check
	// Target is an address, or a host name with its final dot.
	Target string
	Port   uint16
	// Host and Path are those of an HTTP request.
	Host record.Name
	Path string
	// Ranges are the only addresses that it may go to.
	Ranges   policy.Ranges
	Interval time.Duration
	// quota is the rule's. It is part of the probe's identity, so that a new quota has all probes counted again.
	quota int
}

// ProbeResult is what a probe has settled on. A failure is only ever a class: nothing that the target
// has said reaches the namespace.
type ProbeResult string

// The results. Those from ProbeUnresolved on are failures.
const (
	ProbePending    ProbeResult = ""
	ProbePassed     ProbeResult = "passed"
	ProbeNotAllowed ProbeResult = "not allowed"

	ProbeUnresolved   ProbeResult = "no address"
	ProbeNoConnection ProbeResult = "no connection"
	ProbeTimedOut     ProbeResult = "timeout"
	ProbeNoTLS        ProbeResult = "TLS error"
	ProbeBadReply     ProbeResult = "bad HTTP reply"
)

// Failed reports whether the result makes its target unhealthy.
func (r ProbeResult) Failed() bool {
	return r != ProbePending && r != ProbePassed && r != ProbeNotAllowed
}

func (r ProbeResult) fault() string {
	if !r.Failed() {
		return ""
	}
	return "its probe fails: " + string(r)
}

// probeState is a probe, and the bindings that want it.
type probeState struct {
	Probe
	result   ProbeResult
	bindings sets.Set[*binding]
	counted  *probeQuota
	// place is the probe's in its quota's queue, and nil once the probe runs.
	place *list.Element
}

// running is false for a probe that waits for room. The receiver may be nil.
func (p *probeState) running() bool { return p != nil && p.place == nil }

// probeQuota counts one namespace's running probes in one zone.
type probeQuota struct {
	used int
	// waiting has the probes that found no room, first come first, by the quota that applies to them.
	waiting map[int]*list.List
}

// Probing reports whether a probe is still wanted, and what the ledger takes it to have found.
func (l *Ledger) Probing(p Probe) (_ ProbeResult, wanted bool) {
	if state := l.probes[p]; state.running() {
		return state.result, true
	}
	return ProbePending, false
}

// SetProbeResult says what a probe has found.
func (l *Ledger) SetProbeResult(p Probe, result ProbeResult) {
	if state := l.probes[p]; state.running() && state.result != result {
		state.result = result
		for b := range state.bindings {
			l.markBindingDirty(b)
		}
	}
}

// followProbe gives a member's target the probe that it asks for, if the zone allows that.
func (l *Ledger) followProbe(b *binding, target string, h *targetHealth) {
	z, name, steering := b.zone(), b.entry().name, b.member.steering
	if h.notProbed = ""; !steering.Check.Probed() || b.claimant.Paused {
		l.setProbe(b, h, nil)
		return
	}
	notAllowed := func() string {
		return fmt.Sprintf("no rule of DNSZone %s allows a probe of it at port %d; ask an admin for probes in spec.allow", z.Name, steering.Port)
	}
	rule := z.ProbeRule(b.claimant.ns.Namespace, name, target, steering.Port)
	if rule == nil {
		l.setProbe(b, h, nil)
		h.notProbed = notAllowed()
		return
	}
	p := Probe{Zone: z.Name, Namespace: b.namespace(), Check: steering.Check, Target: target, Port: steering.Port, Ranges: rule.Ranges, Interval: rule.Interval, quota: rule.Quota}
	if p.Check != claim.CheckTCP {
		p.Host, p.Path = name, steering.Path
	}
	if h.probe == nil || h.probe.Probe != p {
		l.setProbe(b, h, nil)
		l.setProbe(b, h, l.needProbe(b, p))
	}
	if !h.probe.running() {
		h.notProbed = fmt.Sprintf("the namespace has the %d probes that DNSZone %s allows; give up another, or ask for a higher probes.maxTargets", rule.Quota, z.Name)
	} else if h.probe.result == ProbeNotAllowed {
		h.notProbed = notAllowed()
	}
}

// needProbe returns a probe's state. A new probe runs if there is room for it, and else waits.
func (l *Ledger) needProbe(b *binding, p Probe) *probeState {
	if state := l.probes[p]; state != nil {
		return state
	}
	quota := b.zone().quota(b.namespace())
	if quota.probes == nil {
		quota.probes = &probeQuota{waiting: map[int]*list.List{}}
	}
	q := quota.probes
	state := &probeState{Probe: p, bindings: sets.New[*binding](), counted: q}
	if l.probes[p] = state; q.used < p.quota {
		l.startProbe(state)
		return state
	}
	if q.waiting[p.quota] == nil {
		q.waiting[p.quota] = list.New()
	}
	state.place = q.waiting[p.quota].PushBack(state)
	return state
}

func (l *Ledger) startProbe(p *probeState) {
	p.stopWaiting()
	p.counted.used++
	l.effects.Probes = append(l.effects.Probes, p.Probe)
	for b := range p.bindings {
		l.markBindingDirty(b)
	}
}

func (p *probeState) stopWaiting() {
	if p.place == nil {
		return
	}
	queue := p.counted.waiting[p.quota]
	queue.Remove(p.place)
	if p.place = nil; queue.Len() == 0 {
		delete(p.counted.waiting, p.quota)
	}
}

// offerProbes starts as many waiting probes as there is room for. It comes after the reviews, so
// that a member whose target has changed keeps the room that its last probe had.
func (l *Ledger) offerProbes(q *probeQuota) {
	for _, limit := range slices.Sorted(maps.Keys(q.waiting)) {
		for q.used < limit && q.waiting[limit] != nil {
			l.startProbe(q.waiting[limit].Front().Value.(*probeState))
		}
	}
}

// setProbe replaces a target's probe. One that nobody wants any more ends.
func (l *Ledger) setProbe(b *binding, h *targetHealth, next *probeState) {
	if last := h.probe; last != nil {
		if last.bindings.Delete(b); len(last.bindings) == 0 {
			delete(l.probes, last.Probe)
			if last.running() {
				last.counted.used--
				l.toOffer = append(l.toOffer, last.counted)
			}
			last.stopWaiting()
		}
	}
	if h.probe = next; next != nil {
		next.bindings.Insert(b)
	}
}
