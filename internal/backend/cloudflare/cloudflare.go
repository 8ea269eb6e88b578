// Package cloudflare keeps a zone at Cloudflare.
//
// Cloudflare stores each value as a record with an ID. The IDs are remembered from
// the listing and from the replies to writes, so that a change is one batch call,
// which is a transaction, and needs no listing.
//
// The official SDK is generated for all of Cloudflare's products. A few calls do
// not pay for compiling it.
package cloudflare

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/backend/rest"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// DefaultURL is Cloudflare's API.
const DefaultURL = "https://api.cloudflare.com/client/v4"

const (
	// maxBatch is the most records in one batch on the free plan.
	maxBatch = 200
	// maxTargets lets a name's A and AAAA records give way to a CNAME, markers and
	// all, in one batch.
	maxTargets = 96
	// callsPerSecond leaves a quarter of a user's 1,200 calls in five minutes to the dashboard and other tools.
	callsPerSecond = 3
	pageSize       = 5000

	automaticTTL, minTTL, maxTTL = 1, 60, 86400
	minEnterpriseTTL             = 30
)

// Config says where a zone is and how to get in.
type Config struct {
	Domain record.Name
	ZoneID string
	// Token is as ParseToken returns it.
	Token string
	// Proxied is for sets that do not say.
	Proxied bool
	// Privileges are those that the zone consents to. Without its privilege, an API for
	// host names is neither read nor written: most tokens and plans do not reach it.
	Privileges []record.Privilege
	// RequestsPerSecond replaces the default budget.
	RequestsPerSecond float64
	// URL is as rest.ParseURL returns it.
	URL  string
	HTTP *http.Client
}

// storedTypes are the record types that this backend writes.
var storedTypes = []record.Type{
	record.A, record.AAAA, record.CAA, record.CNAME, record.DS, record.HTTPS, record.MX,
	record.NAPTR, record.NS, record.PTR, record.SRV, record.SVCB, record.TLSA, record.TXT,
}

// Traits returns what a backend with this Config can do.
func (c Config) Traits() backend.Traits {
	return backend.Traits{
		Abilities: record.Abilities{
			Types: storedTypes,
			// Cloudflare flattens a CNAME at the apex.
			Aliases:           true,
			AliasesOnlyAtApex: true,
			Privileges:        []record.Privilege{record.PrivilegeCustomHostnames, record.PrivilegeRegionKey},
			MaxTargets:        maxTargets,
		},
		MaxChanges: maxBatch,
		// The limit is the user's, and a token does not tell whose it is.
		Account:        "cloudflare " + c.URL,
		CallsPerSecond: cmp.Or(c.RequestsPerSecond, callsPerSecond),
		Pace:           &backend.Pace{},
	}
}

var tokenSyntax = regexp.MustCompile(`^[\w-]+$`)

// ParseToken reads an API token. Its error does not quote it.
func ParseToken(secret []byte) (string, error) {
	token := strings.TrimSpace(string(secret))
	if !tokenSyntax.MatchString(token) {
		return "", errors.New("it is not an API token; give the token alone")
	}
	return token, nil
}

// Backend is one zone at Cloudflare.
type Backend struct {
	rest.Base
	config Config
	client *rest.Client

	stored    map[record.Key][]dnsRecord
	hostnames hostnames
	// minTTL depends on the plan, which Read finds out.
	minTTL uint32
}

var _ backend.Backend = (*Backend)(nil)

// New does no I/O.
func New(config Config) *Backend {
	return &Backend{
		Base:   rest.NewBase(config.Traits(), config.HTTP),
		config: config,
		client: &rest.Client{
			Provider:  "Cloudflare",
			URL:       config.URL + "/zones/" + url.PathEscape(config.ZoneID),
			HTTP:      config.HTTP,
			Authorize: func(context.Context) (http.Header, error) { return rest.Bearer(config.Token), nil },
			Explain:   explain,
		},
		stored:    map[record.Key][]dnsRecord{},
		hostnames: newHostnames(),
		minTTL:    minTTL,
	}
}

// Normalize implements backend.Backend. It does no I/O.
func (b *Backend) Normalize(_ context.Context, sets []record.Set) ([]record.Set, error) {
	normal := make([]record.Set, len(sets))
	for i, set := range sets {
		s := set.Bare()
		s.Alias = b.flattened(s)
		asked := set.Settings.Get()
		kept := record.Settings{Comment: asked.Comment, Tags: asked.Tags, Unmodelled: asked.Unmodelled && s.Type == record.TXT}
		if proxiable(s.Type) {
			whole, _ := settingsAt(s.Name, sets).Limit(b.config.Privileges)
			kept.CustomHostnames, kept.RegionKey = whole.CustomHostnames, whole.RegionKey
			if asked.Proxied == record.On || asked.Proxied == record.Unset && b.config.Proxied {
				kept.Proxied, s.TTL = record.On, automaticTTL
			}
		}
		if s.TTL != automaticTTL {
			s.TTL = min(max(s.TTL, b.minTTL), maxTTL)
		}
		s.Settings = kept.Ref()
		normal[i] = s
	}
	return normal, nil
}

func proxiable(t record.Type) bool { return t == record.A || t == record.AAAA || t == record.CNAME }

func (b *Backend) flattened(s record.Set) bool {
	return s.Type == record.CNAME && s.Name == b.config.Domain
}

// envelope is around every reply.
type envelope[T any] struct {
	Success bool      `json:"success"`
	Errors  []problem `json:"errors"`
	Result  T         `json:"result"`
	Info    struct {
		Total int `json:"total_count"`
	} `json:"result_info"`
}

type problem struct {
	Code    int       `json:"code"`
	Message string    `json:"message"`
	Chain   []problem `json:"error_chain"`
}

func explain(body []byte) (codes []string, words string) {
	var reply envelope[json.RawMessage]
	if json.Unmarshal(body, &reply) != nil {
		return nil, ""
	}
	var messages []string
	for _, top := range reply.Errors {
		for _, p := range append([]problem{top}, top.Chain...) {
			codes, messages = append(codes, strconv.Itoa(p.Code)), append(messages, p.Message)
		}
	}
	return codes, strings.Join(messages, "; ")
}

// Answers whose status does not tell what they mean.
var (
	badToken  = rest.Rule{Codes: []string{"6003", "6111", "9106"}, Means: backend.ErrCredentials}
	badZoneID = rest.Rule{Codes: []string{"7000", "7003"}, Means: backend.ErrNoZone}
)

func call[T any](ctx context.Context, b *Backend, method, path string, in any, rules ...rest.Rule) (envelope[T], error) {
	reply, err := rest.Fetch[envelope[T]](ctx, b.client, method, path, in)
	if err == nil && !reply.Success {
		p := append(reply.Errors, problem{})[0]
		err = fmt.Errorf("the reply of Cloudflare does not report success: %s", cmp.Or(rest.OneLine(p.Message), "it gives no reason"))
	}
	return reply, rest.Interpret(err, append([]rest.Rule{badToken, badZoneID}, rules...)...)
}
