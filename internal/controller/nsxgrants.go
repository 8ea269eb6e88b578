package controller

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/ledger"
	"github.com/zonesmith/zonesmith/internal/core/nsxgrant"
	"github.com/zonesmith/zonesmith/internal/core/policy"
	"github.com/zonesmith/zonesmith/internal/engine"
	"github.com/zonesmith/zonesmith/internal/kube/informer"
	"github.com/zonesmith/zonesmith/internal/kube/worker"
)

// nsx-operator's kinds.
const (
	kindNetworkConfig = "VPCNetworkConfiguration"
	kindNetworkInfo   = "NetworkInfo"
)

func operatorObject(kind string) *unstructured.Unstructured {
	obj := &unstructured.Unstructured{}
	obj.SetGroupVersionKind(schema.GroupVersionKind{Group: "crd.nsx.vmware.com", Version: "v1alpha1", Kind: kind})
	return obj
}

// checkOperatorKinds makes sure that --nsx-grants has something to follow.
func (c *cluster) checkOperatorKinds() error {
	for _, kind := range []string{kindNetworkConfig, kindNetworkInfo} {
		gvk := operatorObject(kind).GroupVersionKind()
		switch _, err := c.client.RESTMapper().RESTMapping(gvk.GroupKind(), gvk.Version); {
		case meta.IsNoMatchError(err):
			return fmt.Errorf("the cluster has no CRD for nsx-operator's %s; leave out --nsx-grants, and write a DNSZone with backend.nsx", kind)
		case err != nil:
			return fmt.Errorf("cannot look up nsx-operator's %s: %w", kind, err)
		}
	}
	return nil
}

// grantKeeper is --nsx-grants. It tells the ledger what each namespace is granted,
// keeps a DNSZone for each granted NSX zone, and keeps NetworkInfos current.
// Without the flag it does nothing.
type grantKeeper struct {
	*leader
	// paths has the paths of NSX zones as keys, and infos has namespaces.
	paths, infos *worker.Worker[string]

	mu sync.Mutex
	// unsaved has, by path, the DNSZones that a dry run would have made.
	unsaved map[string]v1alpha1.DNSZone
}

func newGrantKeeper(l *leader) *grantKeeper {
	g := &grantKeeper{leader: l, unsaved: map[string]v1alpha1.DNSZone{}}
	g.paths = worker.New("nsx-zones", lookups, l.log, g.keepZone)
	g.infos = worker.New("network-info", 2, l.log, g.writeInfo)
	return g
}

// watch returns once the granted zones have their DNSZones, or patience runs out.
// Names that were published before would otherwise be refused for a moment.
func (g *grantKeeper) watch(ctx context.Context) error {
	if g.NSXGrants == nil {
		return nil
	}
	configs, err := informer.Watch(ctx, g.cluster.cache, operatorObject(kindNetworkConfig), g.configChanged)
	if err != nil {
		return err
	}
	_, err = informer.Watch(ctx, g.cluster.cache, operatorObject(kindNetworkInfo), func(before, after *unstructured.Unstructured) {
		g.scheduleInfo(cmp.Or(after, before).GetNamespace())
	})
	if err != nil {
		return err
	}
	if err := g.watchZones(ctx); err != nil {
		return err
	}

	patience, cancel := context.WithTimeout(ctx, listTimeout)
	defer cancel()
	if informer.AwaitSync(patience, configs) == nil {
		g.update((*nsxgrant.Table).SetListed)
		g.keepAllZones(patience)
		return nil
	}
	g.log.Warn("VPCNetworkConfigurations have not been listed; until then names stay as they are. Check the permissions of Zonesmith's account")
	g.running.Go(func() {
		if informer.AwaitSync(ctx, configs) == nil {
			g.update((*nsxgrant.Table).SetListed)
		}
	})
	return nil
}

func (g *grantKeeper) configChanged(before, after *unstructured.Unstructured) {
	var old, next nsxgrant.Config
	if before != nil {
		old = nsxgrant.ParseConfig(before)
	}
	if after == nil {
		g.update(func(t *nsxgrant.Table) []policy.Namespace { return t.RemoveConfig(old.Name) })
	} else if next = nsxgrant.ParseConfig(after); reflect.DeepEqual(old, next) {
		return
	} else {
		g.update(func(t *nsxgrant.Table) []policy.Namespace { return t.SetConfig(next) })
	}
	for _, path := range slices.Concat(old.ZonePaths, next.ZonePaths) {
		g.paths.Add(path)
	}
}

func (g *grantKeeper) update(change func(*nsxgrant.Table) []policy.Namespace) {
	g.engine.Update(func(tx engine.Tx) { tx.UpdateGrants(change) })
}

func (g *grantKeeper) scheduleInfo(namespace string) {
	if g.NSXGrants != nil && namespace != "" {
		g.infos.AddAfter(namespace, accessInterval)
	}
}

// writeInfo changes one field of a NetworkInfo. Making one is for nsx-operator.
func (g *grantKeeper) writeInfo(ctx context.Context, namespace string) error {
	const field = "allowedDNSDomains"
	var domains []string
	var known bool
	g.engine.View(func(book ledger.Reader) { domains, known = book.AllowedDomains(namespace) })
	if !known {
		return nil
	}
	info := operatorObject(kindNetworkInfo)
	if err := g.cluster.cache.Get(ctx, client.ObjectKey{Namespace: namespace, Name: namespace}, info); err != nil {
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
	if err := g.cluster.client.Patch(ctx, info, patch); client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("write the NetworkInfo: %w", err)
	}
	return nil
}
