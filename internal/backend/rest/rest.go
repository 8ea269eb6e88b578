// Package rest is what the backends that speak JSON over HTTP have in common:
// bounded calls, and replies turned into the errors of package backend. It never
// repeats a call; that is the publisher's job.
package rest

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/zonesmith/zonesmith/internal/backend"
)

const (
	connectTimeout = 10 * time.Second
	callTimeout    = time.Minute
	maxReply       = 64 << 20
)

// ParseURL reads the address of an API, and returns it without a final slash. Its
// errors do not quote the text, which may hold a password.
func ParseURL(text string) (string, error) {
	u, err := url.Parse(text)
	switch {
	case err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "":
		return "", errors.New("it is not a URL; write it as http://host:port or https://host")
	case u.User != nil || strings.ContainsAny(text, "?#"):
		return "", errors.New("it has a user, a query or a fragment; give only the scheme, host and path")
	}
	u.Host = strings.ToLower(u.Host)
	return strings.TrimRight(u.String(), "/"), nil
}

// NewHTTPClient returns a client with connections of its own. The config may be nil.
func NewHTTPClient(config *tls.Config) *http.Client {
	client := NewUntimedHTTPClient(config, connectTimeout)
	client.Timeout = callTimeout
	return client
}

// NewUntimedHTTPClient is NewHTTPClient for a caller that bounds each call itself.
func NewUntimedHTTPClient(config *tls.Config, connectTimeout time.Duration) *http.Client {
	return &http.Client{
		Transport: &http.Transport{
			Proxy:               http.ProxyFromEnvironment,
			DialContext:         (&net.Dialer{Timeout: connectTimeout}).DialContext,
			TLSClientConfig:     config,
			TLSHandshakeTimeout: connectTimeout,
			IdleConnTimeout:     time.Minute,
		},
		// Credentials go only where the admin has said.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

// Client calls one API.
type Client struct {
	// Provider names the API in errors.
	Provider string
	// URL is as ParseURL returns it.
	URL  string
	HTTP *http.Client
	// MediaType is that of bodies; the default is application/json.
	MediaType string
	// Authorize, if set, returns the headers that say who we are.
	Authorize func(context.Context) (http.Header, error)
	// Explain, if set, returns the provider's codes and words in an error's body.
	Explain func(body []byte) (codes []string, words string)
}

// Reply is a 2xx answer.
type Reply struct {
	Status    int
	MediaType string
	Body      []byte
}

// Call sends a request with in, unless that is nil, as its body. An answer other
// than 2xx is an *Error.
func (c *Client) Call(ctx context.Context, method, path string, in any) (Reply, error) {
	request, credentials, err := c.request(ctx, method, path, in)
	if err != nil {
		return Reply{}, err
	}
	response, body, err := Send(ctx, c.HTTP, request)
	if err != nil {
		return Reply{}, err
	}
	if response.StatusCode/100 == 2 {
		return Reply{response.StatusCode, response.Header.Get("Content-Type"), body}, nil
	}
	var codes []string
	var words string
	if c.Explain != nil {
		codes, words = c.Explain(body)
	}
	for _, values := range credentials {
		words = strings.ReplaceAll(words, strings.TrimPrefix(values[0], "Bearer "), "***")
	}
	return Reply{}, NewError(c.Provider, response, codes, words)
}

func (c *Client) request(ctx context.Context, method, path string, in any) (_ *http.Request, credentials http.Header, err error) {
	var body []byte
	if in != nil {
		if body, err = json.Marshal(in); err != nil {
			return nil, nil, err
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, c.URL+path, bytes.NewReader(body))
	if err != nil {
		return nil, nil, err
	}
	if c.Authorize != nil {
		if credentials, err = c.Authorize(ctx); err != nil {
			return nil, nil, err
		}
		maps.Copy(request.Header, credentials)
	}
	mediaType := cmp.Or(c.MediaType, "application/json")
	request.Header.Set("Accept", mediaType)
	if in != nil {
		request.Header.Set("Content-Type", mediaType)
	}
	return request, credentials, nil
}

// Send makes one request, and returns the answer, whatever its status, with its whole
// body. The request's own context may end before ctx: the server is then unreachable.
func Send(ctx context.Context, client *http.Client, request *http.Request) (*http.Response, []byte, error) {
	request.Header.Set("User-Agent", "zonesmith")
	response, err := client.Do(request)
	if err != nil {
		return nil, nil, Unreachable(ctx, request.URL.Host, err)
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, maxReply+1))
	switch err = errors.Join(err, response.Body.Close()); {
	case err != nil:
		return nil, nil, Unreachable(ctx, request.URL.Host, err)
	case len(body) > maxReply:
		return nil, nil, fmt.Errorf("the reply of %s is longer than %d MiB", request.URL.Host, maxReply>>20)
	}
	return response, body, nil
}

// Fetch is Call for a reply that is the JSON of a T.
func Fetch[T any](ctx context.Context, c *Client, method, path string, in any) (out T, _ error) {
	reply, err := c.Call(ctx, method, path, in)
	if err != nil {
		return out, err
	}
	if err := json.Unmarshal(reply.Body, &out); err != nil {
		return out, fmt.Errorf("the reply is not that of %s; check the address: %w", c.Provider, err)
	}
	return out, nil
}

// Bearer returns the header that presents a token.
func Bearer(token string) http.Header { return http.Header{"Authorization": {"Bearer " + token}} }

// Unreachable is the error for a call that got no answer.
func Unreachable(ctx context.Context, host string, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		err = withURL.Err
	}
	return fmt.Errorf("%w: %s: %w", backend.ErrUnreachable, host, err)
}

// Base gives the backend that embeds it the two methods that are the same for every HTTP API.
type Base struct {
	traits backend.Traits
	client *http.Client
}

// NewBase takes the backend's traits, and the client whose connections Close releases.
func NewBase(traits backend.Traits, client *http.Client) Base { return Base{traits, client} }

// Traits implements backend.Backend.
func (b Base) Traits() backend.Traits { return b.traits }

// Close implements backend.Backend.
func (b Base) Close() error {
	b.client.CloseIdleConnections()
	return nil
}
