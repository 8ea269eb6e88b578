package expose_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zonesmith/zonesmith/expose"
)

const (
	clusterIP    = `spec: {}`
	headless     = `spec: {clusterIP: None}`
	nodePort     = `spec: {type: NodePort}`
	loadBalancer = `spec: {type: LoadBalancer}`
	externalName = `spec: {type: ExternalName, externalName: db.example.net}`
)

// values lists what each field of a LoadBalancer Service can change to.
var values = []struct {
	field   string
	choices []string
}{
	{"annotations", []string{`metadata: {annotations: {a: "1", b: "2"}}`, `metadata: {annotations: {a: "3", b: ""}}`, `metadata: {annotations: {a: "3"}}`}},
	{"labels", []string{`metadata: {labels: {a: "1", b: "2"}}`, `metadata: {labels: {a: "3", b: ""}}`, `metadata: {labels: {a: "3"}}`}},
	{"selector", []string{`spec: {selector: {a: "1", b: "2"}}`, `spec: {selector: {a: "3"}}`, `spec: {selector: {}}`}},
	{"ports", []string{
		`spec: {ports: [{name: dns, port: 53, protocol: UDP}, {name: tcp, port: 53}, {name: sctp, port: 53, protocol: SCTP}]}`,
		`spec: {ports: [{name: tcp, port: 53, targetPort: dns}, {name: web, port: 80, targetPort: 8080, appProtocol: http}]}`,
		`spec: {ports: [{name: tcp, port: 80}, {name: web, port: 53}]}`,
		`spec: {ports: [{port: 80}]}`,
		`spec: {ports: [{port: 443}]}`,
	}},
	{"externalIPs", []string{`spec: {externalIPs: [192.0.2.1, 192.0.2.2]}`, `spec: {externalIPs: [192.0.2.2]}`}},
	{"sessionAffinity", []string{`spec: {sessionAffinity: ClientIP, sessionAffinityConfig: {clientIP: {timeoutSeconds: 60}}}`, `spec: {sessionAffinity: ClientIP}`}},
	{"loadBalancerIP", []string{`spec: {loadBalancerIP: 192.0.2.1}`, `spec: {loadBalancerIP: 192.0.2.2}`}},
	{"loadBalancerSourceRanges", []string{`spec: {loadBalancerSourceRanges: [10.0.0.0/8, "2001:db8::/32"]}`, `spec: {loadBalancerSourceRanges: [10.0.0.0/8]}`}},
	{"externalTrafficPolicy", []string{`spec: {externalTrafficPolicy: Cluster}`, `spec: {externalTrafficPolicy: Local}`}},
	{"internalTrafficPolicy", []string{`spec: {internalTrafficPolicy: Cluster}`, `spec: {internalTrafficPolicy: Local}`}},
	{"publishNotReadyAddresses", []string{`spec: {publishNotReadyAddresses: true}`}},
	{"allocateLoadBalancerNodePorts", []string{`spec: {allocateLoadBalancerNodePorts: true}`, `spec: {allocateLoadBalancerNodePorts: false}`}},
	{"trafficDistribution", []string{`spec: {trafficDistribution: PreferSameZone}`, `spec: {trafficDistribution: PreferSameNode}`}},
	{"ipFamilies", []string{
		`spec: {ipFamilyPolicy: RequireDualStack, ipFamilies: [IPv4, IPv6]}`,
		`spec: {ipFamilyPolicy: RequireDualStack, ipFamilies: [IPv4]}`,
		`spec: {ipFamilies: [IPv4]}`,
		`spec: {ipFamilyPolicy: PreferDualStack}`,
	}},
}

func TestEveryFieldIsSetChangedAndUnset(t *testing.T) {
	for _, v := range values {
		t.Run(v.field, func(t *testing.T) {
			o := newOperator(t)
			first := o.sync(loadBalancer)
			for _, choice := range append(slices.Clone(v.choices), "") {
				svc := o.sync(loadBalancer, choice)
				o.expectFresh(loadBalancer, choice)
				expectEqual(t, "UID", first.UID, svc.UID)
				expectEqual(t, "cluster IP", first.Spec.ClusterIP, svc.Spec.ClusterIP)
			}
		})
	}
}

