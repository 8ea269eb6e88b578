package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/backend/open"
	"github.com/zonesmith/zonesmith/internal/cli/migrate"
	"github.com/zonesmith/zonesmith/internal/core/policy"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

type migrateFlags struct {
	clusterFlags
	paths, zones []string
	namespace    string
	live, strict bool
	output       format
}

// migration is what -o json prints.
type migration struct {
	*migrate.Result
	Live *takeoverPreview `json:"live,omitempty"`
}

func migrateCommand() *cobra.Command {
	var o migrateFlags
	cmd := &cobra.Command{
		Use:   "migrate [[NAMESPACE/]DEPLOYMENT]... [-f PATH]... [-- EXTERNAL-DNS-FLAGS]",
		Short: "Translate ExternalDNS into DNSZones and flags",
		Long: `Print the DNSZones and the arguments of "zonesmith run" that behave as the cluster's ExternalDNSes do.
All else is printed as YAML comments, so kubectl takes the output. It writes nothing, and prints no secret.`,
		Example: `  # Find the Deployments in the cluster and their zones, and see what would change
  zonesmith migrate --live > zones.yaml

  # From Deployments, HelmReleases, Applications or values files, as Helm values
  zonesmith migrate -f external-dns.yaml -o values

  # From flags
  zonesmith migrate -- --source=service --provider=rfc2136 --rfc2136-host=192.0.2.53 --rfc2136-zone=example.com`,
		RunE: func(cmd *cobra.Command, args []string) error {
			m, err := o.migrate(cmd, args)
			if err != nil {
				return err
			}
			p, err := o.describe(m)
			if err != nil {
				return err
			}
			if err := o.output.print(cmd.OutOrStdout(), m, p); err != nil || !o.strict {
				return err
			}
			return m.losses()
		},
	}
	f := cmd.Flags()
	f.StringSliceVarP(&o.paths, "filename", "f", nil, "file or folder with Deployments, HelmReleases, Applications or values of a chart; - is standard input")
	f.StringVarP(&o.namespace, "namespace", "n", "", "namespace of the Deployments (default: any)")
	f.StringSliceVar(&o.zones, "zone", nil, "a zone, as DOMAIN or DOMAIN=ID, if the flags do not tell; DEPLOYMENT: before it limits it to one")
	f.BoolVar(&o.live, "live", false, "find the zones at the providers, and compare with the cluster and those zones")
	f.BoolVar(&o.strict, "strict", false, "fail if a flag is unsupported, a setting is missing or, with --live, a record would be lost")
	o.output.register(cmd, "values")
	o.register(f)
	return cmd
}

func (o *migrateFlags) migrate(cmd *cobra.Command, args []string) (*migration, error) {
	var given []string
	if dash := cmd.ArgsLenAtDash(); dash >= 0 {
		args, given = args[:dash], args[dash:]
	}
	overrides, err := migrate.Parse(corev1.Container{Args: given})
	if err != nil {
		return nil, err
	}
	found := &fleet{installations: []migrate.Installation{migrate.FromFlags()}}
	if named := len(args)+len(o.paths) > 0; named || !overrides.Whole() {
		if found, err = o.findFleet(cmd, args); err != nil && !named && len(given) > 0 {
			return nil, fmt.Errorf("flags that lack --source or --provider are laid over those of a Deployment: %w", err)
		} else if err != nil {
			return nil, err
		}
	}
	config := migrate.Config{Overrides: overrides, Zones: o.zones, SystemNamespace: o.systemNamespace, Lookup: found.lookup, SameRecords: sameRecords}
	if o.live {
		conn, err := o.connect(cmd)
		if err != nil {
			return nil, err
		}
		found.cluster = o.clusterLookup(cmd, conn)
		config.ListZones = func(spec v1alpha1.Backend, secrets []migrate.Secret, tags bool) ([]migrate.ProviderZone, error) {
			return listZones(cmd.Context(), conn, spec, borrowSecrets(secrets, found.lookup), tags)
		}
	}
	m := &migration{}
	if m.Result, err = migrate.Translate(found.installations, config); err != nil {
		return nil, err
	}
	// Check that `zonesmith run` accepts the arguments that will be printed.
	if err := runCommand().ParseFlags(m.Args); err != nil {
		return nil, fmt.Errorf("a flag of ExternalDNS does not carry over: %w", err)
	}
	if o.live {
		m.Live, err = o.previewTakeover(cmd, m.Result, borrowSecrets(m.Secrets, found.lookup))
	}
	return m, err
}

