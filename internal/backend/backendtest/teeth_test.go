package backendtest

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/backend/memory"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// quirk is how a backend departs from the in-memory one. It must not modify what
// it is given.
type quirk struct {
	// store changes a set on its way into the zone.
	store func(record.Set) record.Set
	// normalize changes a set that is being normalized.
	normalize func(record.Set) record.Set
	// read changes the result of a Read.
	read func(backend.Contents) backend.Contents
	// apply stands in for Apply, and writes through the given function.
	apply func(changes []record.Change, write func(...record.Change) error) error
	// blind makes writes unconditional, whatever the traits say.
	blind bool
}

type quirky struct {
	*memory.Backend
	quirk
	zone *memory.Zone
}

func (q quirky) Traits() backend.Traits { return memory.Traits() }

func (q quirky) Read(ctx context.Context, _ backend.Version) (backend.Contents, error) {
	contents, err := q.Backend.Read(ctx, "")
	if q.read != nil {
		contents = q.read(contents)
	}
	return contents, err
}

func (q quirky) Normalize(_ context.Context, sets []record.Set) ([]record.Set, error) {
	return each(sets, q.normalize), nil
}

func (q quirky) Apply(ctx context.Context, changes []record.Change) error {
	write := func(changes ...record.Change) error {
		if q.blind {
			q.overwrite(changes)
			return nil
		}
		return q.Backend.Apply(ctx, changes)
	}
	if q.apply != nil {
		return q.apply(changes, write)
	}
	return write(changes...)
}

func (q quirky) overwrite(changes []record.Change) {
	for _, change := range changes {
		for _, set := range change.Old {
			q.zone.Remove(set.Name, set.Type)
		}
		q.zone.Plant(each(change.New, q.store)...)
	}
}

func each(sets []record.Set, edit func(record.Set) record.Set) []record.Set {
	sets = slices.Clone(sets)
	for i := 0; edit != nil && i < len(sets); i++ {
		sets[i] = edit(sets[i])
	}
	return sets
}

// storing is a backend that stores something other than what it was asked to.
func storing(edit func(*record.Set)) quirk {
	return quirk{blind: true, store: func(s record.Set) record.Set {
		s.Targets = slices.Clone(s.Targets)
		edit(&s)
		return s
	}}
}

// sit runs one scenario on a backend with a quirk.
func sit(t *testing.T, name string, q quirk) (*memory.Zone, error) {
	t.Helper()
	all := scenarios()
	i := slices.IndexFunc(all, func(s scenario) bool { return s.name == name })
	if i < 0 {
		t.Fatalf("there is no scenario %q", name)
	}
	zone := memory.NewZone("example.com")
	return zone, all[i].run(t.Context(), Zone{
		Domain: "example.com",
		Open:   func() backend.Backend { return quirky{zone.Open(memory.Traits()), q, zone} },
		Plant:  func(s record.Set) { zone.Plant(s) },
	})
}

func TestBrokenBackendsFail(t *testing.T) {
	type write = func(...record.Change) error
	const differs = "the zone differs from the desired"
	respell := func(edit func(string) string) quirk {
		return storing(func(s *record.Set) { s.Targets[0].Value = edit(s.Targets[0].Value) })
	}
	for _, tc := range []struct {
		fault, scenario, want string
		quirk                 quirk
	}{
		{"writes nothing", "A", differs, quirk{apply: func([]record.Change, write) error { return nil }}},
		{"keeps one target", "MX", differs, storing(func(s *record.Set) { s.Targets = s.Targets[:1] })},
		{"drops the final dot", "CNAME", differs, respell(func(v string) string { return strings.TrimSuffix(v, ".") })},
		{"folds case", "letter case in TXT", differs, respell(strings.ToLower)},
		{"loses escapes", "quoted TXT", differs, respell(strings.NewReplacer(`\`, "").Replace)},
		{"joins strings", "long TXT", differs, respell(strings.NewReplacer(`" "`, "").Replace)},
		{"raises TTLs in secret", "TTL", differs, storing(func(s *record.Set) { s.TTL = max(s.TTL, 1) })},
		{"forgets the holder's kind", "holders", differs, storing(func(s *record.Set) { s.Owner.Holder.Kind = "Service" })},
		{"escapes wildcards", "wildcards", differs, storing(func(s *record.Set) {
			s.Name = record.Name(strings.ReplaceAll(string(s.Name), "*", `\052`))
		})},
		{"adopts its neighbours", "foreign records", differs, storing(func(s *record.Set) { s.Owner.ID = OwnerID })},
		{"never removes", "A to CNAME and back", differs, quirk{blind: true, apply: func(changes []record.Change, write write) error {
			return write(record.Change{Name: changes[0].Name, New: changes[0].New})
		}}},
		{"reads one page", "1,201 records", differs, quirk{blind: true, read: func(c backend.Contents) backend.Contents {
			return backend.Contents{Sets: c.Sets[:min(len(c.Sets), 1000)]}
		}}},
		{"has one version", "A", "its version is still", quirk{read: func(c backend.Contents) backend.Contents {
			return backend.Contents{Sets: c.Sets, Version: "1"}
		}}},
		{"normalizes holders away", "holders", "normalizing lost", quirk{normalize: func(s record.Set) record.Set {
			s.Owner.Holder = record.Object{}
			return s
		}}},
		{"overwrites", "stale update", "a stale write succeeded", quirk{blind: true}},
		{"joins", "stale create beside a foreign AAAA", "a stale write succeeded", quirk{blind: true}},
		{"calls stale refused", "stale delete", "not with ErrStale", quirk{apply: func(changes []record.Change, write write) error {
			if write(changes...) != nil {
				return backend.ErrRefused
			}
			return nil
		}}},
		{"applies half a batch", "stale change in a batch", "after ErrStale", quirk{apply: func(changes []record.Change, write write) (err error) {
			for _, change := range changes {
				err = errors.Join(err, write(change))
			}
			return err
		}}},
	} {
		t.Run(tc.fault, func(t *testing.T) {
			if _, err := sit(t, tc.scenario, tc.quirk); err == nil || !strings.Contains(err.Error(), tc.want) {
				t.Errorf("scenario %q ended with %v, want a failure that says %q", tc.scenario, err, tc.want)
			}
		})
	}
}

func TestRefusedAndThrottledBatchesAreTriedAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		calls := 0
		_, err := sit(t, "1,201 records", quirk{apply: func(changes []record.Change, write func(...record.Change) error) error {
			switch calls++; {
			case calls%5 == 0:
				return &backend.ThrottledError{}
			case len(changes) > 30:
				return backend.ErrRefused
			}
			return write(changes...)
		}})
		if err != nil {
			t.Error(err)
		}
	})
}

func TestFailedScenarioLeavesOnlyForeignRecords(t *testing.T) {
	zone, err := sit(t, "stale create beside a foreign AAAA", quirk{blind: true})
	if left := zone.Sets(); err == nil || len(left) != 1 || left[0].Type != record.AAAA {
		t.Errorf("the scenario ended with %v and left %v, want a failure and the AAAA", err, left)
	}
}
