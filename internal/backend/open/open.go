// Package open makes the backend that a DNSZone describes. It is the one place
// that knows every kind of backend.
package open

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/backend/clustermarker"
	"github.com/zonesmith/zonesmith/internal/backend/marker"
	"github.com/zonesmith/zonesmith/internal/backend/nsx"
	"github.com/zonesmith/zonesmith/internal/builtin/store"
	"github.com/zonesmith/zonesmith/internal/core/policy"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// Inputs are all that a backend is made from, except the cluster. While they stay deeply
// equal, the backend need not be opened again.
type Inputs struct {
	Domain  record.Name
	View    string
	OwnerID string
	Backend v1alpha1.Backend
	Markers v1alpha1.Markers
	// Privileges are those that the zone consents to.
	Privileges []record.Privilege
	// Secrets should have those of SecretNames that exist.
	Secrets Secrets
}

// Cluster is where built-in zones are stored, and the markers of some others.
type Cluster struct {
	// Client must not read from a cache.
	Client    client.Client
	Namespace string
	// Cache and WriteLimit are nil except in the leader.
	Cache      *store.Cache
	WriteLimit *store.WriteLimit
}

// InputsOf returns a zone's inputs, as yet without Secrets.
func InputsOf(spec v1alpha1.DNSZoneSpec, zone policy.Zone) Inputs {
	return Inputs{
		Domain:     zone.Domain,
		View:       zone.View,
		OwnerID:    zone.OwnerID,
		Privileges: zone.Privileges,
		Backend:    ptr.Deref(spec.Backend, v1alpha1.Backend{Builtin: &v1alpha1.BuiltinBackend{}}),
		Markers:    ptr.Deref(spec.Markers, v1alpha1.Markers{}),
	}
}

// kind is one member of a DNSZone's backend.
type kind interface {
	// secretNames lists the Secrets that open reads.
	secretNames() []string
	// places names where the records are kept, as Places describes.
	places() []string
	// traits returns what the opened backend can do. It reads no Secret, so the
	// Account may differ from the opened backend's.
	traits(Inputs) backend.Traits
	open(Inputs, Cluster) (backend.Backend, error)
}

func (in Inputs) kind() kind {
	switch spec := in.Backend; {
	case spec.Builtin != nil:
		return builtinKind{}
	case spec.RFC2136 != nil:
		return rfc2136Kind{spec.RFC2136}
	case spec.NSX != nil:
		return nsxKind{spec.NSX}
	case spec.Cloudflare != nil:
		return cloudflareKind{spec.Cloudflare}
	case spec.Google != nil:
		return googleKind{spec.Google}
	case spec.Azure != nil:
		return azureKind{spec.Azure}
	case spec.Webhook != nil:
		return webhookKind{spec.Webhook}
	case spec.Route53 != nil:
		return route53Kind{spec.Route53}
	case spec.PowerDNS != nil:
		return powerDNSKind{spec.PowerDNS}
	}
	return unknownKind{}
}

// SecretNames lists the Secrets that the zone refers to.
func (in Inputs) SecretNames() []string {
	return append(in.kind().secretNames(), namesOf(in.Markers.EncryptionKeyRef)...)
}

// Places says where a zone's domain is kept, in words that follow "in". Two zones
// of one domain that share a place would undo each other's work.
func Places(spec v1alpha1.DNSZoneSpec, zone policy.Zone) []string {
	return append([]string{"the view " + zone.View}, InputsOf(spec, zone).kind().places()...)
}

