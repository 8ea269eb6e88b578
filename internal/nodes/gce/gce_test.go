package gce

import (
	"errors"
	"fmt"
	"net/http"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"google.golang.org/api/compute/v1"
	"google.golang.org/api/option"
	corev1 "k8s.io/api/core/v1"

	"github.com/zonesmith/zonesmith/internal/nodes/cloud"
	"github.com/zonesmith/zonesmith/internal/nodes/cloudtest"
	"github.com/zonesmith/zonesmith/internal/nodes/config"
	"github.com/zonesmith/zonesmith/internal/testkit/loopback"
)

const zones = "https://www.googleapis.com/compute/v1/projects/shop/zones/"

// project is a Compute Engine that speaks in the SDK's own types.
type project struct {
	*cloudtest.Double
	vms []*compute.Instance
	// down is a zone that does not answer.
	down string
}

func refusal(status int, reason string) (int, any) {
	return status, map[string]any{"error": map[string]any{"code": status, "errors": []map[string]string{{"reason": reason}}}}
}

func newProject(t *testing.T) *project {
	p := &project{Double: cloudtest.NewDouble(t)}
	const root = "GET /compute/v1/projects/shop/"
	p.Route(root+"aggregated/instances", func(_ http.Header, r *http.Request) (int, any) {
		pattern, ok := strings.CutPrefix(r.FormValue("filter"), "name eq '")
		wanted, err := regexp.Compile("^(?:" + strings.TrimSuffix(pattern, "'") + ")$")
		if !ok || err != nil {
			return refusal(http.StatusBadRequest, "invalid")
		}
		list := compute.InstanceAggregatedList{Items: map[string]compute.InstancesScopedList{
			"zones/asia-east1-a": {Warning: &compute.InstancesScopedListWarning{Code: "NO_RESULTS_ON_PAGE"}},
		}}
		if p.down != "" {
			list.Unreachables = []string{"zones/" + p.down}
		}
		offset, _ := strconv.Atoi(r.FormValue("pageToken"))
		page, next := cloudtest.Page(slices.DeleteFunc(slices.Clone(p.vms), func(vm *compute.Instance) bool {
			return !wanted.MatchString(vm.Name) || path.Base(vm.Zone) == p.down
		}), offset)
		for _, vm := range page {
			scope := "zones/" + path.Base(vm.Zone)
			list.Items[scope] = compute.InstancesScopedList{Instances: append(list.Items[scope].Instances, vm)}
		}
		if next > 0 {
			list.NextPageToken = strconv.Itoa(next)
		}
		return http.StatusOK, list
	})
	p.Route(root+"zones/{zone}/instances/{name}", func(_ http.Header, r *http.Request) (int, any) {
		if r.PathValue("zone") == p.down {
			return refusal(http.StatusServiceUnavailable, "backendError")
		}
		for _, vm := range p.vms {
			if vm.Name == r.PathValue("name") && vm.Zone == zones+r.PathValue("zone") {
				return http.StatusOK, vm
			}
		}
		return refusal(http.StatusNotFound, "notFound")
	})
	p.Route(root+"regions/us-central1/disks/shared", func(http.Header, *http.Request) (int, any) {
		return http.StatusOK, compute.Disk{Name: "shared", ReplicaZones: []string{zones + "us-central1-a", zones + "us-central1-f"}}
	})
	p.Route(root+"aggregated/disks", func(http.Header, *http.Request) (int, any) {
		return http.StatusOK, compute.DiskAggregatedList{Items: map[string]compute.DisksScopedList{
			"zones/us-central1-c": {Disks: []*compute.Disk{{Name: "data", Zone: zones + "us-central1-c"}}},
		}}
	})
	return p
}

