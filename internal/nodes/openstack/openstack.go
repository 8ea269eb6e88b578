// Package openstack finds Nova servers.
package openstack

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/gophercloud/gophercloud/v2"
	"github.com/gophercloud/gophercloud/v2/openstack"
	"github.com/gophercloud/gophercloud/v2/openstack/compute/v2/servers"
	"github.com/gophercloud/gophercloud/v2/openstack/config/clouds"
	"github.com/gophercloud/gophercloud/v2/pagination"
	corev1 "k8s.io/api/core/v1"

	"github.com/zonesmith/zonesmith/internal/nodes/cloud"
	"github.com/zonesmith/zonesmith/internal/nodes/config"
)

// microversion is the first that gives a flavor's name with its server.
const microversion = "2.47"

var providerIDPattern = regexp.MustCompile(`^openstack://([^/]*)/([0-9a-f-]{36})$`)

// Cloud is one region of one project.
type Cloud struct {
	config    config.OpenStack
	region    string
	transport http.RoundTripper
	// nova is nil until a login has succeeded, and again once it is refused.
	nova *gophercloud.ServiceClient
}

// New reads clouds.yaml, and makes no call. A nil transport is the usual one,
// with the file's TLS settings.
func New(c config.OpenStack, transport http.RoundTripper) (*Cloud, error) {
	_, endpoint, tlsConfig, err := readEntry(c)
	if err != nil {
		return nil, err
	}
	if transport == nil {
		usual := http.DefaultTransport.(*http.Transport).Clone()
		usual.TLSClientConfig, transport = tlsConfig, usual
	}
	return &Cloud{config: c, region: endpoint.Region, transport: transport}, nil
}

func readEntry(c config.OpenStack) (gophercloud.AuthOptions, gophercloud.EndpointOpts, *tls.Config, error) {
	options := []clouds.ParseOption{clouds.WithCloudName(c.Cloud), clouds.WithIdentityEndpoint(c.Endpoint), clouds.WithRegion(c.Region)}
	if c.CloudsFile != "" {
		options = append(options, clouds.WithLocations(c.CloudsFile))
	}
	auth, endpoint, tlsConfig, err := clouds.Parse(options...)
	if err != nil {
		err = fmt.Errorf("read the entry %q of clouds.yaml: %w", c.Cloud, err)
	}
	return auth, endpoint, tlsConfig, err
}

func (c *Cloud) login(ctx context.Context) error {
	auth, endpoint, _, err := readEntry(c.config)
	if err != nil {
		return err
	}
	auth.AllowReauth, endpoint.Region = true, c.region
	provider, err := openstack.NewClient(auth.IdentityEndpoint)
	if err != nil {
		return err
	}
	provider.HTTPClient.Transport = c.transport
	if err := openstack.AuthenticateV3(ctx, provider, &auth, gophercloud.EndpointOpts{}); err != nil {
		return err
	}
	nova, err := openstack.NewComputeV2(provider, endpoint)
	if err != nil {
		return err
	}
	nova.Microversion, c.nova = microversion, nova
	return nil
}

// Owns takes the IDs of our region, and those that name none.
func (c *Cloud) Owns(providerID string) bool {
	match := providerIDPattern.FindStringSubmatch(providerID)
	return match != nil && (match[1] == "" || match[1] == c.region)
}

// Instances lists the project's servers once, or asks for a few by ID.
func (c *Cloud) Instances(ctx context.Context, queries []cloud.Query) ([]cloud.Instance, error) {
	if c.nova == nil {
		if err := c.login(ctx); err != nil {
			return nil, fmt.Errorf("log in to Keystone: %w", err)
		}
	}
	instances, err := c.find(ctx, queries)
	if _, refused := errors.AsType[*gophercloud.ErrUnableToReauthenticate](err); refused {
		c.nova = nil // The file may hold newer credentials.
	}
	return instances, err
}

