// Package cloudstack finds CloudStack virtual machines.
package cloudstack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/zonesmith/zonesmith/internal/nodes/cloud"
	"github.com/zonesmith/zonesmith/internal/nodes/config"
)

// pageSize is the most that a server allows by default.
const pageSize = 500

// The second form is Cluster API's.
var providerIDPattern = regexp.MustCompile(`^(?:external-cloudstack://|cloudstack:///)([0-9a-f-]{36})$`)

// Cloud is one account or project.
type Cloud struct {
	config config.CloudStack
	client *http.Client
}

// New checks that the keys can be read, and makes no call.
func New(c config.CloudStack, transport http.RoundTripper) (*Cloud, error) {
	cs := &Cloud{config: c, client: &http.Client{Transport: transport}}
	_, _, err := cs.keys()
	return cs, err
}

// Owns takes every CloudStack ID: they name no account.
func (*Cloud) Owns(providerID string) bool { return providerIDPattern.MatchString(providerID) }

// Instances lists the account's machines once, or asks for a few by ID.
func (c *Cloud) Instances(ctx context.Context, queries []cloud.Query) (_ []cloud.Instance, err error) {
	var machines map[string]machine
	few := cloud.FewQueries(queries)
	if !few {
		if machines, err = c.listAll(ctx); err != nil {
			return nil, err
		}
	}
	byName := map[string][]cloud.Instance{}
	for _, m := range machines {
		name := strings.ToLower(m.Name)
		byName[name] = append(byName[name], c.instance(m))
	}
	instances := make([]cloud.Instance, len(queries))
	for i, q := range queries {
		if match := providerIDPattern.FindStringSubmatch(q.ProviderID); match == nil {
			// A machine's name is one label.
			host, _, _ := strings.Cut(q.Name, ".")
			instances[i] = cloud.Only(byName[host])
		} else if m, listed := machines[match[1]]; listed {
			instances[i] = c.instance(m)
		} else if instances[i], err = c.get(ctx, match[1]); err != nil {
			// With no listing before it, a failed call most likely means that all would fail.
			if few {
				return nil, err
			}
			instances[i].Why = err
		}
	}
	return instances, nil
}

func (c *Cloud) listAll(ctx context.Context) (map[string]machine, error) {
	machines := map[string]machine{}
	for number := 1; ; number++ {
		page, err := c.list(ctx, url.Values{"page": {strconv.Itoa(number)}, "pagesize": {strconv.Itoa(pageSize)}})
		if err != nil {
			return nil, err
		}
		before := len(machines)
		for _, m := range page.Machines {
			machines[m.ID] = m
		}
		if len(machines) >= page.Count || len(machines) == before {
			return machines, nil
		}
	}
}

// get asks for one machine. Only this can show it gone: the pages of a listing shift
// when a machine is deleted while they are read.
func (c *Cloud) get(ctx context.Context, id string) (cloud.Instance, error) {
	page, err := c.list(ctx, url.Values{"id": {id}})
	switch refusal, refused := errors.AsType[*apiError](err); {
	case refused && refusal.noSuch(id), err == nil && len(page.Machines) == 0:
		return cloud.Instance{State: cloud.Gone}, nil
	case err != nil:
		return cloud.Instance{}, err
	}
	return c.instance(page.Machines[0]), nil
}

func (c *Cloud) instance(m machine) cloud.Instance {
	i := cloud.Instance{
		State:      cloud.Running,
		ProviderID: "external-cloudstack://" + m.ID,
		Zone:       m.Zone,
		Region:     cmp.Or(c.config.Region, m.Zone),
		Type:       notInOffering.ReplaceAllString(m.Offering, ""),
	}
	if c.config.AlphanumericLabels {
		i.Zone, i.Type = notAlphanumeric.ReplaceAllString(i.Zone, ""), notAlphanumeric.ReplaceAllString(i.Type, "")
	}
	switch m.State {
	case "Destroyed", "Expunging":
		return cloud.Instance{State: cloud.Gone}
	case "Error", "Unknown":
		return cloud.Instance{Why: fmt.Errorf("CloudStack gives the state of %s as %s", m.ID, m.State)}
	case "Stopped", "Shutdown":
		i.State = cloud.Stopped
	}
	for _, nic := range m.NICs {
		if nic.Default {
			i.Add(corev1.NodeInternalIP, nic.IPv4, nic.IPv6)
		}
	}
	// The API's "hostname" is the hypervisor's.
	i.Add(corev1.NodeHostName, m.Name)
	i.Add(corev1.NodeExternalIP, m.PublicIP)
	return i
}

var (
	// notInOffering is dropped from a type, because a label cannot hold it.
	notInOffering   = regexp.MustCompile(`[^A-Za-z0-9_.-]`)
	notAlphanumeric = regexp.MustCompile(`[^A-Za-z0-9]`)
)
