package sandbox

import (
	"context"
	"fmt"
	"net/netip"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/client-go/kubernetes"
	corelisters "k8s.io/client-go/listers/core/v1"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/klog/v2"
)

// pretendRange is set aside for documentation (RFC 5737) and is never routed.
var pretendRange = netip.MustParsePrefix("192.0.2.0/24")

// pretendLoadBalancer stands in for a cloud: it writes an address into the
// status of each LoadBalancer Service. Nothing listens at those addresses.
type pretendLoadBalancer struct {
	client   kubernetes.Interface
	services corelisters.ServiceLister
	queue    workqueue.TypedRateLimitingInterface[cache.ObjectName]
	assigned map[cache.ObjectName]netip.Addr
}

// pretendToBalance runs a pretend load balancer until the cluster is stopped.
func (c *Cluster) pretendToBalance() error {
	client, err := kubernetes.NewForConfig(c.Config)
	if err != nil {
		return err
	}
	services := cache.NewSharedIndexInformer(cache.NewListWatchFromClient(client.CoreV1().RESTClient(), "services", "", fields.Everything()), &corev1.Service{}, 0, cache.Indexers{})
	lb, err := newPretendLoadBalancer(client, services)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(context.Background())
	go services.RunWithContext(ctx)
	go lb.run(ctx)
	stop := c.stop
	c.stop = func() error {
		cancel()
		return stop()
	}
	return nil
}

func newPretendLoadBalancer(client kubernetes.Interface, services cache.SharedIndexInformer) (*pretendLoadBalancer, error) {
	lb := &pretendLoadBalancer{
		client:   client,
		services: corelisters.NewServiceLister(services.GetIndexer()),
		queue:    workqueue.NewTypedRateLimitingQueue(workqueue.DefaultTypedControllerRateLimiter[cache.ObjectName]()),
		assigned: map[cache.ObjectName]netip.Addr{},
	}
	enqueue := func(object any) {
		if name, err := cache.DeletionHandlingObjectToName(object); err == nil {
			lb.queue.Add(name)
		}
	}
	_, err := services.AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc:    enqueue,
		UpdateFunc: func(_, object any) { enqueue(object) },
		DeleteFunc: enqueue,
	})
	return lb, err
}

func (lb *pretendLoadBalancer) run(ctx context.Context) {
	context.AfterFunc(ctx, lb.queue.ShutDown)
	for {
		name, shutDown := lb.queue.Get()
		if shutDown {
			return
		}
		if err := lb.sync(ctx, name); err != nil {
			klog.ErrorS(err, "The pretend load balancer will try again", "service", name)
			lb.queue.AddRateLimited(name)
		} else {
			lb.queue.Forget(name)
		}
		lb.queue.Done(name)
	}
}

func (lb *pretendLoadBalancer) sync(ctx context.Context, name cache.ObjectName) error {
	service, err := lb.services.Services(name.Namespace).Get(name.Name)
	if err != nil && !apierrors.IsNotFound(err) {
		return err
	}
	// As with real ones, a Service that names a class is somebody else's.
	if err != nil || service.Spec.Type != corev1.ServiceTypeLoadBalancer || service.Spec.LoadBalancerClass != nil {
		delete(lb.assigned, name)
		return nil
	}
	address, err := lb.assign(name, service.Spec.LoadBalancerIP)
	if err != nil {
		return err
	}
	if ingress := service.Status.LoadBalancer.Ingress; len(ingress) == 1 && ingress[0].IP == address.String() {
		return nil
	}
	service = service.DeepCopy()
	service.Status.LoadBalancer.Ingress = []corev1.LoadBalancerIngress{{IP: address.String()}}
	_, err = lb.client.CoreV1().Services(name.Namespace).UpdateStatus(ctx, service,
		metav1.UpdateOptions{FieldManager: "pretend-load-balancer"})
	return err
}

// assign gives a Service the address it asks for, or else the one it has, or
// else the highest free one: people ask for low ones.
func (lb *pretendLoadBalancer) assign(name cache.ObjectName, asked string) (netip.Addr, error) {
	if asked != "" {
		address, err := netip.ParseAddr(asked)
		if err != nil || !pretendRange.Contains(address) {
			return netip.Addr{}, fmt.Errorf("loadBalancerIP %q is not in %s", asked, pretendRange)
		}
		lb.assigned[name] = address
	}
	if address, ok := lb.assigned[name]; ok {
		return address, nil
	}
	taken := map[netip.Addr]bool{}
	for _, address := range lb.assigned {
		taken[address] = true
	}
	for address := netip.MustParseAddr("192.0.2.254"); address != pretendRange.Addr(); address = address.Prev() {
		if !taken[address] {
			lb.assigned[name] = address
			return address, nil
		}
	}
	return netip.Addr{}, fmt.Errorf("no address is left in %s", pretendRange)
}
