package source_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/zonesmith/zonesmith/internal/core/source"
)

func TestAnEditOfListenersOrHostsReachesEveryRouteThatItChanges(t *testing.T) {
	var gateways, listenerSets, istioGateways []string
	for _, listeners := range []string{
		"", http(""), http("hostname: A.x.test"), http(`hostname: "*.test"`), http(`hostname: "*.x.test"`), `{name: web, port: 80, protocol: TCP}`,
		http("hostname: c.test"), http(`hostname: "*.x.test"`) + `, {name: more, port: 443, protocol: HTTPS, hostname: c.x.test}`,
		http(`hostname: "*.x.test"`) + `, {name: more, port: 443, protocol: HTTPS, hostname: b.test}`,
		http(`hostname: "*.x.test"`) + `, {name: more, port: 443, protocol: HTTPS, hostname: b.test, allowedRoutes: {namespaces: {from: None}}}`,
		http("hostname: a.x.test, allowedRoutes: {namespaces: {from: All}}"), http("hostname: d.c.x.test, allowedRoutes: {namespaces: {from: All}}"),
		http("hostname: c.test") + `, {name: more, port: 443, protocol: HTTPS, hostname: d.test}`, `{name: more, port: 443, protocol: HTTPS, hostname: d.test}`,
	} {
		gateways = append(gateways, withListenerSets(gateway(1, "", listeners)))
		listenerSets = append(listenerSets, fmt.Sprintf(`ListenerSet set {spec: {parentRef: {name: gw1}, listeners: [%s]}, status: {%s}}`, listeners, acceptedStatus))
	}
	gateways = append(gateways, gateway(1, "", http("")), gateways[0])
	for _, hosts := range []string{"", `"*"`, "./A.x.test", "other/a.x.test", `"*.x.test"`, `"*.x.test", b.test`} {
		istioGateways = append(istioGateways, istioGateway("gw", hosts, ""))
	}
	objects := []string{istioProxy, gateways[0], route("HTTPRoute annotated", "zs/hostname: a.x.test", "", "{name: gw1}")}
	for _, hosts := range []string{"", "a.x.test", `"*.x.test"`, "a.x.test, b.test", list(60, "n#.x.test") + ", b.test"} {
		for _, ref := range []string{"{name: gw1}", "{name: gw1, sectionName: web}", "{kind: ListenerSet, name: set}"} {
			objects = append(objects, route(fmt.Sprint("HTTPRoute r", len(objects)), "", hosts, ref))
		}
		objects = append(objects, route(fmt.Sprint("HTTPRoute team/r", len(objects)), "", hosts, "{namespace: shop, name: gw1}"))
		rejected := strings.Replace(route(fmt.Sprint("HTTPRoute r", len(objects)), "", hosts, "{name: gw1}"), `"True"`, `"False"`, 1)
		onlyMore := strings.Replace(rejected, "parents: [", "parents: [{parentRef: {name: gw1, sectionName: more}, "+acceptedStatus+"}, ", 1)
		objects = append(objects, rejected, strings.Replace(onlyMore, "HTTPRoute r", "HTTPRoute more", 1))
		objects = append(objects, fmt.Sprintf(`%s v%d {spec: {hosts: [%s], gateways: [gw]}}`, source.KindVirtualService, len(objects), hosts))
	}

	checkEveryEdit(t, inventoryOf(t, source.Options{}, append(objects, listenerSets[1])...), gateways, listenerSets, istioGateways)
}

func withListenerSets(gateway string) string {
	return strings.Replace(gateway, "spec: {", "spec: {allowedListeners: {namespaces: {from: All}}, ", 1)
}

func TestAnEditOfAnInputReachesTheZonesThatReadItTheirOwnWay(t *testing.T) {
	var gateways, listenerSets, istioGateways, pods, services []string
	for _, annotations := range []string{
		"ed/target: 192.0.2.9", "zs/target: 192.0.2.9", "ed/target: 192.0.2.9, zs/target: 192.0.2.9", "my.org/target: 192.0.2.8",
		"ed/controller: other", `ed/controller: other, zs/skip: "true"`, "zs/hostname: own.test", "",
		`my.org/ttl: "5"`, `my.org/ttl: "5", ed/ttl: "5"`, "my.org/controller: other", "my.org/ingress: none",
	} {
		gw := withListenerSets(gateway(1, annotations, http("")))
		gateways = append(gateways, gw, strings.Replace(gw, "192.0.2.1", "192.0.2.2", 1))
		listenerSets = append(listenerSets, fmt.Sprintf(`ListenerSet set {annotations: {%s}, spec: {parentRef: {name: gw1}, listeners: [%s]}, status: {%s}}`,
			annotations, http(""), acceptedStatus))
		istioGateways = append(istioGateways, istioGateway("gw", "a.test", "annotations: {"+annotations+"}"))
		services = append(services, `Service s {annotations: {`+annotations+`}, `+balanced+`}`)
		pods = append(pods, `Pod p {annotations: {`+annotations+`}}`)
	}
	for _, spec := range []string{"select: {annotationPrefix: my.org/}", "backend: {nsx: {besideOperator: true}}"} {
		t.Run(spec, func(t *testing.T) {
			reading, err := parseReading(t, spec)
			if err != nil {
				t.Fatal(err)
			}
			inventory := inventoryOf(t, source.Options{ReadPods: true}, istioProxy, virtualService("hosts: [a.test], gateways: [gw]", ""),
				route("HTTPRoute direct", "", "a.test", "{name: gw1}"), route("HTTPRoute indirect", "", "a.test", "{kind: ListenerSet, name: set}"),
				`DNSName n {spec: {hostnames: [n.test], serviceRef: {name: s}}}`,
				db("", "clusterIP: None"), slice("s", "", `{addresses: [10.0.0.1], targetRef: {kind: Pod, name: p}}`))
			inventory.SetReadings([]*source.Reading{reading})
			checkEveryEdit(t, inventory, gateways, listenerSets, istioGateways, pods, services)
		})
	}
}

