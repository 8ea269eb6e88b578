// Package nsxgrant works out, from nsx-operator's kinds, which NSX zones each
// namespace is granted. It is pure, and not safe for concurrent use.
//
// A grant is a fact about a namespace, like its labels, and no zone lists its
// grantees. So a namespace or a configuration that comes or goes has only its own
// names judged again.
package nsxgrant

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/zonesmith/zonesmith/internal/core/policy"
)

const (
	// annotationBinding, on a namespace, names its configuration.
	annotationBinding = "nsx.vmware.com/vpc_network_config"
	// annotationDefault, on a configuration, makes it that of the other namespaces.
	annotationDefault = "nsx.vmware.com/default"
)

// Config is what matters of a VPCNetworkConfiguration.
type Config struct {
	Name    string
	Default bool
	// ZonePaths are sorted and distinct.
	ZonePaths []string
	// Unreadable says that spec.dnsZones is not a list of strings, which a lax CRD lets by.
	Unreadable bool
}

// ParseConfig reads a VPCNetworkConfiguration.
func ParseConfig(obj *unstructured.Unstructured) Config {
	value, _, specErr := unstructured.NestedFieldNoCopy(obj.Object, "spec", "dnsZones")
	paths, _, listErr := unstructured.NestedStringSlice(obj.Object, "spec", "dnsZones")
	unreadable := specErr != nil || value != nil && listErr != nil
	// Like nsx-operator, read an invalid boolean as false.
	isDefault, _ := strconv.ParseBool(obj.GetAnnotations()[annotationDefault])
	return Config{Name: obj.GetName(), Default: isDefault, ZonePaths: sets.List(sets.New(paths...)), Unreadable: unreadable}
}

// binding says which configuration a namespace uses. The zero value means the default one.
type binding struct {
	named bool
	name  string
}

// Table joins namespaces, configurations and zones. The methods that change it
// return the namespaces whose grants may have changed.
type Table struct {
	// listed says that every configuration has been set.
	listed   bool
	configs  map[string]Config
	defaults sets.Set[string]
	// listers has the names of configurations by zone path, and faults why a zone is unread.
	listers index[string]
	faults  map[string]string

	namespaces map[string]member
	bound      index[binding]
}

type member struct {
	binding
	labels map[string]string
}

// index has no empty sets.
type index[K comparable] map[K]sets.Set[string]

func (i index[K]) add(key K, name string) {
	if i[key] == nil {
		i[key] = sets.New[string]()
	}
	i[key].Insert(name)
}

func (i index[K]) remove(key K, name string) {
	if i[key].Delete(name).Len() == 0 {
		delete(i, key)
	}
}

// NewTable returns a table in which every grant is unknown.
func NewTable() *Table {
	return &Table{
		configs: map[string]Config{}, defaults: sets.New[string](), listers: index[string]{}, faults: map[string]string{},
		namespaces: map[string]member{}, bound: index[binding]{},
	}
}

// SetNamespace adds or changes a namespace, and returns it with its grant.
func (t *Table) SetNamespace(ns *corev1.Namespace) policy.Namespace {
	t.RemoveNamespace(ns.Name)
	m := member{labels: ns.Labels}
	m.name, m.named = ns.Annotations[annotationBinding]
	t.namespaces[ns.Name] = m
	t.bound.add(m.binding, ns.Name)
	return policy.Namespace{Name: ns.Name, Labels: m.labels, External: t.grant(m.binding)}
}

// RemoveNamespace forgets a namespace.
func (t *Table) RemoveNamespace(name string) {
	t.bound.remove(t.namespaces[name].binding, name)
	delete(t.namespaces, name)
}

// SetConfig adds or changes a configuration.
func (t *Table) SetConfig(c Config) []policy.Namespace {
	if c.Unreadable {
		// Its zones stay in use, and so keep their DNSZones.
		c.ZonePaths = t.configs[c.Name].ZonePaths
	}
	wasDefault := t.drop(c.Name)
	t.configs[c.Name] = c
	if c.Default {
		t.defaults.Insert(c.Name)
	}
	for _, path := range c.ZonePaths {
		t.listers.add(path, c.Name)
	}
	return t.usersOf(c.Name, wasDefault || c.Default)
}

// RemoveConfig makes the grants of a configuration's namespaces unknown.
func (t *Table) RemoveConfig(name string) []policy.Namespace { return t.usersOf(name, t.drop(name)) }

func (t *Table) drop(name string) (wasDefault bool) {
	c := t.configs[name]
	for _, path := range c.ZonePaths {
		t.listers.remove(path, name)
	}
	delete(t.configs, name)
	t.defaults.Delete(name)
	return c.Default
}

// SetListed says that every configuration has been set.
func (t *Table) SetListed() (changed []policy.Namespace) {
	t.listed = true
	for b := range t.bound {
		changed = append(changed, t.members(b)...)
	}
	return changed
}

// SetFault says why a zone cannot be read, in words that its grantees may see. The
// empty fault says that it can. It reports whether the fault has changed.
func (t *Table) SetFault(zonePath, fault string) (changed []policy.Namespace, faultChanged bool) {
	if t.faults[zonePath] == fault {
		return nil, false
	}
	if t.faults[zonePath] = fault; fault == "" {
		delete(t.faults, zonePath)
	}
	for name := range t.listers[zonePath] {
		changed = append(changed, t.usersOf(name, t.configs[name].Default)...)
	}
	return changed, true
}

// ZonePaths returns the zones that some configuration lists.
func (t *Table) ZonePaths() []string { return slices.Sorted(maps.Keys(t.listers)) }

// Listers returns the configurations that list a zone, and whether that is all of them.
func (t *Table) Listers(zonePath string) (names []string, complete bool) {
	return sets.List(t.listers[zonePath]), t.listed
}

func (t *Table) usersOf(config string, byDefault bool) []policy.Namespace {
	users := t.members(binding{named: true, name: config})
	if byDefault {
		users = append(users, t.members(binding{})...)
	}
	return users
}

func (t *Table) members(b binding) (members []policy.Namespace) {
	grant := t.grant(b)
	for _, name := range sets.List(t.bound[b]) {
		members = append(members, policy.Namespace{Name: name, Labels: t.namespaces[name].labels, External: grant})
	}
	return members
}

func (t *Table) grant(b binding) policy.ExternalGrant {
	switch {
	case !t.listed:
		return policy.ExternalGrant{Fault: "Zonesmith has not been able to list the VPCNetworkConfigurations"}
	case !b.named && len(t.defaults) == 0:
		return policy.ExternalGrant{Fault: "the namespace names no VPCNetworkConfiguration, and none is the default"}
	case !b.named:
		b.name = sets.List(t.defaults)[0]
	}
	c, found := t.configs[b.name]
	if !found {
		return policy.ExternalGrant{Fault: fmt.Sprintf("the namespace's VPCNetworkConfiguration %.253q does not exist", b.name)}
	}
	if c.Unreadable {
		return policy.ExternalGrant{Fault: fmt.Sprintf("spec.dnsZones of the namespace's VPCNetworkConfiguration %.253q is not a list of strings", b.name)}
	}
	var faults []string
	for _, path := range c.ZonePaths {
		if fault := t.faults[path]; fault != "" {
			faults = append(faults, fmt.Sprintf("the granted NSX zone %.200q cannot be read (%s)", path, fault))
		}
	}
	const most = 3
	return policy.ExternalGrant{Known: true, Zones: c.ZonePaths, Fault: strings.Join(faults[:min(len(faults), most)], ", ")}
}