func sameRecords(a, b v1alpha1.DNSZoneSpec) bool {
	inputs := func(spec v1alpha1.DNSZoneSpec) open.Inputs {
		return open.InputsOf(spec, policy.Zone{Domain: record.Name(spec.Domain), View: spec.View})
	}
	return inputs(a).SameRecords(inputs(b))
}

// losses returns why --strict fails, or nil.
func (m *migration) losses() error {
	var found []string
	note := func(n int, noun, fate string) {
		if n > 0 {
			found = append(found, count(n, noun)+fate)
		}
	}
	flags, settings := m.Gaps()
	note(flags, "unsupported flag", "")
	note(settings, "missing setting", "")
	if m.Live != nil {
		note(m.Live.lostNames(m.Syncs), "name", " that would lose records or not be kept up to date")
	}
	if found == nil {
		return nil
	}
	return fmt.Errorf("--strict does not allow %s", strings.Join(found, " and "))
}

func (o *migrateFlags) describe(m *migration) (*page, error) {
	var notes page
	for _, findings := range byDeployment(m.Findings) {
		if name := findings[0].Deployment; name != "" {
			notes.gap()
			notes.line("%s:", name)
		}
		rows := []row{cells("FLAG", "FATE", "DETAIL")}
		for _, f := range findings {
			rows = append(rows, cells(f.Flag, string(f.Fate), f.Detail))
		}
		notes.table(rows)
	}

	asValues := o.output.value == "values"
	if !asValues {
		notes.gap()
		notes.line("For `zonesmith run`:")
		notes.line("args:")
		for _, arg := range m.Args {
			notes.line("- %q", arg)
		}
	}
	if len(m.Secrets)+len(m.Steps) > 0 {
		notes.gap()
		notes.line("To do:")
	}
	for _, s := range m.Secrets {
		notes.line("- In %s, create the Secret %s with the key %s: %s.", o.systemNamespace, s.Name, s.Key, s.Origin)
	}
	for _, step := range m.Steps {
		notes.line("- %s.", step)
	}
	if len(m.Commands) > 0 {
		notes.gap()
		notes.line("These commands, for bash, copy what ExternalDNS has in the cluster:")
	}
	for _, command := range m.Commands {
		notes.line("  %s", command)
	}
	if m.Live != nil {
		if err := m.Live.describe(&notes); err != nil {
			return nil, err
		}
	}

	var p page
	for line := range strings.Lines(notes.text.String()) {
		p.line("# %s", strings.TrimSuffix(line, "\n"))
	}
	body, err := documents(m.Zones)
	if asValues {
		body, err = documents([]helmValues{m.values()})
	}
	p.text.WriteString(body)
	return &p, err
}

// byDeployment cuts findings where their Deployment changes.
func byDeployment(findings []migrate.Finding) (groups [][]migrate.Finding) {
	for i, f := range findings {
		if i == 0 || f.Deployment != findings[i-1].Deployment {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], f)
	}
	return groups
}

// helmValues is what -o values prints.
type helmValues struct {
	migrate.Pod
	Args []string `json:"args"`
	// Zones has each DNSZone's spec by its name.
	Zones map[string]v1alpha1.DNSZoneSpec `json:"zones"`
}

func (m *migration) values() helmValues {
	values := helmValues{Pod: m.Pod, Args: m.Args, Zones: map[string]v1alpha1.DNSZoneSpec{}}
	for _, zone := range m.Zones {
		values.Zones[zone.Name] = zone.Spec
	}
	return values
}
