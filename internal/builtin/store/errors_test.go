package store

import (
	"errors"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/zonesmith/zonesmith/internal/backend"
)

// The errors here are those that a healthy API server cannot be made to give.
func TestWriteError(t *testing.T) {
	forbidden := func(why string) error {
		return apierrors.NewForbidden(schema.GroupResource{Resource: "dnsrecords"}, "x", errors.New(why))
	}
	for _, tc := range []struct{ err, want error }{
		{apierrors.NewUnauthorized("expired"), backend.ErrCredentials},
		{apierrors.NewServiceUnavailable("starting"), backend.ErrUnreachable},
		{apierrors.NewTimeoutError("etcd is slow", 0), backend.ErrUnreachable},
		{forbidden("exceeded quota: records"), backend.ErrRefused},
		{forbidden(`admission webhook "policy" denied the request`), backend.ErrRefused},
	} {
		if got := writeError(tc.err); !errors.Is(got, tc.want) {
			t.Errorf("writeError(%v) = %v, want %v", tc.err, got, tc.want)
		}
	}

	got := writeError(apierrors.NewTooManyRequests("slow down", 3))
	if throttled, ok := errors.AsType[*backend.ThrottledError](got); !ok || throttled.RetryAfter != 3*time.Second {
		t.Errorf("429 gives %v, want to be throttled for 3s", got)
	}
	if got := writeError(apierrors.NewInternalError(errors.New("leader changed"))); errors.Is(got, backend.ErrRefused) {
		t.Errorf("500 gives %v, though the write may have been made", got)
	}
}
