package e2e

import (
	"k8s.io/client-go/kubernetes"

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
	c, err := sandbox.StartPrograms(needs.Program(s.t, "etcd", "apt install etcd-server"), needs.Program(s.t, "kube-apiserver-1.29", "kube-apiserver 1.29, under that name"))
	s.Check(err)
	s.t.Cleanup(func() {
		if err := c.Stop(); err != nil {
			s.t.Error(err)
		}
	})
	return c
}
