package marker_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/backend/marker"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// pool joins sets of one name and type, each the share of its owner. The first has the marker.
func pool(parts ...string) record.Set {
	var shares []record.Share
	for _, part := range parts {
		shares = append(shares, parse(part)[0].AsShare().Shares...)
	}
	return parse(parts[0])[0].Pooled(shares...)
}

func shareText(ownerID, targets string) string {
	return fmt.Sprintf(`"heritage=zonesmith-share,owner=%s,resource=service/shop/web,type=A,ttl=300,targets=%s"`, ownerID, targets)
}

func TestShareFormat(t *testing.T) {
	f := newFixture(t, marker.Config{}, nil)
	f.mustPublish([]record.Set{pool("www A 192.0.2.1 | 192.0.2.2 (them web)", "www A 192.0.2.2 (us web)")})
	f.expect("stored", parse(
		"www A 192.0.2.1 | 192.0.2.2",
		"_zs-a.www TXT <them web>",
		"_zs-share.www TXT "+shareText("them", "192.0.2.1;192.0.2.2")+" | "+shareText("us", "192.0.2.2"),
	), f.zone.Sets())
}

func TestRankedShareFormat(t *testing.T) {
	share := func(line string, rank record.Rank) record.Share {
		rank.Stated = true
		return parse(line)[0].AsRankedShare(rank).Shares[0]
	}
	f := newFixture(t, marker.Config{}, nil)
	f.mustPublish([]record.Set{parse("www A 192.0.2.1 (us web)")[0].Pooled(
		share("www A 192.0.2.1 (them web)", record.Rank{Unhealthy: true, Drained: true, Heartbeat: true, Suspended: true}),
		share("www A 192.0.2.2 (us web)", record.Rank{Priority: 7, Weights: "3=192.0.2.2"}),
	)})
	f.expect("stored", parse(
		"www A 192.0.2.2",
		"_zs-a.www TXT <us web>",
		"_zs-share.www TXT "+shareText("them", "192.0.2.1,priority=0,drained=true,heartbeat=true,suspended=true,unhealthy=true")+
			" | "+shareText("us", "192.0.2.2,priority=7,weights=3=192.0.2.2"),
	), f.zone.Sets())
}

func TestHeartbeatFormat(t *testing.T) {
	const theirs = `"heritage=zonesmith-heartbeat,owner=them,beat=17,every=1m0s,later=1"`
	f := newFixture(t, marker.Config{}, parse("_zs-heartbeat TXT "+theirs))
	f.expect("shown", nil, f.shown)
	heartbeats := f.backend.Traits().Heartbeats
	others, err := heartbeats.Others(t.Context())
	if err := errors.Join(err, heartbeats.Beat(t.Context(), 30*time.Second), heartbeats.Beat(t.Context(), 30*time.Second)); err != nil || fmt.Sprint(others) != "[{them 17 1m0s}]" {
		t.Fatalf("got %v (error: %v)", others, err)
	}
	f.expect("stored", parse("_zs-heartbeat TXT "+theirs+` | "heritage=zonesmith-heartbeat,owner=us,beat=2,every=30s"`), f.zone.Sets())
	for _, forged := range []string{"_zs-heartbeat CNAME example.net.", "* TXT " + theirs} {
		if f.backend.Traits().CheckNew(parse(forged)[0]) == nil {
			t.Errorf("%s is let by", forged)
		}
	}
}

