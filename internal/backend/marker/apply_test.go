package marker_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/backend/backendtest"
	"github.com/zonesmith/zonesmith/internal/backend/marker"
	"github.com/zonesmith/zonesmith/internal/backend/memory"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

func TestExam(t *testing.T) {
	configs := map[string]marker.Config{"encrypted": {Key: key}}
	for name, naming := range namings {
		configs[name] = marker.Config{Naming: naming}
	}
	for name, config := range configs {
		config.Domain, config.OwnerID = domain, backendtest.OwnerID
		t.Run(name, func(t *testing.T) {
			backendtest.Run(t, func(*testing.T) backendtest.Zone {
				zone := memory.NewZone(domain)
				return backendtest.Zone{
					Domain: domain,
					Open:   func() backend.Backend { return marker.Wrap(zone.Open(plainServer()), config) },
					Plant:  func(set record.Set) { zone.Plant(set) },
				}
			})
		})
	}
}

func TestApply(t *testing.T) {
	tests := []struct {
		name, naming           string
		before, desired, after lines
	}{
		{"a record comes with its marker", "default",
			nil,
			lines{"*.apps A 192.0.2.1 (us web)"},
			lines{"*.apps A 192.0.2.1", "_zs-a._wildcard.apps TXT <us web>"}},
		{"new targets leave the markers as they are", "plain",
			lines{"www A 192.0.2.1", `a-www TXT "junk,external-dns/owner=us,external-dns/resource=service/shop/web,heritage=external-dns"`, "www TXT <us older>"},
			lines{"www A 192.0.2.2 (us web)"},
			lines{"www A 192.0.2.2", `a-www TXT "junk,external-dns/owner=us,external-dns/resource=service/shop/web,heritage=external-dns"`, "www TXT <us older>"}},
		{"new targets bring the current form", "plain",
			lines{"www A 192.0.2.1", "www TXT <us web>"},
			lines{"www A 192.0.2.2 (us web)"},
			lines{"www A 192.0.2.2", "www TXT <us web>", "a-www TXT <us web>"}},
		{"an apex that was taken over gets a marker in the default naming", "prefix",
			lines{"@ A 192.0.2.1", "txt TXT <us web>"},
			lines{"@ A 192.0.2.2 (us heir)"},
			lines{"@ A 192.0.2.2", "_zs-a TXT <us heir>", "txt TXT <us heir>"}},
		{"a new owner keeps unknown labels and foreign text", "plain",
			lines{"www A 192.0.2.1", `a-www TXT <former web,external-dns/team=red> | "hello"`, "www TXT <former web>"},
			lines{"www A 192.0.2.1 (us heir)", `a-www TXT "hello"`},
			lines{"www A 192.0.2.1", `a-www TXT <us heir,external-dns/team=red> | "hello"`, "www TXT <us heir,external-dns/team=red>"}},
		{"removal takes every form, and no foreign text", "plain",
			lines{"www A 192.0.2.1", "a-www TXT <us web>", `www TXT <us older> | "hello"`},
			lines{`www TXT "hello"`},
			lines{`www TXT "hello"`}},
		{"an A becomes a CNAME where its old marker stood", "plain",
			lines{"www A 192.0.2.1", "www TXT <us web>"},
			lines{"www CNAME lb.example.net. (us web)"},
			lines{"www CNAME lb.example.net.", "cname-www TXT <us web>"}},
		{"our text shares a set with an old marker", "plain",
			lines{"www A 192.0.2.1", "www TXT <us web>"},
			lines{"www A 192.0.2.1 (us web)", `www TXT "ours" (us web)`},
			lines{"www A 192.0.2.1", `www TXT <us web> | "ours"`, "txt-www TXT <us web>"}},
		{"our leftover marker is filled", "default",
			lines{"_zs-a.www TXT <us web>"},
			lines{"www A 192.0.2.1 (us web)"},
			lines{"www A 192.0.2.1", "_zs-a.www TXT <us web>"}},
		{"our leftover markers are swept, another owner's are not", "prefix",
			lines{"txt.cname-www TXT <us web>", "txt.www TXT <us web>", "txt.a-api TXT <them api>"},
			nil,
			lines{"txt.a-api TXT <them api>"}},
		{"another owner's leftovers yield only where they are in the way", "prefix",
			lines{"txt.a-www TXT <them web,external-dns/team=red>", "txt.aaaa-www TXT <them web>", "txt.www TXT <them older>"},
			lines{"www A 192.0.2.1 (us web)"},
			lines{"www A 192.0.2.1", "txt.a-www TXT <us web>", "txt.aaaa-www TXT <them web>", "txt.www TXT <them older>"}},
		{"another owner's old leftover yields to a CNAME", "plain",
			lines{"www TXT <them web>"},
			lines{"www CNAME lb.example.net. (us web)"},
			lines{"www CNAME lb.example.net.", "cname-www TXT <us web>"}},
		{"a marker shares its name with a record", "plain",
			nil,
			lines{"team A 192.0.2.1 (us one)", "a-team A 192.0.2.2 (us two)"},
			lines{"team A 192.0.2.1", "a-team TXT <us one>", "a-team A 192.0.2.2", "a-a-team TXT <us two>"}},
		{"a marker that would fit a foreign record too names its own", "plain",
			lines{"a-team A 192.0.2.2"},
			lines{"team A 192.0.2.1 (us web)", "a-team A 192.0.2.2"},
			lines{"team A 192.0.2.1", "a-team A 192.0.2.2", "a-team TXT <us web,external-dns/zonesmith-record=team.example.com>"}},
		{"a marker that would make another look like its copy names its record", "plain",
			lines{"team A 192.0.2.1", "a-team TXT <us web>"},
			lines{"team A 192.0.2.1 (us web)", "a-team A 192.0.2.1 (us web)"},
			lines{"team A 192.0.2.1", "a-team TXT <us web>", "a-team A 192.0.2.1", "a-a-team TXT <us web,external-dns/zonesmith-record=a-team.example.com>"}},
		{"removing a-b does not leave its old marker to b", "plain",
			lines{"a-b A 192.0.2.1", "a-b TXT <us web>", "a-a-b TXT <us web>", "b A 192.0.2.2"},
			lines{"b A 192.0.2.2"},
			lines{"b A 192.0.2.2"}},
		{"odd and long names stay text", "default",
			nil,
			lines{`www A 192.0.2.1 (u"s\ ` + strings.Repeat("n", 253) + ")"},
			lines{"www A 192.0.2.1", `_zs-a.www TXT <u\"s\\ ` + strings.Repeat("n", 253) + ">"}},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			f := newFixture(t, marker.Config{Naming: namings[test.naming]}, parse(test.before...))
			f.mustPublish(parse(test.desired...))
			f.expect("stored", parse(test.after...), f.zone.Sets())
			if writes := f.zone.Writes(); writes != 1 {
				t.Errorf("it took %d writes, want 1", writes)
			}
		})
	}
}

