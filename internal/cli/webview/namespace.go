package webview

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/cli/inspect"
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
		counts[row.Object.Namespace].add(row)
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
	// Try is the text in the box, and Trial is nil if that is empty.
	Try, Example string
	Trial        *trial
}

type grant struct {
	v1alpha1.Grant
	// Used is how many names count against Quota, if the grant has one.
	Used, Quota int
}

// trial says whether a namespace could have a name.
type trial struct {
	Tone    tone
	Verdict string
	step
	// Name is empty if the text was no name.
	Name record.Name
}

func (p *namespacePage) NamesURL() string { return filter{Namespace: p.Name}.URL() }

func (s *site) namespace(r *http.Request, snapshot *tracker.Snapshot) view {
	p := &namespacePage{Name: r.PathValue("namespace"), Try: r.URL.Query().Get("try"), Example: "web.example.com"}
	var published []*tracker.Row
	for _, row := range snapshot.Rows {
		if row.Object.Namespace != p.Name {
			continue
		}
		if p.add(row); row.Outcome != v1alpha1.Published && len(p.Rows) < maxAskers {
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
	held := namesHeld(snapshot, p.Name)
	for _, g := range access.Grants {
		shown := grant{Grant: g}
		if g.MaxNames != nil {
			shown.Used, shown.Quota = held[g.Zone], int(*g.MaxNames)
		}
		p.Grants = append(p.Grants, shown)
	}
	if len(access.AllowedDomains) > 0 {
		p.Example = "web." + access.AllowedDomains[0]
	}
	if text := strings.TrimSpace(p.Try); text != "" {
		p.Trial = s.try(snapshot, p.Name, text)
	}
	return view{Title: p.Name, Tab: "namespaces", Namespace: p}
}

// namesHeld counts a namespace's names in each zone. It goes by the controller's reports, because a
// ledger that has read no backend would give each contested name to the oldest object.
func namesHeld(snapshot *tracker.Snapshot, namespace string) map[string]int {
	counts, last := map[string]int{}, map[string]record.Name{}
	for _, row := range snapshot.Rows {
		if row.Object.Namespace != namespace || !holds(row) {
			continue
		}
		for _, zone := range row.Zones {
			// The rows of one name stand together.
			if last[zone] != row.Name.Name {
				counts[zone], last[zone] = counts[zone]+1, row.Name.Name
			}
		}
	}
	return counts
}

func (s *site) try(snapshot *tracker.Snapshot, namespace, text string) *trial {
	name, err := record.ParseName(text)
	if err != nil {
		return &trial{Tone: bad, Verdict: "No", step: step{Text: fmt.Sprintf("That is not a name: %v.", err)}}
	}
	no := func(why string) *trial { return &trial{bad, "No", step{Text: why}, name} }
	rows := snapshot.Find(name)
	if i := slices.IndexFunc(rows, func(row *tracker.Row) bool { return row.Object.Namespace == namespace && holds(row) }); i >= 0 {
		return &trial{good, "It has it already", step{Text: fmt.Sprintf("%s holds it.", rows[i].ID())}, name}
	}
	set, _ := inspect.UsualRequest(name)
	problem := snapshot.Judged.CouldHave(set, namespace, namesHeld(snapshot, namespace))
	// What happens to the name in the other views is no obstacle.
	zones, held := snapshot.Judged.Granting(name, namespace)
	rows = slices.DeleteFunc(slices.Clone(rows), func(row *tracker.Row) bool { return !inAny(row, zones) })
	holder := slices.IndexFunc(rows, holds)
	// The controller has read the backend, and so knows of records that no object here stands for.
	refused := slices.IndexFunc(rows, func(row *tracker.Row) bool { return row.Cause == v1alpha1.CauseNameTaken })
	switch until, reserved := reservedUntil(snapshot, zones, name, namespace); {
	case problem.Cause == v1alpha1.CauseNotAllowed:
		return no(problem.Message)
	case holder >= 0 && held && problem.None():
		// Only a transfer lets a newcomer have a name that another namespace holds.
		return &trial{good, "Yes", step{Text: fmt.Sprintf("%s holds it, and hands it over when an object here asks for it.", rows[holder].ID())}, name}
	case holder >= 0:
		return no(fmt.Sprintf("%s holds it. Its owners can share the name, or hand it over.", rows[holder].ID()))
	case refused >= 0:
		return no(rows[refused].Message)
	case !problem.None():
		return no(problem.Message)
	case reserved:
		return &trial{warn, "Not yet", step{Text: "It is reserved for the namespace that last held it, until " + until.Local().Format(time.TimeOnly) + "."}, name}
	}
	yes := &trial{good, "Yes", step{Text: "A rule admits it, and no object holds it. Its page shows whether the backend has someone else's record."}, name}
	if snapshot.Namespace != "" {
		yes.Verdict, yes.Text = "Yes, if it is free", "The namespace's grant admits it. This view cannot see whether another namespace holds it."
	}
	if set.Type == record.A {
		yes.Command = s.kubectl("-n", namespace, "annotate", "service", "SERVICE", v1alpha1.AnnotationHostname+"="+string(name))
	}
	return yes
}

func inAny(row *tracker.Row, zones []string) bool {
	return slices.ContainsFunc(row.Zones, func(zone string) bool { return slices.Contains(zones, zone) })
}

// reservedUntil looks for another namespace's reservation in the status of some zones.
func reservedUntil(snapshot *tracker.Snapshot, zones []string, name record.Name, namespace string) (_ time.Time, reserved bool) {
	for _, z := range snapshot.Zones {
		status := z.Object.Status
		if !slices.Contains(zones, z.Name) || z.Object.Spec.ReserveFor == nil ||
			slices.ContainsFunc(status.Handovers, func(h v1alpha1.Handover) bool { return h.Name == string(name) && slices.Contains(h.To, namespace) }) {
			continue
		}
		for _, r := range status.Reservations {
			if until := r.Since.Add(z.Object.Spec.ReserveFor.Duration); r.Name == string(name) && r.Namespace != namespace && !r.Released && time.Now().Before(until) {
				return until, true
			}
		}
	}
	return time.Time{}, false
}
