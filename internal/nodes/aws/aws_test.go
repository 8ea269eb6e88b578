package aws

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"testing"

	awsconfig "github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/feature/ec2/imds"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	corev1 "k8s.io/api/core/v1"

	"github.com/zonesmith/zonesmith/internal/nodes/cloud"
	"github.com/zonesmith/zonesmith/internal/nodes/cloudtest"
	"github.com/zonesmith/zonesmith/internal/nodes/config"
	"github.com/zonesmith/zonesmith/internal/testkit/loopback"
	"github.com/zonesmith/zonesmith/internal/testkit/mototest"
)

const region = "us-west-2"

var static = credentials.NewStaticCredentialsProvider("test", "test", "")

func open(t *testing.T, c config.AWS, transport http.RoundTripper) *Cloud {
	t.Helper()
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "AWS_") {
			t.Setenv(name, "")
		}
	}
	c.Region = region
	opened, err := New(t.Context(), c,
		awsconfig.WithCredentialsProvider(static), awsconfig.WithHTTPClient(buffered(transport)),
		awsconfig.WithEC2IMDSClientEnableState(imds.ClientDisabled), awsconfig.WithRetryMaxAttempts(1),
		awsconfig.WithSharedConfigFiles([]string{}), awsconfig.WithSharedCredentialsFiles([]string{}))
	if err != nil {
		t.Fatal(err)
	}
	return opened
}

