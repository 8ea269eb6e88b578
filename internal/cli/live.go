package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/zonesmith/zonesmith/internal/cli/preview"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/core/source"
)

// liveTrial is --live: a trial against the whole cluster and the zones' backends. A part
// of the cluster would read as deletions, so a kind that cannot be listed is an error.
type liveTrial struct {
	preview.Simulation
	*sight
}

// listLive lists the cluster. Unless it fails, the caller closes the trial.
func (l *lookFlags) listLive(cmd *cobra.Command, settings preview.Settings) (*liveTrial, error) {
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
		if kind == preview.KindZone || kind == source.KindNamespace {
			return nil, unseen(kind)
		}
	}
	return &liveTrial{preview.Simulation{Settings: settings, World: world, Files: preview.NewWorld()}, s}, nil
}

// readZones reads the backends of the zones that there are once the files are applied.
// The secrets stand in for those that the system namespace lacks.
func (t *liveTrial) readZones(ctx context.Context, secrets map[string]map[string][]byte) (err error) {
	defer t.Progress("")
	t.Stores, err = t.Read(ctx, t.World.With(t.Files).Roster(t.OwnerID), secrets)
	return err
}

func (t *liveTrial) judge(ctx context.Context) (*preview.Result, error) {
	result, err := t.Judge(ctx)
	if err == nil && len(result.Unseen) > 0 {
		return nil, unseen(result.Unseen...)
	}
	return result, err
}

func (t *liveTrial) close() error { return t.Stores.Close() }

func unseen(kinds ...record.Kind) error {
	return fmt.Errorf("--live must list %v in the whole cluster, and you may not; ask an admin, or plan against your DNSAccess without --live", kinds)
}
