package source_test

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/core/source"
)

// each formats a text for every number below n.
func each(n int, format string) []string {
	texts := make([]string, n)
	for i := range texts {
		texts[i] = strings.NewReplacer("#", fmt.Sprint(i), "@", fmt.Sprintf("10.0.%d.%d", i/256, i%256)).Replace(format)
	}
	return texts
}

func list(n int, format string) string { return strings.Join(each(n, format), ", ") }

// work is what some calls to an inventory cost.
type work struct{ steps, allocations float64 }

func measure(inventory *source.Inventory, do func()) work {
	var before, after runtime.MemStats
	steps := inventory.Steps()
	runtime.ReadMemStats(&before)
	do()
	runtime.ReadMemStats(&after)
	return work{float64(inventory.Steps() - steps), float64(after.Mallocs - before.Mallocs)}
}

const (
	openListener = "allowedRoutes: {namespaces: {from: Selector, selector: {matchLabels: {a: b}}}}"
	balanced     = `spec: {type: LoadBalancer}, status: {loadBalancer: {ingress: [{ip: 192.0.2.1}]}}`
	readyNode    = `status: {conditions: [{type: Ready, status: "True"}], addresses: [{type: InternalIP, address: "@"}]}`
)

// shapes are clusters that grow with n in some way. Each edit of one must cost the same at any n.
var shapes = map[string]struct {
	objects func(n int) []string
	edits   []string
	// zone is the spec of one that reads objects its own way, if there is one.
	zone string
}{
	"names and targets on one Service": {objects: func(n int) []string {
		return []string{`Service s {annotations: {zs/hostname: "` + list(n, "n#.test") + `", zs/target: "` + list(n, "@") + `"}, ` + balanced + `}`}
	}},
	"names on one route, and targets on its Gateway": {objects: func(n int) []string {
		return []string{gateway(1, `zs/target: "`+list(n, "@")+`"`, http("")), route("HTTPRoute r", "", list(n, "n#.test"), "{name: gw1}")}
	}},
	"items and annotations on one DNSEndpoint": {objects: func(n int) []string {
		return []string{`DNSEndpoint e {annotations: {` + list(n, "zs/aws-#: x") + `}, spec: {endpoints: [` +
			list(n, `{dnsName: n#.test, recordType: A, targets: ["@"], providerSpecific: [{name: aws/weight, value: "1"}]}`) + `]}}`}
	}},
	"set identifiers on one name": {objects: func(n int) []string {
		return []string{`DNSEndpoint e {spec: {endpoints: [` + list(n, `{dnsName: n.test, recordType: A, setIdentifier: s#, targets: ["@"]}`) + `]}}`}
	}},
	"endpoints of one Service": {
		objects: func(n int) []string {
			endpoints := list(5*n, `{addresses: ["@"], targetRef: {kind: Pod, name: p#}}`)
			return append(each(5*n, `Pod p# {spec: {hostname: p#}}`), db("", "clusterIP: None"), slice("s", "ports: [{name: sql, port: 1}]", endpoints))
		},
		edits: []string{`Pod p0 {labels: {role: primary}, spec: {hostname: p0}}`},
	},
	"routes of many namespaces on one Gateway": {
		objects: func(n int) []string {
			routes := each(n, route("HTTPRoute ns#/r", "", "n#.test", "{namespace: shop, name: gw1}"))
			return append(append(routes, each(n, `Namespace /ns# {labels: {a: b}}`)...), gateway(1, "", http(openListener)))
		},
		edits: []string{
			gateway(1, "deployed: today", http(openListener+", tls: {certificateRefs: [{name: new}]}")),
			strings.Replace(gateway(1, "", http(openListener)), "status: {", "status: {"+acceptedStatus+", ", 1),
			gateway(1, "", http(openListener)+", {name: db, port: 5432, protocol: TCP}"),
			gateway(1, "", http(openListener)+", {name: own, port: 443, protocol: HTTPS, hostname: n5.test, "+openListener+"}"),
			withListenerSets(gateway(1, "zs/hostname: gw.test", http(openListener))),
			route("HTTPRoute ns0/r", "", "other.test", "{namespace: shop, name: gw1}"),
			`Namespace /ns0 {labels: {a: c}}`,
		},
	},
	"routes of one namespace on a listener with a selector": {
		objects: func(n int) []string {
			return append(each(n, route("HTTPRoute team/r#", "", "n#.test", "{namespace: shop, name: gw1}")),
				`Namespace /team {labels: {a: b}}`, gateway(1, "", http(openListener)+", "+list(250, "{name: l#, port: 80, protocol: HTTP, hostname: l#.test, "+openListener+"}")))
		},
		edits: []string{`Namespace /team {labels: {a: b, owner: web}}`},
	},
	"routes with wildcards, with names that no listener has, and rejected ones": {
		objects: func(n int) []string {
			return slices.Concat(each(n, route("HTTPRoute wild#", "", `"*.n#.test"`, "{name: gw1}")), each(n, route("HTTPRoute unserved#", "", "n#.other", "{name: gw1}")),
				each(n, strings.Replace(route("HTTPRoute rejected#", "", "", "{name: gw1}"), `"True"`, `"False"`, 1)), []string{gateway(1, "", http(`hostname: "*.test"`))})
		},
		edits: []string{gateway(1, "", http(`hostname: "*.test"`)+", {name: more, port: 443, protocol: HTTPS, hostname: a.n5.test}")},
	},
	"routes of another namespace that inherit their names": {
		objects: func(n int) []string {
			return append(each(n, route("HTTPRoute team/r#", "", "", "{namespace: shop, name: gw1}")), gateway(1, "", http("hostname: a.test, allowedRoutes: {namespaces: {from: All}}")))
		},
		edits: []string{gateway(1, "", http("hostname: a.test, allowedRoutes: {namespaces: {from: All}}")+", {name: own, port: 443, protocol: HTTPS, hostname: b.test}")},
	},
	"routes of one section of a Gateway": {
		objects: func(n int) []string {
			return append(each(n, route("HTTPRoute r#", "", `"*.n#.test"`, "{name: gw1, sectionName: web}")), gateway(1, "", http("")))
		},
		edits: []string{gateway(1, "", http("")+", {name: more, port: 443, protocol: HTTPS}")},
	},
	"VirtualServices of one Istio Gateway": {
		objects: func(n int) []string {
			return append(each(n, string(source.KindVirtualService)+` v# {spec: {hosts: [n#.test], gateways: [gw]}}`), istioProxy, istioGateway("gw", "n5.test", ""))
		},
		edits: []string{istioGateway("gw", "n6.test", ""), istioGateway("gw", `n6.test, "team/*"`, "")},
	},
	"hosts and VirtualServices of one Istio Gateway": {objects: func(n int) []string {
		return append(each(n, string(source.KindVirtualService)+` v# {spec: {hosts: [n#.test], gateways: [gw]}}`), istioProxy, istioGateway("gw", list(n, "n#.test"), ""))
	}},
	"Nodes and NodePort Services": {
		objects: func(n int) []string {
			return append(each(n, `Service s# {annotations: {zs/hostname: n#.test}, spec: {type: NodePort}}`), each(n, `Node /n# {`+readyNode+`}`)...)
		},
		edits: each(1, `Node /n# {labels: {pool: blue}, annotations: {seen: today}, `+readyNode+`}`),
	},
	"Ingresses that check the endpoints of one proxy": {
		objects: func(n int) []string {
			return append(each(n, `Ingress ns#/web {annotations: {zs/health: endpoints}, spec: {rules: [{host: n#.test}]}, `+
				`status: {loadBalancer: {ingress: [{ip: 192.0.2.1}]}}}`), `Service db {`+balanced+`}`, `Service second {`+balanced+`}`, slice("s", "", list(2, `{addresses: ["@"]}`)))
		},
		edits: []string{slice("s", "", list(3, `{addresses: ["@"]}`)), `Service second {annotations: {example.net/deployed: today}, ` + balanced + `}`},
	},
	"followers in a zone with its own prefix": {
		zone: "select: {annotationPrefix: my.org/}",
		objects: func(n int) []string {
			return slices.Concat(each(n, route("HTTPRoute r#", "", "n#.test", "{name: gw1}")), []string{gateway(1, "", http(""))},
				each(n, `DNSName n# {spec: {hostnames: [n#.test], serviceRef: {name: s}}}`), []string{`Service s {` + balanced + `}`})
		},
		edits: []string{
			gateway(1, `zs/ttl: "5", my.org/hostname: gw.test`, http("")),
			`Service s {annotations: {zs/hostname: own.test, my.org/hostname: other.test}, ` + balanced + `}`,
		},
	},
	"DNSNames of one Service": {
		objects: func(n int) []string {
			return append(each(n, `DNSName n# {spec: {hostnames: [n#.test], serviceRef: {name: s}}}`), `Service s {`+balanced+`}`)
		},
		edits: []string{
			`Service s {` + strings.Replace(balanced, "status: {", "status: {"+acceptedStatus+", ", 1) + `}`,
			`Service s {annotations: {example.net/deployed: today}, ` + balanced + `}`,
			`Service s {` + strings.Replace(balanced, "spec: {", "spec: {ports: [{port: 443}], selector: {version: green}, ", 1) + `}`,
			`Service s {annotations: {zs/hostname: own.test}, ` + balanced + `}`,
		},
	},
}

