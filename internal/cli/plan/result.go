package plan

import (
	"time"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/ledger"
	"github.com/zonesmith/zonesmith/internal/core/policy"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/core/source"
	"github.com/zonesmith/zonesmith/internal/core/zoneset"
	"github.com/zonesmith/zonesmith/internal/engine"
)

// Result is what came of a simulation.
type Result struct {
	// Names are sorted.
	Names    []Name
	Changes  []Change
	Warnings []string
	// Notes say why some objects of the files get no name, where that is probably meant.
	Notes []string
	Zones []zoneset.Zone
	// Unselected are sorted by object.
	Unselected []Unselected
	// Unseen are the kinds that names depend on, and that could not be listed.
	Unseen []record.Kind

	engine     *engine.Engine
	namespaces map[string]policy.Namespace
}

// Name is the verdict on one name of one object.
type Name struct {
	// Name is empty if the text was no name.
	Name   record.Name        `json:"name,omitempty"`
	Object v1alpha1.ObjectRef `json:"object"`
	// Zones are those that publish the name, or else those that it lies in.
	Zones   []string         `json:"zones,omitempty"`
	Outcome v1alpha1.Outcome `json:"outcome"`
	Cause   v1alpha1.Cause   `json:"cause,omitempty"`
	Message string           `json:"message,omitempty"`
	// Dangling has the running Zonesmith's warning about each target that was given up.
	Dangling []string `json:"dangling,omitempty"`
	// Records are those published, or else those asked for.
	Records []Records `json:"records,omitempty"`
	// Targets are set by `status` and `explain`, for a name whose targets are chosen among.
	Targets []v1alpha1.TargetStatus `json:"targets,omitempty"`
	// Where is the object's file and line, if it has one.
	Where string `json:"where,omitempty"`

	// request is zero for a verdict on a whole object.
	request claim.Request
	// created and sharedWith are the object's.
	created    time.Time
	sharedWith []string
	// otherRecords has the records in each of Zones but the first, by zone.
	otherRecords map[string][]Records
}

// Holds reports whether the object has records at the name.
func (n Name) Holds() bool {
	return n.Outcome == v1alpha1.Published || n.Cause == v1alpha1.CauseAddressHeld
}

// RecordsIn is Records for one of the name's zones. Records itself is of the first, and views can differ.
func (n Name) RecordsIn(zone string) []Records {
	records, other := n.otherRecords[zone]
	if asked, _ := n.askedOf(zone); len(n.Targets) > 0 && len(asked) > 0 {
		return showAsked(asked) // As in SetTargets.
	} else if other {
		return records
	}
	return n.Records
}

// askedOf returns the sets that a zone is asked for, and whether it is asked for the name at all.
func (n Name) askedOf(zone string) (_ []record.Set, asked bool) {
	if r := n.request.In(zone); r != nil {
		return r.Sets, true
	}
	return nil, false
}

// SetTargets adds what the cluster reports of a steered name. Its Records become those asked for, since a
// simulation sends no probes and cannot know which are answered.
func (n *Name) SetTargets(targets []v1alpha1.TargetStatus) {
	if n.Targets = targets; len(targets) == 0 {
		return
	}
	if asked, _ := n.askedOf(targets[0].Zone); len(asked) > 0 {
		n.Records = showAsked(asked)
	}
}

func showAsked(sets []record.Set) (records []Records) {
	for _, set := range sets {
		shown := Show(set)
		shown.TTL = nil
		records = append(records, shown)
	}
	return records
}

// ID returns the object that asks.
func (n Name) ID() record.Object {
	return claim.ObjectOf(n.Object)
}

// Records is a set, for showing.
type Records struct {
	Type          record.Type `json:"type"`
	TTL           *uint32     `json:"ttl,omitempty"`
	Values        []string    `json:"values"`
	SetIdentifier string      `json:"setIdentifier,omitempty"`
	Alias         bool        `json:"alias,omitempty"`
	// Settings are the provider's, if any are set.
	Settings string `json:"settings,omitempty"`
	// Holder and OwnerID are what the set's marker says.
	Holder  string `json:"holder,omitempty"`
	OwnerID string `json:"ownerID,omitempty"`
	// Shares are what each cluster brings, if clusters may pool the set.
	Shares []Share `json:"shares,omitempty"`
}

// Share is one cluster's part of a set, for showing.
type Share struct {
	OwnerID string   `json:"ownerID"`
	Holder  string   `json:"holder"`
	TTL     uint32   `json:"ttl"`
	Values  []string `json:"values"`
}

// Change is what would be written at one name.
type Change struct {
	Zone string      `json:"zone"`
	Name record.Name `json:"name"`
	Old  []Records   `json:"old,omitempty"`
	New  []Records   `json:"new,omitempty"`
	// Braked says that the deletion brake would hold it back.
	Braked bool `json:"braked,omitempty"`
	// Paused says that it would be made only when a pause ends.
	Paused bool `json:"paused,omitempty"`
}

// Show returns a stored set, for showing.
func Show(s record.Set) Records {
	r := Records{Type: s.Type, TTL: &s.TTL, Values: s.Values(), SetIdentifier: s.ID, Alias: s.Alias, OwnerID: s.Owner.ID}
	if s.Owner.Holder != (record.Object{}) {
		r.Holder = s.Owner.Holder.String()
	}
	if s.Settings != (record.SettingsRef{}) {
		r.Settings = source.DescribeSettings(s.Settings.Get())
	}
	for _, share := range s.Shares {
		r.Shares = append(r.Shares, Share{share.Owner.ID, share.Owner.Holder.String(), share.TTL, s.Pooled(share).Values()})
	}
	return r
}

// View asks questions of the ledger, as it is once the changes are made.
func (r *Result) View(ask func(ledger.Reader)) { r.engine.View(ask) }

// ZonesOf returns the zone that decides on a name in each view.
func (r *Result) ZonesOf(name record.Name) (zones []string) {
	r.engine.View(func(book ledger.Reader) {
		for _, holding := range book.Holdings(name) {
			zones = append(zones, holding.Zone)
		}
	})
	return zones
}

// Adoptable returns the sets of a zone that an admin could give to an object, once the changes are made.
func (r *Result) Adoptable(zone string) (sets []ledger.Adoptable) {
	r.engine.View(func(book ledger.Reader) { sets = book.Adoptable(zone) })
	return sets
}

// Rule returns the index in spec.allow of the first rule that admits a name, or -1.
func (r *Result) Rule(z zoneset.Zone, n Name) int {
	asked, selected := n.askedOf(z.Name)
	if !selected {
		return -1
	}
	for i, allow := range z.Object.Spec.Allow {
		one := *z.Object
		one.Spec.Allow = []v1alpha1.AllowRule{allow}
		alone, _ := policy.Parse(&one, "") // A faulty rule admits nothing.
		if _, denial := alone.Admit(r.namespaces[n.Object.Namespace], n.Name, asked); denial == nil {
			return i
		}
	}
	return -1
}
