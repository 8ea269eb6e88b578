// Package adopt gives records that are in a zone already to the objects that ask for their names.
//
// It changes only whose the records are: it marks them with our owner ID and with the object as
// their [record.Object.AsAdopter]. The leader does the rest when it next reads the zone, in one
// replacement. So no record is ever missing, and the values come from the leader alone.
package adopt

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/cli/plan"
	"github.com/zonesmith/zonesmith/internal/core/ledger"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/core/zoneset"
)

// Scope says which records to adopt.
type Scope struct {
	// Zones are the names of DNSZones.
	Zones []string
	// Name, if set, is the only name. Otherwise each name counts that has a waiting claimant.
	Name *record.Name
	// For, if set, is the only object. Otherwise a set goes to its first claimant.
	For *record.Object
	// FromOwner, if set, takes the sets of that owner ID, and no others.
	FromOwner string
}

// Adoption is one stored set, and the object that is to have it.
type Adoption struct {
	Zone string
	Set  record.Set
	For  record.Object
	// ownerID is the zone's.
	ownerID string
}

// Skipped is a set that an object waits for, and cannot have.
type Skipped struct {
	Adoption
	// Reason names the cause and the remedy.
	Reason string
}

// Plan is what a scope comes to. Its lists are sorted by zone and name.
type Plan struct {
	Adoptions []Adoption
	Skipped   []Skipped
	// After is what the leader would make of the zones once the adoptions are marked.
	After *plan.Result

	snapshots plan.Snapshots
}

// NewPlan chooses the adoptions. It keeps only those that the leader would complete, which it finds
// out by running the leader's own code on the zones as they would be. So an adoption can break no
// rule of a zone, and no quota.
func NewPlan(ctx context.Context, simulation plan.Simulation, scope Scope) (Plan, error) {
	before, err := simulation.Judge(ctx)
	if err != nil {
		return Plan{}, err
	}
	p := Plan{After: before, snapshots: simulation.Snapshots}
	verdicts := verdictsOf(before)
	for _, z := range before.Zones {
		if slices.Contains(scope.Zones, z.Name) {
			for _, a := range before.Adoptable(z.Name) {
				p.choose(z, a, scope, verdicts)
			}
		}
	}
	// One adoption can depend on another, as an underscore name does on its base name.
	for tried := 0; tried != len(p.Adoptions); {
		tried, simulation.Snapshots = len(p.Adoptions), p.markedSnapshots()
		if p.After, err = simulation.Judge(ctx); err != nil {
			return Plan{}, err
		}
		p.skipIncomplete(scope.Zones)
	}
	slices.SortStableFunc(p.Skipped, func(a, b Skipped) int { return compare(a.Adoption, b.Adoption) })
	slices.SortFunc(p.Adoptions, compare)
	return p, nil
}

func compare(a, b Adoption) int {
	return cmp.Or(cmp.Compare(a.Zone, b.Zone), record.Compare(a.Set, b.Set))
}

// request is one name of one object.
type request struct {
	object record.Object
	name   record.Name
}

func verdictsOf(result *plan.Result) map[request]plan.Name {
	verdicts := make(map[request]plan.Name, len(result.Names))
	for _, n := range result.Names {
		verdicts[request{n.ID(), n.Name}] = n
	}
	return verdicts
}

