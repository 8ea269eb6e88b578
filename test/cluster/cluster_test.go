package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/miekg/dns"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/zonesmith/zonesmith/internal/backend/webhook/webhooktest"
	"github.com/zonesmith/zonesmith/internal/testkit/loopback"
	"github.com/zonesmith/zonesmith/internal/testkit/mototest"
)

const (
	server = "203.0.113.53:53"
	values = `
image: %[1]s
zones:
  example: {domain: example.org, allow: [{namespaces: [default]}]}
  hosted: {domain: example.com, allow: [{namespaces: [default]}], backend: {webhook: {url: "http://127.0.0.1:8888"}}}
dns: {service: {spec: {clusterIP: 203.0.113.53}}}
# The sidecar passes each connection on to a provider that the test can look into.
webhook:
  image: localhost/busybox:1
  command: [/bin/busybox, nc, -ll, -p, "8888", -e, /bin/busybox, nc, %[2]s, "%[3]s"]
nodes:
  enabled: true
  replicas: 1
  apiServer: {host: %[2]s, port: 6443}
  env: [{name: AWS_ACCESS_KEY_ID, value: test}, {name: AWS_SECRET_ACCESS_KEY, value: test}]
  config:
    clouds: [{name: aws, aws: {region: us-west-2, endpoint: "http://%[2]s:%[4]s"}}]
`
)

func TestTheChartOnARealKubelet(t *testing.T) {
	c := newCluster(t)
	moto, provider := mototest.Run(t), webhooktest.Start(t)
	image := c.bootInstance(moto)
	defer c.describeOnFailure()

	c.write("values.yaml", fmt.Sprintf(values, image, hostAddress, c.expose(provider.URL), c.expose(moto)))
	helm := []string{"upgrade", "--install", "zonesmith", "../../charts/zonesmith", "--create-namespace", "-f", c.path("values.yaml"), "--wait", "--timeout=" + patience.String()}
	start := time.Now()
	c.run("helm", helm...)
	t.Logf("the Node booted and helm install --wait ended in %s", time.Since(start).Round(time.Second))

	// No replica could have been scheduled unless zonesmith-nodes had initialized the Node.
	if zone := c.kubectl("get node guest -o jsonpath={.metadata.labels.topology\\.kubernetes\\.io/zone}"); zone != "us-west-2b" {
		t.Errorf("the Node is in the zone %q", zone)
	}

	c.publish("web", "web.example.org,web.example.com", "192.0.2.14")
	for _, network := range []string{"udp", "tcp"} {
		c.await("an answer over "+network, func() error { return ask(network, "web.example.org", "192.0.2.14") })
	}
	if lines := strings.Join(provider.Lines(), "\n"); !strings.Contains(lines, "192.0.2.14") {
		t.Errorf("the provider behind the sidecar has %q", lines)
	}

	asked, lost := whileAsking(func() {
		c.run("helm", append(helm, "--set=podLabels.rollout=second")...)
		c.await("the old replicas to end", func() error {
			if old := c.kubectl("get pods -l app.kubernetes.io/name=zonesmith,!rollout -o name"); old != "" {
				return errors.New(old)
			}
			return nil
		})
	})
	if t.Logf("a rolling upgrade lost %d of %d queries", lost, asked); lost > 0 || asked == 0 {
		t.Fail()
	}
	c.checkMemory()

	leader, _, _ := strings.Cut(c.kubectl("get lease zonesmith -o jsonpath={.spec.holderIdentity}"), "_")
	c.kubectl("delete pod --force --grace-period=0 " + leader)
	c.publish("shop", "shop.example.org", "192.0.2.15")
	c.await("the new leader's name", func() error { return ask("udp", "shop.example.org", "192.0.2.15") })
}

// bootInstance starts the control plane, and a Node that is an instance in moto.
func (c *cluster) bootInstance(moto string) (image string) {
	client := ec2.New(ec2.Options{
		Region: "us-west-2", BaseEndpoint: &moto, HTTPClient: loopback.Client(), Credentials: credentials.NewStaticCredentialsProvider("test", "test", ""),
	})
	vpc, err := client.CreateVpc(c.t.Context(), &ec2.CreateVpcInput{CidrBlock: new("192.0.0.0/16")})
	c.check(err)
	subnet, err := client.CreateSubnet(c.t.Context(), &ec2.CreateSubnetInput{VpcId: vpc.Vpc.VpcId, CidrBlock: new("192.0.0.0/22"), AvailabilityZone: new("us-west-2b")})
	c.check(err)
	reservation, err := client.RunInstances(c.t.Context(), &ec2.RunInstancesInput{
		ImageId: new("ami-12c6146b"), MinCount: new(int32(1)), MaxCount: new(int32(1)), SubnetId: subnet.Subnet.SubnetId, PrivateIpAddress: new(guestAddress),
	})
	c.check(err)
	c.startControlPlane()
	return c.boot("aws:///us-west-2b/" + *reservation.Instances[0].InstanceId)
}

