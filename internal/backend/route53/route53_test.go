package route53

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/time/rate"

	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/backend/route53/route53test"
	"github.com/zonesmith/zonesmith/internal/core/record"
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
	if !errors.Is(err, want) || !strings.Contains(err.Error(), phrase) {
		t.Errorf("got %v, want %q with %q", err, want, phrase)
	}
}

func newConfig(t *testing.T, server *route53test.Server) Config {
	id, err := server.CreateZone(t.Context(), "example.com")
	check(t, err)
	return Config{
		Domain: "example.com", HostedZoneID: id, Endpoint: server.URL,
		Key: &Key{ID: route53test.KeyID, Secret: "secret"}, HTTP: loopback.Client(),
	}
}

func set(label string, typ record.Type, values ...string) record.Set {
	s := record.Set{Name: record.Name(strings.TrimPrefix(label+".example.com", "@.")), Type: typ, TTL: 300}
	for _, value := range values {
		s.Targets = append(s.Targets, record.Target{Value: value})
	}
	s.Targets = record.SortTargets(s.Targets)
	return s
}

func aliasTo(label, target string) record.Set {
	s := set(label, record.CNAME, target)
	s.Alias = true
	return s
}

func routed(s record.Set, id string, routing record.Routing) record.Set {
	s.ID, s.Settings = id, record.Settings{Routing: routing}.Ref()
	return s
}

// fixture is a new zone, and a backend without markers that has read it.
type fixture struct {
	*testing.T
	*Backend
	server *route53test.Server
	known  map[record.Name][]record.Set
}

func (f *fixture) read() error {
	contents, err := f.Read(f.Context(), "")
	f.known = record.ByName(contents.Sets)
	return err
}

func (f *fixture) calls() route53test.Calls { return f.server.Calls(f.config.HostedZoneID) }

// write makes these the sets of their names, in one Apply.
func (f *fixture) write(sets ...record.Set) error {
	sets, err := f.Normalize(f.Context(), sets)
	check(f.T, err)
	var changes []record.Change
	for name, sets := range record.ByName(sets) {
		changes = append(changes, record.Change{Name: name, Old: f.known[name], New: sets})
	}
	if err := f.Apply(f.Context(), changes); err != nil {
		return err
	}
	for _, change := range changes {
		f.known[change.Name] = change.New
	}
	return nil
}

// publish is a write that costs one request, and reads back as it was normalized.
func (f *fixture) publish(sets ...record.Set) {
	f.Helper()
	f.calls()
	check(f.T, f.write(sets...))
	if got := f.calls(); got != (route53test.Calls{Writes: 1}) {
		f.Errorf("the write cost %+v", got)
	}
	contents, err := New(f.config).Read(f.Context(), "")
	check(f.T, err)
	if diff := cmp.Diff(f.known, record.ByName(contents.Sets)); diff != "" {
		f.Fatalf("the zone reads back differently (-want +got):\n%s", diff)
	}
}

func (f *fixture) holds(want ...string) {
	f.Helper()
	got, err := f.server.Dump(f.Context(), f.config.HostedZoneID)
	check(f.T, err)
	if diff := cmp.Diff(want, got); diff != "" {
		f.Errorf("the zone differs (-want +got):\n%s", diff)
	}
}

func TestAgainstMoto(t *testing.T) {
	server := route53test.Run(t, rate.Inf)
	for name, test := range map[string]func(*fixture){
		"aliases":        aliases,
		"alias families": aliasFamilies,
		"policies":       policies,
		"escapes":        escapes,
		"stale writes":   staleWrites,
		"batch limits":   batchLimits,
		"pages":          pages,
		"failures":       failures,
		"identities":     identities,
		"other spelling": otherSpelling,
	} {
		t.Run(name, func(t *testing.T) {
			t.Cleanup(func() { server.Intercept(nil) })
			f := &fixture{T: t, Backend: New(newConfig(t, server)), server: server}
			check(t, f.read())
			test(f)
		})
	}
}

func aliasFamilies(f *fixture) {
	alias := aliasTo("cdn", "d1.cloudfront.net.")
	for _, mode := range []record.AliasMode{record.AliasA, record.AliasAAAA} {
		alias.Settings = record.Settings{AliasMode: mode}.Ref()
		f.publish(alias)
		f.holds("cdn.example.com alias " + string(mode) + " d1.cloudfront.net. Z2FDTNDATAQYW2 health=false")
	}
}

