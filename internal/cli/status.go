package cli

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/cli/inspect"
	"github.com/zonesmith/zonesmith/internal/cli/plan"
	"github.com/zonesmith/zonesmith/internal/core/zoneset"
)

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
	plan.Counts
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
			if o.watch {
				return o.watchNames(cmd)
			}
			report, err := o.report(cmd)
			if err != nil {
				return err
			}
			return o.output.print(cmd.OutOrStdout(), report, o.describe(cmd.OutOrStdout(), report))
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

func (o *statusFlags) report(cmd *cobra.Command) (*statusReport, error) {
	ctx := cmd.Context()
	conn, err := o.connect(cmd)
	if err != nil {
		return nil, err
	}
	defer conn.Progress("")
	settings, err := o.findSettings(ctx, conn.Client, o.namespace)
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
	return o.summarize(result, world.Access[o.namespace]), nil
}

func (o *statusFlags) summarize(result *plan.Result, access v1alpha1.DNSAccessStatus) *statusReport {
	report := &statusReport{Names: append([]plan.Name{}, result.Names...)}
	if len(result.Unseen) > 0 {
		report.Warnings = []string{fmt.Sprintf("you may not list %v, so names or targets may be missing", result.Unseen)}
	}
	counts := map[string]plan.Counts{}
	for _, n := range result.Names {
		for _, zone := range n.Zones {
			c := counts[zone]
			c.Add(n.Outcome)
			counts[zone] = c
		}
	}
	for _, z := range result.Zones {
		granted := slices.ContainsFunc(access.Grants, func(g v1alpha1.Grant) bool { return g.Zone == z.Name })
		if c, used := counts[z.Name]; used || granted || o.all {
			report.Zones = append(report.Zones, zoneSummary{z.Name, string(z.Domain), zoneState(z), c})
		}
	}
	return report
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
