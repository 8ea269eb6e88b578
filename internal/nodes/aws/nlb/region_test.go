package nlb

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/zonesmith/zonesmith/internal/nodes/cloud"
	"github.com/zonesmith/zonesmith/internal/nodes/cloudtest"
	"github.com/zonesmith/zonesmith/internal/nodes/config"
	"github.com/zonesmith/zonesmith/internal/testkit/loopback"
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// region is moto, with a VPC whose subnets are tagged for the cluster "prod".
type region struct {
	*testing.T
	config config.AWS
	// The calls of admin and ec2 are someone else's, and are not recorded.
	admin *Balancers
	ec2   *ec2.Client
	vpc   *string
	// labels give subnets and instances names that do not change from run to run.
	labels map[string]string
	// policy is the IAM policy that the manual links to.
	policy  string
	targets []string
	// calls has the action of each request, and intercept may answer one in moto's place.
	calls     []string
	intercept func(action string, send func() (*http.Response, error)) (*http.Response, error)
}

func newRegion(t *testing.T, endpoint string) *region {
	r := &region{T: t, config: config.AWS{ClusterID: "prod", Endpoint: endpoint}, labels: map[string]string{}}
	r.policy = string(must(os.ReadFile("../../../../examples/nodes/load-balancer-policy.json")))
	sdk := sdkConfig(func(_ url.Values, send func() (*http.Response, error)) (*http.Response, error) { return send() })
	sdk.BaseEndpoint = &endpoint
	r.admin, r.ec2 = New(r.config, sdk), ec2.NewFromConfig(sdk)
	r.vpc = must(r.ec2.CreateVpc(t.Context(), &ec2.CreateVpcInput{CidrBlock: new("10.0.0.0/16")})).Vpc.VpcId
	return r
}

// sdkConfig makes clients that do not retry. It copies each body, which the SDK may close early.
func sdkConfig(handle func(url.Values, func() (*http.Response, error)) (*http.Response, error)) aws.Config {
	next := loopback.Transport()
	return aws.Config{
		Region: "us-west-2", Credentials: credentials.NewStaticCredentialsProvider("test", "test", ""), RetryMaxAttempts: 1,
		HTTPClient: &http.Client{Transport: cloudtest.Transport(func(request *http.Request) (*http.Response, error) {
			body := must(io.ReadAll(request.Body))
			request = request.Clone(request.Context())
			request.Body = io.NopCloser(bytes.NewReader(body))
			return handle(must(url.ParseQuery(string(body))), func() (*http.Response, error) { return next.RoundTrip(request) })
		})},
	}
}

// read starts a batch as a new process would. It also checks those of AWS's rules that moto does not.
func (r *region) read() (cloud.BalancerBatch, error) {
	return New(r.config, sdkConfig(func(form url.Values, send func() (*http.Response, error)) (*http.Response, error) {
		action := form.Get("Action")
		r.calls = append(r.calls, action)
		switch {
		case !strings.Contains(r.policy, `"ec2:`+action+`"`) && !strings.Contains(r.policy, `"elasticloadbalancing:`+action+`"`):
			r.Errorf("the manual's IAM policy lacks %s", action)
		case form.Has("ResourceArns.member.21"),
			form.Get("HealthCheckProtocol") == "TCP" && form.Has("HealthCheckPath"),
			strings.Contains(form.Get("HealthCheckProtocol"), "UDP"):
			r.Errorf("AWS refuses %v", form)
		case strings.HasPrefix(action, "Create") && action != "CreateTags" && !strings.Contains(form.Encode(), url.QueryEscape(serviceTag)):
			r.Errorf("%s sets no tags, so a crash would leak its resource", action)
		}
		if r.intercept != nil {
			return r.intercept(action, send)
		}
		return send()
	})).Read(context.Background(), r.targets)
}

func (r *region) ensure(svc *corev1.Service) (cloud.Balancer, error) {
	batch, err := r.read()
	if err != nil {
		return cloud.Balancer{}, err
	}
	return batch.Ensure(r.Context(), svc)
}

func (r *region) remove(name string) (bool, error) {
	batch, err := r.read()
	if err != nil {
		return false, err
	}
	return batch.Remove(r.Context(), types.NamespacedName{Namespace: "shop", Name: name})
}

// writes returns those since the last call.
func (r *region) writes() []string {
	writes := slices.DeleteFunc(r.calls, func(action string) bool { return strings.HasPrefix(action, "Describe") })
	r.calls = nil
	return writes
}

