package powerdns

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/backend/backendtest"
	"github.com/zonesmith/zonesmith/internal/backend/marker"
	"github.com/zonesmith/zonesmith/internal/backend/rest"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/testkit/dnstest"
	"github.com/zonesmith/zonesmith/internal/testkit/loopback"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err, want error, phrase string) {
	t.Helper()
	if err == nil || want != nil && !errors.Is(err, want) || !strings.Contains(err.Error(), phrase) {
		t.Errorf("got %v, want %v with %q", err, want, phrase)
	}
}

func start(t *testing.T, options dnstest.Options) Config {
	options.API = true
	server := dnstest.PowerDNS(t).Run(t, options)
	return Config{
		Domain: "example.com", URL: "http://" + server.APIAddr.String(), ServerID: "localhost",
		APIKey: server.Key.Secret, Aliases: true, HTTP: loopback.Client(),
	}
}

func marked(config Config) backend.Backend {
	return marker.Wrap(New(config), marker.Config{Domain: config.Domain, OwnerID: backendtest.OwnerID})
}

// patch writes as someone else would.
func patch(t *testing.T, config Config, sets ...rrset) {
	b := New(config)
	_, err := b.api.Call(context.WithoutCancel(t.Context()), http.MethodPatch, b.path, apiZone{RRSets: sets})
	check(t, err)
}

func examine(t *testing.T, config Config) {
	backendtest.Run(t, func(*testing.T) backendtest.Zone {
		return backendtest.Zone{Domain: config.Domain, Open: func() backend.Backend { return marked(config) }}
	})
}

func TestExam(t *testing.T) {
	t.Parallel()
	config := start(t, dnstest.Options{})
	backendtest.Run(t, func(t *testing.T) backendtest.Zone {
		return backendtest.Zone{
			Domain: config.Domain,
			Open:   func() backend.Backend { return marked(config) },
			Plant: func(set record.Set) {
				patch(t, config, replacement(set))
				t.Cleanup(func() { patch(t, config, deletion(set)) })
			},
		}
	})
}

func TestExamInASignedZone(t *testing.T) {
	t.Parallel()
	examine(t, start(t, dnstest.Options{Signed: true}))
}

func TestAClasslessReverseZone(t *testing.T) {
	t.Parallel()
	config := start(t, dnstest.Options{Zones: map[record.Name]string{backendtest.ClasslessDomain: ""}})
	config.Domain = backendtest.ClasslessDomain
	backendtest.PublishClassless(t, marked(config))
}

// TestRealServer runs the exam where docs/backends/powerdns.md says how.
func TestRealServer(t *testing.T) {
	if os.Getenv("POWERDNS_URL") == "" {
		t.Skip("POWERDNS_URL is not set")
	}
	url, err := rest.ParseURL(os.Getenv("POWERDNS_URL"))
	check(t, err)
	examine(t, Config{
		Domain: record.StoredName(os.Getenv("POWERDNS_DOMAIN")), URL: url, ServerID: cmp.Or(os.Getenv("POWERDNS_SERVER_ID"), "localhost"),
		APIKey: os.Getenv("POWERDNS_API_KEY"), HTTP: rest.NewHTTPClient(nil),
	})
}

func set(label string, typ record.Type, value string) record.Set {
	return record.Set{
		Name: record.Name(label + ".example.com"), Type: typ, TTL: 300, Targets: []record.Target{{Value: value}},
		Owner: record.Owner{ID: backendtest.OwnerID},
	}
}

func at(t *testing.T, b backend.Backend, name record.Name) []record.Set {
	contents, err := b.Read(t.Context(), "")
	check(t, err)
	return record.ByName(contents.Sets)[name]
}

// recorder notes the methods of requests.
type recorder struct {
	http.RoundTripper
	methods []string
}

func (r *recorder) RoundTrip(request *http.Request) (*http.Response, error) {
	r.methods = append(r.methods, request.Method)
	return r.RoundTripper.RoundTrip(request)
}

func TestEachChangeIsOneCallAndNoListing(t *testing.T) {
	t.Parallel()
	config := start(t, dnstest.Options{})
	reader, calls := marked(config), &recorder{RoundTripper: loopback.Transport()}
	config.HTTP = &http.Client{Transport: calls}
	b := marked(config)

	cname := set("web", record.CNAME, "lb.example.net.")
	alias := cname
	alias.Alias = true
	binding, err := record.ParseTarget(record.HTTPS, "1 . mandatory=alpn alpn=h2 no-default-alpn ech=AEX+DQ== ipv6hint=2001:db8::1 key667=x")
	check(t, err)
	old := at(t, b, cname.Name)
	for _, next := range [][]record.Set{
		{set("web", record.A, "192.0.2.1")}, {alias}, {cname},
		{set("web", record.CAA, `0 issue "ca.example.net"`), alias, set("web", record.MX, "10 mx.example.net.")}, {cname},
		{alias}, {set("web", record.HTTPS, binding.Value)}, nil,
	} {
		calls.methods = nil
		check(t, b.Apply(t.Context(), []record.Change{{Name: cname.Name, Old: old, New: next}}))
		if old = at(t, reader, cname.Name); !record.Equal(old, next) || !slices.Equal(calls.methods, []string{http.MethodPatch}) {
			t.Fatalf("%+v cost %v, and reads back as %+v", next, calls.methods, old)
		}
	}
}

