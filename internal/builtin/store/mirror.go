package store

import (
	"slices"
	"sync"
	"time"

	"github.com/miekg/dns"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/nameserver"
	"github.com/zonesmith/zonesmith/internal/nameserver/transfer"
)

// Signal is a callback about one zone. It must not block or call the Mirror.
type Signal func(zone record.ZoneKey)

// MirrorConfig is what a Mirror works with.
type MirrorConfig struct {
	// Client must not read from a cache.
	Client client.Client
	// Namespace holds the DNSRecords.
	Namespace string
	Catalog   *nameserver.Catalog

	// Lost is called when a name changes in a way that a Backend never changes it: one
	// with records is deleted, or one is edited without a new serial.
	Lost Signal
	// Advanced is called when there is something new to transfer.
	Advanced Signal
	// ApexChanged is called when Apex has a new answer.
	ApexChanged Signal
	// Due is called when ReconcileHead may have work.
	Due Signal
}

// Mirror is a replica's copy of all built-in zones. It keeps a catalog equal to it,
// gives transfers from it, and writes the zones' heads. It is safe for concurrent use.
type Mirror struct {
	config MirrorConfig
	loaded chan struct{}
	// updating is held by the update that is being written, since two would only conflict.
	updating chan struct{}

	mu     sync.Mutex
	images map[record.ZoneKey]*image
	// views has the zones that are served, by domain.
	views map[record.Name][]nameserver.Zone
}

// NewMirror returns a mirror that is empty until Watch.
func NewMirror(config MirrorConfig) *Mirror {
	return &Mirror{
		config: config, loaded: make(chan struct{}), updating: make(chan struct{}, 1),
		images: map[record.ZoneKey]*image{}, views: map[record.Name][]nameserver.Zone{},
	}
}

// Loaded is closed once the catalog has every record.
func (m *Mirror) Loaded() <-chan struct{} { return m.loaded }

// SetViews says which zones of a domain are served, oldest first. One that has a head takes its
// SOA and NS records from there, so that they change together with the serial.
func (m *Mirror) SetViews(domain record.Name, views []nameserver.Zone) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.views[domain] = views; len(views) == 0 {
		delete(m.views, domain)
	}
	m.serveViews(domain)
}

func (m *Mirror) serveViews(domain record.Name) {
	zones := slices.Clone(m.views[domain])
	for i, zone := range zones {
		if z := m.images[record.ZoneKey{Domain: zone.Domain, View: zone.View}]; z != nil && z.head != nil {
			apex := z.head.apex
			zones[i].NameServers, zones[i].Mailbox, zones[i].Timers = apex.NameServers, apex.Mailbox, apex.Timers
		}
	}
	m.config.Catalog.SetViews(domain, zones)
}

// Apex returns what a zone's head says, or the zero Apex.
func (m *Mirror) Apex(zone record.ZoneKey) Apex {
	m.mu.Lock()
	defer m.mu.Unlock()
	if z := m.images[zone]; z != nil && z.head != nil {
		return z.head.apex
	}
	return Apex{}
}

// SOA returns the SOA that a zone answers with, or nil if it has no head.
func (m *Mirror) SOA(zone record.ZoneKey) *dns.SOA {
	m.mu.Lock()
	defer m.mu.Unlock()
	if z := m.images[zone]; z != nil && z.head != nil {
		return z.head.apex.SOA(wrap(z.serial))
	}
	return nil
}

// Changes returns a zone's changes since a serial. It fails if the journal does not reach
// that, and whenever Whole does.
func (m *Mirror) Changes(zone record.ZoneKey, since uint32) (_ transfer.Transfer, ok bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if z := m.images[zone]; z != nil && z.settled() {
		return z.journal.Since(since)
	}
	return transfer.Transfer{}, false
}

// Whole returns a zone. It fails while the zone is damaged or has no head.
func (m *Mirror) Whole(zone record.ZoneKey) (_ transfer.Transfer, ok bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if z := m.images[zone]; z != nil && z.settled() {
		return transfer.Whole(z.journal.SOA(), z.whole()), true
	}
	return transfer.Transfer{}, false
}

func (m *Mirror) image(zone record.ZoneKey) *image {
	if m.images[zone] == nil {
		m.images[zone] = newImage()
	}
	return m.images[zone]
}

// commit brings the catalog up to a zone's image. The serial moves last, so that
// whoever sees it sees all that it stands for.
func (m *Mirror) commit(zone record.ZoneKey, now time.Time) {
	z := m.images[zone]
	before := z.serial
	c := z.commit(now)
	if c.apexChanged {
		m.serveViews(zone.Domain)
	}
	if len(c.names) == 0 && z.serial != before {
		c.names = append(c.names, zone.Domain)
	}
	for i, name := range c.names {
		serial := before
		if i == len(c.names)-1 {
			serial = z.serial
		}
		m.config.Catalog.Put(zone, name, z.served(name), wrap(serial))
	}

	if c.advanced {
		m.config.Advanced(zone)
	}
	if c.apexChanged {
		m.config.ApexChanged(zone)
	}
	if z.head != nil || !z.damagedAt.IsZero() {
		m.config.Due(zone)
	}
}
