package backendtest

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

var errUnconditional = fmt.Errorf("%w: the backend's writes are not conditional", errSkipped)

// races change the zone between a writer's Read and its Apply.
func races() []scenario {
	ours, moved := set("web", record.A, "192.0.2.1"), set("web", record.A, "192.0.2.2")
	theirs, both := set("web", record.A, "198.51.100.1"), set("web", record.A, "192.0.2.1", "198.51.100.1")
	aaaa, cname := set("web", record.AAAA, "2001:db8::1"), set("web", record.CNAME, "lb.example.net.")
	return []scenario{
		againstRival("stale create", desired{}, desired{theirs}, desired{ours}),
		againstRival("stale create beside an AAAA", desired{}, desired{aaaa}, desired{ours}),
		againstRival("stale update", desired{ours}, desired{theirs}, desired{moved}),
		againstRival("stale update of a grown set", desired{ours}, desired{both}, desired{moved}),
		againstRival("stale update of a removed set", desired{ours}, desired{}, desired{moved}),
		againstRival("stale delete", desired{ours}, desired{theirs}, desired{}),
		againstPerson("stale create over a foreign A", theirs, desired{ours}),
		againstPerson("stale create beside a foreign AAAA", aaaa, desired{ours}),
		againstPerson("stale create beside a foreign CNAME", cname, desired{ours}),
		againstPerson("stale CNAME beside a foreign TXT", set("web", record.TXT, `"theirs"`), desired{cname}),
		againstRival("stale change in a batch", desired{}, desired{theirs},
			desired{set("a", record.A, "192.0.2.1"), ours, set("z", record.A, "192.0.2.1")}),
	}
}

// detects reports whether a backend promises to notice theirs when it writes ours.
func detects(traits backend.Traits, theirs, ours desired) bool {
	beside := len(theirs) > 0 && len(ours) > 0 && theirs[0].typ != ours[0].typ &&
		theirs[0].typ != record.CNAME && ours[0].typ != record.CNAME
	return traits.Guarantee == backend.AtomicNames || traits.Guarantee >= backend.ConditionalSets && !beside
}

// againstRival has another backend go from before to meanwhile. The writer's
// change from before to after must fail, and succeed once it has read again.
func againstRival(name string, before, meanwhile, after desired) scenario {
	return scenario{name, func(ctx context.Context, e *exam) error {
		switch traits := e.reader.Traits(); {
		case !detects(traits, meanwhile, after):
			return errUnconditional
		case len(after) > traits.MaxChanges:
			return fmt.Errorf("%w: the backend takes no batch of %d", errSkipped, len(after))
		}
		states, err := e.states(before, meanwhile, after)
		if err != nil {
			return err
		}
		if err := e.publish(ctx, e.writer, states[0]); err != nil {
			return err
		}
		rival, err := e.newWriter(ctx)
		if err == nil {
			err = e.publish(ctx, rival, states[1])
		}
		if err != nil {
			return fmt.Errorf("the rival's write: %w", err)
		}
		if err := e.expectStale(ctx, states[2], rival.sets()); err != nil {
			return err
		}
		if err := e.writer.read(ctx); err != nil {
			return err
		}
		return e.publish(ctx, e.writer, states[2])
	}}
}

// againstPerson plants a set at a name that the writer takes to be free.
func againstPerson(name string, planted line, after desired) scenario {
	return scenario{name, func(ctx context.Context, e *exam) error {
		if !detects(e.reader.Traits(), desired{planted}, after) {
			return errUnconditional
		}
		ours, err := e.sets(after)
		if err != nil {
			return err
		}
		zone, err := e.plant(ctx, desired{planted})
		if err != nil {
			return err
		}
		return e.expectStale(ctx, ours, zone)
	}}
}

// expectStale checks that the writer cannot publish ours, and that trying leaves
// the zone as it is, but for the new names that a SeparateError reports as made.
func (e *exam) expectStale(ctx context.Context, ours, zone []record.Set) error {
	changes, err := e.writer.plan(ctx, ours)
	if err != nil {
		return err
	}
	err = e.writer.apply(ctx, changes)
	if separate, ok := errors.AsType[*backend.SeparateError](err); ok {
		for i, change := range changes {
			if separate.Errs[i] == nil {
				zone = record.Sort(slices.Concat(zone, change.New))
			}
		}
		err = errors.Join(separate.Errs...)
	}
	switch {
	case err == nil:
		return errors.New("a stale write succeeded, want ErrStale")
	case !errors.Is(err, backend.ErrStale):
		return fmt.Errorf("a stale write failed, but not with ErrStale: %w", err)
	}
	if err := e.expect(ctx, zone); err != nil {
		return fmt.Errorf("after ErrStale: %w", err)
	}
	return nil
}
