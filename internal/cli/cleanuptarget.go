package cli

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/backend/open"
	"github.com/zonesmith/zonesmith/internal/cli/manifest"
	"github.com/zonesmith/zonesmith/internal/core/nsxgrant"
	"github.com/zonesmith/zonesmith/internal/core/policy"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/kube"
	"github.com/zonesmith/zonesmith/internal/kube/lease"
)

// cleanupTarget is the zone to clean up, and what the cluster says about it.
type cleanupTarget struct {
	zone     policy.Zone
	inputs   open.Inputs
	cluster  open.Cluster
	children []record.Name
	// ownerIDs are the owners whose records are removed.
	ownerIDs []string
	// inUse means that the cluster has the DNSZone, and running that a Zonesmith holds the
	// lease.
	inUse, running bool
	// granted says that --nsx-grants made the DNSZone, and would make it again.
	granted bool
	// otherOwner means that --owner replaced the owner ID in zone with that of another
	// cluster.
	otherOwner bool
}

func findCleanupTarget(cmd *cobra.Command, o cleanupFlags, name string) (*cleanupTarget, error) {
	var fromFile []v1alpha1.DNSZone
	var obj *v1alpha1.DNSZone
	var err error
	if o.file != "" {
		if fromFile, err = readZones(o.file, cmd.InOrStdin()); err != nil {
			return nil, err
		}
		if obj, err = pickZone(fromFile, name, o.file); err != nil {
			return nil, err
		}
	}
	conn, err := o.connect(cmd)
	if err != nil {
		return nil, err
	}
	ctx, client := cmd.Context(), conn.client
	var live v1alpha1.DNSZoneList
	// After an uninstall the CRDs are gone too.
	if err := client.List(ctx, &live); err != nil && !meta.IsNoMatchError(err) {
		return nil, fmt.Errorf("cannot list the DNSZones at %s; check that the cluster is up, or name another with --kubeconfig: %w", conn.host, err)
	}
	if obj == nil {
		if obj, err = pickZone(live.Items, name, "the cluster"); err != nil {
			return nil, fmt.Errorf("%w; for one that was deleted, give its manifest with -f", err)
		}
	}

	ownerID := cmp.Or(o.ownerID, obj.Status.OwnerID)
	if ownerID == "" {
		if ownerID, err = client.DefaultOwnerID(ctx); err != nil {
			return nil, err
		}
	}
	t := &cleanupTarget{cluster: open.Cluster{Client: client, Namespace: o.systemNamespace}, running: lease.Taken(ctx, client, o.systemNamespace, kube.Component)}
	// A fault in the rules is no reason to keep the records.
	if t.zone, err = policy.Parse(obj, ownerID); t.zone.Domain == "" {
		return nil, fmt.Errorf("DNSZone %s: %w", obj.Name, err)
	}
	if t.otherOwner = o.owner != "" && o.owner != t.zone.OwnerID; t.otherOwner {
		t.zone.OwnerID = o.owner
	}
	t.inputs = open.InputsOf(obj.Spec, t.zone)
	t.ownerIDs = []string{t.zone.OwnerID}
	if o.previousOwners {
		t.ownerIDs = append(t.ownerIDs, t.previousOwnerIDs()...)
	}
	t.inputs.Secrets = open.ReadSecrets(ctx, client, o.systemNamespace, t.inputs.SecretNames())
	return t, t.checkOtherZones(live.Items, fromFile, ownerID)
}

func (t *cleanupTarget) previousOwnerIDs() []string {
	_, adopted := t.inputs.WithoutAdoption()
	return slices.Concat(t.zone.PreviousOwnerIDs, adopted)
}

func (t *cleanupTarget) removes(ownerID string) bool { return slices.Contains(t.ownerIDs, ownerID) }

// checkOtherZones finds the zone's children, and fails if another DNSZone now uses the records
// that would be removed.
func (t *cleanupTarget) checkOtherZones(live, fromFile []v1alpha1.DNSZone, ownerID string) error {
	for i, obj := range slices.Concat(live, fromFile) {
		other, _ := policy.Parse(&obj, cmp.Or(obj.Status.OwnerID, ownerID))
		ready := meta.FindStatusCondition(obj.Status.Conditions, v1alpha1.ConditionReady)
		duplicate := ready != nil && ready.Reason == v1alpha1.ReasonDuplicateZone
		inputs := open.InputsOf(obj.Spec, other)
		// Adopted records are in use under the owner ID that they came with.
		_, adopted := inputs.WithoutAdoption()
		switch {
		case other.View == t.zone.View && other.Domain != t.zone.Domain && other.Domain.Within(t.zone.Domain):
			t.children = append(t.children, other.Domain)
		case i >= len(live) || duplicate || !t.inputs.SameRecords(inputs):
		case t.inputs.Backend.Builtin == nil && !slices.ContainsFunc(append(adopted, other.OwnerID), t.removes):
			// The other zone uses the same backend, under an owner ID whose records stay.
		case other.Name == t.zone.Name:
			t.inUse, t.granted = true, nsxgrant.Made(&obj)
		default:
			return fmt.Errorf("the records of %s there belong to the DNSZone %s now; to remove them all the same, run `zonesmith cleanup %[2]s`",
				t.zone.Domain, other.Name)
		}
	}
	return nil
}

// readZones returns the DNSZones among a file's objects.
func readZones(file string, stdin io.Reader) (zones []v1alpha1.DNSZone, err error) {
	objects, err := manifest.ReadPaths([]string{file}, false, stdin)
	if err != nil {
		return nil, err
	}
	for _, o := range objects {
		if o.Kind != "DNSZone" || o.APIVersion != v1alpha1.GroupVersion.String() {
			continue
		}
		zone := new(v1alpha1.DNSZone)
		if faults := o.Fill(zone); len(faults) > 0 {
			// Scripts match on the object's own line coming first.
			return nil, fmt.Errorf("%s: %s: %s (%s)", o.WhereIs(nil), o.Kind, faults[0].Message, o.WhereIs(faults[0].Path))
		}
		if err := open.CheckOneBackend(zone.Spec.Backend); err != nil {
			return nil, fmt.Errorf("%s: %w", o.Where, err)
		}
		zones = append(zones, *zone)
	}
	if len(zones) == 0 && len(objects) > 0 {
		first := objects[0]
		return nil, fmt.Errorf("%s: this is a %.100q of %.100q, and the file has no DNSZone of %s", first.Where, first.Kind, first.APIVersion, v1alpha1.GroupVersion)
	}
	return zones, nil
}
