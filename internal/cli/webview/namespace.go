package webview

import (
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/cli/plan"
	"github.com/zonesmith/zonesmith/internal/cli/tracker"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

type namespacesPage struct {
	Items []namespaceItem
	// Idle counts those with neither a grant nor a name, which are not listed.
	Idle int
}

type namespaceItem struct {
	Name, Domains string
	outcomes
}

func (s *site) namespaces(_ *http.Request, snapshot *tracker.Snapshot) view {
	counts := map[string]*outcomes{}
	for name := range snapshot.Access {
		counts[name] = &outcomes{}
	}
	for name := range snapshot.Namespaces {
		counts[name] = &outcomes{}
	}
	for _, row := range snapshot.Rows {
		counts[row.Object.Namespace].Add(row.Outcome)
	}
	delete(counts, "") // Nodes have none.
	p := &namespacesPage{}
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		if domains := snapshot.Access[name].AllowedDomains; len(domains)+counts[name].Total() > 0 {
			p.Items = append(p.Items, namespaceItem{name, firstFew(domains), *counts[name]})
		} else {
			p.Idle++
		}
	}
	return view{Title: "Namespaces", Tab: "namespaces", Namespaces: p}
}

type namespacePage struct {
	Name string
	outcomes
	Grants []grant
	// Rows are the first of its names, those that are not published ahead.
	Rows []*tracker.Row
	// Try is the text in the box, and Availability is nil if that is empty.
	Try, Example string
	Availability *availability
}

type grant struct {
	v1alpha1.Grant
	// Used is how many names count against Quota, if the grant has one.
	Used, Quota int
}

func (p *namespacePage) NamesURL() string { return filter{Namespace: p.Name}.URL() }

func (s *site) namespace(r *http.Request, snapshot *tracker.Snapshot) view {
	p := &namespacePage{Name: r.PathValue("namespace"), Try: r.URL.Query().Get("try"), Example: "web.example.com"}
	var published []*tracker.Row
	var held [][]*plan.Name
	for _, row := range snapshot.Rows {
		if row.Object.Namespace != p.Name {
			continue
		}
		// The rows of one name stand together.
		if row.Holds() && (len(held) == 0 || held[len(held)-1][0].Name != row.Name.Name) {
			held = append(held, holdersOf(snapshot, row.Name.Name))
		}
		if p.Add(row.Outcome); row.Outcome != v1alpha1.Published && len(p.Rows) < maxAskers {
			p.Rows = append(p.Rows, row)
		} else if row.Outcome == v1alpha1.Published && len(published) < maxAskers {
			published = append(published, row)
		}
	}
	p.Rows = append(p.Rows, published[:min(len(published), maxAskers-len(p.Rows))]...)

	access, known := snapshot.Access[p.Name]
	switch {
	case snapshot.Namespace != "" && p.Name != snapshot.Namespace:
		// The same for every other namespace, so that it does not tell which exist.
		return notice(http.StatusNotFound, "This view has only the namespace "+snapshot.Namespace, "To see another, start the web view there.",
			step{"You need the role `view` in it.", s.zonesmith("ui", "-n", "NAMESPACE")})
	case !known && p.Total() == 0 && snapshot.Namespace == "":
		return notice(http.StatusNotFound, "Zonesmith knows no such namespace", "Check the spelling. If the namespace exists, check that Zonesmith runs.")
	}
	used := snapshot.Judged.QuotaUse(p.Name, held)
	for _, g := range access.Grants {
		shown := grant{Grant: g}
		if g.MaxNames != nil {
			shown.Used, shown.Quota = used[g.Zone], int(*g.MaxNames)
		}
		p.Grants = append(p.Grants, shown)
	}
	if len(access.AllowedDomains) > 0 {
		p.Example = "web." + access.AllowedDomains[0]
	}
	if text := strings.TrimSpace(p.Try); text != "" {
		p.Availability = s.availability(snapshot, p.Name, text, used)
	}
	return view{Title: p.Name, Tab: "namespaces", Namespace: p}
}

// holdersOf returns those of all namespaces, as the controller has reported them.
func holdersOf(snapshot *tracker.Snapshot, name record.Name) (holders []*plan.Name) {
	for _, row := range snapshot.Find(name) {
		if row.Holds() {
			holders = append(holders, &row.Name)
		}
	}
	return holders
}