func TestSharesUnderEveryNaming(t *testing.T) {
	for naming, n := range namings {
		for _, k := range []marker.Key{{}, key} {
			names := []string{"www", "*.apps", "_sip._tcp"}
			if naming == "default" {
				names = append(names, "@", "*", strings.Repeat("x", record.MaxLabelLength))
			}
			for _, name := range names {
				t.Run(fmt.Sprint(naming, " ", k != marker.Key{}, " ", name), func(t *testing.T) {
					f := newFixture(t, marker.Config{Naming: n, Key: k}, nil)
					ours, theirs := name+" A 192.0.2.1 (us web)", name+" A 192.0.2.2 (them other)"
					text := pool(name + ` TXT "a,b;c=d %41 \"e\" \255" "heritage" (them other)`)
					for _, a := range []record.Set{pool(ours), pool(ours, theirs), pool(theirs)} {
						f.mustPublish([]record.Set{a, text})
						if stored := fmt.Sprint(f.zone.Sets()); strings.Contains(stored, "shop") == (k != marker.Key{}) {
							t.Fatalf("with the key %v it stores %s", k, stored)
						}
					}
					f.mustPublish(nil)
					f.expect("stored at the end", nil, f.zone.Sets())
				})
			}
		}
	}
}

func TestSharesAsTheyAreRead(t *testing.T) {
	const a, marked = "www A 192.0.2.1", "_zs-a.www TXT <them web>"
	shares := "_zs-share.www TXT " + shareText("us", "192.0.2.1")
	orphanShares := record.Set{Name: "www." + domain, Type: record.A, Shares: pool(a + " (us web)").Shares}
	for name, c := range map[string]struct {
		stored []string
		shown  []record.Set
	}{
		"no right to a record without a marker":       {[]string{a, shares}, parse(a)},
		"no right to a record of a third owner":       {[]string{a, marked, shares}, parse(a + " (them web)")},
		"no right to a name that someone has taken":   {[]string{"www AAAA 2001:db8::1", shares}, parse("www AAAA 2001:db8::1")},
		"shown when nothing else is left":             {[]string{shares}, []record.Set{orphanShares}},
		"only text, anywhere else":                    {[]string{"x.www TXT " + shareText("us", "192.0.2.1")}, parse("x.www TXT " + shareText("us", "192.0.2.1"))},
		"only text, with a target of the wrong type":  {[]string{"_zs-share.www TXT " + shareText("us", "::1")}, parse("_zs-share.www TXT " + shareText("us", "::1"))},
		"items that a later version adds are ignored": {[]string{a, marked, "_zs-share.www TXT " + shareText("them", "192.0.2.1,later=1")}, []record.Set{pool(a + " (them web)")}},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, marker.Config{}, parse(c.stored...))
			f.expect("shown", c.shown, f.shown)
		})
	}
}

func TestNoClaimReachesAShareRecord(t *testing.T) {
	for naming, n := range namings {
		check := newFixture(t, marker.Config{Naming: n}, nil).backend.Traits().CheckNew
		for _, name := range []string{"_zs-share.www", "_zs-share", "_zs-share-wildcard.apps"} {
			for _, data := range []string{"TXT " + shareText("them", "192.0.2.9"), "CNAME example.net.", "NS ns.example.net.", "A 192.0.2.1"} {
				if check(parse(name + " " + data)[0]) == nil {
					t.Errorf("%s naming: %s %s is let by", naming, name, data)
				}
			}
		}
	}
}

func TestUnreadableShareKeepsItsTargets(t *testing.T) {
	theirs := newFixture(t, marker.Config{}, nil)
	theirs.mustPublish([]record.Set{pool("www A 192.0.2.1 (us web)")})
	theirs.config.Key = key
	theirs.backend, theirs.shown = theirs.open()
	theirs.mustPublish([]record.Set{pool("www A 192.0.2.1 (us web)", "www A 192.0.2.2 (them web)")})

	f := newFixture(t, marker.Config{}, theirs.zone.Sets())
	err := f.publish(slices.DeleteFunc(slices.Clone(f.shown), record.Set.Shared))
	if !errors.Is(err, backend.ErrRefused) || !strings.Contains(err.Error(), "same encryption key") {
		t.Errorf("got %v, want a refusal that names the key", err)
	}
}

