package source

import (
	"fmt"
	"slices"
	"strings"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
)

// A preset is a DNSSource that comes with Zonesmith, and that a word of --sources turns on.

const (
	balancerTargets = `object.?status.?loadBalancer.?ingress.orValue([]).map(i, [i.?ip, i.?hostname])`
	traefikNames    = `object.?spec.?routes.orValue([]).map(r, traefikHosts(r.?match.orValue('')))`
	// F5's controller serves nothing until it has put an address in the status.
	f5Targets = `object.?status.?vsAddress.orValue('').lowerAscii() in ['', 'none'] ? '' :
		object.?spec.?virtualServerAddress.orValue('') != '' ? object.spec.virtualServerAddress : object.status.vsAddress`
)

var presets = slices.Concat(
	traefikPresets("traefik-proxy", "traefik.io"),
	traefikPresets("traefik-legacy", "traefik.containo.us"),
	[]Kind{
		preset("contour-httpproxy", "projectcontour.io", "v1", "HTTPProxy", "httpproxies",
			fixed(v1alpha1.DNSSourceSpec{Names: `object.?spec.?virtualhost.?fqdn`, Targets: balancerTargets})),
		preset("openshift-route", "route.openshift.io", "v1", "Route", "routes", openShiftRoute),
		preset("kong-tcpingress", "configuration.konghq.com", "v1beta1", "TCPIngress", "tcpingresses",
			fixed(v1alpha1.DNSSourceSpec{Names: `object.?spec.?rules.orValue([]).map(r, r.?host)`, Targets: balancerTargets})),
		preset("f5-virtualserver", "cis.f5.com", "v1", "VirtualServer", "virtualservers",
			fixed(v1alpha1.DNSSourceSpec{Names: `[object.?spec.?host, object.?spec.?hostAliases]`, Targets: f5Targets})),
		preset("f5-transportserver", "cis.f5.com", "v1", "TransportServer", "transportservers",
			fixed(v1alpha1.DNSSourceSpec{Names: `object.?spec.?host`, Targets: f5Targets})),
		preset("ambassador-host", "getambassador.io", "v3alpha1", "Host", "hosts", ambassadorHost),
		preset("skipper-routegroup", "zalando.org", "v1", "RouteGroup", "routegroups", fixed(v1alpha1.DNSSourceSpec{
			Names:   `object.?spec.?hosts`,
			Targets: `object.?status.?loadBalancer.?routegroup.or(object.?status.?loadBalancer.?routeGroup).orValue([]).map(i, [i.?ip, i.?hostname])`,
		})),
	},
)

func preset(word, group, version, kind, resource string, spec func(Options) v1alpha1.DNSSourceSpec) Kind {
	return expressionKind(Kind{
		Name: qualified(group, kind), Group: group, Resource: resource, Versions: []string{version},
		Flag: word, ExternalDNSFlag: word, preset: spec,
	})
}

func fixed(spec v1alpha1.DNSSourceSpec) func(Options) v1alpha1.DNSSourceSpec {
	return func(Options) v1alpha1.DNSSourceSpec { return spec }
}

func traefikPresets(word, group string) (kinds []Kind) {
	for _, name := range []string{"IngressRoute", "IngressRouteTCP", "IngressRouteUDP"} {
		k := preset(word, group, "v1alpha1", name, strings.ToLower(name)+"s", traefikRoute)
		k.ExternalDNSFlag = "traefik-proxy"
		k.noTargetReason = "Traefik's routes have none of their own; an admin can name Traefik's Service with --traefik-service, or use the annotation " + v1alpha1.AnnotationTarget
		kinds = append(kinds, k)
	}
	return kinds
}

func traefikRoute(o Options) v1alpha1.DNSSourceSpec {
	spec := v1alpha1.DNSSourceSpec{Names: traefikNames}
	if o.TraefikService.Name != "" {
		spec.TargetsFrom = &v1alpha1.TargetsFrom{Service: &o.TraefikService}
	}
	return spec
}

// openShiftRoute goes by the first router that has admitted the Route. Until any router has
// answered, the host in the spec waits for an address.
func openShiftRoute(o Options) v1alpha1.DNSSourceSpec {
	admitted := fmt.Sprintf(`object.?status.?ingress.orValue([]).filter(i, i.?routerCanonicalHostname.orValue('') != '' &&
		%+q in ['', i.?routerName.orValue('')] && i.?conditions.orValue([]).exists(c, c.type == 'Admitted' && c.status == 'True'))`, o.OpenShiftRouter)
	return v1alpha1.DNSSourceSpec{
		Names:   `size(object.?status.?ingress.orValue([])) == 0 ? object.?spec.?host : ` + admitted + `[?0].?host`,
		Targets: admitted + `[?0].?routerCanonicalHostname`,
	}
}

// ambassadorHost reads the Service from an annotation, as NAMESPACE/NAME, NAME.NAMESPACE, or a NAME in "default".
func ambassadorHost(Options) v1alpha1.DNSSourceSpec {
	const annotation = `object.metadata.?annotations[?'external-dns.ambassador-service']`
	return v1alpha1.DNSSourceSpec{
		When:  annotation + `.hasValue()`,
		Names: `object.?spec.?hostname.orValue('*') == '*' ? '' : object.spec.hostname`,
		TargetsFrom: &v1alpha1.TargetsFrom{ServiceExpression: `cel.bind(s, ` + annotation + `.value(),
			s.contains('/') ? s : s.contains('.') ? s.split('.')[1] + '/' + s.split('.')[0] : 'default/' + s)`},
	}
}
