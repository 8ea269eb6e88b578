package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/cli/inspect"
	"github.com/zonesmith/zonesmith/internal/cli/plan"
	"github.com/zonesmith/zonesmith/internal/core/zoneset"
	"github.com/zonesmith/zonesmith/internal/kube/worker"
)

// watchPause is the least time between two listings of --watch.
const watchPause = time.Second

// removed is the outcome that --watch shows for a name that is no longer asked for.
const removed v1alpha1.Outcome = "Removed"

type statusFlags struct {
	clusterFlags
	namespace  string
	all, watch bool
	output     format
}

// statusReport is what -o json prints.
type statusReport struct {
	Names    []plan.Name   `json:"names"`
	Zones    []zoneSummary `json:"zones,omitempty"`
	Warnings []string      `json:"warnings,omitempty"`
}

type zoneSummary struct {
	Name   string `json:"name"`
	Domain string `json:"domain"`
	// State is the reason of the zone's condition, if that can be read.
	State string `json:"state,omitempty"`
	outcomeCounts
}

func statusCommand() *cobra.Command {
	var o statusFlags
	cmd := &cobra.Command{
		Use:   "status",
		Short: "List names with their holders, targets and verdicts",
		Example: `  # The names of the current namespace
  zonesmith status

  # All names, and then each change
  zonesmith status -A --watch`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if o.namespace = cmp.Or(o.namespace, o.cluster.Namespace()); o.all {
				o.namespace = ""
			}
			conn, err := o.connect(cmd)
			if err != nil {
				return err
			}
			report, err := o.report(cmd.Context(), conn)
			if err != nil {
				return err
			}
			if err := o.output.print(cmd.OutOrStdout(), report, o.describe(cmd.OutOrStdout(), report)); err != nil || !o.watch {
				return err
			}
			return o.watchNames(cmd, conn, report.Names)
		},
	}
	f := cmd.Flags()
	f.StringVarP(&o.namespace, "namespace", "n", "", "namespace to list (default: the context's)")
	f.BoolVarP(&o.all, "all-namespaces", "A", false, "list every namespace")
	f.BoolVarP(&o.watch, "watch", "w", false, "go on, and print each name that changes")
	o.output.register(cmd, "wide")
	o.register(f)
	o.registerRun(f)
	return cmd
}

func (o *statusFlags) report(ctx context.Context, conn *connection) (*statusReport, error) {
	defer conn.Progress("")
	settings, err := o.settings()
	if err != nil {
		return nil, err
	}
	world, err := conn.List(ctx, o.namespace, settings)
	if err != nil {
		return nil, err
	}
	result, err := inspect.Reported(ctx, world, o.namespace, settings)
	if err != nil {
		return nil, err
	}

	report := &statusReport{Names: append([]plan.Name{}, result.Names...)}
	if len(result.Unseen) > 0 {
		report.Warnings = []string{fmt.Sprintf("you may not list %v, so names or targets may be missing", result.Unseen)}
	}
	counts := map[string]outcomeCounts{}
	for _, n := range result.Names {
		for _, zone := range n.Zones {
			c := counts[zone]
			c.add(n)
			counts[zone] = c
		}
	}
	for _, z := range result.Zones {
		granted := slices.ContainsFunc(world.Access[o.namespace].Grants, func(g v1alpha1.Grant) bool { return g.Zone == z.Name })
		if c, used := counts[z.Name]; used || granted || o.all {
			report.Zones = append(report.Zones, zoneSummary{z.Name, string(z.Domain), zoneState(z), c})
		}
	}
	return report, nil
}

func zoneState(z zoneset.Zone) string {
	if ready := meta.FindStatusCondition(z.Object.Status.Conditions, v1alpha1.ConditionReady); ready != nil {
		return ready.Reason
	}
	return ""
}

func (o *statusFlags) describe(out io.Writer, report *statusReport) *page {
	p := newPage(out, "")
	if p.names(report.Names, o.output.wide()); len(report.Names) == 0 {
		p.line("No object in %s asks for a name.", cmp.Or(o.namespace, "the cluster"))
	}
	p.targets(report.Names)
	rows := []row{cells("ZONE", "DOMAIN", "STATE", "PUBLISHED", "PENDING", "REFUSED")}
	for _, z := range report.Zones {
		rows = append(rows, cells(z.Name, z.Domain, cmp.Or(z.State, "-"), strconv.Itoa(z.Published), strconv.Itoa(z.Pending), strconv.Itoa(z.Refused)))
	}
	if len(report.Zones) > 0 {
		p.gap()
		p.table(rows)
	}
	p.warnings(report.Warnings)
	return p
}

// watchNames lists the names repeatedly, and prints those that changed. It pauses for longer
// than each listing took, to spare the API server.
func (o *statusFlags) watchNames(cmd *cobra.Command, conn *connection, last []plan.Name) error {
	ctx, out := cmd.Context(), cmd.OutOrStdout()
	conn.Progress = func(string) {}
	for pause := watchPause; ; {
		if !worker.Sleep(ctx, pause) {
			return nil
		}
		start := time.Now()
		report, err := o.report(ctx, conn)
		if pause = max(watchPause, 4*time.Since(start)); ctx.Err() != nil {
			return nil
		} else if err != nil {
			return err
		}
		changed := changedNames(last, report.Names)
		if last = report.Names; len(changed) == 0 {
			continue
		}
		p := newPage(out, "")
		p.table(nameRows(changed, o.output.wide())[1:])
		p.targets(changed)
		if o.output.value == "yaml" {
			if _, err := fmt.Fprintln(out, "---"); err != nil {
				return err
			}
		}
		if err := o.output.print(out, statusReport{Names: changed}, p); err != nil {
			return err
		}
	}
}

func changedNames(before, after []plan.Name) (changed []plan.Name) {
	key := func(n plan.Name) string {
		if n.Name == "" {
			return n.ID().String() + n.Message
		}
		return string(n.Name) + " " + n.ID().String()
	}
	state := func(n plan.Name) string { return strings.Join(nameRows([]plan.Name{n}, true)[1].cells, "\t") }
	old := map[string]plan.Name{}
	for _, n := range before {
		old[key(n)] = n
	}
	for _, n := range after {
		if was, known := old[key(n)]; !known || state(was) != state(n) || !slices.Equal(was.Targets, n.Targets) {
			changed = append(changed, n)
		}
		delete(old, key(n))
	}
	for _, k := range slices.Sorted(maps.Keys(old)) {
		changed = append(changed, plan.Name{Name: old[k].Name, Object: old[k].Object, Zones: old[k].Zones, Outcome: removed})
	}
	return changed
}