func TestWorkFollowsTheSizeOfTheChange(t *testing.T) {
	for name, shape := range shapes {
		t.Run(name, func(t *testing.T) {
			// costs returns the work of a start, and then that of each edit.
			costs := func(n int) []work {
				byKind := map[record.Kind][]source.Object{}
				for _, text := range shape.objects(n) {
					kind, obj := decode(t, text)
					byKind[kind] = append(byKind[kind], obj)
				}
				inventory := inventoryOf(t, source.Options{ReadPods: true})
				if shape.zone != "" {
					reading, err := parseReading(t, shape.zone)
					if err != nil {
						t.Fatal(err)
					}
					inventory.SetReadings([]*source.Reading{reading})
				}
				all := []work{measure(inventory, func() {
					for _, kind := range source.Kinds() {
						inventory.List(kind.Name, byKind[kind.Name])
					}
				})}
				for _, text := range shape.edits {
					kind, obj := decode(t, text)
					all = append(all, measure(inventory, func() { inventory.Set(kind, obj) }))
				}
				return all
			}
			small, large := costs(100), costs(1000)
			if large[0].steps > 12*small[0].steps || large[0].allocations > 12*small[0].allocations {
				t.Errorf("a start costs %+v, and at ten times the size %+v", small[0], large[0])
			}
			for i, edit := range shape.edits {
				// The runtime allocates a little by itself.
				if small, large := small[i+1], large[i+1]; large.steps > small.steps || large.allocations > small.allocations+100 {
					t.Errorf("%s costs %+v, and at ten times the size %+v", edit, small, large)
				}
			}
		})
	}
}

