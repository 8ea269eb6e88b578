// Package sandbox starts a real, throwaway Kubernetes control plane on loopback
// for the demo and the tests. The control plane itself is the program in the
// top-level sandbox directory, which this package builds once and caches.
//
// A cluster has RBAC, dual-stack Services, and the EndpointSlice, garbage
// collector, namespace and role aggregation controllers. It has no nodes, so
// Pods can be created but never run.
package sandbox

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/zonesmith/zonesmith/internal/testkit/loopback"
)

const (
	// startTimeout is generous, because a busy machine starts several at once.
	startTimeout = 2 * time.Minute
	stopTimeout  = 10 * time.Second
	logTailBytes = 4096
)

// Options says how to start a Cluster. The zero value suits tests.
type Options struct {
	// PretendLoadBalancer gives each LoadBalancer Service an address from
	// 192.0.2.0/24: its spec.loadBalancerIP, if it has one.
	PretendLoadBalancer bool
	// UseInstalled takes an etcd and a kube-apiserver from $KUBEBUILDER_ASSETS or the PATH, if both are there
	// and the sandbox has not been built. Such a cluster has no controllers, and can only be stopped.
	UseInstalled bool
	// Progress is told when the sandbox has to be built first. The default is
	// standard error.
	Progress io.Writer
}

// Cluster is a running control plane. It ends with Stop, or with this process.
type Cluster struct {
	// Kubeconfig is the path of an administrator's kubeconfig.
	Kubeconfig string
	// Config is the same administrator, with no client-side rate limit.
	Config *rest.Config
	// Client uses Config. It knows the built-in kinds and unstructured objects.
	Client client.Client

	ports  loopback.Ports
	stdin  io.WriteCloser
	stdout *bufio.Reader
	log    tail
	stop   func() error
}

// Start returns an empty cluster that is ready for use. The context bounds only
// the start.
func Start(ctx context.Context, opts Options) (*Cluster, error) {
	if opts.Progress == nil {
		opts.Progress = os.Stderr
	}
	start := startBuilt
	if etcd, apiServer, found := findInstalled(); opts.UseInstalled && found && !built() {
		say(opts.Progress, "Using %s and %s.", etcd, apiServer)
		start = func(context.Context, io.Writer) (*Cluster, error) { return StartPrograms(etcd, apiServer) }
	}
	cluster, err := start(ctx, opts.Progress)
	if err != nil || !opts.PretendLoadBalancer {
		return cluster, err
	}
	if err := cluster.pretendToBalance(); err != nil {
		return nil, errors.Join(err, cluster.Stop())
	}
	return cluster, nil
}

func startBuilt(ctx context.Context, progress io.Writer) (*Cluster, error) {
	binary, err := Build(ctx, progress)
	if err != nil {
		return nil, err
	}
	cluster := &Cluster{}
	// The port is reserved, because nothing listens on it between Halt and Resume.
	address, err := cluster.ports.Reserve()
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(binary, fmt.Sprint("-port=", address.Port()))
	if err := cluster.launch(ctx, cmd); err != nil {
		cluster.ports.Release()
		return nil, fmt.Errorf("start the sandbox: %w", err)
	}
	if err := cluster.connect(); err != nil {
		return nil, errors.Join(fmt.Errorf("connect to the sandbox: %w", err), cluster.Stop())
	}
	return cluster, nil
}

// Stop ends the cluster and removes its files. It returns an error, with the
// end of the log, if the cluster had failed. Calling it again does nothing more.
func (c *Cluster) Stop() error { return c.stop() }

// Halt crashes the control plane: its connections break, and new ones are refused.
func (c *Cluster) Halt(ctx context.Context) error { return c.command(ctx, "halt") }

// Resume starts a halted control plane with its address, credentials and objects,
// and returns once it is ready. It remembers no changes, so a watch that goes on
// from an earlier version gets 410 Gone.
func (c *Cluster) Resume(ctx context.Context) error { return c.command(ctx, "resume") }

// Snapshot copies etcd's data to an empty directory. The control plane is halted meanwhile.
func (c *Cluster) Snapshot(ctx context.Context, dir string) error {
	return c.whileHalted(ctx, func(data string) error { return os.CopyFS(dir, os.DirFS(data)) })
}

// Restore puts etcd back to a snapshot, with the resource versions of that time.
func (c *Cluster) Restore(ctx context.Context, dir string) error {
	return c.whileHalted(ctx, func(data string) error { return errors.Join(os.RemoveAll(data), os.CopyFS(data, os.DirFS(dir))) })
}

func (c *Cluster) whileHalted(ctx context.Context, do func(etcdData string) error) error {
	if err := c.Halt(ctx); err != nil {
		return err
	}
	return errors.Join(do(filepath.Join(filepath.Dir(c.Kubeconfig), "etcd")), c.Resume(ctx))
}

func (c *Cluster) command(ctx context.Context, command string) error {
	_, _ = fmt.Fprintln(c.stdin, command) // If the sandbox has ended, reply says why.
	if _, err := c.reply(ctx); err != nil {
		return fmt.Errorf("%s the sandbox: %w", command, err)
	}
	return nil
}

func (c *Cluster) launch(ctx context.Context, cmd *exec.Cmd) error {
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	c.stdin, c.stdout, cmd.Stderr = stdin, bufio.NewReader(stdout), &c.log
	if err := cmd.Start(); err != nil {
		return err
	}
	c.stop = sync.OnceValue(func() error {
		defer c.ports.Release()
		_ = stdin.Close() // the request to stop
		kill := time.AfterFunc(stopTimeout, func() { _ = cmd.Process.Kill() })
		defer kill.Stop()
		if err := cmd.Wait(); err != nil {
			return fmt.Errorf("the sandbox failed (%w); its log ends:\n%s", err, c.log.bytes)
		}
		return nil
	})
	c.Kubeconfig, err = c.reply(ctx)
	return err
}

// reply returns the sandbox's next line. If none comes, the sandbox is stopped.
func (c *Cluster) reply(ctx context.Context) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	keep := context.AfterFunc(ctx, func() { _ = c.stdin.Close() })
	line, err := c.stdout.ReadString('\n')
	if !keep() || err != nil {
		if err := c.Stop(); err != nil {
			return "", err
		}
		return "", errors.Join(ctx.Err(), fmt.Errorf("stopped before it was ready; its log ends:\n%s", c.log.bytes))
	}
	return strings.TrimSpace(line), nil
}

func (c *Cluster) connect() (err error) {
	c.Config, err = clientcmd.BuildConfigFromFlags("", c.Kubeconfig)
	if err != nil {
		return err
	}
	c.Config.QPS = -1
	c.Config.WarningHandlerWithContext = rest.NoWarnings{}
	c.Client, err = client.New(c.Config, client.Options{Log: logr.New(ctrllog.NullLogSink{})})
	return err
}

// tail keeps the end of what is written to it.
type tail struct{ bytes []byte }

func (t *tail) Write(p []byte) (int, error) {
	t.bytes = append(t.bytes, p...)
	t.bytes = t.bytes[max(0, len(t.bytes)-logTailBytes):]
	return len(p), nil
}
