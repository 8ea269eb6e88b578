package azure

import (
	"context"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"
	corev1 "k8s.io/api/core/v1"

	"github.com/zonesmith/zonesmith/internal/nodes/cloud"
)

// networkResource is an interface or a public address. They are read through the
// SDK's core, because its network package is 140,000 lines for two listings.
type networkResource struct {
	ID         string `json:"id"`
	Properties struct {
		IPAddress        string            `json:"ipAddress"`
		IPConfigurations []ipConfiguration `json:"ipConfigurations"`
		DNSSettings      struct {
			InternalFQDN string `json:"internalFqdn"`
		} `json:"dnsSettings"`
	} `json:"properties"`
}

type ipConfiguration struct {
	Properties struct {
		Primary bool   `json:"primary"`
		Private string `json:"privateIPAddress"`
		Public  struct {
			ID string `json:"id"`
		} `json:"publicIPAddress"`
	} `json:"properties"`
}

// A scale set lists its members' network resources itself, in an older API version.
const networkVersion, scaleSetNetworkVersion = "2025-03-01", "2018-10-01"

var networkParent = regexp.MustCompile(`(?i)^/subscriptions/[^/]+/resourceGroups/[^/]+/providers/(?:Microsoft\.Network|(Microsoft\.Compute/virtualMachineScaleSets/[^/]+))`)

// addAddresses adds those of the primary configuration, and of the IPv6 one beside
// it. The others belong to Pods.
func (l *lookup) addAddresses(ctx context.Context, i *cloud.Instance, nicID, hostname string) error {
	if nicID == "" {
		return nil
	}
	nic, err := l.networkResource(ctx, nicID, "networkInterfaces")
	if err != nil {
		return err
	}
	all := nic.Properties.IPConfigurations
	var public []string
	for _, index := range []int{
		slices.IndexFunc(all, func(c ipConfiguration) bool { return c.Properties.Primary || len(all) == 1 }),
		slices.IndexFunc(all, func(c ipConfiguration) bool { return strings.Contains(c.Properties.Private, ":") }),
	} {
		if index < 0 {
			continue
		}
		i.Add(corev1.NodeInternalIP, all[index].Properties.Private)
		if id := all[index].Properties.Public.ID; id != "" {
			address, err := l.networkResource(ctx, id, "publicIPAddresses")
			if err != nil {
				return err
			}
			public = append(public, address.Properties.IPAddress)
		}
	}
	i.Add(corev1.NodeHostName, hostname)
	i.Add(corev1.NodeInternalDNS, nic.Properties.DNSSettings.InternalFQDN)
	i.Add(corev1.NodeExternalIP, public...)
	return nil
}

// networkResource finds an ID in the listing of its own group or scale set, which
// need not be the VM's.
func (l *lookup) networkResource(ctx context.Context, id, kind string) (networkResource, error) {
	parent := networkParent.FindStringSubmatch(id)
	if parent == nil {
		return networkResource{}, fmt.Errorf("%q is not the ID of a network resource", id)
	}
	version := networkVersion
	if parent[1] != "" {
		version = scaleSetNetworkVersion
	}
	url := runtime.JoinPaths(l.network.Endpoint(), parent[0], kind) + "?api-version=" + version
	listed, err := l.listings.get(url, func() (map[string]networkResource, error) { return l.listNetwork(ctx, url) })
	resource, found := listed[strings.ToLower(id)]
	if err == nil && !found {
		err = fmt.Errorf("%s is not listed yet, or we may not read it", id)
	}
	return resource, err
}

func (c *Cloud) listNetwork(ctx context.Context, url string) (map[string]networkResource, error) {
	listed := map[string]networkResource{}
	for url != "" {
		request, err := runtime.NewRequest(ctx, http.MethodGet, url)
		if err != nil {
			return nil, err
		}
		response, err := c.network.Pipeline().Do(request)
		if err != nil {
			return nil, err
		}
		if response.StatusCode != http.StatusOK {
			return nil, runtime.NewResponseError(response)
		}
		var page struct {
			Value    []networkResource `json:"value"`
			NextLink string            `json:"nextLink"`
		}
		if err := runtime.UnmarshalAsJSON(response, &page); err != nil {
			return nil, err
		}
		for _, resource := range page.Value {
			listed[strings.ToLower(resource.ID)] = resource
		}
		url = page.NextLink
	}
	return listed, nil
}