func (c *cluster) kubectl(args string) string {
	c.t.Helper()
	return c.run("kubectl", strings.Fields(args)...)
}

// publish is the README's walk. The test does the work of a load balancer's controller.
func (c *cluster) publish(service, hostnames, address string) {
	start := time.Now()
	c.kubectl("-n default create service loadbalancer " + service + " --tcp=80")
	c.kubectl("-n default annotate service " + service + " zonesmith.dev/hostname=" + hostnames)
	c.kubectl(fmt.Sprintf(`-n default patch service %s --subresource=status -p {"status":{"loadBalancer":{"ingress":[{"ip":%q}]}}}`, service, address))
	c.kubectl("-n default wait service/" + service + " --for=condition=Ready --timeout=" + patience.String())
	c.t.Logf("the Service %s was Ready in %s", service, time.Since(start).Round(100*time.Millisecond))
}

// ask makes one query, from a port of its own, and does not repeat it.
func ask(network, name, want string) error {
	client := dns.Client{Net: network, Timeout: 5 * time.Second}
	reply, _, err := client.Exchange(new(dns.Msg).SetQuestion(name+".", dns.TypeA), server)
	if err == nil && (len(reply.Answer) != 1 || dns.Field(reply.Answer[0], 1) != want) {
		return fmt.Errorf("the answer is %v", reply)
	}
	return err
}

// whileAsking makes five queries a second while something is done.
func whileAsking(do func()) (asked, lost int32) {
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	var failures atomic.Int32
	var queries sync.WaitGroup
	queries.Go(func() {
		for tick := time.Tick(200 * time.Millisecond); ctx.Err() == nil; <-tick {
			asked++
			queries.Go(func() {
				if ask("udp", "web.example.org", "192.0.2.14") != nil {
					failures.Add(1)
				}
			})
		}
	})
	do()
	stop()
	queries.Wait()
	return asked, failures.Load()
}

// checkMemory compares each container's working set with what the chart requests for it.
func (c *cluster) checkMemory() {
	var summary struct {
		Pods []struct {
			PodRef     struct{ Name string }
			Containers []struct {
				Name   string
				Memory struct{ WorkingSetBytes int64 }
			}
		}
	}
	c.check(json.Unmarshal([]byte(c.kubectl("get --raw /api/v1/nodes/guest/proxy/stats/summary?only_cpu_and_memory=true")), &summary))
	measured := 0
	for _, pod := range summary.Pods {
		for _, container := range pod.Containers {
			requested, err := c.try("kubectl", "get", "pod", pod.PodRef.Name, "-o", fmt.Sprintf("jsonpath={.spec.containers[?(@.name==%q)].resources.requests.memory}", container.Name))
			if err != nil || requested == "" || container.Memory.WorkingSetBytes == 0 {
				continue // It has ended, or is the sidecar.
			}
			measured++
			c.t.Logf("%s uses %d MiB, and requests %s", pod.PodRef.Name, container.Memory.WorkingSetBytes>>20, requested)
			if limit := resource.MustParse(requested); container.Memory.WorkingSetBytes > limit.Value() {
				c.t.Fail()
			}
		}
	}
	if measured < 3 {
		c.t.Errorf("the kubelet has the memory of %d containers, want the two replicas and zonesmith-nodes", measured)
	}
}

func (c *cluster) describeOnFailure() {
	if !c.t.Failed() {
		return
	}
	for _, args := range []string{"get nodes,pods,dnszones -o wide", "get events", "logs -l app.kubernetes.io/part-of=zonesmith --prefix --tail=30"} {
		out, _ := c.try("kubectl", strings.Fields(args)...) // An error is in the output.
		c.t.Logf("kubectl %s:\n%s", args, out)
	}
	c.t.Logf("the servers' logs and the guest's console are in %s", *guestDir)
}
