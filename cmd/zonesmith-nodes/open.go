package main

import (
	"context"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"

	"github.com/zonesmith/zonesmith/internal/nodes/aws"
	"github.com/zonesmith/zonesmith/internal/nodes/azure"
	"github.com/zonesmith/zonesmith/internal/nodes/cloud"
	"github.com/zonesmith/zonesmith/internal/nodes/cloudstack"
	"github.com/zonesmith/zonesmith/internal/nodes/config"
	"github.com/zonesmith/zonesmith/internal/nodes/gce"
	"github.com/zonesmith/zonesmith/internal/nodes/openstack"
	"github.com/zonesmith/zonesmith/internal/nodes/vsphere"
)

// open logs in nowhere, so a cloud that is down keeps no other from starting.
func open(ctx context.Context, c config.Cloud) (cloud.Cloud, error) {
	switch {
	case c.AWS != nil:
		return aws.New(ctx, *c.AWS)
	case c.Azure != nil:
		credential, err := azure.Credential(*c.Azure, azcore.ClientOptions{})
		if err != nil {
			return nil, err
		}
		return azure.New(*c.Azure, credential, azcore.ClientOptions{})
	case c.GCE != nil:
		return gce.New(ctx, *c.GCE)
	case c.VSphere != nil:
		transport, err := cloud.Transport(c.VSphere.CAFile)
		if err != nil {
			return nil, err
		}
		return vsphere.New(*c.VSphere, transport)
	case c.OpenStack != nil:
		return openstack.New(*c.OpenStack, nil)
	default:
		transport, err := cloud.Transport(c.CloudStack.CAFile)
		if err != nil {
			return nil, err
		}
		return cloudstack.New(*c.CloudStack, transport)
	}
}
