package cloud

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
)

// BalancerProvider is a Cloud that can give Services load balancers.
type BalancerProvider interface {
	// Balancers does no I/O.
	Balancers() Balancers
}

// Balancers is one cluster's load balancers in one cloud. Its caller makes one call at a time.
type Balancers interface {
	// Class is the loadBalancerClass by which a Service asks for one.
	Class() string
	// Check returns a Refusal if the cloud cannot do what a Service asks for, and a sentence
	// for each setting that it would ignore. It does no I/O.
	Check(*corev1.Service) (ignored []string, err error)
	// Read reads, once, what a batch of Services has in common. Targets are the providerIDs
	// of the Nodes that should take their traffic.
	Read(ctx context.Context, targets []string) (BalancerBatch, error)
}

// BalancerBatch changes load balancers on the strength of one reading, so each Service may be
// passed to it only once. It touches nothing that is not that Service's, and writes only what
// differs. After any error or crash, a later batch finds what was made and goes on from there.
type BalancerBatch interface {
	// Ensure creates or updates a Service's load balancer. After a Refusal nothing has been
	// created, and a load balancer that exists has only had its targets updated.
	Ensure(context.Context, *corev1.Service) (Balancer, error)
	// Remove deletes what a Service has. Done means that the reading showed nothing left.
	Remove(context.Context, types.NamespacedName) (done bool, err error)
}

// Balancer is a load balancer that exists.
type Balancer struct {
	Name, Hostname string
	// Active is false while the cloud is still setting it up, and Hostname does not resolve.
	Active bool
}

// Refusal is an error that only a person can mend. It names the cause and the remedy.
type Refusal string

func (r Refusal) Error() string { return string(r) }

// Refuse formats a Refusal.
func Refuse(format string, args ...any) error { return Refusal(fmt.Sprintf(format, args...)) }

// CallError is a call to a cloud that failed.
type CallError struct {
	// Summary names the call and the cloud's error code. Unlike Err it is the same at each
	// attempt and says nothing of the account, so a Service's owner may be shown it.
	Summary string
	// Throttled means that the cloud asked for fewer calls.
	Throttled bool
	Err       error
}

func (e *CallError) Error() string { return e.Err.Error() }
func (e *CallError) Unwrap() error { return e.Err }
