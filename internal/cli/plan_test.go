package cli

import (
	"bytes"
	"fmt"
	"io"
	"runtime"
	"strings"
	"testing"
)

const plannedZone = "{apiVersion: zonesmith.dev/v1alpha1, kind: DNSZone, metadata: {name: example}, spec: {domain: example.com, allow: [{namespaces: [default]}]}}\n"

// planShapes are inputs in which one entry is repeated, with a number in place of #.
var planShapes = []struct{ name, head, entry string }{
	{"services", "", "---\n{apiVersion: v1, kind: Service, metadata: {name: s#, annotations: {zonesmith.dev/hostname: s#.example.com}}, spec: {type: LoadBalancer}}\n"},
	{"skipped-hosts", "", "---\n{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: i#}, spec: {rules: [{host: i#.example.org}]}}\n"},
	{"one-object", "", "---\n{apiVersion: v1, kind: Service, metadata: {name: s, annotations: {zonesmith.dev/hostnames: s#.example.com}}}\n"},
	{"list-with-warnings", "---\napiVersion: v1\nkind: List\nitems:\n", "- {apiVersion: externaldns.k8s.io/v1alpha1, kind: DNSEndpoint, metadata: {name: e#}, spec: {endpoints: [{dnsName: e#.example.com, target: x}]}}\n"},
	{"repeated-key", "---\napiVersion: v1\nkind: Service\nmetadata:\n  name: s\n  annotations:\n", "    a: v#\n"},
}

func repeatEntry(head, entry string, n int) string {
	var text strings.Builder
	text.WriteString(plannedZone + head)
	for i := range n {
		text.WriteString(strings.ReplaceAll(entry, "#", fmt.Sprint(i)))
	}
	return text.String()
}

// runPlan fails unless the input is judged.
func runPlan(tb testing.TB, input string, out io.Writer, args ...string) {
	cmd := planCommand()
	cmd.SetArgs(append(args, "-f", "-"))
	cmd.SetIn(strings.NewReader(input))
	cmd.SetOut(out)
	if err := cmd.ExecuteContext(tb.Context()); err != nil {
		tb.Fatal(err)
	}
}

func TestPlanAllocatesInProportionToItsInput(t *testing.T) {
	for _, shape := range planShapes {
		allocated := func(n int) float64 {
			input := repeatEntry(shape.head, shape.entry, n)
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			runPlan(t, input, io.Discard)
			runtime.ReadMemStats(&after)
			return float64(after.TotalAlloc - before.TotalAlloc)
		}
		if small, large := allocated(200), allocated(2000); large > 13*small {
			t.Errorf("%s: ten times the input allocates %.1f times as much", shape.name, large/small)
		}
	}
}

func BenchmarkPlan(b *testing.B) {
	for _, shape := range planShapes {
		for _, n := range []int{1000, 10_000} {
			b.Run(fmt.Sprint(shape.name, "/", n), func(b *testing.B) {
				input := repeatEntry(shape.head, shape.entry, n)
				b.ReportAllocs()
				for b.Loop() {
					runPlan(b, input, io.Discard)
				}
			})
		}
	}
}

func TestALongCommentIsCutToWhatGitHubTakes(t *testing.T) {
	var out bytes.Buffer
	runPlan(t, repeatEntry(planShapes[3].head, planShapes[3].entry, 2000), &out, "-o", "markdown")
	if cuts := strings.Count(out.String(), " more; run `zonesmith plan`"); out.Len() > 65_536 || cuts != 3 {
		t.Errorf("the comment has %d bytes, and %d of its 3 sections say that they are cut", out.Len(), cuts)
	}
}
