package cli

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/cli/plan"
	"github.com/zonesmith/zonesmith/internal/cli/tracker"
)

// removed is the outcome that --watch shows for a name that is no longer asked for.
const removed v1alpha1.Outcome = "Removed"

// watchNames prints the report, and then each name that changes. It ends with an error if the
// cluster can no longer be listed, so that a script does not take old rows for current ones.
func (o *statusFlags) watchNames(cmd *cobra.Command) error {
	config, err := o.trackerConfig(o.namespace)
	if err != nil {
		return err
	}
	config.Progress = progress(cmd.ErrOrStderr())
	names := tracker.New(config)
	shown := names.State()

	var running sync.WaitGroup
	defer running.Wait()
	ctx, stop := context.WithCancel(cmd.Context())
	defer stop()
	running.Go(func() { names.Run(ctx) })
	for out := cmd.OutOrStdout(); err == nil; {
		select {
		case <-ctx.Done():
			return nil
		case <-shown.Outdated:
		}
		next := names.State()
		switch {
		case next.Problem != nil:
			err = next.Problem
		case shown.Snapshot == nil:
			result := &plan.Result{Names: next.Snapshot.Names(), Zones: next.Snapshot.Zones, Unseen: next.Snapshot.Unseen}
			report := o.summarize(result, next.Snapshot.Access[o.namespace])
			err = o.output.print(out, report, o.describe(out, report))
		default:
			err = o.printChanged(out, changedNames(tracker.Diff(shown.Snapshot, next.Snapshot)))
		}
		shown = next
	}
	return err
}

func (o *statusFlags) printChanged(out io.Writer, changed []plan.Name) error {
	if len(changed) == 0 {
		return nil
	}
	p := newPage(out, "")
	p.table(nameRows(changed, o.output.wide())[1:])
	p.targets(changed)
	if o.output.value == "yaml" {
		if _, err := fmt.Fprintln(out, "---"); err != nil {
			return err
		}
	}
	return o.output.print(out, statusReport{Names: changed}, p)
}

func changedNames(before, after []plan.Name) (changed []plan.Name) {
	key := func(n plan.Name) string {
		if n.Name == "" {
			return n.ID().String() + n.Message
		}
		return string(n.Name) + " " + n.ID().String()
	}
	state := func(n plan.Name) string { return strings.Join(nameRows([]plan.Name{n}, true)[1].cells, "\t") }
	old := map[string]plan.Name{}
	for _, n := range before {
		old[key(n)] = n
	}
	for _, n := range after {
		if was, known := old[key(n)]; !known || state(was) != state(n) || !slices.Equal(was.Targets, n.Targets) {
			changed = append(changed, n)
		}
		delete(old, key(n))
	}
	for _, k := range slices.Sorted(maps.Keys(old)) {
		changed = append(changed, plan.Name{Name: old[k].Name, Object: old[k].Object, Zones: old[k].Zones, Outcome: removed})
	}
	return changed
}
