package route53

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/time/rate"

	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/backend/backendtest"
	"github.com/zonesmith/zonesmith/internal/backend/marker"
	"github.com/zonesmith/zonesmith/internal/backend/rest"
	"github.com/zonesmith/zonesmith/internal/backend/route53/route53test"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

func marked(b *Backend) backend.Backend {
	return marker.Wrap(b, marker.Config{Domain: b.config.Domain, OwnerID: backendtest.OwnerID})
}

func TestExam(t *testing.T) {
	t.Parallel()
	server := route53test.Run(t, rate.Inf)
	backendtest.Run(t, func(t *testing.T) backendtest.Zone {
		config := newConfig(t, server)
		return backendtest.Zone{
			Domain: config.Domain,
			Open:   func() backend.Backend { return marked(New(config)) },
			Plant: func(set record.Set) {
				var lines []string
				for _, value := range set.Values() {
					lines = append(lines, fmt.Sprintf("%s %d %s %s", set.Name, set.TTL, set.Type, value))
				}
				check(t, server.Plant(t.Context(), config.HostedZoneID, lines...))
			},
		}
	})
}

// TestRealAccount runs the exam where docs/backends/route53.md says how.
func TestRealAccount(t *testing.T) {
	config := Config{
		Domain:       record.StoredName(os.Getenv("ROUTE53_DOMAIN")),
		HostedZoneID: os.Getenv("ROUTE53_HOSTED_ZONE_ID"),
		HTTP:         rest.NewHTTPClient(nil),
	}
	if config.HostedZoneID == "" {
		t.Skip("ROUTE53_HOSTED_ZONE_ID is not set")
	}
	limiter := rate.NewLimiter(requestsPerSecond-1, 1)
	backendtest.Run(t, func(*testing.T) backendtest.Zone {
		return backendtest.Zone{Domain: config.Domain, Open: func() backend.Backend {
			b := New(config)
			b.Traits().Pace.Follow(limiter.Wait)
			return paced{marked(b), limiter}
		}}
	})
}

// paced waits before each call, as the publisher would.
type paced struct {
	backend.Backend
	limiter *rate.Limiter
}

func (p paced) Read(ctx context.Context, since backend.Version) (backend.Contents, error) {
	if err := p.limiter.Wait(ctx); err != nil {
		return backend.Contents{}, err
	}
	return p.Backend.Read(ctx, since)
}

func (p paced) Apply(ctx context.Context, changes []record.Change) error {
	if err := p.limiter.Wait(ctx); err != nil {
		return err
	}
	return p.Backend.Apply(ctx, changes)
}

// largeZone lists a zone as Route 53 does. Moto would take a minute to fill and list it.
type largeZone struct{}

func (largeZone) RoundTrip(r *http.Request) (*http.Response, error) {
	const pageSize = 300
	first, _ := strconv.Atoi(r.URL.Query().Get("name")) // The first page has none.
	w := httptest.NewRecorder()
	page := []string{`<ListResourceRecordSetsResponse><ResourceRecordSets><ResourceRecordSet><Name>example.com.</Name><Type>SOA</Type></ResourceRecordSet>`}
	for i := first; i < min(first+pageSize, backendtest.LargeZone); i++ {
		page = append(page, fmt.Sprintf(`<ResourceRecordSet><Name>%s.</Name><Type>A</Type><TTL>300</TTL><ResourceRecords>
			<ResourceRecord><Value>192.0.2.1</Value></ResourceRecord></ResourceRecords></ResourceRecordSet>`, backendtest.LargeZoneSet(i).Name))
	}
	_, err := fmt.Fprintf(w, `%s</ResourceRecordSets><IsTruncated>%t</IsTruncated><NextRecordName>%d</NextRecordName></ListResourceRecordSetsResponse>`,
		strings.Join(page, ""), first+pageSize < backendtest.LargeZone, first+pageSize)
	return w.Result(), err
}

func TestALargeZoneIsReadUnderTheRateLimit(t *testing.T) {
	limit := backendtest.RateLimit{
		Requests: 5, Per: time.Second, Status: http.StatusBadRequest, Body: `<ErrorResponse><Error><Code>Throttling</Code></Error></ErrorResponse>`,
	}
	backendtest.ReadLargeZone(t, limit, func(limited func(http.RoundTripper) http.RoundTripper) backend.Backend {
		return New(Config{
			Domain: backendtest.Domain, HostedZoneID: "Z1", Endpoint: "http://127.0.0.1", Key: &Key{ID: "test", Secret: "test"},
			HTTP: &http.Client{Transport: limited(largeZone{})},
		})
	})
}

func TestTwoSetsForTheSameClientsAreRefused(t *testing.T) {
	for _, routing := range []record.Routing{
		{Policy: record.Latency, Region: "eu-west-1"}, {Policy: record.Failover, Primary: true}, {Policy: record.Geolocation, Country: "DE"},
	} {
		blue := backendtest.Set("web 300 A 192.0.2.1")
		blue.Settings = record.Settings{Routing: routing}.Ref()
		green := blue
		blue.ID, green.ID = "blue", "green"
		err := New(Config{}).Apply(t.Context(), []record.Change{{Name: blue.Name, New: []record.Set{blue, green}}})
		backendtest.Expect(t, err, backend.ErrRefused, "takes one of each")
	}
}