func TestRefusedChangesLeaveNoTrace(t *testing.T) {
	tests := []struct {
		name, desired, want string
		stored              lines
	}{
		{"foreign text at the marker's place", "www A 192.0.2.1 (us web)", "where its marker goes", lines{`a-www TXT "hello"`}},
		{"a CNAME there", "www A 192.0.2.1 (us web)", "where its marker goes", lines{"a-www CNAME example.net."}},
		{"a delegation there", "www A 192.0.2.1 (us web)", "where its marker goes", lines{"a-www NS ns.example.net."}},
		{"another record's marker there", "www A 192.0.2.1 (us web)", "where its marker goes", lines{"a-www A 192.0.2.2", "a-www TXT <them web>"}},
		{"a forged marker", "www TXT <us web> (us web)", "would pass for", nil},
		{"a comma that would add a label", "www A 192.0.2.1 (us web,external-dns/owner=them)", "no comma", nil},
		{"no owner", "www A 192.0.2.1", "must be an owner ID", nil},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			f := newFixture(t, marker.Config{Naming: namings["plain"]}, parse(test.stored...))
			good := record.Sort(slices.Concat(f.shown, parse("ok A 192.0.2.9 (us ok)")))
			err := f.publish(slices.Concat(good, parse(test.desired)))
			if !errors.Is(err, backend.ErrRefused) || !strings.Contains(err.Error(), test.want) {
				t.Fatalf("got %v, want a refusal with %q", err, test.want)
			}
			f.expect("stored", parse(test.stored...), f.zone.Sets())
			f.mustPublish(good)
		})
	}
}

