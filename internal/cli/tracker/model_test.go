package tracker

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/zonesmith/zonesmith/internal/cli/inspect"
	"github.com/zonesmith/zonesmith/internal/cli/plan"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/core/source"
)

func defaultSettings(t *testing.T) plan.Settings {
	kinds, err := source.Select(nil)
	if err != nil {
		t.Fatal(err)
	}
	return plan.Settings{Sources: kinds, OwnerID: "test"}
}

func edit(t *testing.T, kind record.Kind, format string, args ...any) plan.Edit {
	e := plan.Edit{Kind: source.Kind{Name: kind}, Item: &unstructured.Unstructured{}}
	if i := slices.IndexFunc(source.Kinds(), func(k source.Kind) bool { return k.Name == kind }); i >= 0 {
		e.Kind = source.Kinds()[i]
	}
	if err := yaml.Unmarshal(fmt.Appendf(nil, "{apiVersion: v1, kind: %s, %s}", kind, fmt.Sprintf(format, args...)), e.Item); err != nil {
		t.Fatal(err)
	}
	return e
}

func randomEdit(t *testing.T, r *rand.Rand, step int) plan.Edit {
	pick := func(among ...string) string { return among[r.IntN(len(among))] }
	namespace, name := pick("a", "b"), pick("p", "q", "r")
	host, address := pick("one", "two", "three")+pick(".example.com", ".example.com", ".example.org"), fmt.Sprint("192.0.2.", r.IntN(4))
	var e plan.Edit
	switch r.IntN(9) {
	case 0:
		e = edit(t, plan.KindZone, `metadata: {name: example, uid: z, generation: %d}, spec: {domain: example.com, allow: [{namespaceSelector: {matchLabels: {%s}}}]}`, step, pick("", "dns: open"))
	case 1:
		return edit(t, source.KindNamespace, `metadata: {name: %s, labels: {dns: %s}}`, namespace, pick("open", "closed"))
	case 2:
		e = edit(t, plan.KindAccess, `metadata: {namespace: %s, name: default}, status: {refused: 1, unpublished: [{name: %s, object: {kind: Service, name: %s}, outcome: Refused, cause: NameTaken, message: taken}]}`, namespace, host, name)
	case 3:
		e = edit(t, source.KindDNSName, `metadata: {namespace: %s, name: %s}, spec: {hostnames: [via-%s, "not valid!"], serviceRef: {name: %s}}`, namespace, name, host, pick("p", "q"))
	case 4, 5:
		e = edit(t, source.KindIngress, `metadata: {namespace: %s, name: %s, annotations: {zonesmith.dev/hostname: pool-%[1]s.example.com, zonesmith.dev/shared: "true", zonesmith.dev/target: %[3]s}}`, namespace, name, address)
	default:
		e = edit(t, source.KindService, `metadata: {namespace: %s, name: %s, annotations: {zonesmith.dev/hostname: %s}}, spec: {type: LoadBalancer},
			status: {loadBalancer: {ingress: [{ip: %s}]}, conditions: [%s]}`, namespace, name, host, address, pick("", `{type: Ready, status: "True", reason: DNSRecordConfigured}`))
	}
	e.Deleted = r.IntN(5) == 0
	return e
}

// describe leaves out the TTL, which only a holder has: who that is depends on the order of the edits.
func describe(names []plan.Name) (lines []string) {
	for _, n := range names {
		line := fmt.Sprint(n.Name, n.Object, n.Zones, n.Outcome, n.Cause, n.Message)
		for _, r := range n.Records {
			line += fmt.Sprint(r.Type, r.Values)
		}
		lines = append(lines, line)
	}
	return lines
}

func TestEditsGiveWhatAFreshListingGives(t *testing.T) {
	settings, published := defaultSettings(t), 0
	for seed := range uint64(6) {
		r, namespace := rand.New(rand.NewPCG(seed, 0)), []string{"", "a"}[seed%2]
		listed := plan.NewWorld()
		m, err := NewModel(t.Context(), plan.NewWorld(), namespace, settings)
		if err != nil {
			t.Fatal(err)
		}
		for step := range 60 {
			edits := []plan.Edit{randomEdit(t, r, 2*step), randomEdit(t, r, 2*step+1)}[:1+r.IntN(2)]
			for _, e := range edits {
				if err := listed.Apply(e); err != nil {
					t.Fatal(err)
				}
			}
			before := m.Snapshot()
			was := describe(before.Names())
			changed, err := m.Apply(t.Context(), edits, false)
			if err != nil {
				t.Fatal(err)
			}
			fresh := *listed
			fresh.Zones = maps.Clone(listed.Zones)
			want, err := inspect.Reported(t.Context(), &fresh, namespace, settings)
			if err != nil {
				t.Fatal(err)
			}
			got := describe(m.Snapshot().Names())
			if diff := cmp.Diff(describe(want.Names), got); diff != "" {
				t.Fatalf("seed %d, step %d (-listed +tracked):\n%s", seed, step, diff)
			}
			if !changed && !slices.Equal(was, got) || !slices.Equal(was, describe(before.Names())) {
				t.Fatalf("seed %d, step %d: a change went unannounced, or into the earlier snapshot", seed, step)
			}
			kinds := map[string]int{}
			for _, n := range want.Names {
				kinds[n.Object.Kind]++
			}
			if !maps.Equal(kinds, m.Snapshot().Kinds) {
				t.Fatalf("seed %d, step %d: the kinds are counted as %v, want %v", seed, step, m.Snapshot().Kinds, kinds)
			}
			published += len(slices.DeleteFunc(want.Names, func(n plan.Name) bool { return n.Cause != "" || n.Outcome == inspect.Unknown }))
		}
	}
	if published == 0 {
		t.Error("no history has published a name")
	}
}

func TestAnEditReplacesOnlyItsOwnRows(t *testing.T) {
	ingress := func(i int, address string) plan.Edit {
		return edit(t, source.KindIngress, `metadata: {namespace: a, name: i%d, annotations: {zonesmith.dev/hostname: n%[1]d.example.com, zonesmith.dev/target: %s}}`, i, address)
	}
	access := edit(t, plan.KindAccess, `metadata: {namespace: a, name: default}`)
	edits := []plan.Edit{access, edit(t, plan.KindZone, `metadata: {name: example, generation: 1}, spec: {domain: example.com, allow: [{namespaces: [a]}]}`)}
	for i := range 50 {
		edits = append(edits, ingress(i, "192.0.2.1"))
	}
	m, err := NewModel(t.Context(), plan.NewWorld(), "", defaultSettings(t))
	if err == nil {
		_, err = m.Apply(t.Context(), edits, false)
	}
	before := m.Snapshot()
	if err == nil {
		_, err = m.Apply(t.Context(), []plan.Edit{ingress(7, "192.0.2.2"), access}, false)
	}
	if err != nil {
		t.Fatal(err)
	}
	old, current := Diff(before, m.Snapshot())
	if len(old) != 1 || len(current) != 1 || current[0].Name != "n7.example.com" || current[0].Records[0].Values[0] != "192.0.2.2" {
		t.Errorf("the difference is %v, then %v; want only n7.example.com", old, current)
	}
}
