package cloudflare_test

import (
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/backend/backendtest"
	"github.com/zonesmith/zonesmith/internal/backend/cloudflare"
	"github.com/zonesmith/zonesmith/internal/backend/cloudflare/cloudflaretest"
	"github.com/zonesmith/zonesmith/internal/backend/marker"
	"github.com/zonesmith/zonesmith/internal/backend/rest"
	"github.com/zonesmith/zonesmith/internal/backend/rest/resttest"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/testkit/loopback"
)

var (
	set, expect = backendtest.Set, backendtest.Expect
	web         = set("web 120 A 192.0.2.1")
)

func config(s *cloudflaretest.Server) cloudflare.Config {
	return cloudflare.Config{
		Domain: backendtest.Domain, ZoneID: cloudflaretest.ZoneID, Token: cloudflaretest.Token, URL: s.URL, HTTP: loopback.Client(),
	}
}

func drive(t *testing.T, proxied bool) (*cloudflaretest.Server, *backendtest.Driver) {
	s := cloudflaretest.Start(t)
	c := config(s)
	c.Proxied = proxied
	return s, backendtest.Drive(t, resttest.Marked(cloudflare.New(c), c.Domain))
}

func with(s record.Set, settings record.Settings) record.Set {
	s.Settings = settings.Ref()
	return s
}

func TestExam(t *testing.T) {
	resttest.Run(t, cloudflaretest.Start, func(s *cloudflaretest.Server) backend.Backend { return cloudflare.New(config(s)) })
}

// TestRealAccount runs the exam where docs/backends/cloudflare.md says how.
func TestRealAccount(t *testing.T) {
	c := cloudflare.Config{
		Domain: record.Name(os.Getenv("CLOUDFLARE_TEST_DOMAIN")), ZoneID: os.Getenv("CLOUDFLARE_ZONE_ID"), Token: os.Getenv("CLOUDFLARE_API_TOKEN"),
		URL: cloudflare.DefaultURL, HTTP: rest.NewHTTPClient(nil),
	}
	resttest.RunReal(t, c.Domain, func() backend.Backend { return cloudflare.New(c) })
}

func TestAProxiedRecordHasTheAutomaticTTL(t *testing.T) {
	s, d := drive(t, false)
	d.Settle(with(web, record.Settings{Proxied: record.On}), with(set(`web 120 TXT "x"`), record.Settings{Proxied: record.On}))
	resttest.Holds(t, s, "web.example.com 1 A 192.0.2.1 proxied", `web.example.com 120 TXT "x"`)
	d.Settle(web)
	resttest.Holds(t, s, "web.example.com 120 A 192.0.2.1")
}

func TestTheZoneSaysWhatIsProxiedUnlessTheSetDoes(t *testing.T) {
	s, d := drive(t, true)
	d.Settle(web, with(set("db 30 A 10.0.0.1"), record.Settings{Proxied: record.Off}))
	resttest.Holds(t, s, "web.example.com 1 A 192.0.2.1 proxied", "db.example.com 60 A 10.0.0.1")
	expect(t, d.Publish(web, set("db 30 A 10.0.0.1")), backend.ErrRefused, "not allowed for a proxied record")
}

func TestCommentsAndTags(t *testing.T) {
	s, d := drive(t, false)
	d.Settle(with(web, record.Settings{Comment: "shop", Tags: record.NewList("team:a", "env:prod")}))
	resttest.Holds(t, s, `web.example.com 120 A 192.0.2.1 "shop" [env:prod team:a]`)
	d.Settle(web)
	resttest.Holds(t, s, "web.example.com 120 A 192.0.2.1")
}

func TestTheLargestNameCanBecomeACNAME(t *testing.T) {
	s, d := drive(t, false)
	var v4, v6 []string
	for i := range cloudflare.New(config(s)).Traits().MaxTargets {
		v4, v6 = append(v4, fmt.Sprintf("192.0.2.%d", i)), append(v6, fmt.Sprintf("2001:db8::%d", i))
	}
	full := []record.Set{set("web 60 A " + strings.Join(v4, " | ")), set("web 60 AAAA " + strings.Join(v6, " | "))}
	expect(t, d.Publish(append(full, set("www 60 A "+strings.Join(v4, " | ")))...), backend.ErrRefused, "Cloudflare takes 200")
	d.Settle(full...)
	d.Settle(set("web 60 CNAME lb.example.net."))
}