func TestSharesNeedConditionalWrites(t *testing.T) {
	for name, c := range map[string]struct {
		guarantee backend.Guarantee
		want      bool
	}{
		"atomic names":     {backend.AtomicNames, true},
		"atomic sets":      {backend.AtomicSets, true},
		"conditional sets": {backend.ConditionalSets, false},
		"unconditional":    {backend.Unconditional, false},
	} {
		f := newFixture(t, marker.Config{}, nil)
		f.mustPublish([]record.Set{pool("www A 192.0.2.1 (us web)", "www A 192.0.2.2 (them web)")})
		traits := plainServer()
		traits.Guarantee = c.guarantee
		f.backend = marker.Wrap(f.zone.Open(traits), f.config)
		if _, err := f.backend.Read(t.Context(), ""); err != nil {
			t.Fatal(err)
		}
		err := f.publish([]record.Set{pool("www A 192.0.2.2 (them web)")})
		if offered := f.backend.Traits().CheckShare != nil; offered != c.want || errors.Is(err, backend.ErrRefused) == c.want {
			t.Errorf("%s: shares are offered: %v, and leaving a pool gives %v", name, offered, err)
		}
	}
}

// A listing in pages may show a cluster's new address, and not yet its share.
func TestRepairFromATornReadIsStale(t *testing.T) {
	f := newFixture(t, marker.Config{}, nil)
	alone := []record.Set{pool("www A 192.0.2.1 (us web)")}
	f.mustPublish(alone)
	f.zone.Plant(parse("www A 192.0.2.1 | 192.0.2.2")...)
	traits := plainServer()
	traits.Guarantee = backend.AtomicSets
	f.backend = marker.Wrap(f.zone.Open(traits), f.config)
	contents, err := f.backend.Read(t.Context(), "")
	if err != nil {
		t.Fatal(err)
	}
	f.shown = contents.Sets
	f.zone.Plant(parse("_zs-share.www TXT " + shareText("them", "192.0.2.2") + " | " + shareText("us", "192.0.2.1"))...)
	if err := f.publish(alone); !errors.Is(err, backend.ErrStale) {
		t.Errorf("got %v, and the zone has %v", err, f.zone.Sets())
	}
}

func TestLimitsOfShares(t *testing.T) {
	f := newFixture(t, marker.Config{}, nil)
	var parts []string
	for i := range 200 {
		parts = append(parts, fmt.Sprintf("www A 192.0.2.%d (cluster-%[1]d web)", i))
	}
	f.mustPublish([]record.Set{pool(parts[:100]...)})
	if err := f.publish([]record.Set{pool(parts...)}); !errors.Is(err, backend.ErrRefused) {
		t.Errorf("200 shares: got %v, want a refusal", err)
	}

	long := record.Name(strings.Repeat("x.", 116) + domain)
	if check := f.backend.Traits().CheckShare; check(long) != nil || check("x"+long) == nil {
		t.Errorf("a name of %d bytes: %v; one more: %v", len(long), check(long), check("x"+long))
	}
}

func TestSharesThatAForeignRecordHidesAreNotInherited(t *testing.T) {
	f := newFixture(t, marker.Config{}, parse("www CNAME lb.example.net.", "_zs-cname.www TXT <us web>", "_zs-share.www TXT "+shareText("them", "192.0.2.9")))
	f.mustPublish(parse("www A 192.0.2.1 (us web)"))
	f.expect("stored", parse("www A 192.0.2.1", "_zs-a.www TXT <us web>"), f.zone.Sets())
}

func TestOurHiddenShareGoesWithItsMarker(t *testing.T) {
	const foreign = "www AAAA 2001:db8::1"
	f := newFixture(t, marker.Config{}, parse(foreign, "_zs-a.www TXT <us web>", "_zs-share.www TXT "+shareText("us", "192.0.2.1")))
	f.mustPublish(parse(foreign))
	f.expect("stored", parse(foreign), f.zone.Sets())
}
