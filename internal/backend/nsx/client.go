package nsx

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/backend/lockout"
	"github.com/zonesmith/zonesmith/internal/backend/rest"
)

const (
	policyAPI  = "/policy/api/v1"
	xsrfHeader = "X-XSRF-TOKEN"

	connectTimeout = 5 * time.Second
	readTimeout    = 30 * time.Second
	writeTimeout   = 3 * time.Minute
	logoutTimeout  = time.Second

	// A throttled GET is repeated here, after pauses that double: starting a long
	// listing afresh might never get to its end.
	throttleRetries    = 4
	firstThrottlePause = 100 * time.Millisecond
)

// Connection says how to reach the managers of one NSX.
type Connection struct {
	// Managers are as ParseManager returns them, and there is at least one.
	Managers []string
	// TLS has the roots to trust, and perhaps a client certificate.
	TLS *tls.Config
	// Thumbprints, if any, are trusted in place of the roots.
	Thumbprints []Thumbprint
	// With no Username and no Token, the client certificate says who we are.
	Username, Password string
	Token              string
}

// client talks to one manager until that fails, and then to the next.
type client struct {
	Connection
	http    *http.Client
	current int
	pace    backend.Pace
	// alreadyWaited means that the caller has waited out the rate limit for the next request.
	alreadyWaited bool
	// session is with the current manager, and nil before a login.
	session *session
}

type session struct {
	cookies []*http.Cookie
	xsrf    string
}

type request struct {
	method, path string
	query        url.Values
	header       http.Header
	body         []byte
}

func newClient(c Connection) *client {
	c.Token = strings.TrimPrefix(c.Token, "Bearer ")
	config := c.TLS
	if len(c.Thumbprints) > 0 {
		config = pinned(config, c.Thumbprints)
	}
	return &client{Connection: c, http: rest.NewUntimedHTTPClient(config, connectTimeout)}
}

// close logs out if it can do so quickly. Otherwise the session expires.
func (c *client) close() {
	if c.session != nil {
		ctx, cancel := context.WithTimeout(context.Background(), logoutTimeout)
		defer cancel()
		_, _, _ = c.send(ctx, request{method: http.MethodPost, path: "/api/session/destroy"})
		c.session = nil
	}
	c.http.CloseIdleConnections()
}

// get reads the object at a policy path.
func get[T any](ctx context.Context, c *client, path string, query url.Values) (object T, _ error) {
	r := request{method: http.MethodGet, path: policyAPI + path, query: query}
	body, err := c.askAny(ctx, r)
	for i := 0; i < throttleRetries && replied(err, retryHere); i++ {
		select {
		case <-ctx.Done():
			return object, ctx.Err()
		case <-time.After(firstThrottlePause << i):
		}
		body, err = c.askAny(ctx, r)
	}
	if err != nil {
		return object, err
	}
	if err := json.Unmarshal(body, &object); err != nil {
		return object, fmt.Errorf("the reply of %s is not NSX's: %w", c.Managers[c.current], err)
	}
	return object, nil
}

// retryHere reports whether the client repeats a throttled request itself. If NSX says how
// long to wait, the error goes to the publisher, which makes all zones of the account wait.
func retryHere(e *apiError) bool { return e.throttled() && e.retryAfter == 0 }

// askAny tries each manager once. It is not for writes, which may have been made
// though no reply came.
func (c *client) askAny(ctx context.Context, r request) (body []byte, err error) {
	var failures []error
	for range c.Managers {
		if body, err = c.ask(ctx, r); !managerFailed(err) {
			return body, err
		}
		failures = append(failures, err)
	}
	return nil, errors.Join(failures...)
}

func managerFailed(err error) bool {
	return errors.Is(err, backend.ErrUnreachable) || replied(err, (*apiError).managerUnhealthy)
}