func TestARecordReplacedByHandIsStale(t *testing.T) {
	s, d := drive(t, false)
	d.Settle(web)
	s.Plant(set("web 120 A 198.51.100.1"))
	expect(t, d.Publish(), backend.ErrStale)
	s.Plant(set("new 120 CNAME lb.example.net."))
	expect(t, d.Publish(web, set("new 120 A 192.0.2.1")), backend.ErrStale)
}

func TestAListingThatShiftsIsAnError(t *testing.T) {
	s, d := drive(t, false)
	for i := range 150 {
		s.Plant(set(fmt.Sprintf("host-%d 300 A 192.0.2.1", i)))
	}
	s.ShrinkWhileListed()
	if err := d.Read(); err == nil || !strings.Contains(err.Error(), "between two pages") {
		t.Errorf("got %v", err)
	}
}

func TestAnEmpty200IsNoSuccess(t *testing.T) {
	s, d := drive(t, false)
	s.Fail(resttest.Fault{Kind: resttest.Write, Status: http.StatusOK})
	if d.Publish(web) == nil {
		t.Error("got no error")
	}
}

func TestWrongSettingsAreNamed(t *testing.T) {
	s := cloudflaretest.Start(t)
	read := func(edit func(*cloudflare.Config)) error {
		c := config(s)
		edit(&c)
		_, err := cloudflare.New(c).Read(t.Context(), "")
		return err
	}
	expect(t, read(func(c *cloudflare.Config) { c.Token = "other" }), backend.ErrCredentials)
	expect(t, read(func(c *cloudflare.Config) { c.ZoneID = "other" }), backend.ErrNoZone)
	expect(t, read(func(c *cloudflare.Config) { c.Domain = "example.org" }), backend.ErrNoZone, "that of example.com")
	for _, spelling := range []string{"bücher.example", "xn--bcher-kva.example"} {
		s.Rename(spelling)
		expect(t, read(func(c *cloudflare.Config) { c.Domain = "xn--bcher-kva.example" }), nil)
	}
}

// ExternalDNS's oldest markers are at the record's own name, beside any TXT record there.
func TestATextBesideAMarkerIsLeftAsItIs(t *testing.T) {
	s := cloudflaretest.Start(t)
	s.Plant(web)
	s.Plant(set(`web 3600 TXT "v=spf1 -all"`))
	s.Add(set(`web 1 TXT "heritage=external-dns,external-dns/owner=` + backendtest.OwnerID + `,external-dns/resource=service/old/web"`))
	naming, err := marker.ParseNaming(new(""), nil, nil)
	expect(t, err, nil)
	d := backendtest.Drive(t, marker.Wrap(cloudflare.New(config(s)), marker.Config{
		Domain: backendtest.Domain, OwnerID: backendtest.OwnerID, Naming: naming,
	}))
	const theirs = "web.example.com 3600 TXT v=spf1 -all"
	d.Settle(web)
	resttest.Holds(t, s, theirs)
	d.Settle()
	if left := s.Lines(); !slices.Equal(left, []string{theirs}) {
		t.Errorf("left %q", left)
	}
}

func TestALargeZoneIsReadUnderTheRateLimit(t *testing.T) {
	s := cloudflaretest.Start(t)
	for i := range backendtest.LargeZone {
		s.Add(backendtest.LargeZoneSet(i))
	}
	limit := backendtest.RateLimit{Requests: 1200, Per: 5 * time.Minute, Block: 5 * time.Minute}
	backendtest.ReadLargeZone(t, limit, func(limited func(http.RoundTripper) http.RoundTripper) backend.Backend {
		c := config(s)
		c.HTTP.Transport = limited(loopback.Unpooled())
		return cloudflare.New(c)
	})
}

func TestAnOptionThatWasSetByHandOutlastsAChange(t *testing.T) {
	s, d := drive(t, false)
	d.Settle(set("web 300 CNAME a.example.net."))
	s.Flatten()
	expect(t, d.Read(), nil)
	d.Settle(set("web 300 CNAME b.example.net."))
	resttest.Holds(t, s, "web.example.com 300 CNAME b.example.net flattened")
}

func TestTheEnterprisePlanHasALowerTTL(t *testing.T) {
	s, d := drive(t, false)
	s.Upgrade()
	expect(t, d.Read(), nil)
	d.Settle(set("web 10 A 192.0.2.1"))
	resttest.Holds(t, s, "web.example.com 30 A 192.0.2.1")
}
