package cli

import (
	"context"
	"fmt"
	"os"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) {
	// Scripts can tell only success from failure, so the code is printed too.
	run := func() {
		code := Main(context.Background(), os.Args[1:], os.Stdout, os.Stderr)
		fmt.Fprintln(os.Stderr, "exit", code)
		os.Exit(code)
	}
	testscript.Main(m, map[string]func(){"zonesmith": run, "kubectl-zonesmith": run, "kubectl_complete-zonesmith": run})
}

// TestScripts runs the commands that need no cluster.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{Dir: "testdata", RequireExplicitExec: true})
}