// ask sends a request to the current manager, and turns to the next if that fails.
func (c *client) ask(ctx context.Context, r request) ([]byte, error) {
	if !c.alreadyWaited {
		if err := c.pace.Wait(ctx); err != nil {
			return nil, err
		}
	}
	c.alreadyWaited = false
	hadSession := c.session != nil
	body, err := c.askInSession(ctx, r)
	if hadSession && replied(err, (*apiError).expired) {
		c.session = nil
		body, err = c.askInSession(ctx, r)
	}
	if managerFailed(err) && len(c.Managers) > 1 {
		c.current, c.session = (c.current+1)%len(c.Managers), nil
	}
	return body, err
}

func (c *client) askInSession(ctx context.Context, r request) ([]byte, error) {
	if c.Username != "" && c.session == nil {
		if err := c.login(ctx); err != nil {
			return nil, err
		}
	}
	_, body, err := c.send(ctx, r)
	return body, err
}

// logins pauses for longer than the 900 seconds in which NSX counts failures.
var logins = lockout.Guard{Pause: 16 * time.Minute}

func (c *client) login(ctx context.Context) error {
	login := lockout.NewLogin(append([]string{c.Username, c.Password}, slices.Sorted(slices.Values(c.Managers))...)...)
	return logins.Try(ctx, login, func() error { return c.createSession(ctx) })
}

func (c *client) createSession(ctx context.Context) error {
	response, _, err := c.send(ctx, request{
		method: http.MethodPost,
		path:   "/api/session/create",
		header: http.Header{"Content-Type": {"application/x-www-form-urlencoded"}},
		body:   []byte(url.Values{"j_username": {c.Username}, "j_password": {c.Password}}.Encode()),
	})
	switch {
	case replied(err, (*apiError).unauthenticated):
		return fmt.Errorf("%w: check the Secret's username and password: %w", backend.ErrCredentials, err)
	case managerFailed(err), replied(err, (*apiError).throttled), ctx.Err() != nil:
		return fmt.Errorf("log in: %w", errors.Join(err, ctx.Err()))
	case err != nil:
		// Not wrapped: a 404 or a 400 here says nothing about a zone or a record.
		return fmt.Errorf("log in to %s: %s", c.Managers[c.current], err.Error())
	case len(response.Cookies()) == 0:
		return fmt.Errorf("log in: %s gave no session cookie; check that it is an NSX Manager", c.Managers[c.current])
	}
	c.session = &session{cookies: response.Cookies(), xsrf: response.Header.Get(xsrfHeader)}
	return nil
}

// send makes one HTTP request. The response's body has been read and closed.
func (c *client) send(ctx context.Context, r request) (*http.Response, []byte, error) {
	timeout := readTimeout
	if r.method == http.MethodPatch {
		timeout = writeTimeout
	}
	bounded, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	address := url.URL{Scheme: "https", Host: c.Managers[c.current], Path: r.path, RawQuery: r.query.Encode()}
	req, err := http.NewRequestWithContext(bounded, r.method, address.String(), bytes.NewReader(r.body))
	if err != nil {
		return nil, nil, err
	}
	if r.header != nil {
		req.Header = r.header.Clone()
	}
	req.Header.Set("Accept", "application/json")
	c.identify(req)

	response, body, err := rest.Send(ctx, c.http, req)
	switch _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); {
	case untrusted:
		return nil, nil, fmt.Errorf("%w; put its CA in the Secret's ca.crt, or list its thumbprint", err)
	case err != nil:
		return nil, nil, err
	case response.StatusCode/100 != 2:
		return nil, nil, newAPIError(response, body, c.Password, url.QueryEscape(c.Password), c.Token)
	}
	return response, body, nil
}

func (c *client) identify(req *http.Request) {
	switch {
	case c.session != nil:
		req.Header.Set(xsrfHeader, c.session.xsrf)
		for _, cookie := range c.session.cookies {
			req.AddCookie(cookie)
		}
	case c.Token != "":
		req.Header.Set("Authorization", "Bearer "+c.Token)
	}
}
