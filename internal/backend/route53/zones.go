package route53

import (
	"context"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	sdk "github.com/aws/aws-sdk-go-v2/service/route53"
	"github.com/aws/aws-sdk-go-v2/service/route53/types"

	"github.com/zonesmith/zonesmith/internal/backend"
)

// listAttempts is how often the SDK tries each request of a listing of zones.
const listAttempts = 6

// ListZones implements backend.ZoneLister.
func (b *Backend) ListZones(ctx context.Context, tags bool) (zones []backend.Zone, _ error) {
	if err := b.connect(ctx); err != nil {
		return nil, err
	}
	// The publisher repeats throttled calls, but these are not made through it, so the SDK must.
	retrying := func(o *sdk.Options) { o.Retryer = retry.AddWithMaxAttempts(retry.NewStandard(), listAttempts) }
	for pages := sdk.NewListHostedZonesPaginator(b.client, nil); pages.HasMorePages(); {
		page, err := pages.NextPage(ctx, retrying)
		if err != nil {
			return nil, b.callError(ctx, err, "route53:ListHostedZones")
		}
		for _, z := range page.HostedZones {
			zones = append(zones, backend.Zone{
				Domain: decodeName(z.Name), ID: strings.TrimPrefix(aws.ToString(z.Id), "/hostedzone/"), OtherID: aws.ToString(z.Id),
				Private: z.Config != nil && z.Config.PrivateZone,
			})
		}
	}
	if !tags {
		return zones, nil
	}
	const tagBatch = 10
	for batch := range slices.Chunk(zones, tagBatch) {
		input, byID := &sdk.ListTagsForResourcesInput{ResourceType: types.TagResourceTypeHostedzone}, map[string]map[string]string{}
		for i := range batch {
			batch[i].Tags = map[string]string{}
			input.ResourceIds, byID[batch[i].ID] = append(input.ResourceIds, batch[i].ID), batch[i].Tags
		}
		reply, err := b.client.ListTagsForResources(ctx, input, retrying)
		if err != nil {
			return nil, b.callError(ctx, err, "route53:ListTagsForResources")
		}
		for _, set := range reply.ResourceTagSets {
			for _, tag := range set.Tags {
				if into := byID[aws.ToString(set.ResourceId)]; into != nil {
					into[aws.ToString(tag.Key)] = aws.ToString(tag.Value)
				}
			}
		}
	}
	return zones, nil
}
