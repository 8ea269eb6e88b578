package webhook_test

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/backend/backendtest"
	"github.com/zonesmith/zonesmith/internal/backend/clustermarker"
	"github.com/zonesmith/zonesmith/internal/backend/clustermarker/clustermarkertest"
	"github.com/zonesmith/zonesmith/internal/backend/rest"
	"github.com/zonesmith/zonesmith/internal/backend/rest/resttest"
	"github.com/zonesmith/zonesmith/internal/backend/webhook"
	"github.com/zonesmith/zonesmith/internal/backend/webhook/webhooktest"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/testkit/loopback"
)

type (
	endpoint = webhooktest.Endpoint
	habits   = webhooktest.Habits
)

var (
	set, expect = backendtest.Set, backendtest.Expect
	web         = set("web 300 A 192.0.2.1")
)

func config(url string) webhook.Config {
	return webhook.Config{Domain: backendtest.Domain, URL: url, HTTP: loopback.Client(), Types: record.Types(), SetIDs: true}
}

func drive(t *testing.T, h habits, readBack bool) (*webhooktest.Server, *backendtest.Driver) {
	s := webhooktest.Start(t)
	s.Behave(h)
	c := config(s.URL)
	c.ReadBack = readBack
	return s, backendtest.Drive(t, resttest.Marked(webhook.New(c), c.Domain))
}

func TestExam(t *testing.T) {
	resttest.Run(t, webhooktest.Start, func(s *webhooktest.Server) backend.Backend { return webhook.New(config(s.URL)) })
}

// TestRealProvider runs the exam where docs/backends/webhook.md says how.
func TestRealProvider(t *testing.T) {
	c := webhook.Config{
		Domain: record.Name(os.Getenv("WEBHOOK_TEST_DOMAIN")), URL: os.Getenv("WEBHOOK_URL"), HTTP: rest.NewHTTPClient(nil),
		ReadBack: os.Getenv("WEBHOOK_READ_BACK") == "true", PlainText: os.Getenv("WEBHOOK_TEXT") == "Plain", OwnerID: backendtest.OwnerID,
	}
	for _, typ := range strings.Fields(os.Getenv("WEBHOOK_EXTRA_RECORD_TYPES")) {
		c.Types = append(c.Types, record.Type(typ))
	}
	open := func() backend.Backend { return webhook.New(c) }
	if os.Getenv("WEBHOOK_KEEPS_TTL") == "false" {
		open = func() backend.Backend { return oneTTL{webhook.New(c)} }
	}
	if c.NoText = os.Getenv("WEBHOOK_TEXT") == "None"; c.NoText {
		store := &clustermarkertest.Store{}
		backendtest.Run(t, func(*testing.T) backendtest.Zone {
			return backendtest.Zone{Domain: c.Domain, Open: func() backend.Backend { return clustermarker.Wrap(open(), store, backendtest.OwnerID) }}
		})
		return
	}
	resttest.RunReal(t, c.Domain, open)
}

// oneTTL lets a provider that stores no TTL take the exam, which compares TTLs. Every set but a
// marker is written with the same TTL, and every set is read as having that TTL.
type oneTTL struct{ backend.Backend }

func (b oneTTL) Read(ctx context.Context, since backend.Version) (backend.Contents, error) {
	contents, err := b.Backend.Read(ctx, since)
	return backend.Contents{Sets: withOneTTL(contents.Sets)}, err
}

func (b oneTTL) Normalize(ctx context.Context, sets []record.Set) ([]record.Set, error) {
	normal, err := b.Backend.Normalize(ctx, sets)
	return withOneTTL(normal), err
}

func withOneTTL(sets []record.Set) []record.Set {
	for i, s := range sets {
		if !s.Settings.Get().Marker {
			sets[i].TTL = 300
		}
	}
	return sets
}

func TestAProviderThatDeletesLastTakesAChangeOfTypeAtTheSecondTry(t *testing.T) {
	_, d := drive(t, habits{DeletesLast: true}, false)
	d.Settle(web, set("web 300 AAAA 2001:db8::1"))
	for _, next := range []record.Set{set("web 300 CNAME lb.example.net."), web} {
		if d.Publish(next) == nil {
			t.Fatalf("the provider took %v beside the old sets", next)
		}
		expect(t, d.Read(), nil)
		d.Settle(next)
	}
}

