package faults

import (
	"context"
	"fmt"
	"net/netip"
	"strings"
	"sync/atomic"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zonesmith/zonesmith/internal/testkit/sandbox"
)

const (
	domain  = "example.com"
	ownerID = "faults"
)

// The zones' brakes let all but a whole zone go, so that they hide no wrong deletion.
const (
	bindZone = `
apiVersion: zonesmith.dev/v1alpha1
kind: DNSZone
metadata: {name: bind}
spec:
  domain: example.com
  allow: [{namespaces: [default], namespaceSelector: {matchLabels: {tier: tenant}}}]
  deletionBrake: {percent: 100}
  backend:
    rfc2136:
      servers: ["%s"]
      tsig: {keyName: zonesmith, algorithm: hmac-sha256, secretRef: {name: tsig, key: secret}}`
	builtinZone = `
apiVersion: zonesmith.dev/v1alpha1
kind: DNSZone
metadata: {name: builtin}
spec:
  domain: example.com
  view: builtin
  allow: [{namespaces: [default], namespaceSelector: {matchLabels: {tier: tenant}}}]
  deletionBrake: {percent: 100}`
	secret    = `{apiVersion: v1, kind: Secret, metadata: {name: tsig, namespace: zonesmith-system}, stringData: {secret: "%s"}}`
	namespace = `{apiVersion: v1, kind: Namespace, metadata: {name: %s, labels: {tier: tenant}}}`

	// account takes the API groups that Zonesmith may use.
	account = `
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: zonesmith}
rules: [{apiGroups: [%s], resources: ["*"], verbs: ["*"]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: zonesmith}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: zonesmith}
subjects: [{kind: User, name: zonesmith}]`
	allGroups     = `"*"`
	allButIngress = `"", zonesmith.dev, apiextensions.k8s.io, coordination.k8s.io, discovery.k8s.io, events.k8s.io`
)

var (
	serviceKind = schema.GroupVersionKind{Version: "v1", Kind: "Service"}
	ingressKind = schema.GroupVersionKind{Group: "networking.k8s.io", Version: "v1", Kind: "Ingress"}
	dnsNameKind = schema.GroupVersionKind{Group: "zonesmith.dev", Version: "v1alpha1", Kind: "DNSName"}
	zoneKind    = schema.GroupVersionKind{Group: "zonesmith.dev", Version: "v1alpha1", Kind: "DNSZone"}
)

// claimant is an object that asks for one name.
type claimant struct {
	kind              schema.GroupVersionKind
	namespace, object string
	// name is relative to the domain.
	name string
}

func service(namespace, name string) claimant { return claimant{serviceKind, namespace, name, name} }
func ingress(name string) claimant            { return claimant{ingressKind, "shop", name, name} }
func dnsName(name string) claimant            { return claimant{dnsNameKind, "shop", name, name} }

// String is how a marker names it.
func (c claimant) String() string {
	return strings.ToLower(c.kind.Kind) + "/" + c.namespace + "/" + c.object
}

func (c claimant) reference() *unstructured.Unstructured {
	return reference(c.kind, c.namespace, c.object)
}

func reference(kind schema.GroupVersionKind, namespace, name string) *unstructured.Unstructured {
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(kind)
	object.SetNamespace(namespace)
	object.SetName(name)
	return object
}

// set makes the object ask for an address, or deletes it. It can be repeated.
func (c claimant) set(ctx context.Context, cluster *sandbox.Cluster, address string) error {
	if address == absent {
		return client.IgnoreNotFound(cluster.Client.Delete(ctx, c.reference()))
	}
	host := c.name + "." + domain
	var annotations, spec string
	switch c.kind {
	case serviceKind:
		if err := setAddress(ctx, cluster, c.namespace, c.object, address); client.IgnoreNotFound(err) != nil || err == nil {
			return err
		}
		annotations, spec = "zonesmith.dev/hostname: "+host, "type: LoadBalancer, ports: [{port: 80}]"
	case ingressKind:
		annotations, spec = "zonesmith.dev/target: "+address, "rules: [{host: "+host+"}]"
	default:
		spec = "hostnames: [" + host + "], records: [{type: A, values: [" + address + "]}]"
	}
	err := cluster.Apply(ctx, fmt.Appendf(nil, "apiVersion: %s\nkind: %s\nmetadata: {namespace: %s, name: %s, annotations: {%s}}\nspec: {%s}",
		c.kind.GroupVersion(), c.kind.Kind, c.namespace, c.object, annotations, spec))
	if err == nil && c.kind == serviceKind {
		err = setAddress(ctx, cluster, c.namespace, c.object, address)
	}
	return err
}

// setAddress does a load balancer's work.
func setAddress(ctx context.Context, cluster *sandbox.Cluster, namespace, name, address string) error {
	patch := fmt.Appendf(nil, `{"status": {"loadBalancer": {"ingress": [{"ip": %q}]}}}`, address)
	return cluster.Client.Status().Patch(ctx,
		&corev1.Service{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}}, client.RawPatch(types.MergePatchType, patch))
}

// addresses hands out each address once.
type addresses struct{ used atomic.Uint32 }

func (a *addresses) next() string {
	n := a.used.Add(1)
	return netip.AddrFrom4([4]byte{10, byte(n >> 16), byte(n >> 8), byte(n)}).String()
}

// foreignRecords are someone else's. They make a transfer take several messages.
func foreignRecords() (zoneFile string, dump []string) {
	records := [][2]string{{"legacy", "A 192.0.2.99"}}
	for i := range 160 {
		records = append(records, [2]string{fmt.Sprint("notes-", i), fmt.Sprintf(`TXT "%0250d"`, i)})
	}
	for _, r := range records {
		zoneFile += r[0] + " " + r[1] + "\n"
		dump = append(dump, r[0]+"."+domain+" 300 "+r[1])
	}
	return zoneFile, dump
}
