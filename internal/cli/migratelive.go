package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/cli/migrate"
	"github.com/zonesmith/zonesmith/internal/cli/plan"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// takeoverPreview is what taking over from ExternalDNS would do.
type takeoverPreview struct {
	Changes []plan.Change `json:"changes"`
	// Deletions are the further changes under policy: Sync.
	Deletions   []plan.Change `json:"deletionsUnderSync"`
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

func (o *migrateFlags) previewTakeover(cmd *cobra.Command, m *migrate.Result) (_ *takeoverPreview, err error) {
	ctx := cmd.Context()
	if !m.Complete() {
		return nil, errors.New("--live needs every zone in full; run without it to see what is to be filled in, and give that with --zone or after --")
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
	// The translated zones take the place of any that the cluster has.
	setZones := func(policy v1alpha1.Policy) {
		clear(simulation.World.Zones)
		for _, zone := range m.Zones {
			if zone.Spec.Policy = policy; policy == v1alpha1.PolicySync {
				// By the time of that switch the zone has run, and no longer waits for holders.
				zone.Status.Conditions = []metav1.Condition{{Type: v1alpha1.ConditionReady, Status: metav1.ConditionTrue}}
			}
			simulation.World.Zones[zone.Name] = zone
		}
	}
	setZones(v1alpha1.PolicyUpsertOnly)
	if err := simulation.readZones(ctx, borrowSecrets(ctx, simulation.Client, cmp.Or(o.namespace, o.cluster.Namespace()), m.Secrets)); err != nil {
		return nil, err
	}
	first, err := simulation.judge(ctx)
	if err != nil {
		return nil, err
	}
	setZones(v1alpha1.PolicySync)
	later, err := simulation.judge(ctx)
	if err != nil {
		return nil, err
	}

	r := &takeoverPreview{Changes: append([]plan.Change{}, first.Changes...), Deletions: []plan.Change{}, Shared: first.Shared(), Grants: first.TightestGrants()}
	for _, c := range later.Changes {
		if len(c.New) < len(c.Old) {
			r.Deletions = append(r.Deletions, c)
		}
	}
	r.Unpublished = slices.DeleteFunc(first.Names, func(n plan.Name) bool { return n.Outcome == v1alpha1.Published })
	for _, z := range first.Zones {
		for _, set := range record.Sort(simulation.Snapshots[z.Name].Sets) {
			kind := set.Owner.Holder.Kind
			if z.Owns(set) && set.Live() && (!slices.Contains(simulation.Sources, kind) || slices.Contains(simulation.World.Unserved, kind)) {
				r.Kept = append(r.Kept, keptRecords{set.Name, plan.Show(set)})
			}
		}
	}
	return r, nil
}

// borrowSecrets reads the credentials from ExternalDNS's own flags and Secrets where it can,
// so that the user need not create Secrets before a preview.
func borrowSecrets(ctx context.Context, reader client.Reader, namespace string, needed []migrate.Secret) map[string]map[string][]byte {
	secrets := map[string]map[string][]byte{}
	for _, need := range needed {
		value := []byte(need.Value.Text)
		if from := need.Value.From; from != nil && from.SecretKeyRef != nil {
			var secret corev1.Secret
			// Opening the backend will say which Secret to create instead.
			if reader.Get(ctx, client.ObjectKey{Namespace: namespace, Name: from.SecretKeyRef.Name}, &secret) == nil {
				value = secret.Data[from.SecretKeyRef.Key]
			}
		}
		if len(value) == 0 {
			continue
		}
		if secrets[need.Name] == nil {
			secrets[need.Name] = map[string][]byte{}
		}
		secrets[need.Name][need.Key] = value
	}
	return secrets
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
	return nil
}
