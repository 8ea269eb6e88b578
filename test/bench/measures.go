package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const (
	// restPeriod is how long the API server must see no write for a subject to be at rest.
	restPeriod = time.Second
	// cutIns is how many changes are made during the first fill.
	cutIns = 20
)

// routine is what every subject goes through, once it has come to rest.
func (t *turn) routine(ctx context.Context, changes int, p pace) error {
	if _, err := t.rest(ctx); err != nil {
		return err
	}
	if err := t.charge(ctx, changes); err != nil {
		return err
	}
	return t.time(ctx, p)
}

// rest waits until nothing is written, and returns the count of writes.
func (t *turn) rest(ctx context.Context) (int, error) {
	for last := -1; ; {
		writes, err := t.world.writes(ctx)
		if err != nil || writes == last {
			return writes, err
		}
		if last = writes; sleep(ctx, restPeriod) != nil {
			return 0, context.Cause(ctx)
		}
	}
}

// arrival returns when an object's change, made since a time, took effect.
type arrival func(ctx context.Context, o *object, since time.Time) (time.Time, error)

// timeChange makes one change, and times it from before the request is sent.
func timeChange(ctx context.Context, w *world, arrive arrival) (time.Duration, error) {
	o := w.next()
	o.mu.Lock()
	defer o.mu.Unlock()
	began := time.Now()
	if _, err := w.rename(ctx, o); err != nil {
		return 0, err
	}
	arrived, err := arrive(ctx, o, began)
	return arrived.Sub(began), err
}

// timeChanges starts every subject, and the floor, with the API server in the same state.
func timeChanges(ctx context.Context, w *world, p pace, arrive arrival) (samples, error) {
	if err := w.collectGarbage(ctx); err != nil {
		return nil, err
	}
	return timeChangesAtOnce(ctx, w, p, arrive)
}

