// Package expose keeps a Kubernetes Service in the state that an operator wants.
//
// Build the Service from nothing on every pass, and hand it to [Service]. Whatever
// you add, change or leave out reaches the cluster. Whatever others have set
// stays: their labels, annotations and finalizers, an injected loadBalancerClass,
// cluster IPs and node ports.
//
// The package works on any cluster: it does not need Zonesmith to be installed.
package expose

import (
	"context"
	"errors"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Options say who writes the Service, and what they may do.
type Options struct {
	// FieldManager names your operator to the API server, which remembers under it
	// which fields are yours. It is required, and must never change. Choose one that
	// no other program has: not "manager", which many operators get by default.
	FieldManager string

	// PreviousManagers are the names under which your operator used to write the
	// Service, as `kubectl get service --show-managed-fields` shows them. Their
	// fields become yours, and so does a Service of theirs that has no controller.
	// That holds on every call, and for whoever else writes under such a name.
	//
	// Most operators can leave it out: whoever gave the Service your controller
	// reference by a plain create or update is known to have been you.
	PreviousManagers []string

	// Recreate allows the Service to be deleted and made again when an immutable
	// field has to change. It then gets new addresses.
	Recreate bool
}

// Result is what a call found and did.
type Result struct {
	// Service is the Service as last seen in the cluster, with its status. It is
	// never nil if the error is nil or an [ImmutableError].
	Service *corev1.Service

	// Changed is true if the call changed the cluster. If it keeps being true while
	// you ask for the same, another controller wants something else: slow down.
	Changed bool

	// Ignored lists the desired fields that were left out because they do not apply
	// to this kind of Service, such as spec.loadBalancerSourceRanges on a ClusterIP.
	Ignored []string
}

var (
	// ErrNotOwned means that someone else's Service has the name. It was not touched.
	ErrNotOwned = errors.New("a Service of that name belongs to someone else")

	// ErrTerminating means that the Service is being deleted, and waits for a
	// finalizer. Call again when it is gone. If the finalizer is yours, remove it
	// yourself: such a Service is not written to.
	ErrTerminating = errors.New("the Service is being deleted")
)

// ImmutableError means that some fields cannot change. All others were applied.
type ImmutableError struct {
	// Fields are paths such as spec.loadBalancerClass.
	Fields []string
}

func (e *ImmutableError) Error() string {
	return strings.Join(e.Fields, " and ") + " cannot change unless the Service is recreated"
}

// Service creates the desired Service, or brings the one that exists to that state
// by server-side apply. If it is in that state already, nothing is written.
//
// Of desired, which is not modified, it uses the name, namespace, labels,
// annotations, owner references, finalizers and spec. A zero value leaves a field
// to the API server and to others, and removes what you last set there. Only the
// type, whether the Service is headless, and each port's protocol and target port
// are always yours.
//
// An existing Service must have the same controller reference as desired. If
// desired has none, it must have been written under [Options.FieldManager], and
// have no controller that someone else gave it.
//
// Besides the errors of this package it returns the API server's, wrapped. A
// desired Service that is not valid satisfies [apierrors.IsInvalid]. The client may
// read from a cache. It needs get, create and patch on Services, and delete for
// [Options.Recreate].
func Service(ctx context.Context, c client.Client, desired *corev1.Service, options Options) (Result, error) {
	if options.FieldManager == "" {
		return Result{}, errors.New("expose: Options.FieldManager is empty; give the name of your operator")
	}
	want, ignored, err := normalize(desired)
	if err != nil {
		return Result{}, err
	}
	s := &syncer{Options: options, client: c, want: want}
	if !s.upToDate(ctx) {
		err = retry.OnError(retry.DefaultRetry, isWriteRace, func() error { return s.sync(ctx) })
	}
	if err == nil && len(s.immutable) > 0 {
		err = &ImmutableError{Fields: s.immutable}
	}
	if err != nil {
		err = fmt.Errorf("expose Service %s: %w", client.ObjectKeyFromObject(want), err)
	}
	return Result{Service: s.live, Changed: s.changed, Ignored: ignored}, err
}

// isWriteRace reports whether someone else wrote between our read and our write.
func isWriteRace(err error) bool {
	return apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) || apierrors.IsNotFound(err)
}
