package cli

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/backend/open"
	"github.com/zonesmith/zonesmith/internal/builtin/store"
	"github.com/zonesmith/zonesmith/internal/cli/plan"
	"github.com/zonesmith/zonesmith/internal/cli/zonefile"
	"github.com/zonesmith/zonesmith/internal/core/policy"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/core/zoneset"
)

// contents is what a zone's backend holds, and the zone.
type contents struct {
	zonefile.Export
	zone   zoneset.Zone
	inputs open.Inputs
}

// readContents reads the zone that has a name or a domain.
func readContents(cmd *cobra.Command, o *clusterFlags, name string) (contents, error) {
	conn, err := o.connect(cmd)
	if err != nil {
		return contents{}, err
	}
	defer conn.Progress("")
	var list v1alpha1.DNSZoneList
	if err := conn.Client.List(cmd.Context(), &list); err != nil {
		return contents{}, fmt.Errorf("cannot list the DNSZones; check that the cluster is up, and that you may: %w", err)
	}
	obj, err := pickZone(list.Items, name, "the cluster")
	if err != nil {
		domain, _ := record.ParseName(name) // An invalid name gives the empty one, which matches no zone.
		if others := slices.DeleteFunc(list.Items, func(z v1alpha1.DNSZone) bool {
			its, err := policy.ParseDomain(z.Spec.Domain)
			return err != nil || its != domain
		}); len(others) > 0 {
			obj, err = pickZone(others, "", "the domain "+string(domain))
		}
	}
	if err != nil {
		return contents{}, err
	}
	world := plan.NewWorld()
	world.Zones[obj.Name] = *obj
	z := world.RankZones("default")[0]
	if z.Invalid != nil {
		return contents{}, fmt.Errorf("DNSZone %s: %s", z.Name, z.Invalid.Message)
	}
	snapshots, err := conn.Read(cmd.Context(), []zoneset.Zone{z}, nil)
	if err = errors.Join(err, snapshots.Close()); err != nil {
		return contents{}, err
	}
	sets, in := snapshots[z.Name].Sets, open.InputsOf(z.Object.Spec, z.Zone)
	if apex, builtin := in.Builtin().Served(); builtin {
		return contents{builtinContents(apex, sets), z, in}, nil
	}
	if in.Backend.Cloudflare != nil {
		sets = zonefile.FromCloudflare(sets)
	}
	return contents{zonefile.Export{Domain: z.Domain, Sets: sets}, z, in}, nil
}

// builtinContents adds the records that come from the DNSZone.
func builtinContents(apex store.Apex, sets []record.Set) zonefile.Export {
	return zonefile.Export{Domain: apex.Domain, Sets: slices.Concat(sets, apex.Glue(), record.FromRRs(apex.NS())), SOA: apex.SOA(1)}
}
