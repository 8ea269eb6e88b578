package record

import (
	"cmp"
	"strings"
)

// Kind identifies a Kubernetes kind, and is stored with a record's holder. The kinds of
// Kubernetes, the Gateway API, ExternalDNS and Zonesmith are spelled as in a manifest:
// "Gateway". Any other is followed by its API group, as kubectl accepts it, so that two
// kinds of one name stay apart: "Gateway.networking.istio.io".
type Kind string

// Unqualified returns the kind as a manifest spells it, without its API group.
func (k Kind) Unqualified() string {
	name, _, _ := strings.Cut(string(k), ".")
	return name
}

// markerWords has the kinds that a marker does not call by their own spelling. The words
// are ExternalDNS's where it has the source. They are stored in zones, and can never change.
var markerWords = map[Kind]string{
	"DNSEndpoint": "crd",
	"DNSName":     "dnsname",
	// To ExternalDNS a plain "gateway" is Istio's.
	"Gateway":   "gateway.gateway.networking.k8s.io",
	"GRPCRoute": "grpcroute",
	"HTTPRoute": "httproute",
	"Ingress":   "ingress",
	"Node":      "node",
	"Pod":       "pod",
	"Service":   "service",
	"TCPRoute":  "tcproute",
	"TLSRoute":  "tlsroute",
	"UDPRoute":  "udproute",

	"Gateway.networking.istio.io":         "gateway",
	"VirtualService.networking.istio.io":  "virtualservice",
	"IngressRoute.traefik.io":             "ingressroute",
	"IngressRouteTCP.traefik.io":          "ingressroutetcp",
	"IngressRouteUDP.traefik.io":          "ingressrouteudp",
	"HTTPProxy.projectcontour.io":         "HTTPProxy",
	"Route.route.openshift.io":            "route",
	"TCPIngress.configuration.konghq.com": "tcpingress",
	"VirtualServer.cis.f5.com":            "f5-virtualserver",
	"TransportServer.cis.f5.com":          "f5-transportserver",
	"Host.getambassador.io":               "host",
	"RouteGroup.zalando.org":              "routegroup",
}

// MarkerWord returns the kind's word in the resource label of a marker.
func (k Kind) MarkerWord() string { return cmp.Or(markerWords[k], string(k)) }

// KindOfMarkerWord is the inverse of [Kind.MarkerWord]. It returns "" for a word that no kind has.
func KindOfMarkerWord(word string) Kind {
	for kind, known := range markerWords {
		if known == word {
			return kind
		}
	}
	if markerWords[Kind(word)] != "" {
		// A marker that says "Service" must not pass for one that says "service".
		return ""
	}
	return Kind(word)
}

// ClusterScoped reports whether the objects of a source's kind have no namespace.
func (k Kind) ClusterScoped() bool {
	k = Kind(strings.TrimPrefix(string(k), adopterPrefix))
	return k == "Node" || k == "Namespace" || k == "DNSSource"
}

// MayLackNamespace also counts the kinds that a DNSSource can name, whose scope only the cluster knows.
func (k Kind) MayLackNamespace() bool { return k.ClusterScoped() || k.Unqualified() != string(k) }
