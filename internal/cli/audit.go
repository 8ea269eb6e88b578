package cli

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/zonesmith/zonesmith/internal/cli/audit"
)

type auditFlags struct {
	clusterFlags
	resolve string
	timeout time.Duration
	output  format
}

func auditCommand() *cobra.Command {
	var o auditFlags
	cmd := &cobra.Command{
		Use:   "audit [--resolve SERVER]",
		Short: "List dangling and orphaned records in every zone",
		Long: `List the records whose targets are gone or have changed hands, the records of ours that no object holds,
and other owners' names. It writes nothing, and asks about names outside the zones only with --resolve.
The exit code is 1 if a record is dangling or orphaned, and 2 if the cluster or a backend cannot be read.`,
		Example: `  zonesmith audit

  # Also check outside targets and delegations, through this resolver alone
  zonesmith audit --resolve 10.96.0.10 -o json`,
		Args: func(cmd *cobra.Command, args []string) error { return noVerdict(cobra.NoArgs(cmd, args)) },
		RunE: func(cmd *cobra.Command, _ []string) error {
			report, err := o.audit(cmd)
			if err != nil {
				return noVerdict(err)
			}
			p := newPage(cmd.OutOrStdout(), "")
			p.audit(report, o.output.wide())
			if err := o.output.print(cmd.OutOrStdout(), report, p); err != nil || report.Problems() == 0 {
				return noVerdict(err)
			}
			return fmt.Errorf("the audit has found %s", count(report.Problems(), "problem"))
		},
	}
	cmd.SetFlagErrorFunc(noVerdictOnFlags)
	f := cmd.Flags()
	f.StringVar(&o.resolve, "resolve", "", "recursive DNS server to ask about names outside the zones, as IP or IP:port (default: ask none)")
	f.DurationVar(&o.timeout, "resolve-timeout", 5*time.Second, "how long to wait for each of its answers")
	o.output.register(cmd, "wide")
	o.register(f)
	o.registerRun(f)
	return cmd
}

// resolver takes no host name, since looking that up would ask another server.
func (o *auditFlags) resolver() (audit.Resolver, error) {
	address, ok := parseServer(o.resolve)
	switch {
	case !ok:
		return audit.Resolver{}, fmt.Errorf("--resolve has %.100q; give a resolver's IP address, as in 10.96.0.10 or 10.96.0.10:53", o.resolve)
	case o.timeout <= 0:
		return audit.Resolver{}, errors.New("--resolve-timeout must be above 0; give a duration such as 5s")
	}
	return audit.Resolver{Address: address, Timeout: o.timeout}, nil
}

func (o *auditFlags) audit(cmd *cobra.Command) (_ *audit.Report, err error) {
	ctx, resolves := cmd.Context(), cmd.Flags().Changed("resolve")
	resolver, err := o.resolver()
	if err != nil && resolves {
		return nil, err
	}
	settings, err := o.settingsInCluster(cmd, "")
	if err != nil {
		return nil, err
	}
	settings.AddressHold = defaultAddressHold
	sim, err := o.listLive(cmd, settings)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, sim.close()) }()
	if _, err := sim.findOwnerID(ctx, o.ownerID); err != nil {
		return nil, err
	}
	sim.SkipLookups = true
	unfollowed := audit.FollowAllTargets(sim.World)
	if err := sim.readZones(ctx, nil); err != nil {
		return nil, err
	}
	result, err := sim.judge(ctx)
	if err != nil {
		return nil, err
	}
	report := audit.Zones(result, sim.Snapshots)
	if len(unfollowed) > 0 {
		report.Warnings = append(report.Warnings, fmt.Sprintf(
			"targets that changed hands are not known in %s; set spec.dangling there", strings.Join(unfollowed, ", ")))
	}
	if resolves {
		sim.Progress("the resolver's answers")
		report.Add(resolver.Outside(ctx, result.Zones, sim.Snapshots)...)
		sim.Progress("")
	}
	return report, ctx.Err()
}

func (p *page) audit(report *audit.Report, wide bool) {
	rows := []row{cells("RISK", "PROBLEM", "ZONE", "RECORD", "HOLDER", "WHY")}
	for _, f := range report.Findings {
		tint := yellow
		if f.Risk == audit.High {
			tint = red
		}
		rows = append(rows, row{tint, []string{
			cmp.Or(string(f.Risk), "-"), string(f.Problem), f.Zone, strings.TrimSpace(fmt.Sprint(f.Name, " ", f.Type, " ", f.Target)), cmp.Or(f.Holder, "-"), f.Detail,
		}})
	}
	if len(rows) > 1 {
		p.table(rows)
	}

	rows = []row{cells("OTHER OWNER", "ZONE", "NAMES")}
	for _, owner := range report.OtherOwners {
		var names []string
		for i, name := range owner.Names {
			if i == maxTargets && !wide {
				names = append(names, fmt.Sprintf("and %d more", len(owner.Names)-i))
				break
			}
			names = append(names, string(name))
		}
		rows = append(rows, cells(owner.OwnerID, owner.Zone, strings.Join(names, ", ")))
	}
	if len(rows) > 1 {
		p.gap()
		p.table(rows)
	}
	p.warnings(report.Warnings)
	p.gap()
	p.line("%s in %s, and %d unknown. Nothing was written.", count(report.Problems(), "problem"), count(report.Zones, "zone"), len(report.Findings)-report.Problems())
}
