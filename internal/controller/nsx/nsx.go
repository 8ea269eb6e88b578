// Package nsx is --nsx-grants. It gives the ledger what nsx-operator grants each namespace,
// keeps a DNSZone for each granted NSX zone, and keeps the NetworkInfos current.
package nsx

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"reflect"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/controller/status"
	"github.com/zonesmith/zonesmith/internal/controller/zones"
	"github.com/zonesmith/zonesmith/internal/core/ledger"
	"github.com/zonesmith/zonesmith/internal/core/nsxgrant"
	"github.com/zonesmith/zonesmith/internal/core/policy"
	"github.com/zonesmith/zonesmith/internal/engine"
	"github.com/zonesmith/zonesmith/internal/kube/informer"
	"github.com/zonesmith/zonesmith/internal/kube/lease"
	"github.com/zonesmith/zonesmith/internal/kube/worker"
)

// nsx-operator's kinds.
const (
	kindNetworkConfig = nsxgrant.ConfigKind
	kindNetworkInfo   = "NetworkInfo"
)

func operatorObject(kind string) *unstructured.Unstructured {
	obj := &unstructured.Unstructured{}
	obj.SetGroupVersionKind(schema.GroupVersionKind{Group: nsxgrant.Group, Version: nsxgrant.Version, Kind: kind})
	return obj
}

// CheckKinds makes sure that the cluster serves nsx-operator's kinds.
func CheckKinds(mapper meta.RESTMapper) error {
	for _, kind := range []string{kindNetworkConfig, kindNetworkInfo} {
		gvk := operatorObject(kind).GroupVersionKind()
		switch _, err := mapper.RESTMapping(gvk.GroupKind(), gvk.Version); {
		case meta.IsNoMatchError(err):
			return fmt.Errorf("the cluster has no CRD for nsx-operator's %s; leave out --nsx-grants, and write a DNSZone with backend.nsx", kind)
		case err != nil:
			return fmt.Errorf("cannot look up nsx-operator's %s: %w", kind, err)
		}
	}
	return nil
}

// Config is what a Controller uses.
type Config struct {
	Client lease.FencedClient
	// Cache has the Secrets of SystemNamespace, and every other kind in all namespaces.
	Cache  cache.Cache
	Engine *engine.Engine
	Zones  *zones.Controller
	Events status.Recorder
	// Backend is that of every granted zone, but for its path.
	Backend         v1alpha1.NSXBackend
	SystemNamespace string
	Resync          time.Duration
	DryRun          bool
	Log             *slog.Logger
}

// Controller works for one term of leadership. It is safe for concurrent use.
type Controller struct {
	Config
	// paths has the paths of NSX zones as keys, and infos has namespaces.
	paths, infos *worker.Worker[string]
}

// New does no I/O.
func New(config Config) *Controller {
	c := &Controller{Config: config}
	c.paths = worker.New("nsx-zones", lookups, c.Log, c.reconcileZone)
	c.infos = worker.New("network-info", 2, c.Log, c.writeInfo)
	return c
}

// Run works until the context ends.
func (c *Controller) Run(ctx context.Context) { worker.RunAll(ctx, c.paths.Run, c.infos.Run) }

// Load starts the watches, and returns once the granted zones have their DNSZones, or after
// a timeout. Names that were published before would otherwise be refused for a moment.
func (c *Controller) Load(ctx context.Context) error {
	configs, err := informer.Watch(ctx, c.Cache, operatorObject(kindNetworkConfig), func(before, after *unstructured.Unstructured) {
		c.configChanged(ctx, before, after)
	})
	if err != nil {
		return err
	}
	_, err = informer.Watch(ctx, c.Cache, operatorObject(kindNetworkInfo), func(before, after *unstructured.Unstructured) {
		c.QueueInfo(cmp.Or(after, before).GetNamespace())
	})
	if err != nil {
		return err
	}
	if err := c.watchZones(ctx); err != nil {
		return err
	}

	limited, cancel := context.WithTimeout(ctx, informer.SyncTimeout)
	defer cancel()
	if informer.AwaitSyncOrTimeout(ctx, configs, func() { c.update((*nsxgrant.Table).SetListed) }) {
		c.Log.Warn("VPCNetworkConfigurations have not been listed; until then names stay as they are. Check the permissions of Zonesmith's account")
		return nil
	}
	c.reconcileAllZones(limited)
	return nil
}

func (c *Controller) configChanged(ctx context.Context, before, after *unstructured.Unstructured) {
	var old, next nsxgrant.Config
	if before != nil {
		old = nsxgrant.ParseConfig(before)
	}
	if after == nil {
		c.update(func(t *nsxgrant.Table) []policy.Namespace { return t.RemoveConfig(old.Name) })
	} else if next = nsxgrant.ParseConfig(after); reflect.DeepEqual(old, next) {
		return
	} else {
		c.update(func(t *nsxgrant.Table) []policy.Namespace { return t.SetConfig(next) })
	}
	for _, path := range slices.Concat(old.ZonePaths, next.ZonePaths) {
		c.paths.Add(path)
	}
	if next.Unreadable {
		c.Events.Emit(ctx, metav1.TypeMeta{APIVersion: after.GetAPIVersion(), Kind: kindNetworkConfig}, after, status.Event{
			Cause: v1alpha1.CauseUnreadable, Message: "spec.dnsZones is not a list of strings; mend it. Until then the names of its namespaces stay as they are",
		})
	}
}

func (c *Controller) update(change func(*nsxgrant.Table) []policy.Namespace) {
	c.Engine.Update(func(tx engine.Tx) { tx.UpdateGrants(change) })
}

// QueueInfo has the NetworkInfo of a namespace brought up to date.
func (c *Controller) QueueInfo(namespace string) {
	// A running operator writes that field too, and would undo each write.
	if namespace != "" && !c.Backend.BesideOperator {
		c.infos.AddAfter(namespace, status.NamespaceInterval)
	}
}

// writeInfo changes one field of a NetworkInfo. Only nsx-operator creates them.
func (c *Controller) writeInfo(ctx context.Context, namespace string) error {
	const field = "allowedDNSDomains"
	var domains []string
	var known bool
	c.Engine.View(func(book ledger.Reader) { domains, known = book.AllowedDomains(namespace) })
	if !known {
		return nil
	}
	info := operatorObject(kindNetworkInfo)
	if err := c.Cache.Get(ctx, client.ObjectKey{Namespace: namespace, Name: namespace}, info); err != nil {
		return client.IgnoreNotFound(err)
	}
	if shown, _, _ := unstructured.NestedStringSlice(info.Object, field); slices.Equal(shown, domains) {
		return nil
	}
	patch := client.MergeFrom(info.DeepCopy())
	if len(domains) == 0 {
		unstructured.RemoveNestedField(info.Object, field)
	} else if err := unstructured.SetNestedStringSlice(info.Object, domains, field); err != nil {
		return err
	}
	if err := c.Client.Patch(ctx, info, patch); client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("write the NetworkInfo: %w", err)
	}
	return nil
}