func (c *Cloud) find(ctx context.Context, queries []cloud.Query) (_ []cloud.Instance, err error) {
	byID, byName := map[string]cloud.Instance{}, map[string][]cloud.Instance{}
	few := cloud.FewQueries(queries)
	if !few {
		err := servers.List(c.nova, nil).EachPage(ctx, func(_ context.Context, page pagination.Page) (bool, error) {
			var listed []server
			err := servers.ExtractServersInto(page, &listed)
			for _, s := range listed {
				name := strings.ToLower(s.Name)
				byID[s.ID] = c.instance(s)
				byName[name] = append(byName[name], byID[s.ID])
			}
			return true, err
		})
		if err != nil {
			return nil, fmt.Errorf("list servers: %w", err)
		}
	}

	instances := make([]cloud.Instance, len(queries))
	for i, q := range queries {
		if match := providerIDPattern.FindStringSubmatch(q.ProviderID); match == nil {
			matches := byName[q.Name]
			if len(matches) == 0 {
				// Guests often add a domain, such as novalocal.
				host, _, _ := strings.Cut(q.Name, ".")
				matches = byName[host]
			}
			instances[i] = cloud.Only(matches)
		} else if found, listed := byID[match[2]]; listed {
			instances[i] = found
		} else if instances[i], err = c.get(ctx, match[2]); err != nil {
			// Nova answers 500 for a server in a cell that is down, which says nothing of the others.
			if few && !gophercloud.ResponseCodeIs(err, http.StatusInternalServerError) {
				return nil, err
			}
			instances[i].Why = err
		}
	}
	return instances, nil
}

// get asks for one server. Only this can show it gone: a listing silently skips a cell that is down.
func (c *Cloud) get(ctx context.Context, id string) (cloud.Instance, error) {
	var s server
	err := servers.Get(ctx, c.nova, id).ExtractInto(&s)
	if err == nil {
		return c.instance(s), nil
	}
	// A 404 counts only if it is Nova's, and not a proxy's.
	if refusal, ok := errors.AsType[gophercloud.ErrUnexpectedResponseCode](err); ok &&
		refusal.Actual == http.StatusNotFound && bytes.Contains(refusal.Body, []byte("itemNotFound")) {
		return cloud.Instance{State: cloud.Gone}, nil
	}
	return cloud.Instance{}, fmt.Errorf("get server %s: %w", id, err)
}

// server has types for the fields that the SDK's leaves untyped.
type server struct {
	ID         string `json:"id"`
	Name       string `json:"name"`
	Status     string `json:"status"`
	Zone       string `json:"OS-EXT-AZ:availability_zone"`
	AccessIPv4 string `json:"accessIPv4"`
	AccessIPv6 string `json:"accessIPv6"`
	Flavor     struct {
		Name string `json:"original_name"`
	} `json:"flavor"`
	Metadata struct {
		Hostname string `json:"hostname"`
	} `json:"metadata"`
	// Networks are by name.
	Networks map[string][]struct {
		Address string `json:"addr"`
		Kind    string `json:"OS-EXT-IPS:type"`
	} `json:"addresses"`
}

func (c *Cloud) instance(s server) cloud.Instance {
	i := cloud.Instance{State: cloud.Running, ProviderID: "openstack:///" + s.ID, Zone: s.Zone, Region: c.region, Type: s.Flavor.Name}
	switch s.Status {
	case "DELETED":
		return cloud.Instance{State: cloud.Gone}
	case "UNKNOWN", "ERROR", "":
		return cloud.Instance{Why: fmt.Errorf("the server %s has the status %q", s.ID, s.Status)}
	// A soft-deleted server can be restored.
	case "SHUTOFF", "SUSPENDED", "PAUSED", "SHELVED", "SHELVED_OFFLOADED", "SOFT_DELETED":
		i.State = cloud.Stopped
	}
	external := []string{s.AccessIPv4, s.AccessIPv6}
	internal := c.config.InternalNetworks
	// The listed networks come first. Add drops the repeats.
	for _, network := range slices.Concat(internal, slices.Sorted(maps.Keys(s.Networks))) {
		for _, a := range s.Networks[network] {
			if a.Kind == "floating" || slices.Contains(c.config.PublicNetworks, network) {
				external = append(external, a.Address)
			} else if len(internal) == 0 || slices.Contains(internal, network) {
				i.Add(corev1.NodeInternalIP, a.Address)
			}
		}
	}
	i.Add(corev1.NodeExternalIP, external...)
	i.Add(corev1.NodeHostName, s.Metadata.Hostname)
	return i
}
