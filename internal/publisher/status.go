package publisher

import (
	"errors"
	"fmt"
	"time"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/core/ledger"
)

// failureGrace is how long a failure that may pass by itself is kept from the claimants, of
// whom there may be thousands to tell.
const failureGrace = 3 * time.Second

// Status is how a publisher is doing.
type Status struct {
	// Read says that the zone has been read at least once.
	Read bool
	// Err is the failure that is being retried.
	Err error
	// Braked is nil unless the brake holds deletions back.
	Braked *Braked
	// BrakeUndecided says that Braked is nil only because the sweep is not known yet.
	BrakeUndecided bool
	Failover       Failover
}

// Status returns how the publisher is doing.
func (p *Publisher) Status() Status {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.status
}

// report tells the zone's status, the log and the claimants of a failure, or of its end.
func (p *Publisher) report(err error) {
	reason, last := Reason(err), Reason(p.Status().Err)
	// A text that differs at each try must not rewrite the status at each.
	if reason != last || time.Since(p.reportedAt) >= time.Minute {
		p.setStatus(func(s *Status) { s.Err = err })
		p.reportedAt = time.Now()
	}
	switch {
	case reason == last:
	case err == nil:
		p.Log.Info("The backend works again")
	default:
		p.Log.Error("The backend fails, and will be tried again", "reason", reason, "error", err)
	}

	if last == "" {
		p.failingSince = time.Now()
	}
	if !mayPass(reason) || time.Since(p.failingSince) >= failureGrace {
		p.Outbox(func(outbox ledger.Outbox) { outbox.Fail(reason) })
	}
}

func (p *Publisher) setStatus(change func(*Status)) {
	p.mu.Lock()
	before := p.status
	change(&p.status)
	changed := p.status.Read != before.Read || p.status.Braked != before.Braked || p.status.BrakeUndecided != before.BrakeUndecided ||
		p.status.Failover != before.Failover || fmt.Sprint(p.status.Err) != fmt.Sprint(before.Err)
	p.mu.Unlock()
	if changed {
		p.Notify()
	}
}

// Reason names a backend's failure as a DNSZone's condition does. It is empty for nil.
func Reason(err error) string {
	_, throttled := errors.AsType[*backend.ThrottledError](err)
	switch {
	case err == nil:
		return ""
	case throttled:
		return v1alpha1.ReasonThrottled
	case errors.Is(err, backend.ErrCredentials):
		return v1alpha1.ReasonBadCredentials
	case errors.Is(err, backend.ErrReadRefused):
		return v1alpha1.ReasonTransferRefused
	case errors.Is(err, backend.ErrNoZone):
		return v1alpha1.ReasonZoneNotFound
	case errors.Is(err, backend.ErrUnreachable):
		return v1alpha1.ReasonServerUnreachable
	}
	return v1alpha1.ReasonBackendError
}

// mayPass reports whether a failure may end without anyone's help.
func mayPass(reason string) bool {
	return reason == v1alpha1.ReasonServerUnreachable || reason == v1alpha1.ReasonThrottled || reason == v1alpha1.ReasonBackendError
}
