package cli

import (
	"cmp"
	"context"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/cli/plan"
	"github.com/zonesmith/zonesmith/internal/cli/tracker"
	"github.com/zonesmith/zonesmith/internal/core/source"
	"github.com/zonesmith/zonesmith/internal/kube"
	"github.com/zonesmith/zonesmith/internal/kube/process"
)

// clusterFlags are shared by the commands that connect to a cluster, other than run.
type clusterFlags struct {
	cluster                  process.ClusterFlags
	systemNamespace, ownerID string
	sources                  []string
	options                  source.Options
	// run has the flags of registerRun, and findFlags says whether to add the controller's to them.
	run       *pflag.FlagSet
	findFlags bool
}

func (o *clusterFlags) register(f *pflag.FlagSet) {
	// The flags that matter most come first.
	f.SortFlags = false
	o.cluster.Register(f)
	f.StringVar(&o.systemNamespace, "system-namespace", process.DefaultSystemNamespace, "namespace of Zonesmith's Secrets and DNSRecords")
}

// registerRun adds the flags of `zonesmith run` that decide which names objects ask for. In
// these commands --namespace means what it does to kubectl, so run's --namespace is called
// --watch-namespace.
func (o *clusterFlags) registerRun(f *pflag.FlagSet) {
	run := pflag.NewFlagSet("run", pflag.ContinueOnError)
	run.StringVar(&o.ownerID, "owner-id", "", "for a zone that has not run yet (default: that of the other zones, or the UID of kube-system)")
	registerSourceFlags(run, &o.sources, &o.options)
	run.VisitAll(func(flag *pflag.Flag) {
		if flag.Usage = "as for run: " + flag.Usage; flag.Name == "namespace" {
			flag.Name = "watch-namespace"
		}
		f.AddFlag(flag)
	})
	o.run = run
	f.BoolVar(&o.findFlags, "find-flags", true, "take the running controller's source flags, for those that are not given")
}

func (o *clusterFlags) settings() (plan.Settings, error) {
	kinds, err := source.Select(o.sources)
	return plan.Settings{Sources: kinds, Options: o.options, OwnerID: cmp.Or(o.ownerID, "default")}, err
}

// connection is a command's connection to a cluster.
type connection struct {
	plan.Cluster
	client *kube.Client
	// host is the API server's address, for messages.
	host string
}

func (o *clusterFlags) connect(cmd *cobra.Command) (*connection, error) {
	config, err := o.cluster.Config()
	if err != nil {
		return nil, err
	}
	c, err := kube.NewClient(config, kube.Component, false)
	if err != nil {
		return nil, err
	}
	return &connection{plan.Cluster{Client: c, SystemNamespace: o.systemNamespace, Progress: progress(cmd.ErrOrStderr())}, c, config.Host}, nil
}

// completeZones offers the cluster's DNSZones.
func (o *clusterFlags) completeZones(cmd *cobra.Command, args []string, _ string) (names []string, _ cobra.ShellCompDirective) {
	var zones v1alpha1.DNSZoneList
	if conn, err := o.connect(cmd); err == nil && len(args) == 0 && conn.Client.List(cmd.Context(), &zones) == nil {
		for _, zone := range zones.Items {
			names = append(names, zone.Name)
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

func (o *clusterFlags) trackerConfig(namespace string) (tracker.Config, error) {
	process.DiscardClientLogs()
	_, flagsErr := o.settings()
	config, err := o.cluster.Config()
	return tracker.Config{
		REST: config, Reload: o.cluster.Config, SystemNamespace: o.systemNamespace, Namespace: namespace,
		Settings: func(ctx context.Context, c client.Client) (plan.Settings, error) {
			return o.findSettings(ctx, c, namespace)
		},
	}, cmp.Or(flagsErr, err)
}
