package nlb

import (
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	elbtypes "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"

	"github.com/zonesmith/zonesmith/internal/nodes/cloud"
	"github.com/zonesmith/zonesmith/internal/nodes/cloudtest"
	"github.com/zonesmith/zonesmith/internal/testkit/mototest"
)

const inCluster = ClusterTagPrefix + "prod"

// plain is what the Service with the spec web has, while the Node "one" is the only target.
var plain = []string{
	"balancer internal [a b] groups 1", "listener TCP 80 30080", "targets TCP 30080 [one] TCP traffic-port",
	"security group", "admits tcp 80 80 0.0.0.0/0", "admits icmp 3 4 0.0.0.0/0",
}

// The parts share one moto, and each leaves it without load balancers.
func TestOnMoto(t *testing.T) {
	r := newRegion(t, mototest.Run(t))
	r.refuses(service("web", web), "no subnet suits an internal load balancer")
	a := r.subnet("a", "us-west-2a", tags{inCluster: "shared"})
	r.subnet("another cluster's", "us-west-2c", tags{ClusterTagPrefix + "test": "owned", internalRoleTag: "1"})
	r.launch("one", a)
	for _, part := range []struct {
		name string
		run  func(*region, *string)
	}{{"subnets", testSubnets}, {"edits", testEdits}, {"crashes", testCrashes}, {"what is someone else's", testOwnership}, {"faults", testFaults}} {
		if !t.Run(part.name, func(t *testing.T) { r.T = t; part.run(r, a) }) {
			return
		}
	}
}

func testSubnets(r *region, _ *string) {
	ctx, public := r.Context(), service("web", web, "scheme=internet-facing")
	r.refuses(public, publicRoleTag)
	routed := r.subnet("routed", "us-west-2a", tags{inCluster: "owned"})
	gateway := must(r.ec2.CreateInternetGateway(ctx, &ec2.CreateInternetGatewayInput{})).InternetGateway.InternetGatewayId
	table := must(r.ec2.CreateRouteTable(ctx, &ec2.CreateRouteTableInput{VpcId: r.vpc})).RouteTable.RouteTableId
	must(r.ec2.CreateRoute(ctx, &ec2.CreateRouteInput{RouteTableId: table, GatewayId: gateway, DestinationCidrBlock: new("0.0.0.0/0")}))
	must(r.ec2.AssociateRouteTable(ctx, &ec2.AssociateRouteTableInput{RouteTableId: table, SubnetId: routed}))
	r.converges(public, append([]string{"balancer internet-facing [routed] groups 1"}, plain[1:]...)...)

	// A zone is added, and none is taken away.
	r.subnet("b", "us-west-2b", tags{inCluster: "owned", publicRoleTag: "1"})
	r.converges(public, append([]string{"balancer internet-facing [b routed] groups 1"}, plain[1:]...)...)
	r.refuses(service("web", web), "AWS cannot make it internal")
	r.removesWeb()
}

