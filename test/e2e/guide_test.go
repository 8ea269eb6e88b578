package e2e

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/zonesmith/zonesmith/internal/testkit/needs"
	"github.com/zonesmith/zonesmith/test/rig"
)

const manualDir = "../../docs"

// guide is a page of the manual whose commands a script runs.
type guide struct {
	path string
	// steps are the console blocks that have not been run yet, by name.
	steps map[string]string
	// toSandbox puts this run's addresses in place of those that the page shows.
	toSandbox *strings.Replacer
}

var (
	stepBlock = regexp.MustCompile("(?ms)^```console (\\S+)\n(.*?)^```$")
	fileBlock = regexp.MustCompile("(?ms)^```yaml[^\n]*\n# (\\S+\\.yaml)\n(.*?)^```$")
	// prompted matches a command with its continuation lines.
	prompted = regexp.MustCompile(`(?m)^\$ ((?:.*\\\n)*.*)\n`)
	// readOnly matches the commands that can be repeated, unless they have --yes.
	readOnly = regexp.MustCompile(`^(dig|kubectl( -n \S+)? (get|events)|zonesmith (status|explain|plan|audit|adopt|cleanup)) `)
	// varying matches what differs between runs: times, ages, and the padding of columns.
	varying = regexp.MustCompile(`(?m)\d{4}-\d\d-\d\dT[\d:]+Z|  +(\d+m)?\d+[sm]$| +`)
)

// openGuide writes the page's files to the script's directory, and notes its steps.
func (s *script) openGuide(args []string) error {
	args = s.parse(nil, args, 1, many)
	if len(args)%2 == 0 {
		s.Fatalf("each SHOWN needs its ACTUAL: see doc.go")
	}
	needs.Program(s.t, "kubectl", "https://kubernetes.io/docs/tasks/tools")
	needs.Program(s.t, "dig", "apt install bind9-dnsutils")
	needs.Program(s.t, "bash", "apt install bash")

	g := &guide{path: filepath.Join(manualDir, args[0]), steps: map[string]string{}, toSandbox: strings.NewReplacer(args[1:]...)}
	page, err := os.ReadFile(g.path)
	if err != nil {
		return err
	}
	for _, match := range stepBlock.FindAllStringSubmatch(string(page), -1) {
		if _, taken := g.steps[match[1]]; taken || !strings.HasPrefix(match[2], "$ ") {
			return fmt.Errorf("the block %s needs a name of its own, and must start with a command", match[1])
		}
		g.steps[match[1]] = match[2]
	}
	for _, match := range fileBlock.FindAllStringSubmatch(string(page), -1) {
		path := s.MkAbs(match[1])
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(g.toSandbox.Replace(match[2])), 0o600)); err != nil {
			return err
		}
	}
	s.guide = g
	s.t.Cleanup(func() {
		if len(g.steps) > 0 && !s.t.Failed() && !s.t.Skipped() {
			s.t.Errorf("the script does not run %v of %s", slices.Sorted(maps.Keys(g.steps)), g.path)
		}
	})
	return nil
}

// runSteps runs blocks of the open guide.
func (s *script) runSteps(args []string) error {
	if s.guide == nil {
		s.Fatalf(`"guide" comes first`)
	}
	for _, name := range s.parse(nil, args, 1, many) {
		block, found := s.guide.steps[name]
		if !found {
			return fmt.Errorf("%s has no block %s, or it has been run already", s.guide.path, name)
		}
		delete(s.guide.steps, name)

		var actual strings.Builder
		for _, e := range exchangesIn(block) {
			output, err := s.check(e)
			if err != nil {
				return fmt.Errorf("%s, block %s: $ %s\n%w", s.guide.path, name, e.command, err)
			}
			fmt.Fprintf(&actual, "$ %s\n%s", e.command, output)
		}
		if actual.String() != block {
			s.Check(s.guide.rewrite(name, block, actual.String()))
		}
	}
	return nil
}

// exchange is a command, and what the page shows below it.
type exchange struct{ command, shown string }

func exchangesIn(block string) (exchanges []exchange) {
	outputs := prompted.Split(block, -1)[1:]
	for i, match := range prompted.FindAllStringSubmatch(block, -1) {
		exchanges = append(exchanges, exchange{match[1], outputs[i]})
	}
	return exchanges
}

