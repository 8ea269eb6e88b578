package cli

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/zonesmith/zonesmith/internal/cli/manifest"
	"github.com/zonesmith/zonesmith/internal/cli/plan"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/kube/process"
)

type planFlags struct {
	clusterFlags
	paths           []string
	namespace       string
	live, recursive bool
	addressHold     time.Duration
	output          format
	colour          choice
}

// planReport is what -o json prints.
type planReport struct {
	Names    []plan.Name   `json:"names"`
	Changes  []plan.Change `json:"changes,omitempty"`
	Warnings []string      `json:"warnings,omitempty"`
	Summary  outcomeCounts `json:"summary"`
}

// noVerdict gives exit code 2 to whatever keeps plan from judging, so that 1 always
// means a refused name.
func noVerdict(err error) error {
	if err == nil {
		return nil
	}
	return &process.ExitError{Code: 2, Err: err}
}

func planCommand() *cobra.Command {
	var o planFlags
	cmd := &cobra.Command{
		Use:   "plan [-f PATH]... [--live]",
		Short: "Show what manifests would do to DNS",
		Long: `Show each name's verdict and records. It needs no cluster, and writes nothing.
The exit code is 1 if a name is refused, and 2 if the input is bad or cannot be read.`,
		Example: `  # Gate a pull request
  zonesmith plan -f zones.yaml -f apps/

  # As a tenant, who cannot read the zones
  kubectl get dnsaccess default -o yaml > access.yaml
  helm template web ./chart | zonesmith plan -f access.yaml -f -

  # Compare with the cluster and the backends
  zonesmith plan --live -f web.yaml`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return noVerdict(fmt.Errorf("give each path with -f, as in -f %s", args[0]))
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, _ []string) error {
			report, err := o.plan(cmd)
			if err == nil {
				err = o.output.print(cmd.OutOrStdout(), report, o.describe(cmd, report))
			}
			if err == nil && report.Summary.Refused > 0 {
				return fmt.Errorf("%s would be refused", count(report.Summary.Refused, "name"))
			}
			return noVerdict(err)
		},
	}
	cmd.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error { return noVerdict(cmd.Root().FlagErrorFunc()(cmd, err)) })
	f := cmd.Flags()
	f.StringSliceVarP(&o.paths, "filename", "f", nil, "manifest, or folder of them; - is standard input")
	f.BoolVarP(&o.recursive, "recursive", "R", true, "read the folders within a folder")
	f.BoolVar(&o.live, "live", false, "compare with the cluster and the zones' backends")
	f.StringVarP(&o.namespace, "namespace", "n", "", `namespace of objects that state none (default: that of the one DNSAccess, with --live the context's, or "default")`)
	o.output.register(cmd, "wide")
	o.colour.register(cmd, "color", "", "when to use colour", "auto", "always", "never")
	o.register(f)
	o.registerRun(f)
	f.DurationVar(&o.addressHold, "address-hold", defaultAddressHold, "as for run: "+addressHoldUsage)
	return cmd
}

func (o *planFlags) plan(cmd *cobra.Command) (*planReport, error) {
	if len(o.paths) == 0 && !o.live {
		return nil, errors.New("give manifests with -f, or compare the cluster with its backends with --live")
	}
	settings, err := o.settings()
	if err != nil {
		return nil, err
	}
	settings.AddressHold = o.addressHold
	files, err := o.readFiles(cmd)
	if err != nil {
		return nil, err
	}
	var result *plan.Result
	switch {
	case o.live:
		result, err = o.judgeLive(cmd, settings, files.World)
	case len(files.Zones)+len(files.Access) == 0:
		err = errors.New("the manifests have no DNSZone; add the zones or your namespace's DNSAccess with another -f, or use --live")
	default:
		files.AddGrantedZones()
		simulation := plan.Simulation{Settings: settings, World: plan.NewWorld(), Files: files.World}
		if result, err = simulation.Judge(cmd.Context()); err == nil {
			result.Changes = nil // With nothing to compare with, they only repeat the names.
		}
	}
	if err != nil {
		return nil, err
	}
	report := &planReport{Names: []plan.Name{}, Changes: result.Changes, Warnings: slices.Concat(files.Warnings, result.Warnings)}
	for _, n := range result.Names {
		n.Where = files.Where[n.ID()]
		report.Names = append(report.Names, n)
		report.Summary.add(n)
	}
	return report, nil
}

func (o *planFlags) readFiles(cmd *cobra.Command) (*plan.Files, error) {
	var objects []manifest.Object
	for _, path := range o.paths {
		read, err := manifest.ReadPaths([]string{path}, o.recursive, cmd.InOrStdin())
		if err != nil {
			return nil, err
		}
		// What a failed template has left must not pass for one with no names.
		if len(read) == 0 && path == "-" {
			return nil, errors.New("standard input has no objects")
		} else if len(read) == 0 {
			return nil, fmt.Errorf("%s has no objects", path)
		}
		objects = append(objects, read...)
	}
	namespace := cmp.Or(o.namespace, "default")
	if o.namespace == "" && o.live {
		namespace = o.cluster.Namespace()
	}
	files, err := plan.FromFiles(objects, namespace)
	if err == nil && o.namespace == "" && len(files.Access) == 1 {
		return plan.FromFiles(objects, slices.Collect(maps.Keys(files.Access))[0])
	}
	return files, err
}

func (o *planFlags) judgeLive(cmd *cobra.Command, settings plan.Settings, files *plan.World) (_ *plan.Result, err error) {
	ctx := cmd.Context()
	simulation, err := o.listLive(cmd, settings)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, simulation.close()) }()
	if o.ownerID == "" {
		if simulation.OwnerID, err = simulation.client.DefaultOwnerID(ctx); err != nil {
			return nil, err
		}
	}
	simulation.Files = files
	if err := simulation.readZones(ctx, nil); err != nil {
		return nil, err
	}
	after, err := simulation.judge(ctx)
	if err != nil || len(o.paths) == 0 {
		return after, err
	}
	simulation.Files = nil
	before, err := simulation.Judge(ctx)
	if err != nil {
		return nil, err
	}
	after.Names = affected(before.Names, after.Names, files)
	return after, nil
}

// affected returns the names of the files' objects, and those whose verdict the files
// change. Another team's old refusal must not fail a plan.
func affected(before, after []plan.Name, files *plan.World) []plan.Name {
	type judged struct {
		id      record.Object
		name    record.Name
		verdict string
	}
	old := map[judged]bool{}
	for _, n := range before {
		old[judged{n.ID(), n.Name, verdict(n)}] = true
	}
	return slices.DeleteFunc(after, func(n plan.Name) bool {
		return files.Objects[n.ID()] == nil && old[judged{n.ID(), n.Name, verdict(n)}]
	})
}

func (o *planFlags) describe(cmd *cobra.Command, report *planReport) *page {
	p := newPage(cmd.OutOrStdout(), o.colour.value)
	p.names(report.Names, o.output.wide())
	p.warnings(report.Warnings)
	p.changes(report.Changes)
	p.gap()
	t := report.Summary
	p.line("%s: %d published, %d pending, %d refused, %d skipped.", count(len(report.Names), "name"), t.Published, t.Pending, t.Refused, t.Skipped)
	if o.live {
		p.line("%s would change in the backends. Nothing was written.", count(len(report.Changes), "name"))
	}
	return p
}
