package controller

import (
	"context"
	"errors"
	"fmt"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	"k8s.io/apimachinery/pkg/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
)

// Visitor is a command's way to a cluster in which Zonesmith runs, or did. It has no cache.
type Visitor struct {
	client.Client
	systemNamespace string
}

// Visit returns a visitor. It does no I/O.
func Visit(config *rest.Config, systemNamespace string) (*Visitor, error) {
	config = rest.CopyConfig(config)
	config.UserAgent, config.QPS, config.Timeout = fieldManager, -1, apiTimeout
	scheme := runtime.NewScheme()
	if err := errors.Join(clientgoscheme.AddToScheme(scheme), v1alpha1.AddToScheme(scheme)); err != nil {
		return nil, err
	}
	c, err := client.New(config, client.Options{Scheme: scheme, FieldOwner: fieldManager})
	if err != nil {
		return nil, fmt.Errorf("make a Kubernetes client: %w", err)
	}
	return &Visitor{Client: c, systemNamespace: systemNamespace}, nil
}

// Identity returns the default owner ID.
func (v *Visitor) Identity(ctx context.Context) (string, error) {
	return (&cluster{client: v}).identity(ctx)
}

// Running reports whether a replica is seen to hold the lease.
func (v *Visitor) Running(ctx context.Context) bool {
	var lease coordinationv1.Lease
	err := v.Get(ctx, client.ObjectKey{Namespace: v.systemNamespace, Name: leaseName}, &lease)
	return err == nil && ptr.Deref(lease.Spec.HolderIdentity, "") != "" &&
		lease.Spec.RenewTime != nil && time.Since(lease.Spec.RenewTime.Time) < time.Duration(ptr.Deref(lease.Spec.LeaseDurationSeconds, 0))*time.Second
}
