package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/zonesmith/zonesmith/internal/cli/plan"
	"github.com/zonesmith/zonesmith/internal/cli/zonediff"
	"github.com/zonesmith/zonesmith/internal/cli/zonefile"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

type diffFlags struct {
	clusterFlags
	ignoreTTL bool
	output    format
}

func diffCommand() *cobra.Command {
	var o diffFlags
	cmd := &cobra.Command{
		Use:   "diff ZONE ZONE",
		Short: "Compare all that two zones' backends hold",
		Long: `Compare every record set of two DNSZones, whoever made it, but for the SOA and the apex's NS records.
The exit code is 1 if they differ, and 2 if one cannot be read.`,
		Example: `  # Before the delegation moves from one backend to the other
  zonesmith diff old new

  # Make manifests of the hand-made records that the new zone lacks
  zonesmith diff old new -o zonefile > missing.zone
  zonesmith import missing.zone -n dns > missing.yaml`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) != 2 {
				return noVerdict(fmt.Errorf("give two arguments: the names of two DNSZones; see `%s --help`", cmd.CommandPath()))
			}
			return nil
		},
		ValidArgsFunction: func(cmd *cobra.Command, args []string, text string) ([]string, cobra.ShellCompDirective) {
			return o.completeZones(cmd, args[min(1, len(args)):], text)
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			differences, err := o.run(cmd, args[0], args[1])
			if err != nil || differences == 0 {
				return noVerdict(err)
			}
			return fmt.Errorf("the zones differ in %s", countSets(differences))
		},
	}
	cmd.SetFlagErrorFunc(noVerdictOnFlags)
	cmd.Flags().BoolVar(&o.ignoreTTL, "ignore-ttl", false, "take sets that differ only in their TTL for the same")
	o.output.register(cmd, "zonefile")
	o.register(cmd.Flags())
	return cmd
}

// comparison is the output of diff.
type comparison struct {
	First       string          `json:"first"`
	Second      string          `json:"second"`
	Same        int             `json:"same"`
	Differences []setDifference `json:"differences"`
}

// setDifference lacks the side of a zone that does not have the set.
type setDifference struct {
	Name   record.Name   `json:"name"`
	First  *plan.Records `json:"first,omitempty"`
	Second *plan.Records `json:"second,omitempty"`
}

func (o *diffFlags) run(cmd *cobra.Command, firstName, secondName string) (differences int, err error) {
	first, err := readContents(cmd, &o.clusterFlags, firstName)
	if err != nil {
		return 0, err
	}
	second, err := readContents(cmd, &o.clusterFlags, secondName)
	if err != nil {
		return 0, err
	}
	if first.inputs.SameRecords(second.inputs) {
		return 0, fmt.Errorf("%s and %s lead to the same records; name two zones with different backends", firstName, secondName)
	}
	result := zonediff.Compare(zonediff.Zone{Domain: first.Domain, Sets: first.Sets}, zonediff.Zone{Domain: second.Domain, Sets: second.Sets}, o.ignoreTTL)
	if o.output.value == "zonefile" {
		return len(result.Differences), printZoneFile(cmd, zonefile.Export{Domain: first.Domain, Sets: result.Unmarked()})
	}

	c := comparison{First: first.zone.Name, Second: second.zone.Name, Same: result.Same, Differences: []setDifference{}}
	show := func(s *record.Set) *plan.Records {
		if s == nil {
			return nil
		}
		return new(plan.Show(*s))
	}
	for _, d := range result.Differences {
		c.Differences = append(c.Differences, setDifference{d.Key().Name, show(d.First), show(d.Second)})
	}
	out := cmd.OutOrStdout()
	p := newPage(out, "")
	p.comparison(c)
	p.diffNotes(first, second, result)
	return len(result.Differences), o.output.print(out, c, p)
}

func (p *page) comparison(c comparison) {
	if len(c.Differences) > 0 {
		p.paint(red, "--- %s", c.First)
		p.paint(green, "+++ %s", c.Second)
	}
	var onlyFirst, onlySecond int
	for _, d := range c.Differences {
		if d.First == nil {
			onlySecond++
		} else {
			p.paint(red, "- %s %s  # %s", d.Name, describeRecords(*d.First, true), describeOwners(*d.First))
		}
		if d.Second == nil {
			onlyFirst++
		} else {
			p.paint(green, "+ %s %s  # %s", d.Name, describeRecords(*d.Second, true), describeOwners(*d.Second))
		}
	}
	p.gap()
	p.line("%s the same, %d different, %d only in %s, %d only in %s.",
		countSets(c.Same), len(c.Differences)-onlyFirst-onlySecond, onlyFirst, c.First, onlySecond, c.Second)
}

// diffNotes says what an admin who moves a domain from the first zone to the second has left to do.
func (p *page) diffNotes(first, second contents, result zonediff.Result) {
	if first.Domain != second.Domain {
		p.line("The zones have different domains, %s and %s, and names are compared in full.", first.Domain, second.Domain)
		return
	}
	if n := len(result.Unmarked()); n > 0 {
		p.line("%s lacks %s with no marker, which no object will bring; -o zonefile prints those for `zonesmith import`.", second.zone.Name, countSets(n))
	}
	var others []string
	for _, part := range record.Split(first.Sets) {
		if part.Live() && part.Owner.ID != "" && !first.zone.Owns(part) {
			others = append(others, fmt.Sprintf("%q", part.Owner.ID))
		}
	}
	if slices.Sort(others); len(others) > 0 {
		p.line("Other owner IDs write to %s: %s. They must write to %s too.", first.zone.Name, strings.Join(slices.Compact(others), ", "), second.zone.Name)
	}
	for _, c := range []contents{first, second} {
		var servers []string
		for _, s := range c.Sets {
			if s.Name == c.Domain && s.Type == record.NS {
				servers = s.Values()
			}
		}
		p.line("Name servers of %s, not compared: %s", c.zone.Name, cmp.Or(strings.Join(servers, " "), "none in the zone"))
	}
}
