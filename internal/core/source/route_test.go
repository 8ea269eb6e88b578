package source_test

import (
	"fmt"
	"testing"

	"github.com/zonesmith/zonesmith/internal/core/source"
)

const acceptedStatus = `conditions: [{type: Accepted, status: "True"}]`

// gateway has the address 192.0.2.n, and is called gwn.
func gateway(n int, annotations, listeners string) string {
	return fmt.Sprintf(`Gateway gw%d {annotations: {%s}, spec: {gatewayClassName: edge, listeners: [%s]}, status: {addresses: [`+
		`{value: 192.0.2.%[1]d}, {type: NamedAddress, value: pool}]}}`, n, annotations, listeners)
}

func http(more string) string { return `{name: web, port: 80, protocol: HTTP, ` + more + `}` }

// route has a parent that has accepted it.
func route(kindAndName, annotations, hostnames, ref string) string {
	return fmt.Sprintf(`%s {annotations: {%s}, spec: {hostnames: [%s], parentRefs: [%s]}, status: {parents: [{parentRef: %[4]s, %s}]}}`,
		kindAndName, annotations, hostnames, ref, acceptedStatus)
}

func TestHostNamesIntersect(t *testing.T) {
	var examples []example
	for _, test := range []struct{ listener, route, want string }{
		{`a.x.test`, `"*.x.test"`, "a.x.test A 192.0.2.1"},
		{`"*.x.test"`, `a.b.x.test`, "a.b.x.test A 192.0.2.1"},
		{`x.test`, `x.test, www.x.test`, "x.test A 192.0.2.1; www.x.test NoListener"},
		{`"*.x.test"`, `x.test`, "x.test NoListener"},
		{`x.test`, `"*.x.test"`, "*.x.test NoListener"},
		{`"*.x.test"`, `a.xx.test`, "a.xx.test NoListener"},
		{`"*.x.test"`, ``, "*.x.test A 192.0.2.1"},
		{`"*.x.test"`, `"*.a.x.test"`, "*.a.x.test A 192.0.2.1"},
		{`"*.a.x.test"`, `"*.x.test"`, "*.a.x.test A 192.0.2.1"},
		{`null`, `a.test`, "a.test A 192.0.2.1"},
		{`null`, ``, ""},
	} {
		examples = append(examples, example{
			rule: test.listener + " and " + test.route, want: test.want,
			object: route("HTTPRoute r", "", test.route, "{name: gw1}"), among: []string{gateway(1, "", http("hostname: "+test.listener))},
		})
	}
	run(t, examples)
}

func TestRoutesAttach(t *testing.T) {
	const published, waiting = "a.test A 192.0.2.1", "a.test NoAddress"
	web := route("HTTPRoute r", "", "a.test", "{name: gw1}")
	stranger := route("HTTPRoute team/r", "", "a.test", "{name: gw1, namespace: shop}")
	gw := func(listeners string) []string { return []string{gateway(1, "", listeners)} }
	annotated := func(annotations string) []string { return []string{gateway(1, annotations, http(""))} }
	selective := gateway(1, "", http("allowedRoutes: {namespaces: {from: Selector, selector: {matchLabels: {a: b}}}}"))
	run(t, []example{
		{rule: "a Gateway has only its annotation's names", object: gateway(1, "nsx/hostname: gw.test", http("hostname: a.test")), want: "gw.test A 192.0.2.1"},
		{rule: "kinds, with an empty Kind in the cache", object: web, among: gw(http("allowedRoutes: {kinds: [{kind: HTTPRoute}]}")), want: published},
		{rule: "another kind", object: web, among: gw(http("allowedRoutes: {kinds: [{kind: GRPCRoute}]}")), want: waiting},
		{rule: "another protocol", object: web, among: gw(`{name: t, protocol: TLS}`), want: waiting},
		{rule: "another port", object: route("HTTPRoute r", "", "a.test", "{name: gw1, port: 443}"), among: gw(http("")), want: waiting},
		{rule: "another namespace", object: stranger, among: gw(http("")), want: waiting},
		{rule: "a selected namespace", object: stranger, among: []string{selective, `Namespace /team {labels: {a: b}}`}, want: published},
		{rule: "one that is not selected", object: stranger, among: []string{selective, `Namespace /team {}`}, want: waiting},
		{rule: "GRPCRoute", object: route("GRPCRoute r", "", "a.test", "{name: gw1}"), among: gw(`{name: s, protocol: HTTPS}`), want: published},
		{rule: "TLSRoute", object: route("TLSRoute r", "", "a.test", "{name: gw1}"), among: gw(`{name: s, protocol: TLS}`), want: published},
		{rule: "TCPRoute", object: route("TCPRoute r", "", "", "{name: gw1}"), among: gw(`{name: s, protocol: TLS, hostname: a.test}`), want: published},
		{rule: "UDPRoute", object: route("UDPRoute r", "ed/hostname: a.test", "", "{name: gw1}"), among: gw(`{name: s, protocol: UDP}`), want: published},
		{rule: "a mesh is not our concern", object: route("HTTPRoute r", "", "a.test", `{group: "", kind: Service, name: gw1}`), among: gw(http(""))},
		{rule: "the Gateway's target counts", object: web, among: annotated("ed/target: lb.net"), want: "a.test CNAME lb.net."},
		{rule: "the route's does not", object: route("HTTPRoute r", "ed/target: lb.net", "a.test", "{name: gw1}"), among: gw(http("")), want: published},
		{rule: "a Gateway can opt its routes out", object: web, among: annotated(`nsx/skip: "true"`)},
		{rule: "class filter", object: web, among: gw(http("")), options: source.Options{GatewayClasses: []string{"inner"}}},
		{rule: "name filter", object: web, among: gw(http("")), options: source.Options{Gateways: source.Filter{Names: []string{"gw2"}}}},
		{
			rule: "annotation-only inherits nothing", among: gw(http(`hostname: "*.test"`)), want: published,
			object: route("HTTPRoute r", "ed/hostname: a.test, nsx/gateway-hostname-source: annotation-only", "", "{name: gw1}"),
		},
		{rule: "a template's name is narrowed too", object: route("HTTPRoute r", "", "", "{name: gw1}"), among: gw(http("hostname: a.test")), template: "{{.Name}}.test", want: published},
	})
}

