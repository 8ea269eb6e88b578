package store

import (
	"context"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// Cache lets the backends of one term of leadership read from the Mirror. Without it each zone
// would list its DNSRecords by label, for which the API server goes through those of all zones.
//
// The Mirror may lag, and a leader must read nothing older than its term or its own writes. So the
// first Read of the term lists the resource versions of all DNSRecords, once for all zones, and each
// backend then keeps its zone's up to date as it writes. A zone is read from the Mirror only if
// that has exactly those versions. It is safe for concurrent use.
type Cache struct {
	mirror *Mirror
	// listing is held while the list is made. Unlike a mutex, it can be given up on.
	listing chan struct{}
	listed  bool

	mu sync.Mutex
	// versions has those of each zone's names, by the zone's label.
	versions map[string][]string
	// borrowed has the zones whose versions a backend has taken, and may have outdated.
	borrowed sets.Set[record.ZoneKey]
}

// NewCache returns the Cache for a term that has begun. It does no I/O.
func (m *Mirror) NewCache() *Cache {
	return &Cache{mirror: m, listing: make(chan struct{}, 1), versions: map[string][]string{}, borrowed: sets.New[record.ZoneKey]()}
}

// borrow returns a zone's versions. They are not known if an earlier backend has not given them back.
func (c *Cache) borrow(ctx context.Context, zone record.ZoneKey) (versions []string, known bool, _ error) {
	if err := c.listOnce(ctx); err != nil {
		return nil, false, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	versions, known = c.versions[zoneLabel(zone)], !c.borrowed.Has(zone)
	delete(c.versions, zoneLabel(zone))
	c.borrowed.Insert(zone)
	return versions, known, nil
}

func (c *Cache) giveBack(zone record.ZoneKey, versions []string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.versions[zoneLabel(zone)] = versions
	c.borrowed.Delete(zone)
}

func (c *Cache) listOnce(ctx context.Context) error {
	select {
	case c.listing <- struct{}{}:
		defer func() { <-c.listing }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if c.listed {
		return nil
	}
	config, versions := c.mirror.config, map[string][]string{}
	heads := c.mirror.headNames()
	for token, more := "", true; more; more = token != "" {
		var page metav1.PartialObjectMetadataList
		page.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind("DNSRecordList"))
		if err := config.Client.List(ctx, &page, client.InNamespace(config.Namespace), client.Limit(pageSize), client.Continue(token)); err != nil {
			return err
		}
		for _, object := range page.Items {
			if label := object.Labels[v1alpha1.LabelZone]; !heads.Has(object.Name) {
				versions[label] = append(versions[label], object.ResourceVersion)
			}
		}
		token = page.Continue
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.versions, c.listed = versions, true
	return nil
}

// headNames returns the object names that the heads of the known zones have, or would have.
func (m *Mirror) headNames() sets.Set[string] {
	m.mu.Lock()
	defer m.mu.Unlock()
	names := sets.New[string]()
	for zone := range m.images {
		names.Insert(headName(zone))
	}
	for _, views := range m.views {
		for _, z := range views {
			names.Insert(headName(record.ZoneKey{Domain: z.Domain, View: z.View}))
		}
	}
	return names
}

// entriesAt returns a zone's entries if their resource versions are exactly these.
func (m *Mirror) entriesAt(zone record.ZoneKey, versions []string) (_ []entry, ok bool) {
	wanted, entries := sets.New(versions...), make([]entry, 0, len(versions))
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, e := range m.image(zone).entries {
		if !wanted.Has(e.version) {
			return nil, false
		}
		entries = append(entries, *e)
	}
	return entries, len(entries) == len(versions)
}
