// Package aws finds EC2 instances and EBS volumes. Load balancers are in its package nlb.
package aws

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/middleware"
	awsconfig "github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	corev1 "k8s.io/api/core/v1"

	"github.com/zonesmith/zonesmith/internal/nodes/aws/nlb"
	"github.com/zonesmith/zonesmith/internal/nodes/cloud"
	"github.com/zonesmith/zonesmith/internal/nodes/config"
)

// EC2 takes 200 filter values in a call, and we may add one of our own.
const valuesPerCall = 199

var (
	providerIDPattern = regexp.MustCompile(`^(?:aws:///?(?:([^/]*)/)?)?(i-[0-9a-f]+)$`)
	instanceIDPattern = regexp.MustCompile(`^i-[0-9a-f]{8,}$`)
	ipNamePattern     = regexp.MustCompile(`^ip(-\d+){4}$`)
)

// Cloud is one region of one account.
type Cloud struct {
	config config.AWS
	sdk    aws.Config
	// cluster is used only without a clusterID.
	cluster membership
	// These are the only calls that look-ups make, and both only read.
	describeInstances func(context.Context, *ec2.DescribeInstancesInput, ...func(*ec2.Options)) (*ec2.DescribeInstancesOutput, error)
	describeVolumes   func(context.Context, *ec2.DescribeVolumesInput, ...func(*ec2.Options)) (*ec2.DescribeVolumesOutput, error)
}

// New makes no call to EC2. The options are the SDK's.
func New(ctx context.Context, c config.AWS, options ...func(*awsconfig.LoadOptions) error) (*Cloud, error) {
	sdk, err := awsconfig.LoadDefaultConfig(ctx, append(options, awsconfig.WithRegion(c.Region))...)
	if err != nil {
		return nil, fmt.Errorf("load the AWS configuration: %w", err)
	}
	if c.RoleARN != "" {
		sdk.Credentials = aws.NewCredentialsCache(stscreds.NewAssumeRoleProvider(sts.NewFromConfig(sdk), c.RoleARN))
	}
	client := ec2.NewFromConfig(sdk, func(o *ec2.Options) {
		if c.Endpoint != "" {
			o.BaseEndpoint = &c.Endpoint
		}
	})
	return &Cloud{config: c, sdk: sdk, describeInstances: client.DescribeInstances, describeVolumes: client.DescribeVolumes}, nil
}

// Balancers returns the cluster's Network Load Balancers.
func (c *Cloud) Balancers() cloud.Balancers { return nlb.New(c.config, c.sdk) }

// Owns accepts the IDs of instances in our region, and those that name no zone.
func (c *Cloud) Owns(providerID string) bool {
	match := providerIDPattern.FindStringSubmatch(providerID)
	if match == nil {
		return false
	}
	// A Local Zone is more than a letter longer than its region: us-west-2-lax-1a.
	rest, inRegion := strings.CutPrefix(match[1], c.config.Region)
	return match[1] == "" || inRegion && strings.TrimLeft(rest, "0123456789") == rest
}

// Instances uses filters, because with a list of IDs one unknown ID fails the whole call.
func (c *Cloud) Instances(ctx context.Context, queries []cloud.Query) ([]cloud.Instance, error) {
	keys := make([]string, len(queries))
	var ids, names []string
	for i, q := range queries {
		var isID bool
		if keys[i], isID = c.key(q); isID {
			ids = append(ids, keys[i])
		} else {
			names = append(names, keys[i])
		}
	}
	var inCluster []types.Filter
	if c.config.ClusterID != "" {
		inCluster = []types.Filter{{Name: new("tag-key"), Values: []string{nlb.ClusterTagPrefix + c.config.ClusterID}}}
	}
	byID, err := c.describe(ctx, "instance-id", ids, nil)
	if err != nil {
		return nil, err
	}
	byName, err := c.describe(ctx, "private-dns-name", names, inCluster)
	if err != nil {
		return nil, err
	}
	found := map[string][]cloud.Instance{}
	for id, described := range byID {
		found[id] = []cloud.Instance{c.instance(described)}
		c.cluster.add(described)
	}
	doubts := map[string]error{}
	for _, described := range byName {
		name, instance := aws.ToString(described.PrivateDnsName), c.instance(described)
		// An instance in doubt still counts as a match, so that a namesake of it is refused too.
		found[name] = append(found[name], instance)
		if c.config.ClusterID == "" && instance.State.Exists() {
			doubts[instance.ProviderID] = c.cluster.check(described)
		}
	}

	instances := make([]cloud.Instance, len(queries))
	for i, q := range queries {
		switch matches := found[keys[i]]; {
		case q.ProviderID == "":
			instances[i] = cloud.Only(matches)
			if doubt := doubts[instances[i].ProviderID]; doubt != nil {
				instances[i] = cloud.Instance{Why: doubt}
			}
		case len(matches) == 0:
			instances[i].State = cloud.Gone
		default:
			instances[i] = matches[0]
		}
	}
	return instances, nil
}

