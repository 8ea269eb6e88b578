package azure

import (
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/dns/armdns"
	"github.com/google/go-cmp/cmp"

	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/backend/backendtest"
	"github.com/zonesmith/zonesmith/internal/backend/rest"
	"github.com/zonesmith/zonesmith/internal/backend/rest/resttest"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

var (
	set, expect = backendtest.Set, backendtest.Expect
	web         = set("web 300 A 192.0.2.1")
	cname       = set("web 300 CNAME lb.example.net.")
)

func (f *fake) config() Config {
	return Config{
		Domain: backendtest.Domain, SubscriptionID: subscription, ResourceGroup: group, Private: f.private,
		Identity: Identity{TenantID: "tenant", ClientID: "client", ClientSecret: "right"}, HTTP: &http.Client{Transport: f},
	}
}

func open(c Config) backend.Backend {
	b, err := New(c)
	if err != nil {
		panic(err)
	}
	return b
}

func drive(t *testing.T) (*fake, *backendtest.Driver) {
	f := newFake(false)(t)
	return f, backendtest.Drive(t, resttest.Marked(open(f.config()), backendtest.Domain))
}

func TestExam(t *testing.T) {
	for name, private := range map[string]bool{"public": false, "private": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			resttest.Run(t, newFake(private), func(f *fake) backend.Backend { return open(f.config()) })
		})
	}
}

// TestRealAccount runs the exam where docs/backends/azure.md says how.
func TestRealAccount(t *testing.T) {
	c := Config{
		Domain: record.Name(os.Getenv("AZURE_TEST_DOMAIN")), SubscriptionID: os.Getenv("AZURE_SUBSCRIPTION_ID"),
		ResourceGroup: os.Getenv("AZURE_RESOURCE_GROUP"), Private: os.Getenv("AZURE_PRIVATE") == "true", HTTP: rest.NewHTTPClient(nil),
		Identity: Identity{TenantID: os.Getenv("AZURE_TENANT_ID"), ClientID: os.Getenv("AZURE_CLIENT_ID"), ClientSecret: os.Getenv("AZURE_CLIENT_SECRET")},
	}
	resttest.RunReal(t, c.Domain, func() backend.Backend { return open(c) })
}

func TestAWriteThatBreaksOffAnywhereLeavesNothingUnmarked(t *testing.T) {
	// The one name sorts before those of its markers, and the other after.
	for _, name := range []string{"1", "web"} {
		a, aaaa, cname := set(name+" 300 A 192.0.2.1"), set(name+" 300 AAAA 2001:db8::1"), set(name+" 300 CNAME lb.example.net.")
		for _, c := range []struct {
			from, to []record.Set
			calls    int
		}{{nil, []record.Set{a, aaaa}, 4}, {[]record.Set{a, aaaa}, []record.Set{cname}, 6}, {[]record.Set{cname}, nil, 2}} {
			for call := range c.calls {
				f, d := drive(t)
				d.Settle(c.from...)
				f.Fail(resttest.Fault{Kind: resttest.Write, Skip: call, Late: true})
				expect(t, d.Publish(c.to...), backend.ErrUnreachable)
				expect(t, d.Read(), nil)
				if slices.ContainsFunc(d.Sets(), func(s record.Set) bool { return s.Owner.ID == "" }) {
					t.Fatalf("%v to %v, cut after call %d, left %q", c.from, c.to, call+1, f.Lines())
				}
				d.Settle(c.to...)
			}
		}
	}
}

func TestARefusalTakesBackWhatCameBefore(t *testing.T) {
	f, d := drive(t)
	d.Settle(web)
	before := f.Lines()
	bad := cname
	bad.Settings = record.Settings{Metadata: record.NewPairs(map[string]string{"long": strings.Repeat("x", 257)})}.Ref()
	expect(t, d.Publish(bad), backend.ErrRefused, "BadRequest")
	if diff := cmp.Diff(before, f.Lines()); diff != "" {
		t.Errorf("the zone changed:\n%s", diff)
	}
	d.Settle(cname)
}

func TestWhatCannotBeTakenBackLeavesDoubt(t *testing.T) {
	f, d := drive(t)
	f.Fail(resttest.Fault{Kind: resttest.Write, Skip: 1, Status: http.StatusTooManyRequests, RetryAfter: "3600"})
	expect(t, d.Publish(web), backend.ErrPartial, "throttled")

	f, d = drive(t)
	f.Fail(resttest.Fault{Kind: resttest.Write, Skip: 1, Status: http.StatusBadRequest}, resttest.Fault{Kind: resttest.Write})
	if err := d.Publish(web); !errors.Is(err, backend.ErrPartial) || errors.Is(err, backend.ErrRefused) {
		t.Errorf("got %v", err)
	}
}

func TestTagsAreMetadata(t *testing.T) {
	f, d := drive(t)
	tagged := web
	tagged.Settings = record.Settings{Metadata: record.NewPairs(map[string]string{"team": "shop"})}.Ref()
	d.Settle(tagged)
	resttest.Holds(t, f, `web A {"ARecords":[{"ipv4Address":"192.0.2.1"}],"TTL":300,"metadata":{"team":"shop"}}`)
}

