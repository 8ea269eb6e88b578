package azure

import (
	"context"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/arm"
	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/dns/armdns"

	"github.com/zonesmith/zonesmith/internal/core/record"
)

type public struct {
	client      *armdns.RecordSetsClient
	group, zone string
}

func newPublic(config Config, credential azcore.TokenCredential, options *arm.ClientOptions) (recordSets, error) {
	client, err := armdns.NewRecordSetsClient(config.SubscriptionID, credential, options)
	return public{client, config.ResourceGroup, string(config.Domain)}, err
}

func (z public) list(ctx context.Context) (sets []*armdns.RecordSet, _ error) {
	for pager := z.client.NewListAllByDNSZonePager(z.group, z.zone, nil); pager.More(); {
		page, err := pager.NextPage(ctx)
		if err != nil {
			return nil, err
		}
		sets = append(sets, page.Value...)
	}
	return sets, nil
}

func (z public) put(ctx context.Context, name string, typ record.Type, p *armdns.RecordSetProperties, etag *string) (*string, error) {
	reply, err := z.client.CreateOrUpdate(ctx, z.group, z.zone, name, armdns.RecordType(typ), armdns.RecordSet{Properties: p},
		&armdns.RecordSetsClientCreateOrUpdateOptions{IfMatch: etag, IfNoneMatch: ifNoneMatch(etag)})
	return reply.Etag, err
}

func (z public) remove(ctx context.Context, name string, typ record.Type, etag *string) error {
	_, err := z.client.Delete(ctx, z.group, z.zone, name, armdns.RecordType(typ), &armdns.RecordSetsClientDeleteOptions{IfMatch: etag})
	return err
}

// ifNoneMatch has a creation fail if the set exists.
func ifNoneMatch(etag *string) *string {
	if etag != nil {
		return nil
	}
	return new("*")
}
