package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/backend/open"
	"github.com/zonesmith/zonesmith/internal/cli/manifest"
	"github.com/zonesmith/zonesmith/internal/cli/plan"
	"github.com/zonesmith/zonesmith/internal/cli/zonefile"
	"github.com/zonesmith/zonesmith/internal/core/policy"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/core/zoneset"
)

func exportCommand() *cobra.Command {
	var o clusterFlags
	cmd := &cobra.Command{
		Use:   "export ZONE",
		Short: "Print what a zone's backend holds, as a zone file",
		Example: `  # By the DNSZone's name, or by its domain
  zonesmith export example > example.com.zone
  zonesmith export example.com | named-checkzone -i local example.com /dev/stdin`,
		Args:              oneArgument("a DNSZone's name or domain"),
		ValidArgsFunction: o.completeZones,
		RunE: func(cmd *cobra.Command, args []string) error {
			text, err := export(cmd, &o, args[0])
			if err == nil {
				_, err = io.WriteString(cmd.OutOrStdout(), text)
			}
			return err
		},
	}
	o.register(cmd.Flags())
	return cmd
}

func export(cmd *cobra.Command, o *clusterFlags, name string) (string, error) {
	conn, err := o.connect(cmd)
	if err != nil {
		return "", err
	}
	defer conn.Progress("")
	var list v1alpha1.DNSZoneList
	if err := conn.Client.List(cmd.Context(), &list); err != nil {
		return "", fmt.Errorf("cannot list the DNSZones; check that the cluster is up, and that you may: %w", err)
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
		return "", err
	}
	world := plan.NewWorld()
	world.Zones[obj.Name] = *obj
	z := world.RankZones("default")[0]
	if z.Invalid != nil {
		return "", fmt.Errorf("DNSZone %s: %s", z.Name, z.Invalid.Message)
	}
	snapshots, err := conn.Read(cmd.Context(), []zoneset.Zone{z}, nil)
	if err = errors.Join(err, snapshots.Close()); err != nil {
		return "", err
	}
	served, _ := open.InputsOf(z.Object.Spec, z.Zone).Builtin().Served()
	return zonefile.Format(z.Domain, slices.Concat(snapshots[z.Name].Sets, served.Glue()), served.NameServers), nil
}

func importCommand() *cobra.Command {
	var origin, namespace string
	var output format
	cmd := &cobra.Command{
		Use:   "import FILE",
		Short: "Turn a zone file into DNSName manifests",
		Long:  "Print one DNSName for each name of a zone file, and on standard error what was left out. It needs no cluster.",
		Example: `  zonesmith import example.com.zone -n dns > names.yaml

  # A file with relative names and no $ORIGIN; - is standard input
  zonesmith import - --origin example.com < db.example`,
		Args: oneArgument("a zone file, or - for standard input"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := checkNamespace(namespace); namespace != "" && err != nil {
				return err
			}
			zone, err := readZoneFile(args[0], origin, cmd.InOrStdin())
			if err != nil {
				return err
			}
			objects, notes := zone.DNSNames(namespace)
			var p page
			text, err := documents(objects)
			if err != nil {
				return err
			}
			p.text.WriteString(text)
			list := struct {
				APIVersion string             `json:"apiVersion"`
				Kind       string             `json:"kind"`
				Items      []v1alpha1.DNSName `json:"items"`
			}{"v1", "List", append([]v1alpha1.DNSName{}, objects...)}
			if err := output.print(cmd.OutOrStdout(), list, &p); err != nil {
				return err
			}
			_, err = io.WriteString(cmd.ErrOrStderr(), describeImport(objects, notes))
			return err
		},
	}
	cmd.Flags().StringVar(&origin, "origin", "", "the zone's domain, if the file does not say")
	cmd.Flags().StringVarP(&namespace, "namespace", "n", "", "namespace to put in the manifests")
	output.register(cmd)
	return cmd
}

func readZoneFile(path, origin string, in io.Reader) (_ zonefile.Zone, err error) {
	var domain record.Name
	if origin != "" {
		if domain, err = policy.ParseDomain(origin); err != nil {
			return zonefile.Zone{}, fmt.Errorf("--origin: %w", err)
		}
	}
	if path == "-" {
		path = "standard input"
	} else {
		file, openErr := os.Open(path)
		if openErr != nil {
			return zonefile.Zone{}, openErr
		}
		defer func() { err = errors.Join(err, file.Close()) }()
		in = file
	}
	text, err := manifest.ReadText(path, in)
	if err != nil {
		return zonefile.Zone{}, err
	}
	return zonefile.Parse(path, string(text), domain)
}

func describeImport(objects []v1alpha1.DNSName, notes []string) string {
	var p page
	for _, note := range notes {
		p.line("%s", note)
	}
	types := sets.New[string]()
	for _, obj := range objects {
		for _, r := range obj.Spec.Records {
			types.Insert(string(r.Type))
		}
	}
	p.line("Made %s. The zone's rule must allow recordTypes: [%s], and the apex and wildcards if there are any.",
		count(len(objects), "DNSName"), strings.Join(sets.List(types), ", "))
	return p.text.String()
}
