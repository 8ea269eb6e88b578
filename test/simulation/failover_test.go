package simulation

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/backend/marker"
	"github.com/zonesmith/zonesmith/internal/backend/memory"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/core/source"
	"github.com/zonesmith/zonesmith/internal/engine"
)

const (
	pooledName record.Name = "web.example.com"
	beat                   = 30 * time.Second
)

// failover is a history of three clusters that pool a name, each with two members. Their workloads
// fail, their leaders crash, and their links to the zone break, wholly or for writes alone.
type failover struct {
	*rand.Rand
	zone  *memory.Zone
	sites []*site
	// earlierRelease has the last cluster's shares carry no rank, as those of a release without health do.
	earlierRelease bool

	// mu keeps the publishers' calls, and the check after each, apart.
	mu     sync.Mutex
	breach error
}

type site struct {
	ownerID  string
	unready  [2]bool
	priority [2]uint16
	// cut and readOnly are the state of its link.
	cut, readOnly atomic.Bool
	engine        *engine.Engine
	// stop is nil while its leader is down.
	stop func()
}

func (s *site) address(member int) string { return fmt.Sprintf("192.0.2.%s%d", s.ownerID, member) }

// siteLink is a site's way to the zone.
type siteLink struct {
	*memory.Backend
	history *failover
	site    *site
}

func (l siteLink) Read(ctx context.Context, since backend.Version) (backend.Contents, error) {
	if l.site.cut.Load() {
		return backend.Contents{}, backend.ErrUnreachable
	}
	return l.Backend.Read(ctx, since)
}

func (l siteLink) Lookup(ctx context.Context, name record.Name, typ record.Type) (record.Set, error) {
	if l.site.cut.Load() {
		return record.Set{}, backend.ErrUnreachable
	}
	return l.Backend.Lookup(ctx, name, typ)
}

func (l siteLink) Apply(ctx context.Context, changes []record.Change) error {
	if l.site.cut.Load() || l.site.readOnly.Load() {
		return backend.ErrUnreachable
	}
	h := l.history
	h.mu.Lock()
	defer h.mu.Unlock()
	answered, shares := h.answer(), len(h.values("_zs-share."+pooledName, record.TXT))
	err := l.Backend.Apply(ctx, changes)
	if len(answered) > 0 && len(h.answer()) == 0 || len(h.values("_zs-share."+pooledName, record.TXT)) < shares {
		h.breach = cmp.Or(h.breach, fmt.Errorf("a write of %s took the answer or a share away: %v", l.site.ownerID, changes))
	}
	return err
}

func (h *failover) answer() []string { return h.values(pooledName, record.A) }

func (h *failover) values(name record.Name, typ record.Type) []string {
	for _, set := range h.zone.Sets() {
		if set.Name == name && set.Type == typ {
			return set.Values()
		}
	}
	return nil
}

func (h *failover) unranked(s *site) bool { return h.earlierRelease && s == h.sites[len(h.sites)-1] }

func (h *failover) start(t *testing.T, s *site) {
	object := &v1alpha1.DNSZone{
		Spec:   v1alpha1.DNSZoneSpec{Domain: string(parentDomain), Allow: []v1alpha1.AllowRule{{Namespaces: []string{"shop"}}}},
		Status: v1alpha1.DNSZoneStatus{Names: 1},
	}
	if !h.unranked(s) {
		object.Spec.Failover = &v1alpha1.Failover{Heartbeat: &metav1.Duration{Duration: beat}}
	}
	traits := memory.Traits()
	traits.Owners = false
	s.engine, s.stop = runLeader(t, object, s.ownerID, marker.Wrap(siteLink{h.zone.Open(traits), h, s}, marker.Config{Domain: parentDomain, OwnerID: s.ownerID}),
		func(e *engine.Engine) { h.claim(e, s) })
}

