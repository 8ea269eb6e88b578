package cli

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/zonesmith/zonesmith/internal/cli/plan"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/core/source"
)

// liveSimulation is --live: a simulation against the whole cluster and the zones' backends. A
// kind that cannot be listed is an error, because its objects would look deleted.
type liveSimulation struct {
	plan.Simulation
	*connection
}

// listLive lists the cluster. If it succeeds, the caller must close the simulation.
func (o *clusterFlags) listLive(cmd *cobra.Command, settings plan.Settings) (*liveSimulation, error) {
	conn, err := o.connect(cmd)
	if err != nil {
		return nil, err
	}
	defer conn.Progress("")
	world, err := conn.List(cmd.Context(), "", settings)
	if err != nil {
		return nil, err
	}
	for _, kind := range world.Forbidden {
		if kind == plan.KindZone || kind == source.KindNamespace {
			return nil, cannotListError(kind)
		}
	}
	return &liveSimulation{plan.Simulation{Settings: settings, World: world, Files: plan.NewWorld()}, conn}, nil
}

// findOwnerID sets the owner ID for the zones that have not run yet: the given one, or else the one that
// the controller uses in other zones. Failing both, it assumes that the controller has no --owner-id.
func (sim *liveSimulation) findOwnerID(ctx context.Context, given string) (assumed bool, err error) {
	if sim.OwnerID = cmp.Or(given, sim.World.ControllerOwnerID()); sim.OwnerID != "" {
		return false, nil
	}
	sim.OwnerID, err = sim.client.DefaultOwnerID(ctx)
	return true, err
}

// readZones reads the backends of the zones that exist once the files are applied. The secrets
// are used in place of those that the system namespace lacks.
func (sim *liveSimulation) readZones(ctx context.Context, secrets map[string]map[string][]byte) (err error) {
	defer sim.Progress("")
	sim.Snapshots, err = sim.Read(ctx, sim.World.With(sim.Files).RankZones(sim.OwnerID), secrets)
	return err
}

func (sim *liveSimulation) judge(ctx context.Context) (*plan.Result, error) {
	result, err := sim.Judge(ctx)
	if err == nil && len(result.Unseen) > 0 {
		return nil, cannotListError(result.Unseen...)
	}
	return result, err
}

func (sim *liveSimulation) close() error { return sim.Snapshots.Close() }

func cannotListError(kinds ...record.Kind) error {
	return fmt.Errorf("--live must list %v in the whole cluster, and you may not; ask an admin, or plan against your DNSAccess without --live", kinds)
}
