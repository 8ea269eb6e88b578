// Package cloudtest gives every cloud the same exam.
package cloudtest

import (
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"

	"github.com/zonesmith/zonesmith/internal/nodes/cloud"
)

// World is a cloud that a test can change. Its instances are numbered from 0 to 9.
// It should list two to a page, if it can.
type World struct {
	// Transport leads to the world, and Open returns a new client that uses another.
	Transport http.RoundTripper
	Open      func(http.RoundTripper) cloud.Cloud
	// Name is that of an instance's Node.
	Name func(n int) string
	// Launch starts an instance, and returns what a look-up should.
	Launch        func(n int) cloud.Instance
	Stop, Destroy func(n int)
	// Throttled is how the API asks a client to slow down.
	Throttled Reply
	// Absent is a providerID that the account never had. Foreign ones lie outside it.
	Absent  string
	Foreign []string
}

// Run takes a cloud through the life of some instances.
func Run(t *testing.T, w World) {
	c := w.Open(w.Transport)
	var launched []cloud.Instance
	var byName, byID []cloud.Query
	for n := range 5 {
		launched = append(launched, w.Launch(n))
		byName = append(byName, cloud.Query{Name: w.Name(n)})
		byID = append(byID, cloud.Query{Name: w.Name(n), ProviderID: launched[n].ProviderID})
	}

	t.Run("only its own IDs are owned", func(t *testing.T) {
		for _, id := range []string{launched[0].ProviderID, launched[1].ProviderID, w.Absent} {
			if !c.Owns(id) {
				t.Errorf("%q is not owned", id)
			}
		}
		for _, id := range append(w.Foreign, "", "kind://docker/kind/worker", launched[0].ProviderID+"/../x?") {
			if c.Owns(id) {
				t.Errorf("%q is owned", id)
			}
		}
	})
	t.Run("by name", func(t *testing.T) { Expect(t, c, byName, launched...) })
	t.Run("by providerID", func(t *testing.T) { Expect(t, c, byID, launched...) })
	t.Run("a providerID wins over a name", func(t *testing.T) {
		Expect(t, c, []cloud.Query{{Name: w.Name(0), ProviderID: w.Absent}, byID[1]}, cloud.Instance{State: cloud.Gone}, launched[1])
	})
	t.Run("an instance that is visible late is unknown, and then found", func(t *testing.T) {
		late := []cloud.Query{{Name: w.Name(5)}}
		if got := LookUp(t, c, late...)[0]; got.State != cloud.Unknown || !errors.Is(got.Why, cloud.ErrNotFound) {
			t.Errorf("got %+v, want it not found", got)
		}
		Expect(t, c, late, w.Launch(5))
	})
	t.Run("a failed call never gives a wrong answer", func(t *testing.T) {
		examineFaults(t, w, append(byID, byName[4]), append(launched, launched[4]))
	})
	t.Run("stopped", func(t *testing.T) {
		w.Stop(0)
		w.Stop(1)
		for i, got := range LookUp(t, c, byID[:2]...) {
			if got.State != cloud.Stopped || got.Zone != launched[i].Zone {
				t.Errorf("got %+v, want it stopped in %s", got, launched[i].Zone)
			}
		}
	})
	t.Run("gone by providerID, but unknown by name", func(t *testing.T) {
		w.Destroy(2)
		w.Destroy(3)
		gone := cloud.Instance{State: cloud.Gone}
		Expect(t, c, byID[2:], gone, gone, launched[4])
		if got := LookUp(t, c, byName[2])[0]; got.State != cloud.Unknown {
			t.Errorf("by name it is %s", got.State)
		}
	})
}

// LookUp ends the test unless each query has an answer.
func LookUp(t *testing.T, c cloud.Cloud, queries ...cloud.Query) []cloud.Instance {
	t.Helper()
	got, err := c.Instances(t.Context(), queries)
	if err != nil || len(got) != len(queries) {
		t.Fatalf("%d answers to %d queries; error: %v", len(got), len(queries), err)
	}
	return got
}

// Expect compares the answers to a batch of queries.
func Expect(t *testing.T, c cloud.Cloud, queries []cloud.Query, want ...cloud.Instance) {
	t.Helper()
	if diff := difference(want, LookUp(t, c, queries...)); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func difference(want, got []cloud.Instance) string {
	return cmp.Diff(want, got, cmp.Comparer(func(a, b error) bool { return errors.Is(a, b) || errors.Is(b, a) }))
}

// ExpectDisk compares the place of a volume.
func ExpectDisk(t *testing.T, c cloud.Disks, source corev1.PersistentVolumeSource, region string, zones ...string) {
	t.Helper()
	got, err := c.Disk(t.Context(), source)
	if diff := cmp.Diff(cloud.Disk{Region: region, Zones: zones}, got); err != nil || diff != "" {
		t.Errorf("error: %v; -want +got:\n%s", err, diff)
	}
}

// CSI returns the source of a CSI volume.
func CSI(driver, handle string) corev1.PersistentVolumeSource {
	return corev1.PersistentVolumeSource{CSI: &corev1.CSIPersistentVolumeSource{Driver: driver, VolumeHandle: handle}}
}

// Addresses takes a type, an address, a type, and so on.
func Addresses(pairs ...string) []corev1.NodeAddress {
	var addresses []corev1.NodeAddress
	for i := 0; i < len(pairs); i += 2 {
		addresses = append(addresses, corev1.NodeAddress{Type: corev1.NodeAddressType(pairs[i]), Address: pairs[i+1]})
	}
	return addresses
}

// File returns the path of a new file that holds the text.
func File(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}
