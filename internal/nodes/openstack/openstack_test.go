package openstack

import (
	"encoding/json"
	"fmt"
	"net/http"
	"path"
	"slices"
	"testing"

	"github.com/zonesmith/zonesmith/internal/nodes/cloud"
	"github.com/zonesmith/zonesmith/internal/nodes/cloudtest"
	"github.com/zonesmith/zonesmith/internal/nodes/config"
	"github.com/zonesmith/zonesmith/internal/testkit/loopback"
)

type object = map[string]any

// stack is a Keystone and the Nova of one of its two regions.
type stack struct {
	*cloudtest.Double
	servers []object
	token   string
	// cellDown hides every server from listings, as Nova does.
	cellDown bool
}

func newStack(t *testing.T) *stack {
	s := &stack{Double: cloudtest.NewDouble(t), token: "first"}
	s.Route("POST /v3/auth/tokens", func(header http.Header, r *http.Request) (int, any) {
		var body struct {
			Auth struct {
				Identity struct {
					Credential struct{ ID, Secret string } `json:"application_credential"`
				}
			}
		}
		if err := json.NewDecoder(r.Body).Decode(&body); err != nil || body.Auth.Identity.Credential.Secret != "secret" {
			return http.StatusUnauthorized, object{}
		}
		header.Set("X-Subject-Token", s.token)
		return http.StatusCreated, object{"token": object{"catalog": []object{{"type": "compute", "endpoints": []object{
			{"interface": "public", "region": "west", "url": s.URL + "/west/v2.1"},
			{"interface": "public", "region": "east", "url": s.URL + "/east/v2.1"},
		}}}}}
	})
	s.Route("GET /east/v2.1/{$}", func(http.Header, *http.Request) (int, any) {
		return http.StatusOK, object{"version": object{"id": "v2.1", "status": "CURRENT", "version": "2.96", "min_version": "2.1"}}
	})
	s.Route("GET /east/v2.1/servers/{id}", func(_ http.Header, r *http.Request) (int, any) {
		if r.Header.Get("X-OpenStack-Nova-API-Version") != "2.47" {
			t.Error("before 2.47, a server has no flavor name")
		}
		find := func(id string) int { return slices.IndexFunc(s.servers, func(o object) bool { return o["id"] == id }) }
		switch id := r.PathValue("id"); {
		case r.Header.Get("X-Auth-Token") != s.token:
			return http.StatusUnauthorized, object{}
		case id == "detail" && s.cellDown:
			return http.StatusOK, object{"servers": []object{}}
		case id == "detail":
			page, next := cloudtest.Page(s.servers, find(r.FormValue("marker"))+1)
			body := object{"servers": page}
			if next > 0 {
				body["servers_links"] = []object{{"rel": "next", "href": fmt.Sprint(s.URL, r.URL.Path, "?marker=", s.servers[next-1]["id"])}}
			}
			return http.StatusOK, body
		case s.cellDown:
			return http.StatusInternalServerError, object{"computeFault": object{"code": 500}}
		case find(id) < 0:
			return http.StatusNotFound, object{"itemNotFound": object{"code": 404, "message": "Instance " + id + " could not be found."}}
		default:
			return http.StatusOK, object{"server": s.servers[find(id)]}
		}
	})
	return s
}