func TestExternalDNSsMarkersAndAzuresAliasesAreRead(t *testing.T) {
	f, d := drive(t)
	f.Plant(web)
	f.Plant(set(`_zs-a.web 300 TXT "\"heritage=external-dns,external-dns/owner=them\""`))
	f.store("alias", "A", &armdns.RecordSetProperties{TargetResource: &armdns.SubResource{ID: new("/a/public/address")}})
	expect(t, d.Read(), nil)
	if sets := d.Sets(); len(sets) != 2 || !sets[0].Live() || sets[1].Owner.ID != "them" {
		t.Errorf("the zone reads as %#v", sets)
	}
}

func TestTextThatAzureCannotKeepIsRefused(t *testing.T) {
	for text, want := range map[string]string{"": "empty", "\xff": "UTF-8", `"x"`: "quotes", strings.Repeat("k", 4100): "remove 4"} {
		if err := check(record.Set{Type: record.TXT, Targets: []record.Target{record.TextTarget(text)}}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.10q: got %v, want %q", text, err, want)
		}
	}
}

func TestWrongSettingsAreNamed(t *testing.T) {
	read := func(edit func(*Config)) error {
		c := newFake(false)(t).config()
		edit(&c)
		_, err := open(c).Read(t.Context(), "")
		return err
	}
	expect(t, read(func(c *Config) { c.ResourceGroup = "other" }), backend.ErrNoZone, "ParentResourceNotFound")
	expect(t, read(func(c *Config) { c.Identity.ClientSecret = "wrong" }), backend.ErrCredentials, "AADSTS7000215")
}

func TestWithoutASecretTheWorkloadIdentityCounts(t *testing.T) {
	c := newFake(true)(t).config()
	c.Identity = Identity{}
	file := filepath.Join(t.TempDir(), "token")
	t.Setenv("AZURE_FEDERATED_TOKEN_FILE", file)
	t.Setenv("AZURE_TENANT_ID", "")
	t.Setenv("AZURE_CLIENT_ID", "client")
	_, err := New(c)
	expect(t, err, backend.ErrCredentials, "set credentialsSecretRef")

	t.Setenv("AZURE_TENANT_ID", "tenant")
	expect(t, os.WriteFile(file, []byte("pod-token"), 0o600), nil)
	backendtest.Drive(t, resttest.Marked(open(c), c.Domain)).Settle(web)
}

func TestParseIdentity(t *testing.T) {
	for text, want := range map[string]Identity{
		`{"tenantId": "t", "aadClientId": "c", "aadClientSecret": "s", "resourceGroup": "g"}`:   {TenantID: "t", ClientID: "c", ClientSecret: "s"},
		`{"aadClientId": "msi", "aadClientSecret": "msi", "useManagedIdentityExtension": true}`: {Managed: true},
		`{"aadClientSecret": "s3cret"}`: {},
		`s3cret`:                        {},
	} {
		got, err := ParseIdentity([]byte(text))
		if got != want || (err != nil) != (want == Identity{}) || err != nil && strings.Contains(err.Error(), "s3cret") {
			t.Errorf("%s: got %+v, %v", text, got, err)
		}
	}
}

// Azure reports success for such a key and drops it, so the set would be written for ever.
func TestATagThatAzureWouldDropIsRefused(t *testing.T) {
	for key, kept := range map[string]bool{"Cost-Center": true, "app.name_2": true, "Managed By": false, "acme:team": false, "team.": false} {
		tagged := web
		tagged.Settings = record.Settings{Metadata: record.NewPairs(map[string]string{key: "any text: at all"})}.Ref()
		if err := check(tagged); (err == nil) != kept || err != nil && !strings.Contains(err.Error(), key) {
			t.Errorf("%q: got %v", key, err)
		}
	}
}

func TestListZones(t *testing.T) {
	for _, private := range []bool{false, true} {
		zones, err := open(newFake(private)(t).config()).(backend.ZoneLister).ListZones(t.Context(), false)
		if diff := cmp.Diff([]backend.Zone{{Domain: backendtest.Domain, Private: private}}, zones); diff != "" || err != nil {
			t.Errorf("(-want +got):\n%s(error: %v)", diff, err)
		}
	}
}

func TestALargeZoneIsReadUnderTheRateLimit(t *testing.T) {
	for private, listings := range map[bool]int{false: 60, true: 100} {
		f := newFake(private)(t)
		f.largestPage = 1000
		for i := range backendtest.LargeZone {
			f.Plant(backendtest.LargeZoneSet(i))
		}
		backendtest.ReadLargeZone(t, backendtest.RateLimit{Requests: listings, Per: time.Minute}, func(limited func(http.RoundTripper) http.RoundTripper) backend.Backend {
			c := f.config()
			c.HTTP.Transport = limited(f)
			return open(c)
		})
	}
}

func TestAThrottleDoesNotPartAMarkerFromItsRecord(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f, d := drive(t)
		f.Fail(resttest.Fault{Kind: resttest.Write, Skip: 1, Status: http.StatusTooManyRequests, RetryAfter: "59"})
		d.Settle(web)
	})
}

func TestAConflictAboutTheSubscriptionIsNotStale(t *testing.T) {
	response := reply(nil, http.StatusConflict, nil)
	err := rest.Interpret(rest.NewError("Azure", response, []string{"ReadOnlyDisabledSubscription"}, ""), locked, stale)
	if errors.Is(err, backend.ErrStale) {
		t.Errorf("got %v", err)
	}
}

func TestANullMXIsRefused(t *testing.T) {
	if err := check(set("web 300 MX 0 .")); err == nil {
		t.Error("it was accepted")
	}
}