func aliases(f *fixture) {
	wantError(f.T, f.write(aliasTo("www", "web.example.com.")), backend.ErrRefused, "target was not found")
	bucket := aliasTo("s3", "s3-website.us-east-2.amazonaws.com.")
	bucket.Settings = record.Settings{AliasZone: "ZBUCKETS", EvaluateTargetHealth: record.Off}.Ref()
	f.publish(aliasTo("www", "web.example.com."), set("web", record.A, "192.0.2.1"), bucket, aliasTo("cdn", "d1.cloudfront.net."))
	f.holds(
		"cdn.example.com alias A d1.cloudfront.net. Z2FDTNDATAQYW2 health=false",
		"cdn.example.com alias AAAA d1.cloudfront.net. Z2FDTNDATAQYW2 health=false",
		"s3.example.com alias A s3-website.us-east-2.amazonaws.com. ZBUCKETS health=false",
		"s3.example.com alias AAAA s3-website.us-east-2.amazonaws.com. ZBUCKETS health=false",
		"web.example.com 300 A 192.0.2.1",
		"www.example.com alias A web.example.com. SELF health=true")

	f.publish(set("web", record.AAAA, "2001:db8::1"))
	f.publish(aliasTo("www", "web.example.com."))
	if got := f.known["www.example.com"]; len(got) != 1 || got[0].Type != record.AAAA {
		f.Errorf("an alias to a name with only AAAA records is %v", got)
	}
}

func policies(f *fixture) {
	a, b := set("web", record.A, "192.0.2.1"), set("web", record.A, "192.0.2.2")
	b.TTL = 60
	for _, pair := range [][2]record.Routing{
		{{Policy: record.Weighted}, {Policy: record.Weighted, Weight: 255, HealthCheckID: "check"}},
		{{Policy: record.Latency, Region: "us-east-1"}, {Policy: record.Latency, Region: "eu-west-1"}},
		{{Policy: record.Failover, Primary: true}, {Policy: record.Failover}},
		{{Policy: record.Geolocation, Continent: "EU"}, {Policy: record.Geolocation, Country: "US", Subdivision: "WA"}},
		{{Policy: record.MultiValue}, {Policy: record.MultiValue}},
	} {
		f.publish(routed(a, "blue", pair[0]), routed(b, "green", pair[1]))
		if got := f.known[a.Name][0]; got.TTL != 60 || got.Settings.Get().Routing != pair[0] {
			f.Errorf("got %+v with the TTL %d, want %+v and the group's lowest", got.Settings.Get().Routing, got.TTL, pair[0])
		}
	}
	f.publish(a)
	wantError(f.T, f.write(a, routed(b, "green", record.Routing{Policy: record.Weighted})), backend.ErrRefused, "different routing policy")
}

func escapes(f *fixture) {
	f.publish(set("*.apps", record.TXT, `"b\195\188cher \\052 *"`))
	f.holds(`\052.apps.example.com 300 TXT "b\303\274cher \\052 *"`)
	check(f.T, f.read())
	f.publish(set("*.apps", record.A, "192.0.2.1"))
}

// A DELETE must repeat a set as it is stored, not as we would write it.
func otherSpelling(f *fixture) {
	check(f.T, f.server.Plant(f.Context(), f.config.HostedZoneID,
		"web.example.com 300 CNAME LB.example.net", "v6.example.com 300 AAAA 2001:DB8:0::2", "v6.example.com 300 AAAA 2001:db8::1"))
	check(f.T, f.read())
	if got, want := f.known["web.example.com"][0], set("web", record.CNAME, "lb.example.net."); !got.Equal(want) {
		f.Errorf("read %v, want %v", got, want)
	}
	f.publish(set("web", record.A, "192.0.2.1"), set("v6", record.AAAA, "2001:db8::1"))
}

func staleWrites(f *fixture) {
	f.publish(set("moved", record.A, "192.0.2.1"))
	theirs := []string{"cname.example.com 300 CNAME x.example.net.", "made.example.com 300 A 198.51.100.1",
		"moved.example.com 300 A 198.51.100.1", "weighted.example.com 300 A 198.51.100.1 #x weight=1"}
	check(f.T, f.server.Plant(f.Context(), f.config.HostedZoneID, theirs...))
	for _, label := range []string{"cname", "made", "moved", "weighted"} {
		wantError(f.T, f.write(set("free", record.A, "192.0.2.2"), set(label, record.A, "192.0.2.2")), backend.ErrStale, "")
	}
	f.holds(theirs...)
}

func batchLimits(f *fixture) {
	names := func(addresses int) (sets []record.Set) {
		for i := range 90 {
			var values []string
			for j := range addresses {
				values = append(values, fmt.Sprint("192.0.2.", j))
			}
			sets = append(sets, set(fmt.Sprint("n", i), record.A, values...))
		}
		return sets
	}
	f.publish(names(6)...)
	f.calls()
	wantError(f.T, f.write(names(7)...), backend.ErrRefused, "1000 values")
	var texts []record.Set
	for i := range 130 {
		texts = append(texts, set(fmt.Sprint("t", i), record.TXT, `"`+strings.Repeat("x", 250)+`"`))
	}
	wantError(f.T, f.write(texts...), backend.ErrRefused, "32000 characters")
	if got := f.calls(); got.Writes != 0 {
		f.Errorf("batches that are too large cost %+v", got)
	}
	for half := range slices.Chunk(names(7), 45) {
		f.publish(half...)
	}
}

