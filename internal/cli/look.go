package cli

import (
	"cmp"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/cli/plan"
	"github.com/zonesmith/zonesmith/internal/core/source"
	"github.com/zonesmith/zonesmith/internal/kube"
	"github.com/zonesmith/zonesmith/internal/kube/process"
)

// lookFlags are those of the commands that look at a cluster, and change nothing.
type lookFlags struct {
	cluster                  process.ClusterFlags
	systemNamespace, ownerID string
	sources                  []string
	options                  source.Options
}

func (l *lookFlags) register(f *pflag.FlagSet) {
	// The flags that matter most come first.
	f.SortFlags = false
	l.cluster.Register(f)
	f.StringVar(&l.systemNamespace, "system-namespace", process.DefaultSystemNamespace, "namespace of Zonesmith's Secrets and DNSRecords")
}

// registerRun adds the flags of `zonesmith run` that bear on names. Here --namespace
// means what it does to kubectl, so that one has another name.
func (l *lookFlags) registerRun(f *pflag.FlagSet) {
	run := pflag.NewFlagSet("run", pflag.ContinueOnError)
	run.StringVar(&l.ownerID, "owner-id", "", "for a zone that has not run yet (default: the UID of kube-system)")
	registerSourceFlags(run, &l.sources, &l.options)
	run.VisitAll(func(flag *pflag.Flag) {
		if flag.Usage = "as for run: " + flag.Usage; flag.Name == "namespace" {
			flag.Name = "watch-namespace"
		}
		f.AddFlag(flag)
	})
}

func (l *lookFlags) settings() (plan.Settings, error) {
	kinds, err := source.Select(l.sources)
	return plan.Settings{Sources: kinds, Options: l.options, OwnerID: cmp.Or(l.ownerID, "default")}, err
}

// sight is a command's connection to a cluster, through which it only reads.
type sight struct {
	plan.Cluster
	client *kube.Client
}

func (l *lookFlags) visit(cmd *cobra.Command) (*sight, error) {
	config, err := l.cluster.Config()
	if err != nil {
		return nil, err
	}
	client, err := kube.NewClient(config, kube.Component, false)
	if err != nil {
		return nil, err
	}
	return &sight{plan.Cluster{Client: client, SystemNamespace: l.systemNamespace, Progress: progress(cmd.ErrOrStderr())}, client}, nil
}

// completeZones offers the cluster's DNSZones.
func (l *lookFlags) completeZones(cmd *cobra.Command, args []string, _ string) (names []string, _ cobra.ShellCompDirective) {
	var zones v1alpha1.DNSZoneList
	if s, err := l.visit(cmd); err == nil && len(args) == 0 && s.Client.List(cmd.Context(), &zones) == nil {
		for _, zone := range zones.Items {
			names = append(names, zone.Name)
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}