func (r *region) subnet(label, zone string, t tags) *string {
	made := must(r.ec2.CreateSubnet(r.Context(), &ec2.CreateSubnetInput{
		VpcId: r.vpc, CidrBlock: new(fmt.Sprintf("10.0.%d.0/24", len(r.labels))), AvailabilityZone: &zone,
		TagSpecifications: []ec2types.TagSpecification{{ResourceType: ec2types.ResourceTypeSubnet, Tags: t.forEC2()}},
	})).Subnet.SubnetId
	r.labels[*made] = label
	return made
}

func (r *region) launch(label string, subnet *string) (id string) {
	id = *must(r.ec2.RunInstances(r.Context(), &ec2.RunInstancesInput{
		ImageId: new("ami-12345678"), MinCount: new(int32(1)), MaxCount: new(int32(1)), SubnetId: subnet,
	})).Instances[0].InstanceId
	r.labels[id], r.targets = label, append(r.targets, "aws:///us-west-2a/"+id)
	return id
}

// holds compares all load balancers, target groups and security groups, whatever their tags.
func (r *region) holds(want ...string) {
	r.Helper()
	ctx, client := r.Context(), r.admin.elb
	var got []string
	add := func(words ...any) { got = append(got, strings.TrimSpace(fmt.Sprintln(words...))) }
	nodePorts := map[string]int32{}
	for _, g := range must(client.DescribeTargetGroups(ctx, &elb.DescribeTargetGroupsInput{})).TargetGroups {
		var targets []string
		for _, d := range must(client.DescribeTargetHealth(ctx, &elb.DescribeTargetHealthInput{TargetGroupArn: g.TargetGroupArn})).TargetHealthDescriptions {
			targets = append(targets, r.labels[*d.Target.Id])
		}
		slices.Sort(targets)
		nodePorts[*g.TargetGroupArn] = *g.Port
		add("targets", g.Protocol, *g.Port, targets, g.HealthCheckProtocol, *g.HealthCheckPort)
	}
	for _, b := range must(client.DescribeLoadBalancers(ctx, &elb.DescribeLoadBalancersInput{})).LoadBalancers {
		var subnets []string
		for _, zone := range b.AvailabilityZones {
			subnets = append(subnets, r.labels[*zone.SubnetId])
		}
		slices.Sort(subnets)
		add("balancer", b.Scheme, subnets, "groups", len(b.SecurityGroups))
		for _, l := range must(client.DescribeListeners(ctx, &elb.DescribeListenersInput{LoadBalancerArn: b.LoadBalancerArn})).Listeners {
			add("listener", l.Protocol, *l.Port, nodePorts[*l.DefaultActions[0].TargetGroupArn])
		}
	}
	for _, g := range must(r.ec2.DescribeSecurityGroups(ctx, &ec2.DescribeSecurityGroupsInput{})).SecurityGroups {
		if !strings.HasPrefix(*g.GroupName, namePrefix) {
			continue
		}
		add("security group")
		for _, p := range g.IpPermissions {
			for _, source := range p.IpRanges {
				add("admits", *p.IpProtocol, aws.ToInt32(p.FromPort), aws.ToInt32(p.ToPort), *source.CidrIp)
			}
			for _, source := range p.Ipv6Ranges {
				add("admits", *p.IpProtocol, *source.CidrIpv6)
			}
		}
	}
	if diff := cmp.Diff(slices.Sorted(slices.Values(want)), slices.Sorted(slices.Values(got))); diff != "" {
		r.Fatalf("-want +got:\n%s", diff)
	}
}

// converges checks that one batch is enough, and that the next writes nothing.
func (r *region) converges(svc *corev1.Service, want ...string) cloud.Balancer {
	r.Helper()
	must(r.ensure(svc))
	r.holds(want...)
	r.writes()
	balancer := must(r.ensure(svc))
	if writes := r.writes(); len(writes) > 0 {
		r.Errorf("at rest it made the calls %v", writes)
	}
	return balancer
}

func (r *region) refuses(svc *corev1.Service, want string) {
	r.Helper()
	r.writes()
	_, err := r.ensure(svc)
	_, refused := errors.AsType[cloud.Refusal](err)
	if writes := r.writes(); !refused || !strings.Contains(err.Error(), want) || len(writes) > 0 {
		r.Errorf("got %v after the calls %v, want %q before any", err, writes, want)
	}
}

func (r *region) removesWeb() {
	r.Helper()
	if first, second := must(r.remove("web")), must(r.remove("web")); first || !second {
		r.Error("want one batch to delete, and the next to confirm it")
	}
}
