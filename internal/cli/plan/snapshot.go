package plan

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

// Snapshot is a zone's backend, as it was read.
type Snapshot struct {
	Sets      []record.Set
	abilities record.Abilities
	// backend is nil for a snapshot that is only imagined.
	backend backend.Backend
}

// Backend is open until the snapshots are closed.
func (s Snapshot) Backend() backend.Backend { return s.backend }

// Snapshots are by the zone's name.
type Snapshots map[string]Snapshot

// Close releases the backends.
func (s Snapshots) Close() (err error) {
	for _, snapshot := range s {
		if snapshot.backend != nil {
			err = errors.Join(err, snapshot.backend.Close())
		}
	}
	return err
}

func (s Snapshot) normalize(ctx context.Context, sets []record.Set) ([]record.Set, error) {
	if s.backend == nil {
		return sets, nil
	}
	return s.backend.Normalize(ctx, sets)
}

// RankZones returns the world's zones. One that has run has the owner ID that it ran with,
// unless it states another.
func (w *World) RankZones(ownerID string) []zoneset.Zone {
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
	return zoneset.Rank(zones, ownerID, open.Places)
}

// emptySnapshot stands in for a zone that was not read. If its backend is unknown, as
// for a zone that was made up from a DNSAccess, it is assumed to store every set.
func emptySnapshot(z zoneset.Zone) Snapshot {
	if abilities, known := open.Describe(open.InputsOf(z.Object.Spec, z.Zone)); known {
		return Snapshot{abilities: abilities}
	}
	return Snapshot{abilities: record.Abilities{Types: record.Types(), Aliases: true, SetIDs: true}}
}

// Read reads the backends of the zones that are fit. Secrets, by name, stand in for
// those that the system namespace lacks. The caller closes the snapshots, even after an error.
func (c Cluster) Read(ctx context.Context, zones []zoneset.Zone, secrets map[string]map[string][]byte) (Snapshots, error) {
	snapshots := Snapshots{}
	for i, z := range zones {
		if z.Invalid != nil {
			continue
		}
		c.Progress(fmt.Sprintf("zone %d of %d: %s", i+1, len(zones), z.Domain))
		in := open.InputsOf(z.Object.Spec, z.Zone)
		in.Secrets = open.ReadSecrets(ctx, c.Client, c.SystemNamespace, in.SecretNames())
		for name, data := range secrets {
			if in.Secrets.Data[name] == nil {
				in.Secrets.Data[name] = data
			}
		}
		b, err := open.Backend(in, open.Cluster{Client: c.Client, Namespace: c.SystemNamespace})
		if err != nil {
			return snapshots, fmt.Errorf("cannot open the backend of the DNSZone %s: %w", z.Name, err)
		}
		contents, err := b.Read(ctx, "")
		if err != nil {
			return snapshots, errors.Join(fmt.Errorf("cannot read the zone %s: %w", z.Domain, err), b.Close())
		}
		snapshots[z.Name] = Snapshot{Sets: contents.Sets, abilities: b.Traits().Abilities, backend: b}
	}
	return snapshots, nil
}