func TestWithReadBackAChangeOfTypeNeedsNoSecondTry(t *testing.T) {
	_, d := drive(t, habits{DeletesLast: true, Silent: true}, true)
	d.Settle(web)
	d.Settle(set("web 300 CNAME lb.example.net."))
	d.Settle(web)
}

func TestABadCNAMEIsRefusedOnlyOnceTheZoneIsUnchanged(t *testing.T) {
	_, d := drive(t, habits{Store: func(e *endpoint) bool { return e.Type != "CNAME" }}, true)
	d.Settle(web)
	cname := set("web 300 CNAME lb.example.net.")
	expect(t, d.Publish(cname), backend.ErrPartial)
	expect(t, d.Read(), nil)
	expect(t, d.Publish(cname), backend.ErrRefused)
}

func TestAMinimumTTLIsWrittenOnceWhetherOrNotItIsAnnounced(t *testing.T) {
	raise := func(e *endpoint) bool {
		e.TTL, e.Properties = max(e.TTL, 600), []webhooktest.Property{{Name: "webhook/tier", Value: "free"}}
		return true
	}
	for _, h := range []habits{{Adjust: raise, Store: raise}, {Store: raise}} {
		s, d := drive(t, h, false)
		d.Settle(web)
		d.Settle(web)
		resttest.Holds(t, s, "web.example.com 600 A 192.0.2.1 webhook/tier=free")
		if writes := s.Calls().Writes; writes != 1 {
			t.Errorf("%d writes, want 1", writes)
		}

		// A later edit by hand is still undone.
		s.Plant(set("web 900 A 192.0.2.1"))
		expect(t, d.Read(), nil)
		d.Settle(web)
		resttest.Holds(t, s, "web.example.com 600 A 192.0.2.1 webhook/tier=free")
	}
}

func TestPropertiesAndIdentifiersReachTheProvider(t *testing.T) {
	s, d := drive(t, habits{}, false)
	blue, green := web, set("web 300 A 192.0.2.2")
	blue.ID, green.ID = "blue", "green"
	blue.Settings = record.Settings{Properties: record.NewPairs(map[string]string{"webhook/weight": "10"})}.Ref()
	d.Settle(blue, green)
	resttest.Holds(t, s, "web.example.com 300 A 192.0.2.1 webhook/weight=10", "web.example.com 300 A 192.0.2.2")
}

func TestASetThatAdjustingDropsIsRefused(t *testing.T) {
	_, d := drive(t, habits{Adjust: func(e *endpoint) bool { return e.Type != "AAAA" }}, false)
	expect(t, d.Publish(set("web 300 AAAA 2001:db8::1")), backend.ErrRefused, "does not take the AAAA record")
}

func TestABadRecordIsRefusedOnceItFailsAgain(t *testing.T) {
	_, d := drive(t, habits{Store: func(e *endpoint) bool { return e.Type != "A" }}, false)
	if err := d.Publish(web); err == nil || errors.Is(err, backend.ErrRefused) {
		t.Fatalf("got %v, want an error that leaves doubt", err)
	}
	expect(t, d.Read(), nil)
	if left := d.Sets(); len(left) != 1 || left[0].Live() {
		t.Fatalf("the zone holds %v, want only the marker", left)
	}
	expect(t, d.Publish(web), backend.ErrRefused, "500", "see its log")
}

func TestARecordIsNeverLeftWithoutItsMarker(t *testing.T) {
	// This name sorts before that of its marker.
	_, d := drive(t, habits{Store: func(e *endpoint) bool { return e.Type != "TXT" }}, false)
	err := d.Publish(set("1 300 A 192.0.2.1"))
	expect(t, d.Read(), nil)
	if err == nil || len(d.Sets()) > 0 {
		t.Errorf("got %v, and the zone holds %v", err, d.Sets())
	}
}

func TestReadBackCatchesAFalseSuccess(t *testing.T) {
	s, d := drive(t, habits{}, true)
	d.Settle(web)
	s.Behave(habits{Silent: true, Store: func(*endpoint) bool { return false }})
	moved := set("web 300 A 192.0.2.2")
	if d.Publish(moved) == nil {
		t.Fatal("a write that was dropped counted as success")
	}
	expect(t, d.Publish(moved), backend.ErrRefused, "does not list the change")
}

