package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"
	"golang.org/x/term"
	"sigs.k8s.io/yaml"

	"github.com/zonesmith/zonesmith/internal/kube/process"
)

// choice is a flag that takes one of a few words.
type choice struct {
	value string
	among []string
}

func (c *choice) register(cmd *cobra.Command, name, short, usage string, among ...string) {
	c.among = among
	cmd.Flags().VarP(c, name, short, usage+": "+strings.Join(among, ", "))
	// It fails only for a flag that does not exist.
	_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(among, cobra.ShellCompDirectiveNoFileComp))
}

func (c *choice) Type() string   { return "string" }
func (c *choice) String() string { return c.value }

func (c *choice) Set(text string) error {
	if !slices.Contains(c.among, text) {
		return fmt.Errorf("choose from %s", strings.Join(c.among, ", "))
	}
	c.value = text
	return nil
}

var c1Controls = regexp.MustCompile(`[\x{7f}-\x{9f}]`)

// format is -o.
type format struct{ choice }

func (f *format) register(cmd *cobra.Command, more ...string) {
	f.choice.register(cmd, "output", "o", "output format", append([]string{"json", "yaml"}, more...)...)
}

func (f *format) wide() bool { return f.value == "wide" }

// print writes the data in JSON or YAML if -o says so, and otherwise the page.
func (f *format) print(out io.Writer, data any, p *page) (err error) {
	var text []byte
	switch f.value {
	case "json":
		text, err = json.MarshalIndent(data, "", "  ")
		// JSON need not escape DEL and the C1 control characters, but some terminals obey
		// them.
		text = append(c1Controls.ReplaceAllFunc(text, func(c []byte) []byte { return fmt.Appendf(nil, `\u%04x`, c[len(c)-1]) }), '\n')
	case "yaml":
		text, err = yaml.Marshal(data)
	default:
		text = []byte(p.text.String())
	}
	if err == nil {
		_, err = out.Write(text)
	}
	return err
}

// colour is an ANSI colour code.
type colour string

const (
	plain  colour = ""
	red    colour = "31"
	green  colour = "32"
	yellow colour = "33"
)

// page is text for a terminal. Control characters in its lines are made printable.
type page struct {
	text     strings.Builder
	coloured bool
}

// newPage takes the value of --color, which may be empty.
func newPage(out io.Writer, when string) *page {
	auto := when != "never" && isTerminal(out) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	return &page{coloured: when == "always" || auto}
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

func (p *page) line(format string, args ...any) { p.paint(plain, format, args...) }

func (p *page) paint(c colour, format string, args ...any) {
	text := strings.TrimRight(process.Printable(fmt.Sprintf(format, args...)), " ")
	if p.coloured && c != plain {
		text = "\x1b[" + string(c) + "m" + text + "\x1b[0m"
	}
	p.text.WriteString(text + "\n")
}

// gap adds an empty line, unless the page is empty.
func (p *page) gap() {
	if p.text.Len() > 0 {
		p.line("")
	}
}

type row struct {
	colour colour
	cells  []string
}

func cells(cells ...string) row { return row{cells: cells} }

// table aligns the rows before it colours them, since colour codes have no width.
func (p *page) table(rows []row) {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, r := range rows {
		safe := make([]string, len(r.cells))
		for i, cell := range r.cells {
			safe[i] = process.Printable(cell)
		}
		_, _ = fmt.Fprintln(table, strings.Join(safe, "\t")) // Writing to a Builder does not fail.
	}
	_ = table.Flush()
	for i, line := range strings.Split(text.String(), "\n")[:len(rows)] {
		p.paint(rows[i].colour, "%s", line)
	}
}

// progress returns a function that shows what is being read, on one line of a terminal. An
// empty text clears the line.
func progress(w io.Writer) func(string) {
	if !isTerminal(w) || os.Getenv("TERM") == "dumb" {
		return func(string) {}
	}
	return func(what string) {
		if what != "" {
			what = fmt.Sprintf("Reading %.60s", process.Printable(what))
		}
		_, _ = fmt.Fprint(w, "\r\x1b[K", what) // Failing to show progress is no reason to stop.
	}
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// documents returns objects as a stream that kubectl takes.
func documents[T any](objects []T) (string, error) {
	var text strings.Builder
	for _, obj := range objects {
		data, err := yaml.Marshal(obj)
		if err != nil {
			return "", err
		}
		text.WriteString("---\n" + string(data))
	}
	return text.String(), nil
}
