package cloudtest

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/zonesmith/zonesmith/internal/nodes/cloud"
)

// Transport is a function as an http.RoundTripper.
type Transport func(*http.Request) (*http.Response, error)

// RoundTrip calls the function.
func (f Transport) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

// Reply is a canned response, and a transport that gives it to every request.
type Reply struct {
	Status int
	Body   string
}

// RoundTrip returns the reply.
func (r Reply) RoundTrip(request *http.Request) (*http.Response, error) {
	return &http.Response{
		StatusCode: r.Status, Status: http.StatusText(r.Status), Header: http.Header{}, Request: request,
		Body: io.NopCloser(strings.NewReader(r.Body)), ContentLength: int64(len(r.Body)),
	}, nil
}

// examineFaults spoils each call of a look-up in turn, logins and later pages too,
// in each way. Every answer must be right or unknown, and the next look-up right.
func examineFaults(t *testing.T, w World, queries []cloud.Query, want []cloud.Instance) {
	for name, fault := range map[string]http.RoundTripper{
		"throttled":         w.Throttled,
		"a proxy's 404":     Reply{http.StatusNotFound, "<html>Not Found</html>"},
		"forbidden":         Reply{http.StatusForbidden, ""},
		"a lost connection": Transport(func(*http.Request) (*http.Response, error) { return nil, errors.New("connection lost") }),
		"half a body":       halved(w.Transport),
	} {
		noticed := false
		for spoiled := int32(1); ; spoiled++ {
			var calls atomic.Int32
			c := w.Open(Transport(func(r *http.Request) (*http.Response, error) {
				if calls.Add(1) == spoiled {
					return fault.RoundTrip(r)
				}
				return w.Transport.RoundTrip(r)
			}))
			got, err := c.Instances(t.Context(), queries)
			if calls.Load() < spoiled {
				break
			}
			noticed = noticed || err != nil
			for i := 0; err == nil && i < len(want); i++ {
				if got[i].State == cloud.Unknown && got[i].Why != nil {
					noticed = true
				} else if diff := difference(want[i:i+1], got[i:i+1]); diff != "" {
					t.Fatalf("%s in call %d: -want +got:\n%s", name, spoiled, diff)
				}
			}
			Expect(t, c, queries, want...)
		}
		if !noticed {
			t.Errorf("%s changed nothing: does the client use the transport that it is given?", name)
		}
	}
}

func halved(next http.RoundTripper) Transport {
	return func(r *http.Request) (*http.Response, error) {
		response, err := next.RoundTrip(r)
		if err != nil {
			return nil, err
		}
		body, err := io.ReadAll(response.Body)
		err = errors.Join(err, response.Body.Close())
		response.Body = io.NopCloser(bytes.NewReader(body[:len(body)/2]))
		return response, err
	}
}
