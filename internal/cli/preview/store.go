package preview

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/backend/open"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/core/zoneset"
)

// Store is a zone's backend, as it was read.
type Store struct {
	Sets      []record.Set
	abilities record.Abilities
	// backend is nil for a store that is only imagined.
	backend backend.Backend
}

// Stores are by the zone's name.
type Stores map[string]Store

// Close releases the backends.
func (s Stores) Close() (err error) {
	for _, store := range s {
		if store.backend != nil {
			err = errors.Join(err, store.backend.Close())
		}
	}
	return err
}

func (s Store) normalize(ctx context.Context, sets []record.Set) ([]record.Set, error) {
	if s.backend == nil {
		return sets, nil
	}
	return s.backend.Normalize(ctx, sets)
}

// Roster returns the world's zones. One that has run has the owner ID that it ran with,
// unless it states another.
func (w *World) Roster(ownerID string) []zoneset.Zone {
	zones := slices.Collect(maps.Values(w.Zones))
	for i, zone := range zones {
		if zone.Status.OwnerID != "" && (zone.Spec.Markers == nil || zone.Spec.Markers.OwnerID == "") {
			zone = *zone.DeepCopy()
			if zone.Spec.Markers == nil {
				zone.Spec.Markers = &v1alpha1.Markers{}
			}
			zone.Spec.Markers.OwnerID = v1alpha1.OwnerID(zone.Status.OwnerID)
			zones[i] = zone
		}
	}
	return zoneset.Rank(zones, ownerID)
}

// emptyStore knows what a backend can do only where that takes no credentials. Any
// other is given the benefit of the doubt.
func emptyStore(z zoneset.Zone) Store {
	in := z.Inputs
	if spec := in.Backend.RFC2136; spec != nil {
		in.Backend.RFC2136, in.Markers.EncryptionKeyRef = spec.DeepCopy(), nil
		in.Backend.RFC2136.TSIG, in.Backend.RFC2136.TLS = nil, nil
	}
	if in.Backend.RFC2136 != nil || in.Backend.Builtin != nil {
		if b, err := open.Backend(in, open.Cluster{}); err == nil {
			if abilities := b.Traits().Abilities; b.Close() == nil {
				return Store{abilities: abilities}
			}
		}
	}
	return Store{abilities: record.Abilities{Types: record.Types(), Aliases: true, SetIDs: true}}
}

// Read reads the backends of the zones that are fit. Secrets, by name, stand in for
// those that the system namespace lacks. The caller closes the stores, even after an error.
func (c Cluster) Read(ctx context.Context, zones []zoneset.Zone, secrets map[string]map[string][]byte) (Stores, error) {
	stores := Stores{}
	for i, z := range zones {
		if z.Invalid != nil {
			continue
		}
		c.Progress(fmt.Sprintf("zone %d of %d: %s", i+1, len(zones), z.Domain))
		z.Inputs.Secrets = open.ReadSecrets(ctx, c.Client, c.SystemNamespace, z.Inputs.SecretNames())
		for name, data := range secrets {
			if z.Inputs.Secrets.Data[name] == nil {
				z.Inputs.Secrets.Data[name] = data
			}
		}
		b, err := open.Backend(z.Inputs, open.Cluster{Client: c.Client, Namespace: c.SystemNamespace})
		if err != nil {
			return stores, fmt.Errorf("cannot open the backend of the DNSZone %s: %w", z.Name, err)
		}
		contents, err := b.Read(ctx, "")
		if err != nil {
			return stores, errors.Join(fmt.Errorf("cannot read the zone %s: %w", z.Domain, err), b.Close())
		}
		stores[z.Name] = Store{Sets: contents.Sets, abilities: b.Traits().Abilities, backend: b}
	}
	return stores, nil
}
