package nlb

import (
	"context"
	"maps"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	elbtypes "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"
)

const (
	// ClusterTagPrefix and a cluster's ID make the key of the tag on that cluster's resources.
	ClusterTagPrefix = "kubernetes.io/cluster/"
	// serviceTag, beside the cluster's tag, makes a resource a Service's. Both are stored in AWS,
	// so they can never change.
	serviceTag = "zonesmith.dev/service"

	// arnsPerCall is the most that DescribeTags takes.
	arnsPerCall = 20
)

// tags are a resource's, by key.
type tags map[string]string

// owner returns the NAMESPACE/NAME of the cluster's Service that has the resource, or nothing.
func (t tags) owner(clusterID string) string {
	if t[ClusterTagPrefix+clusterID] != "owned" {
		return ""
	}
	return t[serviceTag]
}

// missingFrom returns the tags that a resource lacks, or has with another value. No tag is ever
// removed, since we cannot tell one that an annotation once listed from someone else's.
func (t tags) missingFrom(have tags) tags {
	missing := maps.Clone(t)
	maps.DeleteFunc(missing, func(key, value string) bool {
		had, ok := have[key]
		return ok && had == value
	})
	return missing
}

func (t tags) forELB() (list []elbtypes.Tag) {
	for _, key := range slices.Sorted(maps.Keys(t)) {
		list = append(list, elbtypes.Tag{Key: &key, Value: new(t[key])})
	}
	return list
}

func (t tags) forEC2() (list []ec2types.Tag) {
	for _, key := range slices.Sorted(maps.Keys(t)) {
		list = append(list, ec2types.Tag{Key: &key, Value: new(t[key])})
	}
	return list
}

func fromEC2(list []ec2types.Tag) tags {
	t := tags{}
	for _, tag := range list {
		t[aws.ToString(tag.Key)] = aws.ToString(tag.Value)
	}
	return t
}

// readTags returns those of load balancers, target groups or listeners, by ARN.
func (b *Balancers) readTags(ctx context.Context, arns []string) (map[string]tags, error) {
	byARN := map[string]tags{}
	for chunk := range slices.Chunk(arns, arnsPerCall) {
		described, err := b.elb.DescribeTags(ctx, &elb.DescribeTagsInput{ResourceArns: chunk})
		if err != nil {
			return nil, err
		}
		for _, resource := range described.TagDescriptions {
			t := tags{}
			for _, tag := range resource.Tags {
				t[aws.ToString(tag.Key)] = aws.ToString(tag.Value)
			}
			byARN[aws.ToString(resource.ResourceArn)] = t
		}
	}
	return byARN, nil
}

func (b *Balancers) addTags(ctx context.Context, arn *string, missing tags) error {
	if len(missing) == 0 {
		return nil
	}
	_, err := b.elb.AddTags(ctx, &elb.AddTagsInput{ResourceArns: []string{*arn}, Tags: missing.forELB()})
	return err
}
