package azure

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	azfake "github.com/Azure/azure-sdk-for-go/sdk/azcore/fake"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/dns/armdns"
	publicfake "github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/dns/armdns/fake"
	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/privatedns/armprivatedns"
	privatefake "github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/privatedns/armprivatedns/fake"

	"github.com/zonesmith/zonesmith/internal/backend/backendtest"
	"github.com/zonesmith/zonesmith/internal/backend/rest/resttest"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

const (
	subscription = "00000000-0000-0000-0000-000000000001"
	group        = "dns"
)

// fake is a zone behind the SDK's fake servers, with the rules that Azure documents.
// It is an http.RoundTripper that opens no connection, and also plays Entra ID.
type fake struct {
	resttest.Meter
	private bool
	sets    map[string]*armdns.RecordSet
	etags   int
	// largestPage caps $top.
	largestPage int
	// servers is made anew for each listing, since it remembers one that broke off.
	servers policy.Transporter
}

func newFake(private bool) func(testing.TB) *fake {
	return func(testing.TB) *fake {
		f := &fake{private: private, largestPage: 100, sets: map[string]*armdns.RecordSet{}}
		f.store(apex, "SOA", &armdns.RecordSetProperties{TTL: new(int64(3600))})
		f.restart()
		return f
	}
}

func (f *fake) RoundTrip(r *http.Request) (*http.Response, error) {
	if strings.HasPrefix(r.URL.Host, "login.") {
		return signIn(r), nil
	}
	if r.Header.Get("Authorization") != "Bearer token" {
		return reply(r, http.StatusUnauthorized, nil), nil
	}
	if strings.HasSuffix(strings.ToLower(r.URL.Path), "dnszones") {
		return f.zoneServers().Do(r)
	}
	kind := resttest.Write
	if r.Method == http.MethodGet {
		kind = resttest.Listing
		if strings.HasSuffix(strings.ToLower(r.URL.Path), "/all") {
			f.restart()
		}
	}
	fault, failing := f.Count(kind)
	if !failing || fault.Late {
		response, err := f.servers.Do(r)
		if e, ok := errors.AsType[*azcore.ResponseError](err); ok {
			response, err = e.RawResponse, nil // As it would come over the wire.
		}
		if !failing {
			return response, err
		}
	}
	if fault.Status == 0 {
		return nil, errors.New("connection reset")
	}
	response := reply(r, fault.Status, nil)
	response.Header.Set("Retry-After", fault.RetryAfter)
	return response, nil
}

func signIn(r *http.Request) *http.Response {
	authority := "https://" + r.URL.Host + "/tenant"
	switch {
	case r.Method == http.MethodGet:
		return reply(r, http.StatusOK, map[string]string{
			"tenant_discovery_endpoint": authority + "/v2.0/.well-known/openid-configuration", "issuer": authority + "/v2.0",
			"token_endpoint": authority + "/oauth2/v2.0/token", "authorization_endpoint": authority + "/oauth2/v2.0/authorize",
		})
	case r.FormValue("client_secret") == "right" || r.FormValue("client_assertion") == "pod-token":
		return reply(r, http.StatusOK, map[string]string{"access_token": "token", "token_type": "Bearer", "expires_in": "3600"})
	}
	return reply(r, http.StatusUnauthorized, map[string]string{"error": "invalid_client", "error_description": "AADSTS7000215: Invalid client secret"})
}

func reply(r *http.Request, status int, body map[string]string) *http.Response {
	w := httptest.NewRecorder()
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // A recorder does not fail.
	response := w.Result()
	response.Request = r
	return response
}

func (f *fake) restart() {
	if f.servers = f.publicServers(); f.private {
		f.servers = f.privateServers()
	}
}

