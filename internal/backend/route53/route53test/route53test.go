// Package route53test is Route 53 for tests: moto, which stores and lists the
// records, behind a proxy that enforces what AWS documents and moto does not.
package route53test

import (
	"context"
	"crypto/rand"
	"encoding/xml"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/route53"
	"golang.org/x/time/rate"

	"github.com/zonesmith/zonesmith/internal/testkit/loopback"
	"github.com/zonesmith/zonesmith/internal/testkit/mototest"
)

const (
	// KeyID is the one access key that is accepted, beside those that STS gives out.
	// Signatures are not checked.
	KeyID = "zonesmith-test"
	// RequestsPerSecond is AWS's limit for an account.
	RequestsPerSecond rate.Limit = 5
)

// Server is one account.
type Server struct {
	URL string

	moto    string
	http    *http.Client
	proxy   http.Handler
	admin   *route53.Client
	limiter *rate.Limiter

	mu        sync.Mutex
	zones     map[string]*zone
	intercept func(Call) string
}

// Call is a request about a zone's records.
type Call struct {
	Zone, KeyID string
	Write       bool
}

// Calls counts the requests that were not throttled or intercepted.
type Calls struct {
	Lists, Writes int
	// Rejected counts the writes that broke a rule.
	Rejected int
}

// Run starts a server that lasts as long as the test, or ends the test if moto is
// not installed.
func Run(t testing.TB, limit rate.Limit) *Server {
	t.Helper()
	s := &Server{moto: mototest.Run(t), http: loopback.Client(), limiter: rate.NewLimiter(limit, 5), zones: map[string]*zone{}}
	target, err := url.Parse(s.moto)
	if err != nil {
		t.Fatal(err)
	}
	s.proxy = &httputil.ReverseProxy{Transport: s.http.Transport, Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(target) }}
	s.admin = route53.New(route53.Options{
		Region:       "us-east-1",
		BaseEndpoint: &s.moto,
		HTTPClient:   s.http,
		Credentials:  credentials.NewStaticCredentialsProvider(KeyID, "secret", ""),
	})
	front := httptest.NewServer(http.HandlerFunc(s.serve))
	t.Cleanup(front.Close)
	s.URL = front.URL
	return s
}

// CreateZone returns the ID of a new hosted zone.
func (s *Server) CreateZone(ctx context.Context, domain string) (string, error) {
	created, err := s.admin.CreateHostedZone(ctx, &route53.CreateHostedZoneInput{Name: &domain, CallerReference: new(rand.Text())})
	if err != nil {
		return "", err
	}
	id := strings.TrimPrefix(*created.HostedZone.Id, "/hostedzone/")
	s.mu.Lock()
	defer s.mu.Unlock()
	s.zones[id] = &zone{id: id, apex: domain + ".", sets: map[key]rrset{}}
	return id, nil
}

// Intercept has each call fail with the error code that f returns, if any.
func (s *Server) Intercept(f func(Call) (code string)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.intercept = f
}

// Calls returns the zone's counts, and resets them.
func (s *Server) Calls(id string) (calls Calls) {
	s.mu.Lock()
	defer s.mu.Unlock()
	calls, s.zones[id].calls = s.zones[id].calls, Calls{}
	return calls
}

var (
	recordsPath = regexp.MustCompile(`^/2013-04-01/hostedzone/(\w+)/rrset/?$`)
	// zoneListPath is what migrate asks for with ExternalDNS's rights.
	zoneListPath = regexp.MustCompile(`^/2013-04-01/(hostedzone|tags/hostedzone)/?$`)
	scope        = regexp.MustCompile(`Credential=([^/]+)/\d+/[^/]+/(\w+)/`)
)

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	signed, path := scope.FindStringSubmatch(r.Header.Get("Authorization")), recordsPath.FindStringSubmatch(r.URL.Path)
	switch {
	case signed == nil || signed[1] != KeyID && !strings.HasPrefix(signed[1], "ASIA"):
		fail(w, http.StatusForbidden, "InvalidClientTokenId", "The security token included in the request is invalid.")
	case signed[2] == "sts", zoneListPath.MatchString(r.URL.Path):
		s.proxy.ServeHTTP(w, r)
	case path == nil:
		fail(w, http.StatusForbidden, "AccessDenied", "The least permissions do not allow "+r.URL.Path)
	default:
		s.serveRecords(w, r, Call{Zone: path[1], KeyID: signed[1], Write: r.Method == http.MethodPost})
	}
}

func (s *Server) serveRecords(w http.ResponseWriter, r *http.Request, call Call) {
	allowed := s.limiter.Allow()
	s.mu.Lock()
	defer s.mu.Unlock()
	var code string
	if !allowed {
		code = "Throttling"
	} else if s.intercept != nil {
		code = s.intercept(call)
	}
	switch z := s.zones[call.Zone]; {
	case code != "":
		fail(w, http.StatusBadRequest, code, "The proxy says so.")
	case z == nil:
		s.proxy.ServeHTTP(w, r)
	case !call.Write:
		z.calls.Lists++
		s.proxy.ServeHTTP(w, r)
	default:
		z.calls.Writes++
		var request batch
		err := xml.NewDecoder(r.Body).Decode(&request)
		if err == nil {
			err = s.change(r.Context(), z, request.Changes)
		}
		if err != nil {
			z.calls.Rejected++
			fail(w, http.StatusBadRequest, "InvalidChangeBatch", "["+err.Error()+"]")
			return
		}
		_, _ = fmt.Fprint(w, `<ChangeResourceRecordSetsResponse><ChangeInfo><Id>/change/C1</Id><Status>PENDING</Status></ChangeInfo></ChangeResourceRecordSetsResponse>`)
	}
}

func fail(w http.ResponseWriter, status int, code, message string) {
	w.WriteHeader(status)
	_ = xml.NewEncoder(w).Encode(struct {
		XMLName xml.Name `xml:"ErrorResponse"`
		Code    string   `xml:"Error>Code"`
		Message string   `xml:"Error>Message"`
	}{Code: code, Message: message})
}