// check runs a command, and returns the output that the page should show. That is
// the one that it does show, except with -update.
func (s *script) check(e exchange) (string, error) {
	var output string
	var failure error
	attempt := func() error {
		if output, failure = s.shell(s.guide.toSandbox.Replace(e.command)); failure != nil {
			return failure
		}
		if !shows(s.guide.toSandbox.Replace(e.shown), output) {
			return fmt.Errorf("the page shows:\n%sbut the output is:\n%s", e.shown, output)
		}
		return nil
	}

	patience := s.ctx
	if *update {
		// The new output is not known, so there is no condition to wait for.
		var cancel context.CancelFunc
		patience, cancel = context.WithTimeout(s.ctx, 2*time.Second)
		defer cancel()
	}
	var err error
	if readOnly.MatchString(e.command) && !strings.Contains(e.command, "--yes") {
		err = rig.Eventually(patience, attempt)
	} else {
		err = attempt()
	}
	if err != nil && *update {
		return output, failure
	}
	return e.shown, err
}

// shell returns what a terminal would show. Its dig asks the script's DNS server.
func (s *script) shell(command string) (string, error) {
	server, err := netip.ParseAddrPort(s.Getenv("DNS"))
	if s.server != nil {
		server, err = s.server.Addr, nil
	}
	if err != nil {
		return "", err
	}
	prelude := fmt.Sprintf("dig() { command dig @%s -p %d \"$@\"; }\n", server.Addr(), server.Port())
	cmd := exec.CommandContext(s.ctx, "bash", "-c", prelude+command)
	cmd.Dir = s.MkAbs(".")
	cmd.Env = []string{"PATH=" + s.Getenv("PATH"), "KUBECONFIG=" + s.Getenv("KUBECONFIG"), "HOME=" + cmd.Dir, "GORACE=atexit_sleep_ms=0"}
	output, err := cmd.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%w:\n%s", err, output)
	}
	if len(output) > 0 && output[len(output)-1] != '\n' {
		output = append(output, '\n')
	}
	return string(output), nil
}

// shows reports whether shown is the output. A line "..." stands for any lines.
func shows(shown, output string) bool {
	var pattern strings.Builder
	for line := range strings.Lines(varying.ReplaceAllString(shown, " ")) {
		if line == "...\n" {
			pattern.WriteString(`(?:.*\n)*`)
		} else {
			pattern.WriteString(regexp.QuoteMeta(line))
		}
	}
	return regexp.MustCompile(`\A` + pattern.String() + `\z`).MatchString(varying.ReplaceAllString(output, " "))
}

func (g *guide) rewrite(name, old, actual string) error {
	page, err := os.ReadFile(g.path)
	if err != nil {
		return err
	}
	fence := "```console " + name + "\n"
	return os.WriteFile(g.path, []byte(strings.Replace(string(page), fence+old, fence+actual, 1)), 0o600)
}

func TestShownOutputIsCompared(t *testing.T) {
	for _, c := range []struct {
		shown, output string
		want          bool
	}{
		{"web  True  2s\n", "web   True   1m3s\n", true},
		{"until 2026-03-02T09:41:07Z\n", "until 2027-01-01T00:00:00Z\n", true},
		{"...\nb\n...\n", "a\nb\n", true},
		{"...\nb\n", "a\nb\nc\n", false},
		{"192.0.2.1\n", "192.0.2.11\n", false},
		{"", "192.0.2.1\n", false},
	} {
		if got := shows(c.shown, c.output); got != c.want {
			t.Errorf("shows(%q, %q) = %t", c.shown, c.output, got)
		}
	}
}

// A block with a name looks tested, so it must be.
func TestEveryPageWithStepsHasAScript(t *testing.T) {
	read := func(pattern string) map[string]string {
		paths, err := filepath.Glob(pattern)
		if err != nil || len(paths) == 0 {
			t.Fatalf("found no %s (error: %v)", pattern, err)
		}
		texts := map[string]string{}
		for _, path := range paths {
			text, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			texts[filepath.ToSlash(path)] = string(text)
		}
		return texts
	}
	scripts := strings.Join(slices.Collect(maps.Values(read("testdata/guide-*.txtar"))), "\n")
	for path, page := range read(manualDir + "/*/*.md") {
		if stepBlock.MatchString(page) && !strings.Contains(scripts, "\nguide "+strings.TrimPrefix(path, manualDir+"/")) {
			t.Errorf("%s has named console blocks, and no testdata/guide-*.txtar opens it", path)
		}
	}
}
