package aws

import (
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/zonesmith/zonesmith/internal/nodes/aws/nlb"
	"github.com/zonesmith/zonesmith/internal/nodes/cloud"
)

// membership stands in for a clusterID that is not configured. A private DNS name is unique only
// within a VPC, so an instance with a Node's name may be another cluster's. The instances that
// Nodes name by ID show which VPCs and cluster tags are this cluster's.
type membership struct {
	vpcs, clusterIDs sets.Set[string]
}

// add records an instance that is known to be a Node's.
func (m *membership) add(d types.Instance) {
	if m.vpcs == nil {
		m.vpcs, m.clusterIDs = sets.New[string](), sets.New[string]()
	}
	// A terminated instance is in no VPC.
	if vpc := aws.ToString(d.VpcId); vpc != "" {
		m.vpcs.Insert(vpc)
		m.clusterIDs.Insert(clusterIDsOf(d)...)
	}
}

// check returns an error if an instance that was found by name may be another cluster's.
func (m *membership) check(d types.Instance) error {
	id, vpc, clusterIDs := aws.ToString(d.InstanceId), aws.ToString(d.VpcId), clusterIDsOf(d)
	switch {
	case m.vpcs.Has(vpc) || m.clusterIDs.HasAny(clusterIDs...):
		return nil
	case len(clusterIDs) > 0:
		return cloud.NotFoundError(fmt.Sprintf(
			"the instance %s has the Node's name, but is tagged for the cluster %[2]q; if that is this cluster, set `clusterID: %[2]s`", id, clusterIDs[0]))
	case len(m.vpcs) > 0:
		return cloud.NotFoundError(fmt.Sprintf(
			"the instance %s has the Node's name, but no other Node is in its VPC %s; tag this cluster's instances and set clusterID, or give the kubelet --provider-id", id, vpc))
	}
	return nil
}

func clusterIDsOf(d types.Instance) (ids []string) {
	for _, tag := range d.Tags {
		if id, ok := strings.CutPrefix(aws.ToString(tag.Key), nlb.ClusterTagPrefix); ok {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return ids
}