func TestEveryChangeOfType(t *testing.T) {
	kinds := []string{
		clusterIP,
		headless,
		`spec: {clusterIP: None, selector: {}}`,
		`spec: {type: NodePort, externalTrafficPolicy: Local}`,
		`{metadata: {annotations: {service.beta.kubernetes.io/load-balancer-source-ranges: 10.0.0.0/8}},
          spec: {type: LoadBalancer, externalTrafficPolicy: Local, loadBalancerClass: example.com/a, loadBalancerSourceRanges: [10.0.0.0/8]}}`,
		externalName,
	}
	for _, from := range kinds {
		for _, to := range kinds {
			o := newOperator(t)
			// Only to gain or lose an address takes a new Service.
			o.Recreate = strings.Contains(from, "None") != strings.Contains(to, "None") && from != externalName && to != externalName
			before, after := o.sync(from), o.sync(to)
			o.expectFresh(to)
			expectEqual(t, "recreated from "+from+" to "+to, o.Recreate, before.UID != after.UID)
		}
	}
}

func TestFieldsOfAnotherTypeAreLeftOut(t *testing.T) {
	const rest = `spec: {loadBalancerSourceRanges: [" 10.0.0.0/8 "], externalTrafficPolicy: Local, ports: [{name: web, port: 80, nodePort: 1025}]}`
	o := newOperator(t)
	expectEqual(t, "ranges", []string{"10.0.0.0/8"}, o.sync(loadBalancer, rest).Spec.LoadBalancerSourceRanges)
	result, err := o.try(rest)
	o.must(err)
	o.expectFresh(clusterIP)
	expectEqual(t, "ignored", []string{"spec.loadBalancerSourceRanges", "spec.externalTrafficPolicy", "spec.ports[0].nodePort"}, result.Ignored)
}

func TestNodePortsSurvive(t *testing.T) {
	o := newOperator(t)
	first := o.sync(nodePort).Spec.Ports[0].NodePort
	for _, step := range []string{
		`spec: {type: NodePort, ports: [{name: renamed, port: 80}]}`,
		`spec: {type: NodePort, ports: [{name: renamed, port: 81}]}`,
		`spec: {type: LoadBalancer, ports: [{port: 81}]}`,
		`spec: {type: LoadBalancer, ports: [{name: a, port: 81}, {name: b, port: 82}]}`,
		`spec: {type: LoadBalancer, allocateLoadBalancerNodePorts: false, ports: [{name: b, port: 81}]}`,
		`spec: {type: NodePort, ports: [{name: c, port: 81}]}`,
	} {
		expectEqual(t, step, first, o.sync(step).Spec.Ports[0].NodePort)
	}
	expectEqual(t, "a chosen one", 1026, o.sync(`spec: {type: NodePort, ports: [{name: c, port: 81, nodePort: 1026}]}`).Spec.Ports[0].NodePort)
}

