package publisher

import (
	"errors"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/backend"
)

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
