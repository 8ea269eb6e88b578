package builtin

import (
	"maps"
	"reflect"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/zonesmith/zonesmith/internal/builtin/config"
	"github.com/zonesmith/zonesmith/internal/builtin/locator"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/nameserver"
	"github.com/zonesmith/zonesmith/internal/nameserver/authz"
	"github.com/zonesmith/zonesmith/internal/nameserver/transfer"
)

// servedZone is a built-in zone, parsed.
type servedZone struct {
	config.Zone
	// name is that of its DNSZone.
	name       string
	apex       nameserver.Zone
	access     authz.Zone
	recipients []transfer.Recipient
	// near is nil if the zone gives no near answers.
	near *locator.Zone
}

// servedZones are those that the name server answers for. It is safe for concurrent use.
type servedZones struct {
	mu       sync.RWMutex
	byDomain map[record.Name][]servedZone
	// byService has the zones whose glue refers to each Service.
	byService map[string]sets.Set[record.ZoneKey]
	// near has the domains with near answers, and nearTaken says that takeNear has returned them as they are.
	near      map[record.Name][]locator.Zone
	nearTaken bool
}

func newServedZones() *servedZones {
	return &servedZones{
		byDomain: map[record.Name][]servedZone{}, byService: map[string]sets.Set[record.ZoneKey]{}, near: map[record.Name][]locator.Zone{},
	}
}

// replace sets the zones of a domain, and returns those that it had.
func (s *servedZones) replace(domain record.Name, views []servedZone) (old []servedZone) {
	s.mu.Lock()
	defer s.mu.Unlock()
	old = s.byDomain[domain]
	if s.byDomain[domain] = views; len(views) == 0 {
		delete(s.byDomain, domain)
	}
	for _, z := range old {
		for _, service := range serviceNames(z.Spec) {
			if s.byService[service].Delete(z.ZoneKey); len(s.byService[service]) == 0 {
				delete(s.byService, service)
			}
		}
	}
	var near []locator.Zone
	for _, z := range views {
		for _, service := range serviceNames(z.Spec) {
			if s.byService[service] == nil {
				s.byService[service] = sets.New[record.ZoneKey]()
			}
			s.byService[service].Insert(z.ZoneKey)
		}
		if z.near != nil {
			near = append(near, *z.near)
		}
	}
	s.nearTaken = s.nearTaken && reflect.DeepEqual(s.near[domain], near)
	if s.near[domain] = near; len(near) == 0 {
		delete(s.near, domain)
	}
	return old
}

func (s *servedZones) get(key record.ZoneKey) (_ servedZone, ok bool) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	for _, z := range s.byDomain[key.Domain] {
		if z.ZoneKey == key {
			return z, true
		}
	}
	return servedZone{}, false
}

func (s *servedZones) all() []servedZone {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return slices.Concat(slices.Collect(maps.Values(s.byDomain))...)
}

// usersOf returns the zones whose glue refers to a Service, or with anyService to any.
func (s *servedZones) usersOf(service string) (keys []record.ZoneKey) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if service != anyService {
		return s.byService[service].UnsortedList()
	}
	for _, users := range s.byService {
		keys = slices.AppendSeq(keys, maps.Keys(users))
	}
	return keys
}

// takeNear returns the zones with near answers, at its first call and whenever they have changed.
func (s *servedZones) takeNear() (zones []locator.Zone, changed bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.nearTaken {
		return nil, false
	}
	s.nearTaken = true
	for _, domain := range slices.Sorted(maps.Keys(s.near)) {
		zones = append(zones, s.near[domain]...)
	}
	return zones, true
}
