package aws

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/zonesmith/zonesmith/internal/kube/process"
	"github.com/zonesmith/zonesmith/internal/nodes"
	"github.com/zonesmith/zonesmith/internal/nodes/cloud"
	"github.com/zonesmith/zonesmith/internal/nodes/config"
	"github.com/zonesmith/zonesmith/internal/testkit/loopback"
	"github.com/zonesmith/zonesmith/internal/testkit/sandbox/sandboxtest"
)

// everyName is an EC2 that has an instance for each name of the form ip-10-0-A-B.
// It is much faster than moto, and as strict as EC2 about a call's size.
func everyName(t *testing.T, calls *atomic.Int32) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		calls.Add(1)
		if r.FormValue("Action") != "DescribeInstances" || r.FormValue("Filter.1.Value.201") != "" {
			t.Errorf("EC2 refuses %v", r.Form)
		}
		var items strings.Builder
		for i := 1; r.Form.Has("Filter.1.Value." + strconv.Itoa(i)); i++ {
			var a, b int
			value := r.FormValue("Filter.1.Value." + strconv.Itoa(i))
			if _, err := fmt.Sscanf(value, "ip-10-0-%d-%d.", &a, &b); err != nil {
				_, _ = fmt.Sscanf(value, "i-%4d%4d", &a, &b)
			}
			fmt.Fprintf(&items, `<item><instanceId>i-%04[1]d%04[2]d</instanceId><instanceState><name>running</name></instanceState>
				<privateDnsName>ip-10-0-%[1]d-%[2]d.us-west-2.compute.internal</privateDnsName><privateIpAddress>10.0.%[1]d.%[2]d</privateIpAddress>
				<instanceType>t3.large</instanceType><placement><availabilityZone>us-west-2a</availabilityZone></placement></item>`, a, b)
		}
		_, _ = fmt.Fprintf(w, `<DescribeInstancesResponse><reservationSet><item><instancesSet>%s</instancesSet></item></reservationSet></DescribeInstancesResponse>`, &items)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestAThousandNodesTakeFewCalls(t *testing.T) {
	const count, most = 1000, 30
	ctrllog.SetLogger(logr.Discard())
	cluster := sandboxtest.Start(t)
	for n := range count {
		err := cluster.Client.Create(t.Context(), &corev1.Node{
			ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprintf("ip-10-0-%d-%d.us-west-2.compute.internal", n/250, n%250+1)},
			Spec:       corev1.NodeSpec{Taints: []corev1.Taint{{Key: "node.cloudprovider.kubernetes.io/uninitialized", Effect: corev1.TaintEffectNoSchedule}}},
			Status:     corev1.NodeStatus{Conditions: []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}}},
		})
		if err != nil {
			t.Fatal(err)
		}
	}

	var calls atomic.Int32
	options := nodes.Options{Config: config.Defaults(), Monitor: process.Addresses{Metrics: "0", Health: "0"}}
	options.Config.Clouds = []config.Cloud{{Name: "aws"}}
	options.Clouds = []cloud.Cloud{open(t, config.AWS{Endpoint: everyName(t, &calls)}, loopback.Transport())}
	ctx, stop := context.WithCancel(t.Context())
	ended := make(chan error, 1)
	go func() { ended <- nodes.Run(ctx, cluster.Config, options, slog.New(slog.DiscardHandler)) }()

	err := wait.PollUntilContextTimeout(ctx, time.Second, 5*time.Minute, false, func(ctx context.Context) (bool, error) {
		var list corev1.NodeList
		err := cluster.Client.List(ctx, &list)
		return !slices.ContainsFunc(list.Items, func(n corev1.Node) bool {
			return len(n.Spec.Taints) > 0 || n.Labels[corev1.LabelTopologyZone] != "us-west-2a"
		}), err
	})
	stop()
	if runErr := <-ended; err != nil || runErr != nil {
		t.Fatalf("waiting: %v; running: %v", err, runErr)
	}
	t.Logf("%d Nodes took %d calls", count, calls.Load())
	if calls.Load() > most {
		t.Errorf("that is more than %d", most)
	}
}
