package main

import (
	"context"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/zonesmith/zonesmith/test/rig"
)

const (
	// The noisy tenant submits an object every submitGap, and then edits one every editGap. Any
	// faster, and the API server itself would slow the other tenants down.
	submitGap = 5 * time.Millisecond
	editGap   = time.Second
)

// noise is the other tenants' latency while one tenant submits each of the shapes.
type noise struct {
	quiet  samples
	shapes []shapeLatency
}

type shapeLatency struct {
	shape   string
	latency samples
}

// measureNoise times changes to the world's Services, first alone and then beside each shape.
// The noisy tenant's objects stay, so each shape adds to those before it.
func (b *bench) measureNoise(ctx context.Context, w *world) error {
	crds := fmt.Sprintf(laxCRD, "Gateway", "gateways") + "---" + fmt.Sprintf(laxCRD, "HTTPRoute", "httproutes")
	if err := w.cluster.Apply(ctx, []byte(crds)); err != nil {
		return err
	}
	if err := rig.ApplyWithStatus(ctx, w.cluster, []byte(noisyTenant)); err != nil {
		return err
	}
	p, result := pace{b.noisySamples, builtinGap}, &b.noise
	return b.take(ctx, w, builtin, &figures{}, func(ctx context.Context, t *turn) (err error) {
		if err := w.cluster.Apply(ctx, []byte(restrictedZone)); err != nil {
			return err
		}
		if _, err := t.rest(ctx); err != nil {
			return err
		}
		if result.quiet, err = timeChanges(ctx, w, p, t.await); err != nil {
			return err
		}
		for _, s := range shapes(b.noisyDivisor) {
			b.say("Beside %s", s.name)
			latency, err := t.timeBeside(ctx, s, p)
			if err != nil {
				return fmt.Errorf("beside %s: %w", s.name, err)
			}
			result.shapes = append(result.shapes, shapeLatency{s.name, latency})
		}
		return nil
	})
}

// timeBeside times changes while a shape is submitted, and returns once Zonesmith has dealt with it.
func (t *turn) timeBeside(ctx context.Context, s shape, p pace) (latency samples, _ error) {
	if err := t.world.collectGarbage(ctx); err != nil {
		return nil, err
	}
	timed := make(chan struct{})
	group, groupCtx := errgroup.WithContext(ctx)
	group.Go(func() error { return s.submit(groupCtx, t.world, timed) })
	group.Go(func() (err error) {
		defer close(timed)
		latency, err = timeChangesAtOnce(groupCtx, t.world, p, t.await)
		return err
	})
	if err := group.Wait(); err != nil {
		return nil, err
	}
	// A shape that Zonesmith never looked at would disturb nobody.
	if err := s.awaitOutcome(ctx, t); err != nil {
		return nil, err
	}
	_, err := t.rest(ctx)
	return latency, err
}

// submit writes all of the shape's objects, and then edits the first until done is closed.
func (s shape) submit(ctx context.Context, w *world, done <-chan struct{}) error {
	submits, edits := time.Tick(submitGap), time.Tick(editGap)
	for _, manifest := range slices.Concat([]string{s.edited(0)}, s.others) {
		<-submits
		if err := s.apply(ctx, w, manifest); err != nil {
			return err
		}
	}
	for version := 1; ; version++ {
		select {
		case <-done:
			return nil
		case <-edits:
		}
		if err := s.apply(ctx, w, s.edited(version)); err != nil {
			return err
		}
	}
}

func (s shape) apply(ctx context.Context, w *world, manifest string) error {
	if s.hasStatus {
		return rig.ApplyWithStatus(ctx, w.cluster, []byte(manifest))
	}
	return w.cluster.Apply(ctx, []byte(manifest))
}