func testEdits(r *region, subnet *string) {
	ctx := r.Context()
	first := r.converges(service("web", web), plain...)
	if !first.Active || !strings.HasPrefix(first.Hostname, first.Name) {
		r.Errorf("got %+v", first)
	}

	// Someone opens the group by hand, and one Node's instance has stopped.
	have := must(r.read()).(*batch).owned["shop/web"]
	must(r.ec2.AuthorizeSecurityGroupIngress(ctx, &ec2.AuthorizeSecurityGroupIngressInput{
		GroupId: have.securityGroups[0].GroupId, IpPermissions: []ec2types.IpPermission{{IpProtocol: new("-1"), Ipv6Ranges: []ec2types.Ipv6Range{{CidrIpv6: new("::/0")}}}},
	}))
	r.launch("two", subnet)
	must(r.ec2.StopInstances(ctx, &ec2.StopInstancesInput{InstanceIds: []string{r.launch("stopped", subnet)}}))
	r.converges(service("web", `loadBalancerSourceRanges: [192.0.2.9/24],
		ports: [{port: 80, nodePort: 30081}, {port: 53, nodePort: 30053, protocol: UDP}]`, "cross-zone-load-balancing-enabled=true", "additional-resource-tags=team=shop"),
		plain[0], "listener TCP 80 30081", "listener UDP 53 30053",
		"targets TCP 30081 [one two] TCP traffic-port", "targets UDP 30053 [one two] HTTP 10256",
		"security group", "admits tcp 80 80 192.0.2.0/24", "admits udp 53 53 192.0.2.0/24", "admits icmp 3 4 192.0.2.0/24")
	now := must(r.read()).(*batch).owned["shop/web"]
	attributes := must(r.admin.elb.DescribeLoadBalancerAttributes(ctx, &elb.DescribeLoadBalancerAttributesInput{LoadBalancerArn: have.balancers[0].LoadBalancerArn})).Attributes
	if now.balancers[0].tags["team"] != "shop" || fromEC2(now.securityGroups[0].Tags)["team"] != "shop" ||
		!slices.ContainsFunc(attributes, func(a elbtypes.LoadBalancerAttribute) bool { return *a.Key == crossZoneAttribute && *a.Value == "true" }) {
		r.Error("the tag or the attribute is missing")
	}

	local := service("web", `externalTrafficPolicy: Local, healthCheckNodePort: 31000,
		ports: [{port: 81, nodePort: 30081}, {port: 53, nodePort: 30053, protocol: UDP}, {port: 53, nodePort: 30053}]`)
	rest := []string{
		plain[0], "listener TCP 81 30081", "listener TCP_UDP 53 30053", "security group",
		"admits tcp 81 81 0.0.0.0/0", "admits udp 53 53 0.0.0.0/0", "admits tcp 53 53 0.0.0.0/0", "admits icmp 3 4 0.0.0.0/0",
	}
	r.converges(local, append(rest, "targets TCP 30081 [one two] HTTP 31000", "targets TCP_UDP 30053 [one two] HTTP 31000")...)
	if arn := must(r.read()).(*batch).owned["shop/web"].balancers[0].LoadBalancerArn; *arn != *have.balancers[0].LoadBalancerArn {
		r.Error("the load balancer was created again")
	}

	// A refused edit takes nothing down, and the targets still follow the Nodes.
	r.refuses(service("web", web, "name=other"), "cannot rename")
	r.targets = r.targets[:1]
	if _, err := r.ensure(service("web", "ports: [{port: 80, nodePort: 30080, protocol: SCTP}]")); err == nil {
		r.Error("SCTP was not refused")
	}
	r.holds(append(rest, "targets TCP 30081 [one] HTTP 31000", "targets TCP_UDP 30053 [one] HTTP 31000")...)
	r.removesWeb()
	r.holds()
}

// crashAfter lets so many writes reach AWS, and loses the answer to the last.
func (r *region) crashAfter(writes int) {
	r.intercept = func(action string, send func() (*http.Response, error)) (*http.Response, error) {
		if writes == 0 {
			return nil, io.ErrUnexpectedEOF
		}
		response, err := send()
		if !strings.HasPrefix(action, "Describe") {
			if writes--; writes == 0 {
				return nil, errors.Join(err, response.Body.Close(), io.ErrUnexpectedEOF)
			}
		}
		return response, err
	}
}

func testCrashes(r *region, _ *string) {
	svc := service("web", web)
	crashes := func(attempt func() error) (count int) {
		for r.crashAfter(1); attempt() != nil; r.crashAfter(1) {
			if count++; count > 20 {
				r.Fatal("it makes no progress")
			}
		}
		r.intercept = nil
		return count
	}
	r.writes()
	writes := crashes(func() error { _, err := r.ensure(svc); return err })
	if got := strings.Join(r.writes(), " "); got != "CreateSecurityGroup AuthorizeSecurityGroupIngress CreateTargetGroup RegisterTargets CreateLoadBalancer CreateListener" {
		r.Errorf("with a crash after each, the writes were %s", got)
	}
	r.holds(plain...)
	crashes(func() error { _, err := r.remove("web"); return err })
	r.holds()

	// The Service is deleted while its load balancer is half made. Each odd write creates something.
	for made := 1; made < writes; made += 2 {
		r.crashAfter(made)
		if _, err := r.ensure(svc); err == nil {
			r.Fatal("it did not crash")
		}
		r.intercept = nil
		r.removesWeb()
		r.holds()
	}
}