func (p *project) open(t *testing.T, transport http.RoundTripper) *Cloud {
	c, err := New(t.Context(), config.GCE{Project: "shop", Endpoint: p.URL}, option.WithHTTPClient(&http.Client{Transport: transport}))
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func (p *project) launch(name, zone, ip string) cloud.Instance {
	p.Change(func() {
		p.vms = append(p.vms, &compute.Instance{
			Name: name, Zone: zones + zone, Status: "RUNNING", MachineType: zones + zone + "/machineTypes/e2-medium",
			NetworkInterfaces: []*compute.NetworkInterface{{NetworkIP: ip, AccessConfigs: []*compute.AccessConfig{{NatIP: "203.0.113.1"}, {}}}},
		})
	})
	dns := name + "." + zone + ".c.shop.internal"
	return cloud.Instance{
		State: cloud.Running, ProviderID: "gce://shop/" + zone + "/" + name, Zone: zone, Region: "us-central1", Type: "e2-medium",
		Addresses: cloudtest.Addresses("InternalIP", ip, "ExternalIP", "203.0.113.1", "InternalDNS", dns, "Hostname", dns),
	}
}

func TestExam(t *testing.T) {
	p := newProject(t)
	name := func(n int) string { return fmt.Sprint("node-", n) }
	cloudtest.Run(t, cloudtest.World{
		Transport: loopback.Transport(),
		Open:      func(rt http.RoundTripper) cloud.Cloud { return p.open(t, rt) },
		Name:      name,
		Launch: func(n int) cloud.Instance {
			return p.launch(name(n), "us-central1-"+"ab"[n%2:][:1], fmt.Sprint("10.0.0.1", n))
		},
		Stop: func(n int) { p.Change(func() { p.vms[n].Status = "TERMINATED" }) },
		Destroy: func(n int) {
			p.Change(func() {
				p.vms = slices.DeleteFunc(p.vms, func(vm *compute.Instance) bool { return vm.Name == name(n) })
			})
		},
		Throttled: cloudtest.Reply{Status: http.StatusForbidden, Body: `{"error":{"code":403,"errors":[{"reason":"rateLimitExceeded"}]}}`},
		Absent:    "gce://shop/us-central1-f/node-0",
		Foreign:   []string{"gce://other/us-central1-a/node-0"},
	})
}

func TestNamesAndZonesThatAreDown(t *testing.T) {
	p := newProject(t)
	c := p.open(t, loopback.Transport())
	a := p.launch("twin", "us-central1-a", "10.0.0.1")
	global := a
	global.Addresses = append(a.Addresses[:2:2], cloudtest.Addresses("InternalDNS", "twin.c.shop.internal", "Hostname", "twin.c.shop.internal")...)
	cloudtest.Expect(t, c, []cloud.Query{{Name: "twin.us-central1-a.c.shop.internal"}, {Name: "twin.c.shop.internal"}}, a, global)

	b := p.launch("twin", "us-central1-b", "10.0.0.2")
	missing := cloud.Instance{Why: cloud.ErrNotFound}
	cloudtest.Expect(t, c, []cloud.Query{{Name: "twin.us-central1-b.c.shop.internal"}}, b)
	p.launch("single", "us-central1-a", "10.0.0.3")
	cloudtest.Expect(t, c, []cloud.Query{{Name: "single.us-central1-f.c.shop.internal"}, {Name: "single.c.other.internal"}}, missing, missing)

	queries := []cloud.Query{{ProviderID: a.ProviderID}, {ProviderID: b.ProviderID}, {Name: "twin"}}
	for down, want := range map[string][]cloud.State{
		"":              {cloud.Running, cloud.Running, cloud.Unknown},
		"us-central1-b": {cloud.Running, cloud.Unknown, cloud.Unknown},
	} {
		p.Change(func() { p.down = down })
		for i, got := range cloudtest.LookUp(t, c, queries...) {
			if got.State != want[i] {
				t.Errorf("with %q down, %+v is %s, want %s", down, queries[i], got.State, want[i])
			}
		}
	}
}

func TestDisks(t *testing.T) {
	const driver = "pd.csi.storage.gke.io"
	c := newProject(t).open(t, loopback.Transport())
	cloudtest.ExpectDisk(t, c, cloudtest.CSI(driver, "projects/shop/zones/us-central1-b/disks/x"), "us-central1", "us-central1-b")
	cloudtest.ExpectDisk(t, c, cloudtest.CSI(driver, "projects/shop/regions/us-central1/disks/shared"), "us-central1", "us-central1-a", "us-central1-f")
	cloudtest.ExpectDisk(t, c, cloudtest.CSI(driver, "projects/UNSPECIFIED/zones/UNSPECIFIED/disks/data"), "us-central1", "us-central1-c")
	cloudtest.ExpectDisk(t, c, corev1.PersistentVolumeSource{GCEPersistentDisk: &corev1.GCEPersistentDiskVolumeSource{PDName: "data"}}, "us-central1", "us-central1-c")
	if _, err := c.Disk(t.Context(), cloudtest.CSI(driver, "projects/other/zones/us-central1-b/disks/x")); !errors.Is(err, cloud.ErrForeignDisk) {
		t.Errorf("another project's disk gives %v", err)
	}
}