func (f *fake) zoneServers() policy.Transporter {
	name := new(string(backendtest.Domain))
	if f.private {
		return privatefake.NewPrivateZonesServerTransport(&privatefake.PrivateZonesServer{
			NewListByResourceGroupPager: func(string, *armprivatedns.PrivateZonesClientListByResourceGroupOptions) (pager azfake.PagerResponder[armprivatedns.PrivateZonesClientListByResourceGroupResponse]) {
				var page armprivatedns.PrivateZonesClientListByResourceGroupResponse
				page.Value = []*armprivatedns.PrivateZone{{Name: name}}
				pager.AddPage(http.StatusOK, page, nil)
				return pager
			},
		})
	}
	return publicfake.NewZonesServerTransport(&publicfake.ZonesServer{
		NewListByResourceGroupPager: func(string, *armdns.ZonesClientListByResourceGroupOptions) (pager azfake.PagerResponder[armdns.ZonesClientListByResourceGroupResponse]) {
			var page armdns.ZonesClientListByResourceGroupResponse
			page.Value = []*armdns.Zone{{Name: name}}
			pager.AddPage(http.StatusOK, page, nil)
			return pager
		},
	})
}

func (f *fake) publicServers() policy.Transporter {
	return publicfake.NewRecordSetsServerTransport(&publicfake.RecordSetsServer{
		NewListAllByDNSZonePager: func(group, zone string, o *armdns.RecordSetsClientListAllByDNSZoneOptions) (pager azfake.PagerResponder[armdns.RecordSetsClientListAllByDNSZoneResponse]) {
			list(f, &pager, group, zone, *o.Top, func(sets []*armdns.RecordSet) (page armdns.RecordSetsClientListAllByDNSZoneResponse) {
				page.Value = sets
				return page
			})
			return pager
		},
		CreateOrUpdate: func(_ context.Context, _, _, name string, typ armdns.RecordType, set armdns.RecordSet, o *armdns.RecordSetsClientCreateOrUpdateOptions) (ok azfake.Responder[armdns.RecordSetsClientCreateOrUpdateResponse], failure azfake.ErrorResponder) {
			set.Etag, failure = f.write(name, string(typ), set.Properties, value(o).IfMatch, value(o).IfNoneMatch)
			ok.SetResponse(http.StatusOK, armdns.RecordSetsClientCreateOrUpdateResponse{RecordSet: set}, nil)
			return ok, failure
		},
		Delete: func(_ context.Context, _, _, name string, typ armdns.RecordType, o *armdns.RecordSetsClientDeleteOptions) (ok azfake.Responder[armdns.RecordSetsClientDeleteResponse], failure azfake.ErrorResponder) {
			_, failure = f.write(name, string(typ), nil, value(o).IfMatch, nil)
			ok.SetResponse(http.StatusOK, armdns.RecordSetsClientDeleteResponse{}, nil)
			return ok, failure
		},
	})
}

func (f *fake) privateServers() policy.Transporter {
	return privatefake.NewRecordSetsServerTransport(&privatefake.RecordSetsServer{
		NewListPager: func(group, zone string, o *armprivatedns.RecordSetsClientListOptions) (pager azfake.PagerResponder[armprivatedns.RecordSetsClientListResponse]) {
			list(f, &pager, group, zone, *o.Top, func(sets []*armdns.RecordSet) (page armprivatedns.RecordSetsClientListResponse) {
				for _, s := range sets {
					page.Value = append(page.Value, &armprivatedns.RecordSet{Name: s.Name, Type: s.Type, Etag: s.Etag, Properties: toPrivate(s.Properties)})
				}
				return page
			})
			return pager
		},
		CreateOrUpdate: func(_ context.Context, _, _ string, typ armprivatedns.RecordType, name string, set armprivatedns.RecordSet, o *armprivatedns.RecordSetsClientCreateOrUpdateOptions) (ok azfake.Responder[armprivatedns.RecordSetsClientCreateOrUpdateResponse], failure azfake.ErrorResponder) {
			set.Etag, failure = f.write(name, string(typ), fromPrivate(set.Properties), value(o).IfMatch, value(o).IfNoneMatch)
			ok.SetResponse(http.StatusOK, armprivatedns.RecordSetsClientCreateOrUpdateResponse{RecordSet: set}, nil)
			return ok, failure
		},
		Delete: func(_ context.Context, _, _ string, typ armprivatedns.RecordType, name string, o *armprivatedns.RecordSetsClientDeleteOptions) (ok azfake.Responder[armprivatedns.RecordSetsClientDeleteResponse], failure azfake.ErrorResponder) {
			_, failure = f.write(name, string(typ), nil, value(o).IfMatch, nil)
			ok.SetResponse(http.StatusOK, armprivatedns.RecordSetsClientDeleteResponse{}, nil)
			return ok, failure
		},
	})
}

