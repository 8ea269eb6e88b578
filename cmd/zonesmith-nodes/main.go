// Zonesmith-nodes gives Nodes and PersistentVolumes their placement and addresses
// from the clouds, and on AWS gives Services load balancers. It is a binary of its own
// so that zonesmith carries no compute SDK.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"

	"github.com/zonesmith/zonesmith/internal/kube/process"
	"github.com/zonesmith/zonesmith/internal/nodes"
	"github.com/zonesmith/zonesmith/internal/nodes/aws"
	"github.com/zonesmith/zonesmith/internal/nodes/azure"
	"github.com/zonesmith/zonesmith/internal/nodes/cloud"
	"github.com/zonesmith/zonesmith/internal/nodes/cloudstack"
	"github.com/zonesmith/zonesmith/internal/nodes/config"
	"github.com/zonesmith/zonesmith/internal/nodes/gce"
	"github.com/zonesmith/zonesmith/internal/nodes/openstack"
	"github.com/zonesmith/zonesmith/internal/nodes/vsphere"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// A second signal ends the process at once.
	context.AfterFunc(ctx, stop)
	os.Exit(process.Execute(ctx, nodes.Command(open), os.Args[1:], os.Stdout, os.Stderr))
}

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
