package nlb

import (
	"context"
	"maps"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	elbtypes "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"

	"github.com/zonesmith/zonesmith/internal/nodes/cloud"
)

type taggedListener struct {
	elbtypes.Listener
	tags tags
}

// readListeners returns the Service's own listeners, by port. One that someone added to the
// load balancer is left out, and refuses a Service that needs its port.
func (b *batch) readListeners(ctx context.Context, want spec, have *resources) (map[int32]taggedListener, error) {
	if len(have.balancers) == 0 {
		return nil, nil
	}
	all, err := listAll(func(token *string) (p page[elbtypes.Listener], _ error) {
		out, err := b.elb.DescribeListeners(ctx, &elb.DescribeListenersInput{LoadBalancerArn: have.balancers[0].LoadBalancerArn, Marker: token})
		if err != nil {
			return p, err
		}
		return page[elbtypes.Listener]{out.Listeners, out.NextMarker, out.ResultMetadata}, nil
	})
	if err != nil {
		return nil, err
	}
	var arns []string
	for _, l := range all {
		arns = append(arns, aws.ToString(l.ListenerArn))
	}
	byARN, err := b.readTags(ctx, arns)
	if err != nil {
		return nil, err
	}
	own := map[int32]taggedListener{}
	for _, l := range all {
		port, t := aws.ToInt32(l.Port), byARN[aws.ToString(l.ListenerArn)]
		if t.owner(b.config.ClusterID) == want.tags[serviceTag] {
			own[port] = taggedListener{l, t}
		} else if slices.ContainsFunc(want.listeners, func(w listener) bool { return w.port == port }) {
			return nil, cloud.Refuse("the load balancer's listener on port %d lacks this Service's tags; delete it, or choose another port", port)
		}
	}
	return own, nil
}

// ensureListeners deletes first, to free the ports and the target groups that new listeners need.
func (b *batch) ensureListeners(ctx context.Context, want spec, balancer *string, have map[int32]taggedListener, targetGroups map[string]string) error {
	for _, port := range slices.Sorted(maps.Keys(have)) {
		if slices.ContainsFunc(want.listeners, func(l listener) bool { return l.port == port && l.protocol == have[port].Protocol }) {
			continue
		}
		if _, err := b.elb.DeleteListener(ctx, &elb.DeleteListenerInput{ListenerArn: have[port].ListenerArn}); err != nil {
			return err
		}
		delete(have, port)
	}
	for _, l := range want.listeners {
		group := targetGroups[want.targetGroupName(l)]
		forward := []elbtypes.Action{{Type: elbtypes.ActionTypeEnumForward, TargetGroupArn: &group}}
		current, exists := have[l.port]
		var err error
		switch {
		case !exists:
			_, err = b.elb.CreateListener(ctx, &elb.CreateListenerInput{
				LoadBalancerArn: balancer, Protocol: l.protocol, Port: &l.port, DefaultActions: forward, Tags: want.tags.forELB(),
			})
		case len(current.DefaultActions) != 1 || aws.ToString(current.DefaultActions[0].TargetGroupArn) != group:
			_, err = b.elb.ModifyListener(ctx, &elb.ModifyListenerInput{ListenerArn: current.ListenerArn, DefaultActions: forward})
		}
		if err == nil && exists {
			err = b.addTags(ctx, current.ListenerArn, want.tags.missingFrom(current.tags))
		}
		if err != nil {
			return err
		}
	}
	return nil
}
