// Package cloud is the contract between the reconcilers and the clouds. Nothing
// here can change an instance, and only Balancers writes to a cloud at all.
package cloud

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// Cloud is one account of one provider. Its caller makes one look-up at a time.
type Cloud interface {
	// Owns reports whether a providerID lies in the configured account and region,
	// as far as the ID shows them. It does no I/O.
	Owns(providerID string) bool
	// Instances answers each query, in order, in as few calls as the API allows
	// and never from a cache. An error says nothing about any of them.
	Instances(ctx context.Context, queries []Query) ([]Instance, error)
}

// Query is what a Node tells about its instance.
type Query struct {
	// ProviderID is one that the cloud owns. If it is set, the rest is not searched for.
	ProviderID string
	Name       string
	// SystemUUID is the firmware's, as the kubelet reports it.
	SystemUUID string
	// ResourceGroup is empty for Azure's configured one.
	ResourceGroup string
}

// State is what has become of an instance.
type State int

const (
	// Unknown is the state after an error, a throttle, a partial listing or a miss by name.
	Unknown State = iota
	// Running includes instances that are starting.
	Running
	// Stopped instances exist, and may run again.
	Stopped
	// Gone means that the cloud, asked for the providerID, said that it has no such
	// instance. A very new instance may look like that too.
	Gone
)

func (s State) String() string { return [...]string{"unknown", "running", "stopped", "gone"}[s] }

// Exists reports whether the instance was found.
func (s State) Exists() bool { return s == Running || s == Stopped }

// Instance is the answer to a query. Only one that exists has more than a state.
type Instance struct {
	State State
	// Why says why the state is unknown.
	Why        error
	ProviderID string
	// Zone, Region and Type are spelled as the cloud does, and may be empty.
	Zone, Region, Type string
	// ZoneID is AWS's name for the zone that all accounts share, if the configuration asks for it.
	ZoneID    string
	Addresses []corev1.NodeAddress
	// SecondaryIPs are the instance's too, but a Node is not given them. It may keep one.
	SecondaryIPs []string
}

// FewQueries reports whether a batch is better answered by asking for each providerID than by
// listing the whole account.
func FewQueries(queries []Query) bool {
	return len(queries) <= 10 && !slices.ContainsFunc(queries, func(q Query) bool { return q.ProviderID == "" })
}

// ErrNotFound is why an instance that was sought by name is unknown.
var ErrNotFound = errors.New("no instance has the Node's name; name the Node after its instance, or give the kubelet --provider-id")

// NotFoundError is ErrNotFound with a cause and a remedy of its own.
type NotFoundError string

func (e NotFoundError) Error() string { return string(e) }

// Is matches ErrNotFound.
func (NotFoundError) Is(target error) bool { return target == ErrNotFound }

// Only returns the one instance that a search by name found. With no match or several the
// state is Unknown: such a search cannot show that an instance is gone.
func Only(matches []Instance) Instance {
	matches = slices.DeleteFunc(slices.Clone(matches), func(i Instance) bool { return i.State == Gone })
	switch len(matches) {
	case 0:
		return Instance{Why: ErrNotFound}
	case 1:
		return matches[0]
	}
	return Instance{Why: fmt.Errorf("%d instances match the Node; give the kubelet --provider-id", len(matches))}
}

// Add appends addresses of one type. It leaves out repeats, empty ones, and IP
// addresses that no other machine could reach.
func (i *Instance) Add(kind corev1.NodeAddressType, addresses ...string) {
	for _, text := range addresses {
		if kind == corev1.NodeInternalIP || kind == corev1.NodeExternalIP {
			ip, err := netip.ParseAddr(text)
			if err != nil || !ip.IsGlobalUnicast() {
				continue
			}
			text = ip.Unmap().String()
		}
		if address := (corev1.NodeAddress{Type: kind, Address: text}); text != "" && !slices.Contains(i.Addresses, address) {
			i.Addresses = append(i.Addresses, address)
		}
	}
}

// Disks is a Cloud that can place PersistentVolumes.
type Disks interface {
	// Disk returns ErrForeignDisk for a volume that is not this cloud's kind of disk,
	// or not in its account.
	Disk(ctx context.Context, source corev1.PersistentVolumeSource) (Disk, error)
}

// Disk is where a disk can be attached. One without Zones serves its whole region,
// except for ExcludedZones.
type Disk struct {
	Region               string
	Zones, ExcludedZones []string
}

// ErrForeignDisk says that another cloud should be asked, if any.
var ErrForeignDisk = errors.New("the volume is not a disk of this cloud")