func TestAnEditOfLabelsReachesEveryRouteThatItChanges(t *testing.T) {
	var namespaces []string
	for _, labels := range []string{"", "a: b", "a: c", `a: ""`, "a: b, c: d", "c: d"} {
		namespaces = append(namespaces, `Namespace /team {labels: {`+labels+`}}`)
	}
	var objects []string
	for i, selector := range []string{
		"matchLabels: {a: b}", `matchLabels: {a: ""}`, "matchExpressions: [{key: c, operator: DoesNotExist}]", "matchExpressions: [{key: a, operator: NotIn, values: [b]}]",
	} {
		objects = append(objects, gateway(i, "", http("allowedRoutes: {namespaces: {from: Selector, selector: {"+selector+"}}}")),
			route(fmt.Sprint("HTTPRoute team/r", i), "", "a.test", fmt.Sprintf("{namespace: shop, name: gw%d}", i)))
	}
	checkEveryEdit(t, inventoryOf(t, source.Options{}, objects...), namespaces)
}

func TestAnEditOfAServiceReachesEveryDNSNameThatItChanges(t *testing.T) {
	var services []string
	for _, text := range []string{
		balanced, strings.Replace(balanced, "192.0.2.1", "192.0.2.2", 1),
		`annotations: {zs/ttl: "5"}, ` + balanced, `annotations: {zs/hostname: own.test}, ` + balanced, `annotations: {zs/skip: "true"}, ` + balanced,
		`spec: {type: LoadBalancer, externalIPs: [192.0.2.3]}`, `spec: {type: LoadBalancer, clusterIP: 10.0.0.1}`, `spec: {clusterIP: 10.0.0.1}`,
		`spec: {type: ExternalName, externalName: a.example.net}`, `spec: {type: ExternalName, externalName: b.example.net}`,
		`spec: {clusterIP: None}`, `spec: {clusterIP: None, publishNotReadyAddresses: true}`,
		`spec: {type: NodePort, ports: [{nodePort: 30000}]}`, `spec: {type: NodePort, ports: [{nodePort: 30001}]}`,
		`spec: {type: NodePort, ports: [{nodePort: 30000}], ipFamilies: [IPv6]}`, `spec: {type: NodePort, ports: [{nodePort: 30000}], externalTrafficPolicy: Local}`,
	} {
		services = append(services, `Service db {`+text+`}`)
	}
	checkEveryEdit(t, inventoryOf(t, source.Options{}, each(1, `Node /n# {`+readyNode+`}`)[0],
		slice("s", "", `{addresses: [10.0.1.1]}, {addresses: [10.0.1.2], conditions: {ready: false}}`),
		`DNSName outside {spec: {hostnames: [a.test], serviceRef: {name: db}}}`,
		`DNSName inside {spec: {hostnames: [b.test], serviceRef: {name: db, internal: true}}}`,
	), services)
}

// checkEveryEdit takes an object from each of its versions to each other, and compares the claims with fresh ones.
func checkEveryEdit(t *testing.T, inventory *source.Inventory, versionsOfEach ...[]string) {
	t.Helper()
	for _, versions := range versionsOfEach {
		for _, before := range versions {
			for _, after := range versions {
				inventory.Set(decode(t, before))
				known := inventory.Restate()
				known = append(inventory.Set(decode(t, after)), known...)
				for _, fresh := range inventory.Restate() {
					latest := known[slices.IndexFunc(known, func(u source.Update) bool { return u.Object == fresh.Object })]
					// An unserved route may read any one of its listeners.
					if latest.Inputs = fresh.Inputs; !fresh.Equal(latest.Claim) {
						t.Fatalf("from %s\nto %s\n%s (-fresh +incremental):\n%s", before, after, fresh.Object, cmp.Diff(fresh.Claim, latest.Claim))
					}
				}
			}
		}
	}
}
