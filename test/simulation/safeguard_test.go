package simulation

import (
	"context"
	"slices"

	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/core/record"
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
)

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
