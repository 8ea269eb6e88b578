package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/yaml"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/backend/open"
	"github.com/zonesmith/zonesmith/internal/cli/migrate"
	"github.com/zonesmith/zonesmith/internal/cli/plan"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/core/source"
)

// takeoverPreview is what taking over from ExternalDNS would do.
type takeoverPreview struct {
	Changes []plan.Change `json:"changes"`
	// Deletions are the further changes under policy: Sync.
	Deletions []plan.Change `json:"deletionsUnderSync"`
	// Tightening are the changes, beyond those, once the zones have the Grants and pool no names.
	Tightening  []plan.Change `json:"changesOnTightening"`
	Unpublished []plan.Name   `json:"unpublished,omitempty"`
	// Kept are records of the owner ID whose holder's kind will not be watched.
	Kept []keptRecords `json:"kept,omitempty"`
	// Shared has the namespaces of each name that several ask for.
	Shared map[record.Name][]string `json:"shared,omitempty"`
	// Grants are by zone.
	Grants map[string][]v1alpha1.AllowRule `json:"grants,omitempty"`
}

type keptRecords struct {
	Name record.Name `json:"name"`
	plan.Records
}

func (o *migrateFlags) previewTakeover(cmd *cobra.Command, m *migrate.Result, secrets map[string]map[string][]byte) (_ *takeoverPreview, err error) {
	ctx := cmd.Context()
	if !m.Complete() {
		return nil, fmt.Errorf("--live needs every zone in full; give the rest with --zone or after --. To do: %s", strings.Join(m.Steps, "; "))
	}
	run := pflag.NewFlagSet("run", pflag.ContinueOnError)
	run.ParseErrorsAllowlist.UnknownFlags = true
	registerSourceFlags(run, &o.sources, &o.options)
	if err := run.Parse(m.Args); err != nil {
		return nil, err
	}
	settings, err := o.settings()
	if err != nil {
		return nil, err
	}
	simulation, err := o.listLive(cmd, settings)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, simulation.close()) }()
	if namespaces := source.IstioNamespaces(maps.Values(simulation.World.Objects)); len(namespaces) > 0 {
		addIstioNamespaces(m, &simulation.Options, namespaces)
	}

	// The translated zones take the place of any that the cluster has.
	setZones := func(edit func(*v1alpha1.DNSZone)) {
		clear(simulation.World.Zones)
		for _, zone := range m.Zones {
			edit(&zone)
			simulation.World.Zones[zone.Name] = zone
		}
	}
	setZones(func(*v1alpha1.DNSZone) {})
	if err := simulation.readZones(ctx, secrets); err != nil {
		return nil, err
	}
	first, err := simulation.judge(ctx)
	if err != nil {
		return nil, err
	}
	setZones(switchToSync)
	later, err := simulation.judge(ctx)
	if err != nil {
		return nil, err
	}
	grants := first.TightestGrants()
	setZones(func(zone *v1alpha1.DNSZone) {
		switchToSync(zone)
		zone.Spec.Allow, zone.Spec.Merge, zone.Spec.ReserveFor = grants[zone.Name], "", nil
	})
	tight, err := simulation.judge(ctx)
	if err != nil {
		return nil, err
	}

	r := &takeoverPreview{
		Changes: append([]plan.Change{}, first.Changes...), Deletions: beyond(first.Changes, later.Changes), Tightening: beyond(later.Changes, tight.Changes),
		Shared: first.Shared(), Grants: grants,
	}
	r.Unpublished = slices.DeleteFunc(first.Names, func(n plan.Name) bool { return n.Outcome == v1alpha1.Published })
	for _, z := range first.Zones {
		for _, set := range record.Sort(simulation.Snapshots[z.Name].Sets) {
			kind := set.Owner.Holder.Kind
			if z.Owns(set) && set.Live() && (!slices.Contains(simulation.World.Sources(settings), kind) || slices.Contains(simulation.World.Unserved, kind)) {
				r.Kept = append(r.Kept, keptRecords{set.Name, plan.Show(set)})
			}
		}
	}
	return r, nil
}

// switchToSync makes a zone one that has run, and so no longer waits for holders, and that deletes records.
func switchToSync(zone *v1alpha1.DNSZone) {
	zone.Spec.Policy = v1alpha1.PolicySync
	zone.Status.Conditions = []metav1.Condition{{Type: v1alpha1.ConditionReady, Status: metav1.ConditionTrue}}
}

// beyond returns what is left of a step's changes once those of the step before have been made.
// Both are from today's records.
func beyond(earlier, later []plan.Change) []plan.Change {
	type zoneName struct {
		zone string
		name record.Name
	}
	made := map[zoneName]plan.Change{}
	for _, c := range earlier {
		made[zoneName{c.Zone, c.Name}] = c
	}
	rest := []plan.Change{}
	for _, c := range later {
		if before, changed := made[zoneName{c.Zone, c.Name}]; !changed || !reflect.DeepEqual(before.New, c.New) {
			rest = append(rest, c)
		}
		delete(made, zoneName{c.Zone, c.Name})
	}
	// A change that the later step would not make is taken back by it.
	for _, c := range earlier {
		if _, undone := made[zoneName{c.Zone, c.Name}]; undone {
			c.Old, c.New = c.New, c.Old
			rest = append(rest, c)
		}
	}
	return rest
}

