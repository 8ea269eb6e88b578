// Package gce finds Compute Engine instances and persistent disks.
package gce

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"path"
	"regexp"
	"slices"
	"strings"

	"google.golang.org/api/compute/v1"
	"google.golang.org/api/googleapi"
	"google.golang.org/api/option"
	corev1 "k8s.io/api/core/v1"

	"github.com/zonesmith/zonesmith/internal/nodes/cloud"
	"github.com/zonesmith/zonesmith/internal/nodes/config"
)

// namesPerCall keeps a filter of 63-byte names well within a URL.
const namesPerCall = 50

var (
	providerIDPattern   = regexp.MustCompile(`^gce://([^/]+)/([a-z0-9-]+)/([a-z0-9-]+)$`)
	internalNamePattern = regexp.MustCompile(`^[^.]+\.(?:[^.]+\.)?c\..+\.internal$`)
)

// Cloud is one project, in all its zones.
type Cloud struct {
	project string
	service *compute.Service
}

// New finds credentials, and makes no call to Compute Engine. The options are the SDK's.
func New(ctx context.Context, c config.GCE, options ...option.ClientOption) (*Cloud, error) {
	options = append(options, option.WithScopes(compute.ComputeReadonlyScope))
	if c.Endpoint != "" {
		options = append(options, option.WithEndpoint(strings.TrimSuffix(strings.TrimRight(c.Endpoint, "/"), "/compute/v1")+"/compute/v1/"))
	}
	service, err := compute.NewService(ctx, options...)
	if err != nil {
		return nil, fmt.Errorf("set up the Compute Engine client: %w", err)
	}
	return &Cloud{project: c.Project, service: service}, nil
}

// Owns takes the IDs of our project.
func (c *Cloud) Owns(providerID string) bool {
	match := providerIDPattern.FindStringSubmatch(providerID)
	return match != nil && match[1] == c.project
}

// Instances lists the names in every zone at once.
func (c *Cloud) Instances(ctx context.Context, queries []cloud.Query) ([]cloud.Instance, error) {
	names := make([]string, len(queries))
	for i, q := range queries {
		names[i], _, _ = strings.Cut(path.Base(cmp.Or(q.ProviderID, q.Name)), ".")
	}
	listed, whole, err := c.list(ctx, names)
	if err != nil {
		return nil, err
	}
	instances := make([]cloud.Instance, len(queries))
	for i, q := range queries {
		var matches []cloud.Instance
		for _, vm := range listed[names[i]] {
			if found := c.instance(vm, q); fits(found, q) {
				matches = append(matches, found)
			}
		}
		switch {
		case q.ProviderID != "" && len(matches) == 0:
			instances[i] = c.get(ctx, q)
		case q.ProviderID == "" && !whole:
			// Names are unique only within a zone.
			instances[i].Why = errors.New("some zones could not be listed, so a name is not enough to tell the instance")
		default:
			instances[i] = cloud.Only(matches)
		}
	}
	return instances, nil
}

// fits reports whether an instance with the right name is the Node's. A Node that is named by
// an internal DNS name must also match that name's project and zone.
func fits(i cloud.Instance, q cloud.Query) bool {
	if q.ProviderID != "" {
		return q.ProviderID == i.ProviderID
	}
	return !internalNamePattern.MatchString(q.Name) ||
		slices.ContainsFunc(i.Addresses, func(a corev1.NodeAddress) bool { return a.Address == q.Name })
}

// list returns the instances by name, and whether every zone answered.
func (c *Cloud) list(ctx context.Context, names []string) (listed map[string][]*compute.Instance, whole bool, err error) {
	listed, whole = map[string][]*compute.Instance{}, true
	for chunk := range slices.Chunk(slices.Compact(slices.Sorted(slices.Values(names))), namesPerCall) {
		call := c.service.Instances.AggregatedList(c.project).Filter("name eq '(" + strings.Join(chunk, "|") + ")'").ReturnPartialSuccess(true)
		err := call.Pages(ctx, func(page *compute.InstanceAggregatedList) error {
			whole = whole && len(page.Unreachables) == 0
			for _, zone := range page.Items {
				whole = whole && (zone.Warning == nil || zone.Warning.Code != "UNREACHABLE")
				for _, vm := range zone.Instances {
					listed[vm.Name] = append(listed[vm.Name], vm)
				}
			}
			return nil
		})
		if err != nil {
			return nil, false, fmt.Errorf("list instances: %w", err)
		}
	}
	return listed, whole, nil
}

// get asks for an instance that the listing lacks. Only this can show it gone.
func (c *Cloud) get(ctx context.Context, q cloud.Query) cloud.Instance {
	zone, name := path.Base(path.Dir(q.ProviderID)), path.Base(q.ProviderID)
	vm, err := c.service.Instances.Get(c.project, zone, name).Context(ctx).Do()
	if err == nil {
		return c.instance(vm, q)
	}
	if refusal, ok := errors.AsType[*googleapi.Error](err); ok && refusal.Code == http.StatusNotFound && len(refusal.Errors) > 0 && refusal.Errors[0].Reason == "notFound" {
		return cloud.Instance{State: cloud.Gone}
	}
	return cloud.Instance{Why: fmt.Errorf("get instance %s: %w", name, err)}
}

func (c *Cloud) instance(vm *compute.Instance, q cloud.Query) cloud.Instance {
	zone := path.Base(vm.Zone)
	i := cloud.Instance{
		State:      cloud.Running,
		ProviderID: "gce://" + c.project + "/" + zone + "/" + vm.Name,
		Zone:       zone,
		Region:     regionOf(zone),
		Type:       path.Base(vm.MachineType),
	}
	// TERMINATED is Compute Engine's word for stopped.
	if slices.Contains([]string{"TERMINATED", "STOPPED", "SUSPENDED"}, vm.Status) {
		i.State = cloud.Stopped
	}
	for _, nic := range vm.NetworkInterfaces {
		i.Add(corev1.NodeInternalIP, nic.NetworkIP, nic.Ipv6Address)
		for _, access := range nic.AccessConfigs {
			i.Add(corev1.NodeExternalIP, access.NatIP)
		}
		for _, access := range nic.Ipv6AccessConfigs {
			// An interface with an external IPv6 address has no internal one.
			i.Add(corev1.NodeInternalIP, access.ExternalIpv6)
		}
	}

	project := c.project
	if domain, id, scoped := strings.Cut(project, ":"); scoped {
		project = id + "." + domain
	}
	name := vm.Name + "." + zone + ".c." + project + ".internal"
	// The API does not say whether a project still uses global DNS, but a Node's name does.
	if global := vm.Name + ".c." + project + ".internal"; q.Name == global {
		name = global
	}
	i.Add(corev1.NodeInternalDNS, name)
	i.Add(corev1.NodeHostName, cmp.Or(vm.Hostname, name))
	return i
}

func regionOf(zone string) string { return zone[:max(0, strings.LastIndex(zone, "-"))] }
