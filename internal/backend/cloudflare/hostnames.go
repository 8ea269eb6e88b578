package cloudflare

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"

	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/backend/rest"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// A name may have a region, and be the origin of custom host names. Each lives in an
// API of its own, outside the batch, and is shown as a setting of the name's A, AAAA
// and CNAME sets.
const (
	customPath   = "/custom_hostnames"
	regionalPath = "/addressing/regional_hostnames"
	// customPageSize is the most that the API takes.
	customPageSize = 50
)

type customHostname struct {
	ID       string       `json:"id,omitempty"`
	Hostname string       `json:"hostname"`
	Origin   string       `json:"custom_origin_server"`
	SSL      *certificate `json:"ssl,omitempty"`
}

type certificate struct {
	Method string `json:"method"`
	Type   string `json:"type"`
}

type regionalHostname struct {
	Hostname string `json:"hostname,omitempty"`
	Region   string `json:"region_key"`
}

// hostnames is what those APIs hold.
type hostnames struct {
	// custom has the IDs of each origin's custom host names.
	custom  map[record.Name]map[string]string
	regions map[record.Name]string
}

func newHostnames() hostnames {
	return hostnames{custom: map[record.Name]map[string]string{}, regions: map[record.Name]string{}}
}

func (h hostnames) add(c customHostname) {
	origin := record.ProviderName(c.Origin)
	if h.custom[origin] == nil {
		h.custom[origin] = map[string]string{}
	}
	h.custom[origin][string(record.ProviderName(c.Hostname))] = c.ID
}

func (h hostnames) customAt(origin record.Name) []string {
	return slices.Sorted(maps.Keys(h.custom[origin]))
}

func (b *Backend) listHostnames(ctx context.Context) (hostnames, error) {
	h := newHostnames()
	if slices.Contains(b.config.Privileges, record.PrivilegeCustomHostnames) {
		listed, err := list(ctx, b, customPath, customPageSize, func(c customHostname) string { return c.ID })
		if err != nil {
			return h, fmt.Errorf("list custom host names: %w", err)
		}
		for _, c := range listed {
			h.add(c)
		}
	}
	if slices.Contains(b.config.Privileges, record.PrivilegeRegionKey) {
		if err := b.Traits().Pace.Wait(ctx); err != nil {
			return h, err
		}
		reply, err := call[[]regionalHostname](ctx, b, http.MethodGet, regionalPath, nil)
		if err != nil {
			return h, fmt.Errorf("list regional host names: %w", err)
		}
		for _, r := range reply.Result {
			h.regions[record.ProviderName(r.Hostname)] = r.Region
		}
	}
	return h, nil
}

// hostnameSteps returns the calls that go before a change's records and after them,
// so that no host name outlives its record, which alone shows that it is ours.
func (b *Backend) hostnameSteps(change record.Change) (before, after []step) {
	if !slices.ContainsFunc(change.Edits(), func(e record.Edit) bool { return proxiable(e.Key().Type) }) {
		return nil, nil
	}
	name, want := change.Name, settingsAt(change.Name, change.New)
	has, wanted := b.hostnames.customAt(name), want.CustomHostnames.Items()
	for _, host := range has {
		if !slices.Contains(wanted, host) {
			before = append(before, func(ctx context.Context) error { return b.removeCustom(ctx, name, host) })
		}
	}
	if want.RegionKey != b.hostnames.regions[name] {
		move := func(ctx context.Context) error { return b.setRegion(ctx, name, want.RegionKey) }
		if want.RegionKey == "" {
			before = append(before, move)
		} else {
			after = append(after, move)
		}
	}
	for _, host := range wanted {
		if !slices.Contains(has, host) {
			after = append(after, func(ctx context.Context) error { return b.createCustom(ctx, name, host) })
		}
	}
	return before, after
}

// settingsAt returns the settings that apply to a whole name.
func settingsAt(name record.Name, sets []record.Set) record.Settings {
	for _, set := range sets {
		if set.Name == name && proxiable(set.Type) {
			return set.Settings.Get()
		}
	}
	return record.Settings{}
}

var (
	// A host name that is taken, or beyond the plan's quota, is no fault of the zone's.
	denied = rest.Rule{Statuses: []int{http.StatusConflict, http.StatusForbidden}, Means: backend.ErrRefused}
	gone   = rest.Rule{Statuses: []int{http.StatusNotFound}, Means: backend.ErrStale}
)

func (b *Backend) createCustom(ctx context.Context, origin record.Name, host string) error {
	c := customHostname{Hostname: host, Origin: string(origin), SSL: &certificate{Method: "http", Type: "dv"}}
	reply, err := call[customHostname](ctx, b, http.MethodPost, customPath, c, denied, rest.BadRequest)
	if err != nil {
		return fmt.Errorf("custom host name %s: %w", host, err)
	}
	c.ID = reply.Result.ID
	b.hostnames.add(c)
	return nil
}

func (b *Backend) removeCustom(ctx context.Context, origin record.Name, host string) error {
	// The reply to this call has no envelope.
	if _, err := b.client.Call(ctx, http.MethodDelete, customPath+"/"+url.PathEscape(b.hostnames.custom[origin][host]), nil); err != nil {
		return fmt.Errorf("custom host name %s: %w", host, rest.Interpret(err, gone, denied, rest.BadRequest))
	}
	delete(b.hostnames.custom[origin], host)
	return nil
}

func (b *Backend) setRegion(ctx context.Context, name record.Name, region string) (err error) {
	path, rules := regionalPath+"/"+url.PathEscape(string(name)), []rest.Rule{gone, denied, rest.BadRequest}
	switch {
	case region == "":
		_, err = call[struct{}](ctx, b, http.MethodDelete, path, nil, rules...)
	case b.hostnames.regions[name] == "":
		_, err = call[struct{}](ctx, b, http.MethodPost, regionalPath, regionalHostname{string(name), region}, rules...)
	default:
		_, err = call[struct{}](ctx, b, http.MethodPatch, path, regionalHostname{Region: region}, rules...)
	}
	if err != nil {
		return fmt.Errorf("region: %w", err)
	}
	b.hostnames.regions[name] = region
	return nil
}
