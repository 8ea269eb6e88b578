package aws

import (
	"context"
	"fmt"
	"path"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	corev1 "k8s.io/api/core/v1"

	"github.com/zonesmith/zonesmith/internal/nodes/cloud"
)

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
		// A filter takes wildcards, which a handle must not be read as.
		if aws.ToString(volume.VolumeId) == id {
			return cloud.Disk{Region: c.config.Region, Zones: []string{aws.ToString(volume.AvailabilityZone)}}, nil
		}
	}
	// The ID names no account, and a new volume is listed late.
	return cloud.Disk{}, fmt.Errorf("EC2 shows no volume %q in %s", id, c.config.Region)
}