func TestNewTargetsDependOnTheMarker(t *testing.T) {
	f := newFixture(t, marker.Config{}, parse("www A 192.0.2.1", "_zs-a.www TXT <us web>"))
	var changes []record.Change
	f.zone.Intercept(func(_ context.Context, call memory.Call) error {
		changes = append(changes, call.Changes...)
		return call.Proceed()
	})
	f.mustPublish(parse("www A 192.0.2.2 (us web)"))
	if len(changes) != 1 {
		t.Fatalf("got %v, want only the record's change", changes)
	}
	f.expect("given", parse("_zs-a.www TXT <us web>", "_zs-share.www TXT"), changes[0].Given)
}

func TestEncryption(t *testing.T) {
	f := newFixture(t, marker.Config{Key: key}, parse("old A 192.0.2.1", "_zs-a.old TXT <us old>"))
	f.mustPublish(parse("old A 192.0.2.2 (us old)", "www A 192.0.2.1 (us web)"))
	stored := f.zone.Sets()
	f.expect("the plain marker", parse("_zs-a.old TXT <us old>"), stored[:1])
	sealed := stored[1]
	if strings.Contains(sealed.Targets[0].Value, "heritage") {
		t.Errorf("%v is not encrypted", sealed)
	}

	sealed.Name = "copy." + domain
	if err := f.backend.Traits().CheckNew(sealed); err == nil {
		t.Error("a copy of an encrypted marker may be published")
	}
	f.mustPublish(nil)
	f.expect("stored", nil, f.zone.Sets())
}

func TestAliases(t *testing.T) {
	alias := func(lines ...string) []record.Set {
		sets := parse(lines...)
		sets[0].Type, sets[0].Alias = record.A, true
		return sets
	}
	f := newFixture(t, marker.Config{Naming: namings["plain"]}, alias("app CNAME a.example.net.", "cname-app TXT <us web>"))
	f.expect("shown", alias("app CNAME a.example.net. (us web)"), f.shown)

	f.mustPublish(parse("app A 192.0.2.1 (us web)"))
	f.expect("stored", parse("app A 192.0.2.1", "a-app TXT <us web>"), f.zone.Sets())
}

func TestMarkersFollowSetIdentifiersAndRouting(t *testing.T) {
	weighted := func(id string, weight int64, lines ...string) []record.Set {
		sets := parse(lines...)
		for i := range sets {
			sets[i].ID, sets[i].Settings = id, record.Settings{Routing: record.Routing{Policy: record.Weighted, Weight: weight}}.Ref()
		}
		return sets
	}
	theirs := weighted("red", 1, "www A 192.0.2.9", "_zs-a.www TXT <them web>")
	f := newFixture(t, marker.Config{}, theirs)
	foreign := f.shown
	for _, weight := range []int64{10, 20} {
		f.mustPublish(slices.Concat(weighted("blue", weight, "www A 192.0.2.1 (us web)"), foreign))
		want := slices.Concat(theirs, weighted("blue", weight, "www A 192.0.2.1", "_zs-a.www TXT <us web>"))
		f.expect("stored", record.Sort(want), f.zone.Sets())
	}
}

func TestMarkersAreNormalized(t *testing.T) {
	f := newFixture(t, marker.Config{}, nil)
	f.zone.SetMinTTL(600)
	desired, err := f.backend.Normalize(t.Context(), parse("www A 192.0.2.1 (us web)", "www AAAA (us web)"))
	if err != nil {
		t.Fatal(err)
	}
	f.mustPublish(desired)
	want := parse("www A 192.0.2.1", "_zs-a.www TXT <us web>", "_zs-aaaa.www TXT <us web>")
	for i := range want {
		want[i].TTL = 600
	}
	f.expect("stored", want, f.zone.Sets())
}
