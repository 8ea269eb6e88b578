package nsx

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"

	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

const (
	maxPageSize = 1000
	// maxLeaves is the most records in one write.
	maxLeaves = 500
	// listAttempts is how often a listing is tried when concurrent edits make it miss records.
	listAttempts = 3
)

// dnsRecord is a record as the Policy API has it. It lacks what the server
// computes, which must not be sent back.
type dnsRecord struct {
	ResourceType string   `json:"resource_type"`
	ID           string   `json:"id"`
	DisplayName  string   `json:"display_name,omitempty"`
	ZonePath     string   `json:"zone_path"`
	Name         string   `json:"record_name"`
	Type         string   `json:"record_type"`
	Values       []string `json:"record_values"`
	TTL          uint32   `json:"ttl,omitempty"`
	Tags         []tag    `json:"tags"`
	Revision     *int64   `json:"_revision,omitempty"`
	Protection   string   `json:"_protection,omitempty"`
	Deleted      bool     `json:"marked_for_delete,omitempty"`
}

// node is one level of a hierarchical write.
type node struct {
	ResourceType string     `json:"resource_type"`
	ID           string     `json:"id,omitempty"`
	TargetType   string     `json:"target_type,omitempty"`
	Deleted      bool       `json:"marked_for_delete,omitempty"`
	Record       *dnsRecord `json:"DnsRecord,omitempty"`
	Children     []node     `json:"children,omitempty"`
}

// Domain asks NSX for the domain of a zone.
func Domain(ctx context.Context, connection Connection, zone ZonePath) (record.Name, error) {
	c := newClient(connection)
	defer c.close()
	return c.domain(ctx, zone)
}

func (c *client) domain(ctx context.Context, zone ZonePath) (record.Name, error) {
	found, err := get[struct {
		Domain string `json:"dns_domain_name"`
	}](ctx, c, zone.String(), nil)
	switch {
	case replied(err, (*apiError).notFound):
		return "", fmt.Errorf("%w: check the path %s, and that NSX is 9.2.0 or later: %w", backend.ErrNoZone, zone, err)
	case err != nil:
		return "", err
	}
	domain, err := record.ParseName(found.Domain)
	if err != nil || domain.IsWildcard() {
		return "", fmt.Errorf("%w: %s has %.260q for a domain", backend.ErrNoZone, zone, found.Domain)
	}
	return domain, nil
}

// record returns the record with an ID, or nil.
func (c *client) record(ctx context.Context, zone ZonePath, id string) (*dnsRecord, error) {
	r, err := get[dnsRecord](ctx, c, zone.recordsPath()+"/"+id, nil)
	switch {
	case replied(err, (*apiError).notFound), err == nil && r.Deleted:
		return nil, nil
	case err != nil:
		return nil, err
	}
	return &r, nil
}

var errIncomplete = errors.New("NSX listed fewer records than it counted")

// records returns a zone's records by ID, and perhaps some of other zones. It does
// not use search, whose index lags.
func (c *client) records(ctx context.Context, zone ZonePath) (all map[string]dnsRecord, err error) {
	for range listAttempts {
		if all, err = c.walkPages(ctx, zone); !errors.Is(err, errIncomplete) {
			break
		}
	}
	return all, err
}

// walkPages checks the number of records against the first page's count, because a deletion
// between two requests moves a record onto a page that has been read. It does not stop at that
// count, because a creation moves a record beyond it.
func (c *client) walkPages(ctx context.Context, zone ZonePath) (map[string]dnsRecord, error) {
	type page struct {
		Results []dnsRecord `json:"results"`
		Cursor  string      `json:"cursor"`
		Count   *int        `json:"result_count"`
	}
	all, followed := map[string]dnsRecord{}, map[string]bool{}
	query := url.Values{"zone_path": {zone.String()}}
	var count *int
	for size := maxPageSize; ; {
		query.Set("page_size", strconv.Itoa(size))
		p, err := get[page](ctx, c, zone.recordsPath(), query)
		if size > 1 && replied(err, (*apiError).pageTooLarge) {
			size /= 2
			continue
		}
		if count != nil && len(all) >= *count && replied(err, (*apiError).refused) {
			return all, nil // The last page had a cursor too.
		}
		if err != nil {
			return nil, err
		}
		if count == nil {
			count = p.Count
		}
		for _, r := range p.Results {
			all[r.ID] = r
		}
		switch last := p.Cursor == "" || followed[p.Cursor]; {
		case count == nil:
			return nil, errors.New("NSX's list of records has no result_count")
		case len(all) >= *count && (last || len(followed) == 0 || len(p.Results) == 0):
			return all, nil
		case last:
			return nil, fmt.Errorf("%w: %d of %d", errIncomplete, len(all), *count)
		}
		followed[p.Cursor] = true
		query.Set("cursor", p.Cursor)
	}
}

// write creates, updates and deletes records in one transaction, provided that
// each is at the revision it states.
func (c *client) write(ctx context.Context, zone ZonePath, records []dnsRecord) error {
	header := http.Header{"Content-Type": {"application/json"}}
	leaves := make([]node, len(records))
	for i, r := range records {
		if r.Protection == "REQUIRE_OVERRIDE" {
			// It is ours, but another principal identity made it, as nsx-operator's does.
			header.Set("X-Allow-Overwrite", "true")
		}
		r.ResourceType, r.Protection = "DnsRecord", ""
		leaves[i] = node{ResourceType: "ChildDnsRecord", ID: r.ID, Deleted: r.Deleted, Record: &r}
	}
	reference := func(kind, id string, children ...node) node {
		return node{ResourceType: "ChildResourceReference", TargetType: kind, ID: id, Children: children}
	}
	body, err := json.Marshal(node{
		ResourceType: "OrgRoot",
		Children:     []node{reference("Org", zone.Org, reference("Project", zone.Project, leaves...))},
	})
	if err != nil {
		return err
	}
	_, err = c.ask(ctx, request{
		method: http.MethodPatch,
		path:   policyAPI + "/org-root",
		query:  url.Values{"enforce_revision_check": {"true"}},
		header: header,
		body:   body,
	})
	return err
}
