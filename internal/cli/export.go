package cli

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/zonesmith/zonesmith/internal/cli/zonefile"
)

func exportCommand() *cobra.Command {
	var o clusterFlags
	cmd := &cobra.Command{
		Use:   "export ZONE",
		Short: "Print what a zone's backend holds, as a zone file",
		Long: "Print what a zone's backend holds, as a zone file that BIND loads. Records that BIND would refuse become comments, " +
			"which import reads, and are named on standard error.",
		Example: `  # By the DNSZone's name, or by its domain
  zonesmith export example > example.com.zone
  zonesmith export example.com | named-checkzone -i local example.com /dev/stdin`,
		Args:              oneArgument("a DNSZone's name or domain"),
		ValidArgsFunction: o.completeZones,
		RunE: func(cmd *cobra.Command, args []string) error {
			c, err := readContents(cmd, &o, args[0])
			if err != nil {
				return err
			}
			return printZoneFile(cmd, c.Export)
		},
	}
	o.register(cmd.Flags())
	return cmd
}

// printZoneFile names on standard error what it has to leave out.
func printZoneFile(cmd *cobra.Command, e zonefile.Export) error {
	text, leftOut := zonefile.Format(e)
	if _, err := io.WriteString(cmd.OutOrStdout(), text); err != nil {
		return err
	}
	var p page
	for _, line := range leftOut {
		p.line("%s", line)
	}
	_, err := io.WriteString(cmd.ErrOrStderr(), p.text.String())
	return err
}