func TestWhatIsTooLargeIsRefused(t *testing.T) {
	const kept = "kept TooLarge"
	run(t, []example{
		{
			rule: "names times listeners", want: kept, object: route("HTTPRoute r", "", list(1000, "n#.test"), "{name: gw1}"),
			among: []string{gateway(1, "", list(101, "{name: l#, port: 80, protocol: HTTP}"))},
		},
		{
			rule: "endpoints times their Pods' targets", want: kept, object: db("", "clusterIP: None"), options: source.Options{ReadPods: true},
			among: []string{
				`Pod p {annotations: {zs/target: "` + list(1000, "@") + `"}}`,
				slice("s", "", list(101, `{addresses: ["@"], targetRef: {kind: Pod, name: p}}`)),
			},
		},
		{
			rule: "sets at one name", want: kept,
			object: `DNSEndpoint e {spec: {endpoints: [` + list(1001, `{dnsName: n.test, recordType: A, setIdentifier: s#, targets: ["@"]}`) + `]}}`,
		},
		{
			rule: "provider settings", want: "a.test InvalidSetting",
			object: `Service s {annotations: {zs/hostname: a.test, ` + list(101, "zs/webhook-#: x") + `}, ` + balanced + `}`,
		},
	})
}

func TestPortsTimesEndpointsAreBounded(t *testing.T) {
	allocations := func(ports int) float64 {
		inventory := inventoryOf(t, source.Options{}, slice("s", "ports: ["+list(ports, "{name: p#, port: 1}")+"]", list(1000, `{addresses: ["@"]}`)))
		kind, obj := decode(t, db("", "clusterIP: None"))
		return measure(inventory, func() { inventory.Set(kind, obj) }).allocations
	}
	if few, many := allocations(100), allocations(1000); many > 2*few {
		t.Errorf("100 ports cost %.0f allocations, and 1,000 cost %.0f", few, many)
	}
}
