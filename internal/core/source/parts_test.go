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
	} {
		gateways = append(gateways, strings.Replace(gateway(1, "", listeners), "spec: {", "spec: {allowedListeners: {namespaces: {from: All}}, ", 1))
		listenerSets = append(listenerSets, fmt.Sprintf(`ListenerSet set {spec: {parentRef: {name: gw1}, listeners: [%s]}, status: {%s}}`, listeners, acceptedStatus))
	}
	for _, hosts := range []string{"", `"*"`, "./A.x.test", "other/a.x.test", `"*.x.test"`, `"*.x.test", b.test`} {
		istioGateways = append(istioGateways, istioGateway("gw", hosts, ""))
	}
	objects := []string{istioProxy, gateways[0], route("HTTPRoute annotated", "zs/hostname: a.x.test", "", "{name: gw1}")}
	for _, hosts := range []string{"", "a.x.test", `"*.x.test"`, "a.x.test, b.test", list(60, "n#.x.test") + ", b.test"} {
		for _, ref := range []string{"{name: gw1}", "{name: gw1, sectionName: web}", "{kind: ListenerSet, name: set}"} {
			objects = append(objects, route(fmt.Sprint("HTTPRoute r", len(objects)), "", hosts, ref))
		}
		objects = append(objects, fmt.Sprintf(`%s v%d {spec: {hosts: [%s], gateways: [gw]}}`, source.KindVirtualService, len(objects), hosts))
	}

	inventory := inventoryOf(t, source.Options{}, objects...)
	for _, versions := range [][]string{gateways, listenerSets, istioGateways} {
		for _, before := range versions {
			for _, after := range versions {
				inventory.Set(decode(t, before))
				known := inventory.Restate()
				known = append(inventory.Set(decode(t, after)), known...)
				for _, fresh := range inventory.Restate() {
					latest := known[slices.IndexFunc(known, func(u source.Update) bool { return u.Object == fresh.Object })]
					if !fresh.Equal(latest.Claim) {
						t.Fatalf("from %s\nto %s\n%s (-fresh +incremental):\n%s", before, after, fresh.Object, cmp.Diff(fresh.Claim, latest.Claim))
					}
				}
			}
		}
	}
}
