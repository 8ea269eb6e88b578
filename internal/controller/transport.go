package controller

import (
	"errors"
	"net"
	"net/http"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

// redialPeriod, with up to as much again of jitter, is how often a watch tries an API
// server that is away.
const redialPeriod = 500 * time.Millisecond

// freshTransport keeps caches from falling behind in two ways that client-go's
// reflectors allow, and that its informers have no setting for.
type freshTransport struct{ next http.RoundTripper }

func keepFresh(next http.RoundTripper) http.RoundTripper { return freshTransport{next} }

func (t freshTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	switch query := request.URL.Query(); {
	case query.Get("watch") == "true":
		return t.watch(request)
	case query.Get("resourceVersion") == "0":
		// Where lists cannot be streamed, the first asks for any version, however old.
		query.Del("resourceVersion")
		request = request.Clone(request.Context())
		request.URL.RawQuery = query.Encode()
	}
	return t.next.RoundTrip(request)
}

// watch waits for the API server. Told of each failure, a reflector would back off
// until it came a minute late, and as much again before it listed.
func (t freshTransport) watch(request *http.Request) (*http.Response, error) {
	for {
		response, err := t.next.RoundTrip(request)
		if failure, ok := errors.AsType[*net.OpError](err); !ok || failure.Op != "dial" {
			return response, err
		}
		select {
		case <-request.Context().Done():
			return nil, request.Context().Err()
		case <-time.After(wait.Jitter(redialPeriod, 1)):
		}
	}
}

// WrappedRoundTripper lets client-go reach the connections.
func (t freshTransport) WrappedRoundTripper() http.RoundTripper { return t.next }