func list[Page any](f *fake, pager *azfake.PagerResponder[Page], inGroup, zone string, top int32, page func([]*armdns.RecordSet) Page) {
	if inGroup != group || zone != string(backendtest.Domain) {
		pager.AddResponseError(http.StatusNotFound, "ParentResourceNotFound")
		return
	}
	for sets := range slices.Chunk(slices.Collect(maps.Values(f.sets)), min(int(top), f.largestPage)) {
		pager.AddPage(http.StatusOK, page(sets), nil)
	}
}

// write removes the set if p is nil. Unlike Azure, it takes no write without a condition.
func (f *fake) write(name, typ string, p *armdns.RecordSetProperties, ifMatch, ifNoneMatch *string) (etag *string, failure azfake.ErrorResponder) {
	old := f.sets[name+" "+typ]
	switch {
	case ifMatch == nil && value(ifNoneMatch) != "*":
		failure.SetResponseError(http.StatusPreconditionRequired, "Unconditional")
	case value(ifMatch) != value(value(old).Etag):
		failure.SetResponseError(http.StatusPreconditionFailed, "PreconditionFailed")
	case p == nil:
		delete(f.sets, name+" "+typ)
	case !valid(name, p):
		failure.SetResponseError(http.StatusBadRequest, "BadRequest")
	case typ != "CNAME" && f.sets[name+" CNAME"] != nil,
		typ == "CNAME" && slices.ContainsFunc(record.Types(), func(t record.Type) bool { return t != record.CNAME && f.sets[name+" "+string(t)] != nil }):
		failure.SetResponseError(http.StatusConflict, "Conflict")
	default:
		etag = f.store(name, typ, p)
	}
	return etag, failure
}

func valid(name string, p *armdns.RecordSetProperties) bool {
	if slices.Contains(valuesOf(p), `""`) || slices.Contains(valuesOf(p), "0 .") {
		return false
	}
	for _, r := range p.TxtRecords {
		if slices.ContainsFunc(r.Value, func(text *string) bool { return len(*text) > 255 }) {
			return false
		}
	}
	for _, text := range p.Metadata {
		if len(*text) > 256 {
			return false
		}
	}
	return !strings.Contains(name, string(backendtest.Domain)) && *p.TTL >= 1 && *p.TTL < 1<<31 && len(valuesOf(p)) <= 20
}

func (f *fake) store(name, typ string, p *armdns.RecordSetProperties) *string {
	f.etags++
	set := &armdns.RecordSet{Name: &name, Type: new("Microsoft.Network/dnszones/" + typ), Etag: new(fmt.Sprint(f.etags)), Properties: p}
	f.sets[name+" "+typ] = set
	return set.Etag
}

func (f *fake) Plant(set record.Set) {
	p, err := propertiesOf(set)
	if err != nil {
		panic(err)
	}
	f.store(relative(set.Name, backendtest.Domain), string(set.Type), p)
}

// Lines gives each set's properties as JSON.
func (f *fake) Lines() (lines []string) {
	for key, set := range f.sets {
		text, _ := json.Marshal(set.Properties) // They came as JSON.
		lines = append(lines, key+" "+string(text))
	}
	slices.Sort(lines)
	return lines
}
