package zoneset

import (
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/policy"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// Index keeps DNSZones by domain, and notes which domains a change affects. Only zones of one
// domain can invalidate each other, so an edit never calls for a look at any other zone.
// It is safe for concurrent use.
type Index struct {
	secretNames func(*v1alpha1.DNSZone) []string

	mu    sync.Mutex
	zones map[string]*v1alpha1.DNSZone
	// byDomain and bySecret have the names of DNSZones. Those with a malformed domain are under "".
	byDomain map[record.Name]sets.Set[string]
	bySecret map[string]sets.Set[string]
	changed  sets.Set[record.Name]
}

// NewIndex returns an empty index. A change to one of a zone's secretNames counts as a change to the zone.
func NewIndex(secretNames func(*v1alpha1.DNSZone) []string) *Index {
	return &Index{
		secretNames: secretNames, zones: map[string]*v1alpha1.DNSZone{}, changed: sets.New[record.Name](),
		byDomain: map[record.Name]sets.Set[string]{}, bySecret: map[string]sets.Set[string]{},
	}
}

// Set stores the DNSZone of a name, or with nil removes it. It reports whether that is an edit.
// The index never modifies the object, and neither may the caller.
func (x *Index) Set(name string, zone *v1alpha1.DNSZone) (edited bool) {
	x.mu.Lock()
	defer x.mu.Unlock()
	old := x.zones[name]
	if x.zones[name] = zone; zone == nil {
		delete(x.zones, name)
	}
	if !Edited(old, zone) {
		return false
	}
	if old != nil {
		x.changed.Insert(domainOf(old))
		unlink(x.byDomain, domainOf(old), name)
		for _, secret := range x.secretNames(old) {
			unlink(x.bySecret, secret, name)
		}
	}
	if zone != nil {
		x.changed.Insert(domainOf(zone))
		link(x.byDomain, domainOf(zone), name)
		for _, secret := range x.secretNames(zone) {
			link(x.bySecret, secret, name)
		}
	}
	return true
}

// SecretChanged notes the zones that refer to a Secret, and reports whether there are any.
func (x *Index) SecretChanged(name string) (used bool) {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.noteUsers(name)
	return len(x.bySecret[name]) > 0
}

// AllSecretsChanged notes the zones that refer to any Secret.
func (x *Index) AllSecretsChanged() {
	x.mu.Lock()
	defer x.mu.Unlock()
	for secret := range x.bySecret {
		x.noteUsers(secret)
	}
}

// UsesSecrets reports whether any zone refers to a Secret.
func (x *Index) UsesSecrets() bool {
	x.mu.Lock()
	defer x.mu.Unlock()
	return len(x.bySecret) > 0
}

func (x *Index) noteUsers(secret string) {
	for name := range x.bySecret[secret] {
		x.changed.Insert(domainOf(x.zones[name]))
	}
}

// TakeChanged returns the domains that have changed since the last call, and copies of all the
// DNSZones that those domains have now. A domain may have none left.
func (x *Index) TakeChanged() (domains []record.Name, zones []v1alpha1.DNSZone) {
	x.mu.Lock()
	defer x.mu.Unlock()
	domains, x.changed = x.changed.UnsortedList(), sets.New[record.Name]()
	slices.Sort(domains)
	for _, domain := range domains {
		for name := range x.byDomain[domain] {
			zones = append(zones, *x.zones[name].DeepCopy())
		}
	}
	return domains, zones
}

func domainOf(zone *v1alpha1.DNSZone) record.Name {
	parsed, _ := policy.Parse(zone, "") // Rank reports the error.
	return parsed.Domain
}

func link[K comparable](index map[K]sets.Set[string], key K, name string) {
	if index[key] == nil {
		index[key] = sets.New[string]()
	}
	index[key].Insert(name)
}

func unlink[K comparable](index map[K]sets.Set[string], key K, name string) {
	if index[key].Delete(name); len(index[key]) == 0 {
		delete(index, key)
	}
}