// addIstioNamespaces lets the Services that give Istio's Gateways their addresses today go on doing so.
func addIstioNamespaces(m *migrate.Result, options *source.Options, namespaces []string) {
	namespaces = slices.DeleteFunc(namespaces, func(namespace string) bool {
		return slices.Contains(options.IstioGatewayNamespaces, namespace) || options.Filter.Namespaces != nil
	})
	if len(namespaces) == 0 {
		return
	}
	options.IstioGatewayNamespaces = append(options.IstioGatewayNamespaces, namespaces...)
	m.Args = append(m.Args, "--istio-gateway-namespace="+strings.Join(namespaces, ","))
	m.Steps = append(m.Steps, "Whoever can create a Service in an --istio-gateway-namespace can join the answers for Istio's hosts. Remove any that is a tenant's")
}

func listZones(ctx context.Context, conn *connection, spec v1alpha1.Backend, borrowed map[string]map[string][]byte, tags bool) (zones []migrate.ProviderZone, _ error) {
	in := open.Inputs{Backend: spec}
	in.Secrets = open.ReadSecrets(ctx, conn.Client, conn.SystemNamespace, in.SecretNames())
	maps.Copy(borrowed, in.Secrets.Data)
	in.Secrets.Data = borrowed
	listed, err := open.ListZones(ctx, in, tags)
	for _, zone := range listed {
		zones = append(zones, migrate.ProviderZone(zone))
	}
	return zones, err
}

// borrowSecrets reads the credentials from ExternalDNS's own flags and Secrets where it can,
// so that the user need not create Secrets before a preview.
func borrowSecrets(needed []migrate.Secret, lookup migrate.Lookup) map[string]map[string][]byte {
	secrets := map[string]map[string][]byte{}
	for _, need := range needed {
		if value := need.Content(lookup); len(value) > 0 {
			if secrets[need.Name] == nil {
				secrets[need.Name] = map[string][]byte{}
			}
			secrets[need.Name][need.Key] = value
		}
	}
	return secrets
}

// lostNames counts those that would lose a value, be refused, or have no source.
func (r *takeoverPreview) lostNames(syncs bool) int {
	changes, names := r.Changes, sets.New[record.Name]()
	if syncs {
		changes = slices.Concat(changes, r.Deletions)
	}
	for _, c := range changes {
		for _, old := range c.Old {
			if !slices.ContainsFunc(c.New, func(next plan.Records) bool {
				return next.Type == old.Type && next.SetIdentifier == old.SetIdentifier && sets.New(next.Values...).HasAll(old.Values...)
			}) {
				names.Insert(c.Name)
			}
		}
	}
	for _, n := range r.Unpublished {
		if n.Outcome == v1alpha1.Refused {
			names.Insert(n.Name)
		}
	}
	for _, k := range r.Kept {
		names.Insert(k.Name)
	}
	return len(names)
}

func (r *takeoverPreview) describe(p *page) error {
	heading := func(format string, n int) {
		p.gap()
		p.line(format, count(n, "name"))
	}
	heading("Taking over would change %s.", len(r.Changes))
	p.changes(r.Changes)
	heading("Switching to policy: Sync would delete records at %s.", len(r.Deletions))
	p.changes(r.Deletions)
	heading("Zonesmith would not publish %s.", len(r.Unpublished))
	p.names(r.Unpublished, false)

	p.gap()
	p.line("Never swept or updated, for want of their source: %s.", countSets(len(r.Kept)))
	for _, k := range r.Kept {
		p.line("  %s %s  # %s", k.Name, describeRecords(k.Records, true), cmp.Or(k.Holder, "no holder"))
	}
	heading("Several namespaces share %s. Such names need merge: Always, or the shared-with annotation.", len(r.Shared))
	for _, name := range slices.Sorted(maps.Keys(r.Shared)) {
		p.line("  %s: %s", name, strings.Join(r.Shared[name], ", "))
	}
	for _, zone := range slices.Sorted(maps.Keys(r.Grants)) {
		rules, err := yaml.Marshal(r.Grants[zone])
		if err != nil {
			return fmt.Errorf("print the grants of %s: %w", zone, err)
		}
		p.gap()
		p.line("The tightest spec.allow that keeps today's names in the DNSZone %s:", zone)
		for line := range strings.Lines(string(rules)) {
			p.line("  %s", strings.TrimSuffix(line, "\n"))
		}
	}
	heading("With those rules, and with no merge, %s more would change.", len(r.Tightening))
	p.changes(r.Tightening)
	return nil
}