func TestImmutableFieldsAreNamedAndTheRestIsApplied(t *testing.T) {
	const marked = `metadata: {annotations: {a: b}}`
	for _, c := range []struct{ from, to, fields string }{
		{loadBalancer, `spec: {type: LoadBalancer, loadBalancerClass: example.com/a}`, "spec.loadBalancerClass"},
		{`spec: {type: LoadBalancer, loadBalancerClass: example.com/a}`, `spec: {type: LoadBalancer, loadBalancerClass: example.com/b}`, "spec.loadBalancerClass"},
		{`spec: {type: LoadBalancer, loadBalancerClass: example.com/a}`, loadBalancer, "spec.loadBalancerClass"},
		{clusterIP, headless, "spec.clusterIP"},
		{headless, clusterIP, "spec.clusterIP"},
		{headless, `spec: {type: LoadBalancer, loadBalancerSourceRanges: [10.0.0.0/8]}`, "spec.clusterIP spec.type"},
		{`spec: {clusterIP: 10.96.0.10}`, `spec: {clusterIP: 10.96.0.11}`, "spec.clusterIP"},
		{clusterIP, `spec: {ipFamilies: [IPv6]}`, "spec.ipFamilies"},
		{
			`spec: {ipFamilyPolicy: RequireDualStack, clusterIP: 10.96.0.12, clusterIPs: [10.96.0.12, "fd00:10:96::12"]}`,
			`spec: {ipFamilyPolicy: RequireDualStack, clusterIP: 10.96.0.12, clusterIPs: [10.96.0.12, "fd00:10:96::13"]}`,
			"spec.clusterIPs",
		},
		{
			`spec: {type: LoadBalancer, externalTrafficPolicy: Local, healthCheckNodePort: 1027, ports: [{port: 80, nodePort: 1029}]}`,
			`spec: {type: LoadBalancer, externalTrafficPolicy: Local, healthCheckNodePort: 1028, ports: [{port: 80, nodePort: 1029}]}`,
			"spec.healthCheckNodePort",
		},
	} {
		t.Run(c.fields, func(t *testing.T) {
			o := newOperator(t)
			before := o.sync(c.from)
			for _, o.client = range []client.Client{cluster.Client, allowing(0)} {
				_, err := o.try(c.to, marked)
				immutable, ok := errors.AsType[*expose.ImmutableError](err)
				if !ok {
					t.Fatalf("got %v, want an ImmutableError", err)
				}
				expectEqual(t, "fields", strings.Fields(c.fields), immutable.Fields)
			}
			expectEqual(t, "annotation", "b", o.get().Annotations["a"])

			o.client = cluster.Client
			back := o.sync(c.from)
			expectEqual(t, "the spec after going back", before.Spec, back.Spec)
			expectEqual(t, "UID", before.UID, back.UID)

			o.Recreate = true
			if o.sync(c.to).UID == before.UID {
				t.Error("the Service was not recreated")
			}
		})
	}
}

func TestBadInputIsNamedAndLosesNothing(t *testing.T) {
	for bad, field := range map[string]string{
		`spec: {type: LoadBalancer, loadBalancerSourceRanges: [10.0.0.0/8, 10.0.0.1]}`:       "spec.loadBalancerSourceRanges[1]",
		`spec: {type: LoadBalancer, loadBalancerSourceRanges: [" "]}`:                        "spec.loadBalancerSourceRanges[0]",
		`spec: {type: NodePort, clusterIP: None}`:                                            "spec.clusterIP",
		`spec: {ports: [{name: a, port: 80}, {name: b, port: 80}]}`:                          "spec.ports[1].port",
		`spec: {ports: [{port: 70000}]}`:                                                     "spec.ports[0].port",
		`spec: {type: LoadBalancer, loadBalancerClass: "not a class"}`:                       "spec.loadBalancerClass",
		`spec: {type: LoadBalancer, clusterIP: 192.0.2.1}`:                                   "spec.clusterIPs",
		`{metadata: {labels: {a: "not a label"}}, spec: {type: ClusterIP, clusterIP: None}}`: "metadata.labels",
	} {
		o := newOperator(t)
		o.Recreate = true
		before := o.sync(loadBalancer)
		if _, err := o.try(bad); !apierrors.IsInvalid(err) || !strings.Contains(err.Error(), field) {
			t.Errorf("%s: got %v, want %s to be invalid", bad, err, field)
		}
		expectEqual(t, bad, before, o.get())
	}
}

// Any series of edits, with the operator stopped between any two writes, ends
// where a fresh creation does.
func TestSeriesOfEdits(t *testing.T) {
	kinds := []string{clusterIP, headless, nodePort, loadBalancer, `spec: {type: LoadBalancer, loadBalancerClass: example.com/a}`, externalName}
	for seed := range uint64(8) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			o := newOperator(t).owned()
			o.Recreate = true
			layers := make([]string, len(values)+1)
			for range 20 {
				for i, v := range values {
					if random.IntN(4) == 0 {
						layers[i] = append([]string{""}, v.choices...)[random.IntN(len(v.choices)+1)]
					}
				}
				if random.IntN(2) == 0 {
					layers[len(values)] = kinds[random.IntN(len(kinds))]
				}
				t.Logf("%q", layers)
				o.client = allowing(random.IntN(6))
				if _, err := o.try(layers...); !errors.Is(err, errStopped) {
					o.must(err)
				} else if random.IntN(2) == 0 {
					continue // The input changes again before the operator is back.
				}
				o.client = cluster.Client
				edited := o.sync(layers...)
				expectEqual(t, "-fresh +edited", masked(newOperator(t).sync(layers...)), masked(edited))
			}
		})
	}
}