func (s *stack) open(t *testing.T, transport http.RoundTripper) *Cloud {
	file := cloudtest.File(t, `clouds: {shop: {region_name: east, interface: public, auth_type: v3applicationcredential,
  auth: {auth_url: "`+s.URL+`/v3", application_credential_id: nodes, application_credential_secret: secret}}}`)
	c, err := New(config.OpenStack{Cloud: "shop", CloudsFile: file, PublicNetworks: []string{"provider"}}, transport)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func uuid(n int) string { return fmt.Sprint("00000000-0000-4000-8000-00000000000", n) }
func name(n int) string { return fmt.Sprint("node-", n) }

func (s *stack) launch(n int) cloud.Instance {
	ip := fmt.Sprint("10.0.0.1", n)
	s.Change(func() {
		s.servers = append(s.servers, object{
			"id": uuid(n), "name": name(n), "status": "ACTIVE", "OS-EXT-AZ:availability_zone": "nova", "image": "",
			"flavor": object{"original_name": "m1.large", "vcpus": 4}, "metadata": object{"hostname": name(n) + ".example"},
			"addresses": object{
				"private":  []object{{"addr": "203.0.113.1", "OS-EXT-IPS:type": "floating", "version": 4}, {"addr": ip, "OS-EXT-IPS:type": "fixed", "version": 4}},
				"provider": []object{{"addr": "2001:db8::1", "OS-EXT-IPS:type": "fixed", "version": 6}},
			},
		})
	})
	return cloud.Instance{
		State: cloud.Running, ProviderID: "openstack:///" + uuid(n), Zone: "nova", Region: "east", Type: "m1.large",
		Addresses: cloudtest.Addresses("InternalIP", ip, "ExternalIP", "203.0.113.1", "ExternalIP", "2001:db8::1", "Hostname", name(n)+".example"),
	}
}

func TestExam(t *testing.T) {
	s := newStack(t)
	cloudtest.Run(t, cloudtest.World{
		Transport: loopback.Transport(),
		Open:      func(rt http.RoundTripper) cloud.Cloud { return s.open(t, rt) },
		Name:      name, Launch: s.launch,
		Stop: func(n int) { s.Change(func() { s.servers[n]["status"] = "SHUTOFF" }) },
		Destroy: func(n int) {
			s.Change(func() { s.servers = slices.DeleteFunc(s.servers, func(o object) bool { return o["id"] == uuid(n) }) })
		},
		Throttled: cloudtest.Reply{Status: http.StatusTooManyRequests, Body: `{"overLimit":{"code":429}}`},
		Absent:    "openstack://east/" + uuid(9),
		Foreign:   []string{"openstack://west/" + uuid(0)},
	})
}

func TestExpiredTokensAndCellsThatAreDown(t *testing.T) {
	s := newStack(t)
	c, want := s.open(t, loopback.Transport()), s.launch(0)
	cloudtest.Expect(t, c, []cloud.Query{{Name: "node-0.novalocal"}}, want)
	s.Change(func() { s.token = "second" })
	cloudtest.Expect(t, c, []cloud.Query{{Name: "node-0"}}, want)
	s.Change(func() { s.cellDown = true })
	if got := cloudtest.LookUp(t, c, cloud.Query{ProviderID: want.ProviderID})[0]; got.State != cloud.Unknown {
		t.Errorf("a server in a cell that is down is %s", got.State)
	}
}

func TestOneNodeCostsNoListing(t *testing.T) {
	s := newStack(t)
	want := s.launch(0)
	c := s.open(t, cloudtest.Transport(func(r *http.Request) (*http.Response, error) {
		if path.Base(r.URL.Path) == "detail" {
			t.Error("the project was listed")
		}
		return loopback.Transport().RoundTrip(r)
	}))
	cloudtest.Expect(t, c, []cloud.Query{{ProviderID: want.ProviderID}}, want)
}

func TestInternalNetworksAreChosenAndOrdered(t *testing.T) {
	s := newStack(t)
	c, want := s.open(t, loopback.Transport()), s.launch(0)
	fixed := func(ip string) []object { return []object{{"addr": ip, "OS-EXT-IPS:type": "fixed"}} }
	s.Change(func() {
		s.servers[0]["addresses"] = object{"backup": fixed("172.16.0.5"), "data": fixed("10.3.0.5"), "k8s": fixed("10.2.0.5")}
	})
	c.config.InternalNetworks = []string{"k8s", "data"}
	want.Addresses = cloudtest.Addresses("InternalIP", "10.2.0.5", "InternalIP", "10.3.0.5", "Hostname", "node-0.example")
	cloudtest.Expect(t, c, []cloud.Query{{Name: name(0)}}, want)
}
