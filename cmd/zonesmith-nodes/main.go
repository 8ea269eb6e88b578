// Zonesmith-nodes gives Nodes and PersistentVolumes their placement and addresses
// from the clouds. It is a binary of its own so that zonesmith carries no compute SDK.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/zonesmith/zonesmith/internal/program"
	"github.com/zonesmith/zonesmith/internal/topology"
	"github.com/zonesmith/zonesmith/internal/topology/config"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// A second signal ends the process at once.
	context.AfterFunc(ctx, stop)
	os.Exit(program.Execute(ctx, command(), os.Args[1:], os.Stdout, os.Stderr))
}

func command() *cobra.Command {
	var (
		o       topology.Options
		path    string
		check   bool
		cluster program.ClusterFlags
		logging program.LogFlags
	)
	cmd := &cobra.Command{
		Use:   "zonesmith-nodes --config FILE",
		Short: "Give Nodes and PersistentVolumes their zone and addresses from the clouds",
		Example: `  echo 'clouds: [{name: aws, aws: {region: us-west-2}}]' >nodes.yaml
  zonesmith-nodes --config nodes.yaml`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if path == "" {
				return errors.New("--config is missing; see `zonesmith-nodes --help`")
			}
			log, err := logging.Install(cmd.ErrOrStderr())
			if err != nil {
				return err
			}
			if o.Config, err = config.Load(path); err != nil {
				return err
			}
			if check {
				return o.Config.Write(cmd.OutOrStdout())
			}
			kubeconfig, err := cluster.Config()
			if err != nil {
				return err
			}
			for _, c := range o.Config.Clouds {
				opened, err := open(cmd.Context(), c)
				if err != nil {
					return fmt.Errorf("cloud %s: %w", c.Name, err)
				}
				o.Clouds = append(o.Clouds, opened)
			}
			return topology.Run(cmd.Context(), kubeconfig, o, log)
		},
	}
	f := cmd.Flags()
	cluster.Register(f)
	logging.Register(f)
	f.StringVar(&path, "config", "", "YAML file that lists the clouds")
	f.BoolVar(&check, "check", false, "check the file, print it with its defaults, and exit; asks no cloud or cluster")
	f.StringVar(&o.SystemNamespace, "system-namespace", "zonesmith-system", "namespace of the lease")
	f.StringVar(&o.MetricsAddress, "metrics-address", ":8080", "where /metrics is served; 0 turns it off")
	f.StringVar(&o.HealthAddress, "health-address", ":8081", "where /healthz and /readyz are served; 0 turns them off")
	f.BoolVar(&o.LeaderElect, "leader-elect", true, "write only while holding the lease; turn off only for a single replica")
	return cmd
}
