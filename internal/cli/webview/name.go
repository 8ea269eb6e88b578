package webview

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/cli/inspect"
	"github.com/zonesmith/zonesmith/internal/cli/plan"
	"github.com/zonesmith/zonesmith/internal/cli/tracker"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/core/zoneset"
)

// maxAskers is how many objects a name's page lists in one place. Thousands of Ingresses can have one host.
const maxAskers = 20

type namePage struct {
	Name record.Name
	// Lead is the holder, or else the first object that asks. It is nil if none does.
	Lead *tracker.Row
	// Paths has one for each view.
	Paths []path
	// Flags are the concerns that the verdict does not tell, one of each sort.
	Flags []flag
	// Targets are set if the answer is chosen among them.
	Targets []target
	// Rivals ask for the name and do not have it. Askers counts all objects that ask.
	Rivals []*tracker.Row
	Askers int
	// Sharers counts those that hold the name beside Lead.
	Sharers int
	Steps   []step
	// Check is what the backend, the server and the Events say.
	Check check
	// Changes has the newest first.
	Changes []inspect.Change
}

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

func (p *namePage) AskersURL() string { return filter{Search: string(p.Name)}.URL() }

// LeadsTo returns the first few targets that are answered.
func (p *namePage) LeadsTo() string {
	var answered plan.Records
	for _, t := range p.Targets {
		if t.Answered && !slices.Contains(answered.Values, t.Target) {
			answered.Values = append(answered.Values, t.Target)
		}
	}
	if len(p.Targets) == 0 && len(p.Lead.Records) > 0 {
		answered = p.Lead.Records[0]
	}
	return strings.TrimSuffix(targets(answered), ".")
}

// Shared returns the stored sets that several clusters may pool.
func (p path) Shared() []plan.Records {
	return slices.DeleteFunc(slices.Clone(p.Records), func(r plan.Records) bool { return !p.Stored || len(r.Shares) == 0 })
}

func (s *site) name(r *http.Request, snapshot *tracker.Snapshot) view {
	text := r.PathValue("name")
	name, err := record.ParseName(text)
	if err != nil || name == "" {
		return notice(http.StatusNotFound, "That is not a name", fmt.Sprintf("%.300q cannot be a DNS name: %v.", text, err))
	}
	rows := snapshot.Find(name)
	p := &namePage{Name: name, Askers: len(rows), Check: s.checks.of(name, rows, r.URL.Query().Get("again"))}
	var holders []*tracker.Row
	for _, row := range rows {
		if holds(row) {
			holders = append(holders, row)
		}
	}
	if len(holders) == 0 {
		holders = rows[:min(1, len(rows))]
	}
	for _, row := range rows {
		if !holds(row) && row != holders[0] && len(p.Rivals) < maxAskers {
			p.Rivals = append(p.Rivals, row)
		}
	}
	if len(holders) > 0 {
		p.Lead, p.Sharers = holders[0], len(holders)-1
	}

	p.Flags, p.Targets = flagsOfName(snapshot, name, rows), targetsOf(rows)

	deciding := snapshot.Judged.ZonesOf(name)
	for _, z := range snapshot.Zones {
		if slices.Contains(deciding, z.Name) {
			p.Paths = append(p.Paths, s.path(snapshot, z, holders, p.Check.Explanation))
		}
	}
	if len(p.Paths) == 0 {
		p.Paths = []path{newPath(holders)}
	}
	if e := p.Check.Explanation; e != nil {
		p.Changes = slices.Clone(e.Changes)
		slices.Reverse(p.Changes)
	}
	p.Steps = s.nextSteps(p, snapshot.Namespace)
	return view{Title: string(name), Tab: "names", Name: p}
}

func flagsOfName(snapshot *tracker.Snapshot, name record.Name, rows []*tracker.Row) (all []flag) {
	for _, row := range rows {
		for _, f := range flags(row) {
			if !slices.ContainsFunc(all, func(have flag) bool { return have.Word == f.Word }) {
				all = append(all, f)
			}
		}
	}
	for _, r := range unheldDangling(snapshot) {
		if r.Name == name {
			all = append(all, flag{dangling, r.Why})
		}
	}
	return all
}

// holds reports whether a row's object has records at the name.
func holds(row *tracker.Row) bool {
	return row.Outcome == v1alpha1.Published || row.Cause == v1alpha1.CauseAddressHeld
}

// newPath returns as much of a path as the objects alone tell.
func newPath(objects []*tracker.Row) path {
	p := path{Objects: objects[:min(len(objects), maxAskers)], ObjectTone: neutral, RuleTone: neutral, RecordsTone: neutral, AnswerTone: neutral}
	for _, row := range p.Objects {
		for _, r := range row.Records {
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
	p := newPath(slices.DeleteFunc(slices.Clone(holders), func(row *tracker.Row) bool { return !slices.Contains(row.Zones, z.Name) }))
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

// AnswerLines returns the answer's records without the name that the page is about.
func (p path) AnswerLines(name record.Name) (lines []string) {
	for _, text := range p.Checked.Answer.Records {
		lines = append(lines, strings.TrimPrefix(text, string(name)+" "))
	}
	return lines
}