// timeChangesAtOnce keeps to its pace, so that a stall counts for every change that meets it.
func timeChangesAtOnce(ctx context.Context, w *world, p pace, arrive arrival) (samples, error) {
	times := make(samples, p.samples)
	group, ctx := errgroup.WithContext(ctx)
	ticker := time.NewTicker(p.gap)
	defer ticker.Stop()
	for i := 0; i < len(times) && ctx.Err() == nil; i++ {
		<-ticker.C
		group.Go(func() (err error) {
			times[i], err = timeChange(ctx, w, arrive)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return times, nil
}

// time measures the latency, and then the memory.
func (t *turn) time(ctx context.Context, p pace) (err error) {
	if t.latency, err = timeChanges(ctx, t.world, p, t.awaitAndBreakDown()); err == nil {
		t.resident, t.peak, t.anonymous, err = t.process.memory()
	}
	return err
}

// charge measures what a change costs when it comes alone. A subject that reads the
// zone more often than it is changed pays for one reading, and one pass, a change.
func (t *turn) charge(ctx context.Context, changes int) error {
	before := t.tap.traffic()
	cpuBefore, err := t.process.cpu()
	for i := 0; i < changes && err == nil; i++ {
		if _, err = timeChange(ctx, t.world, t.await); err == nil {
			// What follows the answer, such as the Event, is part of this change.
			err = sleep(ctx, ourGap/2)
		}
	}
	if err == nil && t.subject.isOurs() {
		// The same goes for the Events that have waited for the changes to end.
		_, err = t.rest(ctx)
	} else if err == nil {
		err = sleep(ctx, lull/5)
	}
	cpu, cpuErr := t.process.cpu()
	if err := errors.Join(err, cpuErr); err != nil {
		return err
	}
	after := t.tap.traffic()
	transfers := after.transfers - before.transfers
	passes := max(changes, transfers)
	t.cost = cost{
		cpu:       (cpu - cpuBefore) / time.Duration(passes),
		updates:   float64(after.updates-before.updates) / float64(changes),
		transfers: float64(transfers) / float64(passes),
		bytes:     (after.bytes - before.bytes) / passes,
	}
	return nil
}

// cutIn changes Services that still wait for their first condition, the last ones first.
func (t *turn) cutIn(ctx context.Context) error {
	objects := t.world.objects
	for _, o := range slices.Backward(objects[max(0, len(objects)-cutIns):]) {
		began := time.Now()
		service, err := t.world.rename(ctx, o)
		if err != nil {
			return err
		}
		answered, err := t.await(ctx, o, began)
		if err != nil {
			return err
		}
		if ready(service) {
			continue
		}
		if err := t.awaitReady(ctx, service); err != nil {
			return err
		}
		t.fill.answers, t.fill.conditions = append(t.fill.answers, answered.Sub(began)), append(t.fill.conditions, time.Since(began))
	}

	if _, err := t.rest(ctx); err != nil {
		return err
	}
	t.fill.took = time.Since(t.process.started) - restPeriod
	list, err := t.world.client.CoreV1().Services("").List(ctx, metav1.ListOptions{})
	if err != nil {
		return err
	}
	if done := slices.DeleteFunc(list.Items, func(s corev1.Service) bool { return !ready(&s) }); len(done) != len(objects) {
		return fmt.Errorf("at rest, %d of %d Services are Ready", len(done), len(objects))
	}
	return nil
}

func ready(s *corev1.Service) bool { return meta.IsStatusConditionTrue(s.Status.Conditions, "Ready") }

func (t *turn) awaitReady(ctx context.Context, s *corev1.Service) error {
	watcher, err := t.world.client.CoreV1().Services(s.Namespace).Watch(ctx, metav1.SingleObject(s.ObjectMeta))
	if err != nil {
		return err
	}
	defer watcher.Stop()
	for event := range watcher.ResultChan() {
		if s, ok := event.Object.(*corev1.Service); ok && ready(s) {
			return nil
		}
	}
	return fmt.Errorf("the watch of Service %s ended before it was Ready", s.Name)
}

// readdress measures a burst: from the reply to its last write until its last answer.
func (t *turn) readdress(ctx context.Context, size int) error {
	objects := t.world.objects[:size]
	began := time.Now()
	if err := each(ctx, objects, t.world.readdress); err != nil {
		return err
	}
	written := time.Now()
	answered, err := t.awaitAll(ctx, objects)
	if err == nil {
		t.burst = burst{size: size, writing: written.Sub(began), lag: max(0, answered.Sub(written))}
	}
	return err
}

// restart counts what a new process writes when nothing has changed.
func (t *turn) restart(ctx context.Context, after time.Duration) error {
	if err := sleep(ctx, after); err != nil {
		return err
	}
	writes, err := t.rest(ctx)
	if err != nil {
		return err
	}
	t.process.stop()
	before := t.tap.traffic()
	if err := t.launch(); err != nil {
		return err
	}
	answered, err := t.awaitAll(ctx, t.world.objects)
	if err != nil {
		return err
	}
	if err := t.awaitCalm(ctx); err != nil {
		return err
	}
	writesAfter, err := t.rest(ctx)
	if err != nil {
		return err
	}
	result := &restart{writes: writesAfter - writes, updates: t.tap.traffic().updates - before.updates}
	if t.tap == nil {
		result.answering = answered.Sub(t.process.started)
	}
	// Doing nothing would have been easy for a process that does not work.
	if _, err := timeChange(ctx, t.world, t.await); err != nil {
		return err
	}
	t.restarted = result
	_, err = t.rest(ctx)
	return err
}

// awaitCalm returns once the subject has used next to no CPU for a while.
func (t *turn) awaitCalm(ctx context.Context) error {
	for last := time.Duration(0); ; {
		if err := sleep(ctx, restPeriod); err != nil {
			return err
		}
		cpu, err := t.process.cpu()
		if err != nil || last > 0 && cpu-last < restPeriod/100 {
			return err
		}
		last = cpu
	}
}

// idle measures the CPU time of subjects that have nothing to do.
func idle(ctx context.Context, period time.Duration, turns ...*turn) error {
	group, ctx := errgroup.WithContext(ctx)
	for _, t := range turns {
		group.Go(func() error {
			before, err := t.process.cpu()
			if err := errors.Join(err, sleep(ctx, period)); err != nil {
				return err
			}
			after, err := t.process.cpu()
			t.idle = time.Duration(float64(after-before) * float64(time.Minute) / float64(period))
			return err
		})
	}
	return group.Wait()
}
