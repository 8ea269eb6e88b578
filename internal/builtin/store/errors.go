package store

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/zonesmith/zonesmith/internal/backend"
)

// readError says what an error of the API server means for a read.
func readError(err error) error {
	if apierrors.IsForbidden(err) {
		return fmt.Errorf("%w: %w", backend.ErrReadRefused, err)
	}
	return apiError(err)
}

// writeError says what an error of the API server means for a write.
func writeError(err error) error {
	switch {
	case err == nil:
		return nil
	case apierrors.IsConflict(err), apierrors.IsAlreadyExists(err):
		return fmt.Errorf("%w: %w", backend.ErrStale, err)
	case objectAtFault(err):
		return fmt.Errorf("%w: %w", backend.ErrRefused, err)
	case apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause):
		return fmt.Errorf("%w: %w", backend.ErrNoZone, err)
	case apierrors.IsForbidden(err):
		return fmt.Errorf("%w: %w", backend.ErrCredentials, err)
	}
	return apiError(err)
}

// objectAtFault reports whether the write of another name could still succeed.
// Only the text tells etcd's limit from other internal errors, and a quota or a
// webhook from missing permissions.
func objectAtFault(err error) bool {
	says := func(phrase string) bool { return strings.Contains(err.Error(), phrase) }
	return apierrors.IsInvalid(err) || apierrors.IsBadRequest(err) || apierrors.IsRequestEntityTooLargeError(err) ||
		says("request is too large") || says("message larger than max") ||
		apierrors.IsForbidden(err) && (says("exceeded quota") || says("denied the request") || says("denied request"))
}

func apiError(err error) error {
	_, network := errors.AsType[net.Error](err)
	switch {
	case errors.Is(err, context.Canceled):
		return err
	case apierrors.IsTooManyRequests(err):
		seconds, _ := apierrors.SuggestsClientDelay(err)
		return &backend.ThrottledError{RetryAfter: time.Duration(seconds) * time.Second}
	case apierrors.IsUnauthorized(err):
		return fmt.Errorf("%w: %w", backend.ErrCredentials, err)
	case apierrors.IsNotFound(err), meta.IsNoMatchError(err):
		// The namespace or the CRD is missing.
		return fmt.Errorf("%w: %w", backend.ErrNoZone, err)
	case network, apierrors.IsServiceUnavailable(err), apierrors.IsTimeout(err), apierrors.IsServerTimeout(err):
		return fmt.Errorf("%w: %w", backend.ErrUnreachable, err)
	}
	return err
}
