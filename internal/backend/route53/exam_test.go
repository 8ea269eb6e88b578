package route53

import (
	"context"
	"fmt"
	"os"
	"testing"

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

// TestRealAccount runs the exam where docs/route53.md says how.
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