func TestDisabledRecordsAreSeenAndCanBeEnabled(t *testing.T) {
	t.Parallel()
	config := start(t, dnstest.Options{})
	web := set("web", record.A, "192.0.2.1")
	web.Owner = record.Owner{}
	disabled := replacement(web)
	disabled.Records[0].Disabled = true
	patch(t, config, disabled)

	b := New(config)
	old := at(t, b, web.Name)
	if len(old) != 1 || old[0].Equal(web) {
		t.Fatalf("a disabled record reads as %+v", old)
	}
	check(t, b.Apply(t.Context(), []record.Change{{Name: web.Name, Old: old, New: []record.Set{web}}}))
	if got := at(t, b, web.Name); !got[0].Equal(web) {
		t.Errorf("it is still %+v", got)
	}
}

func TestFailures(t *testing.T) {
	t.Parallel()
	config := start(t, dnstest.Options{Zones: map[record.Name]string{"example.com": "taken CNAME x.example.net.", "_svc.example.org": ""}})
	create := func(config Config, sets ...record.Set) error {
		var changes []record.Change
		for _, s := range sets {
			changes = append(changes, record.Change{Name: s.Name, New: []record.Set{s}})
		}
		return New(config).Apply(t.Context(), changes)
	}
	good := set("good", record.A, "192.0.2.1")
	wantError(t, create(config, good, set("taken", record.A, "192.0.2.1")), backend.ErrStale, "")
	wantError(t, create(config, good, set("bad", record.MX, "10 under_score.example.net.")), backend.ErrRefused, "non-hostname")
	wantError(t, create(config, slices.Repeat([]record.Set{good}, 20000)...), backend.ErrRefused, "1 MiB")
	if got := at(t, New(config), good.Name); got != nil {
		t.Errorf("a batch that failed has left %v", got)
	}

	reading := func(change func(*Config)) error {
		config := config
		change(&config)
		_, err := New(config).Read(t.Context(), "")
		return err
	}
	check(t, reading(func(c *Config) { c.Domain = "_svc.example.org" }))
	wantError(t, reading(func(c *Config) { c.APIKey = "wrong" }), backend.ErrCredentials, "api-key")
	wantError(t, reading(func(c *Config) { c.Domain = "example.net" }), backend.ErrNoZone, "create the zone")

	// Some other service, which says yes to everything.
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("{}")) }))
	defer other.Close()
	wrong := config
	wrong.URL = other.URL
	wantError(t, reading(func(c *Config) { *c = wrong }), nil, "check url")
	wantError(t, create(wrong, good), nil, "check url")
	wrong.URL = "http://" + loopback.Reserve(t).String()
	wantError(t, reading(func(c *Config) { *c = wrong }), backend.ErrUnreachable, "webserver-allow-from")

	b := New(config)
	_, err := b.api.Call(t.Context(), http.MethodPut, b.path, map[string]string{"kind": "Slave"})
	check(t, err)
	wantError(t, reading(func(*Config) {}), backend.ErrNoZone, "url of the primary")
}

// ExternalDNS's oldest markers are at the record's own name, beside any TXT record there.
func TestADisabledTextBesideAMarkerStaysDisabled(t *testing.T) {
	t.Parallel()
	config := start(t, dnstest.Options{})
	web, theirs := backendtest.Set("web 300 A 192.0.2.1"), rr{Content: `"theirs"`, Disabled: true}
	texts := replacement(set("web", record.TXT, `"heritage=external-dns,external-dns/owner=`+backendtest.OwnerID+`,external-dns/resource=service/old/web"`))
	texts.Records = append(texts.Records, theirs)
	patch(t, config, replacement(web), texts)

	naming, err := marker.ParseNaming(new(""), nil, nil)
	check(t, err)
	b := New(config)
	d := backendtest.Drive(t, marker.Wrap(b, marker.Config{Domain: config.Domain, OwnerID: backendtest.OwnerID, Naming: naming}))
	for _, ours := range [][]record.Set{{web}, nil} {
		d.Settle(ours...)
		z, err := rest.Fetch[apiZone](t.Context(), b.api, http.MethodGet, b.path, nil)
		check(t, err)
		if !slices.ContainsFunc(z.RRSets, func(r rrset) bool { return slices.Contains(r.Records, theirs) }) {
			t.Fatalf("with %v of ours, the zone holds %+v", ours, z.RRSets)
		}
	}
}
