package controller

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/backend/nsx"
	"github.com/zonesmith/zonesmith/internal/backend/open"
	"github.com/zonesmith/zonesmith/internal/core/ledger"
	"github.com/zonesmith/zonesmith/internal/core/nsxgrant"
	"github.com/zonesmith/zonesmith/internal/core/policy"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/core/zoneset"
	"github.com/zonesmith/zonesmith/internal/kube/informer"
	"github.com/zonesmith/zonesmith/internal/publisher"
)

// A granted NSX zone gets a real DNSZone. That gives it a status, a brake that can
// be released and rules that can be narrowed, and it remembers the domain for a
// restart at which NSX is down.

const (
	// lookups is how many zones NSX is asked about at once.
	lookups = 4
	// lookupRetry is how long until a zone that could not be read is tried again.
	lookupRetry = 30 * time.Second
)

func nsxPathOf(zone *v1alpha1.DNSZone) string {
	if b := zone.Spec.Backend; b != nil && b.NSX != nil {
		return b.NSX.ZonePath
	}
	return ""
}

func (g *grantKeeper) watchZones(ctx context.Context) error {
	_, err := informer.Watch(ctx, g.cluster.cache, &v1alpha1.DNSZone{}, func(before, after *v1alpha1.DNSZone) {
		if path := nsxPathOf(cmp.Or(after, before)); path != "" {
			g.paths.Add(path)
		}
	})
	if err != nil {
		return err
	}
	_, err = informer.Watch(ctx, g.cluster.cache, &corev1.Secret{}, func(_, after *corev1.Secret) {
		if after != nil && after.Name == g.NSXGrants.CredentialsSecretRef.Name {
			for _, path := range g.grantedPaths() {
				g.paths.Add(path)
			}
		}
	})
	return err
}

func (g *grantKeeper) grantedPaths() (paths []string) {
	g.engine.ViewGrants(func(t *nsxgrant.Table) { paths = t.ZonePaths() })
	return paths
}

// keepAllZones runs ahead of the worker, which has the same paths and retries them.
func (g *grantKeeper) keepAllZones(ctx context.Context) {
	var group errgroup.Group
	group.SetLimit(lookups)
	for _, path := range g.grantedPaths() {
		group.Go(func() error { return g.keepZone(ctx, path) })
	}
	if err := group.Wait(); err != nil {
		g.log.Debug("Not every granted zone has its DNSZone yet", "error", err)
	}
}

// keepZone makes, updates or deletes the DNSZone of one NSX zone. One that an admin
// has written takes its place, and is left alone.
func (g *grantKeeper) keepZone(ctx context.Context, path string) error {
	var listers []string
	var complete bool
	g.engine.ViewGrants(func(t *nsxgrant.Table) { listers, complete = t.Listers(path) })
	var list v1alpha1.DNSZoneList
	if err := g.cluster.cache.List(ctx, &list, client.UnsafeDisableDeepCopy); err != nil {
		return fmt.Errorf("list the DNSZones: %w", err)
	}
	zones := slices.DeleteFunc(append(list.Items, g.unsavedZones()...), func(z v1alpha1.DNSZone) bool { return nsxPathOf(&z) != path })
	spec := *g.NSXGrants
	spec.ZonePath = path
	if len(zones) == 0 && len(listers) > 0 {
		return g.makeZone(ctx, spec, listers)
	}

	g.setFault(path, "")
	var errs []error
	for _, cached := range zones {
		zone := cached.DeepCopy()
		unwanted := complete && len(listers) == 0 && nsxgrant.Disposable(zone)
		if unwanted {
			// No event says that a zone has been read, and found as empty as its status says.
			g.paths.AddAfter(path, min(lookupRetry, g.Resync))
		}
		switch {
		case unwanted && g.empty(zone.Name):
			g.log.Info("Deleting the DNSZone of an NSX zone that is no longer granted", "zone", zone.Name)
			errs = append(errs, client.IgnoreNotFound(g.cluster.client.Delete(ctx, zone, client.Preconditions{ResourceVersion: &zone.ResourceVersion})))
		case nsxgrant.Made(zone) && !equality.Semantic.DeepEqual(*zone.Spec.Backend.NSX, spec):
			zone.Spec.Backend.NSX = &spec
			errs = append(errs, client.IgnoreNotFound(g.cluster.client.Patch(ctx, zone, client.MergeFrom(&cached))))
		}
	}
	return errors.Join(errs...)
}

