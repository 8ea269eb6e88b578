package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/cli/adopt"
	"github.com/zonesmith/zonesmith/internal/cli/plan"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/core/zoneset"
)

type adoptFlags struct {
	clusterFlags
	object, fromOwner, zone string
	all, yes                bool
}

func adoptCommand() *cobra.Command {
	var o adoptFlags
	cmd := &cobra.Command{
		Use:   "adopt NAME|--all [--for KIND/NAMESPACE/NAME]",
		Short: "Show the existing records that objects wait for, and with --yes give them to those objects",
		Example: `  # See what would become of a hand-made record
  zonesmith adopt www.example.com --for service/shop/web

  # Adopt each hand-made record that an object waits for
  zonesmith adopt --all --yes

  # Move a name here from the cluster with the owner ID "blue"
  zonesmith adopt www.example.com --for service/shop/web --from-owner blue --yes`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			scope, err := o.scope(cmd, args)
			if err != nil {
				return err
			}
			return o.adopt(cmd, scope)
		},
	}
	f := cmd.Flags()
	f.StringVar(&o.object, "for", "", "object that gets the records, as KIND/NAMESPACE/NAME (default: the one in their marker, or else the oldest that waits)")
	f.BoolVar(&o.all, "all", false, "take each name that an object is waiting for")
	f.StringVar(&o.fromOwner, "from-owner", "", "take the records of this owner ID, in place of those that have none")
	f.StringVar(&o.zone, "zone", "", "adopt only in this DNSZone")
	f.BoolVar(&o.yes, "yes", false, "adopt what is listed")
	o.register(f)
	o.registerRun(f)
	return cmd
}

// scope reads the arguments. The zones are filled in once the cluster has been listed.
func (o *adoptFlags) scope(cmd *cobra.Command, args []string) (adopt.Scope, error) {
	scope := adopt.Scope{FromOwner: o.fromOwner}
	if o.all == (len(args) == 1) {
		return scope, errors.New("give either a name, such as www.example.com, or --all")
	}
	// An unset variable in a script must not widen what is adopted.
	for _, flag := range []string{"for", "from-owner", "zone"} {
		if f := cmd.Flags().Lookup(flag); f.Changed && f.Value.String() == "" {
			return scope, fmt.Errorf("--%s is empty; give it a value, or leave it out", flag)
		}
	}
	if !o.all {
		name, err := record.ParseName(strings.TrimSpace(args[0]))
		if err != nil {
			return scope, fmt.Errorf("%.300q is not a name: %w", args[0], err)
		}
		scope.Name = &name
	}
	if o.object != "" {
		object, err := parseObject(o.object)
		if err != nil {
			return scope, fmt.Errorf("--for: %w", err)
		}
		scope.For = &object
	}
	return scope, nil
}

func (o *adoptFlags) adopt(cmd *cobra.Command, scope adopt.Scope) (err error) {
	ctx := cmd.Context()
	settings, err := o.settingsInCluster(cmd, "")
	if err != nil {
		return err
	}
	sim, err := o.listLive(cmd, settings)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, sim.close()) }()
	if object, sources := scope.For, sim.World.Sources(settings); object != nil {
		object.Kind = respell(object.Kind, sources)
		if sim.World.Objects[*object] == nil && slices.Contains(sources, object.Kind) && !slices.Contains(sim.World.Forbidden, object.Kind) {
			return fmt.Errorf("the cluster has no %s; create it first, asking for the name", object)
		}
	}
	assumed, err := sim.findOwnerID(ctx, o.ownerID)
	if err != nil {
		return err
	}
	if scope.Zones, err = o.readZones(ctx, sim, scope.Name); err != nil {
		return err
	}
	p, err := adopt.NewPlan(ctx, sim.Simulation, scope)
	switch {
	case err != nil:
		return err
	case len(p.After.Unseen) > 0:
		return fmt.Errorf("adopt must list %v in the whole cluster, and you may not; ask an admin", p.After.Unseen)
	case len(p.Adoptions) == 0 && scope.Name != nil:
		return explainNoAdoption(cmd.OutOrStdout(), p, scope)
	}

	var warnings []string
	for _, zone := range p.Zones() {
		if assumed && plan.OwnerIDOf(sim.World.Zones[zone]) == "" {
			warnings = append(warnings, fmt.Sprintf("the DNSZone %s has not run yet, so its markers get the UID of kube-system as their owner ID. "+
				"If Zonesmith runs with --owner-id, give the same here, or it will take the records for another cluster's", zone))
		}
	}
	// Mark nothing unless the list could be printed.
	out := cmd.OutOrStdout()
	if _, err := io.WriteString(out, describeAdoptions(out, p, warnings, o.yes)); err != nil || !o.yes || len(p.Adoptions) == 0 {
		return err
	}
	for _, zone := range p.Zones() {
		if err := markAndResync(ctx, sim.Client, p, zone); err != nil {
			return err
		}
	}
	when := "now, or else when it next runs"
	if slices.ContainsFunc(p.Zones(), func(zone string) bool { return sim.World.Zones[zone].Spec.Paused }) {
		when += ", but in a paused zone only at the resume"
	}
	_, err = fmt.Fprintf(out, "Adopted %s. Zonesmith takes them over %s.\n", countSets(len(p.Adoptions)), when)
	return err
}

