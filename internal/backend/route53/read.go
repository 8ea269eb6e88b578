package route53

import (
	"context"
	"errors"
	"fmt"
	"slices"

	sdk "github.com/aws/aws-sdk-go-v2/service/route53"
	"github.com/aws/aws-sdk-go-v2/service/route53/types"
	"k8s.io/utils/ptr"

	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// Read lists the zone, 300 sets to a request. Route 53 has no version to ask for.
func (b *Backend) Read(ctx context.Context, _ backend.Version) (backend.Contents, error) {
	if err := b.connect(ctx); err != nil {
		return backend.Contents{}, err
	}
	var order []record.Key
	var apex record.Name
	stored := make(listing, len(b.stored))
	input := &sdk.ListResourceRecordSetsInput{HostedZoneId: &b.config.HostedZoneID}
	for {
		page, err := b.list(ctx, input)
		if err != nil {
			return backend.Contents{}, err
		}
		progress := false
		for _, listed := range page.ResourceRecordSets {
			if listed.Type == types.RRTypeSoa {
				apex = decodeName(listed.Name)
			} else if key := keyOf(listed); stored.add(listed) {
				if progress = true; len(stored[key]) == 1 {
					order = append(order, key)
				}
			}
		}
		if !page.IsTruncated {
			break
		}
		if !progress || page.NextRecordName == nil {
			return backend.Contents{}, errors.New("the listing of the hosted zone does not move on to its next page; check the endpoint")
		}
		input.StartRecordName, input.StartRecordType = page.NextRecordName, page.NextRecordType
		input.StartRecordIdentifier = page.NextRecordIdentifier
	}
	// The SOA tells the domain without a further permission.
	if apex != b.config.Domain {
		return backend.Contents{}, fmt.Errorf("%w: the hosted zone %s is for %q; correct hostedZoneID or the domain",
			backend.ErrNoZone, b.config.HostedZoneID, apex)
	}
	b.stored = stored
	clear(b.present)
	contents := backend.Contents{Sets: make([]record.Set, len(order))}
	for i, key := range order {
		b.present[group(key)]++
		contents.Sets[i] = decodeAll(stored[key])
	}
	return contents, nil
}

// listing has Route 53's record sets for each set of ours. A set with weights has several.
type listing map[record.Key][]types.ResourceRecordSet

// add reports false for a record set that the listing has already.
func (l listing) add(listed types.ResourceRecordSet) bool {
	if listed.AliasTarget != nil {
		listed.TTL = nil // Emulators list one, which no DELETE may have.
	}
	key := keyOf(listed)
	if slices.ContainsFunc(l[key], func(r types.ResourceRecordSet) bool { return ptr.Equal(r.SetIdentifier, listed.SetIdentifier) }) {
		return false
	}
	l[key] = append(l[key], listed)
	return true
}

// Lookup implements backend.SetReader with the page that starts at the set.
func (b *Backend) Lookup(ctx context.Context, name record.Name, typ record.Type) (record.Set, error) {
	if err := b.connect(ctx); err != nil {
		return record.Set{}, err
	}
	page, err := b.client.ListResourceRecordSets(ctx, &sdk.ListResourceRecordSetsInput{
		HostedZoneId: &b.config.HostedZoneID, StartRecordName: new(toOctal(name.FQDN())), StartRecordType: types.RRType(typ), MaxItems: new(int32(maxGroupSets)),
	})
	if err != nil {
		return record.Set{}, b.callError(ctx, err, "route53:ListResourceRecordSets")
	}
	key, found := record.Key{Name: name, Type: typ}, listing{}
	for _, listed := range page.ResourceRecordSets {
		found.add(listed)
	}
	if b.stored[key] != nil {
		b.forget(key)
	}
	if found[key] == nil {
		return record.Set{Name: name, Type: typ}, nil
	}
	b.stored[key] = found[key]
	b.present[key]++
	return decodeAll(found[key]), nil
}

// list gets one page.
func (b *Backend) list(ctx context.Context, input *sdk.ListResourceRecordSetsInput) (*sdk.ListResourceRecordSetsOutput, error) {
	return backend.Page(ctx, b.Traits().Pace, input.StartRecordName == nil, func() (*sdk.ListResourceRecordSetsOutput, error) {
		page, err := b.client.ListResourceRecordSets(ctx, input)
		if err != nil {
			return nil, b.callError(ctx, err, "route53:ListResourceRecordSets")
		}
		return page, nil
	})
}