func pages(f *fixture) {
	var sets []record.Set
	for i := range 350 {
		for _, id := range []string{"blue", "green"} {
			sets = append(sets, routed(set(fmt.Sprint("n", i), record.A, "192.0.2.1"), id, record.Routing{Policy: record.Weighted}))
		}
	}
	f.publish(append(sets, set("a", record.A, "192.0.2.1"))...)

	var requests, waits int
	f.Traits().Pace.Follow(func(context.Context) error { waits++; return nil })
	f.server.Intercept(func(route53test.Call) string { requests++; return map[int]string{2: "Throttling"}[requests] })
	check(f.T, f.read())
	f.server.Intercept(nil)
	if len(f.known) != 352 || requests != 4 || waits != 3 {
		f.Errorf("read %d names in %d requests with %d waits; want three pages, one of them twice, and a wait between each two", len(f.known), requests, waits)
	}

	requests = 0
	f.server.Intercept(func(route53test.Call) string { requests++; return map[int]string{2: "InternalFailure"}[requests] })
	if err := f.read(); err == nil || len(f.known) > 0 {
		f.Errorf("a listing that broke off gave %d names and the error %v", len(f.known), err)
	}
}

func failures(f *fixture) {
	failing := func(code string) error {
		f.server.Intercept(func(route53test.Call) string { return code })
		defer f.server.Intercept(nil)
		return f.write(set("web", record.A, "192.0.2.1"))
	}
	for _, code := range []string{"Throttling", "PriorRequestNotComplete"} {
		if _, throttled := errors.AsType[*backend.ThrottledError](failing(code)); !throttled {
			f.Errorf("%s is not a throttle", code)
		}
	}
	wantError(f.T, failing("AccessDenied"), backend.ErrCredentials, "route53:ChangeResourceRecordSets")
	wantError(f.T, failing("NoSuchHealthCheck"), backend.ErrRefused, "")
	if err := failing("InternalFailure"); err == nil || errors.Is(err, backend.ErrRefused) {
		f.Errorf("a failure of AWS gave %v", err)
	}

	reading := func(change func(*Config)) error {
		config := f.config
		change(&config)
		_, err := New(config).Read(f.Context(), "")
		return err
	}
	gone := "http://" + loopback.Reserve(f.T).String()
	wantError(f.T, reading(func(c *Config) { c.Endpoint = gone }), backend.ErrUnreachable, "")
	wantError(f.T, reading(func(c *Config) { c.HostedZoneID = "ZNONE" }), backend.ErrNoZone, "ZNONE")
	wantError(f.T, reading(func(c *Config) { c.Domain = "sub.example.com" }), backend.ErrNoZone, `is for "example.com"`)
	wantError(f.T, reading(func(c *Config) { c.Key = &Key{ID: "wrong", Secret: "x"} }), backend.ErrCredentials, "InvalidClientTokenId")
	wantError(f.T, reading(func(c *Config) { c.Key, c.RoleARN = &Key{ID: "wrong", Secret: "x"}, role }), backend.ErrCredentials, "assume the role")
}

const role = "arn:aws:iam::123456789012:role/dns"

func identities(f *fixture) {
	signer := func(config Config) (keyID string) {
		f.server.Intercept(func(call route53test.Call) string { keyID = call.KeyID; return "" })
		_, err := New(config).Read(f.Context(), "")
		check(f.T, err)
		f.server.Intercept(nil)
		return keyID
	}
	config := f.config
	config.RoleARN = role
	if got := signer(config); !strings.HasPrefix(got, "ASIA") {
		f.Errorf("with a role the key is %s, want a temporary one", got)
	}

	for key, value := range map[string]string{
		"AWS_ACCESS_KEY_ID": route53test.KeyID, "AWS_SECRET_ACCESS_KEY": "secret", "AWS_EC2_METADATA_DISABLED": "true",
		"AWS_CONFIG_FILE": os.DevNull, "AWS_SHARED_CREDENTIALS_FILE": os.DevNull, "AWS_PROFILE": "", "AWS_CA_BUNDLE": "",
	} {
		f.Setenv(key, value)
	}
	config.Key, config.RoleARN = nil, ""
	if got := signer(config); got != route53test.KeyID {
		f.Errorf("without a Secret the key is %s, want the environment's", got)
	}
}
