package record

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unique"
)

// Settings are what some providers keep beside a set's records. The zero value
// asks for nothing; a backend's Normalize clears what it does not store.
type Settings struct {
	Routing Routing
	// Weights have two groups or more, if they have any.
	Weights Weights
	// AliasMode qualifies a host name that is asked for. No backend stores it.
	AliasMode AliasMode
	// AliasZone is the provider's ID for the zone that an alias points into.
	AliasZone string
	// EvaluateTargetHealth makes an alias follow its target's health.
	EvaluateTargetHealth Toggle
	// Proxied sends traffic through the provider's proxy.
	Proxied Toggle
	// Unmodelled marks a stored set that has something which no other field tells,
	// such as a disabled record. It then equals no set that is asked for. A TXT set
	// keeps the mark while a marker in it is edited, so that its other records can be
	// left as they are.
	Unmodelled bool

	// Marker says that a TXT set has only markers. It is for a backend that spells those
	// differently from other text. No backend stores it.
	Marker bool

	// Comment, Tags, CustomHostnames and RegionKey are Cloudflare's. A tag reads
	// "name:value".
	Comment               string
	Tags, CustomHostnames List
	RegionKey             string
	// Metadata are the tags of a record set in Azure.
	Metadata Pairs
	// Properties are for a webhook provider, under the names that ExternalDNS gives
	// them, such as "webhook/weight".
	Properties Pairs
}

// SettingsRef is an interned Settings, the size of a pointer. Most sets have none, and a large zone
// has several copies of each. Equal settings have equal refs, and the zero ref stands
// for the zero Settings.
type SettingsRef struct{ handle unique.Handle[Settings] }

// Ref returns what a set holds of its settings.
func (s Settings) Ref() SettingsRef {
	if s == (Settings{}) {
		return SettingsRef{}
	}
	return SettingsRef{unique.Make(s)}
}

// Get returns a copy of the settings.
func (r SettingsRef) Get() Settings {
	if r == (SettingsRef{}) {
		return Settings{}
	}
	return r.handle.Value()
}

// WithRouting returns the same settings but for their routing.
func (r SettingsRef) WithRouting(routing Routing) SettingsRef {
	s := r.Get()
	s.Routing = routing
	return s.Ref()
}

// Routing says how a provider chooses between sets of one name and type.
type Routing struct {
	Policy RoutingPolicy
	Weight int64
	// Region belongs to latency routing, or is the location of a geoproximity set.
	Region string
	// LocalZoneGroup and Coordinates, as "latitude,longitude", are the other ways to locate
	// a geoproximity set, and Bias widens or narrows its reach.
	LocalZoneGroup, Coordinates string
	Bias                        int8
	// Primary belongs to failover routing.
	Primary bool
	// Continent, Country and Subdivision belong to geolocation routing.
	Continent, Country, Subdivision string
	HealthCheckID                   string
}

// Clients returns the region, location or failover role that the routing is for. A name has one set
// for each. It reports false for the policies that allow any number of like sets.
func (r Routing) Clients() (_ Routing, exclusive bool) {
	r.HealthCheckID = ""
	return r, r.Policy == Latency || r.Policy == Failover || r.Policy == Geolocation
}

// SameClients reports whether two routings are for the same clients, so that a name can have only one of them.
func (r Routing) SameClients(o Routing) bool {
	ours, exclusive := r.Clients()
	theirs, _ := o.Clients()
	return exclusive && ours == theirs
}

// ParseCoordinates reads "latitude,longitude", and spells each to two decimal
// places, which is all that Route 53 keeps.
func ParseCoordinates(text string) (string, error) {
	first, second, _ := strings.Cut(text, ",")
	latitude, err1 := strconv.ParseFloat(strings.TrimSpace(first), 64)
	longitude, err2 := strconv.ParseFloat(strings.TrimSpace(second), 64)
	if onEarth := math.Abs(latitude) <= 90 && math.Abs(longitude) <= 180; err1 != nil || err2 != nil || !onEarth {
		return "", errors.New("give a latitude from -90 to 90 and a longitude from -180 to 180, as in 49.22,-74.01")
	}
	return strings.ReplaceAll(fmt.Sprintf("%.2f,%.2f", latitude, longitude), "-0.00", "0.00"), nil
}

// RoutingPolicy is a way of choosing between sets; empty means none.
type RoutingPolicy string

// The routing policies.
const (
	Weighted     RoutingPolicy = "Weighted"
	Latency      RoutingPolicy = "Latency"
	Failover     RoutingPolicy = "Failover"
	Geolocation  RoutingPolicy = "Geolocation"
	Geoproximity RoutingPolicy = "Geoproximity"
	MultiValue   RoutingPolicy = "MultiValue"
)

// AliasMode is what the alias annotation or property can say beyond "true".
type AliasMode string

// The modes. With the empty one, an alias answers for both families.
const (
	// AliasNever keeps a CNAME where the backend would prefer an alias.
	AliasNever AliasMode = "false"
	// AliasA and AliasAAAA give an alias one family, where the backend can tell them apart.
	AliasA    AliasMode = "A"
	AliasAAAA AliasMode = "AAAA"
)

// Toggle is a setting that is on, off, or left to the backend.
type Toggle uint8

// The states of a Toggle.
const (
	Unset Toggle = iota
	On
	Off
)
