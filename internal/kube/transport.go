package kube

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"

	"github.com/zonesmith/zonesmith/internal/kube/worker"
)

const (
	// redialPeriod, with up to as much again of jitter, is how often a watch tries an API
	// server that is unreachable.
	redialPeriod = 500 * time.Millisecond
	// versionTimeout bounds how long a watch is held up by asking for the API server's version.
	versionTimeout = 5 * time.Second
)

// freshTransport keeps caches from falling behind in ways that client-go's reflectors allow,
// and that its informers have no setting for.
//
// The worst is a restore of etcd from a snapshot. A reflector then resumes its watch at a
// resource version that lies in the future, and the API server waits for that in silence.
type freshTransport struct {
	next    http.RoundTripper
	watches *Watches
}

// Config returns a copy of a configuration, tuned for a controller's long-lived watches.
func (w *Watches) Config(config *rest.Config) *rest.Config {
	config = rest.CopyConfig(config)
	// Within a cluster, compressing lists and watches costs both ends more than it saves.
	config.DisableCompression = true
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return freshTransport{next, w} })
	return config
}

func (t freshTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	switch query := request.URL.Query(); {
	case query.Get("watch") == "true":
		return t.watch(request)
	case query.Has("resourceVersion") && !query.Has("resourceVersionMatch"):
		// This is a reflector's list, where lists cannot be streamed.
		request = forLatest(request)
	}
	return t.next.RoundTrip(request)
}

// forLatest makes a list ask for the latest state. A reflector's first list accepts any version,
// however old, and its later ones wait for a version that a restore may have undone.
func forLatest(request *http.Request) *http.Request {
	query := request.URL.Query()
	query.Del("resourceVersion")
	request = request.Clone(request.Context())
	request.URL.RawQuery = query.Encode()
	return request
}

// watch dials until the API server answers. If a reflector saw each failure, it would back
// off for up to a minute before it watched again, and for another before it listed.
func (t freshTransport) watch(request *http.Request) (*http.Response, error) {
	key := keyOf(request)
	for {
		response, err := t.open(request, key)
		if err == nil {
			return t.track(response, key), nil
		}
		t.watches.update(key, func(s *watchState) {
			s.fail(WatchUnreachable)
			s.disconnected = true
		})
		if failure, ok := errors.AsType[*net.OpError](err); !ok || failure.Op != "dial" {
			return nil, err
		}
		if !worker.Sleep(request.Context(), wait.Jitter(redialPeriod, 1)) {
			return nil, request.Context().Err()
		}
	}
}

// open sends a watch, unless it resumes at a version that may be from before a restore. Then
// it answers as the API server does for a version that is too old, and the reflector lists again.
func (t freshTransport) open(request *http.Request, key watchKey) (*http.Response, error) {
	query := request.URL.Query()
	version, lists := query.Get("resourceVersion"), query.Get("sendInitialEvents") == "true"
	var disconnected bool
	t.watches.update(key, func(s *watchState) { disconnected, s.disconnected = s.disconnected, false })
	switch {
	case lists:
		request = forLatest(request)
	case disconnected:
		// A busy cluster can be past the old version again by the time that it is reached. So after an
		// outage no version is trusted. That costs little: an API server that has restarted asks for a list anyway.
		return expired(request), nil
	}
	response, err := t.next.RoundTrip(request)
	if err != nil || version == "" || !lists && response.StatusCode != http.StatusOK {
		return response, err
	}

	// The version is asked for once the watch is open, so that no restore can come between the two.
	current := t.currentVersion(request)
	if order, err := resourceversion.CompareResourceVersion(version, current); err != nil || order <= 0 {
		return response, nil
	}
	t.watches.noteRewind(key, version, current)
	if lists {
		return response, nil
	}
	_ = response.Body.Close() // Nothing has been read from it.
	return expired(request), nil
}

// currentVersion returns the resource version of a watched collection, or "" if the API server
// does not tell. It asks for the metadata of one object.
func (t freshTransport) currentVersion(watch *http.Request) string {
	ctx, cancel := context.WithTimeout(watch.Context(), versionTimeout)
	defer cancel()
	request := watch.Clone(ctx)
	request.URL.RawQuery = "limit=1"
	request.Header.Set("Accept", "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1")
	response, err := t.next.RoundTrip(request)
	if err != nil {
		return ""
	}
	defer func() { _ = response.Body.Close() }()
	var list struct {
		Metadata metav1.ListMeta `json:"metadata"`
	}
	_ = json.NewDecoder(response.Body).Decode(&list) // A refusal has no version. The next watch asks again.
	return list.Metadata.ResourceVersion
}

func expired(request *http.Request) *http.Response {
	const status = `{"kind":"Status","apiVersion":"v1","status":"Failure","reason":"Expired","code":410,` +
		`"message":"the resource version may be from before a restore of etcd"}`
	return &http.Response{
		StatusCode: http.StatusGone, Request: request,
		Header: http.Header{"Content-Type": {"application/json"}}, Body: io.NopCloser(strings.NewReader(status)),
	}
}

// track notes how a watch was answered, and when it ends.
func (t freshTransport) track(response *http.Response, key watchKey) *http.Response {
	fail := func(fault WatchFault) { t.watches.update(key, func(s *watchState) { s.fail(fault) }) }
	switch response.StatusCode {
	case http.StatusOK:
		t.watches.update(key, (*watchState).open)
		response.Body = watchBody{response.Body, sync.OnceFunc(func() { fail(WatchFails) })}
	case http.StatusForbidden:
		fail(WatchForbidden)
	default:
		fail(WatchFails)
	}
	return response
}

type watchBody struct {
	io.ReadCloser
	closed func()
}

func (b watchBody) Close() error {
	b.closed()
	return b.ReadCloser.Close()
}

// WrappedRoundTripper lets client-go reach the connections.
func (t freshTransport) WrappedRoundTripper() http.RoundTripper { return t.next }
