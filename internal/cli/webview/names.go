package webview

import (
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/cli/tracker"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

const pageSize = 100

// filter is the query of the list of names. A part that is empty matches all.
type filter struct {
	Search, Zone, Namespace, Kind, Verdict string
	Page                                   int
}

func parseFilter(query url.Values) filter {
	page, _ := strconv.Atoi(query.Get("page")) // Anything else is the first.
	return filter{query.Get("q"), query.Get("zone"), query.Get("namespace"), query.Get("kind"), query.Get("verdict"), max(page, 1)}
}

func (f filter) filters() bool { return f != filter{Page: f.Page} }

func (f filter) URL() string {
	query := url.Values{"q": {f.Search}, "zone": {f.Zone}, "namespace": {f.Namespace}, "kind": {f.Kind}, "verdict": {f.Verdict}}
	maps.DeleteFunc(query, func(_ string, values []string) bool { return values[0] == "" })
	if f.Page > 1 {
		query.Set("page", strconv.Itoa(f.Page))
	}
	return strings.TrimSuffix("/names?"+query.Encode(), "?")
}

// matcher returns the test for a row. Each word of the search must occur in it.
func (f filter) matcher() func(*tracker.Row) bool {
	words := strings.Fields(strings.ToLower(f.Search))
	for i, word := range words {
		// A name may be typed in Unicode, or with its final dot.
		if name, err := record.ParseName(word); err == nil {
			words[i] = string(name)
		}
	}
	hasVerdict := func(row *tracker.Row) bool { return f.Verdict == "" || string(row.Outcome) == f.Verdict }
	if i := slices.IndexFunc(concerns, func(c concern) bool { return c.Word == f.Verdict }); i >= 0 {
		hasVerdict = func(row *tracker.Row) bool { return concerns[i].of(row) != "" }
	}
	return func(row *tracker.Row) bool {
		return (f.Namespace == "" || row.Object.Namespace == f.Namespace) && (f.Kind == "" || row.Object.Kind == f.Kind) &&
			(f.Zone == "" || slices.Contains(row.Zones, f.Zone)) && hasVerdict(row) &&
			!slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(row.Text, word) })
	}
}

type namesPage struct {
	filter
	Menus []menu
	// Rows are the matches from First to Last, counted from 1.
	Rows                 []*tracker.Row
	First, Last, Matches int
	// Previous and Next are URLs, and empty at either end.
	Previous, Next string
	Filtered       bool
	// Unasked is the search, if that is a name which no object asks for.
	Unasked record.Name
}

// menu is the choices of one filter.
type menu struct {
	Key, Label, Chosen string
	Choices            []string
}

func (s *site) names(r *http.Request, snapshot *tracker.Snapshot) view {
	f := parseFilter(r.URL.Query())
	found := snapshot.Rows
	if f.filters() {
		matches := f.matcher()
		found = slices.DeleteFunc(slices.Clone(found), func(row *tracker.Row) bool { return !matches(row) })
	}
	zones, verdicts := []string{}, []string{string(v1alpha1.Published), string(v1alpha1.Skipped)}
	for _, z := range snapshot.Zones {
		zones = append(zones, z.Name)
	}
	for _, c := range concerns {
		verdicts = append(verdicts, c.Word)
	}

	f.Page = min(f.Page, max(1, (len(found)+pageSize-1)/pageSize))
	first, end := (f.Page-1)*pageSize, min(f.Page*pageSize, len(found))
	p := &namesPage{filter: f, Rows: found[first:end], First: first + 1, Last: end, Matches: len(found), Filtered: f.filters()}
	p.Menus = []menu{
		newMenu("zone", "Zone", f.Zone, zones), newMenu("namespace", "Namespace", f.Namespace, slices.Collect(maps.Keys(snapshot.Namespaces))),
		newMenu("kind", "Kind", f.Kind, slices.Collect(maps.Keys(snapshot.Kinds))), newMenu("verdict", "Verdict", f.Verdict, verdicts),
	}
	turn := func(by int) string { next := f; next.Page += by; return next.URL() }
	if first > 0 {
		p.Previous = turn(-1)
	}
	if end < len(found) {
		p.Next = turn(1)
	}
	if name, err := record.ParseName(strings.TrimSpace(f.Search)); err == nil && name.Parent() != "" && len(snapshot.Find(name)) == 0 {
		p.Unasked = name
	}
	return view{Title: "Names", Tab: "names", Names: p}
}

// newMenu keeps a choice that no row has any more, so that the form shows what the URL says.
func newMenu(key, label, chosen string, choices []string) menu {
	choices = slices.DeleteFunc(append(choices, chosen), func(choice string) bool { return choice == "" })
	slices.Sort(choices)
	return menu{key, label, chosen, slices.Compact(choices)}
}
