package azure

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	corev1 "k8s.io/api/core/v1"

	"github.com/zonesmith/zonesmith/internal/nodes/cloud"
	"github.com/zonesmith/zonesmith/internal/nodes/cloudtest"
	"github.com/zonesmith/zonesmith/internal/nodes/config"
	"github.com/zonesmith/zonesmith/internal/testkit/loopback"
)

func (s *subscription) world(t *testing.T) cloudtest.World {
	return cloudtest.World{
		Transport: s,
		Open:      func(rt http.RoundTripper) cloud.Cloud { return s.open(t, rt) },
		Throttled: cloudtest.Reply{Status: http.StatusTooManyRequests, Body: `{"error":{"code":"OperationNotAllowed"}}`},
		Foreign:   []string{"azure:///subscriptions/other/resourceGroups/main/providers/Microsoft.Compute/virtualMachines/vm-0", "azure://" + pool},
	}
}

func TestExamWithVMs(t *testing.T) {
	s := newSubscription()
	w := s.world(t)
	w.Name = func(n int) string { return fmt.Sprint("vm-", n) }
	w.Launch = func(n int) cloud.Instance { return s.launchVM("main", n) }
	w.Stop = func(n int) { s.vms["main/"+w.Name(n)].Properties.InstanceView.Statuses = power("deallocated") }
	w.Destroy = func(n int) { delete(s.vms, "main/"+w.Name(n)) }
	w.Absent = "azure://" + groups + "main/providers/Microsoft.Compute/virtualMachines/never"
	cloudtest.Run(t, w)
}

func TestExamWithAScaleSet(t *testing.T) {
	s := newSubscription()
	w := s.world(t)
	w.Name = func(n int) string { return fmt.Sprint("pool00000", n) }
	w.Launch = s.launchMember
	w.Stop = func(n int) { s.members[strconv.Itoa(n)].Properties.InstanceView.Statuses = power("stopped") }
	w.Destroy = func(n int) { delete(s.members, strconv.Itoa(n)) }
	w.Absent = "azure://" + pool + "-deleted/virtualMachines/0"
	cloudtest.Run(t, w)
}

func TestExamWithAFlexibleScaleSet(t *testing.T) {
	s := newSubscription()
	w := s.world(t)
	w.Name = func(n int) string { return fmt.Sprint("vm-", n) }
	w.Launch = s.launchFlexible
	w.Stop = func(n int) {
		s.vms[fmt.Sprint("main/flex_", n)].Properties.InstanceView.Statuses = power("deallocated")
	}
	w.Destroy = func(n int) { delete(s.vms, fmt.Sprint("main/flex_", n)) }
	w.Absent = "azure://" + groups + "main/providers/Microsoft.Compute/virtualMachines/flex_never"
	cloudtest.Run(t, w)
}

func TestAThrottleKeepsTheAnswersSoFar(t *testing.T) {
	s := newSubscription()
	var queries []cloud.Query
	for n := range 100 {
		queries = append(queries, cloud.Query{ProviderID: s.launchVM("main", n).ProviderID})
	}
	const allowed = 20
	var gets atomic.Int32
	c := s.open(t, cloudtest.Transport(func(r *http.Request) (*http.Response, error) {
		if strings.Contains(r.URL.Path, "/virtualMachines/") && gets.Add(1) > allowed {
			return s.world(t).Throttled.RoundTrip(r)
		}
		return s.RoundTrip(r)
	}))
	states := map[cloud.State]int{}
	for _, instance := range cloudtest.LookUp(t, c, queries...) {
		states[instance.State]++
	}
	if states[cloud.Running] != allowed || states[cloud.Unknown] != len(queries)-allowed || gets.Load() > allowed+callsAtATime {
		t.Errorf("got %v after %d calls", states, gets.Load())
	}
}

func TestAVMThatIsBeingUpdatedIsNotStopped(t *testing.T) {
	s := newSubscription()
	want, statuses := s.launchVM("main", 0), power("stopped")
	statuses[0].Code = new("ProvisioningState/updating")
	s.vms["main/vm-0"].Properties.InstanceView.Statuses = statuses
	cloudtest.Expect(t, s.open(t, s), []cloud.Query{{Name: "vm-0"}}, want)
}

