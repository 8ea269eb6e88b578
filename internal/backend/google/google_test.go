package google_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/backend/backendtest"
	"github.com/zonesmith/zonesmith/internal/backend/google"
	"github.com/zonesmith/zonesmith/internal/backend/google/googletest"
	"github.com/zonesmith/zonesmith/internal/backend/rest"
	"github.com/zonesmith/zonesmith/internal/backend/rest/resttest"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/testkit/loopback"
)

var (
	set, expect = backendtest.Set, backendtest.Expect
	web         = set("web 300 A 192.0.2.1")
)

func config(s *googletest.Server) google.Config {
	key, err := google.ParseKey(s.Key())
	if err != nil {
		panic(err)
	}
	return google.Config{
		Domain: backendtest.Domain, Project: googletest.Project, ManagedZone: googletest.ManagedZone, Key: key, URL: s.URL, HTTP: loopback.Client(),
	}
}

func drive(t *testing.T) (*googletest.Server, *backendtest.Driver) {
	s := googletest.Start(t)
	return s, backendtest.Drive(t, resttest.Marked(google.New(config(s)), backendtest.Domain))
}

func TestExam(t *testing.T) {
	resttest.Run(t, googletest.Start, func(s *googletest.Server) backend.Backend { return google.New(config(s)) })
}

// TestRealAccount runs the exam where docs/backends/google.md says how.
func TestRealAccount(t *testing.T) {
	c := google.Config{
		Domain: record.Name(os.Getenv("GOOGLE_TEST_DOMAIN")), Project: os.Getenv("GOOGLE_PROJECT"), ManagedZone: os.Getenv("GOOGLE_MANAGED_ZONE"),
		URL: google.DefaultURL, HTTP: rest.NewHTTPClient(nil),
	}
	resttest.RunReal(t, c.Domain, func() backend.Backend { return google.New(c) })
}

func TestAWriteDependsOnItsMarker(t *testing.T) {
	s, d := drive(t)
	d.Settle(web)
	s.Plant(set(`_zs-a.web 300 TXT "heritage=external-dns,external-dns/owner=them"`))
	expect(t, d.Publish(set("web 300 A 192.0.2.2")), backend.ErrStale)
	resttest.Holds(t, s, "web.example.com. 300 A 192.0.2.1")
}

func TestASetWithARoutingPolicyTakesItsName(t *testing.T) {
	s, d := drive(t)
	s.Plant(record.Set{Name: web.Name, Type: record.A, TTL: 300})
	expect(t, d.Read(), nil)
	if !slices.ContainsFunc(d.Sets(), func(s record.Set) bool { return s.Key() == web.Key() && s.Live() && s.Owner.ID == "" }) {
		t.Errorf("the zone reads as %v", d.Sets())
	}
}

func TestAChangeBeyondTheQuotaIsRefused(t *testing.T) {
	_, d := drive(t)
	var sets []record.Set
	for i := range 110 {
		sets = append(sets, set(fmt.Sprintf("key-%d 300 TXT %s", i, record.TextTarget(strings.Repeat("k", 1000)).Value)))
	}
	expect(t, d.Publish(sets...), backend.ErrRefused, "quotaExceeded")
	d.Settle(sets[:55]...)
}

func TestWrongSettingsAreNamed(t *testing.T) {
	s := googletest.Start(t)
	read := func(edit func(*google.Config)) error {
		c := config(s)
		edit(&c)
		_, err := google.New(c).Read(t.Context(), "")
		return err
	}
	expect(t, read(func(c *google.Config) { c.ManagedZone = "other" }), backend.ErrNoZone)
	expect(t, read(func(c *google.Config) { c.Domain = "example.org" }), backend.ErrNoZone, "that of example.com")
	s.Revoke()
	expect(t, read(func(*google.Config) {}), backend.ErrCredentials, "invalid_grant")

	for _, text := range []string{"s3cret", `{"type": "s3cret"}`, `{"type": "service_account"}`} {
		if _, err := google.ParseKey([]byte(text)); err == nil || strings.Contains(err.Error(), "s3cret") {
			t.Errorf("the key %s: got %v", text, err)
		}
	}
}

// With the variable set, the library looks nowhere else.
func TestWithoutAKeyTheDefaultCredentialsCount(t *testing.T) {
	s := googletest.Start(t)
	file := filepath.Join(t.TempDir(), "key.json")
	t.Setenv("GOOGLE_APPLICATION_CREDENTIALS", file)
	c := config(s)
	c.Key = nil
	b := google.New(c)
	_, err := b.Read(t.Context(), "")
	expect(t, err, backend.ErrCredentials, "set credentialsSecretRef")

	expect(t, os.WriteFile(file, s.Key(), 0o600), nil)
	backendtest.Drive(t, resttest.Marked(b, c.Domain)).Settle(web)
}

func TestListZones(t *testing.T) {
	zones, err := google.New(config(googletest.Start(t))).ListZones(t.Context(), false)
	if want := []backend.Zone{{Domain: backendtest.Domain, ID: googletest.ManagedZone, OtherID: "2"}}; err != nil || !reflect.DeepEqual(zones, want) {
		t.Errorf("got %v (error: %v), want %v", zones, err, want)
	}
}

// Cloud DNS has no published rate of listings, so this takes the lowest of the other vendors'.
func TestALargeZoneIsReadUnderARateLimit(t *testing.T) {
	s := googletest.Start(t)
	for i := range backendtest.LargeZone {
		s.Plant(backendtest.LargeZoneSet(i))
	}
	limit := backendtest.RateLimit{Requests: 60, Per: time.Minute, Status: http.StatusForbidden, Body: `{"error": {"errors": [{"reason": "rateLimitExceeded"}]}}`}
	backendtest.ReadLargeZone(t, limit, func(limited func(http.RoundTripper) http.RoundTripper) backend.Backend {
		c := config(s)
		c.HTTP.Transport = limited(loopback.Unpooled())
		return google.New(c)
	})
}
