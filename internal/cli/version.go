package cli

import (
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
)

func versionCommand() *cobra.Command {
	var output format
	cmd := &cobra.Command{
		Use:     "version",
		Short:   "Print the version",
		Example: "  zonesmith version -o json",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			v := struct {
				Version  string `json:"version"`
				Go       string `json:"go"`
				Platform string `json:"platform"`
			}{"(unknown)", runtime.Version(), runtime.GOOS + "/" + runtime.GOARCH}
			// The Go tool stamps a build with its tag, or else its commit.
			if build, ok := debug.ReadBuildInfo(); ok {
				v.Version = build.Main.Version
			}
			var p page
			p.line("zonesmith %s (%s, %s)", v.Version, v.Go, v.Platform)
			return output.print(cmd.OutOrStdout(), v, &p)
		},
	}
	output.register(cmd)
	return cmd
}
