package azure

import (
	"context"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"
	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/dns/armdns"
	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/privatedns/armprivatedns"

	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// ListZones implements backend.ZoneLister, for the resource group.
func (b *Backend) ListZones(ctx context.Context, _ bool) (zones []backend.Zone, err error) {
	add := func(name, id *string) {
		zones = append(zones, backend.Zone{Domain: record.ProviderName(value(name)), OtherID: value(id), Private: b.config.Private})
	}
	if b.config.Private {
		err = b.listPrivateZones(ctx, add)
	} else {
		err = b.listPublicZones(ctx, add)
	}
	return zones, b.interpret(ctx, err)
}

func (b *Backend) listPublicZones(ctx context.Context, add func(name, id *string)) error {
	client, err := armdns.NewZonesClient(b.config.SubscriptionID, b.credential, b.options)
	if err != nil {
		return err
	}
	return eachPage(ctx, client.NewListByResourceGroupPager(b.config.ResourceGroup, nil), func(page armdns.ZonesClientListByResourceGroupResponse) {
		for _, z := range page.Value {
			add(z.Name, z.ID)
		}
	})
}

func (b *Backend) listPrivateZones(ctx context.Context, add func(name, id *string)) error {
	client, err := armprivatedns.NewPrivateZonesClient(b.config.SubscriptionID, b.credential, b.options)
	if err != nil {
		return err
	}
	return eachPage(ctx, client.NewListByResourceGroupPager(b.config.ResourceGroup, nil), func(page armprivatedns.PrivateZonesClientListByResourceGroupResponse) {
		for _, z := range page.Value {
			add(z.Name, z.ID)
		}
	})
}

func eachPage[Page any](ctx context.Context, pager *runtime.Pager[Page], use func(Page)) error {
	for pager.More() {
		page, err := pager.NextPage(ctx)
		if err != nil {
			return err
		}
		use(page)
	}
	return nil
}
