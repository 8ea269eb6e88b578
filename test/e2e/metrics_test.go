package e2e

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/zonesmith/zonesmith/internal/kube/metrics"
	"github.com/zonesmith/zonesmith/test/rig"
)

func (r *replica) scrape() (string, error) {
	client := http.Client{Timeout: rig.Patience, Transport: &http.Transport{DisableKeepAlives: true}}
	response, err := client.Get("http://" + r.addresses.Metrics.String() + "/metrics")
	if err != nil {
		return "", err
	}
	body, err := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusOK {
		err = fmt.Errorf("/metrics answers %s: %s", response.Status, body)
	}
	return string(body), errors.Join(err, response.Body.Close())
}

func (s *script) metric(negated bool, args []string) error {
	r, args := s.chosenReplica(args)
	pattern := s.regexp(`(?m)^(?:` + s.parse(nil, args, 1, 1)[0] + `)$`)
	return rig.Eventually(s.ctx, func() error {
		text, err := r.scrape()
		if err != nil || pattern.MatchString(text) != negated {
			return err
		}
		ours := slices.DeleteFunc(strings.Split(text, "\n"), func(line string) bool {
			return !strings.HasPrefix(line, "zonesmith_") || strings.Contains(line, "_bucket{")
		})
		return fmt.Errorf("the metrics are:\n%s", strings.Join(ours, "\n"))
	})
}

// exposition has the labels of each metric in a scrape, by the name that a query uses.
type exposition map[string]sets.Set[string]

// checkedElsewhere have series only with a secondary, another cluster or a probe. The scripts for those check their labels.
var checkedElsewhere = []string{metrics.SecondaryInSync.Name, metrics.ClusterAlive.Name, metrics.Heartbeating.Name, metrics.Probes.Name}

// monitored holds a scrape against the reference, the alerts and the dashboard.
func (s *script) monitored(args []string) error {
	r, args := s.chosenReplica(args)
	s.parse(nil, args, 0, 0)
	text, err := r.scrape()
	if err != nil {
		return err
	}
	parser := expfmt.NewTextParser(model.LegacyValidation)
	families, err := parser.TextToMetricFamilies(strings.NewReader(text))
	if err != nil {
		return err
	}

	exposed, undeclared := exposition{}, map[string]string{}
	for name, family := range families {
		labels := sets.New[string]()
		for _, series := range family.Metric {
			for _, label := range series.Label {
				labels.Insert(label.GetName())
			}
		}
		kind := metrics.Type(strings.ToLower(family.GetType().String()))
		if kind == metrics.Histogram {
			exposed[name+"_bucket"], exposed[name+"_sum"], exposed[name+"_count"] = labels.Clone().Insert("le"), labels, labels
		} else {
			exposed[name] = labels
		}
		if strings.HasPrefix(name, "zonesmith_") {
			undeclared[name] = fmt.Sprint(kind, sets.List(labels))
		}
	}

	var errs []error
	for _, section := range metrics.Sections() {
		for _, f := range section.Families {
			got, want := undeclared[f.Name], fmt.Sprint(f.Type, slices.Sorted(slices.Values(f.Labels)))
			if slices.Contains(checkedElsewhere, f.Name) && got == "" {
				got, exposed[f.Name] = want, sets.New(f.Labels...)
			}
			if delete(undeclared, f.Name); got != want && !strings.HasPrefix(f.Name, "zonesmith_nodes_") {
				errs = append(errs, fmt.Errorf("%s is declared as %q, and exposed as %q; the script must give each family a series", f.Name, want, got))
			}
		}
	}
	if len(undeclared) > 0 {
		errs = append(errs, fmt.Errorf("metrics.Sections lacks %v", slices.Sorted(maps.Keys(undeclared))))
	}
	for _, q := range slices.Concat(alertQueries(s.t), dashboardQueries(s.t)) {
		errs = append(errs, q.check(exposed))
	}
	return errors.Join(errs...)
}

// silent lets a zone be read three more times, which takes --resync, and wants nothing
// to be logged meanwhile.
func (s *script) silent(args []string) error {
	r, args := s.chosenReplica(args)
	reads := s.regexp(`zonesmith_backend_calls_total{operation="read",zone="` + s.parse(nil, args, 1, 1)[0] + `"} \d+`)
	before, counts := r.running.Log(), sets.New[string]()
	err := rig.Eventually(s.ctx, func() error {
		text, err := r.scrape()
		if counts.Insert(reads.FindAllString(text, 1)...); len(counts) <= 3 {
			return errors.Join(err, errors.New("the zone is not being read"))
		}
		return nil
	})
	if news := strings.TrimPrefix(r.running.Log(), before); news != "" {
		return fmt.Errorf("it has logged:\n%s", news)
	}
	return err
}