// empty reports whether a zone is known to have no records of ours.
func (g *grantKeeper) empty(name string) bool {
	p := (*g.zones.runs.Load())[name].publisher
	if p == nil {
		return false
	}
	status := p.Status()
	var busy bool
	g.engine.View(func(book ledger.Reader) { busy = book.ZoneCounts(name).Owned > 0 || book.ZoneCounts(name).Queued > 0 })
	// NSX does not let a zone go while it has records.
	return status.Read && !busy || errors.Is(status.Err, backend.ErrNoZone)
}

func (g *grantKeeper) makeZone(ctx context.Context, spec v1alpha1.NSXBackend, listers []string) error {
	domain, fault := g.lookUp(ctx, &spec)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if fault != nil {
		if g.setFault(spec.ZonePath, fault.Reason) {
			g.log.Error("Cannot read a granted NSX zone, and will try again", "zonePath", spec.ZonePath, "reason", fault.Reason, "error", fault.Message)
			g.warn(ctx, listers, spec.ZonePath, fault)
		}
		g.paths.AddAfter(spec.ZonePath, min(lookupRetry, g.Resync))
		return nil
	}

	zone := nsxgrant.Zone(spec, domain)
	g.log.Info("Making the DNSZone of a granted NSX zone", "zone", zone.Name, "zonePath", spec.ZonePath)
	if err := g.cluster.client.Create(ctx, zone); err != nil {
		g.setFault(spec.ZonePath, "its DNSZone cannot be made")
		return fmt.Errorf("create the DNSZone %s: %w", zone.Name, err)
	}
	if g.DryRun {
		g.mu.Lock()
		g.unsaved[spec.ZonePath] = *zone
		g.mu.Unlock()
		g.zones.worker.Add(struct{}{})
		g.setFault(spec.ZonePath, "")
		return nil
	}
	// Whoever lists the zones next must find it.
	return wait.PollUntilContextTimeout(ctx, 5*time.Millisecond, apiTimeout, true, func(ctx context.Context) (bool, error) {
		return g.cluster.cache.Get(ctx, client.ObjectKeyFromObject(zone), &v1alpha1.DNSZone{}) == nil, nil
	})
}

func (g *grantKeeper) unsavedZones() []v1alpha1.DNSZone {
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.Collect(maps.Values(g.unsaved))
}

// lookUp asks NSX for a zone's domain.
func (g *grantKeeper) lookUp(ctx context.Context, spec *v1alpha1.NSXBackend) (record.Name, *zoneset.Fault) {
	if _, err := nsx.ParseZonePath(spec.ZonePath); err != nil {
		return "", zoneset.Faultf(v1alpha1.ReasonInvalidSpec, "%v", err)
	}
	// The cache waits for its list, which may be forbidden.
	patience, cancel := context.WithTimeout(ctx, listTimeout)
	defer cancel()
	secrets := open.ReadSecrets(patience, g.cluster.cache, g.SystemNamespace, []string{spec.CredentialsSecretRef.Name})

	switch domain, err := open.NSXDomain(ctx, spec, secrets); {
	case errors.Is(err, open.ErrSecretMissing):
		return "", openFault(err)
	case err != nil:
		return "", zoneset.Faultf(publisher.Reason(err), "%v", err)
	default:
		return domain, nil
	}
}

func (g *grantKeeper) setFault(path, fault string) (news bool) {
	g.update(func(t *nsxgrant.Table) (changed []policy.Namespace) {
		changed, news = t.SetFault(path, fault)
		return changed
	})
	return news
}

// warn puts an Event on the configurations that list a zone, which has no DNSZone to say it.
func (g *grantKeeper) warn(ctx context.Context, listers []string, path string, fault *zoneset.Fault) {
	const most = 10
	e := event{v1alpha1.Cause(fault.Reason), fmt.Sprintf("The NSX zone %.200q cannot be read: %s", path, fault.Message)}.bounded()
	for _, name := range listers[:min(len(listers), most)] {
		config := operatorObject(kindNetworkConfig)
		// A configuration that is gone needs no warning, and the log has the fault.
		if g.cluster.cache.Get(ctx, client.ObjectKey{Name: name}, config) == nil {
			g.reporter.emit(ctx, metav1.TypeMeta{APIVersion: config.GetAPIVersion(), Kind: kindNetworkConfig}, config, e)
		}
	}
}
