package nlb

import (
	"context"
	"fmt"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/zonesmith/zonesmith/internal/nodes/cloud"
)

// rule admits one IPv4 range. For ICMP, from and to are the type and the code.
type rule struct {
	protocol string
	from, to int32
	cidr     string
}

func (s spec) rules() sets.Set[rule] {
	rules := sets.New[rule]()
	for _, source := range s.ranges {
		// Path MTU discovery needs "fragmentation needed" (RFC 1191).
		rules.Insert(rule{"icmp", 3, 4, source.String()})
		for _, l := range s.listeners {
			for protocol := range strings.SplitSeq(strings.ToLower(string(l.protocol)), "_") {
				rules.Insert(rule{protocol, l.port, l.port, source.String()})
			}
		}
	}
	return rules
}

// checkBackendGroup keeps that group from admitting clients whom a Service's ranges exclude.
func (b *batch) checkBackendGroup() error {
	switch id := b.config.BackendSecurityGroup; {
	case id == "":
	case b.backendGroup == nil:
		return cloud.Refuse("the backendSecurityGroup %s does not exist; correct the configuration of zonesmith-nodes", id)
	case len(b.backendGroup.IpPermissions) > 0:
		return cloud.Refuse("the backendSecurityGroup %s has inbound rules, which would open every load balancer; remove them", id)
	}
	return nil
}

// ensureSecurityGroup returns the ID of a group that has the wanted inbound rules, and no others.
func (b *batch) ensureSecurityGroup(ctx context.Context, want spec, have *resources, vpc string) (string, error) {
	// A name is unique in a VPC, so a repeated call cannot make a second group.
	name := namePrefix + want.id
	for _, group := range have.securityGroups {
		if aws.ToString(group.GroupName) != name || aws.ToString(group.VpcId) != vpc {
			continue
		}
		if missing := want.tags.missingFrom(fromEC2(group.Tags)); len(missing) > 0 {
			if _, err := b.ec2.CreateTags(ctx, &ec2.CreateTagsInput{Resources: []string{*group.GroupId}, Tags: missing.forEC2()}); err != nil {
				return "", err
			}
		}
		return *group.GroupId, b.syncRules(ctx, group, want.rules())
	}
	made, err := b.ec2.CreateSecurityGroup(ctx, &ec2.CreateSecurityGroupInput{
		GroupName: &name, VpcId: &vpc, Description: new(fmt.Sprint("Clients of the Service ", want.tags[serviceTag])),
		TagSpecifications: []ec2types.TagSpecification{{ResourceType: ec2types.ResourceTypeSecurityGroup, Tags: want.tags.forEC2()}},
	})
	if err != nil {
		return "", err
	}
	return aws.ToString(made.GroupId), b.syncRules(ctx, ec2types.SecurityGroup{GroupId: made.GroupId}, want.rules())
}

func (b *batch) syncRules(ctx context.Context, group ec2types.SecurityGroup, wanted sets.Set[rule]) error {
	missing, surplus, held := wanted.Clone(), []ec2types.IpPermission(nil), 0
	for _, p := range group.IpPermissions {
		ranges := p.IpRanges
		held, p.IpRanges = held+len(ranges), nil
		for _, source := range ranges {
			if r := (rule{aws.ToString(p.IpProtocol), aws.ToInt32(p.FromPort), aws.ToInt32(p.ToPort), aws.ToString(source.CidrIp)}); wanted.Has(r) {
				missing.Delete(r)
			} else {
				p.IpRanges = append(p.IpRanges, source)
			}
		}
		if len(p.IpRanges)+len(p.Ipv6Ranges)+len(p.UserIdGroupPairs)+len(p.PrefixListIds) > 0 {
			surplus = append(surplus, withoutEmptyLists(p))
		}
	}
	// New rules come first, so that a client in both the old and the new range is never cut
	// off. Only a group that cannot hold both sets loses the old ones first.
	if held+len(missing) <= maxRules {
		if err := b.authorize(ctx, group.GroupId, missing); err != nil {
			return err
		}
		clear(missing)
	}
	if len(surplus) > 0 {
		if _, err := b.ec2.RevokeSecurityGroupIngress(ctx, &ec2.RevokeSecurityGroupIngressInput{GroupId: group.GroupId, IpPermissions: surplus}); err != nil {
			return err
		}
	}
	return b.authorize(ctx, group.GroupId, missing)
}

// withoutEmptyLists makes a described permission fit for a request, in which the SDK would
// send an empty list as a parameter with no value.
func withoutEmptyLists(p ec2types.IpPermission) ec2types.IpPermission {
	p.Ipv6Ranges = append([]ec2types.Ipv6Range(nil), p.Ipv6Ranges...)
	p.UserIdGroupPairs = append([]ec2types.UserIdGroupPair(nil), p.UserIdGroupPairs...)
	p.PrefixListIds = append([]ec2types.PrefixListId(nil), p.PrefixListIds...)
	return p
}

func (b *batch) authorize(ctx context.Context, group *string, rules sets.Set[rule]) error {
	if len(rules) == 0 {
		return nil
	}
	input := &ec2.AuthorizeSecurityGroupIngressInput{GroupId: group}
	for r := range rules {
		input.IpPermissions = append(input.IpPermissions, ec2types.IpPermission{
			IpProtocol: &r.protocol, FromPort: &r.from, ToPort: &r.to, IpRanges: []ec2types.IpRange{{CidrIp: &r.cidr}},
		})
	}
	_, err := b.ec2.AuthorizeSecurityGroupIngress(ctx, input)
	return err
}
