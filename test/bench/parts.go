package main

import (
	"context"
	"errors"
	"time"
)

// A pace is how changes are timed: so many, one every gap, whether or not the last has
// been answered. The gaps share no factor with ExternalDNS's tick of a second.
type pace struct {
	samples int
	gap     time.Duration
}

const (
	ourGap = 10 * time.Millisecond
	// builtinGap is 40 changes a second.
	builtinGap = 25 * time.Millisecond
	peerGap    = 97 * time.Millisecond
	// With its defaults ExternalDNS makes a pass every minute, so changes are spread
	// evenly over one.
	defaultPeerSamples, defaultPeerGap = 200, time.Minute / 200
	// peerChanges is how many changes its cost is taken over.
	peerChanges = 10
)

// measure gives each size a new cluster. The programs take turns in it, each from an
// empty zone on a BIND of its own.
func (b *bench) measure(ctx context.Context) error {
	for i, size := range b.plan.services {
		largest := i == len(b.plan.services)-1
		if !b.has(partBIND) && (!b.has(partBuiltin) || !largest) {
			continue
		}
		err := b.within(ctx, services, size, func(w *world) error { return b.measureServices(ctx, w, largest) })
		if err != nil {
			return err
		}
	}
	for _, size := range b.plan.ingresses {
		if !b.has(partLarge) {
			break
		}
		if err := b.within(ctx, ingresses, size, func(w *world) error { return b.measureIngresses(ctx, w) }); err != nil {
			return err
		}
	}
	if b.has(partNoisy) {
		if err := b.within(ctx, services, b.quietServices, func(w *world) error { return b.measureNoise(ctx, w) }); err != nil {
			return err
		}
	}
	if b.has(partHealth) {
		if err := b.measureHealth(ctx); err != nil {
			return err
		}
	}
	if b.has(partZones) {
		return b.measureZones(ctx)
	}
	return nil
}

func (b *bench) within(ctx context.Context, k kind, size int, measure func(*world) error) (err error) {
	b.say("Creating %s %s", count(size), k)
	w, err := newWorld(ctx, b.zonesmith, k, size)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, w.cluster.Stop()) }()
	return measure(w)
}

func (b *bench) measureServices(ctx context.Context, w *world, largest bool) error {
	r := &round{names: w.names()}
	b.results.services = append(b.results.services, r)
	ours, theirs := pace{b.samples, ourGap}, pace{b.samples / 10, peerGap}
	if largest {
		ours.samples, theirs.samples = 4*ours.samples, 4*theirs.samples
	}
	// Half of the floor comes before Zonesmith and half after, in case the machine drifts.
	floor := func() error {
		b.say("The floor")
		times, err := b.floor(ctx, w, pace{ours.samples / 2, ourGap})
		r.floor = append(r.floor, times...)
		return err
	}

	// The peer goes first, while the Services have no conditions for it to keep in memory.
	if b.has(partBIND) && b.peer != "" {
		err := b.take(ctx, w, bestPeer, &r.bestPeer, func(ctx context.Context, t *turn) error { return t.routine(ctx, peerChanges, theirs) })
		if err != nil {
			return err
		}
	}
	if err := floor(); err != nil {
		return err
	}
	if b.has(partBIND) {
		err := b.take(ctx, w, onBIND, &r.ours, func(ctx context.Context, t *turn) error {
			if !largest {
				return t.routine(ctx, b.samples, ours)
			}
			return b.examine(ctx, t, r, ours)
		})
		if err != nil {
			return err
		}
	}
	if err := floor(); err != nil || !largest {
		return err
	}
	if err := b.startAgain(ctx, w, r); err != nil || !b.has(partBuiltin) {
		return err
	}
	err := b.take(ctx, w, builtin, &r.builtin, func(ctx context.Context, t *turn) (err error) {
		if err := t.routine(ctx, b.samples/5, pace{b.samples, builtinGap}); err != nil {
			return err
		}
		if r.store.brisk, err = timeChanges(ctx, w, pace{b.samples, ourGap}, t.await); err != nil {
			return err
		}
		return t.restart(ctx, b.beforeRestart)
	})
	if err != nil {
		return err
	}
	return b.measureStoreFloor(ctx, w, &r.store)
}

// examine is Zonesmith's turn in the largest cluster of Services.
func (b *bench) examine(ctx context.Context, t *turn, r *round, ours pace) error {
	if err := t.cutIn(ctx); err != nil {
		return err
	}
	if err := t.routine(ctx, b.samples, ours); err != nil {
		return err
	}
	if err := t.readdress(ctx, b.burst); err != nil {
		return err
	}
	if err := t.restart(ctx, b.beforeRestart); err != nil || !b.has(partIdle) {
		return err
	}
	if b.peer == "" {
		b.say("Idle for %s", b.idle)
		return idle(ctx, b.idle, t)
	}
	// Idle programs do not disturb each other, so they share the time.
	return b.take(ctx, t.world, defaultPeer, &r.defaultPeer, func(ctx context.Context, peer *turn) error {
		b.say("Idle for %s", b.idle)
		if err := idle(ctx, b.idle, t, peer); err != nil {
			return err
		}
		t.process.stop()
		return peer.time(ctx, pace{defaultPeerSamples, defaultPeerGap})
	})
}

func (b *bench) measureIngresses(ctx context.Context, w *world) error {
	r := &round{names: w.names()}
	b.results.ingresses = append(b.results.ingresses, r)
	err := b.take(ctx, w, onBIND, &r.ours, func(ctx context.Context, t *turn) error {
		return t.routine(ctx, b.samples/5, pace{b.samples, ourGap})
	})
	if err != nil {
		return err
	}
	return b.startAgain(ctx, w, r)
}

// startAgain starts each subject that has had a turn on BIND some more times, turn about,
// and makes its start the median.
func (b *bench) startAgain(ctx context.Context, w *world, r *round) error {
	subjects := []struct {
		subject
		*figures
	}{{onBIND, &r.ours}, {bestPeer, &r.bestPeer}, {defaultPeer, &r.defaultPeer}}
	starts := make([]samples, len(subjects))
	for range b.starts - 1 {
		for i, s := range subjects {
			if s.start == 0 {
				continue
			}
			var again figures
			if err := b.take(ctx, w, s.subject, &again, func(context.Context, *turn) error { return nil }); err != nil {
				return err
			}
			starts[i] = append(starts[i], again.start)
		}
	}
	for i, s := range subjects {
		s.start = append(starts[i], s.start).percentile(50)
	}
	return nil
}
