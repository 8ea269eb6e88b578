package sandbox

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"sync"

	"sigs.k8s.io/controller-runtime/pkg/envtest"
)

func findInstalled() (etcd, apiServer string, found bool) {
	// With no directory, the names are looked for on the PATH.
	for _, dir := range []string{os.Getenv("KUBEBUILDER_ASSETS"), ""} {
		etcd, noEtcd := exec.LookPath(filepath.Join(dir, "etcd"))
		apiServer, noAPIServer := exec.LookPath(filepath.Join(dir, "kube-apiserver"))
		if noEtcd == nil && noAPIServer == nil {
			return etcd, apiServer, true
		}
	}
	return "", "", false
}

// StartPrograms runs a control plane of these two programs. It has no controllers, and can only be stopped.
func StartPrograms(etcd, apiServer string) (_ *Cluster, err error) {
	dir, err := os.MkdirTemp("", "zonesmith-sandbox-")
	if err != nil {
		return nil, err
	}
	plane := envtest.ControlPlane{
		APIServer: &envtest.APIServer{Path: apiServer, StartTimeout: startTimeout, StopTimeout: startTimeout},
		Etcd:      &envtest.Etcd{Path: etcd, StartTimeout: startTimeout, StopTimeout: startTimeout},
	}
	plane.APIServer.Configure().
		Set("advertise-address", "127.0.0.1").Set("endpoint-reconciler-type", "none").Set("shutdown-send-retry-after", "true")
	if err := plane.Start(); err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	c := &Cluster{Kubeconfig: filepath.Join(dir, "kubeconfig"), stop: sync.OnceValue(func() error { return errors.Join(plane.Stop(), os.RemoveAll(dir)) })}
	if err := errors.Join(writeAdmin(&plane, c.Kubeconfig), c.connect()); err != nil {
		return nil, errors.Join(err, c.Stop())
	}
	return c, nil
}

func writeAdmin(plane *envtest.ControlPlane, path string) error {
	admin, err := plane.AddUser(envtest.User{Name: "admin", Groups: []string{"system:masters"}}, nil)
	if err != nil {
		return err
	}
	kubeconfig, err := admin.KubeConfig()
	if err != nil {
		return err
	}
	return os.WriteFile(path, kubeconfig, 0o600)
}
