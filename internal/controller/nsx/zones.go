package nsx

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	nsxbackend "github.com/zonesmith/zonesmith/internal/backend/nsx"
	"github.com/zonesmith/zonesmith/internal/backend/open"
	"github.com/zonesmith/zonesmith/internal/controller/status"
	"github.com/zonesmith/zonesmith/internal/core/nsxgrant"
	"github.com/zonesmith/zonesmith/internal/core/policy"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/core/zoneset"
	"github.com/zonesmith/zonesmith/internal/kube"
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

func pathOf(zone *v1alpha1.DNSZone) string {
	if b := zone.Spec.Backend; b != nil && b.NSX != nil {
		return b.NSX.ZonePath
	}
	return ""
}

// watchZones watches the DNSZones, and the Secret with the credentials for NSX.
func (c *Controller) watchZones(ctx context.Context) error {
	_, err := informer.Watch(ctx, c.Cache, &v1alpha1.DNSZone{}, func(before, after *v1alpha1.DNSZone) {
		if path := pathOf(cmp.Or(after, before)); path != "" {
			c.paths.Add(path)
		}
	})
	if err != nil {
		return err
	}
	secrets, err := informer.Watch(ctx, c.Cache, &corev1.Secret{}, func(_, after *corev1.Secret) {
		if after != nil && after.Name == c.Backend.CredentialsSecretRef.Name {
			for _, path := range c.grantedPaths() {
				c.paths.Add(path)
			}
		}
	})
	if err == nil {
		informer.AwaitSyncOrTimeout(ctx, secrets, nil) // After a timeout, lookUp reports the fault.
	}
	return err
}

func (c *Controller) grantedPaths() (paths []string) {
	c.Engine.ViewGrants(func(t *nsxgrant.Table) { paths = t.ZonePaths() })
	return paths
}

// reconcileAllZones makes a first pass before Run. The worker has the same paths, and retries those that fail.
func (c *Controller) reconcileAllZones(ctx context.Context) {
	var group errgroup.Group
	group.SetLimit(lookups)
	for _, path := range c.grantedPaths() {
		group.Go(func() error { return c.reconcileZone(ctx, path) })
	}
	if err := group.Wait(); err != nil {
		c.Log.Debug("Not every granted zone has its DNSZone yet", "error", err)
	}
}

// reconcileZone makes, updates or deletes the DNSZone of one NSX zone. One that an admin
// has written takes its place, and is left alone.
func (c *Controller) reconcileZone(ctx context.Context, path string) error {
	var listers []string
	var complete bool
	c.Engine.ViewGrants(func(t *nsxgrant.Table) { listers, complete = t.Listers(path) })
	all, err := c.Zones.List(ctx, client.UnsafeDisableDeepCopy)
	if err != nil {
		return err
	}
	zones := slices.DeleteFunc(all, func(z v1alpha1.DNSZone) bool { return pathOf(&z) != path })
	spec := c.Backend
	spec.ZonePath = path
	if len(zones) == 0 && len(listers) > 0 {
		return c.makeZone(ctx, spec, listers)
	}

	c.setFault(path, "")
	var errs []error
	for _, cached := range zones {
		zone := cached.DeepCopy()
		unwanted := complete && len(listers) == 0 && nsxgrant.Disposable(zone)
		if unwanted {
			// No event says that a zone has been read, and found as empty as its status says.
			c.paths.AddAfter(path, min(lookupRetry, c.Resync))
		}
		switch {
		// An NSX zone that is gone counts as empty: NSX does not delete one that has records.
		case unwanted && c.Zones.Empty(zone.Name):
			c.Log.Info("Deleting the DNSZone of an NSX zone that is no longer granted", "zone", zone.Name)
			errs = append(errs, client.IgnoreNotFound(c.Client.Delete(ctx, zone, client.Preconditions{ResourceVersion: &zone.ResourceVersion})))
		case nsxgrant.Made(zone) && !equality.Semantic.DeepEqual(*zone.Spec.Backend.NSX, spec):
			zone.Spec.Backend.NSX = &spec
			errs = append(errs, client.IgnoreNotFound(c.Client.Patch(ctx, zone, client.MergeFrom(&cached))))
		}
	}
	return errors.Join(errs...)
}

