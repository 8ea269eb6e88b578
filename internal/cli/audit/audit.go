// Package audit finds the records in the zones' backends that point at nothing, or that no object
// asks for. It writes nothing, and asks no DNS server but the one in a [Resolver].
package audit

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/cli/plan"
	"github.com/zonesmith/zonesmith/internal/core/ledger"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/core/zoneset"
)

// Problem is what is wrong with a record.
type Problem string

// The problems.
const (
	Reassigned = Problem(v1alpha1.TargetReassigned)
	Released   = Problem(v1alpha1.TargetReleased)
	Missing    = Problem(v1alpha1.TargetMissing)
	// Lame is a delegation whose servers do not answer for it.
	Lame Problem = "Lame"
	// Orphaned is a marker of ours, with or without records, that no object holds.
	Orphaned Problem = "Orphaned"
	// Unknown is a target that could not be checked. It does not fail an audit.
	Unknown Problem = "Unknown"
)

// Risk is how easily someone else can get a record's traffic.
type Risk string

// The risks. An Unknown finding has none.
const (
	High   Risk = "High"
	Medium Risk = "Medium"
	Low    Risk = "Low"
)

// Finding is one record and its problem.
type Finding struct {
	Zone    string      `json:"zone"`
	Name    record.Name `json:"name"`
	Type    record.Type `json:"type"`
	Target  string      `json:"target,omitempty"`
	Problem Problem     `json:"problem"`
	Risk    Risk        `json:"risk,omitempty"`
	// Holder and OwnerID are what the record's marker says.
	Holder  string `json:"holder,omitempty"`
	OwnerID string `json:"ownerID,omitempty"`
	Detail  string `json:"detail"`
}

// OtherOwner is the names that another owner ID has in a zone.
type OtherOwner struct {
	Zone    string        `json:"zone"`
	OwnerID string        `json:"ownerID"`
	Names   []record.Name `json:"names"`
}

// Report is what an audit has found.
type Report struct {
	// Findings have the highest risk first.
	Findings    []Finding    `json:"findings"`
	OtherOwners []OtherOwner `json:"otherOwners"`
	Zones       int          `json:"zones"`
	// Warnings say what was not looked at.
	Warnings []string `json:"warnings,omitempty"`
}

// Problems counts the findings, less those that are Unknown.
func (r *Report) Problems() int {
	return len(slices.DeleteFunc(slices.Clone(r.Findings), func(f Finding) bool { return f.Problem == Unknown }))
}

// Add takes in more findings, and keeps them all sorted.
func (r *Report) Add(findings ...Finding) {
	order := []Risk{High, Medium, Low, ""}
	r.Findings = append(r.Findings, findings...)
	slices.SortFunc(r.Findings, func(a, b Finding) int {
		return cmp.Or(slices.Index(order, a.Risk)-slices.Index(order, b.Risk), cmp.Compare(a.Zone, b.Zone), cmp.Compare(a.Name, b.Name),
			cmp.Compare(a.Type, b.Type), cmp.Compare(a.Target, b.Target), cmp.Compare(a.Problem, b.Problem))
	})
}

// FollowAllTargets has a simulation of the world follow the targets of every zone. It returns, sorted,
// the zones that do not do so in the cluster, and so do not know who had a target before.
func FollowAllTargets(w *plan.World) (unfollowed []string) {
	for _, name := range slices.Sorted(maps.Keys(w.Zones)) {
		if zone := w.Zones[name]; zone.Spec.Dangling == "" {
			zone.Spec.Dangling, unfollowed = v1alpha1.DanglingReport, append(unfollowed, name)
			w.Zones[name] = zone
		}
	}
	return unfollowed
}

