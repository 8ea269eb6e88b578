// Package process has what Zonesmith's binaries share: how they report errors,
// find the cluster, log, and serve health and metrics.
package process

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
)

// DefaultSystemNamespace has Zonesmith's own objects, unless a flag names another.
const DefaultSystemNamespace = "zonesmith-system"

// Execute runs a command and returns its exit code. An error is one line on stderr.
func Execute(ctx context.Context, root *cobra.Command, args []string, stdout, stderr io.Writer) int {
	root.SilenceUsage, root.SilenceErrors = true, true
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see `%s --help`", err, cmd.CommandPath())
	})
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(stderr)
	if err := root.ExecuteContext(ctx); err != nil {
		_, _ = fmt.Fprintln(stderr, root.Name()+":", Printable(strings.Join(strings.Fields(err.Error()), " ")))
		if exit, ok := errors.AsType[*ExitError](err); ok {
			return exit.Code
		}
		return 1
	}
	return 0
}

// ExitError is an error with an exit code of its own.
type ExitError struct {
	Code int
	Err  error
}

func (e *ExitError) Error() string { return e.Err.Error() }
func (e *ExitError) Unwrap() error { return e.Err }

// Printable escapes whatever in a text could steer a terminal, or start a line.
func Printable(text string) string {
	var safe strings.Builder
	for _, r := range text {
		if strconv.IsPrint(r) {
			safe.WriteRune(r)
		} else {
			safe.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return safe.String()
}
