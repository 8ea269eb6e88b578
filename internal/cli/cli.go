// Package cli is the zonesmith command: its subcommands, flags and exit codes.
package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/zonesmith/zonesmith/internal/kube/crds"
	"github.com/zonesmith/zonesmith/internal/kube/process"
)

// Main runs the command and returns its exit code. An error is one line on stderr.
func Main(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	root := Command()
	args = asPlugin(root, os.Args[0], args)
	return process.Execute(ctx, root, args, stdout, stderr)
}

// asPlugin adapts the root command and the arguments if kubectl runs the program as a plugin,
// or for its completion.
func asPlugin(root *cobra.Command, path string, args []string) []string {
	switch strings.TrimSuffix(filepath.Base(path), ".exe") {
	case "kubectl_complete-zonesmith":
		return append([]string{cobra.ShellCompRequestCmd}, args...)
	case "kubectl-zonesmith":
		root.Annotations = map[string]string{cobra.CommandDisplayNameAnnotation: "kubectl zonesmith"}
	}
	return args
}

// Command returns the root of the commands.
func Command() *cobra.Command {
	root := &cobra.Command{
		Use:   "zonesmith",
		Short: "Zonesmith gives Kubernetes workloads DNS names",
	}
	root.AddCommand(runCommand(), crdsCommand(), cleanupCommand(), adoptCommand())
	root.AddCommand(planCommand(), statusCommand(), explainCommand(), exportCommand(), importCommand(), migrateCommand(), versionCommand())
	root.AddCommand(diffCommand(), auditCommand(), releaseCommand(), uiCommand())
	return root
}

func oneArgument(what string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) != 1 {
			return fmt.Errorf("give one argument: %s; see `%s --help`", what, cmd.CommandPath())
		}
		return nil
	}
}

func crdsCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "crds",
		Short:   "Print the CustomResourceDefinitions",
		Example: "  zonesmith crds | kubectl apply --server-side -f -",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := cmd.OutOrStdout().Write(crds.YAML())
			return err
		},
	}
}

// noVerdict gives exit code 2 to whatever keeps plan, diff or audit from judging, so that 1 always
// means that the check has failed.
func noVerdict(err error) error {
	if err == nil {
		return nil
	}
	return &process.ExitError{Code: 2, Err: err}
}

// noVerdictOnFlags is the flag error function of those commands.
func noVerdictOnFlags(cmd *cobra.Command, err error) error {
	return noVerdict(cmd.Root().FlagErrorFunc()(cmd, err))
}
