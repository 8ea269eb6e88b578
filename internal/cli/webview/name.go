package webview

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/zonesmith/zonesmith/internal/cli/inspect"
	"github.com/zonesmith/zonesmith/internal/cli/tracker"
	"github.com/zonesmith/zonesmith/internal/core/record"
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

func (p *namePage) AskersURL() string { return filter{Search: string(p.Name)}.URL() }

// LeadsTo returns the first few targets that are answered. Where views differ, it gives those of each.
func (p *namePage) LeadsTo() string {
	var all, inViews []string
	for _, path := range p.Paths {
		if leadsTo := path.leadsTo(p.Targets); leadsTo != "" {
			all, inViews = append(all, leadsTo), append(inViews, leadsTo+" in the view "+path.Zone.View)
		}
	}
	if all = slices.Compact(all); len(all) == 1 {
		return all[0]
	}
	return strings.Join(inViews, ", and to ")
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
		if row.Holds() {
			holders = append(holders, row)
		}
	}
	if len(holders) == 0 {
		holders = rows[:min(1, len(rows))]
	}
	for _, row := range rows {
		if !row.Holds() && row != holders[0] && len(p.Rivals) < maxAskers {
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
		p.Paths = []path{newPath("", holders)}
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
