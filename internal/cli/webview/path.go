package webview

import (
	"fmt"
	"slices"
	"strings"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/cli/inspect"
	"github.com/zonesmith/zonesmith/internal/cli/plan"
	"github.com/zonesmith/zonesmith/internal/cli/tracker"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/core/zoneset"
)

// path is the way from the objects to the answer, through one zone.
type path struct {
	Objects []*tracker.Row
	// Zone is nil if the name lies in none.
	Zone *zoneCard
	// Rule is the one that admits the name, unless it is nil.
	Rule    *rule
	Records []plan.Records
	// Stored says that Records are what the backend has, and not only what is asked for.
	Stored bool
	// Checked is nil until there is a check.
	Checked *inspect.NameInZone

	ObjectTone, RuleTone, RecordsTone, AnswerTone tone
	// AnswerNote compares the answer with what is published.
	AnswerNote string
}

type rule struct {
	Title string
	v1alpha1.AllowRule
}

// newPath returns as much of a path as the objects alone tell. The zone is empty if there is none.
func newPath(zone string, objects []*tracker.Row) path {
	p := path{Objects: objects[:min(len(objects), maxAskers)], ObjectTone: neutral, RuleTone: neutral, RecordsTone: neutral, AnswerTone: neutral}
	for _, row := range p.Objects {
		for _, r := range row.RecordsIn(zone) {
			// The members of a pool have one set between them.
			i := slices.IndexFunc(p.Records, func(have plan.Records) bool { return have.Type == r.Type && have.SetIdentifier == r.SetIdentifier })
			if i < 0 {
				p.Records = append(p.Records, r)
			} else {
				p.Records[i].Values = slices.Compact(slices.Sorted(slices.Values(slices.Concat(p.Records[i].Values, r.Values))))
			}
		}
	}
	if len(objects) == 0 {
		return p
	}
	// The verdict colours the stage at which the name has stopped.
	p.ObjectTone = good
	lead := objects[0]
	switch lead.Cause {
	case v1alpha1.CauseNotAllowed, v1alpha1.CauseQuotaExceeded:
		p.RuleTone = bad
	case v1alpha1.CauseNoAddress, v1alpha1.CauseAddressHeld, v1alpha1.CauseInvalidTarget, v1alpha1.CauseInvalidSetting, v1alpha1.CauseNoListener:
		p.ObjectTone = verdictTone(lead.Outcome)
	default:
		p.RecordsTone = verdictTone(lead.Outcome)
	}
	for _, row := range p.Objects {
		if found := flags(row); len(found) > 0 && p.RecordsTone != bad {
			p.RecordsTone = found[0].Tone
		}
	}
	return p
}

func (s *site) path(snapshot *tracker.Snapshot, z zoneset.Zone, holders []*tracker.Row, e *inspect.Explanation) path {
	// An object may be in only one of several views.
	p := newPath(z.Name, slices.DeleteFunc(slices.Clone(holders), func(row *tracker.Row) bool { return !slices.Contains(row.Zones, z.Name) }))
	p.Zone = new(s.zoneCard(z))
	if len(p.Objects) > 0 {
		if i := snapshot.Judged.Rule(z, p.Objects[0].Name); i >= 0 {
			if p.Rule = (&rule{fmt.Sprintf("spec.allow[%d]", i), z.Object.Spec.Allow[i]}); inspect.FromGrants(z) {
				p.Rule.Title = "The namespace's grant"
			}
			if p.RuleTone != bad {
				p.RuleTone = good
			}
		}
	}
	if e == nil {
		return p
	}
	i := slices.IndexFunc(e.Zones, func(in inspect.NameInZone) bool { return in.Name == z.Name })
	if i < 0 {
		return p
	}
	p.Checked = &e.Zones[i]
	published := p.Checked.Expected != nil
	switch answer := p.Checked.Answer; {
	case answer.Server == "":
		p.AnswerNote = "No server is known. Start `zonesmith ui` with `--server`."
	case !answer.Replied():
		p.AnswerTone = warn
	case published && answer.Confirms(p.Checked.Expected):
		p.AnswerTone, p.AnswerNote = good, "As published"
	case published:
		p.AnswerTone, p.AnswerNote = bad, "Not what is published"
	}
	if len(p.Checked.Stored) > 0 {
		p.Records, p.Stored = p.Checked.Stored, true
	} else if published && p.Checked.Unread == "" {
		p.RecordsTone = bad
	}
	return p
}

// leadsTo takes the steered targets of all zones. It is empty if no object holds the name in this one.
func (p path) leadsTo(steered []target) string {
	if p.Zone == nil || len(p.Objects) == 0 {
		return ""
	}
	steered = slices.DeleteFunc(slices.Clone(steered), func(t target) bool { return t.Zone != p.Zone.Name })
	var answered plan.Records
	for _, t := range steered {
		if t.Answered && !slices.Contains(answered.Values, t.Target) {
			answered.Values = append(answered.Values, t.Target)
		}
	}
	if records := p.Objects[0].RecordsIn(p.Zone.Name); len(steered) == 0 && len(records) > 0 {
		answered = records[0]
	}
	return strings.TrimSuffix(targets(answered), ".")
}

// Shared returns the stored sets that several clusters may pool.
func (p path) Shared() []plan.Records {
	return slices.DeleteFunc(slices.Clone(p.Records), func(r plan.Records) bool { return !p.Stored || len(r.Shares) == 0 })
}

// AnswerLines returns the answer's records without the name that the page is about.
func (p path) AnswerLines(name record.Name) (lines []string) {
	for _, text := range p.Checked.Answer.Records {
		lines = append(lines, strings.TrimPrefix(text, string(name)+" "))
	}
	return lines
}