// buffered copies each request's body. The SDK closes it when the response begins,
// which on a busy machine can break the connection, and these tests do not retry.
func buffered(next http.RoundTripper) *http.Client {
	return &http.Client{Transport: cloudtest.Transport(func(r *http.Request) (*http.Response, error) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return nil, err
		}
		r = r.Clone(r.Context())
		r.Body = io.NopCloser(bytes.NewReader(body))
		return next.RoundTrip(r)
	})}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestOnMoto(t *testing.T) {
	ctx, endpoint := t.Context(), mototest.Run(t)
	admin := ec2.New(ec2.Options{Region: region, BaseEndpoint: &endpoint, Credentials: static, HTTPClient: buffered(loopback.Transport())})
	vpc := must(admin.CreateVpc(ctx, &ec2.CreateVpcInput{CidrBlock: new("10.0.0.0/16")})).Vpc
	subnet := must(admin.CreateSubnet(ctx, &ec2.CreateSubnetInput{VpcId: vpc.VpcId, CidrBlock: new("10.0.0.0/24"), AvailabilityZone: new("us-west-2b")})).Subnet
	name := func(n int) string { return fmt.Sprintf("ip-10-0-0-1%d.us-west-2.compute.internal", n) }
	var ids [10]string
	launch := func(n int) cloud.Instance {
		ip := fmt.Sprintf("10.0.0.1%d", n)
		made := must(admin.RunInstances(ctx, &ec2.RunInstancesInput{
			ImageId: new("ami-12345678"), InstanceType: types.InstanceTypeT3Large, MinCount: new(int32(1)), MaxCount: new(int32(1)),
			SubnetId: subnet.SubnetId, PrivateIpAddress: &ip,
		})).Instances[0]
		ids[n] = *made.InstanceId
		want := cloud.Instance{State: cloud.Running, ProviderID: "aws:///us-west-2b/" + ids[n], Zone: "us-west-2b", Region: region, Type: "t3.large"}
		want.Addresses = cloudtest.Addresses("InternalIP", ip, "InternalDNS", name(n), "Hostname", name(n))
		return want
	}
	cloudtest.Run(t, cloudtest.World{
		Transport: loopback.Transport(),
		Open:      func(rt http.RoundTripper) cloud.Cloud { return open(t, config.AWS{Endpoint: endpoint}, rt) },
		Name:      name,
		Launch:    launch,
		Stop:      func(n int) { must(admin.StopInstances(ctx, &ec2.StopInstancesInput{InstanceIds: ids[n : n+1]})) },
		Destroy: func(n int) {
			must(admin.TerminateInstances(ctx, &ec2.TerminateInstancesInput{InstanceIds: ids[n : n+1]}))
		},
		Throttled: cloudtest.Reply{Status: http.StatusServiceUnavailable, Body: "<Response><Errors><Error><Code>RequestLimitExceeded</Code></Error></Errors></Response>"},
		Absent:    "aws:///us-west-2-lax-1a/i-00000000000000000",
		Foreign:   []string{"aws:///us-east-1a/i-0123456789abcdef0", "aws:///us-west-21a/i-0123456789abcdef0", "aws:///us-west-2a/abc/fargate-ip-10-0-0-1"},
	})

	c := open(t, config.AWS{Endpoint: endpoint}, loopback.Transport())
	want := launch(6)
	t.Run("other forms of IDs and names", func(t *testing.T) {
		for _, q := range []cloud.Query{
			{ProviderID: ids[6]}, {ProviderID: "aws:////" + ids[6]}, {ProviderID: "aws:///" + ids[6]},
			{Name: ids[6] + ".us-west-2.compute.internal"}, {Name: "ip-10-0-0-16"}, {Name: "ip-10-0-0-16.corp.example"},
		} {
			if q.ProviderID != "" && !c.Owns(q.ProviderID) {
				t.Errorf("%q is not owned", q.ProviderID)
			}
			cloudtest.Expect(t, c, []cloud.Query{q}, want)
		}
	})
	t.Run("a cluster ID limits names to tagged instances", func(t *testing.T) {
		c, byName := open(t, config.AWS{Endpoint: endpoint, ClusterID: "prod"}, loopback.Transport()), []cloud.Query{{Name: name(6)}}
		cloudtest.Expect(t, c, byName, cloud.Instance{Why: cloud.ErrNotFound})
		must(admin.CreateTags(ctx, &ec2.CreateTagsInput{Resources: ids[6:7], Tags: []types.Tag{{Key: new("kubernetes.io/cluster/prod"), Value: new("owned")}}}))
		cloudtest.Expect(t, c, byName, want)
	})
	t.Run("without a cluster ID, a name matches no instance of another cluster", func(t *testing.T) {
		otherVPC := must(admin.CreateVpc(ctx, &ec2.CreateVpcInput{CidrBlock: new("10.0.0.0/16")})).Vpc
		subnet = must(admin.CreateSubnet(ctx, &ec2.CreateSubnetInput{VpcId: otherVPC.VpcId, CidrBlock: new("10.0.0.0/24"), AvailabilityZone: new("us-west-2b")})).Subnet
		far, notFound := launch(7), cloud.Instance{Why: cloud.ErrNotFound}
		c := open(t, config.AWS{Endpoint: endpoint}, loopback.Transport())
		// Nothing shows yet that "prod" is this cluster.
		cloudtest.Expect(t, c, []cloud.Query{{Name: name(6)}}, notFound)
		// A Node with a providerID shows the cluster's tag and its VPC.
		cloudtest.Expect(t, c, []cloud.Query{{Name: name(6)}, {Name: name(7)}, {ProviderID: want.ProviderID}}, want, notFound, want)
		must(admin.CreateTags(ctx, &ec2.CreateTagsInput{Resources: ids[7:8], Tags: []types.Tag{{Key: new("kubernetes.io/cluster/other"), Value: new("owned")}}}))
		cloudtest.Expect(t, c, []cloud.Query{{Name: name(7)}}, notFound)
		must(admin.CreateTags(ctx, &ec2.CreateTagsInput{Resources: ids[7:8], Tags: []types.Tag{{Key: new("kubernetes.io/cluster/prod"), Value: new("shared")}}}))
		cloudtest.Expect(t, c, []cloud.Query{{Name: name(7)}}, far)
	})
	t.Run("volumes", func(t *testing.T) {
		id := *must(admin.CreateVolume(ctx, &ec2.CreateVolumeInput{AvailabilityZone: new("us-west-2c"), Size: new(int32(1))})).VolumeId
		cloudtest.ExpectDisk(t, c, cloudtest.CSI("ebs.csi.aws.com", id), region, "us-west-2c")
		inTree := corev1.PersistentVolumeSource{AWSElasticBlockStore: &corev1.AWSElasticBlockStoreVolumeSource{VolumeID: "aws://us-west-2c/" + id}}
		cloudtest.ExpectDisk(t, c, inTree, region, "us-west-2c")
		if _, err := c.Disk(ctx, cloudtest.CSI("efs.csi.aws.com", id)); !errors.Is(err, cloud.ErrForeignDisk) {
			t.Errorf("another driver's volume gives %v", err)
		}
		if disk, err := c.Disk(ctx, cloudtest.CSI("ebs.csi.aws.com", "vol-*")); err == nil {
			t.Errorf("a wildcard gives %v", disk)
		}
	})
}

func TestAnEmptyResponseIsNoListing(t *testing.T) {
	c := open(t, config.AWS{Endpoint: "http://127.0.0.1"}, cloudtest.Reply{Status: http.StatusOK})
	if got, err := c.Instances(t.Context(), []cloud.Query{{ProviderID: "i-0123456789abcdef0"}}); err == nil {
		t.Errorf("got %+v, want an error", got)
	}
}

func TestAnotherRegionsNameIsNotRewritten(t *testing.T) {
	c := &Cloud{config: config.AWS{Region: region}}
	for _, name := range []string{"ip-10-0-0-1.ec2.internal", "ip-10-0-0-1.eu-west-1.compute.internal"} {
		if key, _ := c.key(cloud.Query{Name: name}); key != name {
			t.Errorf("%s is sought as %s", name, key)
		}
	}
}

func TestTheZoneIDIsGivenOnlyIfAskedFor(t *testing.T) {
	described := types.Instance{State: &types.InstanceState{}, Placement: &types.Placement{AvailabilityZoneId: new("usw2-az1")}}
	for asked, want := range map[bool]string{false: "", true: "usw2-az1"} {
		if got := (&Cloud{config: config.AWS{ZoneIDLabel: asked}}).instance(described).ZoneID; got != want {
			t.Errorf("with zoneIDLabel: %v, got %q", asked, got)
		}
	}
}
