package simulation

import (
	"errors"

	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/record"
)

// unshared is a backend in which no name has shares, which the judge cannot read.
type unshared struct{ backend.Backend }

func (u unshared) Traits() backend.Traits {
	traits := u.Backend.Traits()
	traits.CheckShare = func(record.Name) error { return errors.New("not in the simulation") }
	return traits
}
