// Package azure finds Azure virtual machines, scale set instances and managed disks.
package azure

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/arm"
	azcloud "github.com/Azure/azure-sdk-for-go/sdk/azcore/cloud"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"
	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/compute/armcompute/v8"
	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"

	"github.com/zonesmith/zonesmith/internal/nodes/cloud"
	"github.com/zonesmith/zonesmith/internal/nodes/config"
)

const (
	scheme = "azure://"

	vmType       = "Microsoft.Compute/virtualMachines"
	setVMType    = "Microsoft.Compute/virtualMachineScaleSets/virtualMachines"
	diskType     = "Microsoft.Compute/disks"
	callsAtATime = 8
)

// Cloud is one subscription, in all its resource groups.
type Cloud struct {
	config  config.Azure
	compute *armcompute.ClientFactory
	network *arm.Client
}

// Credential returns the user-assigned identity, or else the SDK's default chain.
func Credential(c config.Azure, options azcore.ClientOptions) (azcore.TokenCredential, error) {
	var id azidentity.ManagedIDKind = azidentity.ClientID(c.UserAssignedIdentityID)
	switch {
	case c.UserAssignedIdentityID == "":
		return azidentity.NewDefaultAzureCredential(&azidentity.DefaultAzureCredentialOptions{ClientOptions: options})
	case strings.HasPrefix(c.UserAssignedIdentityID, "/"):
		id = azidentity.ResourceID(c.UserAssignedIdentityID)
	}
	return azidentity.NewManagedIdentityCredential(&azidentity.ManagedIdentityCredentialOptions{ClientOptions: options, ID: id})
}

// New makes no call. The options are the SDK's.
func New(c config.Azure, credential azcore.TokenCredential, options azcore.ClientOptions) (*Cloud, error) {
	if c.Endpoint != "" {
		options.Cloud.Services = map[azcloud.ServiceName]azcloud.ServiceConfiguration{
			azcloud.ResourceManager: {Endpoint: c.Endpoint, Audience: strings.TrimRight(c.Endpoint, "/")},
		}
	}
	// Registering a resource provider would be a write.
	armOptions := &arm.ClientOptions{ClientOptions: options, DisableRPRegistration: true}
	compute, err := armcompute.NewClientFactory(c.SubscriptionID, credential, armOptions)
	if err != nil {
		return nil, err
	}
	network, err := arm.NewClient("zonesmith", "v0.0.0", credential, armOptions)
	return &Cloud{config: c, compute: compute, network: network}, err
}

// Owns takes the IDs of VMs in our subscription.
func (c *Cloud) Owns(providerID string) bool {
	text, ok := strings.CutPrefix(providerID, scheme)
	return ok && c.resource(text, vmType, setVMType) != nil
}

// resource returns nil unless the ID is in our subscription and of one of the types.
func (c *Cloud) resource(text string, types ...string) *arm.ResourceID {
	id, err := arm.ParseResourceID(text)
	if err != nil || !strings.EqualFold(id.SubscriptionID, c.config.SubscriptionID) || id.ResourceGroupName == "" ||
		!slices.ContainsFunc(types, func(t string) bool { return strings.EqualFold(t, id.ResourceType.String()) }) {
		return nil
	}
	return id
}

// Instances lists each scale set once, and gets each VM that is in none. A group
// that cannot be read hurts only its own Nodes, and a throttle only those that have not
// been answered yet: no further call is made for them.
func (c *Cloud) Instances(ctx context.Context, queries []cloud.Query) ([]cloud.Instance, error) {
	l := &lookup{Cloud: c}
	instances := make([]cloud.Instance, len(queries))
	var throttle atomic.Pointer[error]
	var group errgroup.Group
	group.SetLimit(callsAtATime)
	for i, q := range queries {
		group.Go(func() (err error) {
			if earlier := throttle.Load(); earlier != nil {
				instances[i].Why = *earlier
				return nil
			}
			if instances[i], err = l.instance(ctx, q); err == nil {
				return nil
			}
			instances[i] = cloud.Instance{Why: shorten(err)}
			if refusal, ok := errors.AsType[*azcore.ResponseError](err); ok && refusal.StatusCode == http.StatusTooManyRequests {
				throttle.Store(new(instances[i].Why))
				return instances[i].Why
			}
			return nil
		})
	}
	if err := group.Wait(); !slices.ContainsFunc(instances, func(i cloud.Instance) bool { return i.State != cloud.Unknown }) {
		return instances, err
	}
	return instances, nil
}

// Disk places a managed disk.
func (c *Cloud) Disk(ctx context.Context, source corev1.PersistentVolumeSource) (cloud.Disk, error) {
	var id *arm.ResourceID
	switch {
	case source.CSI != nil && source.CSI.Driver == "disk.csi.azure.com":
		id = c.resource(source.CSI.VolumeHandle, diskType)
	case source.AzureDisk != nil:
		id = c.resource(source.AzureDisk.DataDiskURI, diskType)
	}
	if id == nil {
		return cloud.Disk{}, cloud.ErrForeignDisk
	}
	disk, err := c.compute.NewDisksClient().Get(ctx, id.ResourceGroupName, id.Name, nil)
	if err != nil {
		return cloud.Disk{}, shorten(err)
	}
	place := cloud.Disk{Region: regionOf(disk.Location)}
	for _, zone := range disk.Zones {
		place.Zones = append(place.Zones, place.Region+"-"+orZero(zone))
	}
	// A locally redundant disk with no zone attaches only to VMs with no zone.
	if len(place.Zones) == 0 && strings.HasSuffix(string(orZero(orZero(disk.SKU).Name)), "_LRS") {
		for _, zone := range []string{"1", "2", "3", "4"} {
			place.ExcludedZones = append(place.ExcludedZones, place.Region+"-"+zone)
		}
	}
	return place, nil
}

func regionOf(location *string) string {
	return strings.ToLower(strings.ReplaceAll(orZero(location), " ", ""))
}

// notFound checks Azure's error code, since a 404 may also come from a proxy, or mean a wrong
// subscription.
func notFound(err error) bool {
	refusal, ok := errors.AsType[*azcore.ResponseError](err)
	return ok && refusal.StatusCode == http.StatusNotFound &&
		slices.Contains([]string{"NotFound", "ResourceNotFound", "ParentResourceNotFound", "ResourceGroupNotFound"}, refusal.ErrorCode)
}

// shorten cuts the SDK's page-long errors to fit an Event.
func shorten(err error) error {
	if refusal, ok := errors.AsType[*azcore.ResponseError](err); ok && refusal.RawResponse != nil && refusal.RawResponse.Request != nil {
		return fmt.Errorf("get %s: status %d %s", refusal.RawResponse.Request.URL.Path, refusal.StatusCode, refusal.ErrorCode)
	}
	return err
}