func TestAScaleSetIsListedOnce(t *testing.T) {
	s := newSubscription()
	queries := []cloud.Query{{ProviderID: s.launchMember(0).ProviderID}, {ProviderID: s.launchMember(1).ProviderID}}
	if cloudtest.LookUp(t, s.open(t, s), queries...); s.calls != 3 {
		t.Errorf("%d calls, want one each for members, interfaces and public addresses", s.calls)
	}
}

func TestAnotherGroupAndNoZone(t *testing.T) {
	s := newSubscription()
	c, want := s.open(t, s), s.launchVM("edge", 0)
	shouted := "azure://" + strings.Replace(groups, "sub/", "SUB/", 1) + "EDGE/providers/microsoft.compute/virtualmachines/VM-0"
	cloudtest.Expect(t, c, []cloud.Query{{Name: "vm-0"}, {Name: "vm-0", ResourceGroup: "Edge"}, {Name: "vm-0", ProviderID: shouted}},
		cloud.Instance{Why: cloud.ErrNotFound}, want, want)

	vm := s.vms["edge/vm-0"]
	vm.Zones, want.Zone = nil, "1"
	s.vms["edge/vm-0"] = vm
	cloudtest.Expect(t, c, []cloud.Query{{Name: "vm-0", ProviderID: want.ProviderID}}, want)
}

func TestAMissingSubscriptionIsNotAMissingVM(t *testing.T) {
	s := newSubscription()
	c := s.open(t, cloudtest.Reply{Status: http.StatusNotFound, Body: `{"error":{"code":"SubscriptionNotFound"}}`})
	if got := cloudtest.LookUp(t, c, cloud.Query{ProviderID: s.launchVM("main", 0).ProviderID})[0]; got.State != cloud.Unknown {
		t.Errorf("the VM is %s", got.State)
	}
}

func TestDisks(t *testing.T) {
	const disks = groups + "data/providers/Microsoft.Compute/disks/"
	s := newSubscription()
	c := s.open(t, s)
	cloudtest.ExpectDisk(t, c, cloudtest.CSI("disk.csi.azure.com", disks+"zonal"), "westeurope", "westeurope-3")
	cloudtest.ExpectDisk(t, c, corev1.PersistentVolumeSource{AzureDisk: &corev1.AzureDiskVolumeSource{DataDiskURI: disks + "redundant"}}, "westeurope")
	if local, err := c.Disk(t.Context(), cloudtest.CSI("disk.csi.azure.com", disks+"local")); err != nil || !slices.Contains(local.ExcludedZones, "westeurope-2") {
		t.Errorf("a locally redundant disk with no zone gives %+v and %v", local, err)
	}
	if _, err := c.Disk(t.Context(), cloudtest.CSI("disk.csi.azure.com", strings.Replace(disks, "sub/", "other/", 1)+"zonal")); !errors.Is(err, cloud.ErrForeignDisk) {
		t.Errorf("another subscription's disk gives %v", err)
	}
}

func TestUserAssignedIdentity(t *testing.T) {
	// These two variables make the SDK ask the given server, as on App Service.
	tokens := cloudtest.NewDouble(t)
	t.Setenv("IDENTITY_ENDPOINT", tokens.URL+"/token")
	t.Setenv("IDENTITY_HEADER", "test")
	tokens.Route("GET /token", func(_ http.Header, r *http.Request) (int, any) {
		return http.StatusOK, object{"access_token": r.FormValue("client_id") + "|" + r.FormValue("mi_res_id"), "expires_on": "4102444800", "token_type": "Bearer"}
	})
	const resource = groups + "main/providers/Microsoft.ManagedIdentity/userAssignedIdentities/nodes"
	for id, want := range map[string]string{"1234": "1234|", resource: "|" + resource} {
		credential, err := Credential(config.Azure{UserAssignedIdentityID: id}, azcore.ClientOptions{Transport: loopback.Client()})
		if err != nil {
			t.Fatal(err)
		}
		if token, err := credential.GetToken(t.Context(), policy.TokenRequestOptions{Scopes: []string{"api://test/.default"}}); err != nil || token.Token != want {
			t.Errorf("got the token %q and the error %v, want %q", token.Token, err, want)
		}
	}
}
