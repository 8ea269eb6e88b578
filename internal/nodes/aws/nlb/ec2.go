package nlb

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
)

type ec2Call[In, Out any] func(context.Context, *In, ...func(*ec2.Options)) (*Out, error)

// ec2Calls stands in for the client. With the client itself in a field, the linker keeps every
// operation of EC2, which adds about 30 MB to the binary.
type ec2Calls struct {
	AuthorizeSecurityGroupIngress ec2Call[ec2.AuthorizeSecurityGroupIngressInput, ec2.AuthorizeSecurityGroupIngressOutput]
	CreateSecurityGroup           ec2Call[ec2.CreateSecurityGroupInput, ec2.CreateSecurityGroupOutput]
	CreateTags                    ec2Call[ec2.CreateTagsInput, ec2.CreateTagsOutput]
	DeleteSecurityGroup           ec2Call[ec2.DeleteSecurityGroupInput, ec2.DeleteSecurityGroupOutput]
	DescribeInstances             ec2Call[ec2.DescribeInstancesInput, ec2.DescribeInstancesOutput]
	DescribeRouteTables           ec2Call[ec2.DescribeRouteTablesInput, ec2.DescribeRouteTablesOutput]
	DescribeSecurityGroups        ec2Call[ec2.DescribeSecurityGroupsInput, ec2.DescribeSecurityGroupsOutput]
	DescribeSubnets               ec2Call[ec2.DescribeSubnetsInput, ec2.DescribeSubnetsOutput]
	RevokeSecurityGroupIngress    ec2Call[ec2.RevokeSecurityGroupIngressInput, ec2.RevokeSecurityGroupIngressOutput]
}

func callsOf(client *ec2.Client) ec2Calls {
	return ec2Calls{
		AuthorizeSecurityGroupIngress: client.AuthorizeSecurityGroupIngress,
		CreateSecurityGroup:           client.CreateSecurityGroup,
		CreateTags:                    client.CreateTags,
		DeleteSecurityGroup:           client.DeleteSecurityGroup,
		DescribeInstances:             client.DescribeInstances,
		DescribeRouteTables:           client.DescribeRouteTables,
		DescribeSecurityGroups:        client.DescribeSecurityGroups,
		DescribeSubnets:               client.DescribeSubnets,
		RevokeSecurityGroupIngress:    client.RevokeSecurityGroupIngress,
	}
}