func TestARoutesStatusMayLag(t *testing.T) {
	gateways := []string{
		gateway(1, "", `{name: a, protocol: HTTP, hostname: a.test}, {name: b, protocol: HTTP, hostname: b.test}`),
		gateway(2, "", http("hostname: a.test")),
	}
	route := func(refs, parents string) string {
		return fmt.Sprintf(`HTTPRoute r {generation: 2, spec: {hostnames: ["*.test"], parentRefs: [%s]}, status: {parents: [%s]}}`, refs, parents)
	}
	yes := func(ref string) string { return `{parentRef: ` + ref + `, ` + acceptedStatus + `}, ` }
	no := func(generation int) string {
		return fmt.Sprintf(`{parentRef: {name: gw2}, conditions: [{type: Accepted, status: "False", observedGeneration: %d}]}`, generation)
	}
	const one, two, a, b = "{name: gw1}", "{name: gw2}", "{name: gw1, sectionName: a}", "{name: gw1, sectionName: b}"
	// A name with no cause has no address, so the ledger holds its last one.
	run(t, []example{
		{rule: "parents are pooled", object: route(one+","+two, yes(one)+yes(two)), among: gateways, want: "a.test A 192.0.2.1 192.0.2.2; b.test A 192.0.2.1"},
		{rule: "a former parent is not", object: route(two, yes(one)+yes(two)), among: gateways, want: "a.test A 192.0.2.2"},
		{rule: "nor a former section", object: route(b, yes(a)+yes(b)), among: gateways, want: "b.test A 192.0.2.1"},
		{rule: "a new parent has yet to answer", object: route(two, yes(one)), among: gateways, want: "a.test"},
		{rule: "or a new section", object: route(b, yes(a)), among: gateways, want: "b.test"},
		{rule: "a whole Gateway may answer for each listener", object: route(one, yes(a)), among: gateways, want: "a.test A 192.0.2.1; b.test"},
		{rule: "or has yet to appear", object: route("{name: gw3}", yes(one)), among: gateways, want: "*.test"},
		{rule: "an old refusal is no answer", object: route(two, no(1)), among: gateways, want: "a.test"},
		{rule: "a new one is", object: route(two, no(2)), among: gateways, want: "*.test NoAddress"},
		{rule: "and so is a deleted parent", object: route(two, yes(two)), want: "*.test NoAddress"},
	})
}

func TestListenerSets(t *testing.T) {
	web := route("HTTPRoute r", "", "a.test", "{kind: ListenerSet, name: set}")
	among := func(from, annotations, status string) []string {
		return []string{
			`Gateway infra/gw {spec: {allowedListeners: {namespaces: {from: ` + from + `}}}, status: {addresses: [{value: 192.0.2.1}]}}`,
			fmt.Sprintf(`ListenerSet set {annotations: {%s}, spec: {parentRef: {name: gw, namespace: infra}, listeners: [%s]}, status: {%s}}`, annotations, http(""), status),
		}
	}
	run(t, []example{
		{rule: "the Gateway's address", object: web, among: among("All", "", acceptedStatus), want: "a.test A 192.0.2.1"},
		{rule: "or its own target", object: web, among: among("All", "ed/target: 192.0.2.9", acceptedStatus), want: "a.test A 192.0.2.9"},
		{rule: "not before it is accepted", object: web, among: among("All", "", ""), want: "a.test"},
		{rule: "nor on a listener that is refused", object: web, want: "a.test NoAddress",
			among: among("All", "", acceptedStatus+`, listeners: [{name: web, conditions: [{type: Accepted, status: "False"}]}]`)},
		{rule: "nor unless the Gateway allows it", object: web, among: among("Same", "", acceptedStatus), want: "a.test NoAddress"},
		{rule: "which by default it does not", object: web, among: among("null", "", acceptedStatus), want: "a.test NoAddress"},
	})
}
