package cloudstack

import (
	"crypto/hmac"
	"crypto/sha1"
	"encoding/base64"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/zonesmith/zonesmith/internal/nodes/cloud"
	"github.com/zonesmith/zonesmith/internal/nodes/cloudtest"
	"github.com/zonesmith/zonesmith/internal/nodes/config"
	"github.com/zonesmith/zonesmith/internal/testkit/loopback"
)

type object = map[string]any

// server checks signatures as a management server does, and knows one project.
type server struct {
	*cloudtest.Double
	machines []object
	// skipped is left out of listings, as when pages shift.
	skipped  string
	listings int
}

func signed(form url.Values) bool {
	var pairs []string
	for _, key := range slices.Sorted(maps.Keys(form)) {
		if key != "signature" {
			pairs = append(pairs, key+"="+strings.ReplaceAll(url.QueryEscape(form.Get(key)), "+", "%20"))
		}
	}
	mac := hmac.New(sha1.New, []byte("Secret"))
	mac.Write([]byte(strings.ToLower(strings.Join(pairs, "&"))))
	return form.Get("apikey") == "Key-1" && form.Get("signature") == base64.StdEncoding.EncodeToString(mac.Sum(nil))
}

func newServer(t *testing.T) *server {
	s := &server{Double: cloudtest.NewDouble(t)}
	reply := func(status int, body object) (int, any) { return status, object{"listvirtualmachinesresponse": body} }
	unknown := func(key, value string) (int, any) {
		return reply(431, object{"errorcode": 431, "errortext": "Unable to execute API command listvirtualmachines due to invalid value. " +
			"Invalid parameter " + key + " value=" + value + " due to incorrect long value format, or entity does not exist"})
	}
	s.Route("POST /client/api", func(_ http.Header, r *http.Request) (int, any) {
		id := r.FormValue("id")
		number, _ := strconv.Atoi(r.FormValue("page"))
		switch {
		case !signed(r.Form):
			return reply(http.StatusUnauthorized, object{"errorcode": 401, "errortext": "unable to verify user credentials and/or request signature"})
		case r.FormValue("command") != "listVirtualMachines" || r.FormValue("response") != "json" || r.Form.Has("page") != r.Form.Has("pagesize"):
			t.Errorf("CloudStack refuses %v", r.Form)
		case r.FormValue("projectid") != "shop":
			return unknown("projectid", r.FormValue("projectid"))
		}
		if id == "" {
			s.listings++
		}
		listed := slices.DeleteFunc(slices.Clone(s.machines), func(m object) bool { return id != "" && m["id"] != id || id == "" && m["id"] == s.skipped })
		if id != "" && len(listed) == 0 {
			return unknown("id", id)
		}
		page, _ := cloudtest.Page(listed, max(0, number-1)*cloudtest.PageSize)
		if len(page) == 0 {
			return reply(http.StatusOK, object{})
		}
		return reply(http.StatusOK, object{"count": len(listed), "virtualmachine": page})
	})
	return s
}

func (s *server) open(t *testing.T, secret, project string, transport http.RoundTripper) *Cloud {
	c, err := New(config.CloudStack{
		Endpoint: s.URL + "/client/api", APIKeyFile: cloudtest.File(t, "Key-1\r\n"), SecretKeyFile: cloudtest.File(t, secret), ProjectID: project,
	}, transport)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func uuid(n int) string { return fmt.Sprint("00000000-0000-4000-8000-00000000000", n) }
func name(n int) string { return fmt.Sprint("node-", n) }

func (s *server) launch(n int) cloud.Instance {
	ip := fmt.Sprint("10.0.0.1", n)
	s.Change(func() {
		s.machines = append(s.machines, object{
			"id": uuid(n), "name": name(n), "hostname": "hypervisor-7", "state": "Running", "zonename": "zone1", "serviceofferingname": "Medium Instance",
			"publicip": "203.0.113.1", "nic": []object{{"ipaddress": "172.16.0.1"}, {"ipaddress": ip, "isdefault": true}},
		})
	})
	return cloud.Instance{
		State: cloud.Running, ProviderID: "external-cloudstack://" + uuid(n), Zone: "zone1", Region: "zone1", Type: "MediumInstance",
		Addresses: cloudtest.Addresses("InternalIP", ip, "Hostname", name(n), "ExternalIP", "203.0.113.1"),
	}
}

func TestExam(t *testing.T) {
	s := newServer(t)
	become := func(state string) func(int) {
		return func(n int) { s.Change(func() { s.machines[n]["state"] = state }) }
	}
	cloudtest.Run(t, cloudtest.World{
		Transport: loopback.Transport(),
		Open:      func(rt http.RoundTripper) cloud.Cloud { return s.open(t, "Secret\n", "shop", rt) },
		Name:      name, Launch: s.launch, Stop: become("Stopped"), Destroy: become("Destroyed"),
		Throttled: cloudtest.Reply{Status: http.StatusTooManyRequests, Body: `{"listvirtualmachinesresponse":{"errorcode":429,"errortext":"api limit reached"}}`},
		Absent:    "cloudstack:///" + uuid(9),
	})
}

func TestAMachineThatTheListingSkipsIsNotGone(t *testing.T) {
	s := newServer(t)
	want := s.launch(0)
	s.Change(func() { s.skipped = uuid(0) })
	cloudtest.Expect(t, s.open(t, "Secret", "shop", loopback.Transport()), []cloud.Query{{ProviderID: "cloudstack:///" + uuid(0)}, {Name: name(1)}}, want, s.launch(1))
}

func TestOneNodeCostsNoListing(t *testing.T) {
	s := newServer(t)
	want := s.launch(0)
	cloudtest.Expect(t, s.open(t, "Secret", "shop", loopback.Transport()), []cloud.Query{{ProviderID: want.ProviderID}}, want)
	s.Change(func() {
		if s.listings > 0 {
			t.Error("the account was listed")
		}
	})
}

func TestAlphanumericLabels(t *testing.T) {
	for asked, want := range map[bool]string{false: "zone-1 m1.small-2x", true: "zone1 m1small2x"} {
		got := (&Cloud{config: config.CloudStack{AlphanumericLabels: asked}}).instance(machine{Zone: "zone-1", Offering: "m1.small-2 x"})
		if got.Zone+" "+got.Type != want {
			t.Errorf("got %+v, want %s", got, want)
		}
	}
}

func TestRefusalsAreErrorsWithoutKeys(t *testing.T) {
	s := newServer(t)
	for _, c := range []*Cloud{s.open(t, "Wrong", "shop", loopback.Transport()), s.open(t, "Secret", "other", loopback.Transport())} {
		if _, err := c.Instances(t.Context(), []cloud.Query{{ProviderID: "cloudstack:///" + uuid(0)}}); err == nil || strings.Contains(err.Error(), "Key-1") {
			t.Errorf("got %v", err)
		}
	}
}