// Backend returns a backend that stores owners, in markers if it must. It does no
// I/O. [Reason] classifies its errors.
func Backend(in Inputs, cluster Cluster) (backend.Backend, error) {
	b, err := in.kind().open(in, cluster)
	if err != nil || b.Traits().Owners {
		return b, err
	}
	if in.Markers.Store == v1alpha1.MarkersInCluster {
		objects := clustermarker.Objects{Client: cluster.Client, Namespace: cluster.Namespace, Zone: record.ZoneKey{Domain: in.Domain, View: in.View}}
		return clustermarker.Wrap(b, objects, in.OwnerID), nil
	}
	config, err := in.markers()
	if !slices.Contains(b.Traits().Types, record.TXT) {
		err = errors.New("spec.markers.store: the backend has no TXT records to keep markers in; set it to Cluster")
	}
	if err != nil {
		return nil, errors.Join(err, b.Close())
	}
	return marker.Wrap(b, config), nil
}

// Describe returns the abilities of the backend that Backend would return. It needs no
// Secrets and does no I/O. It reports false if this program does not know the backend,
// or if spec.markers is invalid.
func Describe(in Inputs) (record.Abilities, bool) {
	traits := in.kind().traits(in)
	if !traits.Owners && in.Markers.Store != v1alpha1.MarkersInCluster {
		in.Markers.EncryptionKeyRef = nil
		config, err := in.markers()
		if err != nil {
			return record.Abilities{}, false
		}
		traits = marker.Traits(traits, config)
	}
	return traits.Abilities, len(traits.Types) > 0
}

func (in Inputs) markers() (marker.Config, error) {
	spec := in.Markers
	naming, err := marker.ParseNaming(spec.Prefix, spec.Suffix, spec.WildcardReplacement)
	if err != nil {
		return marker.Config{}, fmt.Errorf("spec.markers: %w", err)
	}
	config := marker.Config{Domain: in.Domain, OwnerID: in.OwnerID, Naming: naming}
	if spec.EncryptionKeyRef != nil {
		config.Key, err = parseSecret(in.Secrets, *spec.EncryptionKeyRef, marker.ParseKey)
	}
	return config, err
}

// unknownKind is a backend that newer CRDs have, and this program does not.
type unknownKind struct{}

func (unknownKind) secretNames() []string        { return nil }
func (unknownKind) places() []string             { return nil }
func (unknownKind) traits(Inputs) backend.Traits { return backend.Traits{} }

func (unknownKind) open(Inputs, Cluster) (backend.Backend, error) {
	return nil, errors.New("spec.backend: this version of Zonesmith does not know the backend; upgrade it")
}

// Member returns the backend's key under spec.backend, such as "rfc2136". It is empty
// for one that this program does not know.
func (in Inputs) Member() string { return cmp.Or(members(in.Backend)...) }

// CheckOneBackend does the schema's job for a manifest that no API server has seen.
func CheckOneBackend(spec *v1alpha1.Backend) error {
	if spec != nil && len(members(*spec)) != 1 {
		return errors.New("spec.backend must have exactly one member")
	}
	return nil
}

func members(spec v1alpha1.Backend) (keys []string) {
	for field, value := range reflect.ValueOf(spec).Fields() {
		if !value.IsZero() {
			key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			keys = append(keys, key)
		}
	}
	return keys
}

// SameRecords reports whether two zones' backends lead to the same records.
func (in Inputs) SameRecords(other Inputs) bool {
	if in.Backend.Builtin != nil && other.Backend.Builtin != nil {
		return in.Domain == other.Domain && in.View == other.View
	}
	places := other.kind().places()
	return in.Domain == other.Domain && slices.ContainsFunc(in.kind().places(), func(p string) bool { return slices.Contains(places, p) })
}

// WithoutAdoption returns inputs for a backend that passes nobody else's records
// off as ours, and the owner IDs that those records then have.
func (in Inputs) WithoutAdoption() (_ Inputs, adopted []string) {
	if spec := in.Backend.NSX; spec != nil && spec.AdoptCluster != "" {
		adopted = append(adopted, nsx.OperatorOwnerID(spec.AdoptCluster))
		in.Backend.NSX = spec.DeepCopy()
		in.Backend.NSX.AdoptCluster = ""
	}
	return in, adopted
}
