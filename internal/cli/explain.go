package cli

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/zonesmith/zonesmith/internal/cli/inspect"
	"github.com/zonesmith/zonesmith/internal/cli/plan"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

type explainFlags struct {
	clusterFlags
	namespace, server, client string
	output                    format
}

func explainCommand() *cobra.Command {
	var o explainFlags
	cmd := &cobra.Command{
		Use:   "explain NAME",
		Short: "Follow one name from the objects that ask for it to the server's answer",
		Example: `  zonesmith explain web.example.com

  # Ask a server of your choice, such as the built-in one
  zonesmith explain web.example.com --server 127.0.0.1:5300`,
		Args:              oneArgument("a name, such as web.example.com"),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			e, err := o.explain(cmd, args[0])
			if err != nil {
				return err
			}
			p := newPage(cmd.OutOrStdout(), "")
			p.explanation(e)
			return o.output.print(cmd.OutOrStdout(), e, p)
		},
	}
	f := cmd.Flags()
	f.StringVarP(&o.namespace, "namespace", "n", "", "look only in this namespace (default: in all, if you may, or else in the context's)")
	f.StringVar(&o.server, "server", "", "DNS server to ask, as host or host:port (default: the zone's own)")
	f.StringVar(&o.client, "client", "", "IP address to ask on behalf of, as a client subnet, to see its near answer")
	o.output.register(cmd)
	o.register(f)
	o.registerRun(f)
	return cmd
}

func (o *explainFlags) explain(cmd *cobra.Command, text string) (*inspect.Explanation, error) {
	ctx := cmd.Context()
	name, err := record.ParseName(strings.TrimSpace(text))
	if err != nil {
		return nil, fmt.Errorf("%.300q is not a name: %w", text, err)
	}
	client, err := netip.ParseAddr(o.client)
	if err != nil && o.client != "" {
		return nil, fmt.Errorf("--client has %.100q; give an IP address, such as a Pod's", o.client)
	}
	settings, err := o.settingsInCluster(cmd, o.namespace)
	if err != nil {
		return nil, err
	}
	conn, err := o.connect(cmd)
	if err != nil {
		return nil, err
	}
	defer conn.Progress("")
	world, err := conn.List(ctx, o.namespace, settings)
	if err == nil && o.namespace == "" && slices.Contains(world.Forbidden, plan.KindAccess) {
		o.namespace = o.cluster.Namespace()
		world, err = conn.List(ctx, o.namespace, settings)
	}
	if err != nil {
		return nil, err
	}
	return inspect.Explain(ctx, conn.Cluster, world, settings,
		inspect.Question{Name: name, Namespace: o.namespace, Server: o.server, Client: client.Unmap().WithZone("")})
}

func (p *page) explanation(e *inspect.Explanation) {
	var rows []row
	section := func(title string, none string, lines ...string) {
		if len(lines) == 0 {
			lines = []string{none}
		}
		for _, line := range lines {
			rows, title = append(rows, cells(title, line)), ""
		}
	}
	section("Name:", string(e.Name))
	var askers, waiting []string
	for _, n := range e.Askers {
		askers = append(askers, fmt.Sprintf("%s, for %s: %s", n.ID(), describeAll(n.Records, false), verdict(n)))
	}
	for _, n := range e.Waiting() {
		waiting = append(waiting, n.ID().String())
	}
	section("Asked for by:", "nothing in "+cmp.Or(e.Namespace, "the cluster"), askers...)
	section("Waiting:", "nobody", waiting...)
	if len(e.Zones) == 0 {
		section("Zone:", "none that you can see")
	}
	for _, z := range e.Zones {
		section("Zone:", strings.TrimSuffix(fmt.Sprintf("%s (%s, view %s), %s", z.Name, z.Domain, z.View, z.State), ", "))
		section("  Rule:", "none applies", z.Rules...)
		section("  Holder:", cmp.Or(z.Holder, "none that you can see"))
		var stored []string
		for _, r := range z.Stored {
			stored = append(stored, describeRecords(r, true)+"  # "+describeOwners(r))
		}
		section("  Backend:", cmp.Or(z.Unread, "nothing at this name"), stored...)
		if targets := e.Targets(z.Name); len(targets) > 0 {
			section("  Targets:", "", describeTargets(targets)...)
		}
		if len(z.Near) > 0 {
			section("  Near:", "", z.Near...)
		}
		if z.Client != "" {
			section("  Client:", z.Client)
		}
		section("  Server:", cmp.Or(z.Answer.Server, "not known; give one with --server"))
		if z.Answer.Server != "" {
			section("  Answer:", z.Answer.Status, z.Answer.Records...)
		}
	}
	var changes []string
	for _, c := range e.Changes {
		holder := claim.ObjectOf(c.Object)
		changes = append(changes, fmt.Sprintf("%s  %s: %s", c.Time.UTC().Format(time.RFC3339), holder, c.Message))
	}
	section("Changes:", cmp.Or(e.ChangesUnread, "none that the cluster still has Events for"), changes...)
	section("Next:", "", e.Next...)
	p.table(rows)
}
