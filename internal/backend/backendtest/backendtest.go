// Package backendtest is the one exam that every backend takes.
//
// It drives a backend as the publisher does: one Read, then changes planned from
// what it remembers. After each step a second backend reads the zone, which must
// hold exactly the normalized sets, so that a second plan would be empty.
//
// The exam suits a real account. It leaves other people's records alone, and
// removes its own whether it passes or fails.
package backendtest

import (
	"context"
	"errors"
	"testing"

	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// OwnerID is on every set that the exam writes. A backend that is configured
// with an owner ID must be given this one.
const OwnerID = "backendtest"

// Zone is a zone to be examined in. It may hold foreign records, such as its NS
// records and their glue.
type Zone struct {
	Domain record.Name

	// Open returns another backend on this zone, and the exam closes it. It must
	// have Traits.Owners, so wrap one that does not in markers.
	Open func() backend.Backend

	// Plant adds a set as a person would: with no marker, and unknown to the
	// backends. The name has none of that type yet. Plant is nil where a zone cannot
	// hold foreign records.
	Plant func(record.Set)

	// SlashOnlyInReverseNames says that the backend, like ParseName, takes a slash only under
	// in-addr.arpa. The exam then writes no such name.
	SlashOnlyInReverseNames bool
}

// Run examines a backend, and skips what its traits rule out. It calls newZone
// for each subtest, one at a time. That may return the same zone again, provided
// that what was planted in it has been removed.
func Run(t *testing.T, newZone func(t *testing.T) Zone) {
	t.Helper()
	for _, s := range scenarios() {
		t.Run(s.name, func(t *testing.T) {
			switch err := s.run(t.Context(), newZone(t)); {
			case errors.Is(err, errSkipped):
				t.Skip(err)
			case err != nil:
				t.Fatal(err)
			}
		})
	}
}

var errSkipped = errors.New("does not apply")

// scenario is one subtest. It reports by error, so that the exam itself can be
// tested on backends that must fail it.
type scenario struct {
	name string
	play func(context.Context, *exam) error
}

func (s scenario) run(ctx context.Context, zone Zone) (err error) {
	e := &exam{zone: zone}
	defer func() { err = errors.Join(err, e.close()) }()
	if err := e.begin(ctx); err != nil {
		return err
	}
	err = s.play(ctx, e)
	if errors.Is(err, errSkipped) {
		return err
	}
	return errors.Join(err, e.cleanUp(ctx))
}
