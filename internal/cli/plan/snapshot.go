package plan

import (
	"context"
	"errors"
	"fmt"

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

// emptySnapshot stands in for a zone that was not read. If its backend is unknown, as
// for a zone that was made up from a DNSAccess, it is assumed to store every set.
func emptySnapshot(z zoneset.Zone) Snapshot {
	if abilities, known := open.Describe(open.InputsOf(z.Object.Spec, z.Zone)); known {
		return Snapshot{abilities: abilities}
	}
	return Snapshot{abilities: record.Abilities{Types: record.Types(), Aliases: true, SetIDs: true}}
}

// Read reads the backends of the valid zones. Secrets, by name, stand in for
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