// choose adds a set to the adoptions or to the skipped ones, if it is within the scope.
func (p *Plan) choose(z zoneset.Zone, a ledger.Adoptable, scope Scope, verdicts map[request]plan.Name) {
	set := a.Set
	claimants := slices.DeleteFunc(slices.Clone(a.Claimants), func(o record.Object) bool {
		waits := verdicts[request{o, set.Name}].Outcome != v1alpha1.Published
		return scope.For != nil && o != *scope.For || scope.Name == nil && !waits
	})
	if len(claimants) == 0 || scope.Name != nil && set.Name != *scope.Name || scope.FromOwner != "" && set.Owner.ID != scope.FromOwner {
		return
	}

	// A marked set stays in its namespace, unless the admin names the object.
	holder, _ := set.Owner.Holder.Adopter()
	chosen := slices.Index(claimants, holder)
	if chosen < 0 {
		chosen = slices.IndexFunc(claimants, func(o record.Object) bool {
			return o.Namespace == holder.Namespace || holder == record.Object{} || scope.For != nil
		})
	}
	adoption := Adoption{Zone: z.Name, Set: set, For: claimants[max(0, chosen)], ownerID: z.OwnerID}
	switch unmarkable := p.checkMarker(adoption); {
	case unmarkable != nil:
		p.skip(adoption, "%v", unmarkable)
	case scope.FromOwner == "" && set.Owner.ID != "" && !z.Owns(set):
		p.skip(adoption, "it belongs to the owner ID %q; give that with --from-owner to take it", set.Owner.ID)
	case chosen < 0:
		p.skip(adoption, "it is held by %s, of another namespace; name the object with --for to give it away", holder)
	default:
		p.Adoptions = append(p.Adoptions, adoption)
	}
}

// checkMarker returns why a set that has no marker cannot get one.
func (p *Plan) checkMarker(a Adoption) error {
	if check := p.snapshots[a.Zone].Backend().Traits().CheckNew; check != nil && a.Set.Owner.ID == "" {
		return check(a.Set)
	}
	return nil
}

func (p *Plan) skip(a Adoption, format string, args ...any) {
	p.Skipped = append(p.Skipped, Skipped{a, fmt.Sprintf(format, args...)})
}

// zoneSet identifies a set among those of all zones.
type zoneSet struct {
	zone string
	key  record.Key
}

// skipIncomplete gives up the adoptions whose sets the objects would not take over.
func (p *Plan) skipIncomplete(zones []string) {
	left, verdicts := map[zoneSet]bool{}, verdictsOf(p.After)
	for _, zone := range zones {
		for _, a := range p.After.Adoptable(zone) {
			left[zoneSet{zone, a.Set.Key()}] = true
		}
	}
	p.Adoptions = slices.DeleteFunc(p.Adoptions, func(a Adoption) bool {
		incomplete := left[zoneSet{a.Zone, a.Set.Key()}]
		if incomplete {
			p.skip(a, "%s", cmp.Or(verdicts[request{a.For, a.Set.Name}].Message, "the object would not take it over; `zonesmith explain` says who has the name"))
		}
		return incomplete
	})
}

// marked returns a copy of a zone's sets, in which those that are adopted have their new owner.
func (p *Plan) marked(zone string) []record.Set {
	owners := map[record.Key]record.Owner{}
	for _, a := range p.Adoptions {
		if a.Zone == zone {
			owners[a.Set.Key()] = record.Owner{ID: a.ownerID, Holder: a.For.AsAdopter()}
		}
	}
	sets := slices.Clone(p.snapshots[zone].Sets)
	for i, set := range sets {
		sets[i].Owner = cmp.Or(owners[set.Key()], set.Owner)
	}
	return sets
}

func (p *Plan) markedSnapshots() plan.Snapshots {
	snapshots := maps.Clone(p.snapshots)
	for zone, snapshot := range snapshots {
		snapshot.Sets = p.marked(zone)
		snapshots[zone] = snapshot
	}
	return snapshots
}

// Zones returns the names of those that have adoptions, sorted.
func (p *Plan) Zones() (zones []string) {
	for _, a := range p.Adoptions {
		zones = append(zones, a.Zone)
	}
	return slices.Compact(zones)
}

// Left returns the sets that stay someone else's at the zone's adopted names, and that bear on
// them: addresses, and all that another cluster has there.
func (p *Plan) Left(zone string) (left []record.Set) {
	ownerIDs := map[record.Name]string{}
	for _, a := range p.Adoptions {
		if a.Zone == zone {
			ownerIDs[a.Set.Name] = a.ownerID
		}
	}
	for _, set := range p.marked(zone) {
		if ownerID, adopted := ownerIDs[set.Name]; adopted && set.Live() && set.Owner.ID != ownerID && (set.Type.DirectsTraffic() || set.Owner.ID != "") {
			left = append(left, set)
		}
	}
	return record.Sort(left)
}
