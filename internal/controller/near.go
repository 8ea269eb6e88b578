package controller

import (
	"context"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	coreclient "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	toolscache "k8s.io/client-go/tools/cache"

	"github.com/zonesmith/zonesmith/internal/builtin/locator"
	"github.com/zonesmith/zonesmith/internal/core/zoneset"
)

func newLocator(r *replica) (*locator.Locator, error) {
	config := rest.CopyConfig(r.cluster.config)
	config.ContentType = runtime.ContentTypeProtobuf
	core, err := coreclient.NewForConfig(config)
	if err != nil {
		return nil, fmt.Errorf("make a client for Nodes: %w", err)
	}
	nodes := toolscache.NewListWatchFromClient(core.RESTClient(), "nodes", metav1.NamespaceAll, fields.Everything())
	return locator.New(nodes, r.catalog.SetNear), nil
}

// locate tells the locator which of the zones give near answers.
func (a *authority) locate(all []zoneset.Zone) {
	var zones []locator.Zone
	for _, z := range all {
		if spec := inputsOf(z).Backend.Builtin; spec != nil && spec.NearAnswers != nil && z.Invalid == nil && a.DNSAddress != "0" {
			ranges, _ := locator.ParseRanges(spec.NearAnswers) // The status has the fault.
			zones = append(zones, locator.Zone{Domain: z.Domain, View: z.View, Ranges: ranges})
		}
	}
	a.locator.SetZones(zones)
}

// awaitNodes keeps a new replica from answering unlike the others, but not for long.
func (a *authority) awaitNodes(ctx context.Context) {
	select {
	case <-ctx.Done():
	case <-a.locator.Loaded():
	case <-time.After(listTimeout):
		a.log.Warn("The Nodes have not been listed, so near answers go by the zones' own ranges for now; check that Zonesmith's account may list and watch nodes")
	}
}
