// Package vsphere finds the virtual machines of a vCenter, and places them by the
// tags above them.
package vsphere

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"

	"github.com/vmware/govmomi/session"
	"github.com/vmware/govmomi/vapi/rest"
	"github.com/vmware/govmomi/vim25"
	"github.com/vmware/govmomi/vim25/soap"
	"github.com/vmware/govmomi/vim25/types"

	"github.com/zonesmith/zonesmith/internal/nodes/cloud"
	"github.com/zonesmith/zonesmith/internal/nodes/config"
)

const scheme = "vsphere://"

var providerIDPattern = regexp.MustCompile(`^` + scheme + `[0-9a-fA-F-]{36}$`)

// Cloud is one vCenter.
type Cloud struct {
	config    config.VSphere
	transport http.RoundTripper
	// A vCenter allows few sessions, so these are kept. Tags need the second.
	soap *vim25.Client
	rest *rest.Client
	// known has the VM that each UUID was last seen on, which outlasts an outage
	// of its datastore.
	known map[string]types.ManagedObjectReference
}

// New checks that the password can be read, and makes no call.
func New(c config.VSphere, transport http.RoundTripper) (*Cloud, error) {
	if _, err := cloud.ReadSecret(c.PasswordFile); err != nil {
		return nil, fmt.Errorf("read passwordFile: %w", err)
	}
	return &Cloud{config: c, transport: transport, known: map[string]types.ManagedObjectReference{}}, nil
}

// Owns takes every vSphere ID: they name no vCenter.
func (*Cloud) Owns(providerID string) bool { return providerIDPattern.MatchString(providerID) }

// Instances finds the VMs that match, and then reads those.
func (c *Cloud) Instances(ctx context.Context, queries []cloud.Query) ([]cloud.Instance, error) {
	if err := c.login(ctx); err != nil {
		return nil, fmt.Errorf("log in to vCenter: %w", err)
	}
	index, err := c.indexFor(ctx, queries)
	if err != nil {
		return nil, fmt.Errorf("list VMs: %w", err)
	}
	matches := make([][]types.ManagedObjectReference, len(queries))
	var all []types.ManagedObjectReference
	for i, q := range queries {
		matches[i] = index.find(q)
		all = append(all, matches[i]...)
	}
	described, err := c.describe(ctx, all)
	if err != nil {
		return nil, err
	}
	instances := make([]cloud.Instance, len(queries))
	for i, q := range queries {
		if q.ProviderID != "" && len(matches[i]) == 0 {
			instances[i] = index.missing(c.known[uuidOf(q.ProviderID)])
			continue
		}
		var found []cloud.Instance
		for _, vm := range matches[i] {
			found = append(found, described[vm])
		}
		if instances[i] = choose(found); instances[i].State.Exists() {
			chosen := slices.IndexFunc(found, func(f cloud.Instance) bool { return f.State == instances[i].State })
			c.known[uuidOf(instances[i].ProviderID)] = matches[i][chosen]
		}
	}
	return instances, nil
}

// choose is cloud.Only, except among VMs that share a BIOS UUID, as a VM and its replica do. A
// providerID cannot tell those apart, so the one that runs is the Node's.
func choose(found []cloud.Instance) cloud.Instance {
	if i := slices.IndexFunc(found, func(i cloud.Instance) bool { return i.State == cloud.Unknown }); i >= 0 {
		return found[i]
	}
	if len(found) < 2 || slices.ContainsFunc(found, func(i cloud.Instance) bool { return i.ProviderID != found[0].ProviderID }) {
		return cloud.Only(found)
	}
	running := slices.DeleteFunc(slices.Clone(found), func(i cloud.Instance) bool { return i.State != cloud.Running })
	if len(running) == 1 {
		return running[0]
	}
	return cloud.Instance{Why: fmt.Errorf("%d VMs have the BIOS UUID %s, and %d of them run; leave one powered on, or give the copies UUIDs of their own",
		len(found), uuidOf(found[0].ProviderID), len(running))}
}

// login opens whichever session is missing or has lapsed.
func (c *Cloud) login(ctx context.Context) error {
	if c.soap == nil {
		endpoint, err := url.Parse(c.config.Endpoint)
		if err != nil {
			return err
		}
		if endpoint.Path == "" || endpoint.Path == "/" {
			endpoint.Path = vim25.Path
		}
		wire := soap.NewClient(endpoint, false)
		wire.Transport = c.transport
		client, err := vim25.NewClient(ctx, wire)
		if err != nil {
			return err
		}
		c.soap, c.rest = client, rest.NewClient(client)
		c.rest.Transport = c.transport
	}
	password, err := cloud.ReadSecret(c.config.PasswordFile)
	if err != nil {
		return err
	}
	user := url.UserPassword(c.config.Username, password)

	manager := session.NewManager(c.soap)
	current, err := manager.UserSession(ctx)
	if err == nil && current == nil {
		err = manager.Login(ctx, user)
	}
	if err != nil {
		return err
	}
	tagging, err := c.rest.Session(ctx)
	if err == nil && tagging == nil {
		err = c.rest.Login(ctx, user)
	}
	return err
}
