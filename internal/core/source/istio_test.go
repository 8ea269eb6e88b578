package source_test

import (
	"fmt"
	"testing"

	"github.com/zonesmith/zonesmith/internal/core/source"
)

func istioGateway(name, hosts, more string) string {
	return fmt.Sprintf(`%s %s {spec: {selector: {istio: ingress}, servers: [{hosts: [%s]}]}, %s}`, source.KindIstioGateway, name, hosts, more)
}

func virtualService(spec, more string) string {
	return fmt.Sprintf(`%s web {spec: {%s}, %s}`, source.KindVirtualService, spec, more)
}

func proxyService(name, selector, address string) string {
	return fmt.Sprintf(`Service %s {spec: {type: LoadBalancer, selector: {%s}}, status: {loadBalancer: {ingress: [{ip: %s}]}}}`, name, selector, address)
}

var istioProxy = proxyService("istio-system/ingress", "istio: ingress, app: envoy", "192.0.2.1")

func TestIstioGateways(t *testing.T) {
	gateway := istioGateway("gw", "a.test", "")
	run(t, []example{
		{rule: "its hosts, but for a bare star", object: istioGateway("gw", `a.test, "shop/b.test", "*/*.c.test", "*", "./*"`, ""), among: []string{istioProxy},
			want: "a.test A 192.0.2.1; b.test A 192.0.2.1; *.c.test A 192.0.2.1"},
		{rule: "and the annotation's", object: istioGateway("gw", `"*"`, "annotations: {ed/hostname: a.test}"), among: []string{istioProxy}, want: "a.test A 192.0.2.1"},
		{rule: "a tenant's Service does not join", object: gateway, among: []string{istioProxy, proxyService("evil", "istio: ingress", "192.0.2.66")}, want: "a.test A 192.0.2.1"},
		{rule: "nor one with another selector", object: gateway, among: []string{proxyService("istio-system/egress", "istio: egress", "192.0.2.2")}, want: "a.test"},
		{rule: "the admin's namespaces", object: gateway, among: []string{istioProxy, proxyService("edge/a", "istio: ingress", "192.0.2.2"), proxyService("edge/b", "istio: ingress", "192.0.2.3")},
			options: source.Options{IstioGatewayNamespaces: []string{"edge"}}, want: "a.test A 192.0.2.2 192.0.2.3"},
		{rule: "the target annotation", object: istioGateway("gw", "a.test", "annotations: {alpha/target: lb.example.net}"), among: []string{istioProxy}, want: "a.test CNAME lb.example.net."},
		{rule: "an Ingress in front", object: istioGateway("gw", "a.test", "annotations: {ed/ingress: edge/alb}"),
			among: []string{istioProxy, `Ingress edge/alb {status: {loadBalancer: {ingress: [{ip: 192.0.2.7}]}}}`}, want: "a.test A 192.0.2.7"},
	})
}

func TestVirtualServices(t *testing.T) {
	const published, skipped = "a.test A 192.0.2.1", "a.test NoListener"
	with := func(hosts string) []string { return []string{istioProxy, istioGateway("infra/gw", hosts, "")} }
	bound := virtualService("hosts: [a.test], gateways: [infra/gw, mesh]", "")
	run(t, []example{
		{rule: "an equal host", object: bound, among: with("A.test"), want: published},
		{rule: "any host", object: bound, among: with(`"*"`), want: published},
		{rule: "a wildcard", object: bound, among: with(`"shop/*.test"`), want: published},
		{rule: "another host", object: bound, among: with("b.test"), want: skipped},
		{rule: "for another namespace", object: bound, among: with(`"./a.test", "blog/a.test"`), want: skipped},
		{rule: "not exported", object: virtualService(`hosts: [a.test], gateways: [infra/gw], exportTo: ["."]`, ""), among: with(`"*"`), want: skipped},
		{rule: "exported", object: virtualService("hosts: [a.test], gateways: [infra/gw], exportTo: [infra]", ""), among: with(`"*"`), want: published},
		{rule: "the older reference", object: virtualService("hosts: [a.test], gateways: [gw.infra.svc.cluster.local]", ""), among: with(`"*"`), want: published},
		{rule: "only for the mesh", object: virtualService("hosts: [a.test]", ""), among: with(`"*"`)},
		{rule: "a missing Gateway", object: bound, among: []string{istioProxy}, want: "a.test"},
		{rule: "a Gateway that opts out", object: bound, among: []string{istioProxy, istioGateway("infra/gw", `"*"`, "annotations: {zs/skip: yes please}")}},
		{rule: "its own target", object: virtualService("hosts: [a.test]", "annotations: {ed/target: 192.0.2.9}"), want: "a.test A 192.0.2.9"},
		{rule: "each host has the Gateways that serve it", object: virtualService("hosts: [a.test, b.test], gateways: [infra/gw, other]", ""),
			among: append(with(`"*"`), istioGateway("other", "b.test", "annotations: {ed/target: 192.0.2.2}")), want: published + "; b.test A 192.0.2.1 192.0.2.2"},
	})
}

func TestLosingIstiosServiceIsNotExplained(t *testing.T) {
	inventory := inventoryOf(t, source.Options{}, istioProxy, istioGateway("gw", `"*"`, ""), virtualService("hosts: [a.test], gateways: [gw]", ""))
	kind, proxy := decode(t, istioProxy)
	expect(t, "ingress explained, web unexplained", inventory.Remove(kind, proxy, true))
}
