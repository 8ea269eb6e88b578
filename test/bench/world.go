package main

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/testkit/sandbox"
	"github.com/zonesmith/zonesmith/test/rig"
)

const (
	domain = "example.com"
	// Both programs read these keys.
	hostnameKey = "external-dns.alpha.kubernetes.io/hostname"
	targetKey   = "external-dns.alpha.kubernetes.io/target"
	ttlKey      = "external-dns.alpha.kubernetes.io/ttl"

	namespaces      = 10
	namesPerIngress = 10
	// writers is how many requests are out at once when many objects are written.
	writers = 8
)

type kind string

const (
	services       kind = "Services"
	ingresses      kind = "Ingresses"
	zonedIngresses kind = "Ingresses, each in a zone of its own"
)

// world is a cluster and the objects in it.
type world struct {
	cluster *sandbox.Cluster
	client  kubernetes.Interface
	kind    kind
	objects []*object
	// changes counts the objects that next has handed out.
	changes atomic.Int64
}

// object is a Service or an Ingress, and what it asks for.
type object struct {
	namespace, name string
	// domain is that of the zone which has its names.
	domain string
	// hosts are an Ingress's rules.
	hosts []string

	// mu is held from a change until its answer.
	mu      sync.Mutex
	renames int
	address netip.Addr
}

// hostname is the one in the annotation.
func (o *object) hostname() string { return fmt.Sprintf("%s-v%d.%s", o.name, o.renames, o.domain) }

func (o *object) names() []string { return append([]string{o.hostname()}, o.hosts...) }

// The sandbox's client goes by this scheme.
func init() { utilruntime.Must(v1alpha1.AddToScheme(scheme.Scheme)) }

func newWorld(ctx context.Context, zonesmith rig.Binary, k kind, size int) (*world, error) {
	cluster, err := sandbox.Start(ctx, sandbox.Options{})
	if err != nil {
		return nil, err
	}
	config := rest.CopyConfig(cluster.Config)
	config.ContentType = runtime.ContentTypeProtobuf
	w := &world{cluster: cluster, kind: k}
	if w.client, err = kubernetes.NewForConfig(config); err == nil {
		err = zonesmith.Install(ctx, cluster)
	}
	for i := 0; i < namespaces && err == nil; i++ {
		namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint("team-", i)}}
		_, err = w.client.CoreV1().Namespaces().Create(ctx, namespace, metav1.CreateOptions{})
	}
	if err == nil {
		err = w.grow(ctx, size)
	}
	if err != nil {
		return nil, errors.Join(err, cluster.Stop())
	}
	return w, nil
}

// grow adds objects until there are so many.
func (w *world) grow(ctx context.Context, size int) error {
	first := len(w.objects)
	for i := first; i < size; i++ {
		o := &object{
			namespace: fmt.Sprint("team-", i%namespaces),
			name:      fmt.Sprintf("app-%05d", i),
			address:   netip.AddrFrom4([4]byte{10, byte(i >> 7), byte(i & 127), 1}),
			domain:    domain,
		}
		if w.kind == zonedIngresses {
			o.domain = o.name + "." + domain
		}
		for host := 1; w.kind != services && host < namesPerIngress; host++ {
			o.hosts = append(o.hosts, fmt.Sprintf("%s-%d.%s", o.name, host, o.domain))
		}
		w.objects = append(w.objects, o)
	}
	return each(ctx, w.objects[first:], w.create)
}

func each(ctx context.Context, objects []*object, do func(context.Context, *object) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(writers)
	for _, o := range objects {
		group.Go(func() error { return do(ctx, o) })
	}
	return group.Wait()
}

func (w *world) create(ctx context.Context, o *object) error {
	meta := metav1.ObjectMeta{
		Name:        o.name,
		Labels:      map[string]string{"app.kubernetes.io/name": o.name},
		Annotations: map[string]string{hostnameKey: o.hostname(), targetKey: o.address.String()},
	}
	if w.kind != services {
		ingress := &networkingv1.Ingress{ObjectMeta: meta}
		for _, host := range o.hosts {
			ingress.Spec.Rules = append(ingress.Spec.Rules, networkingv1.IngressRule{Host: host})
		}
		_, err := w.client.NetworkingV1().Ingresses(o.namespace).Create(ctx, ingress, metav1.CreateOptions{})
		return err
	}

	// Any other type takes a cluster IP, for which the API server walks all that are taken:
	// making 10,000 would last longer than the rest of a run.
	_, err := w.client.CoreV1().Services(o.namespace).Create(ctx, &corev1.Service{ObjectMeta: meta, Spec: corev1.ServiceSpec{
		Type:         corev1.ServiceTypeExternalName,
		ExternalName: o.name + ".example.net",
		Ports:        []corev1.ServicePort{{Name: "https", Port: 443}},
	}}, metav1.CreateOptions{})
	return err
}

func (w *world) names() int { return len(w.objects) * len(w.objects[0].names()) }

// next returns the objects in turn.
func (w *world) next() *object { return w.objects[int(w.changes.Add(1))%len(w.objects)] }

// rename is the change that is timed: one patch that gives an object another hostname.
func (w *world) rename(ctx context.Context, o *object) (*corev1.Service, error) {
	o.renames++
	return w.annotate(ctx, o, hostnameKey, o.hostname())
}

func (w *world) readdress(ctx context.Context, o *object) error {
	o.address = o.address.Next()
	_, err := w.annotate(ctx, o, targetKey, o.address.String())
	return err
}

// annotate returns the Service as written, or nil for an Ingress.
func (w *world) annotate(ctx context.Context, o *object, key, value string) (*corev1.Service, error) {
	patch := fmt.Appendf(nil, `{"metadata":{"annotations":{%q:%q}}}`, key, value)
	if w.kind != services {
		_, err := w.client.NetworkingV1().Ingresses(o.namespace).Patch(ctx, o.name, types.MergePatchType, patch, metav1.PatchOptions{})
		return nil, err
	}
	return w.client.CoreV1().Services(o.namespace).Patch(ctx, o.name, types.MergePatchType, patch, metav1.PatchOptions{})
}

// collectGarbage has the API server collect its garbage. That takes both cores of a small machine for up to
// a second, and comes about once a minute. So the garbage of earlier turns would decide, by chance, whose
// p99 is ten times the others'. A turn still pays for the collections that its own requests bring on.
func (w *world) collectGarbage(ctx context.Context) error {
	if _, err := w.client.CoreV1().RESTClient().Get().AbsPath("/debug/pprof/heap").Param("gc", "1").DoRaw(ctx); err != nil {
		return fmt.Errorf("have the API server collect its garbage: %w", err)
	}
	return nil
}

var writeCounter = regexp.MustCompile(`^apiserver_request_total(\{.*verb="(?:POST|PUT|PATCH|APPLY|DELETE|DELETECOLLECTION)".*\}) (\S+)`)

// writes returns the API server's own count of requests to write, leases aside. It
// includes those that were refused or changed nothing.
func (w *world) writes(ctx context.Context) (total int, err error) {
	metrics, err := w.client.CoreV1().RESTClient().Get().AbsPath("/metrics").DoRaw(ctx)
	if err != nil {
		return 0, err
	}
	for line := range strings.Lines(string(metrics)) {
		if match := writeCounter.FindStringSubmatch(line); match != nil && !strings.Contains(match[1], `resource="leases"`) {
			n, err := strconv.ParseFloat(match[2], 64)
			if err != nil {
				return 0, err
			}
			total += int(n)
		}
	}
	if total == 0 {
		return 0, errors.New("the API server's metrics count no writes at all")
	}
	return total, nil
}
