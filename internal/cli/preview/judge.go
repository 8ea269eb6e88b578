package preview

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/ledger"
	"github.com/zonesmith/zonesmith/internal/core/nsxgrant"
	"github.com/zonesmith/zonesmith/internal/core/policy"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/core/source"
	"github.com/zonesmith/zonesmith/internal/core/zoneset"
	"github.com/zonesmith/zonesmith/internal/publisher"
)

// Settings are the flags of `zonesmith run` that bear on names.
type Settings struct {
	Sources []record.Kind
	Options source.Options
	// OwnerID is for the zones that neither state one nor have run.
	OwnerID string
}

// Simulation is one question to the ledger: what becomes of a world, once files are applied to it?
type Simulation struct {
	Settings
	World *World
	// Files may be nil.
	Files *World
	// Stores has what the backends hold. A zone that is not among them is empty.
	Stores Stores
}

// judgement is a trial under way.
type judgement struct {
	Simulation
	book       *ledger.Ledger
	now        time.Time
	zones      []zoneset.Zone
	namespaces map[string]policy.Namespace
	claims     map[record.Object]claim.Claim
	addresses  *addressBook
}

// Judge does what a leader does at its start, and then what it does when the files'
// objects are applied.
func (t Simulation) Judge(ctx context.Context) (*Result, error) {
	t.Files = cmp.Or(t.Files, NewWorld())
	after := t.World.With(t.Files)
	j := &judgement{
		Simulation: t, book: ledger.New(0), now: time.Now(), zones: after.Roster(t.OwnerID),
		namespaces: map[string]policy.Namespace{}, claims: map[record.Object]claim.Claim{},
	}
	j.setZones()
	j.setNamespaces(after)

	inventory := source.NewInventory(t.Sources, j.Options)
	inventory.SetTemplates(zoneset.Templates(j.zones))
	for _, kind := range source.Kinds() {
		inventory.List(kind.Name, t.World.ofKind(kind.Name))
	}
	for _, u := range inventory.Restate() {
		j.claims[u.Object] = u.Claim
		j.book.SetClaimUnexplained(u.Claim)
	}
	for _, kind := range t.Sources {
		if !slices.Contains(after.Unserved, kind) && !slices.Contains(after.Forbidden, kind) {
			j.book.Synced(kind)
		}
	}
	j.book.Settle(j.now)
	j.apply(inventory, after)

	result := &Result{Roster: j.zones, namespaces: j.namespaces}
	for _, kind := range after.Forbidden {
		if slices.ContainsFunc(source.Kinds(), func(k source.Kind) bool { return k.Name == kind }) && inventory.Needs(kind) {
			result.Unseen = append(result.Unseen, kind)
		}
	}
	if err := j.publish(ctx, result); err != nil {
		return nil, err
	}
	j.report(result)
	return result, nil
}

func (j *judgement) setZones() {
	stores := Stores{}
	for _, z := range j.zones {
		if z.Invalid != nil {
			continue
		}
		if z.FollowsExternalGrants() {
			// Such a zone needs --nsx-grants, which implies these.
			j.Options.StrictNames, j.Options.SkipGatewayServices = true, true
		}
		if len(j.Files.Objects) > 0 {
			z.StandIns = &standIns
		}
		store, read := j.Stores[z.Name]
		if !read {
			store = emptyStore(z)
		}
		stores[z.Name] = store
		j.book.SetZone(z.Zone)
		j.book.Observe(z.Name, store.abilities, record.ByName(store.Sets))
	}
	j.Stores = stores
}

func (j *judgement) setNamespaces(w *World) {
	follows := slices.ContainsFunc(j.zones, func(z zoneset.Zone) bool { return z.FollowsExternalGrants() })
	grants := nsxgrant.NewTable()
	for _, config := range w.Configs {
		grants.SetConfig(config)
	}
	if !slices.Contains(w.Forbidden, kindConfig) {
		grants.SetListed()
	}
	for name, ns := range w.namespaces() {
		if j.namespaces[name] = (policy.Namespace{Name: name, Labels: ns.Labels}); follows {
			j.namespaces[name] = grants.SetNamespace(ns)
		}
		j.book.SetNamespace(j.namespaces[name])
	}
}

// apply makes the files' edits, all in one step.
func (j *judgement) apply(inventory *source.Inventory, after *World) {
	edited := map[record.Object]claim.Claim{}
	for id := range j.Files.Objects {
		for _, u := range inventory.Set(id.Kind, after.Objects[id]) {
			edited[u.Object] = u.Claim
		}
	}
	maps.Copy(j.claims, edited)
	j.addresses = newAddressBook(slices.Collect(maps.Values(j.claims)))
	for _, id := range slices.SortedFunc(maps.Keys(edited), record.Object.Compare) {
		j.book.SetClaim(j.addresses.fill(edited[id]))
	}
	j.book.Settle(j.now)
}

func (j *judgement) publish(ctx context.Context, result *Result) error {
	for _, z := range j.zones {
		if fault := cmp.Or(z.Invalid, z.Degraded); fault != nil {
			result.Warnings = append(result.Warnings, fmt.Sprintf("DNSZone %s: %s", z.Name, fault.Message))
		}
		if z.Invalid != nil {
			continue
		}
		changes, braked, err := publisher.Rehearse(ctx, j.book, z.Name, j.Stores[z.Name].normalize, j.brake(z), j.now)
		if err != nil {
			return fmt.Errorf("zone %s: %w", z.Domain, err)
		}
		for _, change := range changes {
			result.Changes = append(result.Changes, j.change(z.Name, change))
		}
		if braked != nil {
			for _, want := range j.book.Sweep(z.Name) {
				change := j.change(z.Name, want.Change(want.Sets))
				change.Braked = true
				result.Changes = append(result.Changes, change)
			}
		}
	}
	slices.SortStableFunc(result.Changes, func(a, b Change) int { return cmp.Or(cmp.Compare(a.Zone, b.Zone), cmp.Compare(a.Name, b.Name)) })
	return nil
}

// brake returns a zone's brake as the leader will have it once the files are applied.
// One that is on lets go when its limits are edited, and judges the deletions afresh.
func (j *judgement) brake(z zoneset.Zone) *publisher.Brake {
	live, _ := policy.Parse(new(j.World.Zones[z.Name]), "") // No fault touches the limits.
	brake := publisher.NewBrake(z.Object.Status.BrakedDeletions != nil && z.Brake == live.Brake)
	brake.Configure(z.Brake, z.BrakeToken())
	return brake
}
