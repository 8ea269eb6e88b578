package nlb

import (
	"context"
	"errors"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/middleware"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	elbtypes "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"
	smithymiddleware "github.com/aws/smithy-go/middleware"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
)

// inventory is what the region holds, as far as it concerns more than one Service.
type inventory struct {
	// owned is by NAMESPACE/NAME.
	owned map[string]*resources
	// These have every name in the region, whoever owns it.
	balancerNames, targetGroupNames sets.Set[string]
	subnets                         []ec2types.Subnet
	// backendGroup is nil if none is configured, or if it does not exist.
	backendGroup *ec2types.SecurityGroup
}

// resources carry one Service's tags. Only copied tags give it several load balancers or
// security groups.
type resources struct {
	balancers      []taggedBalancer
	targetGroups   []taggedTargetGroup
	securityGroups []ec2types.SecurityGroup
}

type taggedBalancer struct {
	elbtypes.LoadBalancer
	tags tags
}

type taggedTargetGroup struct {
	elbtypes.TargetGroup
	tags tags
}

func (v *inventory) of(service types.NamespacedName) *resources { return v.ownedBy(service.String()) }

// ownedBy files the resources that are no Service's under the empty name.
func (v *inventory) ownedBy(service string) *resources {
	if v.owned[service] == nil {
		v.owned[service] = &resources{}
	}
	return v.owned[service]
}

var errNotAWS = errors.New("a response is not AWS's; check the endpoint, and any proxy")

// page is one response of a listing.
type page[T any] struct {
	items    []T
	next     *string
	metadata smithymiddleware.Metadata
}

// listAll returns a whole listing or an error. The SDK's paginators accept a proxy's empty
// response as an empty listing, which would make a deletion look complete.
func listAll[T any](read func(token *string) (page[T], error)) (all []T, _ error) {
	for token, more := (*string)(nil), true; more; more = aws.ToString(token) != "" {
		p, err := read(token)
		if err != nil {
			return nil, err
		}
		if id, _ := middleware.GetRequestIDMetadata(p.metadata); id == "" && p.items == nil {
			return nil, errNotAWS
		}
		all, token = append(all, p.items...), p.next
	}
	return all, nil
}

func filter(name string, values ...string) []ec2types.Filter {
	return []ec2types.Filter{{Name: &name, Values: values}}
}

func (b *batch) readInventory(ctx context.Context) (err error) {
	b.owned, b.balancerNames, b.targetGroupNames = map[string]*resources{}, sets.New[string](), sets.New[string]()
	inCluster := filter("tag-key", ClusterTagPrefix+b.config.ClusterID)
	groups, err := b.listSecurityGroups(ctx, inCluster)
	if err != nil {
		return err
	}
	for _, group := range groups {
		r := b.ownedBy(fromEC2(group.Tags).owner(b.config.ClusterID))
		r.securityGroups = append(r.securityGroups, group)
	}
	if id := b.config.BackendSecurityGroup; id != "" {
		if groups, err = b.listSecurityGroups(ctx, filter("group-id", id)); err != nil {
			return err
		}
		if len(groups) > 0 {
			b.backendGroup = &groups[0]
		}
	}
	b.subnets, err = listAll(func(token *string) (p page[ec2types.Subnet], _ error) {
		out, err := b.ec2.DescribeSubnets(ctx, &ec2.DescribeSubnetsInput{Filters: inCluster, NextToken: token})
		if err != nil {
			return p, err
		}
		return page[ec2types.Subnet]{out.Subnets, out.NextToken, out.ResultMetadata}, nil
	})
	if err != nil {
		return err
	}
	if err := b.readBalancers(ctx); err != nil {
		return err
	}
	return b.readTargetGroups(ctx)
}

func (b *batch) listSecurityGroups(ctx context.Context, filters []ec2types.Filter) ([]ec2types.SecurityGroup, error) {
	return listAll(func(token *string) (p page[ec2types.SecurityGroup], _ error) {
		out, err := b.ec2.DescribeSecurityGroups(ctx, &ec2.DescribeSecurityGroupsInput{Filters: filters, NextToken: token, MaxResults: new(int32(1000))})
		if err != nil {
			return p, err
		}
		return page[ec2types.SecurityGroup]{out.SecurityGroups, out.NextToken, out.ResultMetadata}, nil
	})
}

// readBalancers reads the tags of every Network Load Balancer, since ours can have any name.
func (b *batch) readBalancers(ctx context.Context) error {
	all, err := listAll(func(token *string) (p page[elbtypes.LoadBalancer], _ error) {
		out, err := b.elb.DescribeLoadBalancers(ctx, &elb.DescribeLoadBalancersInput{Marker: token, PageSize: new(int32(400))})
		if err != nil {
			return p, err
		}
		return page[elbtypes.LoadBalancer]{out.LoadBalancers, out.NextMarker, out.ResultMetadata}, nil
	})
	if err != nil {
		return err
	}
	var arns []string
	for _, balancer := range all {
		b.balancerNames.Insert(strings.ToLower(aws.ToString(balancer.LoadBalancerName)))
		if balancer.Type == elbtypes.LoadBalancerTypeEnumNetwork {
			arns = append(arns, aws.ToString(balancer.LoadBalancerArn))
		}
	}
	byARN, err := b.readTags(ctx, arns)
	for _, balancer := range all {
		t := byARN[aws.ToString(balancer.LoadBalancerArn)]
		r := b.ownedBy(t.owner(b.config.ClusterID))
		r.balancers = append(r.balancers, taggedBalancer{balancer, t})
	}
	return err
}

func (b *batch) readTargetGroups(ctx context.Context) error {
	all, err := listAll(func(token *string) (p page[elbtypes.TargetGroup], _ error) {
		out, err := b.elb.DescribeTargetGroups(ctx, &elb.DescribeTargetGroupsInput{Marker: token, PageSize: new(int32(400))})
		if err != nil {
			return p, err
		}
		return page[elbtypes.TargetGroup]{out.TargetGroups, out.NextMarker, out.ResultMetadata}, nil
	})
	if err != nil {
		return err
	}
	var arns []string
	for _, group := range all {
		name := aws.ToString(group.TargetGroupName)
		if b.targetGroupNames.Insert(name); strings.HasPrefix(name, namePrefix) {
			arns = append(arns, aws.ToString(group.TargetGroupArn))
		}
	}
	byARN, err := b.readTags(ctx, arns)
	for _, group := range all {
		t := byARN[aws.ToString(group.TargetGroupArn)]
		r := b.ownedBy(t.owner(b.config.ClusterID))
		r.targetGroups = append(r.targetGroups, taggedTargetGroup{group, t})
	}
	return err
}
