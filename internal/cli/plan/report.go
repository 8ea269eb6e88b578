package plan

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/ledger"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// This file turns a settled ledger into the names and changes of a Result.

func (r *run) show(s record.Set) Records {
	shown := Show(s)
	r.hideStandIns(shown.Values)
	for _, share := range shown.Shares {
		r.hideStandIns(share.Values)
	}
	return shown
}

func (r *run) showSorted(sets []record.Set) (records []Records) {
	for _, set := range record.Sort(sets) {
		records = append(records, r.show(set))
	}
	return records
}

func (r *run) hideStandIns(values []string) {
	for i, value := range values {
		if r.addresses.isStandIn(value) {
			values[i] = Unassigned
		}
	}
}

func (r *run) change(zone string, c record.Change, braked bool) Change {
	shown := Change{Zone: zone, Name: c.Name, Braked: braked}
	for _, edit := range c.Edits() {
		if edit.Old != nil {
			shown.Old = append(shown.Old, r.show(*edit.Old))
		}
		if edit.New != nil {
			shown.New = append(shown.New, r.show(*edit.New))
		}
	}
	return shown
}

func (r *run) report(book ledger.Reader) {
	// Thousands of Ingresses may have one host, so each name is looked up once.
	holdings := map[record.Name][]holding{}
	for _, id := range slices.SortedFunc(maps.Keys(r.claims), record.Object.Compare) {
		c := r.claims[id]
		asked := make(map[record.Name]claim.Request, len(c.Requests))
		for _, request := range c.Requests {
			asked[request.Name] = request
		}
		report := book.Report(id)
		r.noteUnselected(book, c, report.Verdicts)
		if r.Files.Where[id] != "" {
			report.Verdicts = append(report.Verdicts, skippedHosts(c, report.Verdicts)...)
		}
		for _, v := range report.Verdicts {
			if holdings[v.Name] == nil {
				holdings[v.Name] = holdingsOf(book, v.Name)
			}
			r.Names = append(r.Names, r.name(holdings[v.Name], id, v, asked[v.Name]))
		}
		if _, filed := r.Files.Objects[id]; filed || len(r.Files.Objects) == 0 {
			for _, w := range report.Warnings {
				// A manifest's workload does not run yet.
				if !filed || w.Cause != v1alpha1.CauseAllTargetsUnhealthy {
					r.Warnings = append(r.Warnings, fmt.Sprintf("%s: %s", r.describe(id), w.Message))
				}
			}
		}
	}
	for _, id := range slices.SortedFunc(maps.Keys(r.Files.Where), record.Object.Compare) {
		r.explainSilence(id)
	}
	slices.SortStableFunc(r.Names, func(a, b Name) int { return cmp.Compare(a.Name, b.Name) })
}

// holding is what each object holds of one name in one zone.
type holding struct {
	zone string
	sets map[record.Object][]record.Set
}

func holdingsOf(book ledger.Reader, name record.Name) (holdings []holding) {
	for _, inZone := range book.Holdings(name) {
		h := holding{inZone.Zone, map[record.Object][]record.Set{}}
		for _, slot := range inZone.Slots {
			for _, holder := range slot.Holders {
				h.sets[holder] = append(h.sets[holder], slot.Sets...)
			}
		}
		holdings = append(holdings, h)
	}
	return holdings
}

func (r *run) name(holdings []holding, id record.Object, v claim.Verdict, request claim.Request) Name {
	n := Name{
		Name: v.Name, Object: claim.RefTo(id),
		Outcome: v.Outcome(), Cause: v.Cause, Message: v.Message,
		request: request, created: r.claims[id].Created, sharedWith: r.claims[id].SharedWith,
	}
	var around []string
	asked := request.Sets
	for _, h := range holdings {
		if sets, selected := n.askedOf(h.zone); selected {
			if around = append(around, h.zone); len(around) == 1 {
				asked = sets
			}
		}
		sets, holds := h.sets[id]
		if !holds {
			continue
		}
		if n.Zones = append(n.Zones, h.zone); n.Records == nil {
			n.Records = r.showSorted(sets)
		}
	}
	if n.Zones == nil {
		n.Zones = around
	}
	if n.Records == nil {
		n.Records = showAsked(asked)
	}
	if len(n.Zones) > 1 {
		n.otherRecords = r.otherRecords(holdings, n)
	}
	if v.None() && len(asked) == 0 && slices.ContainsFunc(n.Records, func(shown Records) bool { return slices.Contains(shown.Values, Unassigned) }) {
		n.Outcome, n.Cause = v1alpha1.Pending, v1alpha1.CauseNoAddress
		n.Message = fmt.Sprintf("hostname %q is allowed and free, and waits for an address", n.Name)
	}
	return n
}

// otherRecords returns what a name publishes, or else asks for, in each of its zones but the first.
func (r *run) otherRecords(holdings []holding, n Name) map[string][]Records {
	byZone := map[string][]Records{}
	for _, h := range holdings {
		if !slices.Contains(n.Zones[1:], h.zone) {
			continue
		}
		if byZone[h.zone] = r.showSorted(h.sets[n.ID()]); byZone[h.zone] == nil {
			asked, _ := n.askedOf(h.zone)
			byZone[h.zone] = showAsked(asked)
		}
	}
	return byZone
}
