package zones

import (
	"maps"
	"slices"
	"sync"

	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/publisher"
)

// runTable has the run of every DNSZone. It is safe for concurrent use.
type runTable struct {
	mu       sync.RWMutex
	byName   map[string]*zoneRun
	byDomain map[record.Name][]*zoneRun
}

func newRunTable() *runTable {
	return &runTable{byName: map[string]*zoneRun{}, byDomain: map[record.Name][]*zoneRun{}}
}

// replace puts runs in the place of all those of the domains.
func (t *runTable) replace(domains []record.Name, runs map[string]zoneRun) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, domain := range domains {
		for _, run := range t.byDomain[domain] {
			delete(t.byName, run.Name)
		}
		delete(t.byDomain, domain)
	}
	for name, run := range runs {
		t.byName[name], t.byDomain[run.Domain] = &run, append(t.byDomain[run.Domain], &run)
	}
}

// get returns nil for an unknown zone. Like those of all, the run must not be modified.
func (t *runTable) get(name string) *zoneRun {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return t.byName[name]
}

func (t *runTable) all() []*zoneRun {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return slices.Collect(maps.Values(t.byName))
}

// publisher returns nil for a zone that has none.
func (t *runTable) publisher(name string) *publisher.Publisher {
	if run := t.get(name); run != nil {
		return run.publisher
	}
	return nil
}

// inDomains returns copies of the runs of the domains, by name.
func (t *runTable) inDomains(domains ...record.Name) map[string]zoneRun {
	t.mu.RLock()
	defer t.mu.RUnlock()
	runs := map[string]zoneRun{}
	for _, domain := range domains {
		for _, run := range t.byDomain[domain] {
			runs[run.Name] = *run
		}
	}
	return runs
}
