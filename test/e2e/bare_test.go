package e2e

import (
	"os"
	"path/filepath"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/client-go/kubernetes"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/zonesmith/zonesmith/internal/testkit/needs"
	"github.com/zonesmith/zonesmith/internal/testkit/sandbox"
	"github.com/zonesmith/zonesmith/internal/testkit/sandbox/sandboxtest"
)

// bare moves the script to a cluster in which nothing is installed.
func (s *script) bare(args []string) error {
	var c *sandbox.Cluster
	switch version := s.parse(nil, args, 1, 1)[0]; version {
	case "newest":
		c = sandboxtest.Start(s.t)
	case "oldest":
		c = s.startOldest()
	default:
		s.Fatalf("%q is neither newest nor oldest", version)
	}
	s.cluster = &cluster{Cluster: c, typed: kubernetes.NewForConfigOrDie(c.Config)}
	s.Setenv("KUBECONFIG", c.Kubeconfig)
	// Replicas must stop before their cluster does.
	s.Defer(s.stopReplicas)
	return nil
}

// startOldest runs the API server of the oldest Kubernetes that Zonesmith supports.
func (s *script) startOldest() *sandbox.Cluster {
	const patience = 2 * time.Minute
	plane := envtest.ControlPlane{
		APIServer: &envtest.APIServer{
			Path:         needs.Program(s.t, "kube-apiserver-1.29", "kube-apiserver 1.29, under that name"),
			StartTimeout: patience, StopTimeout: patience,
		},
		Etcd: &envtest.Etcd{Path: needs.Program(s.t, "etcd", "apt install etcd-server"), StartTimeout: patience, StopTimeout: patience},
	}
	plane.APIServer.Configure().
		Set("advertise-address", "127.0.0.1").Set("endpoint-reconciler-type", "none").Set("shutdown-send-retry-after", "true")
	s.Check(plane.Start())
	s.t.Cleanup(func() {
		if err := plane.Stop(); err != nil {
			s.t.Error(err)
		}
	})

	admin, err := plane.AddUser(envtest.User{Name: "admin", Groups: []string{"system:masters"}}, nil)
	s.Check(err)
	c := &sandbox.Cluster{Config: admin.Config(), Kubeconfig: filepath.Join(s.t.TempDir(), "kubeconfig")}
	c.Config.QPS = -1
	c.Client, err = client.New(c.Config, client.Options{Log: logr.New(ctrllog.NullLogSink{})})
	s.Check(err)
	kubeconfig, err := admin.KubeConfig()
	s.Check(err)
	s.Check(os.WriteFile(c.Kubeconfig, kubeconfig, 0o600))
	return c
}
