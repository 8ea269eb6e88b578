package nlb

import (
	"context"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	elbtypes "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"
	"k8s.io/apimachinery/pkg/util/sets"
)

// instancesPerCall is within the limits of both a filter and RegisterTargets.
const instancesPerCall = 199

// syncTargets registers before it deregisters, so that a group is not empty in between.
func (b *batch) syncTargets(ctx context.Context, group elbtypes.TargetGroup) error {
	described, err := b.elb.DescribeTargetHealth(ctx, &elb.DescribeTargetHealthInput{TargetGroupArn: group.TargetGroupArn})
	if err != nil {
		return err
	}
	missing := b.targets.Clone()
	var surplus []elbtypes.TargetDescription
	for _, d := range described.TargetHealthDescriptions {
		switch {
		// A target that was deregistered is listed until its connections have drained.
		case d.Target == nil || d.TargetHealth != nil && d.TargetHealth.State == elbtypes.TargetHealthStateEnumDraining:
		case b.targets.Has(aws.ToString(d.Target.Id)) && aws.ToInt32(d.Target.Port) == aws.ToInt32(group.Port):
			missing.Delete(*d.Target.Id)
		default:
			surplus = append(surplus, elbtypes.TargetDescription{Id: d.Target.Id, Port: d.Target.Port})
		}
	}
	if err := b.register(ctx, group, missing); err != nil {
		return err
	}
	for chunk := range slices.Chunk(surplus, instancesPerCall) {
		if _, err := b.elb.DeregisterTargets(ctx, &elb.DeregisterTargetsInput{TargetGroupArn: group.TargetGroupArn, Targets: chunk}); err != nil {
			return err
		}
	}
	return nil
}

// register skips instances that do not run in the group's VPC. AWS would refuse the whole call
// for one of them, and a Node can outlive its instance.
func (b *batch) register(ctx context.Context, group elbtypes.TargetGroup, instances sets.Set[string]) error {
	if len(instances) == 0 {
		return nil
	}
	if err := b.readRunning(ctx); err != nil {
		return err
	}
	var targets []elbtypes.TargetDescription
	for _, id := range sets.List(instances) {
		if b.runningIn[id] == aws.ToString(group.VpcId) {
			targets = append(targets, elbtypes.TargetDescription{Id: &id, Port: group.Port})
		}
	}
	for chunk := range slices.Chunk(targets, instancesPerCall) {
		if _, err := b.elb.RegisterTargets(ctx, &elb.RegisterTargetsInput{TargetGroupArn: group.TargetGroupArn, Targets: chunk}); err != nil {
			return err
		}
	}
	return nil
}

// readRunning finds the VPC of each target that runs, once for the batch.
func (b *batch) readRunning(ctx context.Context) error {
	if b.runningIn != nil {
		return nil
	}
	vpcs := map[string]string{}
	for chunk := range slices.Chunk(sets.List(b.targets), instancesPerCall) {
		filters := slices.Concat(filter("instance-id", chunk...), filter("instance-state-name", "running"))
		reservations, err := listAll(func(token *string) (p page[ec2types.Reservation], _ error) {
			out, err := b.ec2.DescribeInstances(ctx, &ec2.DescribeInstancesInput{Filters: filters, NextToken: token, MaxResults: new(int32(1000))})
			if err != nil {
				return p, err
			}
			return page[ec2types.Reservation]{out.Reservations, out.NextToken, out.ResultMetadata}, nil
		})
		if err != nil {
			return err
		}
		for _, reservation := range reservations {
			for _, instance := range reservation.Instances {
				vpcs[aws.ToString(instance.InstanceId)] = aws.ToString(instance.VpcId)
			}
		}
	}
	b.runningIn = vpcs
	return nil
}