func (c *Controller) makeZone(ctx context.Context, spec v1alpha1.NSXBackend, listers []string) error {
	domain, fault := c.lookUp(ctx, &spec)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if fault != nil {
		if c.setFault(spec.ZonePath, fault.Reason) {
			c.Log.Error("Cannot read a granted NSX zone, and will try again", "zonePath", spec.ZonePath, "reason", fault.Reason, "error", fault.Message)
			c.warn(ctx, listers, spec.ZonePath, fault)
		}
		c.paths.AddAfter(spec.ZonePath, min(lookupRetry, c.Resync))
		return nil
	}

	zone := nsxgrant.Zone(spec, domain)
	c.Log.Info("Making the DNSZone of a granted NSX zone", "zone", zone.Name, "zonePath", spec.ZonePath)
	if err := c.Client.Create(ctx, zone); err != nil {
		c.setFault(spec.ZonePath, "its DNSZone cannot be made")
		return fmt.Errorf("create the DNSZone %s: %w", zone.Name, err)
	}
	if c.DryRun {
		c.Zones.AddUnsaved(*zone)
		c.setFault(spec.ZonePath, "")
		return nil
	}
	// Whoever lists the zones next must find it.
	return wait.PollUntilContextTimeout(ctx, 5*time.Millisecond, kube.RequestTimeout, true, func(ctx context.Context) (bool, error) {
		return c.Cache.Get(ctx, client.ObjectKeyFromObject(zone), &v1alpha1.DNSZone{}) == nil, nil
	})
}

// lookUp asks NSX for a zone's domain.
func (c *Controller) lookUp(ctx context.Context, spec *v1alpha1.NSXBackend) (record.Name, *zoneset.Fault) {
	if _, err := nsxbackend.ParseZonePath(spec.ZonePath); err != nil {
		return "", zoneset.Faultf(v1alpha1.ReasonInvalidSpec, "%v", err)
	}
	secrets := open.ReadSecrets(ctx, informer.NoWait{Cache: c.Cache}, c.SystemNamespace, []string{spec.CredentialsSecretRef.Name})

	switch domain, err := open.NSXDomain(ctx, spec, secrets); {
	case open.Reason(err) == v1alpha1.ReasonSecretMissing:
		return "", zoneset.Faultf(v1alpha1.ReasonSecretMissing, "%v", err)
	case err != nil:
		return "", zoneset.Faultf(publisher.Reason(err), "%v", err)
	default:
		return domain, nil
	}
}

func (c *Controller) setFault(path, fault string) (isNew bool) {
	c.update(func(t *nsxgrant.Table) (changed []policy.Namespace) {
		changed, isNew = t.SetFault(path, fault)
		return changed
	})
	return isNew
}

// warn puts an Event on the configurations that list a zone, which has no DNSZone to say it.
func (c *Controller) warn(ctx context.Context, listers []string, path string, fault *zoneset.Fault) {
	const most = 10
	e := status.Event{Cause: v1alpha1.Cause(fault.Reason), Message: fmt.Sprintf("The NSX zone %.200q cannot be read: %s", path, fault.Message)}
	for _, name := range listers[:min(len(listers), most)] {
		config := operatorObject(kindNetworkConfig)
		// A configuration that is gone needs no warning, and the log has the fault.
		if c.Cache.Get(ctx, client.ObjectKey{Name: name}, config) == nil {
			c.Events.Emit(ctx, metav1.TypeMeta{APIVersion: config.GetAPIVersion(), Kind: kindNetworkConfig}, config, e)
		}
	}
}