// key returns the instance ID or the private DNS name to ask for.
func (c *Cloud) key(q cloud.Query) (key string, isID bool) {
	host, _, _ := strings.Cut(q.Name, ".")
	switch {
	case q.ProviderID != "":
		return q.ProviderID[strings.LastIndex(q.ProviderID, "/")+1:], true
	case instanceIDPattern.MatchString(host):
		return host, true
	case !ipNamePattern.MatchString(host) || strings.HasSuffix(q.Name, ".compute.internal") || strings.HasSuffix(q.Name, ".ec2.internal"):
		return q.Name, false
	// A VPC's DHCP options may give the host another domain than EC2 knows it by.
	case c.config.Region == "us-east-1":
		return host + ".ec2.internal", false
	}
	return host + "." + c.config.Region + ".compute.internal", false
}

// describe returns, by ID, every instance that has one of the values.
func (c *Cloud) describe(ctx context.Context, filter string, values []string, also []types.Filter) (map[string]types.Instance, error) {
	found := map[string]types.Instance{}
	for chunk := range slices.Chunk(values, valuesPerCall) {
		input := &ec2.DescribeInstancesInput{Filters: append([]types.Filter{{Name: &filter, Values: chunk}}, also...), MaxResults: new(int32(1000))}
		for more := true; more; {
			page, err := c.describeInstances(ctx, input)
			if err != nil {
				return nil, err
			}
			// The SDK takes a proxy's empty response for an empty listing. EC2's has an ID.
			if id, _ := middleware.GetRequestIDMetadata(page.ResultMetadata); id == "" && page.Reservations == nil {
				return nil, errors.New("the response to DescribeInstances is not EC2's; check the endpoint, and any proxy")
			}
			for _, reservation := range page.Reservations {
				for _, instance := range reservation.Instances {
					found[aws.ToString(instance.InstanceId)] = instance
				}
			}
			input.NextToken, more = page.NextToken, aws.ToString(page.NextToken) != ""
		}
	}
	return found, nil
}

func (c *Cloud) instance(d types.Instance) cloud.Instance {
	if d.State == nil || d.Placement == nil {
		return cloud.Instance{Why: fmt.Errorf("EC2 gives no state or placement for %s", aws.ToString(d.InstanceId))}
	}
	i := cloud.Instance{State: cloud.Running, Zone: aws.ToString(d.Placement.AvailabilityZone), Region: c.config.Region, Type: string(d.InstanceType)}
	i.ProviderID = "aws:///" + i.Zone + "/" + aws.ToString(d.InstanceId)
	if c.config.ZoneIDLabel {
		i.ZoneID = aws.ToString(d.Placement.AvailabilityZoneId)
	}
	switch d.State.Name {
	case types.InstanceStateNameTerminated:
		return cloud.Instance{State: cloud.Gone}
	case types.InstanceStateNameStopped:
		i.State = cloud.Stopped
	default:
	}

	nics := slices.DeleteFunc(d.NetworkInterfaces, func(n types.InstanceNetworkInterface) bool {
		return n.Status != types.NetworkInterfaceStatusInUse || n.Attachment == nil
	})
	slices.SortStableFunc(nics, func(a, b types.InstanceNetworkInterface) int {
		return cmp.Compare(aws.ToInt32(a.Attachment.DeviceIndex), aws.ToInt32(b.Attachment.DeviceIndex))
	})
	i.Add(corev1.NodeInternalIP, aws.ToString(d.PrivateIpAddress))
	for _, nic := range nics {
		i.Add(corev1.NodeInternalIP, aws.ToString(nic.PrivateIpAddress))
		for _, address := range nic.PrivateIpAddresses {
			i.Add(corev1.NodeInternalIP, aws.ToString(address.PrivateIpAddress))
		}
	}
	for _, nic := range nics {
		if len(nic.Ipv6Addresses) > 0 {
			i.Add(corev1.NodeInternalIP, aws.ToString(nic.Ipv6Addresses[0].Ipv6Address))
		}
	}
	i.Add(corev1.NodeExternalIP, aws.ToString(d.PublicIpAddress))
	i.Add(corev1.NodeInternalDNS, aws.ToString(d.PrivateDnsName))
	i.Add(corev1.NodeHostName, aws.ToString(d.PrivateDnsName))
	i.Add(corev1.NodeExternalDNS, aws.ToString(d.PublicDnsName))
	return i
}

// Disk places an EBS volume.
func (c *Cloud) Disk(ctx context.Context, source corev1.PersistentVolumeSource) (cloud.Disk, error) {
	var id string
	switch {
	case source.CSI != nil && source.CSI.Driver == "ebs.csi.aws.com":
		id = source.CSI.VolumeHandle
	case source.AWSElasticBlockStore != nil:
		id = path.Base(source.AWSElasticBlockStore.VolumeID)
	default:
		return cloud.Disk{}, cloud.ErrForeignDisk
	}
	listed, err := c.describeVolumes(ctx, &ec2.DescribeVolumesInput{Filters: []types.Filter{{Name: new("volume-id"), Values: []string{id}}}})
	if err != nil {
		return cloud.Disk{}, err
	}
	for _, volume := range listed.Volumes {
		// A filter treats * and ? in a handle as wildcards, so compare the ID exactly.
		if aws.ToString(volume.VolumeId) == id {
			return cloud.Disk{Region: c.config.Region, Zones: []string{aws.ToString(volume.AvailabilityZone)}}, nil
		}
	}
	// This is not ErrForeignDisk: the ID names no account, and EC2 may not list a new volume
	// yet.
	return cloud.Disk{}, fmt.Errorf("EC2 shows no volume %q in %s", id, c.config.Region)
}
