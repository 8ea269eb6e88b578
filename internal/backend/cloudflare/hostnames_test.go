package cloudflare_test

import (
	"errors"
	"fmt"
	"net/http"
	"testing"

	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/backend/backendtest"
	"github.com/zonesmith/zonesmith/internal/backend/cloudflare"
	"github.com/zonesmith/zonesmith/internal/backend/cloudflare/cloudflaretest"
	"github.com/zonesmith/zonesmith/internal/backend/rest/resttest"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

func driveWithHostnames(t *testing.T) (*cloudflaretest.Server, *backendtest.Driver) {
	s := cloudflaretest.Start(t)
	c := config(s)
	c.Proxied, c.Privileges = true, []record.Privilege{record.PrivilegeCustomHostnames, record.PrivilegeRegionKey}
	return s, backendtest.Drive(t, resttest.Marked(cloudflare.New(c), c.Domain))
}

func fronted(s record.Set, region string, hosts ...string) record.Set {
	return with(s, record.Settings{RegionKey: region, CustomHostnames: record.NewList(hosts...)})
}

func TestHostnamesComeAndGoWithTheirName(t *testing.T) {
	s, d := driveWithHostnames(t)
	d.Settle(fronted(web, "eu", "a.example.net", "b.example.net"), set("web 60 AAAA 2001:db8::1"))
	resttest.Holds(t, s, "web.example.com is in eu", "web.example.com is the origin of a.example.net", "web.example.com is the origin of b.example.net")

	// Another target leaves them, and their certificates, alone.
	s.Calls()
	cname := set("web 60 CNAME lb.example.net.")
	expect(t, d.Publish(fronted(cname, "eu", "a.example.net", "b.example.net")), nil)
	if got := s.Calls(); got != (resttest.Calls{Writes: 1}) {
		t.Errorf("another target cost %+v", got)
	}

	var many []string
	for i := range 60 {
		many = append(many, fmt.Sprintf("shop-%d.example.net", i))
	}
	d.Settle(fronted(cname, "us", many...))
	d.Settle()
	if left := s.Lines(); len(left) > 0 {
		t.Errorf("left %q", left)
	}
}

func TestACustomHostnameIsNotTakenFromAnotherName(t *testing.T) {
	s, d := driveWithHostnames(t)
	first, second := fronted(web, "", "a.example.net"), fronted(set("api 60 A 192.0.2.2"), "", "a.example.net")
	d.Settle(first)
	// The records are written by then, so it is no refusal yet.
	if err := d.Publish(first, second); !errors.Is(err, backend.ErrPartial) || errors.Is(err, backend.ErrRefused) {
		t.Fatalf("got %v", err)
	}
	expect(t, d.Read(), nil)
	expect(t, d.Publish(first, second), backend.ErrRefused, "a.example.net", "Duplicate")
	resttest.Holds(t, s, "web.example.com is the origin of a.example.net")
}

func TestARemovalThatBreaksOffLeavesNoHostnameBehind(t *testing.T) {
	for call := range 3 {
		s, d := driveWithHostnames(t)
		d.Settle(fronted(web, "eu", "a.example.net"))
		s.Fail(resttest.Fault{Kind: resttest.Write, Skip: call, Status: http.StatusTooManyRequests})
		if err := d.Publish(); err == nil || errors.Is(err, backend.ErrPartial) != (call > 0) {
			t.Errorf("call %d: got %v", call+1, err)
		}
		expect(t, d.Read(), nil)
		d.Settle()
		if left := s.Lines(); len(left) > 0 {
			t.Errorf("call %d: left %q", call+1, left)
		}
	}
}

func TestHostnamesAreLeftAloneWithoutConsent(t *testing.T) {
	s, d := driveWithHostnames(t)
	d.Settle(fronted(web, "eu", "a.example.net"))
	backendtest.Drive(t, resttest.Marked(cloudflare.New(config(s)), backendtest.Domain)).Settle()
	resttest.Holds(t, s, "web.example.com is in eu", "web.example.com is the origin of a.example.net")
}
