package source_test

import (
	"testing"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/source"
)

func TestPresets(t *testing.T) {
	const (
		published = "a.test A 192.0.2.1"
		balanced  = "status: {loadBalancer: {ingress: [{ip: 192.0.2.1}]}}"
		admitted  = `conditions: [{type: Admitted, status: "True"}]`
		routers   = `Route.route.openshift.io web {spec: {host: spec.test}, status: {ingress: [
			{host: no.test, routerName: first, routerCanonicalHostname: first.example.net, conditions: [{type: Admitted, status: "False"}]},
			{host: a.test, routerName: second, routerCanonicalHostname: second.example.net, ` + admitted + `},
			{host: b.test, routerName: third, routerCanonicalHostname: third.example.net, ` + admitted + `}]}}`
	)
	proxy := []string{proxyService("edge/proxy", "", "192.0.2.1")}
	traefik := source.Options{TraefikService: v1alpha1.NamespacedName{Namespace: "edge", Name: "proxy"}}
	run(t, []example{
		{rule: "Traefik", object: "IngressRoute.traefik.io web {spec: {routes: [{match: 'Host(`a.test`) && !Host(`b.test`)'}, {}]}}", among: proxy, options: traefik, want: published},
		{rule: "Traefik over TCP", object: "IngressRouteTCP.traefik.containo.us web {spec: {routes: [{match: 'HostSNI(`*`, `a.test`)'}]}}", among: proxy, options: traefik, want: published},
		{rule: "Traefik over UDP", object: "IngressRouteUDP.traefik.io web {annotations: {ed/hostname: a.test, ed/target: 192.0.2.1}, spec: {routes: [{}]}}", want: published},
		{rule: "Traefik with no Service", object: "IngressRoute.traefik.io web {spec: {routes: [{match: 'Host(`a.test`)'}]}}", want: "a.test"},
		{rule: "a broken rule", object: "IngressRoute.traefik.io web {spec: {routes: [{match: 'Host(`a.test`'}]}}", want: "kept ExpressionFailed"},
		{rule: "Contour", object: "HTTPProxy.projectcontour.io web {spec: {virtualhost: {fqdn: a.test}}, " + balanced + "}", want: published},
		{rule: "an included HTTPProxy", object: "HTTPProxy.projectcontour.io web {spec: {}, " + balanced + "}"},
		{rule: "OpenShift", object: routers, want: "a.test CNAME second.example.net."},
		{rule: "one router", object: routers, options: source.Options{OpenShiftRouter: "third"}, want: "b.test CNAME third.example.net."},
		{rule: "a router that refuses", object: routers, options: source.Options{OpenShiftRouter: "first"}},
		{rule: "no router yet", object: "Route.route.openshift.io web {spec: {host: a.test}}", want: "a.test"},
		{rule: "Kong", object: "TCPIngress.configuration.konghq.com web {spec: {rules: [{host: a.test}, {port: 1}]}, " + balanced + "}", want: published},
		{rule: "F5", object: "VirtualServer.cis.f5.com web {spec: {host: a.test, hostAliases: [b.test]}, status: {vsAddress: 192.0.2.1}}", want: published + "; b.test A 192.0.2.1"},
		{rule: "F5's own address", object: "TransportServer.cis.f5.com web {spec: {host: a.test, virtualServerAddress: 192.0.2.1}, status: {vsAddress: 192.0.2.2}}", want: published},
		{rule: "F5 is not serving", object: "TransportServer.cis.f5.com web {spec: {host: a.test, virtualServerAddress: 192.0.2.1}, status: {vsAddress: None}}", want: "a.test"},
		{rule: "Ambassador", object: "Host.getambassador.io web {annotations: {external-dns.ambassador-service: proxy.edge}, spec: {hostname: a.test}}", among: proxy, want: published},
		{rule: "Ambassador is not asked", object: "Host.getambassador.io web {spec: {hostname: a.test}}", among: proxy},
		{rule: "Skipper", object: "RouteGroup.zalando.org web {spec: {hosts: [a.test]}, status: {loadBalancer: {routegroup: [{hostname: lb.example.net}]}}}", want: "a.test CNAME lb.example.net."},
	})
}

func TestOtherProjectsKindsCostNothingUnlessAskedFor(t *testing.T) {
	sources, err := source.Select(nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, kind := range source.KindsFor(sources, source.Options{}, nil) {
		if kind.OffByDefault() {
			t.Errorf("%s would be looked for", kind.Name)
		}
	}
}
