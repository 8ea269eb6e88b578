// Package azure keeps a zone in Azure DNS or Azure Private DNS.
//
// Azure has no batch. Each set is a call of its own, made on condition of its ETag,
// in the order given. When a call is refused, the calls before it are undone:
// a marker that stayed would make someone else's new record ours.
package azure

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/arm"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/cloud"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/dns/armdns"

	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/backend/rest"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

const (
	// maxChanges is room for one name, with a marker or two for every type.
	maxChanges = 32
	maxTargets = 20
)

// Config says where a zone is and how to get in. The zone is named as its domain.
type Config struct {
	Domain                        record.Name
	SubscriptionID, ResourceGroup string
	Private                       bool
	// Cloud is zero for Azure's public cloud.
	Cloud    cloud.Configuration
	Identity Identity
	HTTP     *http.Client
}

// Backend is one zone in Azure.
type Backend struct {
	rest.Base
	config     Config
	credential azcore.TokenCredential
	options    *arm.ClientOptions
	api        recordSets
	stored     map[record.Key]entry
}

// entry is a set as Azure has it. The zero entry is no set.
type entry struct {
	properties *armdns.RecordSetProperties
	etag       *string
}

var _ backend.Backend = (*Backend)(nil)

// New does no I/O. An error wraps backend.ErrCredentials.
func New(config Config) (*Backend, error) {
	options := azcore.ClientOptions{Cloud: config.Cloud, Transport: config.HTTP, Retry: policy.RetryOptions{MaxRetries: -1}}
	credential, err := config.Identity.credential(options)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", backend.ErrCredentials, err)
	}
	b := &Backend{Base: rest.NewBase(config.Traits(), config.HTTP), config: config, stored: map[record.Key]entry{}}
	newAPI := newPublic
	if config.Private {
		newAPI = newPrivate
	}
	b.credential, b.options = credential, &arm.ClientOptions{ClientOptions: options, DisableRPRegistration: true}
	b.api, err = newAPI(config, credential, b.options)
	return b, err
}

// Traits returns what a backend with this Config can do. Azure limits calls by
// zone, so there is no account to share.
func (c Config) Traits() backend.Traits {
	types := []record.Type{record.A, record.AAAA, record.CNAME, record.MX, record.PTR, record.SRV, record.TXT}
	if !c.Private {
		types = append(types, record.CAA, record.NS)
	}
	return backend.Traits{
		Abilities:  record.Abilities{Types: types, MaxTargets: maxTargets, Check: check},
		Guarantee:  backend.ConditionalSets,
		Unbatched:  true,
		MaxChanges: maxChanges,
		Pace:       &backend.Pace{},
	}
}

// Normalize implements backend.Backend. It does no I/O.
func (b *Backend) Normalize(_ context.Context, sets []record.Set) ([]record.Set, error) {
	normal := make([]record.Set, len(sets))
	for i, set := range sets {
		normal[i] = set.Bare()
		normal[i].TTL, normal[i].Settings = max(normal[i].TTL, 1), record.Settings{Metadata: set.Settings.Get().Metadata}.Ref()
	}
	return normal, nil
}

// Read implements backend.Backend.
func (b *Backend) Read(ctx context.Context, _ backend.Version) (contents backend.Contents, _ error) {
	listed, err := b.list(ctx)
	if err != nil {
		return contents, err
	}
	stored := make(map[record.Key]entry, len(listed))
	for _, r := range listed {
		if r == nil || r.Name == nil || r.Type == nil || r.Etag == nil || r.Properties == nil {
			return backend.Contents{}, errors.New("the listing has a record set without a name, a type, an ETag or properties")
		}
		if set := setOf(r, b.config.Domain); set.Type != record.SOA {
			stored[set.Key()], contents.Sets = entry{r.Properties, r.Etag}, append(contents.Sets, set)
		}
	}
	b.stored = stored
	return contents, nil
}

func (b *Backend) list(ctx context.Context) (sets []*armdns.RecordSet, _ error) {
	next := b.api.list()
	for first := true; ; first = false {
		p, err := backend.Page(ctx, b.Traits().Pace, first, func() (page, error) {
			p, err := next(ctx)
			return p, b.interpret(ctx, err, rest.NotFound)
		})
		if sets = append(sets, p.sets...); err != nil || !p.more {
			return sets, err
		}
	}
}
