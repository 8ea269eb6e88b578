package backend

import (
	"cmp"
	"errors"
	"fmt"
	"time"
)

// Errors that choose what the publisher does next.
var (
	// ErrUnchanged means that the zone is still at the version asked about.
	ErrUnchanged = errors.New("the zone has not changed")
	// ErrRefused means that the backend will not take these changes: one is bad,
	// or together they are too large. The batch is split. The text reaches the
	// claimant, so it names no server and no other name.
	ErrRefused = errors.New("refused")
	// ErrTooLarge is the ErrRefused for changes that do not fit in one request. Those of a
	// single name may then be made one set at a time.
	ErrTooLarge = fmt.Errorf("%w", ErrRefused)
	// ErrStale means that the zone no longer holds what a change's Old says. It
	// is read again.
	ErrStale = errors.New("the zone was changed by someone else")
	// ErrPartial, beside a ThrottledError, means that some changes may have been
	// made first. The zone is read again after the wait.
	ErrPartial = errors.New("a part of the write may have been made")
)

// Errors that an admin must fix. The zone's status names them, and the call is
// tried again with back-off.
var (
	// ErrUnreachable means that no server answered.
	ErrUnreachable = errors.New("no server answers")
	// ErrCredentials means that the key, password or token was not accepted.
	ErrCredentials = errors.New("the credentials were not accepted")
	// ErrReadRefused means that the server will not show us the zone.
	ErrReadRefused = errors.New("reading the zone was refused")
	// ErrNoZone means that the backend has no such zone, or one for another domain.
	ErrNoZone = errors.New("the backend does not have this zone")
)

// HalfWay returns the error for a write that failed after a part of it was made. The result
// does not wrap ErrRefused or ErrStale, which promise that the zone is unchanged.
func HalfWay(err error) error {
	if errors.Is(err, ErrRefused) || errors.Is(err, ErrStale) {
		err = errors.New(err.Error())
	}
	return fmt.Errorf("%w; %w", err, ErrPartial)
}

// SeparateError is the result of an Apply whose changes are made each by itself, if some have failed.
type SeparateError struct {
	// Errs has what an Apply of each change alone would have returned.
	Errs []error
}

// Separately returns the error of an Apply, given that of each of its changes.
func Separately(errs []error) error {
	if first := cmp.Or(errs...); first == nil || len(errs) == 1 {
		return first
	}
	return &SeparateError{errs}
}

func (e *SeparateError) Error() string { return e.Unwrap().Error() }

// Unwrap is for callers that take the changes as a whole.
func (e *SeparateError) Unwrap() error { return HalfWay(cmp.Or(e.Errs...)) }

// ThrottledError means that the backend asks us to slow down.
type ThrottledError struct {
	// RetryAfter is how long it asks us to wait; 0 if it did not say.
	RetryAfter time.Duration
}

func (e *ThrottledError) Error() string {
	if e.RetryAfter == 0 {
		return "throttled"
	}
	return fmt.Sprintf("throttled for %s", e.RetryAfter)
}
