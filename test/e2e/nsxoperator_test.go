package e2e

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zonesmith/zonesmith/internal/backend/nsx/nsxtest"
)

// nsxOperator does for the LoadBalancer Services of one namespace what nsx-operator's source does.
// It learns its records from NSX only at its start, and from then on writes and deletes them by ID,
// with no look at what NSX has. It sets the condition Ready on a Service that it publishes, and
// removes it from any other.
type nsxOperator struct {
	nsx                          *nsxtest.NSX
	client                       client.Client
	cluster, namespace, zonePath string
	// records are by the name of their Service.
	records map[string]nsxtest.Record
	stop    func()
}

func (s *script) nsxOperatorCommand(args []string) error {
	switch args = s.parse(nil, args, 1, 4); {
	case args[0] == "start" && len(args) == 4:
		o := &nsxOperator{nsx: s.nsx.NSX, client: s.cluster.Client, cluster: args[1], namespace: args[2], zonePath: args[3]}
		s.nsx.operator = o
		s.Defer(func() { o.stop() })
	case args[0] == "restart":
		s.nsx.operator.stop()
	default:
		return fmt.Errorf("unknown verb %q: see doc.go", args[0])
	}
	return s.nsx.operator.start(s.ctx)
}

// start returns after the first pass.
func (o *nsxOperator) start(ctx context.Context) error {
	o.records = map[string]nsxtest.Record{}
	for _, r := range o.nsx.Records() {
		if slices.Contains(r.Tags, nsxtest.Tag{Scope: "nsx-op/cluster", Tag: o.cluster}) {
			i := slices.IndexFunc(r.Tags, func(t nsxtest.Tag) bool { return t.Scope == "nsx-op/dns_owner_name" })
			o.records[r.Tags[i].Tag] = r
		}
	}
	err := o.reconcile(ctx)
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	// A pass that fails, as on a conflict, is made good by the next.
	running.Go(func() {
		wait.UntilWithContext(ctx, func(ctx context.Context) { _ = o.reconcile(ctx) }, 50*time.Millisecond)
	})
	o.stop = func() {
		cancel()
		running.Wait()
	}
	return err
}

func (o *nsxOperator) reconcile(ctx context.Context) (err error) {
	var services corev1.ServiceList
	if err := o.client.List(ctx, &services, client.InNamespace(o.namespace)); err != nil {
		return err
	}
	stale := maps.Clone(o.records)
	for _, svc := range services.Items {
		var changed bool
		if r, publishes := o.recordOf(&svc); publishes {
			if delete(stale, svc.Name); !slices.Equal(o.records[svc.Name].Values, r.Values) {
				o.nsx.Plant(r)
				o.records[svc.Name] = r
			}
			changed = meta.SetStatusCondition(&svc.Status.Conditions, metav1.Condition{Type: "Ready", Status: metav1.ConditionTrue, Reason: "DNSRecordConfigured"})
		} else {
			changed = meta.RemoveStatusCondition(&svc.Status.Conditions, "Ready")
		}
		if changed {
			err = errors.Join(err, o.client.Status().Update(ctx, &svc))
		}
	}
	for name, r := range stale {
		o.nsx.Remove(r)
		delete(o.records, name)
	}
	return err
}

func (o *nsxOperator) recordOf(svc *corev1.Service) (_ nsxtest.Record, publishes bool) {
	_, skipped := svc.Annotations["dns.nsx.vmware.com/skip"]
	label, _, _ := strings.Cut(svc.Annotations["external-dns.alpha.kubernetes.io/hostname"], ".")
	if skipped || label == "" || len(svc.Status.LoadBalancer.Ingress) == 0 {
		return nsxtest.Record{}, false
	}
	return nsxtest.Record{
		ID: label + "_" + path.Base(o.zonePath) + "_a", ZonePath: o.zonePath, Name: label, Type: "A", TTL: 300,
		Values: []string{svc.Status.LoadBalancer.Ingress[0].IP},
		Tags: []nsxtest.Tag{
			{Scope: "nsx-op/cluster", Tag: o.cluster}, {Scope: "nsx-op/dns_for", Tag: "service"},
			{Scope: "nsx-op/dns_owner_namespace", Tag: svc.Namespace}, {Scope: "nsx-op/dns_owner_name", Tag: svc.Name},
		},
	}, true
}
