package nodes

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/zonesmith/zonesmith/internal/kube/process"
	"github.com/zonesmith/zonesmith/internal/nodes/cloud"
	"github.com/zonesmith/zonesmith/internal/nodes/config"
)

// Command returns zonesmith-nodes. It is given the way to open a cloud, so that this
// package links no SDK.
func Command(open func(context.Context, config.Cloud) (cloud.Cloud, error)) *cobra.Command {
	var (
		o       Options
		path    string
		check   bool
		preview bool
		cluster process.ClusterFlags
		logging process.LogFlags
	)
	cmd := &cobra.Command{
		Use:   "zonesmith-nodes --config FILE",
		Short: "Give Nodes and PersistentVolumes their zone and addresses from the clouds",
		Example: `  echo 'clouds: [{name: aws, aws: {region: us-west-2, clusterID: prod}}]' >nodes.yaml
  zonesmith-nodes --config nodes.yaml --preview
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
			if preview {
				return Preview(cmd.Context(), kubeconfig, o, cmd.OutOrStdout())
			}
			return Run(cmd.Context(), kubeconfig, o, log)
		},
	}
	f := cmd.Flags()
	cluster.Register(f)
	logging.Register(f)
	f.StringVar(&path, "config", "", "YAML file that lists the clouds")
	f.BoolVar(&check, "check", false, "check the file, print it with its defaults, and exit; asks no cloud or cluster")
	f.BoolVar(&preview, "preview", false, "print what would change on each Node, and exit; writes nothing")
	cmd.MarkFlagsMutuallyExclusive("check", "preview")
	f.StringVar(&o.SystemNamespace, "system-namespace", process.DefaultSystemNamespace, "namespace of the lease")
	o.Monitor.Register(f)
	f.BoolVar(&o.LeaderElect, "leader-elect", true, "write only while holding the lease; turn off only for a single replica")
	return cmd
}
