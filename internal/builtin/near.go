package builtin

import (
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	coreclient "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	toolscache "k8s.io/client-go/tools/cache"

	"github.com/zonesmith/zonesmith/internal/builtin/locator"
	"github.com/zonesmith/zonesmith/internal/nameserver"
)

func newLocator(config *rest.Config, catalog *nameserver.Catalog) (*locator.Locator, error) {
	config = rest.CopyConfig(config)
	config.ContentType = runtime.ContentTypeProtobuf
	core, err := coreclient.NewForConfig(config)
	if err != nil {
		return nil, fmt.Errorf("make a client for Nodes: %w", err)
	}
	nodes := toolscache.NewListWatchFromClient(core.RESTClient(), "nodes", metav1.NamespaceAll, fields.Everything())
	return locator.New(nodes, catalog.SetNear), nil
}
