package route53

import (
	"context"
	"errors"
	"fmt"

	sdk "github.com/aws/aws-sdk-go-v2/service/route53"
	"github.com/aws/aws-sdk-go-v2/service/route53/types"

	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// Read lists the zone, 300 sets to a request. Route 53 has no version to ask for.
func (b *Backend) Read(ctx context.Context, _ backend.Version) (backend.Contents, error) {
	if err := b.connect(ctx); err != nil {
		return backend.Contents{}, err
	}
	var contents backend.Contents
	var apex record.Name
	stored := make(map[record.Key]types.ResourceRecordSet, len(b.stored))
	input := &sdk.ListResourceRecordSetsInput{HostedZoneId: &b.config.HostedZoneID}
	for {
		page, err := b.list(ctx, input)
		if err != nil {
			return backend.Contents{}, err
		}
		before := len(stored)
		for _, listed := range page.ResourceRecordSets {
			if listed.AliasTarget != nil {
				listed.TTL = nil // Emulators list one, which no DELETE may have.
			}
			set := decode(listed)
			if set.Type == record.SOA {
				apex = set.Name
			} else if _, seen := stored[set.Key()]; !seen {
				stored[set.Key()], contents.Sets = listed, append(contents.Sets, set)
			}
		}
		if !page.IsTruncated {
			break
		}
		if len(stored) == before || page.NextRecordName == nil {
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
	for key := range stored {
		b.present[group(key)]++
	}
	return contents, nil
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
