package plan

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"time"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/ledger"
	"github.com/zonesmith/zonesmith/internal/core/nsxgrant"
	"github.com/zonesmith/zonesmith/internal/core/policy"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/core/source"
	"github.com/zonesmith/zonesmith/internal/core/zoneset"
	"github.com/zonesmith/zonesmith/internal/engine"
	"github.com/zonesmith/zonesmith/internal/engine/lookup"
	"github.com/zonesmith/zonesmith/internal/publisher"
)

// Settings are the flags of `zonesmith run` that bear on names.
type Settings struct {
	Sources []record.Kind
	Options source.Options
	// DNSSources count beside those of the world or the files that are being read.
	DNSSources []*v1alpha1.DNSSource
	// OwnerID is for the zones that neither state one nor have run.
	OwnerID     string
	AddressHold time.Duration
}

// Simulation is one question to the ledger: what becomes of a world, once files are applied to it?
type Simulation struct {
	Settings
	World *World
	// Files may be nil.
	Files *World
	// Snapshots has what the backends hold. A zone that is not among them is empty.
	Snapshots Snapshots
	// SkipLookups asks no DNS server for the addresses of balancers' host names. Their records then stay as they are.
	SkipLookups bool
}

// run is a simulation under way.
type run struct {
	Simulation
	*Result
	claims    map[record.Object]claim.Claim
	addresses *addressBook
	kinds     []source.Kind
	inventory *source.Inventory
}

// Judge does what a leader does at its start, and then what it does when the files'
// objects are applied.
func (s Simulation) Judge(ctx context.Context) (*Result, error) {
	r, err := s.settle(ctx, nil)
	if err != nil {
		return nil, err
	}
	r.engine.View(r.report)
	if err := r.resume(ctx); err != nil {
		return nil, err
	}
	slices.SortStableFunc(r.Changes, func(a, b Change) int { return cmp.Or(cmp.Compare(a.Zone, b.Zone), cmp.Compare(a.Name, b.Name)) })
	return r.Result, nil
}

// settle returns a run whose ledger has all the inputs, and has had its writes accepted.
func (s Simulation) settle(ctx context.Context, notify func(ledger.Effects)) (*run, error) {
	s.Files = cmp.Or(s.Files, NewWorld())
	after := s.World.With(s.Files)
	zones := after.RankZones(s.OwnerID)
	nsxGrants := slices.ContainsFunc(zones, func(z zoneset.Zone) bool { return z.Invalid == nil && z.FollowsExternalGrants() })
	if nsxGrants {
		s.Options = nsxgrant.SourceOptions(s.Options) // Such a zone needs --nsx-grants.
	}
	r := &run{Simulation: s, claims: map[record.Object]claim.Claim{}, Result: &Result{
		Zones: zones, namespaces: map[string]policy.Namespace{},
		engine: engine.New(engine.Config{AddressHold: s.AddressHold, NSXGrants: nsxGrants, Notify: notify}),
	}}
	r.engine.Stop() // The result is of one moment.

	inventory := source.NewInventory(s.Sources, s.Options)
	inventory.SetReadings(zoneset.Readings(zones))
	inventory.List(source.KindDNSSource, s.World.ofKind(source.KindDNSSource))
	r.listUnlisted(inventory)
	if _, hosts := inventory.Hostnames(); !s.SkipLookups {
		lookup.Addresses(ctx, s.Options.Resolver, hosts, func(host record.Name, addresses []netip.Addr) { inventory.SetAddresses(host, addresses) })
	}
	started := s.World.RankZones(s.OwnerID)
	r.start(inventory, started, after.Unserved)
	r.applyGrants(after, started)
	r.applyDNSSources(inventory, after)
	r.applyObjects(inventory, after)
	r.kinds, r.inventory = inventory.Kinds(), inventory
	r.Unseen = r.unseen()
	return r, r.publish(ctx)
}

// unseen returns the kinds that names depend on, and that could not be listed.
func (r *run) unseen() (kinds []record.Kind) {
	for _, kind := range r.kinds {
		// Without the DNSSources their kinds are not watched, so their records stay as they are.
		if slices.Contains(r.World.Forbidden, kind.Name) && r.inventory.Needs(kind.Name) && kind.Name != source.KindDNSSource {
			kinds = append(kinds, kind.Name)
		}
	}
	return kinds
}

// start fills the ledger with the cluster's zones and objects, and then with what the backends hold.
func (r *run) start(inventory *source.Inventory, zones []zoneset.Zone, unserved []record.Kind) {
	r.engine.Update(func(tx engine.Tx) {
		r.setGrants(tx, r.World, zones)
		for _, u := range inventory.Restate() {
			r.claims[u.Object] = u.Claim
			tx.SetClaims(u)
		}
		r.setSynced(tx, inventory, unserved)
	})
	for _, z := range zones {
		r.read(z)
	}
}

func (r *run) setSynced(tx engine.Tx, inventory *source.Inventory, unserved []record.Kind) {
	r.Sources = inventory.Sources()
	for _, kind := range r.Sources {
		if !slices.Contains(unserved, kind) {
			tx.SetSynced(kind, !slices.Contains(r.World.Forbidden, kind))
		}
	}
}

// listUnlisted gives the inventory the world's objects of each kind that it lacks.
func (r *run) listUnlisted(inventory *source.Inventory) (updates []source.Update) {
	for _, kind := range inventory.Kinds() {
		if !inventory.Listed(kind.Name) {
			updates = append(updates, inventory.List(kind.Name, r.World.ofKind(kind.Name))...)
		}
	}
	return updates
}

