package rest

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/zonesmith/zonesmith/internal/backend"
)

// maxWords bounds what is quoted of a provider's words.
const maxWords = 400

// Error is an answer other than 2xx.
type Error struct {
	Status int
	// Codes are the provider's own.
	Codes []string
	text  string
	// meaning is one of package backend's errors, or nil.
	meaning error
}

// NewError gives an answer the meaning that its status has in every API.
func NewError(provider string, response *http.Response, codes []string, words string) *Error {
	e := &Error{Status: response.StatusCode, Codes: codes}
	e.text = fmt.Sprintf("%s answered %d %s", provider, e.Status, http.StatusText(e.Status))
	if words != "" {
		e.text += ": " + OneLine(words)
	}
	if len(codes) > 0 {
		e.text += " (" + OneLine(strings.Join(codes, ", ")) + ")"
	}
	switch e.Status {
	case http.StatusTooManyRequests:
		e.meaning = &backend.ThrottledError{RetryAfter: RetryAfter(response)}
	case http.StatusUnauthorized, http.StatusForbidden:
		e.meaning = backend.ErrCredentials
	}
	return e
}

// RetryAfter returns how long an answer asks us to wait, or 0.
func RetryAfter(response *http.Response) time.Duration {
	text := response.Header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(text, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if at, err := http.ParseTime(text); err == nil {
		return max(0, time.Until(at).Round(time.Second))
	}
	return 0
}

// OneLine makes someone else's words fit for a status or a terminal.
func OneLine(words string) string {
	fields := strings.FieldsFunc(words, func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) })
	return fmt.Sprintf("%.*s", maxWords, strings.Join(fields, " "))
}

func (e *Error) Error() string {
	if e.meaning == nil {
		return e.text
	}
	return e.meaning.Error() + ": " + e.text
}

func (e *Error) Unwrap() error { return e.meaning }

// Rule gives a meaning to answers that have one of some statuses or codes.
type Rule struct {
	Statuses []int
	Codes    []string
	Means    error
}

// Interpret returns err with the meaning of the first rule that fits, in place of
// any that it had.
func Interpret(err error, rules ...Rule) error {
	e, ok := errors.AsType[*Error](err)
	if !ok {
		return err
	}
	for _, rule := range rules {
		if slices.Contains(rule.Statuses, e.Status) ||
			slices.ContainsFunc(e.Codes, func(code string) bool { return slices.Contains(rule.Codes, code) }) {
			return &Error{Status: e.Status, Codes: e.Codes, text: e.text, meaning: rule.Means}
		}
	}
	return err
}

// Rules that hold for most APIs: the first for reads, the second for writes.
var (
	NotFound   = Rule{Statuses: []int{http.StatusNotFound}, Means: backend.ErrNoZone}
	BadRequest = Rule{
		Statuses: []int{http.StatusBadRequest, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity},
		Means:    backend.ErrRefused,
	}
)
