package cli

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/cli/manifest"
	"github.com/zonesmith/zonesmith/internal/cli/migrate"
)

type migrateFlags struct {
	clusterFlags
	paths, zones []string
	namespace    string
	live         bool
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
		Use:   "migrate [DEPLOYMENT] [-f FILE] [-- EXTERNAL-DNS-FLAGS]",
		Short: "Translate an ExternalDNS into DNSZones and flags",
		Long: `Print the DNSZones and the arguments of "zonesmith run" that behave as an ExternalDNS does.
All else is printed as YAML comments, so kubectl takes the output. It writes nothing, and prints no secret.`,
		Example: `  # Find the Deployment in the cluster, and see what would change
  zonesmith migrate --live > zones.yaml

  # From a file, as Helm values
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
			return o.output.print(cmd.OutOrStdout(), m, p)
		},
	}
	f := cmd.Flags()
	f.StringSliceVarP(&o.paths, "filename", "f", nil, "manifests that have the Deployment; - is standard input")
	f.StringVarP(&o.namespace, "namespace", "n", "", "namespace of the Deployment (default: any)")
	f.StringSliceVar(&o.zones, "zone", nil, "a zone, as DOMAIN or DOMAIN=ID, if the flags do not tell")
	f.BoolVar(&o.live, "live", false, "compare with the cluster and the zones' backends")
	o.output.register(cmd, "values")
	o.register(f)
	return cmd
}

func (o *migrateFlags) migrate(cmd *cobra.Command, args []string) (*migration, error) {
	var given []string
	if dash := cmd.ArgsLenAtDash(); dash >= 0 {
		args, given = args[:dash], args[dash:]
	}
	if len(args) > 1 {
		return nil, errors.New("name one Deployment, and give ExternalDNS's flags after --")
	}
	flags, err := migrate.Parse(corev1.Container{Args: given})
	if err != nil {
		return nil, err
	}
	if named := len(args)+len(o.paths) > 0; named || !flags.Whole() {
		name := strings.Join(args, "")
		container, err := o.findDeployment(cmd, name[strings.LastIndex(name, "/")+1:])
		if err != nil && !named && len(given) > 0 {
			return nil, fmt.Errorf("flags that lack --source or --provider are laid over those of a Deployment: %w", err)
		} else if err != nil {
			return nil, err
		}
		deployed, err := migrate.Parse(container)
		if err != nil {
			return nil, err
		}
		deployed.Override(flags)
		flags = deployed
	}
	m := &migration{}
	if m.Result, err = migrate.Translate(flags, o.zones); err != nil {
		return nil, err
	}
	// Check that `zonesmith run` accepts the arguments that will be printed.
	if err := runCommand().ParseFlags(m.Args); err != nil {
		return nil, fmt.Errorf("a flag of ExternalDNS does not carry over: %w", err)
	}
	if o.live {
		m.Live, err = o.previewTakeover(cmd, m.Result)
	}
	return m, err
}

// findDeployment returns ExternalDNS's container, and sets o.namespace to the Deployment's.
func (o *migrateFlags) findDeployment(cmd *cobra.Command, name string) (corev1.Container, error) {
	deployments, err := o.deployments(cmd)
	if err != nil {
		return corev1.Container{}, err
	}
	var names []string
	var found corev1.Container
	wanted := o.namespace
	for _, d := range deployments {
		container, runs := migrate.FindContainer(d.Spec.Template.Spec)
		if runs && (name == "" || d.Name == name) && (wanted == "" || d.Namespace == "" || d.Namespace == wanted) {
			if names, found = append(names, d.Name+" in "+strconv.Quote(d.Namespace)), container; d.Namespace != "" {
				o.namespace = d.Namespace
			}
		}
	}
	switch len(names) {
	case 0:
		return found, errors.New("found no such Deployment of ExternalDNS; give its manifest with -f, or its flags after --")
	case 1:
		return found, nil
	}
	return found, fmt.Errorf("several Deployments run ExternalDNS (%.500s); name one, with -n if need be", strings.Join(names, ", "))
}

func (o *migrateFlags) deployments(cmd *cobra.Command) ([]appsv1.Deployment, error) {
	var list appsv1.DeploymentList
	if len(o.paths) == 0 {
		conn, err := o.connect(cmd)
		if err != nil {
			return nil, err
		}
		if err := conn.Client.List(cmd.Context(), &list, client.InNamespace(o.namespace)); err != nil {
			return nil, fmt.Errorf("cannot list the Deployments; name a namespace with -n, or give the manifest with -f: %w", err)
		}
	}
	objects, err := manifest.ReadPaths(o.paths, true, cmd.InOrStdin())
	if err != nil {
		return nil, err
	}
	for _, obj := range objects {
		if obj.Kind == "Deployment" {
			d, err := manifest.Decode[appsv1.Deployment](obj)
			if err != nil {
				return nil, err
			}
			list.Items = append(list.Items, *d)
		}
	}
	return list.Items, nil
}

func (o *migrateFlags) describe(m *migration) (*page, error) {
	var notes page
	rows := []row{cells("FLAG", "FATE", "DETAIL")}
	for _, f := range m.Findings {
		rows = append(rows, cells(f.Flag, string(f.Fate), f.Detail))
	}
	notes.table(rows)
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

// helmValues is what -o values prints.
type helmValues struct {
	Args []string `json:"args"`
	// Zones has each DNSZone's spec by its name.
	Zones map[string]v1alpha1.DNSZoneSpec `json:"zones"`
}

func (m *migration) values() helmValues {
	values := helmValues{Args: m.Args, Zones: map[string]v1alpha1.DNSZoneSpec{}}
	for _, zone := range m.Zones {
		values.Zones[zone.Name] = zone.Spec
	}
	return values
}
