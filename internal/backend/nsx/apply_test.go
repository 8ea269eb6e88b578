package nsx

import (
	"errors"
	"net/http"
	"strings"
	"testing"

	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/backend/nsx/nsxtest"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

func TestNothingIsOverwrittenUnseen(t *testing.T) {
	web, moved, fresh := ours("web", record.A, "192.0.2.1"), ours("web", record.A, "192.0.2.2"), ours("new", record.A, "192.0.2.3")
	edit := func(f *fixture) {
		r := f.Records()[0]
		r.Values = []string{"198.51.100.1"}
		f.Plant(r)
	}
	untag := func(f *fixture) {
		r := f.Records()[0]
		r.Tags = nil
		f.Plant(r)
	}
	for name, test := range map[string]struct {
		meanwhile func(*fixture)
		change    record.Change
	}{
		"update of an edited record":     {edit, replace(web, moved)},
		"deletion of an edited record":   {edit, remove(web)},
		"deletion of an untagged record": {untag, remove(web)},
		"update of a removed record":     {func(f *fixture) { f.Remove(f.Records()[0]) }, replace(web, moved)},
		"creation after a rival's":       {func(f *fixture) { f.apply(f.open(), create(fresh)) }, create(fresh)},
	} {
		// A few records are looked up one by one, and many by a listing.
		for _, others := range []int{1, 50} {
			t.Run(name, func(t *testing.T) {
				f := newFixture(t, nsxtest.Options{Lax: true})
				b := f.open()
				f.apply(b, create(web))
				test.meanwhile(f)
				before := f.Records()
				if err := b.Apply(t.Context(), append(createMany(others), test.change)); !errors.Is(err, backend.ErrStale) {
					t.Errorf("got %v, want ErrStale", err)
				}
				f.expectRecords(before...)
			})
		}
	}
}

func TestRevisionGuardsTheLastMoment(t *testing.T) {
	for _, options := range []nsxtest.Options{{}, {Early: true, Lax: true}} {
		f := newFixture(t, options)
		b, web := f.open(), ours("web", record.A, "192.0.2.1")
		f.apply(b, create(web))
		edited := tagged(f.Records()[0], "team", "shop")
		f.Intercept(func(r *http.Request) *nsxtest.Error {
			if r.Method == http.MethodPatch {
				f.Plant(edited)
			}
			return nil
		})
		if err := b.Apply(t.Context(), append(createMany(1), replace(web, ours("web", record.A, "192.0.2.2")))); !errors.Is(err, backend.ErrStale) {
			t.Errorf("got %v, want ErrStale", err)
		}
		f.expectRecords(edited)
	}
}

func TestOurIDInOtherHands(t *testing.T) {
	f := newFixture(t, nsxtest.Options{Lax: true})
	web := ours("web", record.A, "192.0.2.1")
	renamed := planted(f.config.recordID(web, ""), "renamed", "A", "198.51.100.1")
	f.Plant(renamed)
	f.apply(f.open(), create(web))
	if got := f.read(f.open()); len(got) != 2 || !got[0].Has("198.51.100.1") || !got[1].Equal(web) {
		t.Errorf("read %v", got)
	}
}

func TestNameReturnsBeforeItsRecordIsPurged(t *testing.T) {
	f := newFixture(t, nsxtest.Options{Lingering: true})
	b, web := f.open(), ours("web", record.A, "192.0.2.1")
	for range 3 {
		f.apply(b, create(web))
		f.apply(b, remove(web))
	}
	f.Purge()
	f.apply(b, create(web))
	if got := f.Records(); len(got) != 1 || got[0].ID != f.config.recordID(web, "") {
		t.Errorf("NSX has %+v", got)
	}
}

func TestBatches(t *testing.T) {
	f := newFixture(t, nsxtest.Options{})
	b, changes := f.open(), createMany(500)
	changes[0].New = append(changes[0].New, ours("host-0", record.AAAA, "2001:db8::1"))
	if err := b.Apply(t.Context(), changes); !errors.Is(err, backend.ErrRefused) || f.Writes() > 0 {
		t.Errorf("501 records made %d writes and gave %v", f.Writes(), err)
	}
	f.apply(b, createMany(500)...)
	if f.Writes() != 1 || len(f.Records()) != 500 {
		t.Errorf("%d writes made %d records", f.Writes(), len(f.Records()))
	}
}

func TestOneChangeCostsTwoRequests(t *testing.T) {
	f := newFixture(t, nsxtest.Options{})
	b := f.open()
	f.apply(b, createMany(100)...)
	requests := make(chan string, 100)
	f.Intercept(func(r *http.Request) *nsxtest.Error {
		requests <- r.URL.Path
		return nil
	})
	f.apply(b, replace(ours("host-7", record.A, "192.0.2.1"), ours("host-7", record.A, "192.0.2.2")))
	if len(requests) != 2 || !strings.Contains(<-requests, "/dns-records/zs-host-7") {
		t.Error("want one look at the record, and one write")
	}
}

func TestRefusals(t *testing.T) {
	f := newFixture(t, nsxtest.Options{OneLabel: true})
	protected := asOurs(planted("a", "web", "A", "192.0.2.1"))
	protected.Protection = "PROTECTED"
	f.Plant(protected)
	b := f.open()
	for want, change := range map[string]record.Change{
		"record_name a.b is not a valid DNS label": create(ours("a.b", record.A, "192.0.2.1")),
		"principal identity":                       remove(f.read(b)[0]),
	} {
		err := b.Apply(t.Context(), append(createMany(1), change))
		if !errors.Is(err, backend.ErrRefused) || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "127.0.0.1") {
			t.Errorf("got %v, want a refusal that says %q and names no server", err, want)
		}
	}
	f.expectRecords(protected)
}
