package simulation

import (
	"context"
	"slices"

	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/core/zoneset"
)

// safeguard is one that a history can do without, to show that the judge would notice.
// The product has no switch for any: each is taken away from outside.
type safeguard string

const (
	nothing safeguard = ""
	// Without prerequisites the server applies a write whatever the zone holds.
	prerequisites safeguard = "prerequisites"
	// Without the sync gate the ledger takes every kind for listed from the start.
	syncGate safeguard = "the sync gate"
	// Without holder recovery a leader does not learn from the zone who has a name.
	holderRecovery safeguard = "holder recovery"
	// Without the brake every sweep goes ahead, unless it empties the zone.
	deletionBrake safeguard = "the brake"
	// Without the malformed sets the ledger takes a set that cannot be read for one that was dropped.
	malformedSets safeguard = "malformed sets"
	// Without UpsertOnly the ledger is not told of that policy.
	upsertOnlyPolicy safeguard = "UpsertOnly"
	// Without the admin's consent every rule adopts.
	adoptionConsent safeguard = "consent to adoption"
	// Without these the ledger is not told of a pause.
	zonePause   safeguard = "the pause of a zone"
	objectPause safeguard = "the pause of an object"
	// Without the holder's consent every object of one namespace offers its names.
	transferConsent safeguard = "consent to a transfer"
)

// weaken returns a zone as the ledger gets it without the safeguard.
func (without safeguard) weaken(z zoneset.Zone) zoneset.Zone {
	if without == deletionBrake {
		z.Brake.Percent = 100
	}
	z.UpsertOnly = z.UpsertOnly && without != upsertOnlyPolicy
	return z
}

// claim returns an object's claim as the ledger gets it without the safeguard.
func (without safeguard) claim(s spec, object record.Object) claim.Claim {
	if without == malformedSets && len(s.targets()) > 0 {
		s.items = slices.DeleteFunc(slices.Clone(s.items), func(it item) bool { return it.mistake != "" })
	}
	s.paused = s.paused && without != objectPause
	s.transfers = s.transfers || without == transferConsent && s.names != nil && object.Namespace == namespaces[0]
	return s.claim(object)
}

// forgetful is a backend whose reads do not tell the holders.
type forgetful struct {
	backend.Backend
	read []record.Set
}

var nobody = record.Object{Kind: "Service", Namespace: "nowhere", Name: "nobody"}

func (f *forgetful) Read(ctx context.Context, since backend.Version) (backend.Contents, error) {
	contents, err := f.Backend.Read(ctx, since)
	if err != nil {
		return contents, err
	}
	f.read = record.Sort(slices.Clone(contents.Sets))
	for i, set := range contents.Sets {
		if set.Owner.ID != "" {
			contents.Sets[i].Owner.Holder = nobody
		}
	}
	return contents, nil
}

func (f *forgetful) Apply(ctx context.Context, changes []record.Change) error {
	changes = slices.Clone(changes)
	for i, change := range changes {
		changes[i].Old, changes[i].New = f.recall(change.Old), f.recall(change.New)
	}
	if changes = slices.DeleteFunc(changes, record.Change.Empty); len(changes) == 0 {
		return nil
	}
	return f.Backend.Apply(ctx, changes)
}

func (f *forgetful) recall(sets []record.Set) []record.Set {
	sets = slices.Clone(sets)
	for i, set := range sets {
		if j, found := slices.BinarySearchFunc(f.read, set, record.Compare); found && set.Owner.Holder == nobody {
			sets[i].Owner = f.read[j].Owner
		}
	}
	return sets
}
