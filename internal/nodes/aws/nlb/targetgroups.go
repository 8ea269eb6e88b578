package nlb

import (
	"context"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	elbtypes "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/zonesmith/zonesmith/internal/nodes/cloud"
)

func (r *resources) targetGroup(name string) *taggedTargetGroup {
	if i := slices.IndexFunc(r.targetGroups, func(g taggedTargetGroup) bool { return aws.ToString(g.TargetGroupName) == name }); i >= 0 {
		return &r.targetGroups[i]
	}
	return nil
}

// checkTargetGroups is needed because CreateTargetGroup returns a namesake with the same
// settings as if it had made it.
func (b *batch) checkTargetGroups(want spec, have *resources) error {
	for _, l := range want.listeners {
		if name := want.targetGroupName(l); b.targetGroupNames.Has(name) && have.targetGroup(name) == nil {
			return cloud.Refuse("the target group %s lacks this Service's tags; put them back, or delete it", name)
		}
	}
	return nil
}

// ensureTargetGroups returns the ARN of each listener's group, by the group's name.
func (b *batch) ensureTargetGroups(ctx context.Context, want spec, have *resources, vpc string) (arns map[string]string, err error) {
	arns = map[string]string{}
	for _, l := range want.listeners {
		name := want.targetGroupName(l)
		if group := have.targetGroup(name); group != nil {
			arns[name], err = aws.ToString(group.TargetGroupArn), b.updateTargetGroup(ctx, want, l.check, group)
		} else {
			arns[name], err = b.createTargetGroup(ctx, want, l, vpc)
		}
		if err != nil {
			return nil, err
		}
	}
	return arns, nil
}

// pathOrNil is nil for a TCP check, with which AWS refuses a path.
func (c healthCheck) pathOrNil() *string {
	if c.path == "" {
		return nil
	}
	return &c.path
}

func (b *batch) createTargetGroup(ctx context.Context, want spec, l listener, vpc string) (arn string, _ error) {
	c := l.check
	made, err := b.elb.CreateTargetGroup(ctx, &elb.CreateTargetGroupInput{
		Name: new(want.targetGroupName(l)), VpcId: &vpc, Tags: want.tags.forELB(),
		TargetType: elbtypes.TargetTypeEnumInstance, Protocol: l.protocol, Port: &l.nodePort,
		HealthCheckProtocol: c.protocol, HealthCheckPort: &c.port, HealthCheckPath: c.pathOrNil(),
		HealthCheckIntervalSeconds: &c.interval, HealthCheckTimeoutSeconds: &c.timeout,
		HealthyThresholdCount: &c.healthy, UnhealthyThresholdCount: &c.unhealthy,
	})
	if err != nil {
		return "", err
	}
	if len(made.TargetGroups) == 0 {
		return "", errNotAWS
	}
	return aws.ToString(made.TargetGroups[0].TargetGroupArn), b.register(ctx, made.TargetGroups[0], b.targets)
}

func (b *batch) updateTargetGroup(ctx context.Context, want spec, c healthCheck, group *taggedTargetGroup) error {
	current := healthCheck{
		protocol: group.HealthCheckProtocol, port: aws.ToString(group.HealthCheckPort),
		interval: aws.ToInt32(group.HealthCheckIntervalSeconds), timeout: aws.ToInt32(group.HealthCheckTimeoutSeconds),
		healthy: aws.ToInt32(group.HealthyThresholdCount), unhealthy: aws.ToInt32(group.UnhealthyThresholdCount),
	}
	if current.protocol != elbtypes.ProtocolEnumTcp {
		current.path = aws.ToString(group.HealthCheckPath)
	}
	if current != c {
		_, err := b.elb.ModifyTargetGroup(ctx, &elb.ModifyTargetGroupInput{
			TargetGroupArn:      group.TargetGroupArn,
			HealthCheckProtocol: c.protocol, HealthCheckPort: &c.port, HealthCheckPath: c.pathOrNil(),
			HealthCheckIntervalSeconds: &c.interval, HealthCheckTimeoutSeconds: &c.timeout,
			HealthyThresholdCount: &c.healthy, UnhealthyThresholdCount: &c.unhealthy,
		})
		if err != nil {
			return err
		}
	}
	return b.addTags(ctx, group.TargetGroupArn, want.tags.missingFrom(group.tags))
}

// deleteTargetGroups deletes a Service's groups, except the named ones. One that AWS still has
// in use is left for a later batch.
func (b *batch) deleteTargetGroups(ctx context.Context, have *resources, keep sets.Set[string]) (inUse bool, _ error) {
	for _, group := range have.targetGroups {
		if keep.Has(aws.ToString(group.TargetGroupName)) {
			continue
		}
		switch _, err := b.elb.DeleteTargetGroup(ctx, &elb.DeleteTargetGroupInput{TargetGroupArn: group.TargetGroupArn}); {
		case hasCode(err, "ResourceInUse"):
			inUse = true
		case err != nil:
			return false, err
		}
	}
	return inUse, nil
}
