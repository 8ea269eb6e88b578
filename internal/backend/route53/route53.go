// Package route53 keeps a zone's records in a hosted zone of Amazon Route 53.
//
// It never sends UPSERT. A set is replaced by a DELETE of what was read and a
// CREATE, in one atomic batch, so Route 53 itself refuses to overwrite a set that
// someone else has made or changed since.
package route53

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	sdk "github.com/aws/aws-sdk-go-v2/service/route53"
	"github.com/aws/aws-sdk-go-v2/service/sts"

	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/backend/rest"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// Route 53's quotas.
const (
	requestsPerSecond = 5
	maxBatchChanges   = 1000
	maxBatchValues    = 1000
	maxBatchText      = 32000
	maxSetValues      = 400
	maxValueText      = 4000
	maxGroupSets      = 100
)

// maxNames allows 200 changed names and the names of their markers. The text of that many
// markers comes close to maxBatchText.
const maxNames = 600

// Config says which hosted zone to use, and as whom.
type Config struct {
	Domain       record.Name
	HostedZoneID string
	// Endpoint, if set, takes the place of AWS's own, for Route 53 and for STS.
	Endpoint string
	// Region chooses the partition, and the STS that a role is assumed at.
	Region string
	// Key, if nil, leaves it to the SDK to find the workload's identity.
	Key *Key
	// RoleARN, if set, is assumed with that identity.
	RoleARN, ExternalID string
	// PreferCNAME makes aliases only at the apex, and where one is asked for.
	PreferCNAME bool
	// Account names the request budget, and RequestsPerSecond may differ from AWS's default.
	Account           string
	RequestsPerSecond float64
	HTTP              *http.Client
}

// Key is an access key.
type Key struct{ ID, Secret, SessionToken string }

// Backend is a hosted zone.
type Backend struct {
	rest.Base
	config Config
	client *sdk.Client
	// stored has each set as Route 53 spells it, which a DELETE must repeat.
	stored listing
	// present counts the sets of each name and type, whatever their identifiers.
	present map[record.Key]int
}

var _ backend.Backend = (*Backend)(nil)

// group returns the key that all sets of one name and type share: it has no set identifier.
func group(key record.Key) record.Key { return record.Key{Name: key.Name, Type: key.Type} }

// New does no I/O.
func New(config Config) *Backend {
	return &Backend{
		Base:    rest.NewBase(config.Traits(), config.HTTP),
		config:  config,
		stored:  listing{},
		present: map[record.Key]int{},
	}
}

// storedTypes are the record types that this backend writes.
var storedTypes = []record.Type{
	record.A, record.AAAA, record.CAA, record.CNAME, record.DS, record.HTTPS, record.MX,
	record.NAPTR, record.NS, record.PTR, record.SRV, record.SVCB, record.TLSA, record.TXT,
}

// Traits returns what a backend with this Config can do.
func (c Config) Traits() backend.Traits {
	traits := backend.Traits{
		Abilities: record.Abilities{
			Types:      storedTypes,
			Aliases:    true,
			SetIDs:     true,
			Weights:    true,
			Privileges: []record.Privilege{record.PrivilegeHealthCheck},
			MaxTargets: maxSetValues,
			Check:      c.check,
		},
		Guarantee:      backend.AtomicSets,
		MaxChanges:     maxNames,
		Account:        "route53 " + c.Endpoint + " " + c.Account,
		CallsPerSecond: cmp.Or(c.RequestsPerSecond, requestsPerSecond),
		Pace:           &backend.Pace{},
	}
	if !c.PreferCNAME {
		traits.PrefersAlias = func(target record.Name) bool { return awsZone(target) != "" }
	}
	return traits
}

// connect makes the client on first use, and sees that it has credentials. They
// are cached, and renewed before they expire.
func (b *Backend) connect(ctx context.Context) error {
	if b.client == nil {
		settings, err := b.config.sdkConfig(ctx)
		if err != nil {
			return fmt.Errorf("%w: read the AWS settings in Zonesmith's environment: %w", backend.ErrCredentials, err)
		}
		// The publisher retries, within the account's budget.
		b.client = sdk.NewFromConfig(settings, func(o *sdk.Options) { o.Retryer = aws.NopRetryer{} })
	}
	if _, err := b.client.Options().Credentials.Retrieve(ctx); err != nil {
		return b.identityError(ctx, err)
	}
	return nil
}

func (c Config) sdkConfig(ctx context.Context) (settings aws.Config, err error) {
	const defaultRegion = "us-east-1"
	if c.Key == nil {
		// The SDK's own client finds the identity: it gives up quickly where there is no metadata service.
		settings, err = config.LoadDefaultConfig(ctx,
			config.WithRegion(c.Region), config.WithDefaultRegion(defaultRegion), config.WithBaseEndpoint(c.Endpoint))
		if err != nil {
			return settings, err
		}
	} else {
		settings.Region = cmp.Or(c.Region, defaultRegion)
		settings.Credentials = credentials.NewStaticCredentialsProvider(c.Key.ID, c.Key.Secret, c.Key.SessionToken)
		settings.BaseEndpoint = optional(c.Endpoint)
	}
	settings.HTTPClient = c.HTTP
	if c.RoleARN != "" {
		role := stscreds.NewAssumeRoleProvider(sts.NewFromConfig(settings), c.RoleARN, func(o *stscreds.AssumeRoleOptions) {
			o.RoleSessionName, o.ExternalID = "zonesmith", optional(c.ExternalID)
		})
		settings.Credentials = aws.NewCredentialsCache(role, func(o *aws.CredentialsCacheOptions) { o.ExpiryWindow = time.Minute })
	}
	return settings, nil
}

func optional(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}
