package azure

import (
	"context"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/arm"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"
	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/dns/armdns"
	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/privatedns/armprivatedns"

	"github.com/zonesmith/zonesmith/internal/core/record"
)

// recordSets is one zone in either API, in the types of the public one.
type recordSets interface {
	// list returns a function that gets the next page. After an error it gets the same page again.
	list() func(context.Context) (page, error)
	// put replaces the set that has the ETag, or with none creates it. It returns the new ETag.
	put(ctx context.Context, name string, typ record.Type, p *armdns.RecordSetProperties, etag *string) (*string, error)
	remove(ctx context.Context, name string, typ record.Type, etag *string) error
}

// pageSize is the most that Azure gives. Its default is 100.
const pageSize int32 = 1000

type page struct {
	sets []*armdns.RecordSet
	more bool
}

// nextPage can be called again after a failure. The SDK's pager cannot, so a copy of it makes the call.
func nextPage[T any](ctx context.Context, pager *runtime.Pager[T]) (T, error) {
	attempt := *pager
	reply, err := attempt.NextPage(ctx)
	if err == nil {
		*pager = attempt
	}
	return reply, err
}

type public struct {
	client      *armdns.RecordSetsClient
	group, zone string
}

func newPublic(config Config, credential azcore.TokenCredential, options *arm.ClientOptions) (recordSets, error) {
	client, err := armdns.NewRecordSetsClient(config.SubscriptionID, credential, options)
	return public{client, config.ResourceGroup, string(config.Domain)}, err
}

func (z public) list() func(context.Context) (page, error) {
	pager := z.client.NewListAllByDNSZonePager(z.group, z.zone, &armdns.RecordSetsClientListAllByDNSZoneOptions{Top: new(pageSize)})
	return func(ctx context.Context) (page, error) {
		reply, err := nextPage(ctx, pager)
		return page{reply.Value, pager.More()}, err
	}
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

type private struct {
	client      *armprivatedns.RecordSetsClient
	group, zone string
}

func newPrivate(config Config, credential azcore.TokenCredential, options *arm.ClientOptions) (recordSets, error) {
	client, err := armprivatedns.NewRecordSetsClient(config.SubscriptionID, credential, options)
	return private{client, config.ResourceGroup, string(config.Domain)}, err
}

func (z private) list() func(context.Context) (page, error) {
	pager := z.client.NewListPager(z.group, z.zone, &armprivatedns.RecordSetsClientListOptions{Top: new(pageSize)})
	return func(ctx context.Context) (page, error) {
		reply, err := nextPage(ctx, pager)
		return page{each(reply.Value, func(r *armprivatedns.RecordSet) *armdns.RecordSet {
			return &armdns.RecordSet{Name: r.Name, Type: r.Type, Etag: r.Etag, Properties: fromPrivate(r.Properties)}
		}), pager.More()}, err
	}
}

func (z private) put(ctx context.Context, name string, typ record.Type, p *armdns.RecordSetProperties, etag *string) (*string, error) {
	reply, err := z.client.CreateOrUpdate(ctx, z.group, z.zone, armprivatedns.RecordType(typ), name, armprivatedns.RecordSet{Properties: toPrivate(p)},
		&armprivatedns.RecordSetsClientCreateOrUpdateOptions{IfMatch: etag, IfNoneMatch: ifNoneMatch(etag)})
	return reply.Etag, err
}

func (z private) remove(ctx context.Context, name string, typ record.Type, etag *string) error {
	_, err := z.client.Delete(ctx, z.group, z.zone, armprivatedns.RecordType(typ), name, &armprivatedns.RecordSetsClientDeleteOptions{IfMatch: etag})
	return err
}

func fromPrivate(p *armprivatedns.RecordSetProperties) *armdns.RecordSetProperties {
	if p == nil {
		return nil
	}
	return &armdns.RecordSetProperties{
		TTL:         p.TTL,
		Metadata:    p.Metadata,
		CnameRecord: (*armdns.CnameRecord)(p.CnameRecord),
		ARecords:    each(p.ARecords, func(r *armprivatedns.ARecord) *armdns.ARecord { return (*armdns.ARecord)(r) }),
		AaaaRecords: each(p.AaaaRecords, func(r *armprivatedns.AaaaRecord) *armdns.AaaaRecord { return (*armdns.AaaaRecord)(r) }),
		MxRecords:   each(p.MxRecords, func(r *armprivatedns.MxRecord) *armdns.MxRecord { return (*armdns.MxRecord)(r) }),
		PtrRecords:  each(p.PtrRecords, func(r *armprivatedns.PtrRecord) *armdns.PtrRecord { return (*armdns.PtrRecord)(r) }),
		SrvRecords:  each(p.SrvRecords, func(r *armprivatedns.SrvRecord) *armdns.SrvRecord { return (*armdns.SrvRecord)(r) }),
		TxtRecords:  each(p.TxtRecords, func(r *armprivatedns.TxtRecord) *armdns.TxtRecord { return (*armdns.TxtRecord)(r) }),
	}
}

func toPrivate(p *armdns.RecordSetProperties) *armprivatedns.RecordSetProperties {
	if p == nil {
		return nil
	}
	return &armprivatedns.RecordSetProperties{
		TTL:         p.TTL,
		Metadata:    p.Metadata,
		CnameRecord: (*armprivatedns.CnameRecord)(p.CnameRecord),
		ARecords:    each(p.ARecords, func(r *armdns.ARecord) *armprivatedns.ARecord { return (*armprivatedns.ARecord)(r) }),
		AaaaRecords: each(p.AaaaRecords, func(r *armdns.AaaaRecord) *armprivatedns.AaaaRecord { return (*armprivatedns.AaaaRecord)(r) }),
		MxRecords:   each(p.MxRecords, func(r *armdns.MxRecord) *armprivatedns.MxRecord { return (*armprivatedns.MxRecord)(r) }),
		PtrRecords:  each(p.PtrRecords, func(r *armdns.PtrRecord) *armprivatedns.PtrRecord { return (*armprivatedns.PtrRecord)(r) }),
		SrvRecords:  each(p.SrvRecords, func(r *armdns.SrvRecord) *armprivatedns.SrvRecord { return (*armprivatedns.SrvRecord)(r) }),
		TxtRecords:  each(p.TxtRecords, func(r *armdns.TxtRecord) *armprivatedns.TxtRecord { return (*armprivatedns.TxtRecord)(r) }),
	}
}