// readZones reads the zones to adopt in, and returns their names. It also reads their parents and
// children, which bear on the verdicts, and no other zone, whose backend may be down.
func (o *adoptFlags) readZones(ctx context.Context, sim *liveSimulation, name *record.Name) (chosen []string, err error) {
	defer sim.Progress("")
	zones := slices.DeleteFunc(sim.World.RankZones(sim.OwnerID), func(z zoneset.Zone) bool { return z.Invalid != nil })
	within := slices.DeleteFunc(slices.Clone(zones), func(z zoneset.Zone) bool {
		return o.zone != "" && z.Name != o.zone || name != nil && !name.Within(z.Domain)
	})
	switch {
	case len(within) > 0:
	case o.zone != "" && !slices.ContainsFunc(zones, func(z zoneset.Zone) bool { return z.Name == o.zone }):
		return nil, fmt.Errorf("the cluster has no DNSZone %.100q that works; see `kubectl get dnszones`", o.zone)
	case name != nil:
		return nil, fmt.Errorf("%s lies in no DNSZone to adopt in; see `kubectl get dnszones`", *name)
	default:
		return nil, errors.New("the cluster has no DNSZone that works; see `kubectl get dnszones`")
	}
	for _, z := range within {
		if z.OwnerID == o.fromOwner {
			return nil, fmt.Errorf("%q is this cluster's own owner ID in the DNSZone %s; run the command against the cluster that is to get the records", z.OwnerID, z.Name)
		}
		chosen = append(chosen, z.Name)
	}
	related := slices.DeleteFunc(zones, func(z zoneset.Zone) bool {
		return !slices.ContainsFunc(within, func(w zoneset.Zone) bool {
			return w.View == z.View && (w.Domain.Within(z.Domain) || z.Domain.Within(w.Domain))
		})
	})
	sim.Snapshots, err = sim.Read(ctx, related, nil)
	return chosen, err
}

// markAndResync has the leader read the zone even after a failure, since some names may have been marked.
func markAndResync(ctx context.Context, c client.Client, p adopt.Plan, zone string) error {
	failure := p.Apply(ctx, zone)
	patch := fmt.Appendf(nil, `{"metadata":{"annotations":{%q:%q}}}`, v1alpha1.AnnotationResync, time.Now().UTC().Format(time.RFC3339Nano))
	err := c.Patch(ctx, &v1alpha1.DNSZone{ObjectMeta: metav1.ObjectMeta{Name: zone}}, client.RawPatch(types.MergePatchType, patch))
	switch {
	case failure != nil:
		return fmt.Errorf("cannot adopt all in the DNSZone %s, so run the command again to see what is left: %w", zone, failure)
	case err != nil:
		return fmt.Errorf("the records in the DNSZone %s are adopted, but Zonesmith finds that out only at its next resync, or when the zone's annotation %s gets a new value: %w",
			zone, v1alpha1.AnnotationResync, err)
	}
	return nil
}