func testOwnership(r *region, _ *string) {
	ctx := r.Context()
	r.converges(service("web", web, "name=taken"), plain...)
	r.refuses(service("other", web, "name=taken"), "a load balancer named taken exists")
	have := must(r.read()).(*batch).owned["shop/web"]

	// Another Service, and the same Service of another cluster, have nothing to remove.
	done := must(r.remove("other"))
	r.config.ClusterID = "test"
	done = must(r.remove("web")) && done
	r.config.ClusterID = "prod"
	if writes := r.writes(); !done || len(writes) > 0 {
		r.Errorf("made the calls %v", writes)
	}

	must(r.admin.elb.CreateListener(ctx, &elb.CreateListenerInput{
		LoadBalancerArn: have.balancers[0].LoadBalancerArn, Protocol: elbtypes.ProtocolEnumTcp, Port: new(int32(81)),
		DefaultActions: []elbtypes.Action{{Type: elbtypes.ActionTypeEnumForward, TargetGroupArn: have.targetGroups[0].TargetGroupArn}},
	}))
	r.refuses(service("web", "ports: [{port: 81, nodePort: 30080}]"), "listener on port 81")

	// The backend group is attached, and never changed.
	r.config.BackendSecurityGroup = "sg-0123"
	r.refuses(service("web", web), "does not exist")
	r.config.BackendSecurityGroup = *must(r.ec2.CreateSecurityGroup(ctx, &ec2.CreateSecurityGroupInput{GroupName: new("backend"), Description: new("-"), VpcId: r.vpc})).GroupId
	r.converges(service("web", web), append([]string{"balancer internal [a b] groups 2", "listener TCP 81 30080"}, plain[1:]...)...)
	check((&batch{Balancers: r.admin}).authorize(ctx, &r.config.BackendSecurityGroup, must(parse("prod", service("web", web))).rules()))
	r.refuses(service("web", web), "has inbound rules")
	r.config.BackendSecurityGroup = ""

	group := have.targetGroups[0].TargetGroupArn
	must(r.admin.elb.RemoveTags(ctx, &elb.RemoveTagsInput{ResourceArns: []string{*group}, TagKeys: []string{inCluster}}))
	r.refuses(service("web", web), "the target group zs-")
	r.removesWeb()
	r.holds("targets TCP 30080 [one] TCP traffic-port")
	must(r.admin.elb.DeleteTargetGroup(ctx, &elb.DeleteTargetGroupInput{TargetGroupArn: group}))
}

func testFaults(r *region, _ *string) {
	answer := func(action string, reply cloudtest.Reply) {
		r.intercept = func(called string, send func() (*http.Response, error)) (*http.Response, error) {
			if called == action {
				return reply.RoundTrip(nil)
			}
			return send()
		}
	}
	defer func() { r.intercept = nil }()
	for code, throttled := range map[string]bool{"Throttling": true, "AccessDenied": false} {
		answer("CreateLoadBalancer", cloudtest.Reply{Status: http.StatusBadRequest, Body: "<ErrorResponse><Error><Code>" + code + "</Code></Error></ErrorResponse>"})
		_, err := r.ensure(service("web", web))
		if call, ok := errors.AsType[*cloud.CallError](err); !ok || call.Throttled != throttled || call.Summary != "CreateLoadBalancer failed with "+code {
			r.Errorf("%s gives %#v", code, err)
		}
	}
	for _, listing := range []string{"DescribeSecurityGroups", "DescribeLoadBalancers", "DescribeTargetGroups"} {
		answer(listing, cloudtest.Reply{Status: http.StatusOK})
		if _, err := r.read(); err == nil {
			r.Errorf("an empty response to %s was taken for a listing", listing)
		}
	}
	// A failure with the targets is reported, and holds up no edit.
	answer("DescribeTargetHealth", cloudtest.Reply{Status: http.StatusInternalServerError})
	r.writes()
	if _, err := r.ensure(service("web", web+", loadBalancerSourceRanges: [192.0.2.0/24]")); err == nil || !slices.Contains(r.writes(), "RevokeSecurityGroupIngress") {
		r.Errorf("got %v, want an error after the ranges were narrowed", err)
	}
	// AWS frees a security group some time after its load balancer has gone.
	answer("DeleteSecurityGroup", cloudtest.Reply{Status: http.StatusBadRequest, Body: "<Response><Errors><Error><Code>DependencyViolation</Code></Error></Errors></Response>"})
	for range 2 {
		if must(r.remove("web")) {
			r.Error("it is done while the security group is left")
		}
	}
	r.intercept = nil
	r.removesWeb()
	r.holds()
}
