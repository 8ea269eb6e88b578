package webview

import (
	"cmp"
	"net/http"
	"slices"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/cli/tracker"
)

const (
	// maxPerConcern is how many names the overview lists for one concern, and maxZones how many zones.
	maxPerConcern = 5
	maxZones      = 60
)

type overviewPage struct {
	outcomes
	Namespace string
	// Attention counts the zones' issues, the names with a concern, and the unheld records.
	Attention  int
	ZoneIssues []zoneIssue
	Concerns   []concernGroup
	// Unheld has the first of UnheldCount dangling records that no object holds. Audit is the command that lists all.
	Unheld      []unheldRecord
	UnheldCount int
	Audit       string
	Zones       []zoneCard
	// MoreZones is how many of ZoneCount are left out of Zones.
	ZoneCount, MoreZones int
	// FirstSteps are for a cluster with no zone or no name.
	FirstSteps []step
}

// concernGroup is the first few names that have one concern.
type concernGroup struct {
	concern
	Count int
	First []concerned
}

type concerned struct {
	*tracker.Row
	Why string
}

func (s *site) overview(_ *http.Request, snapshot *tracker.Snapshot) view {
	p := &overviewPage{Namespace: snapshot.Namespace, Concerns: make([]concernGroup, len(concerns))}
	byZone := map[string]*outcomes{}
	for _, z := range snapshot.Zones {
		byZone[z.Name] = &outcomes{}
	}
	for i, c := range concerns {
		p.Concerns[i].concern = c
	}
	for _, row := range snapshot.Rows {
		p.Add(row.Outcome)
		for _, zone := range row.Zones {
			if counts := byZone[zone]; counts != nil {
				counts.Add(row.Outcome)
			}
		}
		for i := range p.Concerns {
			group := &p.Concerns[i]
			if why := group.of(row); why != "" {
				if group.Count++; group.Count <= maxPerConcern {
					group.First = append(group.First, concerned{row, why})
				}
				p.Attention++
			}
		}
	}
	p.Concerns = slices.DeleteFunc(p.Concerns, func(g concernGroup) bool { return g.Count == 0 })

	for _, z := range snapshot.Zones {
		card := s.zoneCard(z)
		card.outcomes = *byZone[z.Name]
		granted := slices.ContainsFunc(snapshot.Access[snapshot.Namespace].Grants, func(g v1alpha1.Grant) bool { return g.Zone == z.Name })
		if snapshot.Namespace == "" || granted || card.Total() > 0 {
			p.Zones = append(p.Zones, card)
		}
	}
	slices.SortFunc(p.Zones, func(a, b zoneCard) int {
		return cmp.Or(cmp.Compare(len(b.Issues), len(a.Issues)), cmp.Compare(b.Refused+b.Pending, a.Refused+a.Pending), cmp.Compare(a.Domain, b.Domain), cmp.Compare(a.Name, b.Name))
	})
	p.ZoneCount, p.MoreZones = len(p.Zones), max(0, len(p.Zones)-maxZones)
	for _, z := range p.Zones {
		p.ZoneIssues = append(p.ZoneIssues, z.Issues...)
	}
	if unheld := unheldDangling(snapshot); snapshot.Namespace == "" {
		p.Unheld, p.UnheldCount, p.Audit = unheld[:min(len(unheld), maxPerConcern)], len(unheld), s.onBackends("audit")
	}
	p.Attention += len(p.ZoneIssues) + p.UnheldCount
	p.Zones, p.ZoneIssues = p.Zones[:min(len(p.Zones), maxZones)], p.ZoneIssues[:min(len(p.ZoneIssues), maxZones)]
	p.FirstSteps = s.firstSteps(p)
	return view{Title: "Overview", Tab: "overview", Overview: p}
}

func (s *site) firstSteps(p *overviewPage) []step {
	namespace := cmp.Or(p.Namespace, "default")
	switch {
	case len(p.Zones) == 0 && p.Namespace != "":
		return []step{{Text: "No zone is granted to this namespace. Ask an admin for a rule in `spec.allow` of a DNSZone."}}
	case len(p.Zones) == 0:
		zone := `{"apiVersion": "zonesmith.dev/v1alpha1", "kind": "DNSZone", "metadata": {"name": "example"}, "spec": {"domain": "example.com", "allow": [{"namespaces": ["default"]}]}}`
		return []step{{"There is no DNSZone yet. An admin creates one to say which namespaces may use a domain.", shell("echo", zone) + " | " + s.kubectl("apply", "-f", "-")}}
	case p.Total() == 0:
		return []step{{"No object asks for a name yet. Give one to a Service, and it appears here.",
			s.kubectl("-n", namespace, "annotate", "service", "SERVICE", v1alpha1.AnnotationHostname+"=web."+string(p.Zones[0].Domain))}}
	}
	return nil
}
