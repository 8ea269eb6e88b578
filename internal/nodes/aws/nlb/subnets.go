package nlb

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	elbtypes "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/zonesmith/zonesmith/internal/nodes/cloud"
)

const publicRoleTag, internalRoleTag = "kubernetes.io/role/elb", "kubernetes.io/role/internal-elb"

// placement is where a load balancer stands: one subnet in each of its zones.
type placement struct {
	vpc     string
	subnets []string
}

// place adds zones to a load balancer that exists, and takes none away: that would cut the
// connections in them.
func (b *batch) place(ctx context.Context, want spec, have *resources) (placement, error) {
	candidates, err := b.candidates(ctx, want.scheme)
	if err != nil {
		return placement{}, err
	}
	var at placement
	byZone := map[string]string{}
	if len(have.balancers) > 0 {
		at.vpc = aws.ToString(have.balancers[0].VpcId)
		for _, zone := range have.balancers[0].AvailabilityZones {
			byZone[aws.ToString(zone.ZoneName)] = aws.ToString(zone.SubnetId)
		}
	}
	for _, subnet := range candidates {
		vpc, zone := aws.ToString(subnet.VpcId), aws.ToString(subnet.AvailabilityZone)
		if at.vpc = cmp.Or(at.vpc, vpc); vpc == at.vpc {
			byZone[zone] = cmp.Or(byZone[zone], aws.ToString(subnet.SubnetId))
		} else if len(have.balancers) == 0 {
			return at, cloud.Refuse("the cluster's subnets are in both %s and %s; leave the tag %s on those of one VPC", at.vpc, vpc, ClusterTagPrefix+b.config.ClusterID)
		}
	}
	if len(byZone) == 0 {
		return at, cloud.Refuse("no subnet suits an %s load balancer; tag one in each zone with %s and %s", want.scheme, ClusterTagPrefix+b.config.ClusterID, roleTag(want.scheme))
	}
	at.subnets = slices.Sorted(maps.Values(byZone))
	return at, nil
}

func roleTag(scheme elbtypes.LoadBalancerSchemeEnum) string {
	if scheme == elbtypes.LoadBalancerSchemeEnumInternal {
		return internalRoleTag
	}
	return publicRoleTag
}

// candidates returns the cluster's subnets that have the scheme's role tag, best first. If none
// has it, a public load balancer takes those with a route to the internet, and an internal one
// takes any, the private ones first.
func (b *batch) candidates(ctx context.Context, scheme elbtypes.LoadBalancerSchemeEnum) ([]ec2types.Subnet, error) {
	all := slices.SortedFunc(slices.Values(b.subnets), func(x, y ec2types.Subnet) int {
		return cmp.Compare(aws.ToString(x.SubnetId), aws.ToString(y.SubnetId))
	})
	withRole := slices.DeleteFunc(slices.Clone(all), func(s ec2types.Subnet) bool {
		value, tagged := fromEC2(s.Tags)[roleTag(scheme)]
		return !tagged || value != "" && value != "1"
	})
	if len(withRole) > 0 || len(all) == 0 {
		return withRole, nil
	}
	if err := b.readPublicSubnets(ctx); err != nil {
		return nil, err
	}
	var public, private []ec2types.Subnet
	for _, subnet := range all {
		if b.publicSubnets.Has(aws.ToString(subnet.SubnetId)) {
			public = append(public, subnet)
		} else {
			private = append(private, subnet)
		}
	}
	if scheme == elbtypes.LoadBalancerSchemeEnumInternal {
		return append(private, public...), nil
	}
	return public, nil
}

func (b *batch) readPublicSubnets(ctx context.Context) error {
	if b.publicSubnets != nil {
		return nil
	}
	vpcs := sets.New[string]()
	for _, subnet := range b.subnets {
		vpcs.Insert(aws.ToString(subnet.VpcId))
	}
	tables, err := listAll(func(token *string) (p page[ec2types.RouteTable], _ error) {
		out, err := b.ec2.DescribeRouteTables(ctx, &ec2.DescribeRouteTablesInput{Filters: filter("vpc-id", sets.List(vpcs)...), NextToken: token})
		if err != nil {
			return p, err
		}
		return page[ec2types.RouteTable]{out.RouteTables, out.NextToken, out.ResultMetadata}, nil
	})
	if err != nil {
		return err
	}
	// This is by subnet, or by VPC for the main table, which serves the subnets that have none.
	hasGateway := map[string]bool{}
	for _, table := range tables {
		public := slices.ContainsFunc(table.Routes, func(r ec2types.Route) bool { return strings.HasPrefix(aws.ToString(r.GatewayId), "igw-") })
		for _, association := range table.Associations {
			if aws.ToBool(association.Main) {
				hasGateway[aws.ToString(table.VpcId)] = public
			} else {
				hasGateway[aws.ToString(association.SubnetId)] = public
			}
		}
	}
	b.publicSubnets = sets.New[string]()
	for _, subnet := range b.subnets {
		if public, own := hasGateway[aws.ToString(subnet.SubnetId)]; public || !own && hasGateway[aws.ToString(subnet.VpcId)] {
			b.publicSubnets.Insert(aws.ToString(subnet.SubnetId))
		}
	}
	return nil
}
