package nlb

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	elbtypes "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/zonesmith/zonesmith/internal/nodes/cloud"
)

const crossZoneAttribute = "load_balancing.cross_zone.enabled"

// checkBalancer refuses an edit that needs a new load balancer, and so a new address.
func (b *batch) checkBalancer(want spec, have *resources) error {
	if len(have.balancers) == 0 {
		if b.balancerNames.Has(strings.ToLower(want.name)) {
			return cloud.Refuse("a load balancer named %s exists, and lacks this Service's tags; choose another name with %sname", want.name, annotationPrefix)
		}
		return nil
	}
	switch name, scheme := aws.ToString(have.balancers[0].LoadBalancerName), have.balancers[0].Scheme; {
	case len(have.balancers) > 1:
		return cloud.Refuse("the load balancers %s and %s both have this Service's tags; delete or untag one", name, aws.ToString(have.balancers[1].LoadBalancerName))
	case want.named && want.name != name:
		return cloud.Refuse("AWS cannot rename the load balancer %s; undo the edit, or delete the Service and create it again", name)
	case want.scheme != scheme:
		return cloud.Refuse("the load balancer is %s, and AWS cannot make it %s; undo the edit, or delete the Service and create it again", scheme, want.scheme)
	}
	return nil
}

func (b *batch) ensureBalancer(ctx context.Context, want spec, have *resources, at placement, securityGroup string) (none elbtypes.LoadBalancer, _ error) {
	groups := []string{securityGroup}
	if b.config.BackendSecurityGroup != "" {
		groups = append(groups, b.config.BackendSecurityGroup)
	}
	if len(have.balancers) > 0 {
		return have.balancers[0].LoadBalancer, b.updateBalancer(ctx, want, have.balancers[0], at, groups)
	}
	// The name is taken for the rest of the batch even after an error, which may hide a success.
	b.balancerNames.Insert(strings.ToLower(want.name))
	made, err := b.elb.CreateLoadBalancer(ctx, &elb.CreateLoadBalancerInput{
		Name: &want.name, Type: elbtypes.LoadBalancerTypeEnumNetwork, Scheme: want.scheme, IpAddressType: elbtypes.IpAddressTypeIpv4,
		Subnets: at.subnets, SecurityGroups: groups, Tags: want.tags.forELB(),
	})
	if err != nil {
		return none, err
	}
	if len(made.LoadBalancers) == 0 {
		return none, errNotAWS
	}
	return made.LoadBalancers[0], b.syncCrossZone(ctx, made.LoadBalancers[0].LoadBalancerArn, want.crossZone)
}

func (b *batch) updateBalancer(ctx context.Context, want spec, balancer taggedBalancer, at placement, groups []string) error {
	arn := balancer.LoadBalancerArn
	if !sets.New(groups...).Equal(sets.New(balancer.SecurityGroups...)) {
		if _, err := b.elb.SetSecurityGroups(ctx, &elb.SetSecurityGroupsInput{LoadBalancerArn: arn, SecurityGroups: groups}); err != nil {
			return err
		}
	}
	if len(at.subnets) > len(balancer.AvailabilityZones) {
		if _, err := b.elb.SetSubnets(ctx, &elb.SetSubnetsInput{LoadBalancerArn: arn, Subnets: at.subnets}); err != nil {
			return err
		}
	}
	if err := b.addTags(ctx, arn, want.tags.missingFrom(balancer.tags)); err != nil {
		return err
	}
	return b.syncCrossZone(ctx, arn, want.crossZone)
}

func (b *batch) syncCrossZone(ctx context.Context, arn *string, want bool) error {
	described, err := b.elb.DescribeLoadBalancerAttributes(ctx, &elb.DescribeLoadBalancerAttributesInput{LoadBalancerArn: arn})
	if err != nil {
		return err
	}
	enabled := slices.ContainsFunc(described.Attributes, func(a elbtypes.LoadBalancerAttribute) bool {
		return aws.ToString(a.Key) == crossZoneAttribute && aws.ToString(a.Value) == "true"
	})
	if enabled != want {
		_, err = b.elb.ModifyLoadBalancerAttributes(ctx, &elb.ModifyLoadBalancerAttributesInput{
			LoadBalancerArn: arn, Attributes: []elbtypes.LoadBalancerAttribute{{Key: new(crossZoneAttribute), Value: new(strconv.FormatBool(want))}},
		})
	}
	return err
}

func describe(balancer elbtypes.LoadBalancer) (cloud.Balancer, error) {
	described := cloud.Balancer{Name: aws.ToString(balancer.LoadBalancerName), Hostname: aws.ToString(balancer.DNSName)}
	if balancer.State == nil {
		return described, nil
	}
	if balancer.State.Code == elbtypes.LoadBalancerStateEnumFailed {
		return described, cloud.Refuse("AWS could not set up the load balancer %s; see why in its console, then delete the Service and create it again", described.Name)
	}
	// One that is active but impaired still carries traffic.
	described.Active = balancer.State.Code != elbtypes.LoadBalancerStateEnumProvisioning
	return described, nil
}
