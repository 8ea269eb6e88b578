package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/zonesmith/zonesmith/internal/cli/plan"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/core/source"
)

// liveSimulation is --live: a simulation against the whole cluster and the zones' backends. A part
// of the cluster would read as deletions, so a kind that cannot be listed is an error.
type liveSimulation struct {
	plan.Simulation
	*sight
}

// listLive lists the cluster. Unless it fails, the caller closes the simulation.
func (l *lookFlags) listLive(cmd *cobra.Command, settings plan.Settings) (*liveSimulation, error) {
	s, err := l.visit(cmd)
	if err != nil {
		return nil, err
	}
	defer s.Progress("")
	world, err := s.List(cmd.Context(), "", settings)
	if err != nil {
		return nil, err
	}
	for _, kind := range world.Forbidden {
		if kind == plan.KindZone || kind == source.KindNamespace {
			return nil, unseen(kind)
		}
	}
	return &liveSimulation{plan.Simulation{Settings: settings, World: world, Files: plan.NewWorld()}, s}, nil
}

// readZones reads the backends of the zones that there are once the files are applied.
// The secrets stand in for those that the system namespace lacks.
func (t *liveSimulation) readZones(ctx context.Context, secrets map[string]map[string][]byte) (err error) {
	defer t.Progress("")
	t.Snapshots, err = t.Read(ctx, t.World.With(t.Files).RankZones(t.OwnerID), secrets)
	return err
}

func (t *liveSimulation) judge(ctx context.Context) (*plan.Result, error) {
	result, err := t.Judge(ctx)
	if err == nil && len(result.Unseen) > 0 {
		return nil, unseen(result.Unseen...)
	}
	return result, err
}

func (t *liveSimulation) close() error { return t.Snapshots.Close() }

func unseen(kinds ...record.Kind) error {
	return fmt.Errorf("--live must list %v in the whole cluster, and you may not; ask an admin, or plan against your DNSAccess without --live", kinds)
}