// Zones audits the snapshots that a simulation has judged. It needs no network.
func Zones(result *plan.Result, snapshots plan.Snapshots) *Report {
	report := &Report{Findings: []Finding{}, OtherOwners: []OtherOwner{}}
	for _, z := range result.Zones {
		if z.Invalid != nil {
			report.Warnings = append(report.Warnings, fmt.Sprintf("DNSZone %s is not audited: %s", z.Name, z.Invalid.Message))
			continue
		}
		parts := record.Split(snapshots[z.Name].Sets)
		result.View(func(book ledger.Reader) {
			report.Add(slices.Concat(dangling(book.References(z.Name), z.Name, parts), orphans(book, z, parts))...)
		})
		report.OtherOwners = append(report.OtherOwners, otherOwners(z, parts)...)
		report.Zones++
	}
	return report
}

func newFinding(zone string, set record.Set, target string) Finding {
	shown := plan.Show(set)
	return Finding{Zone: zone, Name: set.Name, Type: set.Type, Target: target, Holder: shown.Holder, OwnerID: shown.OwnerID}
}

// dangling leaves out the references that the backend does not have, as when they are withdrawn.
func dangling(references []ledger.Reference, zone string, parts []record.Set) (findings []Finding) {
	byName := record.ByName(parts)
	for _, r := range references {
		i := slices.IndexFunc(byName[r.Name], r.IsIn)
		if r.Problem == "" || i < 0 {
			continue
		}
		f := newFinding(zone, byName[r.Name][i], r.Target)
		switch f.Problem = Problem(r.Problem); r.Problem {
		case v1alpha1.TargetReassigned:
			f.Risk, f.Detail = High, fmt.Sprintf("it has passed from %s to another namespace", describeOwner(r.Owner))
		case v1alpha1.TargetReleased:
			f.Risk, f.Detail = High, describeOwner(r.Owner)+" has given it up"
		case v1alpha1.TargetMissing:
			f.Risk, f.Detail = Medium, "its zone has no such name, or no address there"
		}
		findings = append(findings, f)
	}
	return findings
}

func describeOwner(o v1alpha1.TargetOwner) string {
	switch {
	case o.Kind == v1alpha1.OwnerForeign:
		return "its last owner"
	case o.Namespace == "":
		return "a Node"
	}
	return "namespace " + o.Namespace
}

func orphans(book ledger.Reader, z zoneset.Zone, parts []record.Set) (findings []Finding) {
	for _, set := range parts {
		if !z.Owns(set) || set.Live() && isHeld(book, z.Name, set) {
			continue
		}
		f := newFinding(z.Name, set, "")
		f.Problem, f.Risk, f.Detail = Orphaned, Low, "only its marker is left"
		if set.Live() {
			f.Risk, f.Detail = Medium, "no object that Zonesmith watches holds it"
		}
		findings = append(findings, f)
	}
	return findings
}

func isHeld(book ledger.Reader, zone string, set record.Set) bool {
	sameSlot := func(held record.Set) bool {
		return held.Type == set.Type || held.Type.DirectsTraffic() && set.Type.DirectsTraffic()
	}
	for _, holding := range book.Holdings(set.Name) {
		for _, slot := range holding.Slots {
			// A slot whose targets are all withdrawn has a holder and no sets.
			withdrawn := len(slot.Sets) == 0 && slices.Contains(slot.Holders, set.Owner.Holder)
			if holding.Zone == zone && (withdrawn || slices.ContainsFunc(slot.Sets, sameSlot)) {
				return true
			}
		}
	}
	return false
}

func otherOwners(z zoneset.Zone, parts []record.Set) (owners []OtherOwner) {
	names := map[string][]record.Name{}
	for _, set := range parts {
		if set.Owner.ID != "" && !z.Owns(set) {
			names[set.Owner.ID] = append(names[set.Owner.ID], set.Name)
		}
	}
	for _, id := range slices.Sorted(maps.Keys(names)) {
		slices.Sort(names[id])
		owners = append(owners, OtherOwner{z.Name, id, slices.Compact(names[id])})
	}
	return owners
}
