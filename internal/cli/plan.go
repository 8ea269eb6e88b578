package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/cli/manifest"
	"github.com/zonesmith/zonesmith/internal/cli/plan"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

type planFlags struct {
	clusterFlags
	paths, exclude  []string
	strict          bool
	namespace       string
	live, recursive bool
	addressHold     time.Duration
	output          format
	colour          choice
}

func planCommand() *cobra.Command {
	var o planFlags
	cmd := &cobra.Command{
		Use:   "plan [-f PATH]... [--live]",
		Short: "Show what manifests would do to DNS",
		Long: `Show each name's verdict and records. It needs no cluster, and writes nothing.
The exit code is 1 if a name is refused, or with --strict if one is skipped or there is a
warning. It is 2 if the input is bad or cannot be read.`,
		Example: `  # Gate a pull request
  zonesmith plan --strict -f zones.yaml -f apps/ --exclude charts

  # Check a kustomize overlay, and write a comment for the pull request
  kubectl kustomize overlays/prod | zonesmith plan -f zones.yaml -f - -o markdown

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
		RunE: func(cmd *cobra.Command, _ []string) error { return o.run(cmd) },
	}
	cmd.SetFlagErrorFunc(noVerdictOnFlags)
	f := cmd.Flags()
	f.StringSliceVarP(&o.paths, "filename", "f", nil, "manifest, or folder of them; - is standard input")
	f.BoolVarP(&o.recursive, "recursive", "R", true, "read the folders within a folder")
	f.StringSliceVar(&o.exclude, "exclude", nil, `files and folders to leave out, by name or by path, as in "charts" or "apps/**/values*.yaml"`)
	f.BoolVar(&o.strict, "strict", false, "fail also if a name is skipped or there is a warning, as for a mistyped key or a kind that is not read")
	f.BoolVar(&o.live, "live", false, "compare with the cluster and the zones' backends")
	f.StringVarP(&o.namespace, "namespace", "n", "", `namespace of objects that state none (default: that of the one DNSAccess, with --live the context's, or "default")`)
	o.output.register(cmd, "wide", "markdown")
	o.colour.register(cmd, "color", "", "when to use colour", "auto", "always", "never")
	o.register(f)
	o.registerRun(f)
	f.DurationVar(&o.addressHold, "address-hold", defaultAddressHold, "as for run: "+addressHoldUsage)
	return cmd
}

func (o *planFlags) run(cmd *cobra.Command) error {
	out, markdown := cmd.OutOrStdout(), o.output.value == "markdown"
	report, err := o.plan(cmd)
	switch {
	case err != nil && markdown:
		// The pull request must not be left with the comment of an earlier run.
		return noVerdict(errors.Join(err, o.output.print(out, nil, errorComment(err))))
	case err != nil:
	case markdown:
		err = o.output.print(out, report, o.comment(report))
	default:
		err = o.output.print(out, report, o.describe(cmd, report))
	}
	if err != nil {
		return noVerdict(err)
	}
	return report.failure(o.strict)
}

func (o *planFlags) plan(cmd *cobra.Command) (*planReport, error) {
	if len(o.paths) == 0 && !o.live {
		return nil, errors.New("give manifests with -f, or compare the cluster with its backends with --live")
	}
	settings, err := o.settings()
	if err == nil && o.live {
		settings, err = o.settingsInCluster(cmd, o.namespace)
	}
	if err != nil {
		return nil, err
	}
	settings.AddressHold = o.addressHold
	files, reread, err := o.readFiles(cmd, settings)
	if err != nil {
		return nil, err
	}
	var result *plan.Result
	switch {
	case o.live:
		result, files, err = o.judgeLive(cmd, settings, files, reread)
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
	report := &planReport{
		Names: []plan.Name{}, Changes: result.Changes, PassedOver: files.PassedOver,
		Warnings: slices.Concat(files.Warnings, result.Warnings), Notes: slices.Concat(files.Notes, result.Notes),
	}
	for _, n := range result.Names {
		n.Where = files.Where[n.ID()]
		report.Names = append(report.Names, n)
		report.Summary.Add(n.Outcome)
	}
	return report, nil
}

// rereader interprets the files once more, with the DNSSources of a cluster.
type rereader func([]*v1alpha1.DNSSource) (*plan.Files, error)

func (o *planFlags) readFiles(cmd *cobra.Command, settings plan.Settings) (*plan.Files, rereader, error) {
	reader := manifest.Reader{Recursive: o.recursive, Stdin: cmd.InOrStdin(), RefuseEmpty: true}
	for _, text := range o.exclude {
		pattern, err := manifest.ParsePattern(text)
		if err != nil {
			return nil, nil, fmt.Errorf("--exclude: %w", err)
		}
		reader.Exclude = append(reader.Exclude, pattern)
	}
	input, err := reader.Read(o.paths)
	if err != nil {
		return nil, nil, err
	}
	if len(input.Unrendered) > 0 {
		return nil, nil, o.renderFirst(input)
	}
	namespace := cmp.Or(o.namespace, plan.AccessNamespace(input.Objects))
	if namespace == "" && o.live {
		namespace = o.cluster.Namespace()
	}
	reread := func(sources []*v1alpha1.DNSSource) (*plan.Files, error) {
		settings.DNSSources = sources
		return plan.FromFiles(input, cmp.Or(namespace, "default"), settings)
	}
	files, err := reread(nil)
	return files, reread, err
}

func (o *planFlags) judgeLive(cmd *cobra.Command, settings plan.Settings, files *plan.Files, reread rereader) (_ *plan.Result, _ *plan.Files, err error) {
	ctx := cmd.Context()
	settings.DNSSources = files.DNSSources()
	simulation, err := o.listLive(cmd, settings)
	if err != nil {
		return nil, nil, err
	}
	defer func() { err = errors.Join(err, simulation.close()) }()
	if live := simulation.World.DNSSources(); len(live) > 0 {
		if files, err = reread(live); err != nil {
			return nil, nil, err
		}
	}
	if _, err := simulation.findOwnerID(ctx, o.ownerID); err != nil {
		return nil, nil, err
	}
	simulation.Files = files.World
	if err := simulation.readZones(ctx, nil); err != nil {
		return nil, nil, err
	}
	after, err := simulation.judge(ctx)
	if err != nil || len(o.paths) == 0 {
		return after, files, err
	}
	simulation.Files = nil
	before, err := simulation.Judge(ctx)
	if err != nil {
		return nil, nil, err
	}
	after.Names = affected(before.Names, after.Names, files.World)
	return after, files, nil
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
