package preview

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/policy"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/core/zoneset"
)

// Result is what came of a trial.
type Result struct {
	// Names are sorted.
	Names    []Name
	Changes  []Change
	Warnings []string
	Roster   []zoneset.Zone
	// Unseen are the kinds that names depend on, and that could not be listed.
	Unseen []record.Kind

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
	// Records are those published, or else those asked for.
	Records []Records `json:"records,omitempty"`
	// Where is the object's file and line, if it has one.
	Where string `json:"where,omitempty"`

	asked []record.Set
}

// ID returns the object that asks.
func (n Name) ID() record.Object {
	return record.Object{Kind: record.Kind(n.Object.Kind), Namespace: n.Object.Namespace, Name: n.Object.Name}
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
}

// Show returns a stored set, for showing.
func Show(s record.Set) Records {
	r := Records{Type: s.Type, TTL: &s.TTL, Values: s.Values(), SetIdentifier: s.ID, Alias: s.Alias, OwnerID: s.Owner.ID}
	if s.Owner.Holder != (record.Object{}) {
		r.Holder = s.Owner.Holder.String()
	}
	if s.Settings != (record.SettingsRef{}) {
		r.Settings = describeSettings(s.Settings.Get())
	}
	for _, share := range s.Shares {
		r.Shares = append(r.Shares, Share{share.Owner.ID, share.Owner.Holder.String(), share.TTL, s.Pooled(share).Values()})
	}
	return r
}

func (j *judgement) show(s record.Set) Records {
	r := Show(s)
	j.hideStandIns(r.Values)
	for _, share := range r.Shares {
		j.hideStandIns(share.Values)
	}
	return r
}

func (j *judgement) hideStandIns(values []string) {
	for i, value := range values {
		if j.addresses.isStandIn(value) {
			values[i] = Unassigned
		}
	}
}

func (j *judgement) change(zone string, c record.Change) Change {
	shown := Change{Zone: zone, Name: c.Name}
	for _, edit := range c.Edits() {
		if edit.Old != nil {
			shown.Old = append(shown.Old, j.show(*edit.Old))
		}
		if edit.New != nil {
			shown.New = append(shown.New, j.show(*edit.New))
		}
	}
	return shown
}

func (j *judgement) report(result *Result) {
	for _, id := range slices.SortedFunc(maps.Keys(j.claims), record.Object.Compare) {
		c := j.claims[id]
		asked := make(map[record.Name][]record.Set, len(c.Requests))
		for _, r := range c.Requests {
			asked[r.Name] = r.Sets
		}
		report := j.book.Report(id)
		for _, v := range report.Verdicts {
			result.Names = append(result.Names, j.name(id, v, asked[v.Name]))
		}
		if _, filed := j.Files.Objects[id]; filed || len(j.Files.Objects) == 0 {
			for _, w := range report.Warnings {
				result.Warnings = append(result.Warnings, fmt.Sprintf("%s: %s", id, w.Message))
			}
		}
	}
	slices.SortStableFunc(result.Names, func(a, b Name) int { return cmp.Compare(a.Name, b.Name) })
}

func (j *judgement) name(id record.Object, v claim.Verdict, asked []record.Set) Name {
	n := Name{
		Name: v.Name, Object: v1alpha1.ObjectRef{Kind: string(id.Kind), Namespace: id.Namespace, Name: id.Name},
		Outcome: v.Outcome(), Cause: v.Cause, Message: v.Message, asked: asked,
	}
	var around []string
	for _, s := range j.book.Standings(v.Name) {
		if around = append(around, s.Zone); !slices.Contains(s.Seated, id) {
			continue
		}
		if n.Zones = append(n.Zones, s.Zone); n.Records == nil {
			for _, set := range s.Sets {
				n.Records = append(n.Records, j.show(set))
			}
		}
	}
	if n.Zones == nil {
		n.Zones = around
	}
	if n.Records == nil {
		for _, set := range asked {
			r := Show(set)
			r.TTL = nil
			n.Records = append(n.Records, r)
		}
	}
	if v.None() && len(asked) == 0 && slices.ContainsFunc(n.Records, func(r Records) bool { return slices.Contains(r.Values, Unassigned) }) {
		n.Outcome, n.Cause = v1alpha1.Pending, v1alpha1.CauseNoAddress
		n.Message = fmt.Sprintf("hostname %q is allowed and free, and waits for an address", n.Name)
	}
	return n
}

// Rule returns the index in spec.allow of the first rule that admits a name, or -1.
func (r *Result) Rule(z zoneset.Zone, n Name) int {
	for i, allow := range z.Object.Spec.Allow {
		one := *z.Object
		one.Spec.Allow = []v1alpha1.AllowRule{allow}
		alone, _ := policy.Parse(&one, "") // A faulty rule admits nothing.
		if _, denial := alone.Admit(r.namespaces[n.Object.Namespace], n.Name, n.asked); denial == nil {
			return i
		}
	}
	return -1
}

// describeSettings lists those that are set.
func describeSettings(settings record.Settings) string {
	var parts []string
	for field, value := range reflect.ValueOf(settings).Fields() {
		if !value.IsZero() {
			parts = append(parts, fmt.Sprintf("%s=%+v", field.Name, value))
		}
	}
	return strings.Join(parts, " ")
}
