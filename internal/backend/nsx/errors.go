package nsx

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/backend/rest"
)

// The error codes that mean more than their HTTP status does.
const (
	codeUnavailable      = 98 // With 403 it is about the XSRF token instead.
	codeUntrustedClient  = 99
	codeBadParameter     = 255
	codeBadCredentials   = 403
	codeLicence          = 505
	codeAborted          = 607
	codePageTooLarge     = 60576
	codeConcurrentUpdate = 100148
	codeBeingDeleted     = 500045
	codeStaleObject      = 500087
	codeObjectGone       = 500090
	codeStaleRevision    = 500232
)

// apiError is a reply other than 2xx.
type apiError struct {
	status int
	// codes include those of related errors, since NSX may give the specific code only there.
	codes      []int
	text       string
	retryAfter time.Duration
}

type errorBody struct {
	Code    int         `json:"error_code"`
	Message string      `json:"error_message"`
	Related []errorBody `json:"related_errors"`
}

// newAPIError reads a reply. A body that is not NSX's, such as a proxy's page, is
// not quoted.
func newAPIError(response *http.Response, body []byte, secrets ...string) *apiError {
	e := &apiError{status: response.StatusCode, retryAfter: rest.RetryAfter(response)}
	var top errorBody
	if json.Unmarshal(body, &top) != nil || top.Code == 0 {
		return e
	}
	var parts []string
	for _, b := range append([]errorBody{top}, top.Related...) {
		e.codes = append(e.codes, b.Code)
		parts = append(parts, fmt.Sprintf("%s (code %d)", b.Message, b.Code))
	}
	text := strings.Join(parts, "; ")
	for _, secret := range secrets {
		if secret != "" {
			text = strings.ReplaceAll(text, secret, "***")
		}
	}
	e.text = rest.OneLine(text)
	return e
}

func (e *apiError) Error() string {
	if e.text == "" {
		return fmt.Sprintf("NSX answered %d %s", e.status, http.StatusText(e.status))
	}
	return fmt.Sprintf("NSX answered %d: %s", e.status, e.text)
}

// Unwrap gives the meaning that a reply has whatever was asked.
func (e *apiError) Unwrap() error {
	switch {
	case e.throttled():
		return &backend.ThrottledError{RetryAfter: e.retryAfter}
	case e.unauthenticated():
		return backend.ErrCredentials
	}
	return nil
}

func (e *apiError) has(codes ...int) bool {
	return slices.ContainsFunc(e.codes, func(code int) bool { return slices.Contains(codes, code) })
}

func (e *apiError) throttled() bool {
	return e.status == http.StatusTooManyRequests || e.status == http.StatusServiceUnavailable && !e.pageTooLarge()
}

func (e *apiError) unauthenticated() bool {
	return e.status == http.StatusUnauthorized || e.status == http.StatusForbidden && !e.has(codeLicence) ||
		e.status == http.StatusInternalServerError && e.has(codeUntrustedClient)
}

// expired reports whether logging in again may help. It does not for a missing permission.
func (e *apiError) expired() bool {
	return e.unauthenticated() && (len(e.codes) == 0 || e.status == http.StatusUnauthorized || e.has(codeBadCredentials, codeUnavailable))
}

// managerUnhealthy reports whether another manager may answer the same request.
func (e *apiError) managerUnhealthy() bool {
	return e.status == http.StatusInternalServerError && e.has(codeUnavailable, codeAborted) ||
		e.status > http.StatusNotImplemented && !e.pageTooLarge()
}

func (e *apiError) notFound() bool { return e.status == http.StatusNotFound }

func (e *apiError) pageTooLarge() bool { return e.has(codePageTooLarge, codeBadParameter) }

func (e *apiError) beingDeleted() bool { return e.has(codeBeingDeleted) }

func (e *apiError) stale() bool {
	return e.status == http.StatusConflict || e.status == http.StatusPreconditionFailed ||
		e.has(codeStaleObject, codeStaleRevision, codeConcurrentUpdate, codeObjectGone)
}

func (e *apiError) refused() bool {
	return e.status == http.StatusBadRequest || e.status == http.StatusRequestEntityTooLarge
}

// replied reports whether err is a manager's reply of some kind.
func replied(err error, kind func(*apiError) bool) bool {
	e, ok := errors.AsType[*apiError](err)
	return ok && kind(e)
}
