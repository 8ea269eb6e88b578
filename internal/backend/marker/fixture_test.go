package marker_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/backend/marker"
	"github.com/zonesmith/zonesmith/internal/backend/memory"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

const domain = "example.com"

// namings has one of each kind that the documentation lists.
var namings = map[string]marker.Naming{
	"default":          {},
	"plain":            must(marker.ParseNaming(new(""), nil, nil)),
	"replaced":         must(marker.ParseNaming(new(""), nil, new("any"))),
	"prefix":           must(marker.ParseNaming(new("txt."), nil, nil)),
	"suffix":           must(marker.ParseNaming(nil, new("-o"), nil)),
	"templated prefix": must(marker.ParseNaming(new("%{record_type}-o."), nil, new("any"))),
	"templated suffix": must(marker.ParseNaming(nil, new("-%{record_type}.own"), new("any"))),
}

var key = must(marker.ParseKey([]byte("a key of exactly thirty-two byte")))

func must[T marker.Naming | marker.Key | record.Target](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// plainServer has the traits of a DNS server, and some of a provider's.
func plainServer() backend.Traits {
	traits := memory.Traits()
	traits.Owners, traits.Aliases, traits.SetIDs = false, true, true
	return traits
}

// Tests write a set as "www A 192.0.2.1", its owner as a further "(us web)" for
// the Service shop/web of owner us, and a marker's value as "<us web>".
func parse(lines ...string) (sets []record.Set) {
	for _, line := range lines {
		var set record.Set
		line, owner, owned := strings.Cut(strings.TrimSuffix(line, ")"), " (")
		if owned {
			id, holder, _ := strings.Cut(owner, " ")
			set.Owner = record.Owner{ID: id, Holder: record.Object{Kind: "Service", Namespace: "shop", Name: holder}}
		}
		fields := strings.SplitN(line, " ", 3)
		set.Name, set.Type = record.Name(strings.TrimPrefix(fields[0]+"."+domain, "@.")), record.Type(fields[1])
		if len(fields) == 3 {
			set.TTL = 300
			for value := range strings.SplitSeq(fields[2], " | ") {
				if short, ok := strings.CutPrefix(value, "<"); ok {
					id, rest, _ := strings.Cut(strings.TrimSuffix(short, ">"), " ")
					value = fmt.Sprintf(`"heritage=external-dns,external-dns/owner=%s,external-dns/resource=service/shop/%s"`, id, rest)
				}
				set.Targets = record.SortTargets(append(set.Targets, must(record.ParseTarget(set.Type, value))))
			}
		}
		sets = append(sets, set)
	}
	return record.Sort(sets)
}

// fixture is a zone in memory, and a wrapper that has read it as the owner "us".
type fixture struct {
	t       *testing.T
	zone    *memory.Zone
	config  marker.Config
	backend backend.Backend
	shown   []record.Set
}

func newFixture(t *testing.T, config marker.Config, stored []record.Set) *fixture {
	config.Domain, config.OwnerID = domain, "us"
	f := &fixture{t: t, zone: memory.NewZone(domain), config: config}
	f.zone.Plant(stored...)
	f.backend, f.shown = f.open()
	return f
}

func (f *fixture) open() (backend.Backend, []record.Set) {
	f.t.Helper()
	b := marker.Wrap(f.zone.Open(plainServer()), f.config)
	contents, err := b.Read(f.t.Context(), "")
	if err != nil {
		f.t.Fatal(err)
	}
	return b, record.Sort(contents.Sets)
}

// publish makes the zone show these sets, in one Apply.
func (f *fixture) publish(sets []record.Set) error {
	old, next := record.ByName(f.shown), record.ByName(sets)
	var changes []record.Change
	for name := range record.ByName(slices.Concat(f.shown, sets)) {
		if change := (record.Change{Name: name, Old: old[name], New: next[name]}); !change.Empty() {
			changes = append(changes, change)
		}
	}
	slices.SortFunc(changes, func(a, b record.Change) int { return strings.Compare(string(a.Name), string(b.Name)) })
	err := f.backend.Apply(f.t.Context(), changes)
	if err == nil {
		f.shown = sets
	}
	return err
}

// mustPublish also checks that a restart would read the same.
func (f *fixture) mustPublish(sets []record.Set) {
	f.t.Helper()
	if err := f.publish(sets); err != nil {
		f.t.Fatal(err)
	}
	_, shown := f.open()
	f.expect("read again", sets, shown)
}

func (f *fixture) expect(what string, want, got []record.Set) {
	f.t.Helper()
	if !record.Equal(want, got) {
		type fields record.Set // without the methods, which would hide the owner
		f.t.Fatalf("%s (-want +got):\n%s", what, cmp.Diff(want, got, cmp.Transformer("Set", func(s record.Set) fields { return fields(s) }), cmp.Transformer("Settings", record.SettingsRef.Get)))
	}
}
