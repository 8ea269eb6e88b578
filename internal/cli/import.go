package cli

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"sigs.k8s.io/yaml"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/backend/open"
	"github.com/zonesmith/zonesmith/internal/cli/zonefile"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/core/zoneset"
)

type importOptions struct {
	origin, namespace string
	withZone, strict  bool
	output            format
}

func importCommand() *cobra.Command {
	var o importOptions
	cmd := &cobra.Command{
		Use:   "import FILE",
		Short: "Turn a zone file into DNSName manifests",
		Long: "Print DNSNames for a zone file, or for what Cloudflare, Route 53, cli53, Windows DNS, GoDaddy or dig AXFR exports. " +
			"Standard error names each line that was left out or changed, and has the DNSZone that the names need. It needs no cluster.",
		Example: `  zonesmith import example.com.zone -n dns > names.yaml

  # A file with relative names and no $ORIGIN; - is standard input
  zonesmith import - --origin example.com < db.example

  # See what the zone would publish
  aws route53 list-resource-record-sets --hosted-zone-id Z123 | zonesmith import - --with-zone | zonesmith plan -f -`,
		Args: oneArgument("a zone file, or - for standard input"),
		RunE: func(cmd *cobra.Command, args []string) error { return o.run(cmd, args[0]) },
	}
	cmd.Flags().StringVar(&o.origin, "origin", "", "the zone's domain, if the file does not say")
	cmd.Flags().StringVarP(&o.namespace, "namespace", "n", "", "namespace to put in the manifests")
	cmd.Flags().BoolVar(&o.withZone, "with-zone", false, "print the DNSZone with the manifests, and not on standard error")
	cmd.Flags().BoolVar(&o.strict, "strict", false, "exit with 1 if a record is lost, changed or in doubt")
	o.output.register(cmd)
	return cmd
}

func (o *importOptions) run(cmd *cobra.Command, path string) error {
	if err := checkNamespace(o.namespace); o.namespace != "" && err != nil {
		return err
	}
	zone, err := readZoneFile(path, o.origin, cmd.InOrStdin())
	if err != nil {
		return err
	}
	made, err := zone.Import(o.namespace, describeBackend)
	if err != nil {
		return err
	}
	objects := []any{}
	if o.withZone {
		if made.Zone == nil {
			return errors.New("--with-zone needs the zone's domain, and the file has no SOA; give it with --origin")
		}
		objects = append(objects, made.Zone)
	}
	for i := range made.Names {
		objects = append(objects, &made.Names[i])
	}
	if err := o.printObjects(cmd.OutOrStdout(), objects); err != nil {
		return err
	}
	if err := o.printNotes(cmd.ErrOrStderr(), made); err != nil {
		return err
	}
	if o.strict && slices.ContainsFunc(made.Notes, func(n zonefile.Note) bool { return !n.Routine }) {
		return errors.New("some records are lost, changed or in doubt; mend the lines that the notes name, or drop --strict")
	}
	return nil
}

func describeBackend(zone v1alpha1.DNSZone) (record.Abilities, error) {
	z := zoneset.Rank([]v1alpha1.DNSZone{zone}, "default", open.Places)[0]
	if z.Invalid != nil {
		return record.Abilities{}, fmt.Errorf("the DNSZone that the file implies is not valid: %s", z.Invalid.Message)
	}
	abilities, _ := open.Describe(open.InputsOf(z.Object.Spec, z.Zone)) // Only a webhook's are not known.
	return abilities, nil
}

// printObjects encodes YAML object by object, since a large List would take gigabytes.
func (o *importOptions) printObjects(w io.Writer, objects []any) error {
	asList := o.output.value != ""
	if o.output.value == "json" || asList && len(objects) == 0 {
		return o.output.print(w, struct {
			APIVersion string `json:"apiVersion"`
			Kind       string `json:"kind"`
			Items      []any  `json:"items"`
		}{"v1", "List", objects}, nil)
	}
	start, separator, end := "", "---\n", ""
	if asList {
		start, separator, end = "apiVersion: v1\nitems:\n", "", "kind: List\n"
	}
	// A bufio.Writer keeps its first error for Flush.
	out := bufio.NewWriter(w)
	_, _ = out.WriteString(start)
	for _, obj := range objects {
		if asList {
			obj = []any{obj}
		}
		text, err := yaml.Marshal(obj)
		if err != nil {
			return err
		}
		_, _ = out.WriteString(separator + string(text))
	}
	_, _ = out.WriteString(end)
	return out.Flush()
}

func (o *importOptions) printNotes(w io.Writer, made zonefile.Manifests) error {
	var p page
	for _, note := range made.Notes {
		p.line("%s", note)
	}
	types := make([]string, len(made.Types))
	for i, t := range made.Types {
		types[i] = string(t)
	}
	p.line("Made %s. The zone's rule must allow recordTypes: [%s], and the apex and wildcards if there are any.",
		count(len(made.Names), "DNSName"), strings.Join(types, ", "))
	if made.Zone == nil {
		p.line("The file has no SOA. Give --origin to see the DNSZone that it implies.")
	} else {
		if made.Zone.Spec.Backend.Builtin == nil {
			p.line("Some records need the provider that the DNSZone has as its backend. Replace the placeholders there.")
		}
		if !o.withZone {
			p.line("The file implies this DNSZone, which --with-zone prints with the names:")
			text, err := documents([]*v1alpha1.DNSZone{made.Zone})
			if err != nil {
				return err
			}
			p.text.WriteString(text)
		}
	}
	_, err := io.WriteString(w, p.text.String())
	return err
}
