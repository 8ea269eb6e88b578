package kube

import (
	"errors"
	"net"
	"net/http"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"

	"github.com/zonesmith/zonesmith/internal/kube/worker"
)

// redialPeriod, with up to as much again of jitter, is how often a watch tries an API
// server that is unreachable.
const redialPeriod = 500 * time.Millisecond

// freshTransport keeps caches from falling behind in two ways that client-go's
// reflectors allow, and that its informers have no setting for.
type freshTransport struct{ next http.RoundTripper }

// ForWatching returns a copy of a configuration, tuned for a controller's long-lived watches.
func ForWatching(config *rest.Config) *rest.Config {
	config = rest.CopyConfig(config)
	// Within a cluster, compressing lists and watches costs both ends more than it saves.
	config.DisableCompression = true
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return freshTransport{next} })
	return config
}

func (t freshTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	switch query := request.URL.Query(); {
	case query.Get("watch") == "true":
		return t.watch(request)
	case query.Get("resourceVersion") == "0":
		// Where lists cannot be streamed, a reflector's first list accepts any version, however old.
		query.Del("resourceVersion")
		request = request.Clone(request.Context())
		request.URL.RawQuery = query.Encode()
	}
	return t.next.RoundTrip(request)
}

// watch dials until the API server answers. If a reflector saw each failure, it would back
// off for up to a minute before it watched again, and for another before it listed.
func (t freshTransport) watch(request *http.Request) (*http.Response, error) {
	for {
		response, err := t.next.RoundTrip(request)
		if failure, ok := errors.AsType[*net.OpError](err); !ok || failure.Op != "dial" {
			return response, err
		}
		if !worker.Sleep(request.Context(), wait.Jitter(redialPeriod, 1)) {
			return nil, request.Context().Err()
		}
	}
}

// WrappedRoundTripper lets client-go reach the connections.
func (t freshTransport) WrappedRoundTripper() http.RoundTripper { return t.next }
