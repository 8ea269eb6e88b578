package cli

import (
	"context"
	"fmt"
	"os"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"sigs.k8s.io/yaml"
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
	testscript.Run(t, testscript.Params{Dir: "testdata", RequireExplicitExec: true, Cmds: map[string]func(*testscript.TestScript, bool, []string){"step": step}})
}

// step runs the step of a name in the example of a workflow, as GitHub's runner does.
func step(ts *testscript.TestScript, negated bool, args []string) {
	text, err := os.ReadFile("../../examples/ci/github-workflow.yaml")
	ts.Check(err)
	var workflow struct {
		Jobs map[string]struct{ Steps []struct{ Name, Run string } }
	}
	ts.Check(yaml.Unmarshal(text, &workflow))
	for _, s := range workflow.Jobs["plan"].Steps {
		if s.Name == args[0] {
			if err := ts.Exec("bash", "-eo", "pipefail", "-c", s.Run); (err != nil) != negated {
				ts.Fatalf("the step ended with the error %v", err)
			}
			return
		}
	}
	ts.Fatalf("there is no step %q", args[0])
}
