package nsx

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/backend/backendtest"
	"github.com/zonesmith/zonesmith/internal/backend/nsx/nsxtest"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/testkit/loopback"
)

func TestExam(t *testing.T) {
	for name, options := range map[string]nsxtest.Options{
		"strict":  {Exclusive: true, Lingering: true, ShortPages: 170},
		"lenient": {Lax: true, Early: true, MaxPageSize: 600},
	} {
		t.Run(name, func(t *testing.T) {
			backendtest.Run(t, func(t *testing.T) backendtest.Zone {
				f := newFixture(t, options)
				return backendtest.Zone{
					Domain: f.config.Domain,
					Open:   func() backend.Backend { return New(f.config) },
					Plant: func(s record.Set) {
						name := strings.TrimSuffix(string(s.Name), ".example.com")
						f.Plant(planted(name+"-"+string(s.Type), name, string(s.Type), must(valuesOf(s))...))
					},
				}
			})
		})
	}
}

// TestRealManager runs the exam where docs/backends/nsx.md says how.
func TestRealManager(t *testing.T) {
	if os.Getenv("NSX_MANAGER") == "" {
		t.Skip("NSX_MANAGER is not set")
	}
	examineFromEnvironment(t)
}

// The way to a real manager must not rot for want of one.
func TestExamFromEnvironment(t *testing.T) {
	f := newFixture(t, nsxtest.Options{})
	for key, value := range map[string]string{
		"NSX_MANAGER": f.managers[0].URL, "NSX_THUMBPRINT": f.managers[0].Thumbprint(), "NSX_CA_FILE": "",
		"NSX_USERNAME": nsxtest.Username, "NSX_PASSWORD": nsxtest.Password, "NSX_ZONE_PATH": testZone,
	} {
		t.Setenv(key, value)
	}
	theirs := planted("theirs", "theirs", "A", "198.51.100.1")
	f.Plant(theirs)
	examineFromEnvironment(t)
	f.expectRecords(theirs)
}

func examineFromEnvironment(t *testing.T) {
	config := Config{
		Connection: Connection{
			Managers: []string{must(ParseManager(os.Getenv("NSX_MANAGER")))},
			TLS:      &tls.Config{},
			Username: os.Getenv("NSX_USERNAME"),
			Password: os.Getenv("NSX_PASSWORD"),
		},
		Zone: must(ParseZonePath(os.Getenv("NSX_ZONE_PATH"))),
	}
	if text := os.Getenv("NSX_THUMBPRINT"); text != "" {
		config.Thumbprints = []Thumbprint{must(parseThumbprint(text))}
	}
	if file := os.Getenv("NSX_CA_FILE"); file != "" {
		config.TLS.RootCAs = x509.NewCertPool()
		config.TLS.RootCAs.AppendCertsFromPEM(must(os.ReadFile(file)))
	}
	var err error
	if config.Domain, err = Domain(t.Context(), config.Connection, config.Zone); err != nil {
		t.Fatal(err)
	}
	backendtest.Run(t, func(*testing.T) backendtest.Zone {
		return backendtest.Zone{Domain: config.Domain, Open: func() backend.Backend { return New(config) }}
	})
}

func TestALargeZoneIsReadUnderTheRateLimit(t *testing.T) {
	f := newFixture(t, nsxtest.Options{})
	for i := range backendtest.LargeZone {
		f.Plant(planted(fmt.Sprint(i), fmt.Sprint("host-", i), "A", "192.0.2.1"))
	}
	f.config.Username, f.config.Token = "", nsxtest.Token
	backendtest.ReadLargeZone(t, backendtest.RateLimit{Requests: 100, Per: time.Second}, func(limited func(http.RoundTripper) http.RoundTripper) backend.Backend {
		b, transport := New(f.config), loopback.Unpooled()
		transport.TLSClientConfig = f.config.TLS.Clone()
		transport.TLSClientConfig.Time = f.managers[0].Certificate().NotBefore.Local
		b.client.http.Transport = limited(transport)
		return b
	})
}
