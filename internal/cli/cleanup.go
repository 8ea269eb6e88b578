package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/zonesmith/zonesmith/internal/backend/open"
	"github.com/zonesmith/zonesmith/internal/cli/cleanup"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/kube/process"
)

type cleanupFlags struct {
	clusterFlags
	file string
	// owner is the owner ID of another cluster, whose records are removed instead of ours.
	owner               string
	previousOwners, yes bool
}

func cleanupCommand() *cobra.Command {
	var o cleanupFlags
	cmd := &cobra.Command{
		Use:   "cleanup [ZONE] [-f FILE]",
		Short: "List our records in a zone, and with --yes remove them",
		Example: `  # See what would go from the DNSZone "example"
  zonesmith cleanup example

  # Remove the records of a DNSZone that has been deleted
  zonesmith cleanup -f zone.yaml --yes

  # Remove what a dead cluster has left: its names, and its share of pooled ones
  zonesmith cleanup example --owner west --yes`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			name := cmp.Or(args...)
			if name == "" && o.file == "" {
				return errors.New("name a DNSZone, or give its manifest with -f")
			}
			if cmd.Flags().Changed("owner") && o.owner == "" {
				return errors.New("--owner is empty; give the owner ID whose records are to go")
			}
			target, err := findCleanupTarget(cmd, o, name)
			if err != nil {
				return err
			}
			return target.clean(cmd.Context(), o, cmd.OutOrStdout())
		},
	}
	f := cmd.Flags()
	o.cluster.Register(f)
	f.StringVarP(&o.file, "filename", "f", "", "manifest of the DNSZone, in place of the one in the cluster; - is standard input")
	f.StringVar(&o.systemNamespace, "system-namespace", process.DefaultSystemNamespace, "namespace of Zonesmith's Secrets, DNSRecords and lease")
	f.StringVar(&o.ownerID, "owner-id", "", "the --owner-id that Zonesmith ran with (default: the zone's status.ownerID, or the UID of kube-system)")
	f.StringVar(&o.owner, "owner", "", "owner ID of a dead cluster, whose records and shares go in place of this cluster's")
	f.BoolVar(&o.previousOwners, "previous-owners", false, "include the records of the zone's previousOwnerIDs, and of an adopted nsx-operator")
	f.BoolVar(&o.yes, "yes", false, "remove what is listed")
	cmd.MarkFlagsMutuallyExclusive("owner", "previous-owners")
	return cmd
}

func (t *cleanupTarget) clean(ctx context.Context, o cleanupFlags, out io.Writer) (err error) {
	inputs, _ := t.inputs.WithoutAdoption()
	b, err := open.Backend(inputs, t.cluster)
	if err != nil {
		return fmt.Errorf("cannot open the backend of %s: %w", t.zone.Name, err)
	}
	defer func() { err = errors.Join(err, b.Close()) }()
	// A private backend reports every record under the owner ID that it was opened with.
	if o.owner != "" && b.Traits().Private {
		return fmt.Errorf("no other cluster can have records in the built-in zone %s; leave out --owner to remove this cluster's", t.zone.Name)
	}
	contents, err := b.Read(ctx, "")
	if err != nil {
		return fmt.Errorf("cannot read the zone %s: %w", t.zone.Domain, err)
	}
	plan := cleanup.NewPlan(contents.Sets, cleanup.Scope{Domain: t.zone.Domain, OwnerIDs: t.ownerIDs, Children: t.children})
	// Remove nothing unless the list could be printed.
	if _, err := io.WriteString(out, t.describe(plan)); err != nil || len(plan.Changes) == 0 {
		return err
	}
	if !o.yes {
		_, err := fmt.Fprintln(out, "Nothing was removed. Add --yes to remove what is listed.")
		return err
	}
	removed, err := plan.Apply(ctx, b)
	if err != nil {
		return fmt.Errorf("removed %d of %s, so run the command again once this is mended: %w", removed, countSets(len(plan.Removed())), err)
	}
	_, err = fmt.Fprintf(out, "Removed %s.\n", countSets(removed))
	return err
}

// describe lists the sets to be removed, and says which stay and why.
func (t *cleanupTarget) describe(plan cleanup.Plan) string {
	var p page
	removed := plan.Removed()
	if len(removed) == 0 {
		p.line("%s has no records of the owner ID %q to remove.", t.zone.Domain, t.zone.OwnerID)
	} else {
		p.table(setRows(removed))
		p.gap()
		p.line("%s to remove from %s, markers included.", countSets(len(removed)), t.zone.Domain)
	}
	if slices.ContainsFunc(removed, record.Set.Shared) {
		p.line("Where a share goes, the targets that other clusters list stay.")
	}
	for _, id := range slices.Sorted(maps.Keys(plan.Others)) {
		hint := ""
		if !t.otherOwner && slices.Contains(t.previousOwnerIDs(), id) {
			hint = "; add --previous-owners to include them"
		}
		p.line("Left alone: %s of the owner ID %q%s.", countSets(plan.Others[id]), id, hint)
	}
	if plan.InChildren > 0 {
		p.line("Left alone: %s within child zones.", countSets(plan.InChildren))
	}
	if t.otherOwner && len(removed) > 0 {
		p.line("Warning: if the cluster %q still runs, its names lose these records until it puts them back, at its next resync.", t.zone.OwnerID)
	}
	if t.inUse && len(removed) > 0 {
		who := "Zonesmith, whenever it runs,"
		if t.running {
			who = "Zonesmith is running, and"
		}
		remedy := "save its manifest, delete it, and use -f"
		if t.granted {
			remedy = "withdraw the zone's grants, or stop Zonesmith for good"
		}
		p.line("Warning: the DNSZone %s exists. %s will put back the names that objects ask for. To be rid of them, %s.", t.zone.Name, who, remedy)
	}
	return p.text.String()
}

// setRows returns a header and a row for each set.
func setRows(sets []record.Set) []row {
	rows := []row{cells("NAME", "TYPE", "HOLDER", "OWNER ID", "VALUES")}
	for _, s := range sets {
		holder := cmp.Or(strings.TrimSpace(s.Owner.Holder.String()), "-")
		values := cmp.Or(strings.Join(s.Values(), ", "), "(only a marker)")
		if s.Shared() {
			values += " (a share)"
		}
		rows = append(rows, cells(string(s.Name), string(s.Type), holder, s.Owner.ID, values))
	}
	return rows
}

func countSets(n int) string { return count(n, "record set") }
