// Package nlb gives Services AWS Network Load Balancers, with the Nodes as targets.
//
// A Service gets a security group, a target group for each node port, a load balancer and its
// listeners. Each is tagged with the cluster and the Service by the call that creates it, and is
// found again by those tags. Nothing is remembered between batches, so a crash loses nothing.
package nlb

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	"github.com/aws/smithy-go"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/zonesmith/zonesmith/internal/nodes/cloud"
	"github.com/zonesmith/zonesmith/internal/nodes/config"
)

// Balancers is one cluster's load balancers in one region.
type Balancers struct {
	config config.AWS
	ec2    ec2Calls
	elb    *elb.Client
}

// New makes no call.
func New(c config.AWS, sdk aws.Config) *Balancers {
	return &Balancers{
		config: c,
		ec2: callsOf(ec2.NewFromConfig(sdk, func(o *ec2.Options) {
			if c.Endpoint != "" {
				o.BaseEndpoint = &c.Endpoint
			}
		})),
		elb: elb.NewFromConfig(sdk, func(o *elb.Options) {
			if endpoint := cmp.Or(c.ELBEndpoint, c.Endpoint); endpoint != "" {
				o.BaseEndpoint = &endpoint
			}
		}),
	}
}

// Class is the loadBalancerClass of the Services that get a load balancer.
func (*Balancers) Class() string { return "zonesmith.dev/aws-nlb" }

// Check judges a Service by itself.
func (b *Balancers) Check(svc *corev1.Service) (ignored []string, err error) {
	s, err := parse(b.config.ClusterID, svc)
	return s.ignored, err
}

// batch is one reading of the region.
type batch struct {
	*Balancers
	inventory
	// targets are instance IDs.
	targets sets.Set[string]
	// These are read when the first Service needs them.
	publicSubnets sets.Set[string]
	runningIn     map[string]string
}

// Read lists the cluster's resources, in a number of calls that grows only with their pages.
func (b *Balancers) Read(ctx context.Context, targets []string) (cloud.BalancerBatch, error) {
	read := &batch{Balancers: b, targets: sets.New[string]()}
	for _, providerID := range targets {
		read.targets.Insert(path.Base(providerID))
	}
	if err := read.readInventory(ctx); err != nil {
		return nil, classify(err)
	}
	return read, nil
}

// Ensure brings a Service's resources in line with it.
func (b *batch) Ensure(ctx context.Context, svc *corev1.Service) (cloud.Balancer, error) {
	have := b.of(types.NamespacedName{Namespace: svc.Namespace, Name: svc.Name})
	// Targets come first, so that they follow the Nodes even while an edit is refused or fails.
	// A target that AWS rejects does not hold up the edit, which may narrow the source ranges.
	var targetsErr error
	for _, group := range have.targetGroups {
		err := b.syncTargets(ctx, group.TargetGroup)
		if isThrottle(err) {
			return cloud.Balancer{}, classify(err)
		}
		targetsErr = cmp.Or(targetsErr, err)
	}
	var balancer cloud.Balancer
	want, err := parse(b.config.ClusterID, svc)
	if err == nil {
		balancer, err = b.converge(ctx, want, have)
	}
	if isThrottle(err) {
		return balancer, classify(err)
	}
	return balancer, classify(cmp.Or(targetsErr, err))
}

// converge makes every check before its first write.
func (b *batch) converge(ctx context.Context, want spec, have *resources) (none cloud.Balancer, _ error) {
	if err := cmp.Or(b.checkBalancer(want, have), b.checkTargetGroups(want, have), b.checkBackendGroup()); err != nil {
		return none, err
	}
	at, err := b.place(ctx, want, have)
	if err != nil {
		return none, err
	}
	listeners, err := b.readListeners(ctx, want, have)
	if err != nil {
		return none, err
	}

	securityGroup, err := b.ensureSecurityGroup(ctx, want, have, at.vpc)
	if err != nil {
		return none, err
	}
	targetGroups, err := b.ensureTargetGroups(ctx, want, have, at.vpc)
	if err != nil {
		return none, err
	}
	balancer, err := b.ensureBalancer(ctx, want, have, at, securityGroup)
	if err != nil {
		return none, err
	}
	if err := b.ensureListeners(ctx, want, balancer.LoadBalancerArn, listeners, targetGroups); err != nil {
		return none, err
	}
	if _, err := b.deleteTargetGroups(ctx, have, sets.KeySet(targetGroups)); err != nil {
		return none, err
	}
	return describe(balancer)
}

// Remove deletes in the reverse order of creation. AWS keeps the groups in use for a minute or
// so after their load balancer has gone, which is no error: a later batch deletes them.
func (b *batch) Remove(ctx context.Context, service types.NamespacedName) (done bool, _ error) {
	have := b.of(service)
	for _, balancer := range have.balancers {
		// Its listeners go with it.
		if _, err := b.elb.DeleteLoadBalancer(ctx, &elb.DeleteLoadBalancerInput{LoadBalancerArn: balancer.LoadBalancerArn}); err != nil {
			return false, classify(err)
		}
	}
	if inUse, err := b.deleteTargetGroups(ctx, have, nil); inUse || err != nil {
		return false, classify(err)
	}
	for _, group := range have.securityGroups {
		_, err := b.ec2.DeleteSecurityGroup(ctx, &ec2.DeleteSecurityGroupInput{GroupId: group.GroupId})
		if err != nil && !hasCode(err, "DependencyViolation") && !hasCode(err, "InvalidGroup.NotFound") {
			return false, classify(err)
		}
	}
	return len(have.balancers)+len(have.targetGroups)+len(have.securityGroups) == 0, nil
}

func hasCode(err error, code string) bool {
	refusal, ok := errors.AsType[smithy.APIError](err)
	return ok && refusal.ErrorCode() == code
}

func isThrottle(err error) bool {
	return err != nil && retry.IsErrorThrottles(retry.DefaultThrottles).IsErrorThrottle(err).Bool()
}

// classify turns the SDK's errors into a CallError, and returns others as they are.
func classify(err error) error {
	call, ok := errors.AsType[*smithy.OperationError](err)
	if !ok {
		return err
	}
	outcome := "got no answer from AWS, or no credentials"
	if refusal, ok := errors.AsType[smithy.APIError](err); ok {
		outcome = "failed with " + refusal.ErrorCode()
	}
	return &cloud.CallError{
		Summary:   fmt.Sprint(call.OperationName, " ", outcome),
		Throttled: isThrottle(err),
		Err:       err,
	}
}