func (h *failover) claim(e *engine.Engine, s *site) {
	e.Update(func(tx engine.Tx) {
		for member := range s.unready {
			r := claim.Request{Name: pooledName, Sets: []record.Set{target{record.A, s.address(member)}.set(pooledName)}}
			c := claim.Claim{Object: record.Object{Kind: "Service", Namespace: "shop", Name: fmt.Sprint("web-", member)}, Shared: true}
			if !h.unranked(s) {
				c.Steering = &claim.Steering{Check: claim.CheckEndpoints, Priority: s.priority[member], Weight: 1}
			}
			if s.unready[member] && !h.unranked(s) {
				r.Unready = &claim.Unready{All: "it is not ready"}
			}
			c.Requests = []claim.Request{r}
			tx.SetClaims(source.Update{Claim: c, Explained: true})
		}
	})
}

func (h *failover) anyStep(t *testing.T) {
	s := h.sites[h.IntN(len(h.sites))]
	switch n := h.IntN(10); {
	case n < 3:
		s.unready[n%2] = !s.unready[n%2]
	case n < 4:
		s.priority[h.IntN(2)] = uint16(h.IntN(3))
	case n < 5:
		s.cut.Store(!s.cut.Load())
	case n < 6:
		s.readOnly.Store(!s.readOnly.Load())
	case n < 8 && s.stop != nil:
		s.stop()
		s.stop = nil
	case s.stop == nil:
		h.start(t, s)
	}
	if s.stop != nil {
		h.claim(s.engine, s)
	}
	<-time.After(time.Duration(h.Int64N(int64(3 * beat))))
	synctest.Wait()
}

// wanted returns the answer that the live clusters' healthy members make, or nil if they have none.
func (h *failover) wanted() (addresses []string) {
	best := uint16(math.MaxUint16)
	for _, s := range h.sites {
		for member, priority := range s.priority {
			if s.stop == nil || s.cut.Load() || s.readOnly.Load() || s.unready[member] || priority > best {
				continue
			}
			if priority < best {
				best, addresses = priority, nil
			}
			addresses = append(addresses, s.address(member))
		}
	}
	return addresses
}

// settle lets a resync pass, and checks that the answer is right and that nobody writes to the name any more.
func (h *failover) settle() error {
	<-time.After(resync + 5*beat)
	synctest.Wait()
	before := h.values("_zs-share."+pooledName, record.TXT)
	for range 8 {
		<-time.After(beat / 2)
		synctest.Wait()
		got, want := h.answer(), h.wanted()
		if last := h.sites[len(h.sites)-1]; h.earlierRelease && (!slices.Contains(got, last.address(0)) || len(got) < len(h.sites)+1) {
			return fmt.Errorf("%w: beside an earlier release the answer is %v, and lacks a cluster", errUnrest, got)
		}
		if !h.earlierRelease && want != nil && !slices.Equal(got, want) || len(got) == 0 {
			return fmt.Errorf("%w: the answer is %v, want %v", errUnrest, got, want)
		}
		if after := h.values("_zs-share."+pooledName, record.TXT); !slices.Equal(before, after) {
			return fmt.Errorf("%w: the shares went from %v to %v", errUnrest, before, after)
		}
	}
	return nil
}

func (h *failover) run(t *testing.T) error {
	for _, ownerID := range []string{"1", "2", "3"} {
		h.sites = append(h.sites, &site{ownerID: ownerID})
	}
	defer func() {
		for _, s := range h.sites {
			if s.stop != nil {
				s.stop()
			}
		}
	}()
	for _, s := range h.sites {
		h.start(t, s)
		synctest.Wait()
	}
	for range 3 {
		for range 8 {
			h.anyStep(t)
		}
		if err := h.settle(); err != nil {
			return err
		}
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.breach
}

// The publishers of a history run side by side, so a seed fixes its steps but not the order of their writes.
func TestANameWithALiveHolderAlwaysAnswers(t *testing.T) {
	for seed := *first; seed < *first+*histories/10; seed++ {
		synctest.Test(t, func(t *testing.T) {
			h := &failover{Rand: rand.New(rand.NewPCG(seed, 0)), zone: memory.NewZone(parentDomain), earlierRelease: seed%5 == 0}
			if breach := h.run(t); breach != nil {
				t.Fatalf("seed %d: %v", seed, breach)
			}
		})
	}
}
