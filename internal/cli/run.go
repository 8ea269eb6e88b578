package cli

import (
	"errors"
	"fmt"
	"regexp"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/validate/content"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/controller"
	"github.com/zonesmith/zonesmith/internal/kube/process"
)

const (
	defaultAddressHold = 2 * time.Minute
	addressHoldUsage   = "how long a name keeps its last address after the object has lost it"
)

func runCommand() *cobra.Command {
	var (
		o       controller.Options
		cluster process.ClusterFlags
		logging process.LogFlags
		nsx     nsxFlags
		dns     dnsFlags
	)
	cmd := &cobra.Command{
		Use:   "run",
		Short: "Run the controller and the name server",
		Example: `  # Against the current kubectl context, answering on port 5300
  zonesmith run --dns-address 127.0.0.1:5300

  # Log what would change, and write nothing
  zonesmith run --dry-run`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := checkRunOptions(o); err != nil {
				return err
			}
			if err := nsx.apply(&o, cmd.Flags().Changed("condition-type")); err != nil {
				return err
			}
			if err := dns.apply(&o); err != nil {
				return err
			}
			log, err := logging.Install(cmd.ErrOrStderr())
			if err != nil {
				return err
			}
			config, err := cluster.Config()
			if err != nil {
				return err
			}
			o.SourceFlags = publishedFlags(cmd.Flags(), o.SystemNamespace, o.Source.Filter.Namespaces)
			process.SpareMemory()
			return controller.Run(cmd.Context(), config, o, log)
		},
	}
	f := cmd.Flags()
	cluster.Register(f)
	logging.Register(f)
	nsx.register(f)
	dns.register(f)
	f.StringVar(&o.SystemNamespace, "system-namespace", process.DefaultSystemNamespace, "namespace of Zonesmith's Secrets, DNSRecords and lease")
	f.StringVar(&o.DNSAddress, "dns-address", ":5353", "where the built-in name server listens, over UDP and TCP; 0 turns it off")
	o.Monitor.Register(f)
	f.BoolVar(&o.LeaderElect, "leader-elect", true, "write only while holding the lease; turn off only for a single replica")
	f.StringVar(&o.OwnerID, "owner-id", "", "ID that marks records as this cluster's (default: the UID of kube-system)")
	registerSourceFlags(f, &o.Sources, &o.Source)
	f.StringVar(&o.ConditionType, "condition-type", v1alpha1.ConditionReady, "type of the condition written on Services")
	f.BoolVar(&o.RouteConditions, "route-conditions", true, "give each route that a Gateway has answered for an entry in its status.parents")
	f.DurationVar(&o.AddressHold, "address-hold", defaultAddressHold, addressHoldUsage)
	f.DurationVar(&o.Resync, "resync", 10*time.Minute, "how often each zone is compared with its backend")
	f.BoolVar(&o.DryRun, "dry-run", false, "log what would change, and write nothing to any backend or object")
	return cmd
}

// ownerIDPattern is what a marker can hold as it is.
var ownerIDPattern = regexp.MustCompile(`^[!#-+\--\[\]-~]{0,128}$`)

func checkRunOptions(o controller.Options) error {
	switch {
	case len(content.IsDNS1123Label(o.SystemNamespace)) > 0:
		return fmt.Errorf("--system-namespace %q is not the name of a namespace; give one such as zonesmith-system", o.SystemNamespace)
	case !ownerIDPattern.MatchString(o.OwnerID):
		return errors.New("--owner-id takes up to 128 ASCII characters, with no space, comma, quote or backslash")
	case len(content.IsLabelKey(o.ConditionType)) > 0:
		return fmt.Errorf("--condition-type %q is not a condition type; give one such as DNSReady", o.ConditionType)
	case o.AddressHold < 0:
		return errors.New("--address-hold cannot be negative; give 0s to hold nothing")
	case o.Resync < time.Second:
		return errors.New("--resync must be at least 1s")
	}
	return nil
}
