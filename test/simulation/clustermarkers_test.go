package simulation

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/backend/clustermarker"
	"github.com/zonesmith/zonesmith/internal/backend/clustermarker/clustermarkertest"
	"github.com/zonesmith/zonesmith/internal/backend/memory"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/core/source"
	"github.com/zonesmith/zonesmith/internal/engine"
)

// splitWrites is a history of a zone whose markers are in the cluster. Each change is then several
// writes, and the leader can crash before or after any of them, while others go on editing the zone.
type splitWrites struct {
	*rand.Rand
	zone    *memory.Zone
	markers clustermarkertest.Store
	// blind has each marker vouch for whatever the zone has, as one without values would.
	blind bool

	wanted, foreign map[record.Name]record.Set
	addresses       int

	engine *engine.Engine
	stop   func()
	// writesLeft is how many more writes of either kind take effect before the leader loses all connections.
	writesLeft int
}

// keptName is always wanted, since the brake holds any sweep that would empty the zone.
const keptName record.Name = "kept.example.com"

var splitNames = []record.Name{"a.example.com", "b.example.com", "c.example.com"}

func (s *splitWrites) List(ctx context.Context) ([]clustermarker.Markers, error) {
	all, err := s.markers.List(ctx)
	for _, set := range s.zone.Sets() {
		for _, markers := range all {
			if i := slices.IndexFunc(markers.Sets, func(m clustermarker.Marker) bool { return m.Key == set.Key() }); s.blind && i >= 0 {
				markers.Sets[i].Values = set.Values()
			}
		}
	}
	return all, err
}

func (s *splitWrites) Put(ctx context.Context, markers clustermarker.Markers) (version string, err error) {
	err = s.write(func() error {
		version, err = s.markers.Put(ctx, markers)
		return err
	})
	return version, err
}

// write loses the answer to the last write that takes effect.
func (s *splitWrites) write(do func() error) error {
	if s.writesLeft--; s.writesLeft < 0 {
		return errTimeout
	}
	if err := do(); s.writesLeft > 0 {
		return err
	}
	return errTimeout
}

func (s *splitWrites) start(t *testing.T, writes int) {
	object := &v1alpha1.DNSZone{
		Spec:   v1alpha1.DNSZoneSpec{Domain: string(parentDomain), Allow: []v1alpha1.AllowRule{{Namespaces: []string{"shop"}}}},
		Status: v1alpha1.DNSZoneStatus{Names: 1},
	}
	traits := memory.Traits()
	traits.Owners, s.writesLeft = false, writes
	s.engine, s.stop = runLeader(t, object, "east", clustermarker.Wrap(s.zone.Open(traits), s, "east"), func(e *engine.Engine) {
		s.engine = e
		for _, name := range append(splitNames, keptName) {
			s.claim(name)
		}
	})
}

func (s *splitWrites) claim(name record.Name) {
	c := claim.Claim{Object: record.Object{Kind: "Service", Namespace: "shop", Name: string(name)}}
	if set, wanted := s.wanted[name]; wanted {
		c.Requests = []claim.Request{{Name: name, Sets: []record.Set{set}}}
	}
	s.engine.Update(func(tx engine.Tx) { tx.SetClaims(source.Update{Claim: c, Explained: true}) })
}

func (s *splitWrites) newSet(name record.Name) record.Set {
	s.addresses++
	set := target{record.A, fmt.Sprint(usualRange, s.addresses)}.set(name)
	if s.IntN(4) == 0 {
		set = target{record.CNAME, fmt.Sprintf("lb%d.example.net.", s.addresses)}.set(name)
	}
	set.TTL = 300
	return set
}

func (s *splitWrites) anyStep(t *testing.T) {
	name := splitNames[s.IntN(len(splitNames))]
	theirs, taken := s.foreign[name]
	switch n := s.IntN(10); {
	case n < 3:
		s.wanted[name] = s.newSet(name)
		s.claim(name)
	case n < 5:
		delete(s.wanted, name)
		s.claim(name)
	case n < 8:
		s.stop()
		s.start(t, s.IntN(5))
	case taken:
		delete(s.foreign, name)
		s.zone.Remove(name, theirs.Type)
	case !slices.ContainsFunc(s.zone.Sets(), func(set record.Set) bool { return set.Name == name }):
		s.foreign[name] = s.newSet(name)
		s.zone.Plant(s.foreign[name])
	}
	synctest.Wait()
}

// run returns the first breach of the promise.
func (s *splitWrites) run(t *testing.T) error {
	s.wanted[keptName] = s.newSet(keptName)
	s.zone.Intercept(func(_ context.Context, call memory.Call) error {
		if call.IsRead() {
			return call.Proceed()
		}
		return s.write(call.Proceed)
	})
	s.start(t, s.IntN(5))
	defer func() { s.stop() }()
	for range 40 {
		s.anyStep(t)
		for _, set := range s.foreign {
			if !slices.ContainsFunc(s.zone.Sets(), set.Equal) {
				return fmt.Errorf("%w: %v", errTrespass, set)
			}
		}
	}
	s.stop()
	s.start(t, math.MaxInt)
	<-time.After(3 * resync)
	synctest.Wait()
	maps.Copy(s.wanted, s.foreign)
	if want := record.Sort(slices.Collect(maps.Values(s.wanted))); !record.Equal(want, s.zone.Sets()) {
		return fmt.Errorf("%w: it has %v, want %v", errUnrest, s.zone.Sets(), want)
	}
	left, err := s.markers.List(t.Context())
	for _, markers := range left {
		if !s.wanted[markers.Name].Live() {
			return fmt.Errorf("%w: %v is left over", errUnrest, markers)
		}
	}
	return err
}

func playSplitWrites(t *testing.T, seed uint64, blind bool) (breach error) {
	synctest.Test(t, func(t *testing.T) {
		s := &splitWrites{
			Rand: rand.New(rand.NewPCG(seed, 0)), zone: memory.NewZone(parentDomain), blind: blind,
			wanted: map[record.Name]record.Set{}, foreign: map[record.Name]record.Set{},
		}
		breach = s.run(t)
	})
	return breach
}

func TestHistoriesWithMarkersInTheCluster(t *testing.T) {
	for seed := *first; seed < *first+*histories/2; seed++ {
		if breach := playSplitWrites(t, seed, false); breach != nil {
			t.Fatalf("seed %d: %v", seed, breach)
		}
	}
}

func TestAMarkerWithoutValuesTakesAStrangersRecord(t *testing.T) {
	for seed := range uint64(500) {
		if errors.Is(playSplitWrites(t, seed, true), errTrespass) {
			return
		}
	}
	t.Errorf("no history ended in %q", errTrespass)
}
