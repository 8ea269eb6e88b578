package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/yaml"

	"github.com/zonesmith/zonesmith/internal/testkit/needs"
)

const (
	alertsFile    = "../../charts/zonesmith/files/alerts.yaml"
	dashboardFile = "../../charts/zonesmith/files/dashboard.json"
	alertCases    = "testdata/alerts.yaml"
)

// query is an alert's or a panel's PromQL, and the text that shows its labels.
type query struct{ name, expr, text string }

func load[T any](t testing.TB, path string) (value T) {
	t.Helper()
	data, err := os.ReadFile(path)
	if err == nil {
		err = yaml.Unmarshal(data, &value)
	}
	if err != nil {
		t.Fatal(err)
	}
	return value
}

func alertQueries(t testing.TB) (queries []query) {
	type rule struct {
		Alert, Expr string
		Annotations struct{ Summary, Description string }
	}
	for _, group := range load[struct{ Groups []struct{ Rules []rule } }](t, alertsFile).Groups {
		for _, r := range group.Rules {
			queries = append(queries, query{r.Alert, r.Expr, r.Annotations.Summary + r.Annotations.Description})
		}
	}
	return queries
}

// dashboardQueries fills in Grafana's variables, and so leaves a misspelt one to fail.
func dashboardQueries(t testing.TB) (queries []query) {
	dashboard := load[struct {
		Templating struct {
			List []struct{ Name, Type, Query string }
		}
		Panels []struct {
			Title   string
			Targets []struct{ Expr, LegendFormat string }
		}
	}](t, dashboardFile)
	values := []string{"$__rate_interval", "5m"}
	for _, v := range dashboard.Templating.List {
		values = append(values, "$"+v.Name, ".*")
		if v.Type == "query" {
			queries = append(queries, query{name: v.Name, expr: labelValues.ReplaceAllString(v.Query, "count by ($2) ($1)")})
		}
	}
	for _, panel := range dashboard.Panels {
		for _, target := range panel.Targets {
			queries = append(queries, query{panel.Title, target.Expr, target.LegendFormat})
		}
	}
	for i, q := range queries {
		if queries[i].expr = strings.NewReplacer(values...).Replace(q.expr); strings.Contains(queries[i].expr, "$") {
			t.Errorf("%s uses a variable that the dashboard lacks: %s", q.name, q.expr)
		}
	}
	return queries
}

var (
	labelValues = regexp.MustCompile(`^label_values\((.*), (\w+)\)$`)
	literal     = regexp.MustCompile(`"[^"]*"|\[\w+\]`)
	grouping    = regexp.MustCompile(`\b(?:by|without|on|ignoring|group_left|group_right) *\(([^)]*)\)`)
	call        = regexp.MustCompile(`\w+\s*\(|\b(?:or|and|unless|bool)\b`)
	selector    = regexp.MustCompile(`\b([a-zA-Z_]\w*)(\{[^}]*\})?`)
	shownLabel  = regexp.MustCompile(`\{\{ *(?:\$labels\.)?(\w+) *\}\}`)
	word        = regexp.MustCompile(`\w+`)
)

// check reports a metric or a label that is not there. Prometheus would not: it answers
// such a query with nothing, or with no such label.
func (q query) check(exposed exposition) error {
	target := sets.New("namespace", "job", "instance")
	expr := literal.ReplaceAllString(q.expr, "")
	var grouped []string
	for _, match := range grouping.FindAllStringSubmatch(expr, -1) {
		grouped = append(grouped, word.FindAllString(match[1], -1)...)
	}

	selectors := selector.FindAllStringSubmatch(call.ReplaceAllString(grouping.ReplaceAllString(expr, ""), " "), -1)
	if len(selectors) == 0 {
		return fmt.Errorf("%s uses no metric", q.name)
	}
	available := target.Clone()
	for _, match := range selectors {
		labels, ok := exposed[match[1]]
		if !ok {
			return fmt.Errorf("%s uses %s, which is not exposed", q.name, match[1])
		}
		if unknown := sets.New(word.FindAllString(match[2], -1)...).Difference(labels.Union(target)); len(unknown) > 0 {
			return fmt.Errorf("%s selects by %v, which %s lacks", q.name, sets.List(unknown), match[1])
		}
		available = available.Union(labels)
	}
	if unknown := sets.New(grouped...).Difference(available); len(unknown) > 0 {
		return fmt.Errorf("%s groups by %v, which its metrics lack", q.name, sets.List(unknown))
	}
	for _, match := range shownLabel.FindAllStringSubmatch(q.text, -1) {
		if !available.Has(match[1]) || len(grouped) > 0 && !slices.Contains(grouped, match[1]) {
			return fmt.Errorf("%s shows the label %s, which its result lacks", q.name, match[1])
		}
	}
	return nil
}

func TestAQueryForWhatIsNotExposedIsFound(t *testing.T) {
	exposed := exposition{"calls_total": sets.New("zone", "operation")}
	for q, want := range map[query]string{
		{"", `sum by (zone) (rate(calls_total{operation!="x", job="a"}[5m])) > 0.5`, "{{zone}}"}: "<nil>",
		{"", `rate(calls_total[5m]) / rate(call_total[5m])`, ""}:                                 "uses call_total",
		{"", `calls_total{op="x"}`, ""}:                                                          "selects by [op]",
		{"", `sum by (view) (calls_total)`, ""}:                                                  "groups by [view]",
		{"", `sum by (zone) (calls_total)`, "{{ $labels.operation }}"}:                           "shows the label operation",
	} {
		if got := fmt.Sprint(q.check(exposed)); !strings.Contains(got, want) {
			t.Errorf("%s: got %q, want %q", q.expr, got, want)
		}
	}
}

func promtool(t *testing.T, args ...string) {
	t.Helper()
	path := needs.Program(t, "promtool", "apt-get install prometheus")
	if output, err := exec.CommandContext(t.Context(), path, args...).CombinedOutput(); err != nil {
		t.Errorf("promtool %s: %v\n%s", strings.Join(args, " "), err, output)
	}
}

func TestEachAlertFiresWhenItShould(t *testing.T) {
	cases, err := os.ReadFile(alertCases)
	if err != nil {
		t.Fatal(err)
	}
	monitoring, err := os.ReadFile("../../docs/guides/monitoring.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, q := range alertQueries(t) {
		if !strings.Contains(string(cases), "labels: '{alertname=\""+q.name+`"`) {
			t.Errorf("%s has no case in which %s fires", alertCases, q.name)
		}
		if !strings.Contains(string(monitoring), "`"+q.name+"`") {
			t.Errorf("docs/guides/monitoring.md lacks %s", q.name)
		}
	}
	promtool(t, "check", "rules", "--lint-fatal", alertsFile)
	promtool(t, "test", "rules", alertCases)
}

func TestTheDashboardsQueriesAreValid(t *testing.T) {
	rules := "groups:\n- name: dashboard\n  rules:\n"
	for i, q := range dashboardQueries(t) {
		rules += fmt.Sprintf("  - {record: query_%d, expr: %q}\n", i, q.expr)
	}
	path := filepath.Join(t.TempDir(), "rules.yaml")
	if err := os.WriteFile(path, []byte(rules), 0o600); err != nil {
		t.Fatal(err)
	}
	promtool(t, "check", "rules", path)
}