// applyDNSSources makes the files' edits to DNSSources, which have their kinds listed again.
func (r *run) applyDNSSources(inventory *source.Inventory, after *World) {
	if len(r.Files.ofKind(source.KindDNSSource)) == 0 {
		return
	}
	before := r.Sources
	updates := append(inventory.List(source.KindDNSSource, after.ofKind(source.KindDNSSource)), r.listUnlisted(inventory)...)
	r.engine.Update(func(tx engine.Tx) {
		for _, u := range updates {
			r.claims[u.Object] = u.Claim
			tx.SetClaims(u)
		}
		r.setSynced(tx, inventory, after.Unserved)
		for _, kind := range before {
			if !slices.Contains(r.Sources, kind) {
				tx.Unwatch(kind)
			}
		}
	})
	for _, name := range slices.Sorted(maps.Keys(inventory.SourceFaults())) {
		if fault := inventory.SourceFaults()[name]; fault != nil {
			r.Warnings = append(r.Warnings, fmt.Sprintf("%s: %s", r.describe(record.Object{Kind: source.KindDNSSource, Name: name}), fault.Message))
		}
	}
}

// applyGrants makes the files' edits to zones and namespaces. They come after the start, since
// a leader that has found a name's holder judges them differently from one that is still looking.
func (r *run) applyGrants(after *World, started []zoneset.Zone) {
	r.engine.Update(func(tx engine.Tx) { r.setGrants(tx, after, r.Zones) })
	for _, z := range r.Zones {
		if !slices.ContainsFunc(started, func(old zoneset.Zone) bool { return old.Name == z.Name && old.Invalid == nil && old.ContinuedBy(z) }) {
			r.read(z)
		}
	}
}

// setGrants gives the ledger all that says who may have which names.
func (r *run) setGrants(tx engine.Tx, w *World, zones []zoneset.Zone) {
	tx.SetZones(zones)
	for _, config := range w.Configs {
		tx.UpdateGrants(func(t *nsxgrant.Table) []policy.Namespace { return t.SetConfig(config) })
	}
	if !slices.Contains(w.Forbidden, KindNetworkConfig) {
		tx.UpdateGrants((*nsxgrant.Table).SetListed)
	}
	for name, ns := range w.namespaces() {
		r.namespaces[name] = tx.SetNamespace(ns)
	}
}

// read tells the ledger what a zone's backend holds.
func (r *run) read(z zoneset.Zone) {
	r.engine.Outbox(z.Name)(func(outbox ledger.Outbox) {
		snapshot, read := r.Snapshots[z.Name]
		if !read {
			snapshot = emptySnapshot(z)
		}
		outbox.Observe(snapshot.abilities, record.ByName(snapshot.Sets))
	})
}

// applyObjects makes the files' edits to objects, all in one step.
func (r *run) applyObjects(inventory *source.Inventory, after *World) {
	edited := map[record.Object]source.Update{}
	for _, id := range slices.SortedFunc(maps.Keys(r.Files.Objects), record.Object.Compare) {
		for _, u := range inventory.Set(id.Kind, after.Objects[id]) {
			u.Explained = u.Explained || edited[u.Object].Explained
			edited[u.Object], r.claims[u.Object] = u, u.Claim
		}
	}
	r.addresses = newAddressBook(slices.Collect(maps.Values(r.claims)))
	r.engine.Update(func(tx engine.Tx) {
		for _, id := range slices.SortedFunc(maps.Keys(edited), record.Object.Compare) {
			u := edited[id]
			u.Claim = r.addresses.fill(u.Claim)
			tx.SetClaims(u)
		}
	})
}

func (r *run) publish(ctx context.Context) (err error) {
	for _, z := range r.Zones {
		if fault := cmp.Or(z.Invalid, z.Degraded); fault != nil {
			r.Warnings = append(r.Warnings, fmt.Sprintf("DNSZone %s: %s", z.Name, fault.Message))
		}
		if _, filed := r.Files.Zones[z.Name]; filed && z.Select != nil && !slices.Contains(r.World.Forbidden, source.KindDNSSource) {
			r.checkSelectedKinds(z)
		}
	}
	r.Changes, err = r.rehearse(ctx)
	return err
}

// rehearse returns the changes that the publishers would make now, or that their brakes would stop.
func (r *run) rehearse(ctx context.Context) (changes []Change, _ error) {
	// A derived PTR record waits for its forward record, so the reverse zones come last.
	isReverse := func(z zoneset.Zone) bool { return z.Domain.IsReverse() }
	forward := slices.DeleteFunc(slices.Clone(r.Zones), isReverse)
	reverse := slices.DeleteFunc(slices.Clone(r.Zones), func(z zoneset.Zone) bool { return !isReverse(z) })
	for _, z := range append(forward, reverse...) {
		made, braked, err := publisher.Rehearse(ctx, r.engine.Outbox(z.Name), z.Name, r.Snapshots[z.Name].normalize, r.engine.Brake(z.Name))
		if err != nil {
			return nil, fmt.Errorf("zone %s: %w", z.Domain, err)
		}
		for i, change := range slices.Concat(made, braked) {
			changes = append(changes, r.change(z.Name, change, i >= len(made)))
		}
	}
	return changes, nil
}
