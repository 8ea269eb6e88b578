package main

import (
	"context"
	"fmt"
	"net/netip"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zonesmith/zonesmith/test/rig"
)

const (
	noisyNamespace = "noisy"
	// endpointsPerSlice is the default of Kubernetes' EndpointSlice controller.
	endpointsPerSlice = 100
	// outcomeLimit is how long a shape may take to be published, once the timing is over.
	outcomeLimit = 2 * time.Minute
)

// restrictedZone is the zone of the turn, with ranges for a shape to fall outside of.
const restrictedZone = `
apiVersion: zonesmith.dev/v1alpha1
kind: DNSZone
metadata: {name: bench}
spec:
  domain: ` + domain + `
  allow: [{namespaceSelector: {}, targetCIDRs: [10.0.0.0/8]}]
`

// laxCRD stores any value, as older API servers do with numbers beyond a field's format.
const laxCRD = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: %[2]s.gateway.networking.k8s.io
  annotations: {api-approved.kubernetes.io: "unapproved, for a benchmark"}
spec:
  group: gateway.networking.k8s.io
  scope: Namespaced
  names: {kind: %[1]s, plural: %[2]s}
  versions:
  - name: v1
    served: true
    storage: true
    subresources: {status: {}}
    schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
`

const noisyTenant = `
{apiVersion: v1, kind: Namespace, metadata: {name: ` + noisyNamespace + `}}
---
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: edge, namespace: ` + noisyNamespace + `}
spec: {gatewayClassName: edge, listeners: [{name: web, port: 80, protocol: HTTP}]}
status: {addresses: [{value: 10.200.0.0}]}
`

// shape is a set of objects that is costly to handle, or cannot be published as it is.
type shape struct {
	name string
	// edited returns a version of the object that keeps changing. The others are written once.
	edited    func(version int) string
	others    []string
	hasStatus bool
	// awaitOutcome returns once Zonesmith has published the shape, or refused it.
	awaitOutcome func(context.Context, *turn) error
}

// shapes divides the sizes of the large ones by divisor.
func shapes(divisor int) []shape {
	return []shape{
		headlessService("pool", 101),
		routeWithHugeNumber(),
		ingressesOnOneHost(2000 / divisor),
		refusedService(1000/divisor, 3000/divisor),
		headlessService("fleet", 5000/divisor),
	}
}

// noisyAddress returns the ith address of those that the noisy tenant may use.
func noisyAddress(i int) netip.Addr { return netip.AddrFrom4([4]byte{10, 200, byte(i >> 8), byte(i)}) }

// list joins n items with commas.
func list(n int, item func(i int) string) string {
	items := make([]string, n)
	for i := range items {
		items[i] = item(i)
	}
	return strings.Join(items, ",")
}

// headlessService gives each endpoint a name of its own. The first endpoint's address changes.
func headlessService(name string, endpoints int) shape {
	slice := func(first, version int) string {
		items := list(min(endpointsPerSlice, endpoints-first), func(i int) string {
			address := noisyAddress(first + i)
			if first+i == 0 {
				address = noisyAddress(endpoints + version)
			}
			return fmt.Sprintf("{hostname: pod-%d, addresses: [%s]}", first+i, address)
		})
		return fmt.Sprintf(`{apiVersion: discovery.k8s.io/v1, kind: EndpointSlice, addressType: IPv4, endpoints: [%s],
  metadata: {name: %s-%d, namespace: %s, labels: {kubernetes.io/service-name: %[2]s}}}`, items, name, first, noisyNamespace)
	}
	s := shape{
		name:         fmt.Sprintf("a headless Service of %s endpoints", count(endpoints)),
		edited:       func(version int) string { return slice(0, version) },
		awaitOutcome: awaitAnswer(fmt.Sprintf("pod-%d.%s.%s", endpoints-1, name, domain), noisyAddress(endpoints-1)),
	}
	for first := endpointsPerSlice; first < endpoints; first += endpointsPerSlice {
		s.others = append(s.others, slice(first, 0))
	}
	// The Service comes last, so that all its names are asked for at once.
	s.others = append(s.others, fmt.Sprintf(`{apiVersion: v1, kind: Service, spec: {clusterIP: None},
  metadata: {name: %s, namespace: %s, annotations: {%s: %[1]s.%[4]s}}}`, name, noisyNamespace, hostnameKey, domain))
	return s
}

func routeWithHugeNumber() shape {
	const host = "cors." + domain
	return shape{
		name: "an HTTPRoute with a maxAge beyond 32 bits",
		edited: func(version int) string {
			return fmt.Sprintf(`{apiVersion: gateway.networking.k8s.io/v1, kind: HTTPRoute, metadata: {name: cors, namespace: %s},
  spec: {hostnames: [%s], parentRefs: [{name: edge}], rules: [{filters: [{type: CORS, cors: {maxAge: %d}}]}]},
  status: {parents: [{parentRef: {name: edge}, controllerName: example.net/edge, conditions: [
  {type: Accepted, status: "True", reason: Accepted, message: "", lastTransitionTime: "2020-01-01T00:00:00Z"}]}]}}`,
				noisyNamespace, host, 31_536_000_000+int64(version))
		},
		hasStatus:    true,
		awaitOutcome: awaitAnswer(host, noisyAddress(0)),
	}
}

// ingressesOnOneHost has one address for all. The oldest Ingress's TTL changes.
func ingressesOnOneHost(n int) shape {
	const host = "crowded." + domain
	ingress := func(i, version int) string {
		return fmt.Sprintf(`{apiVersion: networking.k8s.io/v1, kind: Ingress, spec: {rules: [{host: %s}]},
  metadata: {name: path-%d, namespace: %s, annotations: {%s: %s, %s: "%d"}}}`,
			host, i, noisyNamespace, targetKey, noisyAddress(0), ttlKey, 60+version)
	}
	s := shape{
		name:         fmt.Sprintf("%s Ingresses with one host", count(n)),
		edited:       func(version int) string { return ingress(0, version) },
		awaitOutcome: awaitAnswer(host, noisyAddress(0)),
	}
	for i := 1; i < n; i++ {
		s.others = append(s.others, ingress(i, 0))
	}
	return s
}

// refusedService has only its last target outside the zone's ranges, so all must be checked.
func refusedService(names, targets int) shape {
	const name = "refused"
	hostnames := list(names, func(i int) string { return fmt.Sprintf("%s-%d.%s", name, i, domain) })
	return shape{
		name: fmt.Sprintf("a refused Service of %s names and %s targets", count(names), count(targets)),
		edited: func(version int) string {
			admitted := list(targets-1, func(i int) string { return noisyAddress(version + i).String() })
			return fmt.Sprintf(`{apiVersion: v1, kind: Service, spec: {type: ExternalName, externalName: example.net},
  metadata: {name: %s, namespace: %s, annotations: {%s: "%s", %s: "%s,203.0.113.1"}}}`,
				name, noisyNamespace, hostnameKey, hostnames, targetKey, admitted)
		},
		awaitOutcome: func(ctx context.Context, t *turn) error {
			return rig.Eventually(ctx, func() error {
				service, err := t.world.client.CoreV1().Services(noisyNamespace).Get(ctx, name, metav1.GetOptions{})
				if err == nil && !meta.IsStatusConditionFalse(service.Status.Conditions, "Ready") {
					err = fmt.Errorf("the Service is not refused: %v", service.Status.Conditions)
				}
				return err
			})
		},
	}
}

func awaitAnswer(name string, address netip.Addr) func(context.Context, *turn) error {
	return func(ctx context.Context, t *turn) error {
		a, err := newAsker(t.server)
		if err != nil {
			return err
		}
		defer func() { _ = a.Close() }()
		ctx, cancel := context.WithTimeoutCause(ctx, outcomeLimit, fmt.Errorf("%s does not answer with %s", name, address))
		defer cancel()
		_, err = a.poll(ctx, name, address, time.Now())
		return err
	}
}
