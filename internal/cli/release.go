package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/core/zoneset"
)

func releaseCommand() *cobra.Command {
	var o clusterFlags
	var zone string
	cmd := &cobra.Command{
		Use:   "release NAME",
		Short: "End the reservation of a freed name",
		Long: "End the reservation that keeps a freed name for its last namespace, so that the oldest object that waits for it gets it. " +
			"It takes no name from a holder. It needs the right to list DNSZones and to patch their status.",
		Example: `  zonesmith release web.example.com

  # In only one of the views that have the name
  zonesmith release web.example.com --zone internal`,
		Args: oneArgument("a DNS name"),
		RunE: func(cmd *cobra.Command, args []string) error {
			name, err := record.ParseName(args[0])
			if err != nil {
				return fmt.Errorf("%s is not a DNS name: %w", claim.Quote(args[0]), err)
			}
			conn, err := o.connect(cmd)
			if err != nil {
				return err
			}
			p := newPage(cmd.OutOrStdout(), "never")
			failure := release(cmd.Context(), conn.Client, name, zone, p)
			if _, err := fmt.Fprint(cmd.OutOrStdout(), p.text.String()); err != nil {
				return err
			}
			return failure
		},
	}
	cmd.Flags().StringVar(&zone, "zone", "", "the one DNSZone to end it in (default: each that has it)")
	o.cluster.Register(cmd.Flags())
	_ = cmd.RegisterFlagCompletionFunc("zone", o.completeZones) // It fails only for a flag that does not exist.
	return cmd
}

// release marks a name's reservations in the zones' status. The leader takes that in, now or at its start.
func release(ctx context.Context, c client.Client, name record.Name, only string, p *page) error {
	var zones v1alpha1.DNSZoneList
	if err := c.List(ctx, &zones); err != nil {
		return fmt.Errorf("cannot list the DNSZones; check that the cluster is up, and that you have an admin's rights: %w", err)
	}
	if only != "" {
		zone, err := pickZone(zones.Items, only, "the cluster")
		if err != nil {
			return err
		}
		zones.Items = []v1alpha1.DNSZone{*zone}
	}

	found := false
	for i := range zones.Items {
		zone := &zones.Items[i]
		if r, _ := zoneset.Reservation(zone, name, time.Now()); r == nil {
			continue
		}
		err := retry.RetryOnConflict(retry.DefaultBackoff, func() error {
			var current v1alpha1.DNSZone
			if err := c.Get(ctx, client.ObjectKeyFromObject(zone), &current); err != nil {
				return err
			}
			patch := client.MergeFromWithOptions(current.DeepCopy(), client.MergeFromWithOptimisticLock{})
			r, until := zoneset.Reservation(&current, name, time.Now())
			if r == nil {
				return nil
			}
			namespace := r.Namespace
			r.Released = true
			if err := c.Status().Patch(ctx, &current, patch); err != nil {
				return err
			}
			found = true
			p.line("Released %s in DNSZone %s. It was reserved for %s until %s.", name, zone.Name, describeNamespace(namespace), until.UTC().Format(time.RFC3339))
			return nil
		})
		if err != nil {
			return fmt.Errorf("cannot write the status of DNSZone %s, which takes an admin's rights: %w", zone.Name, err)
		}
	}
	if !found {
		return fmt.Errorf("%s has no reservation that can be ended; `zonesmith explain %s` says who has the name", name, name)
	}
	return nil
}

func describeNamespace(namespace string) string {
	if namespace == "" {
		return "the cluster's Nodes"
	}
	return "namespace " + namespace
}