func TestReadBackServesAProviderThatLabelsItsRecords(t *testing.T) {
	_, d := drive(t, habits{Store: func(e *endpoint) bool {
		e.Labels = map[string]string{"id": e.Name}
		return true
	}}, true)
	expect(t, d.Publish(web), nil)
	d.Settle()
}

func TestOnly204IsSuccess(t *testing.T) {
	s, d := drive(t, habits{}, false)
	s.Fail(resttest.Fault{Kind: resttest.Write, Status: http.StatusOK})
	if err := d.Publish(web); err == nil || !strings.Contains(err.Error(), "only 204") {
		t.Errorf("got %v", err)
	}
}

func TestTheDomainFilter(t *testing.T) {
	for _, c := range []struct {
		filter map[string]any
		want   error
	}{
		{map[string]any{"include": []string{"Example.com."}}, nil},
		{map[string]any{"include": []string{".example.com"}}, nil},
		{map[string]any{"include": []string{""}}, nil},
		{map[string]any{"regexInclude": `\.com$`, "regexExclude": ""}, nil},
		{map[string]any{"include": []string{"int.example.com"}}, backend.ErrRefused},
		{map[string]any{"exclude": []string{"web.example.com"}}, backend.ErrRefused},
		{map[string]any{"regexExclude": `^web`}, backend.ErrRefused},
	} {
		_, d := drive(t, habits{Filter: c.filter}, false)
		if err := d.Publish(web); !errors.Is(err, c.want) {
			t.Errorf("%v: got %v, want %v", c.filter, err, c.want)
		}
	}
	s, d := drive(t, habits{}, false)
	s.Behave(habits{Filter: map[string]any{"include": []string{"notexample.com"}}})
	expect(t, d.Read(), backend.ErrNoZone, "serves only notexample.com")
}

func TestAnotherServerIsNoEmptyZone(t *testing.T) {
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("null")) }))
	defer other.Close()
	if _, err := webhook.New(config(other.URL)).Read(t.Context(), ""); err == nil || !strings.Contains(err.Error(), "API port") {
		t.Errorf("got %v", err)
	}
}

func TestListZones(t *testing.T) {
	s := webhooktest.Start(t)
	s.Behave(habits{Filter: map[string]any{"include": []string{"Example.com.", "", ".example.org"}}})
	zones, err := webhook.New(config(s.URL)).ListZones(t.Context(), false)
	if want := []backend.Zone{{Domain: "example.com"}, {Domain: "example.org"}}; err != nil || !reflect.DeepEqual(zones, want) {
		t.Errorf("got %v (error: %v), want %v", zones, err, want)
	}
}

func TestPlainTextLosesItsQuotesAndMarkersKeepTheirs(t *testing.T) {
	s := webhooktest.Start(t)
	c := config(s.URL)
	c.PlainText = true
	d := backendtest.Drive(t, resttest.Marked(webhook.New(c), c.Domain))
	d.Settle(set(`web 300 TXT "say \"hello\"."`))
	resttest.Holds(t, s, `web.example.com 300 TXT say "hello".`,
		`_zs-txt.web.example.com 300 TXT "heritage=external-dns,external-dns/owner=backendtest,external-dns/resource=service/shop/web"`)
	if err := c.Traits().Check(set(`other 300 TXT "a" "b"`)); err == nil {
		t.Error("two strings were accepted, and would read back as one")
	}
}

func TestExamWithMarkersInTheClusterAndNoText(t *testing.T) {
	backendtest.Run(t, func(t *testing.T) backendtest.Zone {
		s, store := webhooktest.Start(t), &clustermarkertest.Store{}
		s.Behave(habits{Store: func(e *endpoint) bool { return e.Type != "TXT" }})
		c := config(s.URL)
		c.NoText = true
		return backendtest.Zone{Domain: c.Domain, Plant: s.Plant, Open: func() backend.Backend {
			return clustermarker.Wrap(webhook.New(c), store, backendtest.OwnerID)
		}}
	})
}
